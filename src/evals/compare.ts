import { fingerprint } from "../codec/decode/equality.js";
import { SetupError } from "../core/errors.js";
import { groupBy } from "../core/group-by.js";
import type { Scoring } from "../scoring/answers.js";
import { f1, sumTallies, type Tally } from "../scoring/score.js";
import { scoreCase } from "./build-report.js";
import { type CaseResult, checkReport, describeShortfall, type Report } from "./report.js";
import { differenceInterval, type Interval, mean } from "./statistics.js";

export interface Comparison {
  /** The mean of each case's score after, less its score before. */
  difference: number;
  /** 95%. */
  interval: Interval;
  /**
   * `"worse"` if the score or one field has clearly dropped, and otherwise `"unclear"` if the interval holds 0.
   * `"none"` if the reports cannot be compared.
   */
  verdict: "better" | "worse" | "unclear" | "none";
  /** Why the verdict is `"none"`. */
  reason?: string;
  /** How many cases have a score in both reports, and how many in one only. */
  paired: number;
  unpaired: number;
  /** How many cases are left out because their expected answer or their arguments were edited. */
  edited: number;
  /** The ids of the cases that score less than before, as a whole or in one field. */
  regressions: string[];
  /** The fields whose score over the paired cases has changed, the largest drop first. */
  fields: FieldChange[];
}

export interface FieldChange {
  name: string;
  before: number;
  after: number;
  /** Its drop is more than noise. With a `score` function, only enums and booleans are tested. */
  isWorse?: boolean;
}

interface CasePair {
  before: CaseResult;
  after: CaseResult;
}

/** A paired test over the cases that both reports have scored. A case counts once, however often it was repeated. */
export function compare(before: Report, after: Report): Comparison {
  const scoredIn = (report: Report, name: string): CaseResult[] =>
    checkReport(report, name).cases.filter(({ score }) => score !== null);
  const [earlier, later] = [scoredIn(before, "The first report"), scoredIn(after, "The second report")];
  const matched = matchCases(earlier, later);
  if (matched.length === 0 && before.stub === after.stub)
    throw new SetupError("The reports have no scored case in common. Cases are paired by id, or else by arguments.");
  const unedited = matched.filter((pair) => !isEdited(pair));
  const pairs = scoredAlike(unedited, before.scoring, after.scoring);

  // A score function may accept other words or a near number. But it must not hide that one choice of several is wrong.
  const isTested = (name: string): boolean =>
    after.scoring?.scorer === undefined ||
    (Object.keys(after.fields).length > 1 && after.fields[name]?.confusion !== undefined);
  const differences = differencesOf(pairs, scoreChange);
  const interval = differenceInterval(differences);
  const fields = fieldChanges(pairs, isTested);
  const isWorse = interval[1] < 0 || fields.some((field) => field.isWorse);
  const verdict = isWorse ? "worse" : interval[0] > 0 ? "better" : "unclear";
  const edited = matched.length - pairs.length;
  const reason = reasonForNoVerdict(before, after, pairs.length, edited, verdict);
  const hasRegressed = (pair: CasePair): boolean =>
    scoreChange(pair) < -ROUNDING || fieldsIn(pair).some((name) => fieldChange(pair, name) < 0 && isTested(name));
  return {
    difference: mean(differences) || 0,
    interval,
    ...(reason ? { verdict: "none", reason } : { verdict }),
    paired: differences.length,
    unpaired: earlier.length + later.length - 2 * matched.length,
    edited,
    regressions: pairs.filter(hasRegressed).map((pair) => pair.after.id),
    fields,
  };
}

/** Two means of the same scores may differ by this much. */
const ROUNDING = 1e-9;

function reasonForNoVerdict(
  before: Report,
  after: Report,
  paired: number,
  edited: number,
  verdict: Comparison["verdict"],
): string | undefined {
  if (before.stub !== after.stub) return `The reports are of two different stubs, ${before.stub} and ${after.stub}.`;
  const scorer = after.scoring?.scorer;
  if (scorer !== undefined && before.scoring && before.scoring.scorer !== scorer)
    return `Only the second report was scored by the function ${scorer}.`;
  const shortfall = describeShortfall(after);
  if (shortfall) return shortfall;
  const smaller = Math.min(before.cases.length, after.cases.length);
  const isMost = paired >= smaller / 2;
  if (edited > 0 && (verdict === "unclear" || !isMost))
    return `The labels or arguments were edited in ${edited} of the cases, so the runs did not have the same task.`;
  return isMost ? undefined : `Only ${paired} of ${smaller} cases have a score in both reports.`;
}

