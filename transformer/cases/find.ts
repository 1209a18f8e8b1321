import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** It lies beside `tsconfig.json`. */
export const EVALS_FOLDER = "evals";
const CASES_FILE = /\.(jsonl|csv)$/i;

/** A stub's cases that were picked for being hard. They are unlike its usual inputs, so only training uses them. */
export function trainingFileOf(root: string, name: string): string {
  return join(root, EVALS_FOLDER, `${name}.train.jsonl`);
}

export function isTrainingFile(path: string): boolean {
  return /\.train\.jsonl$/i.test(path);
}

/** The paths of a folder's files of cases, by the names of their stubs. */
export function casesFilesIn(folder: string): Map<string, string[]> {
  const files = new Map<string, string[]>();
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  for (const name of names.filter((one) => CASES_FILE.test(one) && !isTrainingFile(one))) {
    const stub = name.replace(CASES_FILE, "");
    files.set(stub, [...(files.get(stub) ?? []), join(folder, name)]);
  }
  return files;
}
