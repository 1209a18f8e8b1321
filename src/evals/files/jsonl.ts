// Cases as JSON lines.
import { readJson } from "../../codec/decode/json-text.js";
import { describeIssues } from "../../core/errors.js";
import { isObject, type JsonObject } from "../../core/json.js";
import type { Column, Columns, Row } from "./columns.js";

/** One of a stub's parameters. */
export type Slot = { kind: "context" | "pattern" } | { kind: "one" | "rest" | "schema"; key: string };

const ARRAY_START = /^\s*\[\s*(\{|$)/;
const AN_ARRAY = "This is a JSON array. Write one object on each line, with no brackets around them or commas between.";

export function jsonRows(text: string, columns: Columns, slots: Slot[]): Row[] {
  const rows = text.split("\n").flatMap((line, at) => jsonRow(line, at + 1, columns, slots) ?? []);
  return ARRAY_START.test(text) ? rows.slice(0, 1) : rows;
}

/** An empty line or a comment is no row. */
export function jsonRow(text: string, line: number, columns: Columns, slots: Slot[]): Row | undefined {
  const toJson = (json: unknown, { path }: Column): unknown =>
    path.join() === "args" && Array.isArray(json) ? byName(json, slots) : json;
  const entries = (): [string, unknown][] => {
    if (ARRAY_START.test(text)) throw new Error(AN_ARRAY);
    const { json, loss } = readJson(text.trim()) ?? {};
    if (!isObject(json)) throw new Error("This line is not a JSON object. Write each one whole, on one line.");
    if (loss) throw new Error(`This line cannot be read exactly:\n${describeIssues([loss])}`);
    return Object.entries(json);
  };
  return /^\s*(\/\/|#|$)/.test(text) ? undefined : { line, entries, read: () => columns.assemble(entries(), toJson) };
}

/** A list of arguments, as the object that the stub's form takes. */
export function byName(args: unknown[], slots: Slot[]): JsonObject {
  if (args.length > slots.length && slots.at(-1)?.kind !== "rest")
    throw new Error(`There are ${args.length} arguments, and the stub takes ${slots.length}.`);
  const entries = slots.slice(0, args.length).flatMap((slot, at) => {
    if (!("key" in slot)) return slot.kind === "pattern" ? Object.entries(args[at] ?? {}) : [];
    return [[slot.key, slot.kind === "rest" ? args.slice(at) : args[at]]];
  });
  return Object.fromEntries(entries);
}
