// JSON as models write it: where it ends, and the one reading that it has.
import { type ParsedJson, parsed, readJson } from "../codec/decode/json-text.js";
import { describe } from "../codec/decode/walker.js";
import { LimitError } from "../core/errors.js";
import { CUT_OFF, isQuote, scanString } from "./strings.js";

export interface Container extends Partial<ParsedJson> {
  /** Why it has no one reading, and so no `json`. */
  problem?: string;
  source: string;
  /** What it has as keys, even if it is not valid JSON. */
  keys: string[];
  /** The first comment that is not blank. */
  comment?: string;
}

interface Token {
  kind: "{" | "}" | "[" | "]" | ":" | "," | "string" | "word";
  /** A string's content as JSON has it between quotes, or the token as it is written. */
  text: string;
  startsLine: boolean;
}

/** White space or a comment, which is captured; or else a word, or a mark of punctuation. */
const LEXEME = /([\s\u200b]+|(?:\/\/|# ).*|\/\*[\s\S]*?(?:\*\/|$))|[^,:{}[\]\s\u200b][^,:{}[\]\s\u200b"/]*|./y;

const BARE_KEY = /^[\p{L}\p{N}_$][\p{L}\p{N}_$-]*$/u;

/** Reads from the bracket at `start` to its match. If the text runs out first, `cutOff` says how. */
export function readContainer(text: string, start: number, maxDepth: number): Container | { cutOff: string } {
  const tokens: Token[] = [];
  const closers: string[] = [];
  let problem: string | undefined;
  let comment: string | undefined;
  let startsLine = false;
  let index = start;
  const add = (kind: Token["kind"], content: string, end: number): void => {
    tokens.push({ kind, text: content, startsLine });
    startsLine = false;
    index = end;
  };
  do {
    if (isQuote(text.charAt(index))) {
      const string = scanString(text, index);
      if (string.end === text.length) return { cutOff: string.problem ?? CUT_OFF };
      problem ??= string.problem;
      add("string", string.value ?? "", string.end);
      continue;
    }
    LEXEME.lastIndex = index;
    const [written, skipped] = LEXEME.exec(text) ?? [];
    if (!written) return { cutOff: CUT_OFF };
    const end = index + written.length;
    if (skipped) {
      if (/[^\s\u200b/*#]/.test(skipped)) comment ??= skipped;
      startsLine ||= /[\r\n]/.test(skipped);
      index = end;
    } else if ("{}[]:,".includes(written)) {
      add(written as Token["kind"], written, end);
      // The wrapper of a root is no level of the value.
      if ("{[".includes(written) && closers.push(written === "{" ? "}" : "]") > maxDepth + 1)
        throw new LimitError("maxDepth", maxDepth);
      if ("}]".includes(written) && closers.pop() !== written) problem ??= "brackets that do not match";
    } else {
      add("word", text[end] === ":" ? written : asJsonWord(written), end);
    }
  } while (closers.length > 0);
  const source = text.slice(start, index);
  const keys = tokens.filter((_, at) => tokens[at + 1]?.kind === ":").map((token) => token.text);
  return { ...(readJson(source) ?? (problem ? { problem } : repair(tokens))), source, keys, comment };
}

/** `TRUE`, `None`, `+1` and `.5` as JSON has them. */
function asJsonWord(word: string): string {
  if (/^(true|false|null)$/i.test(word)) return word.toLowerCase();
  return word === "None" ? "null" : word.replace(/^\+(?=[\d.])/, "").replace(/^(-?)\.(?=\d)/, (_, sign) => `${sign}0.`);
}

/** Prints the tokens as JSON, with quotes around every key and a comma wherever one belongs. Nothing else is fixed. */
function repair(tokens: Token[]): ParsedJson | { problem: string } {
  let printed = "";
  let followsValue = false;
  let followsComma = false;
  for (const [index, { kind, text, startsLine }] of tokens.entries()) {
    const isKey = tokens[index + 1]?.kind === ":";
    const isText = kind === "string" || kind === "word";
    const closes = kind === "}" || kind === "]";
    if (kind === "word" && !(isKey ? BARE_KEY.test(text) : parsed(text))) {
      return { problem: `${describe(text)} with no quotes, which is not a JSON value` };
    }
    if (kind === ",") {
      if (!followsValue || followsComma) return { problem: "a comma with no value before it" };
      followsComma = true;
      continue;
    }
    // `1 000` may be one number, and `5 years: 3` one key.
    if ((kind === "word" || (isText && !isKey)) && !startsLine && followsValue && !followsComma) {
      return { problem: "two values with no comma between them" };
    }
    if (followsValue && !closes) printed += ",";
    printed += kind === "string" || (isText && isKey) ? `"${text}"` : text;
    followsValue = closes || (isText && !isKey);
    followsComma = false;
  }
  return readJson(printed) ?? { problem: "JSON with a key, a colon or a value missing" };
}
