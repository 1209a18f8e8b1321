// How models mark their reasoning, where a server leaves it in the text.

export const REASONING_TAG =
  "(?:\\w{1,12}:)?(?:think|thinking|thoughts?|reason|reasoning|reflection|scratch_?pad|analysis|inner_monologue|draft)";

/** Marks that are no XML tags: Mistral's, Kimi's, gpt-oss's, Gemma's and OpenThinker's. */
const OTHER_MARKS = [
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
  ["<|channel|>analysis", "<|channel|>final"],
  ["<|channel>thought", "<channel|>"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
] as const;

const asPattern = (text: string): string => text.replace(/[[\]|]/g, "\\$&");
const anyOf = (side: 0 | 1): string => OTHER_MARKS.map((pair) => asPattern(pair[side])).join("|");

export const REASONING_START = `<${REASONING_TAG}(?:\\s[^<>]{0,200})?>|${anyOf(0)}|\`\`\`think(?:ing)?\\b`;
export const REASONING_END = `</${REASONING_TAG}>|${anyOf(1)}`;

/** Where the reasoning that `mark` opened ends, if it does. */
export function endOfReasoning(text: string, mark: string, from: number): number | undefined {
  const other = OTHER_MARKS.find(([start]) => start.toLowerCase() === mark.toLowerCase())?.[1];
  const tag = /^<([\w:]+)/.exec(mark)?.[1];
  // A fence inside the reasoning names its language, and has an end of its own.
  const closing = new RegExp(other ? asPattern(other) : tag ? `</${tag}>` : "^```(\\w*)", "gim");
  closing.lastIndex = from;
  let depth = 1;
  for (let found = closing.exec(text); found; found = closing.exec(text)) {
    depth += found[1] ? 1 : -1;
    if (depth === 0) return closing.lastIndex;
  }
  return undefined;
}
