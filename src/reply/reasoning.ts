// Finds the reasoning that a server left in a reply's text.

/** The marks that models are trained to put around their reasoning. They count in any reply. */
export const MARKS = [
  ["<think>", "</think>"],
  ["<seed:think>", "</seed:think>"],
  ["<mm:think>", "</mm:think>"],
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
  ["<|channel|>analysis", "<|channel|>final<|message|>"],
  ["<|channel>thought", "<channel|>"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
] as const;

/** Tags that count only around JSON, as a prompt may ask for one as part of a text. */
const TAG =
  "(?:\\w{1,12}:)?(?:think|thinking|thoughts?|reason|reasoning|reflection|scratch_?pad|analysis|inner_monologue|draft)";

const asPattern = (text: string): string => text.replace(/[[\]|]/g, "\\$&");
/** Before JSON, gpt-oss may name the format in the middle of its mark. */
const beforeJson = (mark: string): string => asPattern(mark.replace("<|message|>", ""));

export const CLOSING_MARK = new RegExp(MARKS.map(([, end]) => asPattern(end)).join("|"));

export const REASONING_START = `<${TAG}(?:\\s[^<>]{0,200})?>|${MARKS.map(([start]) => asPattern(start)).join("|")}|\`\`\`think(?:ing)?\\b`;
export const REASONING_END = `</${TAG}>|${MARKS.map(([, end]) => beforeJson(end)).join("|")}`;

/** Where the reasoning that `mark` opened ends, if it does. */
export function endOfReasoning(text: string, mark: string, from: number): number | undefined {
  const known = MARKS.find(([start]) => start.toLowerCase() === mark.toLowerCase())?.[1];
  const tag = /^<([\w:]+)/.exec(mark)?.[1];
  // A fence inside the reasoning names its language, and has an end of its own.
  const closing = new RegExp(known ? beforeJson(known) : tag ? `</${tag}>` : "^```(\\w*)", "gim");
  closing.lastIndex = from;
  let depth = 1;
  for (let found = closing.exec(text); found; found = closing.exec(text)) {
    depth += found[1] ? 1 : -1;
    if (depth === 0) return closing.lastIndex;
  }
  return undefined;
}
