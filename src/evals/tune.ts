// Searches for examples and instructions on some cases, and tests the winner once on the others.

import type { ExpectedOf, NotInferred } from "../call/case.js";
import { withConfigured } from "../call/configure.js";
import { checkWholeNumber, type Options, toSettings } from "../call/options.js";
import { Progress } from "../call/progress.js";
import { resolveOptions } from "../call/resolve-options.js";
import { type Stub, stubOf } from "../call/stub.js";
import { SetupError } from "../core/errors.js";
import { groupBy } from "../core/group-by.js";
import type { Model } from "../core/model.js";
import { seededRandom, shuffled } from "../core/random.js";
import type { AnyFunction } from "../core/types.js";
import type { SourcedCase } from "../scoring/cases.js";
import { scoringFor } from "../scoring/rules.js";
import { openCache } from "./cache.js";
import { type CheckedCase, checkCases } from "./cases.js";
import { type Comparison, compare } from "./compare.js";
import { type EvaluateOptions, evaluateChecked } from "./evaluate.js";
import { type CaseResult, describeShortfall, type Report } from "./report.js";
import { mean } from "./statistics.js";
import { writeInstructions } from "./teacher.js";
import { checkReplaceable, checkStorable, optionsOf, type Tuning, tunedPart, writeTuning } from "./tuning-file.js";

export interface TuneOptions<Args extends unknown[] = unknown[], T = unknown>
  extends Omit<EvaluateOptions<Args, T>, "repeats"> {
  /** The most calls of the stub and the teacher. A call's retries, and a judge's calls, come on top. */
  budget: number;
  /** Writes instructions from the failures. */
  teacher?: Model;
  /** Where to write the winner, if it is better, for `tuned`. */
  out?: string | URL;
  /** Splits the cases. Default: 1. */
  seed?: number;
  /** Awaited before the first call. With none, the plan is printed to standard error. */
  onPlan?(plan: TunePlan): unknown;
}

export interface TunePlan {
  /** The most that will be made. */
  calls: number;
  candidates: number;
  searchCases: number;
  testCases: number;
}

export interface TuneResult<Args extends unknown[] = unknown[], T = unknown> {
  /** For `configure`. Empty unless the winner is better on the test cases. */
  options: Options<Args, T>;
  /** The winner in words. */
  winner: string;
  /** Of the stub as it is and the winner, on the test cases. */
  comparison: Comparison;
  before: Report;
  report: Report;
  calls: number;
}

/** With fewer, no comparison can be clear. */
const LEAST_TEST_CASES = 6;
const TEST_SHARE = 0.4;
const LEAST_CASES = LEAST_TEST_CASES / TEST_SHARE;
/** The test calls the stub twice for each case. */
const LEAST_BUDGET = 2 * LEAST_CASES;
const TEACHER_SHARE = 0.4;
const TEACHER_ROUNDS = 2;
const MOST_FAILURES_SHOWN = 8;
/** A candidate is dropped on no fewer cases than this. */
const LEAST_SAMPLE = 4;

interface Candidate extends Tuning {
  options: Options;
  results: Map<CheckedCase, CaseResult>;
}

function candidateFor(tuning: Tuning): Candidate {
  return { ...tuning, options: optionsOf(tuning), results: new Map() };
}

