// Makes a calibration from scored cases. Nothing that only applies one imports this.
import { SetupError } from "../core/errors.js";
import { binomialAtMost } from "./binomial.js";
import { CALIBRATION_HEADER, type Calibration, type Setup } from "./calibration.js";

export interface ScoredCase {
  /** The raw score, or `null` for an answer that can never be sure, and for a call that gave none. */
  score: number | null;
  isRight: boolean;
}

/** The answers with this score or a higher one. */
interface Cut {
  score: number;
  count: number;
  errors: number;
}

/** How often the promise may fail. */
const RISK = 0.05;
const MOST_ESTIMATES = 100;
const MOST_CASES_NEEDED = 100_000;

export function checkMaxError(maxError: unknown): void {
  if (typeof maxError === "number" && maxError > 0 && maxError < 1) return;
  throw new SetupError(`The option maxError must be a number between 0 and 1, such as 0.05, not ${maxError}.`);
}

/** The fewest cases that can show this error rate, which takes all of them to be right. */
export function casesNeeded(maxError: number, risk = RISK): number {
  return Math.ceil(Math.log(risk) / Math.log1p(-maxError));
}

/** `cases` must hold no copies, and none that the stub has learned from. */
export function fitCalibration(
  cases: readonly ScoredCase[],
  { stub, setup, maxError, after = [] }: { stub: string; setup: Setup; maxError: number; after?: string[] },
): Calibration {
  checkMaxError(maxError);
  const cuts = cutsOf(cases);
  const widest = widestCut(cuts, maxError);
  const needed = widest ? undefined : estimateCasesNeeded(cuts, cases.length, maxError);
  return {
    ...CALIBRATION_HEADER,
    stub,
    setup,
    after,
    maxError,
    cut: widest?.score ?? null,
    cases: cases.length,
    sureShare: widest ? rounded(widest.count / cases.length) : 0,
    ...(needed && { casesNeeded: needed }),
    curve: curveOf(cuts),
    estimates: estimatesOf(cuts, cases.length),
  };
}

/** From the narrowest to the widest. No cut parts answers with the same score. */
function cutsOf(cases: readonly ScoredCase[]): Cut[] {
  const scored = cases.flatMap(({ score, isRight }) => (score === null ? [] : { score, isRight }));
  const cuts: Cut[] = [];
  let errors = 0;
  for (const [index, { score, isRight }] of scored.sort((a, b) => b.score - a.score).entries()) {
    if (!isRight) errors++;
    if (scored[index + 1]?.score !== score) cuts.push({ score, count: index + 1, errors });
  }
  return cuts;
}

/**
 * Exact binomial tests, from the narrowest cut to the widest, by the fallback procedure (Wiens, 2003). Each of a few
 * starts gets an equal part of the risk. A cut that passes hands its risk on to the next, and one that fails loses it.
 * So an early error costs only one part, and the chance that any cut passes wrongly is still at most `RISK`.
 *
 * Cuts may come from the scores, ties and all: for any fixed score, the errors above it are binomial given their count,
 * and no other score gives a test that these cuts lack. Only the starts depend on the sample, through the counts. That
 * is proved harmless if errors get no rarer as the score falls, and the tests simulate the other cases.
 */
export function widestCut(cuts: readonly Cut[], maxError: number): Cut | undefined {
  const starts = startsFor(cuts.at(-1)?.count ?? 0, maxError);
  let widest: Cut | undefined;
  let [reached, held] = [0, 0];
  for (const cut of cuts) {
    for (; cut.count >= (starts[reached] ?? Number.POSITIVE_INFINITY); reached++) held++;
    const mayPass = held > 0 && cut.errors < cut.count * maxError;
    if (mayPass && binomialAtMost(cut.errors, cut.count, maxError) <= (RISK * held) / starts.length) widest = cut;
    else held = 0;
  }
  return widest;
}

/** Numbers of answers, each about twice the last, from the fewest that could pass up to all. No label has a say in them. */
function startsFor(total: number, maxError: number): number[] {
  const steps = Math.max(0, Math.round(Math.log2(total / casesNeeded(maxError))));
  const first = Math.min(total, casesNeeded(maxError, RISK / (steps + 1)));
  return Array.from({ length: steps + 1 }, (_, step) => Math.round(first * (total / first) ** (step / (steps || 1))));
}

/** How many cases would show the promise, if the new ones were like these. */
function estimateCasesNeeded(cuts: readonly Cut[], count: number, maxError: number): number | undefined {
  const least = casesNeeded(maxError);
  if (count < least && cuts.every(({ errors }) => errors === 0))
    return Math.ceil(least * (cuts.length > 0 ? count / (cuts.at(-1) as Cut).count : 1));
  const hopeful = cuts.filter((cut) => cut.errors < cut.count * maxError);
  for (let needed = Math.max(least, count + 1); hopeful.length > 0 && needed < MOST_CASES_NEEDED; ) {
    const scaled = (number: number): number => Math.round((number * needed) / count);
    const larger = cuts.map((cut) => ({ ...cut, count: scaled(cut.count), errors: scaled(cut.errors) }));
    if (widestCut(larger, maxError)) return needed;
    needed = Math.ceil(needed * 1.2);
  }
  // So few cases say little about the error.
  return count < least ? least : undefined;
}

/** Isotonic regression, by pooling neighbours that are out of order. Laplace's rule keeps each pool from 0 and 1. */
function curveOf(cuts: readonly Cut[]): Calibration["curve"] {
  type Pool = { count: number; right: number; scores: number; low: number; high: number };
  const probability = ({ right, count }: Pool): number => (right + 1) / (count + 2);
  const isInOrder = (high: Pool, low: Pool): boolean =>
    high.right / high.count > low.right / low.count && probability(high) > probability(low);
  const pools: Pool[] = [];
  for (const [at, { score, ...cut }] of cuts.entries()) {
    const count = cut.count - (cuts[at - 1]?.count ?? 0);
    const errors = cut.errors - (cuts[at - 1]?.errors ?? 0);
    const pool = { count, right: count - errors, scores: score * count, low: score, high: score };
    while (pools.length > 0 && !isInOrder(pools.at(-1) as Pool, pool)) {
      const higher = pools.pop() as Pool;
      for (const key of ["count", "right", "scores"] as const) pool[key] += higher[key];
      pool.high = higher.high;
    }
    pools.push(pool);
  }
  return pools.reverse().map((pool) => ({
    // Rounding in the sum must not move the mean out of its pool.
    score: Math.min(pool.high, Math.max(pool.low, pool.scores / pool.count)),
    probability: Math.floor(probability(pool) * 1e6) / 1e6,
  }));
}

function estimatesOf(cuts: readonly Cut[], total: number): Calibration["estimates"] {
  const stepOf = (cut: Cut | undefined): number => Math.ceil(((cut?.count ?? 2 * total) * MOST_ESTIMATES) / total);
  return cuts
    .filter((cut, at) => stepOf(cut) < stepOf(cuts[at + 1]))
    .map(({ count, errors }) => ({ share: rounded(count / total), error: rounded(errors / count) }));
}

const rounded = (share: number): number => Number(share.toFixed(4));
