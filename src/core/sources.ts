import type { Source } from "./messages.js";

/** The sources of these messages, with each page once. */
export function sourcesOf(messages: readonly object[]): Source[] {
  const byUrl = new Map<string, Source>();
  for (const { sources = [] } of messages as { sources?: Source[] }[])
    for (const source of sources) byUrl.set(source.url, { ...source, ...byUrl.get(source.url) });
  return [...byUrl.values()];
}
