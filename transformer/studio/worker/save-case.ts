import { existsSync } from "node:fs";
import { basename } from "node:path";
import { additionTo, type JsonObject, readText, SetupError } from "../../../src/entries/internal.js";
import { passagesIn } from "../../cases/passages.js";
import { columnsOf, decodeCase } from "../../cases/read.js";
import { appendCase, writablePath } from "../project-files.js";
import { type Attempt, argumentsOf, jsonOf } from "./attempt.js";

export function saveCase(attempt: Required<Attempt>): void {
  const { stub, trial, source, emit } = attempt;
  argumentsOf(stub, trial.input);
  emit({ type: "saved", file: source.cases, line: addCase(attempt, jsonOf(trial.input, "arguments") as JsonObject) });
}

/** Adds the trial's answer to the file of cases, and gives its line. */
export function addCase({ stub, trial, source, secrets }: Required<Attempt>, args: JsonObject): number {
  const added = { args, expected: jsonOf(trial.expected, "answer's values") };
  const hidden = secrets.namesIn(added);
  if (hidden.length > 0) throw new SetupError(`This case holds ${hidden.join(" and ")}, so it was not saved.`);
  const columns = columnsOf(stub);
  // Whoever corrects a passage types its words, and counts no characters. With no position, its words are looked up.
  for (const [passage] of passagesIn(added.expected, columns.output)) {
    const { text, start, end } = passage as { text: string; start: number; end: number };
    if (Object.values(args).some((one) => typeof one === "string" && one.slice(start, end) === text)) continue;
    delete passage.start;
    delete passage.end;
  }

  const name = basename(source.cases);
  const path = writablePath(source.root, "cases", name);
  const before = existsSync(path) ? readText(path) : "";
  const { text, line } = additionTo(source, before, added, columns, (one) => decodeCase(one, stub));
  appendCase(source.root, name, text);
  return line;
}
