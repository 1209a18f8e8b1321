// `declaim tune`: searches for a stub's examples and instructions, and writes them if they help.

import { describeComparison, dollarsText, fixed } from "../../src/entries/internal.js";
import { count, printable } from "../project/print.js";
import type { TuneFlags } from "./eval/commands.js";
import { runStubs, selectStubs } from "./eval/run.js";

export async function tune(names: string[], flags: TuneFlags): Promise<number> {
  const { budget, teacher } = flags;
  let exitCode = 0;
  for (const target of selectStubs(names, flags)) {
    const { name, tuning: file } = target;
    const [result] = await runStubs([target], flags, { type: "tune", budget, teacher });
    if (!result?.tuning) continue;
    const { winner, comparison, calls, dollars, isAssessed } = result.tuning;
    const paid = dollars === undefined ? "" : `\nThe calls cost ${dollarsText(dollars)}.`;
    if (comparison.verdict === "none") {
      console.log(printable(`${name}: ${describeComparison(comparison)}\nNothing was written.${paid}`));
      exitCode = 2;
      continue;
    }
    const next = isAssessed
      ? `\nThat changes the prompt, so calibrate it again: declaim calibrate ${name} --tuned`
      : "";
    const advice =
      comparison.verdict === "better"
        ? `Wrote ${file}. Commit it, import { tuned } from "declaim/evals", and use:\n  tuned(${name}, ${JSON.stringify(file)})${next}`
        : "Nothing was written, as it is not clearly better. More cases and a larger --budget can show a smaller gain.";
    const found = `${name}: after ${count(calls, "call")}, the winner shows ${winner}. It scores ${fixed(result.report.score)} on the test cases.${paid}`;
    console.log(printable([found, describeComparison(comparison), advice].join("\n")));
  }
  return exitCode;
}
