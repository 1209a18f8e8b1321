// What the name of a column, or of a key at the top of a JSON line, stands for.
import type { Place } from "../../codec/place.js";
import { isObject, type JsonObject, setOwn } from "../../core/json.js";
import { editsBetween } from "../../core/spelling.js";

export interface RawCase {
  id?: string;
  /** The value of a parameter or field called `id`. */
  idValue?: string;
  args: JsonObject;
  /** `undefined` if the row has no answer. */
  expected: unknown;
}

/** Text, or the JSON of another value. */
export type Cell = string | { json: string };

export interface Row {
  line: number;
  /** Its names and values, as they are written. */
  entries?(): [string, Cell][];
  /** Throws what is wrong with the row. */
  read(): RawCase;
}

export function failedRow(line: number, message: string): Row {
  const read = (): never => {
    throw new Error(message);
  };
  return { line, read };
}

export interface Column {
  /** From `args` or `expected`, down to a field. */
  path: string[];
  place: Place;
}

const plain = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");

const isId = (name: string): boolean => plain(name) === "id";

export class Columns {
  /** The names that stand for nothing, such as that of a column of notes. */
  readonly ignored = new Set<string>();
  private readonly found = new Map<string, Column | undefined>();

  /** With no `output`, the rows have only arguments. */
  constructor(
    readonly input: Place,
    readonly output?: Place,
    readonly needsAnswers = output !== undefined,
  ) {}

  find(name: string): Column | undefined {
    if (!this.found.has(name)) this.found.set(name, this.search(name));
    return this.found.get(name);
  }

  /** `id` is the case's name, unless a parameter or a field has that name and gets its value from no other. */
  isCaseName(name: string, names: string[]): boolean {
    if (!isId(name)) return false;
    const path = this.find(name)?.path;
    const givesIt = (other: string): boolean =>
      !isId(other) && this.find(other)?.path.every((step, at) => step === path?.[at]) === true;
    return !path || names.some(givesIt);
  }

  /** A parameter comes before a field of the answer that has its name. */
  private search(name: string): Column | undefined {
    const steps = name.split(".");
    const args: Column = { path: ["args"], place: this.input };
    const expected = this.output && { path: ["expected"], place: this.output };
    const [first = "", ...rest] = steps;
    const [only, other] = this.input.keys;
    const named = { args, expected, input: only && !other ? follow(args, [only]) : args };
    const start = Object.entries(named).find(([word]) => word === plain(first))?.[1];
    return follow(args, steps) ?? follow(start, rest) ?? follow(expected, steps) ?? follow(expected, [name]);
  }

  /** What a file must name, for a message. */
  get advice(): string {
    if (!this.output) return `The stub's parameters are: ${this.input.keys.join(", ")}.`;
    const fields = this.output.keys.length > 0 ? `, or its fields (${this.output.keys.join(", ")})` : "";
    return `A case has the stub's parameters (${this.input.keys.join(", ")}), and "expected"${fields}.`;
  }

  /** A case from named values. `toJson` reads one, and gives `undefined` for an empty cell. */
  assemble<Value>(entries: [string, Value][], toJson: (value: Value, column: Column) => unknown): RawCase {
    const found: JsonObject = {};
    const paths: string[] = [];
    const names = entries.map(([name]) => name);
    const ids: Pick<RawCase, "id" | "idValue"> = {};
    for (const [name, value] of entries) {
      const isCaseName = this.isCaseName(name, names);
      if (isId(name)) ids[isCaseName ? "id" : "idValue"] ??= String(value ?? "").trim() || undefined;
      if (isCaseName) continue;
      const column = this.find(name);
      if (!column) {
        this.ignore(name, names);
        continue;
      }
      const path = `${column.path.join(".")}.`;
      if (paths.some((other) => other.startsWith(path) || path.startsWith(other)))
        throw new Error(`"${name}" gives a value that an earlier name gives too.`);
      paths.push(path);
      const json = toJson(value, column);
      if (json !== undefined) put(found, column.path, json);
    }
    fillEmpty(found.args, this.input, paths, "args.");
    const args = (found.args ?? {}) as JsonObject;
    const { output } = this;
    if (!output) return { args, expected: undefined };
    if (!paths.some((path) => path.startsWith("expected."))) {
      if (this.needsAnswers) throw new Error(`There is no answer. ${this.advice}`);
      return { ...ids, args, expected: undefined };
    }
    const hasFields = !paths.includes("expected.");
    const empty = output.allows("null") ? null : {};
    const expected = hasFields ? (found.expected ?? empty) : found.expected;
    if (hasFields) fillEmpty(expected, output, paths, "expected.");
    // Empty cells are an answer only where the type lets all of it be empty.
    const isLacking = (key: string): boolean => output.requires(key) && !Object.hasOwn(expected as object, key);
    const isBlank = !this.needsAnswers && !found.expected && isObject(expected) && output.keys.some(isLacking);
    return { ...ids, args, expected: isBlank ? undefined : expected };
  }

  private ignore(name: string, names: string[]): void {
    if (this.ignored.has(name) || name === "") return;
    const isMissing = (key: string): boolean => !names.some((other) => this.find(other)?.path.includes(key));
    const meant = [...this.input.keys, ...(this.output ? [...this.output.keys, "expected"] : [])].find(
      (key) => editsBetween(name.toLowerCase(), key.toLowerCase()) <= (name.length > 7 ? 2 : 1) && isMissing(key),
    );
    if (meant) throw new Error(`"${name}" is no parameter or field. Did you mean "${meant}"?`);
    if ((this.output ? /^(args|expected)\./i : /^args\./i).test(name))
      throw new Error(`The stub's types have no ${name}. ${this.advice}`);
    this.ignored.add(name);
  }
}

function follow(from: Column | undefined, steps: string[]): Column | undefined {
  const [step, ...rest] = steps;
  if (step === undefined || !from) return from;
  const { path, place } = from;
  const key = place.declares(step) ? step : place.keys.find((one) => plain(one) === plain(step));
  if (key === undefined) return undefined;
  return follow({ path: [...path, key], place: place.property(key) }, rest);
}

function put(target: JsonObject, [key = "", ...rest]: string[], value: unknown): void {
  if (rest.length === 0 || !Object.hasOwn(target, key)) setOwn(target, key, rest.length === 0 ? value : {});
  if (rest.length > 0) put(target[key] as JsonObject, rest, value);
}

/** Where a value is required and its cells are empty, it is the type's own "nothing". */
function fillEmpty(json: unknown, place: Place, paths: string[], prefix: string): void {
  if (!isObject(json)) return;
  for (const key of place.keys) {
    const [inner, path] = [place.property(key), `${prefix}${key}.`];
    if (paths.includes(path) && Object.hasOwn(json, key)) continue;
    if (!Object.hasOwn(json, key) && place.requires(key) && paths.some((one) => one.startsWith(path))) {
      const nothing = nothingFor(inner);
      if (nothing !== undefined) setOwn(json, key, nothing);
    }
    if (Object.hasOwn(json, key)) fillEmpty(json[key], inner, paths, path);
  }
}

export function nothingFor(place: Place): unknown {
  if (place.allows("null")) return null;
  return place.allows("array") ? [] : place.allows("object") ? {} : undefined;
}