export async function tune<Args extends unknown[] = NotInferred, R = NotInferred>(
  stub: (...args: Args) => R,
  cases: readonly SourcedCase<Readonly<NoInfer<Args>>, ExpectedOf<NoInfer<R>>>[],
  options: NoInfer<TuneOptions<Args, ExpectedOf<R>>>,
): Promise<TuneResult<Args, ExpectedOf<R>>> {
  const found = tunedPart(stubOf(stub as unknown as AnyFunction));
  const { budget = Number.NaN, teacher, out, seed = 1, onPlan = printPlan } = options ?? {};
  checkWholeNumber("budget", budget, LEAST_BUDGET);
  checkWholeNumber("seed", seed, 0);
  toSettings({ model: teacher });
  const checked = checkCases(found.definition, cases);
  scoringFor(found.definition, checked, options as TuneOptions);
  if (out !== undefined) {
    checkReplaceable(out);
    checkStorable(found.definition, checked);
  }

  const { test, pool } = split(checked, budget, seed);
  const searchBudget = budget - 2 * test.length;
  const teacherCases = teacher
    ? Math.min(pool.length, Math.floor((searchBudget * TEACHER_SHARE) / TEACHER_ROUNDS) - 1)
    : 0;
  const teacherCalls = teacher ? TEACHER_ROUNDS * (teacherCases + 1) : 0;
  const tunings = tuningsFor(pool, searchBudget - teacherCalls);
  const rounds = roundsFor(tunings.length, pool.length, searchBudget - teacherCalls);
  const calls = 2 * test.length + teacherCalls + rounds.reduce((sum, round) => sum + round.candidates * round.cases, 0);
  await onPlan({ calls, candidates: tunings.length, searchCases: pool.length, testCases: test.length });

  const progress = new Progress({ length: calls }, options.onProgress);
  try {
    const search = new Search(found, options as TuneOptions, progress);
    let winner = await search.race(tunings, pool, rounds);
    for (let round = 0; teacher && round < TEACHER_ROUNDS; round++) winner = await search.teach(winner, teacherCases);
    const before = await search.evaluate({}, test);
    const report = await search.evaluate(winner.options, test);
    const comparison = compare(before, report);
    const reason = describeShortfall(before);
    if (reason) Object.assign(comparison, { verdict: "none", reason });
    const isBetter = comparison.verdict === "better";
    if (isBetter && out !== undefined) writeTuning(out, winner, before, report);
    const offered = isBetter ? winner.options : {};
    return { options: offered, winner: describeTuning(winner), comparison, before, report, calls: search.calls };
  } finally {
    progress.close();
  }
}

function printPlan({ calls, candidates, searchCases, testCases }: TunePlan): void {
  console.error(
    `Tuning with up to ${calls} calls: ${candidates} choices of examples from ${searchCases} cases, and then a test on ${testCases} others.`,
  );
}

/** Of the cases that share a prompt only one is used, or the search would see what the test asks. */
function split(cases: CheckedCase[], budget: number, seed: number): Record<"test" | "pool", CheckedCase[]> {
  const distinct = [...groupBy(cases, ({ key }) => key).values()].map(([first]) => first);
  if (distinct.length < LEAST_CASES)
    throw new SetupError(`tune needs ${LEAST_CASES} cases with different prompts or more, and has ${distinct.length}.`);
  const mixed = shuffled(distinct as CheckedCase[], seededRandom(seed));
  const size = Math.floor(Math.min(mixed.length, budget / 2) * TEST_SHARE);
  return { test: mixed.slice(0, size), pool: mixed.slice(size) };
}

/** As many candidates as the budget can tell apart, the likeliest first. A few cases often tie, and then the earlier one wins. */
function tuningsFor(pool: CheckedCase[], budget: number): Tuning[] {
  const near = (count: number): Tuning[] => (count < pool.length ? [{ examples: pool, nearest: count }] : []);
  // From the end, which the search reaches last.
  const fixed = (count: number, skipped: number): Tuning[] =>
    count + skipped <= pool.length ? [{ examples: pool.slice(-count - skipped).slice(0, count) }] : [];
  const all = [near(8), fixed(8, 0), near(4), near(16), fixed(4, 8), near(2), fixed(8, 12), fixed(16, 0)].flat();
  const affordable = all.findLastIndex((_, at) => (at + 1) * halvings(at + 1) * LEAST_SAMPLE <= budget);
  return all.slice(0, affordable + 1);
}

const halvings = (candidates: number): number => Math.max(1, Math.ceil(Math.log2(candidates)));

interface Round {
  candidates: number;
  cases: number;
}

