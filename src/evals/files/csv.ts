// Cases as a spreadsheet saves them.

import { isDeepStrictEqual } from "node:util";
import { type CsvError, parse } from "csv-parse/sync";
import { readJson, writeJson } from "../../codec/decode/json-text.js";
import { isObject } from "../../core/json.js";
import { type Column, type Columns, failedRow, nothingFor, type RawCase, type Row } from "./columns.js";

const DELIMITERS = [",", ";", "\t", "|"];
/** A title and a few notes may stand above the header. */
export const MOST_LINES_ABOVE = 20;
const NO_HEADER = "There is no header that names the columns.";

export function csvRows(text: string, columns: Columns): Row[] {
  const lines = text.split("\n");
  const rows: Row[] = [];
  const reader = csvReader(lines, columns, (row) => rows.push(row));
  try {
    if (reader) parse(lines.slice(reader.start).join("\n"), reader.options);
  } catch (error) {
    reader?.fail(error as CsvError);
  }
  return rows;
}

/** Finds the header in a file's first `lines`. A parser with these `options`, fed from line `start`, calls `add`. */
export function csvReader(lines: string[], columns: Columns, add: (row: Row) => void) {
  const header = findHeader(lines, columns);
  if (!header) return void add(failedRow(1, `${NO_HEADER} ${columns.advice}`));
  const { names, delimiter, at } = header;
  let line = at + 2;
  const onRecord = (cells: string[]): null => {
    const start = line;
    line += cells.join("").split("\n").length;
    const isHeader = names.length > 1 && cells.map((cell) => cell.trim()).join() === names.join();
    if (isHeader || cells.every((cell) => cell.trim() === "")) return null;
    if (cells.some((cell, column) => cell.trim() !== "" && !names[column] && column > 0)) {
      add(failedRow(start, `A cell is in no named column. Put quotes around text that holds a "${delimiter}".`));
    } else if (cells.length < names.findLastIndex((name) => columns.find(name)) + 1) {
      add(failedRow(start, `This row has ${cells.length} of the header's ${names.length} cells.`));
    } else {
      // Only the first column may have no name, as a data frame's index has none.
      const entries = (): [string, string][] =>
        names.flatMap((name, column) => (name || column === 0 ? [[name, cells[column] ?? ""]] : []));
      const read = (): RawCase => columns.assemble(entries(), (cell, column) => toJson(cell.trim(), column, delimiter));
      add({ line: start, entries, read });
    }
    return null;
  };
  const fail = ({ code }: CsvError): void =>
    add(failedRow(line, `The quotes in this row do not pair up (${code}). Write a quote in a cell as "".`));
  return { start: at + 1, options: { ...parserOptions(delimiter), on_record: onRecord }, fail };
}

/** A case as a row under the header of `text`, in the style of its other rows. What has no column is left out. */
export function csvLine(text: string, columns: Columns, added: RawCase): string {
  const header = findHeader(text.split("\n"), columns);
  if (!header) throw new Error(`${NO_HEADER} ${columns.advice}`);
  const { names, delimiter } = header;
  const style = styleOf(text, columns);
  const cells = names.map((name) => {
    if (columns.isCaseName(name, names)) return asText(added.id ?? "");
    const column = columns.find(name);
    const value = column?.path.reduce<unknown>((outer, key) => (isObject(outer) ? outer[key] : undefined), added);
    if (!column || value === undefined) return "";
    const cell = toCell(value, column, delimiter, style.mark);
    return typeof value === "string" ? asText(cell) : cell;
  });
  const read = (row: string[]): RawCase | undefined => {
    try {
      const entries = names.map((name, at): [string, string] => [name, row[at] ?? ""]);
      return columns.assemble(entries, (cell, column) => toJson(cell.trim(), column, delimiter));
    } catch {
      return undefined;
    }
  };
  const whole = read(cells);
  for (const [at, cell] of cells.entries()) {
    if (!whole || !style.leftEmpty.includes(cell)) continue;
    cells[at] = "";
    // An empty cell can also mean that a field is left out, and a row of them is skipped.
    if (cells.join("") === "" || !isDeepStrictEqual(read(cells), whole)) cells[at] = cell;
  }
  return joinCells(cells, delimiter);
}

/** A file's decimal mark, and the values for which it would have an empty cell. */
function styleOf(text: string, columns: Columns): { mark: string; leftEmpty: string[] } {
  const entries = csvRows(text, columns).flatMap((row) => row.entries?.() ?? []);
  const cellsIn = (isWanted: (column: Column) => boolean): string[] =>
    entries.flatMap(([name, cell]) => {
      const column = columns.find(name);
      return column && isWanted(column) ? String(cell).trim() : [];
    });
  const [all, numbers] = [new Set(cellsIn(() => true)), cellsIn(({ place }) => place.allows("number"))];
  const count = (decimal: RegExp): number => numbers.filter((cell) => decimal.test(cell)).length;
  return {
    mark: count(/^-?[\d.\s']+,\d+$/) > count(/^-?[\d,\s']+\.\d+$/) ? "," : ".",
    leftEmpty: all.has("") ? ["null", "[]", "{}"].filter((nothing) => !all.has(nothing)) : [],
  };
}

