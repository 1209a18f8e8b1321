// The flags and help of `declaim eval`, `tune` and `calibrate`. Every command loads this file, so it imports little.
import { type Command, InvalidArgumentError } from "commander";
import {
  addRunFlags,
  existingFile,
  exitWith,
  PROJECT_FLAG,
  type ProjectFlags,
  type RunFlags,
  share,
  wholeNumber,
} from "../flags.js";

export interface SharedFlags extends ProjectFlags, RunFlags {
  cases?: string;
  model?: string;
  score?: string;
  ignore?: string[];
  ordered?: boolean;
  orderedField?: string[];
  contextKey?: string;
  concurrency?: number;
  perMinute?: number;
  cache?: boolean;
  replay?: boolean;
}

export interface EvalFlags extends SharedFlags {
  out?: string;
  baseline?: string;
  min?: Minimum[];
  /** False with `--no-regressions`. */
  regressions: boolean;
  repeats?: number;
  tuned?: boolean;
}

export interface Minimum {
  /** With none, it is for the whole score. */
  field?: string;
  least: number;
}

export interface TuneFlags extends SharedFlags {
  budget: number;
  teacher?: string;
}

export interface CalibrateFlags extends SharedFlags {
  maxError: number;
  after?: string[];
  samples?: number;
  tuned?: boolean;
}

export function addEvalCommands(program: Command): void {
  addSharedFlags(program.command("eval"))
    .description("Score stubs on their cases, in evals/<stub>.jsonl or .csv.")
    .option("--out <file>", "Write the report.")
    .option("--baseline <file>", "Compare with that report, and exit with 1 on a clear drop, also in one field.")
    .option("--no-regressions", "Exit with 1 if any case scores less than in the baseline.")
    .option("--min <field=score>", "Exit with 1 below this score. A number alone is for the whole score.", addMinimum)
    .option("--repeats <count>", "Run each case this many times.", wholeNumber)
    .option("--tuned", "Use the file that tune wrote.")
    .action(exitWith(async (names: string[], flags: EvalFlags) => (await import("../eval.js")).evaluate(names, flags)));

  addSharedFlags(program.command("tune"))
    .description("Search for the best examples, and write evals/<stub>.tuned.json.")
    .option("--budget <count>", "The most calls for each stub.", wholeNumber, 300)
    .option("--teacher <name>", "A model that writes instructions from the failures.")
    .action(exitWith(async (names: string[], flags: TuneFlags) => (await import("../tune.js")).tune(names, flags)));

  addSharedFlags(program.command("calibrate"), ["<stub>", "A plain stub's name, or that of an exported assessed one."])
    .description("Find which of a stub's answers are sure, and write evals/<stub>.calibration.json.")
    .option("--max-error <share>", "The most of the sure answers that may be wrong.", share, 0.05)
    .option("--after <stubs>", "The exported stages before this one in a cascade, in their order.", addFields)
    .option("--samples <count>", "Compare this many samples, also if the model gives probabilities.", wholeNumber)
    .option("--tuned", "Use the file that tune wrote.")
    .action(
      exitWith(async (name: string, flags: CalibrateFlags) => (await import("../calibrate.js")).calibrate(name, flags)),
    );
}

const ANY_STUBS: [string, string] = ["[stub...]", "The stubs' names. With none, every stub that has cases."];

function addSharedFlags(command: Command, argument = ANY_STUBS): Command {
  return addRunFlags(command.option(...PROJECT_FLAG, "."))
    .argument(...argument)
    .option("--cases <file>", "Take one stub's cases from this file.", existingFile)
    .option("--model <name>", "The model, as provider:name.")
    .option(
      "--score <name>",
      "A stub or an exported function, called with the answer, the expected one and the arguments.",
    )
    .option("--ignore <fields>", "Do not score these fields, as in reason,items[].note.", addFields)
    .option("--ordered", "Make the order of every list count.")
    .option("--ordered-field <fields>", "Make the order of these lists count.", addFields)
    .option("--concurrency <count>", "The most calls at once. (default: 4)", wholeNumber)
    .option("--per-minute <count>", "The most requests in a minute.", wholeNumber)
    .option("--cache", "Keep replies in evals/<stub>.replies.json, and ask only for new ones.")
    .option("--replay", "Answer from that file alone, with no key.")
    .option("--context-key <text>", "Stands in that file for a context that is not plain JSON.");
}

function addFields(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").filter((field) => field.trim() !== "")];
}

function addMinimum(text: string, earlier: Minimum[] = []): Minimum[] {
  const [, field, least] = /^(?:(.+)=)?\s*(0?\.\d+|0|1(?:\.0+)?)$/.exec(text) ?? [];
  if (least === undefined)
    throw new InvalidArgumentError("It takes a field and a score from 0 to 1, as in total=0.98.");
  return [...earlier, { field, least: Number(least) }];
}
