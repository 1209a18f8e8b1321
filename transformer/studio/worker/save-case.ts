import { existsSync } from "node:fs";
import { basename } from "node:path";
import { additionTo, type JsonObject, readText, SetupError } from "../../../src/entries/internal.js";
import { columnsOf, decodeCase } from "../../cases/read.js";
import { appendCase, writablePath } from "../project-files.js";
import { type Attempt, argumentsOf, jsonOf } from "./attempt.js";

/** Adds the trial's arguments and answer to the stub's cases. */
export function saveCase({ stub, trial, source, emit, secrets }: Required<Attempt>): void {
  const { input, expected } = trial;
  argumentsOf(stub, input);
  const added = { args: jsonOf(input, "arguments") as JsonObject, expected: jsonOf(expected, "answer's values") };
  const hidden = secrets.namesIn(added);
  if (hidden.length > 0) throw new SetupError(`This case holds ${hidden.join(" and ")}, so it was not saved.`);

  const name = basename(source.cases);
  const path = writablePath(source.root, "cases", name);
  const before = existsSync(path) ? readText(path) : "";
  const { text, line } = additionTo(source, before, added, columnsOf(stub), (one) => decodeCase(one, stub));
  appendCase(source.root, name, text);
  emit({ type: "saved", file: source.cases, line });
}
