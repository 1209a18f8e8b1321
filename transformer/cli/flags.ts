// What the commands' declarations share. Every command loads this file, so it imports little.
import { statSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { UsageError } from "../support/usage-error.js";

export interface ProjectFlags {
  project: string;
}

/** The flags of a command that runs the user's code. */
export interface RunFlags {
  /** A file of variables, such as keys. */
  env?: string;
  /** A module to run first, for its `setDefaults`. */
  setup?: string;
}

export const PROJECT_FLAG = ["-p, --project <path>", "A tsconfig.json, or its folder."] as const;

export function addRunFlags(command: Command): Command {
  return command
    .option("--env <file>", "Load variables, such as keys, from a file.", existingFile)
    .option("--setup <file>", "Run this module first, for its setDefaults.", existingFile);
}

/** Makes an action from a function that gives the exit code. */
export function exitWith<Args extends unknown[]>(
  run: (...args: Args) => Promise<number>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await run(...args);
  };
}

export function existingFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`There is no ${path} in ${process.cwd()}.`);
  if (stats.isDirectory()) throw new InvalidArgumentError("It is a folder.");
  return path;
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It takes a whole number above 0.");
  return Number(text);
}

export function share(text: string): number {
  if (Number(text) > 0 && Number(text) < 1) return Number(text);
  throw new InvalidArgumentError("It takes a number between 0 and 1, such as 0.05.");
}

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("It takes a port from 0 to 65535.");
  return Number(text);
}
