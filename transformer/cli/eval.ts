// `declaim eval`: scores stubs on their cases.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describeComparison, describeReport } from "../../src/entries/evals.js";
import { checkReport, compare, type Report, readJsonFile, SetupError } from "../../src/entries/internal.js";
import { printable } from "../project/print.js";
import { UsageError } from "../support/usage-error.js";
import type { EvalFlags } from "./eval/commands.js";
import { runStubs, selectStubs } from "./eval/run.js";

export function evaluate(names: string[], flags: EvalFlags): Promise<number> {
  return run(names, flags).catch((error) => {
    throw error instanceof SetupError ? new UsageError(printable(error.message)) : error;
  });
}

async function run(names: string[], flags: EvalFlags): Promise<number> {
  const { out, baseline, repeats } = flags;
  const earlier =
    baseline === undefined ? [] : [readJsonFile(baseline)].flat().map((one) => checkReport(one, baseline));
  const baselineOf = (name: string): Report | undefined => earlier.find(({ stub }) => stub === name);
  const selected = selectStubs(names, flags);
  const lacking = baseline !== undefined && selected.find(({ name }) => !baselineOf(name));
  if (lacking) throw new UsageError(`${baseline} has no report of ${lacking.name}. Write one with --out.`);

  const outcomes = await runStubs(selected, flags, { type: "eval", repeats, isTuned: flags.tuned });
  const reports = outcomes.map(({ report }) => report);
  console.log(printable(reports.map(describeReport).join("\n\n")));
  if (out !== undefined) {
    mkdirSync(dirname(out), { recursive: true });
    writeFileSync(out, `${JSON.stringify(reports.length === 1 ? reports[0] : reports, null, 2)}\n`);
  }
  let exitCode = 0;
  for (const report of baseline === undefined ? [] : reports) {
    const comparison = compare(baselineOf(report.stub) as Report, report);
    console.log(printable(`\n${report.stub} against ${baseline}\n${describeComparison(comparison)}`));
    if (comparison.verdict === "worse") exitCode = 1;
  }
  return exitCode;
}
