// Checks where a command is asked to write, before any work is done. No command replaces a file that it did not make.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { UsageError } from "../support/usage-error.js";

/** A kind of file that a command writes. */
export interface OutputKind {
  /** Such as "a report". */
  name: string;
  /** A name for such a file, with the extension that it must have. */
  example: string;
  /** Whether a file that exists is of this kind, and so may be replaced. It may throw if it is not. */
  recognizes(text: string): boolean;
}

export function checkOutputFile(flag: string, path: string, { name, example, recognizes }: OutputKind): void {
  checkFolderOf(path);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (/[\\/]$/.test(path) || stats?.isDirectory())
    throw new UsageError(`${flag} takes a file, and ${path} is a folder. Try ${join(path, example)}.`);
  if (stats?.size) {
    if (holds(path, recognizes)) return;
    throw new UsageError(`${path} is not ${name} that declaim wrote, so ${flag} does not replace it.`);
  }
  // In `inspect --html recipe`, the last word is meant as a stub's name.
  if (extname(path).toLowerCase() !== extname(example))
    throw new UsageError(`${flag} takes the name of a ${extname(example)} file, such as ${example}, and not ${path}.`);
}

export function checkOutputFolder(flag: string, path: string, stubNames: readonly string[]): void {
  checkFolderOf(path);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) throw new UsageError(`${flag} takes a folder, and ${path} is a file.`);
  if (!stats && stubNames.includes(path))
    throw new UsageError(`${flag} takes a folder, and ${path} is a stub. For a folder of that name, write ./${path}.`);
}

export function writeOutput(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export function checkFolderOf(path: string): void {
  let folder = dirname(path);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  if (existsSync(folder) && !statSync(folder).isDirectory())
    throw new UsageError(`${path} cannot be written, as ${folder} is a file.`);
}

function holds(path: string, recognizes: OutputKind["recognizes"]): boolean {
  try {
    return recognizes(readFileSync(path, "utf8").replace(/^\ufeff/, ""));
  } catch {
    return false;
  }
}
