// Scores the answers of a run, and adds them up.

import { type AnswerType, Place } from "../codec/place.js";
import { groupBy } from "../core/group-by.js";
import type { Usage } from "../core/model.js";
import { hasTooManyOutages, pairAnswers, type Scoring } from "../scoring/answers.js";
import { addPair, f1, isRight, type Pair, type Tally, tallyOf } from "../scoring/score.js";
import { type CaseResult, type CaseRun, type FieldResult, REPORT_HEADER, type Report } from "./report.js";
import { mean, scoreInterval } from "./statistics.js";

/** What a call gave: an answer, with the score of the `score` function if there is one, or an error and its score. */
export type Attempt = Partial<Pick<CaseRun, "score" | "actual" | "error">>;

export interface AnsweredCase extends Omit<CaseResult, "score" | "fields" | "runs"> {
  runs: Attempt[];
  /** Default: that of the scoring. A generic stub's may differ from case to case. */
  type?: AnswerType;
}

export function buildReport(
  stub: string,
  answered: AnsweredCase[],
  scoring: Scoring,
  usage: Usage,
  milliseconds: number,
): Report {
  const attempts = answered.flatMap(({ runs }) => runs);
  const outages = attempts.filter(({ score }) => score === null).length;
  const isIncomplete = hasTooManyOutages(outages, attempts.length);
  const totals = new FieldTotals();
  const cases = answered.map((one) =>
    scoreCase(one, scoring, (pairs, { score }) => {
      if (score !== null || isIncomplete) for (const pair of pairs) totals.add(pair);
    }),
  );
  const distinct = [...groupBy(cases, ({ id, sameAs }) => sameAs ?? id).values()];
  const scoresWith = (forOutage: number): number[] =>
    distinct.flatMap((same) => {
      const scores = same.flatMap(({ runs }) => runs.flatMap(({ score }) => score ?? (isIncomplete ? forOutage : [])));
      return scores.length > 0 ? mean(scores) : [];
    });
  const lowest = scoresWith(0);
  return {
    ...REPORT_HEADER,
    stub,
    score: mean(lowest),
    interval: [scoreInterval(lowest)[0], scoreInterval(isIncomplete ? scoresWith(1) : lowest)[1]],
    isIncomplete,
    fields: totals.results(),
    invalid: attempts.filter(({ error }) => error !== undefined).length - outages,
    outages,
    reordered: cases.filter(({ runs }) => runs.some(({ isReordered }) => isReordered)).length,
    usage,
    milliseconds: Math.round(milliseconds),
    scoring,
    cases,
  };
}

export function scoreCase(
  { id, argsHash, sameAs, source, input, expected, type, runs: attempts }: AnsweredCase,
  scoring: Scoring,
  onRun?: (pairs: Pair[], run: CaseRun) => void,
): CaseResult {
  const place = Place.of(type ?? scoring.type);
  const fields = new Map<string, Tally>();
  const runs = attempts.map(({ score = 0, actual, error }): CaseRun => {
    const pairBy = (rules: Scoring): Pair[] => pairAnswers(expected, actual, place, rules);
    const pairs = pairBy(scoring);
    let run: CaseRun = { score, differences: [], error };
    if (error === undefined) {
      const differences = pairs
        .filter((pair) => !isRight(pair))
        .map(({ path, expected, actual }) => JSON.parse(JSON.stringify({ path, expected, actual })));
      run = { score: scoring.scorer ? score : f1(tallyOf(pairs)), actual, differences };
      const mayBeReordered =
        differences.length === 0 && !scoring.scorer && JSON.stringify(expected) !== JSON.stringify(actual);
      if (mayBeReordered && !pairBy({ ...scoring, ordered: true }).every(isRight)) run.isReordered = true;
    }
    for (const pair of score === null ? [] : pairs)
      fields.set(pair.field, addPair(fields.get(pair.field) ?? tallyOf([]), pair));
    onRun?.(pairs, run);
    return run;
  });
  const scores = runs.flatMap(({ score }) => score ?? []);
  const score = scores.length > 0 ? mean(scores) : null;
  const names = { id, argsHash, ...(sameAs && { sameAs }), ...(source && { source }) };
  return Object.assign(names, { input, expected, score, fields: Object.fromEntries(fields), runs });
}

class FieldTotals {
  /** `confusion` counts each pair of an expected and an actual value, while all of a field's values are choices. */
  private readonly fields = new Map<string, { tally: Tally; confusion?: Map<string, number> }>();

  add(pair: Pair): void {
    const field = this.fields.get(pair.field) ?? { tally: tallyOf([]), confusion: new Map<string, number>() };
    this.fields.set(pair.field, field);
    addPair(field.tally, pair);
    if (!pair.isChoice) field.confusion = undefined;
    if (!field.confusion) return;
    const key = JSON.stringify([pair.expected, pair.actual]);
    field.confusion.set(key, (field.confusion.get(key) ?? 0) + 1);
  }

  results(): Record<string, FieldResult> {
    const results = [...this.fields].map(([name, { tally, confusion }]): [string, FieldResult] => {
      const { right, expected, actual } = tally;
      const result = { score: f1(tally), precision: right / (actual || 1), recall: right / (expected || 1) };
      if (!confusion) return [name, result];
      const counts = [...confusion].map(([key, count]) => {
        const [expected, actual] = JSON.parse(key);
        return { expected, actual, count };
      });
      return [name, { ...result, confusion: counts }];
    });
    return Object.fromEntries(results);
  }
}
