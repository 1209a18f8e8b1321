// The flags and help of `declaim learn`. Every command loads this file, so it imports little.
import type { Command } from "commander";
import type { SharedFlags } from "../eval/commands.js";
import { addRunFlags, existingFile, exitWith, PROJECT_FLAG, share, wholeNumber } from "../flags.js";

export interface LearnFlags extends SharedFlags {
  maxError: number;
  perMinute?: number;
}

export function addLearnCommand(program: Command): void {
  addRunFlags(program.command("learn"))
    .description("Train a small model on a stub's cases, and write evals/<stub>.learned.json.")
    .argument("<stub>", "The stub's name.")
    .option(...PROJECT_FLAG, ".")
    .option("--cases <file>", "Take the cases from this file. The stub labels the rows with no answer.", existingFile)
    .option("--max-error <share>", "The most of the sure answers that may be wrong.", share, 0.02)
    .option("--model <name>", "The model that labels, as provider:name.")
    .option("--concurrency <count>", "The most calls at once. (default: 4)", wholeNumber)
    .option("--per-minute <count>", "The most requests in a minute.", wholeNumber)
    .option("--context-key <text>", "Stands in the journal for a context that is not plain JSON.")
    .addHelpText("after", "\nTo learn with embeddings, export embed from the --setup module.")
    .action(exitWith(async (name: string, flags: LearnFlags) => (await import("../learn.js")).learn(name, flags)));
}
