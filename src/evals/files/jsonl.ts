// Cases as JSON lines.
import { findInJson, readJson, writeJson } from "../../codec/decode/json-text.js";
import { describeIssues } from "../../core/errors.js";
import { isObject, type JsonObject } from "../../core/json.js";
import type { Cell, Column, Columns, RawCase, Row } from "./columns.js";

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
  const read = (): RawCase => {
    if (ARRAY_START.test(text)) throw new Error(AN_ARRAY);
    let { json, loss } = readJson(text.trim()) ?? {};
    if (!isObject(json)) throw new Error("This line is not a JSON object. Write each one whole, on one line.");
    if (loss && !columns.output) {
      // Beside a job's arguments, a value such as a 64-bit id is only copied.
      const used = membersOf(text).filter(([name]) => columns.find(name));
      loss = readJson(`{${used.map(([name, value]) => `${writeJson(name)}:${value}`)}}`)?.loss;
    }
    if (loss) throw new Error(`This line cannot be read exactly:\n${describeIssues([loss])}`);
    return columns.assemble(Object.entries(json), toJson);
  };
  const entries = (): [string, Cell][] =>
    membersOf(text).map(([name, json]) => [name, json.startsWith('"') ? JSON.parse(json) : { json }]);
  return /^\s*(\/\/|#|$)/.test(text) ? undefined : { line, entries, read };
}

/** The keys of a valid JSON object, each with the text of its value. */
function membersOf(text: string): [string, string][] {
  const members: [string, string][] = [];
  let [depth, start, previous, key] = [0, 0, "", ""];
  findInJson(text, (token, index) => {
    if (depth === 1 && token === ":") [key, start] = [JSON.parse(previous), index + 1];
    if (depth === 1 && start > 0 && ",}".includes(token)) members.push([key, text.slice(start, index).trim()]);
    depth += Number("{[".includes(token)) - Number("}]".includes(token));
    previous = token;
  });
  return members;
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
