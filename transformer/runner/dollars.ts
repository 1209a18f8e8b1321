// What the commands' and the studio's requests cost. The prices are an optional peer, so the cost may be unknown.
import { type Budget, type RequestUsage, withSettings } from "../../src/entries/internal.js";

/** `null` once it is known to be missing. */
let cost: typeof import("../../src/entries/cost.js") | null | undefined;

export function dollarsOf(request: RequestUsage): number | undefined {
  if (cost === undefined) {
    try {
      cost = require("../../src/entries/cost.js");
    } catch {
      cost = null;
    }
  }
  return cost?.costOf(request);
}

/** Also gives what `work` paid, if it sent requests and each has a price. A budget sees no cached or replayed reply. */
export async function withDollars<T>(work: () => Promise<T>): Promise<[result: T, dollars: number | undefined]> {
  let total: number | undefined;
  const budget: Budget = {
    reserve: ({ provider, model }) => ({
      settle(usage) {
        total = (total ?? 0) + (dollarsOf({ provider, model, usage }) ?? Number.NaN);
      },
    }),
  };
  const result = await withSettings({ budgets: [budget] }, work);
  return [result, Number.isNaN(total) ? undefined : total];
}
