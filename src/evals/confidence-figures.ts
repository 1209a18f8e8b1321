// What a report adds for an assessed stub, and for a cascade.
import type { RunResult } from "../call/job.js";
import type { Stub } from "../call/stub.js";
import { type Assessed, assessorOf, calibrationOf } from "../confidence/assessed.js";
import { rateInterval } from "../confidence/binomial.js";
import { isCascade, stageRequests } from "../confidence/cascade.js";
import { groupBy } from "../core/group-by.js";
import type { RequestUsage } from "../core/model.js";
import { addUsage, noUsage } from "../core/usage.js";
import type { Attempt } from "../scoring/run-cases.js";
import type { AnswerShare, CaseRun, Report, StageResult } from "./report.js";

export interface CallNotes extends Pick<CaseRun, "confidence" | "isSure" | "answeredBy"> {
  /** Those of each stage that the call reached. */
  requests?: RequestUsage[][];
}

/** The requests behind a stage's usage. Prices depend on each one's model and size, and a report is too small to hold them. */
export const requestsOfStage = new WeakMap<StageResult, RequestUsage[]>();

/** Not `chunked` around a cascade, whose one part is no stage. */
const hasStages = (stub: Stub): boolean => isCascade(stub) && stub.parts?.length !== 1;

export function notesOf(stub: Stub, result: RunResult<unknown>): CallNotes | undefined {
  if (hasStages(stub)) return { answeredBy: result.answeredBy, requests: stageRequests.get(result.requests) };
  if (!assessorOf(stub)) return undefined;
  const { confidence, isSure } = result.value as Assessed<unknown>;
  return { confidence, isSure };
}

export function notesOfFailure(error: unknown): CallNotes {
  return { requests: stageRequests.get(Object(error)) };
}

export function addConfidence(report: Report, stub: Stub, attempts: Attempt<CallNotes>[][]): Report {
  for (const [at, { runs }] of report.cases.entries()) {
    for (const [repeat, run] of runs.entries()) {
      const { requests: _, ...shown } = attempts[at]?.[repeat]?.notes ?? {};
      Object.assign(run, shown);
    }
  }
  // Repeats and copies are no new evidence, and would narrow the interval.
  const distinct = [...groupBy(report.cases, ({ id, sameAs }) => sameAs ?? id).values()];
  const runs = distinct.flatMap((same) => same.flatMap((one) => one.runs).find(({ score }) => score !== null) ?? []);
  if (assessorOf(stub)) {
    const sure = shareOf(runs, ({ isSure }) => isSure === true);
    return { ...report, confidence: { sure, maxError: calibrationOf(stub)?.maxError, auroc: aurocOf(runs) } };
  }
  if (!hasStages(stub)) return report;
  const stages = stub.parts?.map(({ definition }, at): StageResult => {
    const requests = attempts.flat().flatMap(({ notes }) => notes?.requests?.[at] ?? []);
    const usage = requests.reduce((total, request) => addUsage(total, request.usage), noUsage());
    const models = [...new Set(requests.map(({ model }) => model))].sort();
    const stage = { stub: definition.name, models, ...shareOf(runs, ({ answeredBy }) => answeredBy === at), usage };
    requestsOfStage.set(stage, requests);
    return stage;
  });
  return { ...report, stages };
}

function shareOf(runs: CaseRun[], isCounted: (run: CaseRun) => boolean): AnswerShare {
  const counted = runs.filter(isCounted);
  const [count, wrong] = [counted.length, counted.filter(({ score }) => score !== 1).length];
  if (count === 0) return { share: 0, count, wrong };
  return { share: count / runs.length, count, wrong, error: wrong / count, interval: rateInterval(wrong, count) };
}

/** A tie counts half. */
function aurocOf(runs: CaseRun[]): number | undefined {
  const answers = runs.filter(({ confidence }) => confidence !== undefined);
  const levels = [...groupBy(answers, ({ confidence }) => Number(confidence))].sort(([a], [b]) => a - b);
  let [right, wrong, inOrder] = [0, 0, 0];
  for (const [, tied] of levels) {
    const rightHere = tied.filter(({ score }) => score === 1).length;
    const wrongHere = tied.length - rightHere;
    inOrder += rightHere * (wrong + wrongHere / 2);
    right += rightHere;
    wrong += wrongHere;
  }
  return right > 0 && wrong > 0 ? inOrder / (right * wrong) : undefined;
}
