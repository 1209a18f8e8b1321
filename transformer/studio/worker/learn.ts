import { readFileSync } from "node:fs";
import type { LearnedFile } from "../../../src/entries/confidence.js";
import { counted, withSettings } from "../../../src/entries/internal.js";
import { trainingFileOf } from "../../cases/find.js";
import { learnFromFiles } from "../../cases/learn.js";
import { shownPath } from "../../project/describe.js";
import { writablePath } from "../project-files.js";
import type { ErrorCurve } from "../review-types.js";
import type { Attempt } from "./attempt.js";
import { modelSettings } from "./models.js";

/** Learns the stub as `declaim learn` does. By default, it keeps the `maxError` of the file that it replaces. */
export async function learn({ stub, trial, name, source, loadSetup, emit, signal }: Required<Attempt>): Promise<void> {
  const out = writablePath(source.root, "cases", `${name}.learned.json`);
  const journal = writablePath(source.root, "cases", `${name}.learned.json.journal`);
  const before = curveIn(out);
  const note = (text: string): void => emit({ type: "note", text });
  const files = { ...source, training: shownPath(trainingFileOf(source.root, name)) };
  const setup = await loadSetup();
  const { learned, summary } = await withSettings(modelSettings(trial.model), () =>
    learnFromFiles(stub, files, {
      maxError: trial.maxError || before?.maxError,
      out,
      journal,
      setup,
      signal,
      note,
      onPlan: ({ calls }) => note(`The stub labels the cases that have no answer, in up to ${counted(calls, "call")}.`),
      onProgress: ({ done, failed, total = 0 }) => emit({ type: "progress", round: 0, rounds: 1, done, failed, total }),
    }),
  );
  emit({ type: "learned", file: shownPath(out), summary, curve: curveOf(learned), before });
}

function curveOf({ calibration: { estimates, maxError, sureShare } }: LearnedFile): ErrorCurve {
  return { estimates: [...estimates], maxError, sureShare };
}

/** There may be no file yet. `learn` tells of a damaged one. */
function curveIn(path: string): ErrorCurve | undefined {
  try {
    return curveOf(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return undefined;
  }
}
