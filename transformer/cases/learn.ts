// Learns a stub from its files of cases, for `declaim learn` and the studio.
import { existsSync } from "node:fs";
import { type LearnOptions, type LearnResult, learn } from "../../src/entries/evals.js";
import { type CasesFile, type LoadedStub, readCases } from "./read.js";

export interface LearnFiles extends CasesFile {
  /** The path of the cases that are only for training. There may be no such file. */
  training: string;
}

export interface LearnFromFilesOptions extends Omit<LearnOptions, "embed" | "trainOnly"> {
  /** The exports of the `--setup` module, of which `embed` is used. */
  setup?: object;
  note(text: string): void;
}

export async function learnFromFiles(
  stub: LoadedStub,
  files: LearnFiles,
  { setup, note, ...options }: LearnFromFilesOptions,
): Promise<LearnResult> {
  const read = (cases: string): ReturnType<typeof readCases> => readCases({ ...files, cases }, stub, note, [], false);
  const trainOnly = existsSync(files.training) ? read(files.training) : [];
  const { embed } = (setup ?? {}) as Pick<LearnOptions, "embed">;
  return learn(stub.fn, read(files.cases), { ...options, trainOnly, embed });
}
