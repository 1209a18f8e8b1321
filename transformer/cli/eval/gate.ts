// Whether the reports of `declaim eval` pass.
import {
  type Comparison,
  compare,
  countCalls,
  counted,
  describeComparison,
  describeShortfall,
  f1,
  fieldName,
  firstOf,
  messageOf,
  type Report,
  sumTallies,
} from "../../../src/entries/internal.js";
import { didYouMean } from "../../read/spelling.js";
import type { EvalFlags, Minimum } from "./commands.js";

/** A line of output, and the exit code that it calls for. */
export interface Finding {
  text: string;
  code: number;
}

const PASSED = 0;
const FAILED = 1;
/** Too little was measured to say. */
const UNKNOWN = 2;
const MOST_CASES = 10;

export function checkGate(reports: Report[], baselines: Report[], flags: EvalFlags): Finding[] {
  const findings = reports.flatMap((report): Finding[] => {
    const shortfall = describeShortfall(report);
    if (shortfall) return [{ text: `${report.stub}: ${shortfall}`, code: UNKNOWN }];
    const baseline = baselines.find(({ stub }) => stub === report.stub);
    return baseline ? checkBaseline(baseline, report, flags) : [];
  });
  return [...findings, ...(flags.min ?? []).flatMap((minimum) => checkMinimum(reports, minimum))];
}

function checkBaseline(baseline: Report, report: Report, flags: EvalFlags): Finding[] {
  let comparison: Comparison;
  try {
    comparison = compare(baseline, report);
  } catch (error) {
    return [{ text: `${report.stub} against ${flags.baseline}\n${messageOf(error)}`, code: UNKNOWN }];
  }
  const { verdict, regressions } = comparison;
  const text = `${report.stub} against ${flags.baseline}\n${describeComparison(comparison)}`;
  if (verdict === "none") return [{ text: `${text}\nWrite a new baseline with --out.`, code: UNKNOWN }];
  const finding = { text, code: verdict === "worse" ? FAILED : PASSED };
  if (flags.regressions) return [finding];

  const regressed = new Set(regressions);
  const [cases, problem, code] =
    regressed.size > 0
      ? [report.cases.filter(({ id }) => regressed.has(id)), "scored less than before", FAILED]
      : [report.cases.filter(({ score }) => score === null), "got no score, and may be worse", UNKNOWN];
  if (cases.length === 0) return [finding];
  const names = cases.map(({ id, source }) => `  ${source ?? id}`);
  const lines = [`--no-regressions: ${counted(cases.length, "case")} ${problem}:`, ...firstOf(names, MOST_CASES, "  ")];
  return [finding, { text: lines.join("\n"), code }];
}

/** It holds for each stub that has the field. */
function checkMinimum(reports: Report[], { field, least }: Minimum): Finding[] {
  const findings = reports.flatMap((report): Finding[] => {
    const score = field === undefined ? report.score : fieldScore(report, fieldName(field));
    if (score === undefined) return [];
    if (report.isIncomplete) return [{ text: `${report.stub}: --min was not checked.`, code: UNKNOWN }];
    const [shown, limit] = [Math.floor(score * 10_000 + 1e-6) / 10_000, least - 1e-9];
    const head = `${report.stub}: ${field ?? "the score"} is ${shown}`;
    if (score < limit) return [{ text: `${head}, under the minimum of ${least}.`, code: FAILED }];
    if (score * (1 - report.outages / countCalls(report)) >= limit)
      return [{ text: `${head}, which meets the minimum of ${least}.`, code: PASSED }];
    const text = `${head}, but with ${counted(report.outages, "call")} unscored it may be under the minimum of ${least}.`;
    return [{ text, code: UNKNOWN }];
  });
  if (findings.length > 0) return findings;
  const known = reports.flatMap(({ fields }) => Object.keys(fields));
  return [
    { text: `--min: no value of a field "${field}" was scored.${didYouMean(field ?? "", known)}`, code: UNKNOWN },
  ];
}

/** Over the field's own values, and those of the fields inside it. A call with no valid answer got them all wrong. */
function fieldScore({ cases }: Report, field: string): number | undefined {
  const isInside = (name: string): boolean =>
    name === field || name.startsWith(`${field}.`) || name.startsWith(`${field}[`);
  const tallies = cases.flatMap(({ fields, runs }) => {
    const scored = runs.filter(({ score }) => score !== null);
    const invalidShare = scored.filter(({ error }) => error !== undefined).length / scored.length;
    return Object.entries(fields).flatMap(([name, tally]) =>
      isInside(name) ? { ...tally, actual: tally.actual + tally.expected * invalidShare } : [],
    );
  });
  return tallies.length > 0 ? f1(sumTallies(tallies)) : undefined;
}
