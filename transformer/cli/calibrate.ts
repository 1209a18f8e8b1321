// `declaim calibrate`: finds which of a stub's answers are sure, and writes that to a file.
import { dirname, relative } from "node:path";
import { describeCalibration, dollarsText } from "../../src/entries/internal.js";
import { isTrainingFile } from "../cases/find.js";
import { shownPath } from "../project/describe.js";
import { printable } from "../project/print.js";
import { findStub } from "../runner/stubs.js";
import { UsageError } from "../support/usage-error.js";
import type { CalibrateFlags } from "./eval/commands.js";
import { runStubs, type Selected, selectStubs } from "./eval/run.js";
import { checkOutputFile, writeOutput } from "./output.js";

const CALIBRATION_FILE = {
  name: "a calibration",
  example: "triage.calibration.json",
  // Not by parsing, as a damaged one is what most needs to be replaced.
  recognizes: (text: string): boolean => text.includes('"declaim-calibration"'),
};

export async function calibrate(name: string, flags: CalibrateFlags): Promise<number> {
  const { maxError, samples, tuned: isTuned } = flags;
  const target = selectStubs([name], flags, true)[0] as Selected;
  if (isTrainingFile(target.cases))
    throw new UsageError(`${target.cases} is only for training, and --cases needs inputs as they usually come.`);
  const file = target.tuning.replace(/tuned\.json$/, "calibration.json");
  checkOutputFile("calibrate", file, CALIBRATION_FILE);
  const after = (flags.after ?? []).map((stage) => findStub([target.project], stage.trim()).place);

  const [result] = await runStubs([target], flags, { type: "calibrate", maxError, after, samples, isTuned });
  const { calibration, isAssessed, dollars } = result as NonNullable<typeof result>;
  writeOutput(file, `${JSON.stringify({ ...calibration, stub: name }, null, 2)}\n`);
  const lines = [
    describeCalibration({ ...calibration, stub: name }),
    "",
    ...(dollars === undefined ? [] : [`The calls cost ${dollarsText(dollars)}.`]),
    `Wrote ${file}. Commit it, and use it in ${shownPath(target.file)}:`,
    ...usage(target, file, flags, isAssessed).map((line) => `  ${line}`),
    ...(flags.model ? [`It holds only where the model is ${flags.model}.`] : []),
  ];
  console.log(printable(lines.join("\n")));
  return 0;
}

function usage({ name, file: source, tuning }: Selected, file: string, flags: CalibrateFlags, isAssessed: boolean) {
  const path = relative(dirname(source), file).replaceAll("\\", "/");
  const imported = `import calibration from "${path.startsWith("../") ? path : `./${path}`}" with { type: "json" };`;
  if (isAssessed) return [imported, `// Add calibration to the options of assess, in ${name}.`];
  const stub = flags.tuned ? `tuned(${name}, ${JSON.stringify(tuning)})` : name;
  const options = flags.samples ? `samples: ${flags.samples}, calibration` : "calibration";
  const assessed = `assessed${name.replace(/^./u, (first) => first.toUpperCase())}`;
  return [
    'import { assess } from "declaim/confidence";',
    imported,
    `export const ${assessed} = assess(${stub}, { ${options} });`,
  ];
}
