import type { EvalRun } from "./protocol.js";

const MOST_RUNS = 20;

/** Each stub's latest reports, which outlast a reload of the page. */
export class EvalRuns {
  private readonly byStub = new Map<string, EvalRun[]>();

  /** A stub keeps this list when it is renamed, so an eval that is running can add to it. */
  of(stub: string): EvalRun[] {
    if (!this.byStub.has(stub)) this.byStub.set(stub, []);
    return this.byStub.get(stub) as EvalRun[];
  }

  rename(oldId: string, newId: string): void {
    this.byStub.set(newId, this.of(oldId)).delete(oldId);
  }
}

export function addRun(runs: EvalRun[], { model, report, revision }: Omit<EvalRun, "number">): void {
  runs.push({ number: (runs.at(-1)?.number ?? 0) + 1, model, report, revision });
  if (runs.length > MOST_RUNS) runs.shift();
}
