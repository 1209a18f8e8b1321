// One more case, in the form of the file that it joins.
import { isDeepStrictEqual } from "node:util";
import { writeJson } from "../../codec/decode/json-text.js";
import type { Place } from "../../codec/place.js";
import { messageOf, SetupError } from "../../core/errors.js";
import { isObject } from "../../core/json.js";
import { isRight, pairValues } from "../../scoring/score.js";
import type { Columns, RawCase, Row } from "./columns.js";
import { csvLine } from "./csv.js";
import { type CasesFile, isSpreadsheet, rowsOf } from "./file.js";

export interface Addition {
  /** Goes on a line of its own, after all that the file has. */
  text: string;
  line: number;
}

/** `before` is the file's text. Throws unless the case passes `check`, is new, and will be read back as it is. */
export function additionTo(
  source: CasesFile,
  before: string,
  added: RawCase,
  columns: Columns,
  check: (one: RawCase) => unknown,
): Addition {
  try {
    check(added);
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
    if (holdsPassage(added.expected, columns.output as Place) && differences(added, read, columns, false).length > 0)
      throw new Error("A cell loses outer spaces and carriage returns, which would move a passage. Use a .jsonl file.");
    check(read);
    for (const row of rows) {
      const { id, args } = caseIn(row);
      if (isDeepStrictEqual(args, read.args)) throw new Error(`Line ${row.line} has these arguments already.`);
      if (id !== undefined && id === read.id) throw new Error(`Line ${row.line} has the id "${id}" already.`);
    }
    return { text, line: last.line };
  } catch (error) {
    throw new SetupError(`The case was not added to ${source.cases}. ${messageOf(error)}`);
  }
}

/** What to append to a file that holds `before`, for one more line with the ending that its others have. */
export function asNextLine(before: string, line: string): string {
  const ending = /\r\n?|\n/.exec(before)?.[0] ?? "\n";
  return (/[^\r\n]$/.test(before) ? ending : "") + line + ending;
}

function jsonLine(columns: Columns, { id, args, expected }: RawCase): string {
  const entries = Object.entries({ args, expected }).flatMap(([name, value]) => {
    // A parameter may itself be called `args` or `expected`.
    if (columns.find(name)?.path.length === 1 || !isObject(value)) return [[name, value]];
    return Object.entries(value).map(([key, inner]) => [`${name}.${key}`, inner]);
  });
  return writeJson({ id, ...Object.fromEntries(entries) });
}

/** The paths of the values that were not read as they were written. */
function differences(written: RawCase, read: RawCase, columns: Columns, isTrimmed: boolean): string[] {
  const asCell = (value: unknown): unknown =>
    isTrimmed && typeof value === "string" ? value.trim().replace(/\r\n?/g, "\n") : value;
  return [
    ...pairValues(written.args, read.args, columns.input),
    ...pairValues(written.expected, read.expected, columns.output as Place, {}, "expected"),
  ]
    .filter((pair) => !isRight(pair) && asCell(pair.expected) !== pair.actual)
    .map(({ path }) => path)
    .concat(written.id?.trim() === read.id ? [] : "id");
}

function holdsPassage(json: unknown, place: Place): boolean {
  if (Array.isArray(json)) return json.some((item, at) => holdsPassage(item, place.item(at)));
  if (!isObject(json)) return false;
  return place.isPassage || Object.entries(json).some(([key, inner]) => holdsPassage(inner, place.property(key)));
}

/** A row with a mistake is for an eval to report. */
function caseIn(row: Row): Partial<RawCase> {
  try {
    return row.read();
  } catch {
    return {};
  }
}
