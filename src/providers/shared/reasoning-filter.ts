// Takes the reasoning out of the text that a model gives, before anything reads it as an answer.
import { CLOSING_MARK, MARKS } from "../../reply/reasoning.js";

const LONGEST_MARK = 26;
/** A reply that is still undecided at this length is plain text. */
const MAX_OPENING = 200;

/** Whether the text has a closing mark that was never opened, and that is no mention of one in a sentence or in code. */
export function endsUnopened(text: string): boolean {
  const found = CLOSING_MARK.exec(text);
  if (!found) return false;
  const before = text.slice(0, found.index);
  const after = text.slice(found.index + found[0].length);
  const isInCode = before.split("```").length % 2 === 0 && after.includes("```");
  if (isInCode || MARKS.some(([start, end]) => end === found[0] && before.includes(start))) return false;
  // A colon announces the mark, unless a blank line follows it, as one does where a model ends its reasoning.
  if (/:\s*$/.test(before.slice(-9)) && !/^ *\r?\n *\r?\n\s*\S/.test(after)) return false;
  // After a full stop and a space, it is in no sentence.
  return !/(?<![.?!]) $|[`'"“‘(*]$/.test(before.slice(-2)) || /^ *\r?\n\s*\S/.test(after);
}

/** Separates the reasoning at the start of a reply from its answer, as the text arrives. */
export class ReasoningFilter {
  /** All the reasoning, once it has ended. */
  reasoning = "";
  private state: "opening" | "reasoning" | "afterReasoning" | "text" = "opening";
  /** What is not yet known to be reasoning or text. */
  private held = "";
  private start = "";
  /** The end of the reasoning so far, which may be a part of its closing mark. */
  private tail = "";

  constructor(
    private readonly onText: (text: string) => void,
    private readonly onReasoning?: (text: string) => void,
    /** The opening mark is in the prompt, and so not in the reply. */
    public startsInReasoning = false,
  ) {}

  add(text: string): void {
    if (this.state === "text") this.onText(text);
    else if (this.state === "reasoning") this.addReasoning(text);
    else if (this.state === "opening") this.open(this.held + text);
    else if (text.trim()) this.open(text.trimStart());
  }

  finish(isComplete: boolean): void {
    // In a complete reply, a mark that never closed was text.
    if (this.state === "reasoning" && !isComplete) this.reasoning += this.held + this.tail;
    else this.onText(this.start + this.held + this.tail);
  }

  private open(text: string): void {
    const trimmed = text.trimStart();
    const mark = MARKS.find(([start]) => trimmed.startsWith(start))?.[0];
    this.held = "";
    if (!mark && text.length < MAX_OPENING && MARKS.some(([start]) => start.startsWith(trimmed))) {
      this.state = "opening";
      this.held = text;
    } else if (mark || this.startsInReasoning) {
      this.state = "reasoning";
      this.startsInReasoning = false;
      this.start = mark ? text.slice(0, text.indexOf(mark) + mark.length) : "";
      this.addReasoning(text.slice(this.start.length));
    } else {
      this.state = "text";
      this.onText(text);
    }
  }

  private addReasoning(more: string): void {
    const text = this.tail + more;
    const found = CLOSING_MARK.exec(text);
    const sure = text.slice(0, found ? found.index : -LONGEST_MARK);
    if (sure) this.onReasoning?.(sure);
    this.held += sure;
    this.tail = text.slice(sure.length);
    if (!found) return;
    this.reasoning += this.held;
    this.start = this.held = this.tail = "";
    this.state = "afterReasoning";
    this.add(text.slice(found.index + found[0].length));
  }
}
