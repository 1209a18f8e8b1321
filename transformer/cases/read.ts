// A stub's file of cases, decoded by its generated parsers.

import {
  type BoundContract,
  boundTo,
  type Case,
  type CasesFile,
  Columns,
  decodeValue,
  isObject,
  type JsonObject,
  messageOf,
  outputFor,
  Place,
  plainDefinition,
  type RawCase,
  type Row,
  readText,
  rowsOf,
  SetupError,
  type SourcedCase,
  stubOf,
  type ToolDefinition,
} from "../../src/entries/internal.js";
import { didYouMean } from "../read/spelling.js";
import { fillIgnored } from "./ignored.js";

export type { CasesFile };

const MOST_ERRORS = 10;

export interface LoadedStub {
  fn(...args: unknown[]): Promise<unknown>;
  /** Decodes its arguments. It is generated only for the studio and the commands. */
  form: ToolDefinition;
}

/** The file may leave out the `ignored` fields of an answer. Unless it `needsAnswers`, a case may have no `expected`. */
export function readCases(
  source: CasesFile,
  stub: LoadedStub,
  note: (text: string) => void,
  ignored: readonly string[] = [],
  needsAnswers = true,
): SourcedCase<unknown[]>[] {
  const file = source.cases;
  const columns = columnsOf(stub, needsAnswers);
  const rows = rowsOf(source, readText(file), columns);
  const [cases, errors, lines]: [SourcedCase<unknown[]>[], string[], Map<string, number>] = [[], [], new Map()];
  const idValues: (string | undefined)[] = [];
  const decodeRow = ({ line, read }: Row): SourcedCase<unknown[]> => {
    const raw = read();
    const { id } = raw;
    if (id !== undefined && lines.has(id)) throw new Error(`Line ${lines.get(id)} has the id "${id}" too.`);
    if (id !== undefined) lines.set(id, line);
    idValues.push(id ?? raw.idValue);
    if (ignored.length > 0) fillIgnored(raw.expected, columns.output, ignored);
    const isUnlabelled = !needsAnswers && raw.expected === undefined;
    const one = isUnlabelled ? { args: decodeArguments(raw.args, stub) } : decodeCase(raw, stub);
    return { ...one, id, source: `${file}:${line}` } as SourcedCase<unknown[]>;
  };
  for (const row of rows) {
    try {
      cases.push(decodeRow(row));
    } catch (error) {
      errors.push(`${file}:${row.line}: ${messageOf(error)}`);
    }
  }
  throwIfAny(errors);
  if (cases.length === 0) throw new Error(`${file} has no cases.`);
  if (columns.ignored.size > 0)
    note(`${file}: ignoring ${[...columns.ignored].map((name) => JSON.stringify(name)).join(", ")}.`);
  // A parameter or field called `id` that differs in each case is a good name for it too.
  const named = idValues.filter((id) => id !== undefined);
  return new Set(named).size < named.length ? cases : cases.map((one, at) => ({ ...one, id: idValues[at] }));
}

export function throwIfAny(errors: string[]): void {
  if (errors.length > MOST_ERRORS) errors.splice(MOST_ERRORS, errors.length, `and ${errors.length - MOST_ERRORS} more`);
  if (errors.length > 0) throw new SetupError(errors.join("\n"));
}

export function columnsOf({ fn, form }: LoadedStub, needsAnswers = true): Columns & { output: Place } {
  const output = Place.of(plainDefinition(stubOf(fn)).output);
  return new Columns(Place.of(form.input), output, needsAnswers) as Columns & { output: Place };
}

export function decodeCase({ id, args: named, expected }: RawCase, stub: LoadedStub): Case<unknown[]> {
  const args = decodeArguments(named, stub);
  return { id, args, expected: decode(outputOf(stub, args), expected, "expected") };
}

export function decodeArguments(named: JsonObject, { form }: LoadedStub): unknown[] {
  const input = decode(form.input, named, undefined) as JsonObject;
  return form.toArguments(input, { context: undefined, signal: new AbortController().signal });
}

export function outputOf({ fn }: LoadedStub, args: unknown[]): BoundContract {
  return outputFor(boundTo(plainDefinition(stubOf(fn)), args), args);
}

function decode(contract: BoundContract, json: unknown, name: string | undefined): unknown {
  refuseUnknownKeys(json, Place.of(contract), name ?? "");
  return decodeValue(contract, json, name);
}

/** A parser drops them, and a misspelt field would be scored as one that must be absent. */
function refuseUnknownKeys(json: unknown, place: Place, path: string): void {
  if (Array.isArray(json))
    for (const [at, item] of json.entries()) refuseUnknownKeys(item, place.item(at), `${path}[${at}]`);
  if (!isObject(json) || !place.allows("object")) return;
  for (const [key, value] of Object.entries(json)) {
    const inner = path ? `${path}.${key}` : key;
    if (!place.declares(key) && !place.takesOtherKeys)
      throw new Error(`The stub's types have no ${inner}.${didYouMean(key, place.keys)}`);
    refuseUnknownKeys(value, place.property(key), inner);
  }
}
