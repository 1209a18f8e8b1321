// The output of a job: the input's columns, then those of the result's type, then any of its confidence, and one for an error.
import { extname } from "node:path";
import {
  type Assessed,
  type Cell,
  type Columns,
  isObject,
  joinCells,
  type Place,
  toCell,
  writeJson,
} from "../../src/entries/internal.js";
import type { Input } from "./job-input.js";
import { passagesIn } from "./passages.js";

export type RowResult = { json: unknown; assessed?: Assessed<unknown> } | { error: string };

export class Table {
  private readonly isCsv: boolean;
  private readonly fields: string[][];
  private readonly places: Place[];
  private readonly measures: Exclude<keyof Assessed<unknown>, "value">[];
  /** The names of `fields` and `measures`, and then that of the error. */
  readonly added: string[];
  /** The path of the field that each of its columns holds. */
  readonly answerColumns: Map<string, string[]>;

  /** With `hasPages`, each passage gets the page that it starts on. `result` is the plain type, also where `isAssessed`. */
  constructor(
    file: string,
    private readonly kept: string[],
    private readonly result: Place,
    private readonly hasPages: boolean,
    isAssessed = false,
    /** No added column gets a name that would be read back as one of these arguments. */
    parameters?: Columns,
  ) {
    this.isCsv = extname(file).toLowerCase() === ".csv";
    this.fields = this.fieldsOf(result, []);
    this.places = this.fields.map((path) => path.reduce((outer, key) => outer.property(key), result));
    const taken = new Set(kept.map((name) => name.toLowerCase()));
    const unique = (name: string): string => {
      if (taken.has(name.toLowerCase()) || parameters?.find(name)) return unique(`result.${name}`);
      taken.add(name.toLowerCase());
      return name;
    };
    const error = unique("error");
    this.measures = !isAssessed ? [] : this.isCsv ? ["confidence", "isSure"] : ["confidence", "isSure", "fields"];
    const measures = this.measures.map(unique);
    this.added = [...this.fields.map((path) => unique(path.join(".") || "result")), ...measures, error];
    this.answerColumns = new Map(this.fields.map((path, at) => [this.added[at] as string, path]));
  }

  get header(): string {
    return this.isCsv ? csvLine([...this.kept, ...this.added]) : "";
  }

  line({ entries, pageAt }: Input, outcome: RowResult): string {
    const json = "json" in outcome ? outcome.json : undefined;
    if (pageAt)
      for (const [passage, place] of passagesIn(json, this.result))
        if (!place.declares("page")) passage.page = pageAt(passage.start as number);
    const measures = this.measures.map((key) => ("json" in outcome ? outcome.assessed?.[key] : undefined));
    const values = [
      ...this.fields.map((path) => valueAt(json, path)),
      ...measures,
      "error" in outcome ? outcome.error : undefined,
    ];
    const cells = new Map(entries);
    for (const [at, value] of values.entries())
      if (value !== undefined) cells.set(this.added[at] as string, cellOf(value, this.isCsv, this.places[at]));
    if (this.isCsv) return csvLine([...this.kept, ...this.added].map((name) => cells.get(name) ?? ""));
    const jsonOf = (cell: Cell): string => (typeof cell === "string" ? writeJson(cell) : cell.json);
    return `{${[...cells].map(([name, cell]) => `${writeJson(name)}:${jsonOf(cell)}`)}}\n`;
  }

  /** CSV has a column for each field of an object, down to a list, a record, or a type that holds itself. */
  private fieldsOf(place: Place, path: string[]): string[][] {
    const isMixed = (["string", "number", "integer", "boolean", "array"] as const).some((type) => place.allows(type));
    const isInnermost = this.isCsv ? new Set(path).size < path.length || path.length > 3 : path.length > 0;
    if (isMixed || isInnermost || place.takesOtherKeys || place.keys.length === 0) return [path];
    const fields = place.keys.flatMap((key) => this.fieldsOf(place.property(key), [...path, key]));
    return this.hasPages && place.isPassage && !place.declares("page") ? [...fields, [...path, "page"]] : fields;
  }
}

/** For an output in the other format, each argument's column holds the value that the stub got. */
export function converted({ entries, args }: Input, columns: Columns, isCsv: boolean): Input {
  const names = entries.map(([name]) => name);
  const convert = ([name, cell]: [string, Cell]): [string, Cell][] => {
    const column = columns.isCaseName(name, names) ? undefined : columns.find(name);
    if (!column) return [[name, cell]];
    const value = valueAt({ args }, column.path);
    return value === undefined ? [] : [[name, cellOf(value, isCsv, column.place)]];
  };
  return { entries: entries.flatMap(convert), args };
}

function valueAt(json: unknown, path: string[]): unknown {
  return path.reduce((outer, key) => (isObject(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined), json);
}

/** In CSV, text that would be read back as another value of its type, as "42" of `string | number`, keeps its quotes. */
function cellOf(value: unknown, isCsv: boolean, place?: Place): Cell {
  const json = writeJson(value);
  if (typeof value !== "string") return { json };
  return isCsv && place && value.trim() !== "" && toCell(value, { path: [], place }) === json ? { json } : value;
}

/** What a spreadsheet would run, and such text behind quotes of its own. A number with a sign is only a number. */
const FORMULA = /^'*(?![-+]\d[\d.,]*(e[-+]?\d+)?$)\s*[=+\-@＝＋－＠]/i;

function csvLine(values: Cell[]): string {
  const cells = values.map((value) => (typeof value === "string" ? value : value.json === "null" ? "" : value.json));
  return `${joinCells(cells.map((cell) => (FORMULA.test(cell) ? `'${cell}` : cell)))}\n`;
}

/** A cell as it was before `csvLine` kept a spreadsheet from running it. */
export function withoutFormulaGuard<Value>(cell: Value): Value {
  return typeof cell === "string" && cell[0] === "'" && FORMULA.test(cell.slice(1)) ? (cell.slice(1) as Value) : cell;
}
