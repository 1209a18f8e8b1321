import type { Logprob } from "../shared/probabilities.js";
import type { Page } from "../shared/sources.js";

/** An item of a response's output, as far as declaim reads it. */
export interface Item {
  type: string;
  id?: string;
  phase?: string | null;
  content?: {
    type: string;
    text?: string;
    refusal?: string;
    annotations?: Page[] | null;
    logprobs?: Logprob[] | null;
  }[];
  summary?: { text?: string }[];
  encrypted_content?: string | null;
  call_id?: string;
  name?: string;
  arguments?: string;
  status?: string;
  /** Of a search: a query with its `sources`, or a page that was opened. */
  action?: Page & { type?: string; sources?: Page[] | null };
}

/** What is kept of a reply in `providerData`. */
export interface ResponsesState {
  items?: Item[];
  /** The message's content, where that is not the text of its last items. */
  answer?: string;
}

export const isSearch = ({ type }: Item): boolean => type === "web_search_call";

/** The pages that items cite, and those that their searches found. */
export function pagesIn(items: readonly Item[]): [cited: Page[], found: Page[]] {
  const cited = items
    .filter(isAnswer)
    .flatMap(({ content }) => content?.flatMap((part) => part.annotations ?? []) ?? []);
  return [cited, items.filter(isSearch).flatMap(({ action }) => action?.sources ?? action ?? [])];
}

export function isAnswer(item: Item): boolean {
  return item.type === "message" && item.phase !== "commentary";
}

export function textOf(item: Item): string {
  return item.content?.map((part) => (part.type === "output_text" ? part.text : "")).join("") ?? "";
}

/** OpenAI shows a summary of the reasoning, and servers of open models show all of it. */
export function reasoningOf({ summary, content }: Item): string {
  return (summary?.length ? summary : (content ?? [])).map((part) => part.text ?? "").join("\n\n");
}
