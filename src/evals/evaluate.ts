import type { ExpectedOf, NotInferred } from "../call/case.js";
import { checkWholeNumber } from "../call/options.js";
import { Progress } from "../call/progress.js";
import { type Stub, stubOf } from "../call/stub.js";
import { plainDefinition, plainValue } from "../confidence/assessed.js";
import { SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import type { SourcedCase } from "../scoring/cases.js";
import { HoldOut } from "../scoring/hold-out.js";
import { scoringFor } from "../scoring/rules.js";
import { CaseRunner, type RunOptions, type Subject } from "../scoring/run-cases.js";
import { buildReport } from "./build-report.js";
import { type CacheOptions, openCache } from "./cache.js";
import { type CheckedCase, checkCases } from "./cases.js";
import { addConfidence, type CallNotes, notesOf, notesOfFailure } from "./confidence-figures.js";
import type { Report } from "./report.js";

export interface EvaluateOptions<Args extends unknown[] = unknown[], T = unknown>
  extends CacheOptions,
    RunOptions<Args, T> {
  /** How often each case is run. Default: 1. */
  repeats?: number;
}

/** Runs a stub on each case, and scores its answers. */
export async function evaluate<Args extends unknown[] = NotInferred, R = NotInferred>(
  stub: (...args: Args) => R,
  cases: readonly SourcedCase<Readonly<NoInfer<Args>>, ExpectedOf<NoInfer<R>>>[],
  options: NoInfer<EvaluateOptions<Args, ExpectedOf<R>>> = {},
): Promise<Report> {
  const found = stubOf(stub as unknown as AnyFunction);
  const { repeats = 1, onProgress } = options;
  checkWholeNumber("repeats", repeats, 1);
  const checked = new HoldOut(found).untaught(checkCases(plainDefinition(found), cases));
  if (checked.length === 0) throw new SetupError("The stub's instructions were written from all of these cases.");
  const progress = new Progress({ length: checked.length * repeats }, onProgress);
  try {
    const report = await evaluateChecked(found, checked, options as EvaluateOptions, progress);
    return checked.length < cases.length ? { ...report, taught: cases.length - checked.length } : report;
  } finally {
    progress.close();
  }
}

export async function evaluateChecked(
  stub: Stub,
  cases: readonly CheckedCase[],
  options: EvaluateOptions,
  progress: Progress,
): Promise<Report> {
  const startedAt = performance.now();
  const subject: Subject<CallNotes> = {
    stub,
    cache: openCache(options),
    read: (result) => ({ answer: { value: plainValue(stub, result.value) }, notes: notesOf(stub, result) }),
    readFailure: notesOfFailure,
  };
  const runner = new CaseRunner(subject, options, progress);
  const scoring = scoringFor(plainDefinition(stub), cases, options);
  const attempts = await runner.run(cases, options.repeats);
  const answered = cases.map((one, at) => ({ ...one.summary, type: one.output, runs: attempts[at] ?? [] }));
  const report = buildReport(stub.definition.name, answered, scoring, runner.usage, performance.now() - startedAt);
  return addConfidence(report, stub, attempts);
}
