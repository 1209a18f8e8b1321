// `declaim eval`: scores stubs on their cases.

import { resolve } from "node:path";
import { describeReport } from "../../src/entries/evals.js";
import { checkReport, readJsonFile, SetupError } from "../../src/entries/internal.js";
import { printable } from "../project/print.js";
import { UsageError } from "../support/usage-error.js";
import type { EvalFlags } from "./eval/commands.js";
import { checkGate } from "./eval/gate.js";
import { runStubs, selectStubs } from "./eval/run.js";
import { checkOutputFile, writeOutput } from "./output.js";

const REPORT_FILE = {
  name: "a report",
  example: "baseline.json",
  recognizes: (text: string): boolean => [JSON.parse(text)].flat()[0].format === "declaim-report",
};

export function evaluate(names: string[], flags: EvalFlags): Promise<number> {
  return run(names, flags).catch((error) => {
    throw error instanceof SetupError ? new UsageError(printable(error.message)) : error;
  });
}

async function run(names: string[], flags: EvalFlags): Promise<number> {
  const { out, baseline, repeats } = flags;
  if (!flags.regressions && baseline === undefined) throw new UsageError("--no-regressions needs a --baseline.");
  if (out !== undefined) checkOutputFile("--out", out, REPORT_FILE);
  const earlier =
    baseline === undefined ? [] : [readJsonFile(baseline)].flat().map((one) => checkReport(one, baseline));
  const selected = selectStubs(names, flags);
  const lacking = baseline !== undefined && selected.find(({ name }) => !earlier.some(({ stub }) => stub === name));
  if (lacking) throw new UsageError(`${baseline} has no report of ${lacking.name}. Write one with --out.`);

  const results = await runStubs(selected, flags, { type: "eval", repeats, isTuned: flags.tuned });
  const reports = results.map(({ report }) => report);
  console.log(printable(reports.map(describeReport).join("\n\n")));
  const findings = checkGate(reports, earlier, flags);
  for (const { text } of findings) console.log(printable(`\n${text}`));
  const exitCode = Math.max(0, ...findings.map(({ code }) => code));
  if (out === undefined) return exitCode;
  // Or the next run would pass against this one.
  if (exitCode > 0 && baseline !== undefined && resolve(out) === resolve(baseline)) {
    console.log(printable(`\n${out} was left as it is. To replace it, run again with no --baseline.`));
  } else {
    writeOutput(out, `${JSON.stringify(reports.length === 1 ? reports[0] : reports, null, 2)}\n`);
  }
  return exitCode;
}