/** Successive halving: each round runs the better half of the last one on cases that none of them has had. */
function roundsFor(candidates: number, cases: number, budget: number): Round[] {
  const count = halvings(candidates);
  let unused = cases;
  return Array.from({ length: count }, (_, at) => {
    const left = Math.ceil(candidates / 2 ** at);
    const size = Math.min(Math.floor(budget / count / left), Math.ceil(unused / (count - at)));
    unused -= size;
    return { candidates: left, cases: size };
  });
}

function describeTuning({ examples, nearest, instructions }: Tuning): string {
  const shown = nearest ? `the ${nearest} nearest of ${examples.length} cases` : `${examples.length} fixed examples`;
  return instructions ? `${shown}, with instructions` : shown;
}

class Search {
  calls = 0;

  constructor(
    private readonly stub: Stub,
    private readonly options: TuneOptions,
    private readonly progress: Progress,
  ) {}

  evaluate(options: Options, cases: CheckedCase[]): Promise<Report> {
    this.calls += cases.length;
    return evaluateChecked(this.stubWith(options), cases, { ...this.options, repeats: 1 }, this.progress);
  }

  async race(tunings: Tuning[], pool: CheckedCase[], rounds: Round[]): Promise<Candidate> {
    let left = tunings.map(candidateFor);
    const unused = [...pool];
    for (const { candidates, cases } of rounds) {
      const sample = unused.splice(0, cases);
      left = left.slice(0, candidates);
      for (const candidate of left) await this.score(candidate, sample);
      const scores = meanScores(left);
      left.sort((a, b) => (scores.get(b) as number) - (scores.get(a) as number));
    }
    return left[0] as Candidate;
  }

  /** Gives the leader with new instructions, if they help on cases that the teacher was not shown. */
  async teach(leader: Candidate, mostCases: number): Promise<Candidate> {
    const known = [...leader.results].map(([one, result]) => ({ one, result }));
    const failures = known.filter(({ result }) => result.score !== null && result.score < 1);
    const shown = failures.slice(0, Math.min(MOST_FAILURES_SHOWN, Math.floor(failures.length / 2)));
    if (shown.length === 0) return leader;
    const { teacher: model, signal } = this.options;
    const stub = this.stubWith(leader.options);
    this.calls++;
    const harness = openCache(this.options)();
    const added = await writeInstructions(stub, shown, { ...toSettings({ model, signal }), harness });
    if (added === "") return leader;
    const earlier = resolveOptions(stub.configured, stub.definition).settings.instructions;
    const instructions = earlier ? `${earlier}\n\n${added}` : added;
    const taught = [...(leader.taught ?? []), ...shown.map(({ one }) => one.summary.argsHash as string)];
    const instructed = candidateFor({ ...leader, instructions, taught });
    const unseen = known.filter((entry) => !shown.includes(entry)).map(({ one }) => one);
    await this.score(instructed, unseen.slice(0, mostCases));
    const scores = meanScores([leader, instructed]);
    if ((scores.get(instructed) as number) > (scores.get(leader) as number)) return instructed;
    // The next round starts from other failures.
    for (const { one, result } of shown) leader.results.delete(one) && leader.results.set(one, result);
    return leader;
  }

  private stubWith(options: Options): Stub {
    return withConfigured(this.stub, toSettings(options));
  }

  private async score({ options, results }: Candidate, sample: CheckedCase[]): Promise<void> {
    if (sample.length === 0) return;
    const { cases } = await this.evaluate(options, sample);
    for (const [at, one] of sample.entries()) results.set(one, cases[at] as CaseResult);
  }
}

/** Over the cases on which every one of them has a score. */
function meanScores(candidates: Candidate[]): Map<Candidate, number> {
  const shared = [...(candidates[0]?.results.keys() ?? [])].filter((one) =>
    candidates.every(({ results }) => typeof results.get(one)?.score === "number"),
  );
  return new Map(candidates.map((one) => [one, mean(shared.map((key) => one.results.get(key)?.score as number)) || 0]));
}