/** A spreadsheet would run such text as a formula. The space stops that, and is trimmed when the cell is read. */
const asText = (cell: string): string => cell.replace(/^(?=[=+\-@])/, " ");

export function joinCells(cells: string[], delimiter = ","): string {
  const needsQuotes = (cell: string): boolean =>
    /^-?\d+,\d+$/.test(cell) ? delimiter === "," : /^ | $|["\r\n,;\t|]/.test(cell);
  const quoted = (cell: string): string => (needsQuotes(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return cells.map(quoted).join(delimiter);
}

/** The plainest spelling that is read as the value. */
export function toCell(value: unknown, column: Column, delimiter = ",", mark = "."): string {
  const text = typeof value === "string" ? value.trim().replace(/\r\n?/g, "\n") : undefined;
  const json = writeJson(value);
  const isRead = (cell: string): boolean => {
    try {
      return isDeepStrictEqual(toJson(cell, column, delimiter), text ?? value);
    } catch {
      return false;
    }
  };
  // With a fourth decimal, a number has one reading.
  const own = typeof value === "number" ? json.replace(".", mark) : (text ?? json);
  return [own, ...(typeof value === "number" ? [`${own}0`] : []), json].find(isRead) ?? text ?? json;
}

function parserOptions(delimiter: string) {
  return { delimiter, record_delimiter: "\n", relax_column_count: true, relax_quotes: true, trim: delimiter !== "\t" };
}

/** The first line that names an answer and an argument, or the one of them that the rows have. */
function findHeader(lines: string[], columns: Columns): { names: string[]; delimiter: string; at: number } | undefined {
  for (const [at, line] of lines.slice(0, MOST_LINES_ABOVE).entries()) {
    for (const delimiter of DELIMITERS) {
      const [cells = []] = parse(line, { ...parserOptions(delimiter), skip_records_with_error: true });
      const names = cells.map((cell) => cell.trim());
      const parts = names.map((name) => columns.find(name)?.path[0]);
      if (
        (parts.includes("expected") || !columns.needsAnswers) &&
        (parts.includes("args") || columns.input.keys.length === 0)
      )
        return { names, delimiter, at };
    }
  }
  return undefined;
}

/** The type says whether a cell is text or JSON. What is neither goes to the parser as text, to be read or refused. */
function toJson(cell: string, { place, path }: Column, delimiter: string): unknown {
  if (cell === "") return path.length === 1 ? nothingFor(place) : undefined;
  if (cell === "null" && place.allows("null")) return null;
  // A spreadsheet saves `true` as TRUE.
  if (/^(true|false)$/i.test(cell) && place.allows("boolean") && !place.allows("string")) return /^t/i.test(cell);
  const mayNest = (cell.startsWith("[") && place.allows("array")) || (cell.startsWith("{") && place.allows("object"));
  const isNumeric = place.allows("number") || place.allows("integer");
  const isOnlyText = !mayNest && !isNumeric && !place.allows("boolean");
  if (place.allows("string") && isOnlyText) return cell;
  // Where a semicolon separates the cells, a comma is often the decimal mark, and a point separates thousands.
  const marks = delimiter === ";" ? "[.,]" : ",";
  if (isNumeric && new RegExp(`^-?[1-9]\\d{0,2}${marks}\\d{3}$`).test(cell))
    throw new Error(`${cell} has two readings. Write it with no thousands separator, or with a fourth decimal.`);
  const read = readJson(isNumeric ? plainNumber(cell) : cell);
  if (read && !read.loss) return read.json;
  if (!isNumeric && !place.allows("string") && !place.allows("boolean"))
    throw new Error(
      `${path.join(".")} must be written as JSON, such as ${place.allows("array") ? '["a", "b"]' : '{"a": 1}'}.`,
    );
  return cell;
}

/** With no thousands separator and a decimal point, if it has only one reading. */
function plainNumber(cell: string): string {
  const grouped = /^(-?[1-9]\d{0,2}([,.\s'])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/.exec(cell);
  if (!grouped || /^-?\d+\.\d+$/.test(cell)) return cell.replace(/^(-?\d+),(\d+)$/, "$1.$2");
  const [, whole = "", separator = "", decimals] = grouped;
  return whole.replaceAll(separator, "") + (decimals === undefined ? "" : `.${decimals}`);
}
