// `declaim tune`: searches for a stub's examples and instructions, and writes them if they help.

import { describeComparison } from "../../src/entries/evals.js";
import { count, printable } from "../project/print.js";
import type { TuneFlags } from "./eval/commands.js";
import { runStubs, selectStubs } from "./eval/run.js";

export async function tune(names: string[], flags: TuneFlags): Promise<number> {
  const { budget, teacher } = flags;
  for (const target of selectStubs(names, flags)) {
    const { name, tuning: file } = target;
    const [outcome] = await runStubs([target], flags, { type: "tune", budget, teacher });
    if (!outcome?.tuning) continue;
    const { winner, comparison, calls } = outcome.tuning;
    const advice =
      comparison.verdict === "better"
        ? `Wrote ${file}. Commit it, import { tuned } from "declaim/evals", and use:\n  tuned(${name}, ${JSON.stringify(file)})`
        : "Nothing was written, as it is not clearly better. More cases and a larger --budget can show a smaller gain.";
    const found = `${name}: after ${count(calls, "call")}, the winner shows ${winner}. It scores ${outcome.report.score.toFixed(2)} on the test cases.`;
    console.log(printable([found, describeComparison(comparison), advice].join("\n")));
  }
  return 0;
}
