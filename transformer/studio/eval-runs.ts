import type { EvalRun } from "./protocol.js";

const MOST_RUNS = 20;

/** Each stub's latest reports, which outlast a reload of the page. */
export class EvalRuns {
  private readonly byStub = new Map<string, EvalRun[]>();

  of(stub: string): EvalRun[] {
    return this.byStub.get(stub) ?? [];
  }

  add(stub: string, { model, report, revision }: Omit<EvalRun, "number">): void {
    const earlier = this.of(stub);
    const number = (earlier.at(-1)?.number ?? 0) + 1;
    this.byStub.set(stub, [...earlier, { number, model, report, revision }].slice(-MOST_RUNS));
  }
}
