// What the commands' and the studio's requests cost. The prices are an optional peer, so the cost may be unknown.
import {
  type Budget,
  type Report,
  type RequestUsage,
  requestsOfStage,
  withSettings,
} from "../../src/entries/internal.js";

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

/** Adds what each stage of a cascade costs, to a report as `evaluate` gave it. Cached replies count at their price. */
export function withStageDollars(report: Report): Report {
  const stages = report.stages?.map((stage) => {
    const requests = requestsOfStage.get(stage) ?? [];
    const dollars = requests.reduce((sum, request) => sum + (dollarsOf(request) ?? Number.NaN), 0);
    return Number.isNaN(dollars) ? stage : { ...stage, dollars };
  });
  return stages ? { ...report, stages } : report;
}
