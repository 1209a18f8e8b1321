// Version 1 of a report. Users commit these as baselines, so every later release must compare with them.

import { isObject, type Json } from "../core/json.js";
import type { Usage } from "../core/model.js";
import { readFormat, refusal } from "../core/stored-format.js";
import { hasTooManyOutages, type Scoring } from "../scoring/answers.js";
import type { Difference, Tally } from "../scoring/score.js";
import type { Interval } from "./statistics.js";

export const REPORT_HEADER = { format: "declaim-report", version: 1 } as const;

export interface Report {
  format: typeof REPORT_HEADER.format;
  version: number;
  stub: string;
  /** The mean over the cases, from 0 to 1. */
  score: number;
  /** 95%, for the mean over all cases of this kind. */
  interval: Interval;
  /** Too few calls have a score. The others then count as 0 in `score` and `fields`. */
  isIncomplete?: boolean;
  /** By a path such as `items[].name`. An answer that is no object or list has the one field `value`. */
  fields: Record<string, FieldResult>;
  cases: CaseResult[];
  /** The calls that gave no valid answer, which score 0. */
  invalid: number;
  /** The calls that a provider failed, which have no score. */
  outages: number;
  /** The cases whose answer is right only because the order of a list does not count. */
  reordered?: number;
  /** The cases that were left out because a teacher wrote the stub's instructions from them. */
  taught?: number;
  /** Of the stub's calls, cached replies included. */
  usage: Usage;
  /** What a command or the studio paid for this run, a judge included, where the prices are known. */
  dollars?: number;
  milliseconds: number;
  scoring?: Scoring;
  /** A model gave expected answers, so the scores are of agreement with it. */
  isAgreement?: boolean;
  /** Only of an assessed stub. */
  confidence?: ConfidenceResult;
  /** Only of a cascade: one for each of its stubs. */
  stages?: StageResult[];
}

/** Some answers, as a share of the calls. One is wrong unless all of it is right. Copies of a case count once. */
export interface AnswerShare {
  share: number;
  count: number;
  wrong: number;
  /** `wrong` over `count`, and its exact 95% interval. Absent if there are no such answers. */
  error?: number;
  interval?: Interval;
}

export interface ConfidenceResult {
  sure: AnswerShare;
  /** What the calibration promises, if there is one. */
  maxError?: number;
  /** The chance that a right answer has a higher confidence than a wrong one. Absent unless there are both. */
  auroc?: number;
}

export interface StageResult extends AnswerShare {
  stub: string;
  /** Those that it asked. */
  models: string[];
  /** Of all the calls that reached it, whether or not it answered. Cached replies are included. */
  usage: Usage;
  /** What those calls cost or, if cached, would have cost. `declaim eval` adds it, where the prices are known. */
  dollars?: number;
}

export interface FieldResult {
  score: number;
  precision: number;
  recall: number;
  /** For enums, literals and booleans: how often each answer was given for each right one. `null` is no value. */
  confusion?: { expected: Json; actual: Json; count: number }[];
}

export interface CaseResult {
  /** The case's own, or a hash of its arguments. */
  id: string;
  argsHash?: string;
  /** The id of an earlier case that this one repeats. Together they count as one. */
  sameAs?: string;
  /** Its file and line. */
  source?: string;
  /** Its arguments, shortened. */
  input: string;
  expected: Json;
  /** The mean of its runs, or `null` if each was an outage. */
  score: number | null;
  fields: Record<string, Tally>;
  /** One for each repeat. */
  runs: CaseRun[];
}

export interface CaseRun {
  /** `null` for an outage. */
  score: number | null;
  actual?: Json;
  differences: Difference[];
  /** It differs from the expected answer only in an order that does not count. */
  isReordered?: boolean;
  error?: string;
  /** These two are of an assessed stub, and the last of a cascade. */
  confidence?: number;
  isSure?: boolean;
  answeredBy?: number;
}

export function countCalls({ cases }: Report): number {
  return cases.reduce((sum, { runs }) => sum + runs.length, 0);
}

/** Says so if too few of a report's calls have a score. */
export function describeShortfall(report: Report): string | undefined {
  const calls = countCalls(report);
  if (!hasTooManyOutages(report.outages, calls)) return undefined;
  return `Too few calls were scored: ${calls - report.outages} of ${calls}. The others failed at the provider.`;
}

export function worstRun({ runs }: CaseResult): CaseRun {
  return runs.reduce((worst, run) => ((run.score ?? 2) < (worst.score ?? 2) ? run : worst));
}

export function checkReport(json: unknown, name: string): Report {
  const refuse = refusal(name);
  const report = readFormat(json, REPORT_HEADER, refuse) as unknown as Report;
  const isWhole = (one: CaseResult): boolean =>
    typeof one?.id === "string" &&
    isObject(one.fields) &&
    Array.isArray(one.runs) &&
    one.runs.every(isObject) &&
    (one.score === null || (typeof one.score === "number" && one.score >= 0 && one.score <= 1));
  if (Array.isArray(report.cases) && report.cases.every(isWhole)) return report;
  return refuse('each of its "cases" needs an id, fields, runs and a score from 0 to 1');
}