/** By id and arguments, then by arguments alone, and then by id alone. A default id is the hash of the arguments. */
function matchCases(earlier: CaseResult[], later: CaseResult[]): CasePair[] {
  const keys: ((one: CaseResult) => string)[] = [
    ({ id, argsHash }) => `${id} ${argsHash ?? id.split("#")[0]}`,
    ({ id, argsHash }) => argsHash ?? id,
    ({ id }) => id,
  ];
  const matches = new Map<CaseResult, CaseResult>();
  let free = earlier;
  for (const keyOf of keys) {
    const byKey = groupBy(free.toReversed(), keyOf);
    for (const one of later) {
      const match = matches.has(one) ? undefined : byKey.get(keyOf(one))?.pop();
      if (match) matches.set(one, match);
    }
    free = [...byKey.values()].flat().reverse();
  }
  return later.flatMap((after) => (matches.has(after) ? { before: matches.get(after) as CaseResult, after } : []));
}

function isEdited({ before, after }: CasePair): boolean {
  if (before.argsHash && after.argsHash && before.argsHash !== after.argsHash) return true;
  const [from, to] = [before.expected, after.expected];
  // Only a fingerprint is the same whatever the order of the keys, but it is slower.
  return JSON.stringify(from) !== JSON.stringify(to) && fingerprint(from) !== fingerprint(to);
}

/** A change of rules is no change of the stub, so the stored answers are scored again by the second report's. */
function scoredAlike(pairs: CasePair[], earlier?: Scoring, later?: Scoring): CasePair[] {
  const rulesOf = ({ scorer, ignore, ordered, sets }: Scoring): string =>
    JSON.stringify([scorer, ignore, ordered, sets]);
  if (!later || (earlier && rulesOf(earlier) === rulesOf(later))) return pairs;
  return pairs.map(({ before, after }) => ({ before: scoreCase(before, later), after: scoreCase(after, later) }));
}

/** One for each distinct case. */
function differencesOf(pairs: CasePair[], change: (pair: CasePair) => number): number[] {
  return [...groupBy(pairs, ({ after }) => after.sameAs ?? after.id).values()].map((same) => mean(same.map(change)));
}

function scoreChange({ before, after }: CasePair): number {
  return (after.score as number) - (before.score as number);
}

function fieldsIn({ before, after }: CasePair): string[] {
  return Object.keys({ ...before.fields, ...after.fields });
}

/** A field that was neither expected nor given had no mistake. */
const NO_VALUES: Tally = { right: 0, expected: 0, actual: 0 };

function tallyIn({ fields }: CaseResult, name: string): Tally {
  return Object.hasOwn(fields, name) ? (fields[name] as Tally) : NO_VALUES;
}

function fieldChange({ before, after }: CasePair, name: string): number {
  return f1(tallyIn(after, name)) - f1(tallyIn(before, name));
}

function fieldChanges(pairs: CasePair[], isTested: (name: string) => boolean): FieldChange[] {
  const changed = new Set(pairs.flatMap((pair) => fieldsIn(pair).filter((name) => fieldChange(pair, name) !== 0)));
  const changes = [...changed].map((name): FieldChange => {
    const total = (side: keyof CasePair): number => f1(sumTallies(pairs.map((pair) => tallyIn(pair[side], name))));
    const change = { name, before: total("before"), after: total("after") };
    if (!isTested(name)) return change;
    const differences = differencesOf(pairs, (pair) => fieldChange(pair, name));
    return differenceInterval(differences, changed.size)[1] < 0 ? { ...change, isWorse: true } : change;
  });
  return changes
    .filter(({ before, after, isWorse }) => before !== after || isWorse)
    .sort((a, b) => a.after - a.before - (b.after - b.before));
}
