import type { Page } from "../shared/sources.js";

/** A content block, as far as declaim reads it. */
export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
  [field: string]: unknown;
}

/** What is kept of a reply in `providerData`. */
export interface AnthropicState {
  blocks?: Block[];
  /** The message's content, where that is not its last blocks. */
  answer?: string;
}

export function isThinking({ type }: Block): boolean {
  return type === "thinking" || type === "redacted_thinking";
}

export const isSearch = ({ type }: Block): boolean => type === "server_tool_use" || type === "web_search_tool_result";

/** The pages that blocks cite, and those that their searches found. A search that failed has an error for its content. */
export function pagesIn(blocks: readonly Block[]): [cited: Page[], found: Page[]] {
  const listed = (list: unknown): Page[] => (Array.isArray(list) ? list : []);
  const found = blocks.filter(isSearch).flatMap(({ content }) => listed(content));
  return [blocks.flatMap(({ citations }) => listed(citations)), found];
}

/** The text blocks of the last answer among these. An answer is one block, unless citations split it. */
export function lastAnswer(blocks: readonly Block[]): Block[] {
  const end = blocks.findLastIndex((block) => block.text?.trim()) + 1;
  const run = blocks.slice(blocks.findLastIndex((block, at) => at < end && block.type !== "text") + 1, end);
  return run.some((block) => block.citations) ? run : run.slice(-1);
}

/**
 * A text that cites its sources may be written in parts, with searches between them. This is all of it, from the first
 * part that has a citation. What comes before, such as "I'll look that up", is no answer.
 * Gives nothing if `lastAnswer` has it all, which is not sure where a pause splits the turn.
 */
export function citedAnswer(blocks: readonly Block[], isSplit = false): string | undefined {
  const parts = [{ text: "", isCited: false }];
  for (const { type, text = "", citations } of blocks) {
    const last = parts.at(-1) as (typeof parts)[number];
    if (type !== "text") parts.push({ text: "", isCited: false });
    last.text += text;
    last.isCited ||= Array.isArray(citations) && citations.length > 0;
  }
  const written = parts.filter(({ text }) => text.trim());
  const first = written.findIndex(({ isCited }) => isCited);
  if (first < 0 || (!isSplit && first === written.length - 1)) return undefined;
  return written
    .slice(first)
    .map(({ text }) => text.trim())
    .join("\n\n");
}
