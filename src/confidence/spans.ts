// Where each value stands in the text of an accepted reply. The reply is valid, or had one repair, so nothing is checked.
import { findCandidates } from "../reply/candidates.js";
import { isQuote, scanString } from "../reply/strings.js";

export interface Span {
  kind: "object" | "array" | "string" | "word";
  /** Where the value before it ends, or the opening bracket. The comma and the key follow. */
  lead: number;
  start: number;
  end: number;
  /** In an object. */
  key: string | undefined;
  keyEnd: number;
  children: Span[];
}

const NONE: Span[] = [];
const SKIPPED = /(?:[\s\u200b,:]|(?:\/\/|# ).*|\/\*[\s\S]*?\*\/)*/y;
const WORD = /.[^,:{}[\]\s\u200b"/]*/sy;

/** The one object or list in a text, if it has just one. */
export function findSpans(text: string, maxDepth: number): Span | undefined {
  const bare = /^\s*[{[]/.test(text) ? new Scanner(text).value(0) : undefined;
  if (bare && text.slice(bare.end).trim() === "") return bare;
  const found = findCandidates(text, maxDepth);
  const [only, other] = "candidates" in found ? found.candidates : [];
  return only && !other ? new Scanner(text).value(text.lastIndexOf(only.source)) : undefined;
}

/** The content of a string, or a word as it is. */
export function textOf(text: string, start: number, end: number): string {
  if (!isQuote(text.charAt(start))) return text.slice(start, end);
  const content = text.slice(start + 1, end - 1);
  return content.includes("\\") ? JSON.parse(`"${scanString(text, start).value ?? ""}"`) : content;
}

class Scanner {
  constructor(private readonly text: string) {}

  value(lead: number, hasKey = false): Span {
    const { text } = this;
    let start = this.skip(lead);
    const keyEnd = hasKey ? this.endOfScalar(start) : lead;
    const key = hasKey ? textOf(text, start, keyEnd) : undefined;
    if (hasKey) start = this.skip(keyEnd);
    const first = text.charAt(start);
    if (first !== "{" && first !== "[") {
      const kind = isQuote(first) ? "string" : "word";
      return { kind, lead, start, end: this.endOfScalar(start), key, keyEnd, children: NONE };
    }
    const children: Span[] = [];
    let end = start + 1;
    let next = this.skip(end);
    while (next < text.length && text[next] !== "}" && text[next] !== "]") {
      const child = this.value(end, first === "{");
      children.push(child);
      end = child.end;
      next = this.skip(end);
    }
    return { kind: first === "{" ? "object" : "array", lead, start, end: next + 1, key, keyEnd, children };
  }

  private skip(from: number): number {
    const { text } = this;
    let at = from;
    let code = text.charCodeAt(at);
    // A space, a comma or a colon. The pattern, which is slow, is needed only for comments and rare spaces.
    while (code <= 32 || code === 44 || code === 58) code = text.charCodeAt(++at);
    if (!(code === 47 || code === 35 || code > 127)) return at;
    SKIPPED.lastIndex = at;
    return SKIPPED.test(text) ? SKIPPED.lastIndex : at;
  }

  private endOfScalar(start: number): number {
    const { text } = this;
    if (text[start] === '"') {
      const quote = text.indexOf('"', start + 1);
      const next = text[quote + 1];
      const isPlain = next === ":" || next === "," || next === "}" || next === "]";
      if (quote > 0 && isPlain && text[quote - 1] !== "\\") return quote + 1;
    }
    if (isQuote(text.charAt(start))) return scanString(text, start).end;
    WORD.lastIndex = start;
    return WORD.test(text) ? WORD.lastIndex : text.length;
  }
}
