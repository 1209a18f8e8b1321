// Adds a case from a running program, which has the types of a stub's answer but not those of its arguments.
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Case, ExpectedOf } from "../../call/case.js";
import type { StubDefinition } from "../../call/definition.js";
import { boundTo } from "../../call/job-for.js";
import { outputFor } from "../../call/output.js";
import { stubOf } from "../../call/stub.js";
import { isPlain } from "../../codec/decode/equality.js";
import { Place } from "../../codec/place.js";
import { plainDefinition } from "../../confidence/assessed.js";
import { toBase64 } from "../../core/base64.js";
import { isBuiltIn } from "../../core/built-ins.js";
import { SetupError } from "../../core/errors.js";
import { isObject, type JsonObject, type JsonSchema } from "../../core/json.js";
import type { AnyFunction } from "../../core/types.js";
import { answerJson } from "../../scoring/cases.js";
import { additionTo, asNextLine } from "./add.js";
import { Columns, type RawCase } from "./columns.js";
import { decodeValue, isSpreadsheet, readText } from "./file.js";
import { byName, type Slot } from "./jsonl.js";

/** Adds a case, such as an answer that a person corrected, to a `.jsonl` or `.csv` file that `declaim eval` reads. */
export async function addCase<Args extends unknown[], T>(
  file: string | URL,
  stub: (...args: Args) => Promise<T>,
  { id, args: given, expected }: Case<Readonly<NoInfer<Args>>, ExpectedOf<Promise<NoInfer<T>>>>,
): Promise<void> {
  const path = typeof file === "string" ? file : fileURLToPath(file);
  if (!/\.(jsonl|[ct]sv)$/i.test(path)) throw new SetupError(`addCase takes a .jsonl or .csv file, and not ${path}.`);
  const definition = plainDefinition(stubOf(stub as unknown as AnyFunction));
  const args: unknown[] = [...given];
  const slots = slotsOf(definition, args.length);
  const named = toJson(byName(args, slots), "args") as JsonObject;
  const absent = slots.flatMap((slot) => ("key" in slot ? [[slot.key, {}]] : []));
  const parameters = schemaLike(named);
  parameters.properties = { ...Object.fromEntries(absent), ...parameters.properties };
  const columns = new Columns(Place.of({ parameters, wrapped: false }), Place.of(definition.output));
  const output = outputFor(boundTo(definition, args), args);
  const added = { id, args: named, expected: answerJson(output, expected) };
  const check = (one: RawCase): unknown => decodeValue(output, one.expected, "expected");

  await whileLocked(path, () => {
    const before = readFileSync(path, { encoding: "utf8", flag: "a+" });
    const names = ["id", ...columns.input.keys, "expected"].join(/tsv$/i.test(path) ? "\t" : ",");
    const header = isSpreadsheet(path) && before === "" ? `${names}\n` : "";
    const { text } = additionTo({ cases: path, slots }, header || readText(path), added, columns, check);
    appendFileSync(path, header + asNextLine(before, text));
  });
}

/** `work` is synchronous, so only other processes ever wait. The lock of one that was killed goes stale. */
async function whileLocked(path: string, work: () => void): Promise<void> {
  const { lockSync } = await import("proper-lockfile");
  mkdirSync(dirname(path), { recursive: true });
  for (let release: (() => void) | undefined; ; await setTimeout(10)) {
    try {
      release = lockSync(path, { realpath: false });
      return work();
    } catch (error) {
      if (Object(error).code !== "ELOCKED") throw error;
    } finally {
      release?.();
    }
  }
}

function slotsOf({ parameters = {} }: StubDefinition, count: number): Slot[] {
  const slots: Slot[] = [];
  for (const [key, [index, inner]] of Object.entries(parameters))
    slots[index as number] = inner === undefined ? { kind: "one", key } : { kind: "pattern" };
  const last = slots.at(-1);
  if (count > slots.length && last?.kind === "one") last.kind = "rest";
  return slots;
}

/** The JSON that a parser reads as this value. A class may be registered with any JSON, so it is refused. */
function toJson(value: unknown, path: string): unknown {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value === "bigint" || isBuiltIn(value, URL)) return String(value);
  if (isBuiltIn(value, Date)) return value.toISOString();
  if (isBuiltIn(value, Uint8Array)) return toBase64(value);
  if (isBuiltIn(value, Map)) return [...value].map(([key, item]) => toJson({ key, value: item }, `${path}[]`));
  if (Array.isArray(value) || isBuiltIn(value, Set)) return [...value].map((item) => toJson(item, `${path}[]`));
  if (!isObject(value) || !isPlain(value))
    throw new SetupError(`addCase cannot write ${path}. It takes JSON, dates, URLs, bigints, bytes, maps and sets.`);
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return Object.fromEntries(entries.map(([key, inner]) => [key, toJson(inner, `${path}.${key}`)]));
}

/** A spreadsheet's cells are read by their type. */
function schemaLike(json: unknown): JsonSchema {
  if (!isObject(json))
    return { type: json === null ? "null" : Array.isArray(json) ? "array" : (typeof json as "string") };
  const properties = Object.fromEntries(Object.entries(json).map(([key, inner]) => [key, schemaLike(inner)]));
  return { type: "object", properties, required: Object.keys(json) };
}
