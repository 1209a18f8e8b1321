import type { AssistantMessage } from "../../core/messages.js";
import { sourcesOf } from "../../core/sources.js";

/** A citation or a search result, as a provider writes it. */
export interface Page {
  url?: string | null;
  title?: string | null;
  cited_text?: string;
}

/** A reply's sources are the pages that it cites or, if it cites none, those that its searches found. */
export function keepSources(message: AssistantMessage, cited: readonly Page[], found: readonly Page[]): void {
  // A citation can be of a document, and a result of a data feed. Only a web address is safe to show as a link.
  const isWebPage = ({ url }: Page): boolean => /^https?:\/\//i.test(url ?? "");
  const sources = (cited.some(isWebPage) ? cited : found).filter(isWebPage).map(({ url, title, cited_text }) => ({
    url,
    ...(title && { title }),
    ...(cited_text && { citedText: cited_text }),
  }));
  if (sources.length > 0) message.sources = sourcesOf([{ sources }]);
}
