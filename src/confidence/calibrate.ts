// Runs an assessed stub on cases, to learn what its scores mean.
import type { NotInferred } from "../call/case.js";
import { compose } from "../call/compose.js";
import { stubFunction } from "../call/configure.js";
import { Progress } from "../call/progress.js";
import { type Stub, stubOf } from "../call/stub.js";
import { Place } from "../codec/place.js";
import { type ProviderError, SetupError } from "../core/errors.js";
import { groupBy } from "../core/group-by.js";
import type { AnyFunction } from "../core/types.js";
import { hasTooManyOutages, pairAnswers, type Scoring } from "../scoring/answers.js";
import { checkEachCase, inputKey, type ScorableCase, type SourcedCase } from "../scoring/cases.js";
import { HoldOut } from "../scoring/hold-out.js";
import { scoringFor } from "../scoring/rules.js";
import { type Attempt, type Cache, CaseRunner, type RunOptions } from "../scoring/run-cases.js";
import { isRight } from "../scoring/score.js";
import {
  type Assessed,
  type Assessor,
  assessedStub,
  assessorOf,
  type Measurement,
  measurements,
  plainDefinition,
  setupOf,
} from "./assessed.js";
import { type Calibration, changesIn, type Setup, versionOf } from "./calibration.js";
import { type AssessedStub, checkNoTools, checkOrder, passedOn, sureAnswer } from "./cascade.js";
import { checkMaxError, fitCalibration, type ScoredCase } from "./fit.js";
import { isProviderFailure } from "./requests.js";

export interface CalibrateOptions<Args extends unknown[] = unknown[], T = unknown> extends RunOptions<Args, T> {
  /** The largest share of wrong answers among the sure ones, such as 0.05. */
  maxError: number;
  /** The stages before this one in a cascade. Only the cases that they pass on are used. */
  after?: readonly AssessedStub<Args, T>[];
}

interface Notes {
  /** Absent if the answer can never be sure. */
  score?: number;
  version?: string;
  isAnsweredEarlier?: boolean;
  providerError?: ProviderError;
}

/** Finds the widest cut at which, with 95% confidence, at most `maxError` of the sure answers are wrong. */
export function calibrate<Args extends unknown[] = NotInferred, T = NotInferred>(
  assessed: AssessedStub<Args, T>,
  cases: readonly SourcedCase<Readonly<NoInfer<Args>>, NoInfer<T>>[],
  options: NoInfer<CalibrateOptions<Args, T>>,
): Promise<Calibration> {
  return calibrateWith(assessed as unknown as AnyFunction, cases, options as unknown as CalibrateOptions);
}

/** The same, with the commands' cache of replies. */
export async function calibrateWith(
  assessed: AnyFunction,
  cases: readonly SourcedCase[],
  options: CalibrateOptions,
  cache?: Cache,
): Promise<Calibration> {
  const stub = stubOf(assessed);
  const definition = plainDefinition(stub);
  const { name } = definition;
  const assessor = assessorOf(stub);
  if (!assessor) throw new SetupError(`${name} gives no confidence. Use calibrate(assess(${name}), cases, options).`);
  // Nothing says which of the cases it was trained on.
  if (assessor.callsNoModel)
    throw new SetupError(`${name} is learned, and has its calibration. To change it, learn it with another maxError.`);
  const { maxError, after: earlier = [] } = options ?? {};
  checkMaxError(maxError);
  if (!Array.isArray(earlier)) throw new SetupError("The option after is a list of assessed stubs.");
  const after = checkOrder(earlier.map(stubOf));
  checkNoTools(earlier.map(stubOf), {});

  const part = stub.parts?.[0] as Stub;
  const checked = checkEachCase(definition, cases, (one) => ({ ...one, input: inputKey(definition, one.args) }));
  const distinct = [...groupBy(checked, ({ input }) => input).values()].map(([first]) => first as ScorableCase);
  const scoring = scoringFor(definition, distinct, options);
  const measured = behind(earlier, part, assessor);
  const used = new HoldOut(measured).untaught(distinct);
  if (used.length === 0) throw new SetupError("The stub's instructions were written from all of these cases.");

  const setup = await setupOf(assessor, part, cache && { harness: cache(() => {}) });
  const progress = new Progress(used, options.onProgress);
  const subject = {
    stub: measured,
    cache,
    read: ({ value }: { value: unknown }) => readMeasurement(value as Measurement | undefined, setup, name),
    readFailure: (error: unknown): Notes => (isProviderFailure(error) ? { providerError: error } : {}),
  };
  try {
    const attempts = (await new CaseRunner<Notes>(subject, options, progress).run(used)).flat();
    const calibration = fitCalibration(scoredCases(used, attempts, scoring), { stub: name, setup, maxError, after });
    const versions = [...new Set(attempts.flatMap(({ notes }) => notes?.version ?? []))].sort();
    return versions.length > 0 ? { ...calibration, versions } : calibration;
  } finally {
    progress.close();
  }
}

/** Gives the raw measurement, or nothing if an earlier stage is sure. A calibration that the stub has plays no part. */
function behind(earlier: readonly AnyFunction[], part: Stub, assessor: Assessor): Stub {
  const inner = stubFunction<() => Promise<unknown>>(part.definition.name, () => part);
  const composed = compose({
    parts: [assessedStub(inner, { ...assessor, calibration: undefined }), ...earlier],
    async execute(args, [own, ...stages], run) {
      let given = args;
      for (const stage of stages) {
        // If an outage passed inputs on, easy ones would be taken for hard ones.
        if (await sureAnswer(stage, given, run, isProviderFailure)) return { value: undefined };
        given = passedOn(given, stage);
      }
      return { value: measurements.get((await run(own as Stub, args)).value as Assessed<unknown>) };
    },
  });
  return stubOf(composed);
}

/** Also adds what the measurement shows to `setup`. */
function readMeasurement(
  measurement: Measurement | undefined,
  setup: Setup,
  name: string,
): { answer?: Measurement; notes: Notes } {
  if (!measurement) return { notes: { isAnsweredEarlier: true } };
  if (!measurement.canBeSure) return { notes: {} };
  const changes = changesIn({ ...measurement.setup, ...setup }, measurement.setup ?? {}).join(", ");
  if (changes) throw new SetupError(`The answers of ${name} were not all measured in the same way: ${changes}.`);
  Object.assign(setup, measurement.setup);
  return {
    answer: measurement,
    notes: { score: measurement.score, version: versionOf(setup, measurement.transcript?.model) },
  };
}

/** A call that the provider failed says nothing of the stub. But those may be the hardest, so only a few can be left out. */
function scoredCases(cases: readonly ScorableCase[], attempts: Attempt<Notes>[], scoring: Scoring): ScoredCase[] {
  const failures = attempts.flatMap(({ notes }) => notes?.providerError ?? []);
  const scored = attempts.flatMap(({ score, actual, notes = {} }, at): ScoredCase | [] => {
    if (notes.isAnsweredEarlier || notes.providerError) return [];
    if (notes.score === undefined) return { score: null, isRight: false };
    if (scoring.scorer) return { score: notes.score, isRight: score === 1 };
    const { expectedJson, output } = cases[at] as ScorableCase;
    return { score: notes.score, isRight: pairAnswers(expectedJson, actual, Place.of(output), scoring).every(isRight) };
  });
  const [first] = failures;
  const calls = scored.length + failures.length;
  if (!first || !hasTooManyOutages(failures.length, calls)) return scored;
  first.message = `${failures.length} of ${calls} calls failed at the provider, too many to calibrate. ${first.message}`;
  throw first;
}
