import type { RequestUsage, Usage } from "./model.js";

/** What a call has used so far, with the stubs that work for it. */
export interface Tally {
  readonly usage: Usage;
  readonly requests?: RequestUsage[];
}

export function noUsage(): Usage {
  return { inputTokens: 0, outputTokens: 0 };
}

const COUNTS = [
  "inputTokens",
  "outputTokens",
  "cacheReadTokens",
  "cacheWriteTokens",
  "reasoningTokens",
  "webSearches",
] as const;

/** Adds to `total`, and gives it. A count that nobody reported stays absent. */
export function addUsage(total: Usage, added: Usage): Usage {
  for (const name of COUNTS) if (added[name] !== undefined) total[name] = (total[name] ?? 0) + added[name];
  if (added.isEstimate) total.isEstimate = true;
  return total;
}
