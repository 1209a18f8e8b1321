// What is known of the values that chunks give, beyond what they show.
import { isPlain } from "../codec/decode/equality.js";
import type { At } from "../codec/decode/walker.js";
import type { Encoder, Serializer, Traits, Writer } from "../codec/encode/writer.js";
import { isBuiltIn } from "../core/built-ins.js";
import { isObject, type JsonObject, setOwn } from "../core/json.js";
import { PartialWriter } from "../stream/partial-writer.js";
import type { Range } from "./split.js";

/**
 * The data behind each value of a class or a registered type, by which it is compared, merged and written: an instance
 * may hide its state, and a serializer may not undo `parse`. Data that has yet to be parsed is its own value.
 */
export const wires = new WeakMap<object, { data: unknown; parse?(data: unknown): unknown }>();

/** Each `Passage`, and whether it is of the text that is split. */
export const passages = new WeakMap<object, boolean>();

export function dataOf(value: unknown): unknown {
  const wire = wires.get(value as object);
  return wire && wire.data !== value ? dataOf(wire.data) : value;
}

export const isRecord = (value: unknown): value is JsonObject => isObject(value) && isPlain(value);

export const isCollection = (value: unknown): value is Iterable<unknown> =>
  Array.isArray(value) || isBuiltIn(value, Set) || isBuiltIn(value, Map);

export function childrenOf(value: unknown): unknown[] {
  if (isCollection(value)) return [...value];
  return isRecord(value) ? Object.values(value) : [];
}

/** Whether a value says nothing. */
export function isEmpty(given: unknown): boolean {
  const value = dataOf(given);
  if (isRecord(value)) return Object.values(value).every(isEmpty);
  return isCollection(value) ? childrenOf(value).length === 0 : value == null || value === "";
}

/** Equal values give equal text. Without `byPosition`, passages are equal if their words are. */
export function identity(value: unknown, byPosition = false): string {
  return JSON.stringify([value], function (this: JsonObject, key) {
    const data = dataOf(this[key]);
    if (typeof data === "bigint") return `${data}n`;
    if (isBuiltIn(data, Set) || isBuiltIn(data, Map)) return [...data].map((one) => identity(one, byPosition)).sort();
    if (!isRecord(data)) return (data as Date | undefined)?.toJSON?.() ?? data;
    const hidden = passages.has(data) && !byPosition ? ["start", "end"] : [];
    const entries = Object.entries(data).filter(([name]) => !hidden.includes(name));
    return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

/** Where a value's passages stand in the text that is split. */
export function rangesOf(given: unknown): Range[] {
  const value = dataOf(given);
  return [...(passages.get(value as object) ? [value as Range] : []), ...childrenOf(value).flatMap(rangesOf)];
}

/** A value as its type declares it, for the user's code. That may change it, so its data no longer stands for it. */
export function handOver(value: unknown): unknown {
  const wire = wires.get(value as object);
  wires.delete(value as object);
  if (wire && wire.data !== value) handOver(wire.data);
  if (!isRecord(value)) childrenOf(value).forEach(handOver);
  for (const [key, inner] of isRecord(value) ? Object.entries(value) : []) {
    const typed = handOver(inner);
    if (typed !== inner) setOwn(value as JsonObject, key, typed);
  }
  return wire?.parse ? wire.parse(value) : value;
}

/** Writes a value that may lack fields, and may hold data in place of instances. */
export class PartWriter extends PartialWriter {
  override object(
    value: unknown,
    at: At,
    keys: readonly string[],
    fields: (value: JsonObject, w: Writer) => unknown,
  ): unknown {
    return super.object(dataOf(value), at, keys, fields);
  }

  override custom(value: unknown, at: At, wire: Encoder, serializer: Serializer, traits: Traits): unknown {
    const known = wires.get(value as object);
    return known ? wire(known.data, this, at) : super.custom(value, at, wire, serializer, traits);
  }
}
