// One more case, in the form of the file that it joins.
import { isDeepStrictEqual } from "node:util";
import { isObject, isRight, messageOf, pairValues, SetupError, writeJson } from "../../src/entries/internal.js";
import type { Columns, RawCase, Row } from "./columns.js";
import { csvLine } from "./csv.js";
import { type CasesFile, columnsOf, decodeCase, isSpreadsheet, type LoadedStub, rowsOf } from "./read.js";

export interface Addition {
  /** Goes on a line of its own, after all that the file has. */
  text: string;
  line: number;
}

/** `before` is the file's text. Throws unless the case fits the stub, is new, and will be read back as it is. */
export function additionTo(source: CasesFile, before: string, added: RawCase, stub: LoadedStub): Addition {
  const columns = columnsOf(stub);
  try {
    decodeCase(added, stub);
  } catch (error) {
    throw new SetupError(messageOf(error));
  }
  try {
    const text = isSpreadsheet(source.cases) ? csvLine(before, columns, added) : jsonLine(columns, added);
    const rows = rowsOf(source, `${before.replace(/(?<=[^\n])$/, "\n")}${text}\n`, columns);
    const last = rows.pop() as Row;
    const read = last.read();
    const lost = differences(added, read, columns, isSpreadsheet(source.cases));
    if (lost.length > 0) throw new Error(`It has no column for ${lost.join(", ")}, or its columns cannot hold that.`);
    decodeCase(read, stub);
    const same = rows.find((row) => isDeepStrictEqual(argumentsIn(row), read.args));
    if (same) throw new Error(`Line ${same.line} has these arguments already.`);
    return { text, line: last.line };
  } catch (error) {
    throw new SetupError(`The case was not added to ${source.cases}. ${messageOf(error)}`);
  }
}

function jsonLine(columns: Columns, { args, expected }: RawCase): string {
  const entries = Object.entries({ args, expected }).flatMap(([name, value]) => {
    // A parameter may itself be called `args` or `expected`.
    if (columns.find(name)?.path.length === 1 || !isObject(value)) return [[name, value]];
    return Object.entries(value).map(([key, inner]) => [`${name}.${key}`, inner]);
  });
  return writeJson(Object.fromEntries(entries));
}

/** The paths of the values that were not read as they were written. */
function differences(written: RawCase, read: RawCase, columns: Columns, isTrimmed: boolean): string[] {
  const asCell = (value: unknown): unknown =>
    isTrimmed && typeof value === "string" ? value.trim().replace(/\r\n?/g, "\n") : value;
  return [
    ...pairValues(written.args, read.args, columns.input),
    ...pairValues(written.expected, read.expected, columns.output, {}, "expected"),
  ]
    .filter((pair) => !isRight(pair) && asCell(pair.expected) !== pair.actual)
    .map(({ path }) => path);
}

/** A row with a mistake is for an eval to report. */
function argumentsIn(row: Row): unknown {
  try {
    return row.read().args;
  } catch {
    return undefined;
  }
}
