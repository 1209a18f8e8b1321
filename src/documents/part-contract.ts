// Reads a chunk's answer with the stub's own decoder. Outside lists it may lack fields, and what can be said only of a
// whole value waits for the merge: defaults, the constraints of objects and lists, and their `parse`.
import type { Contract } from "../codec/contract.js";
import type { Reader } from "../codec/decode/reader.js";
import type { Passage } from "../codec/quoted-text.js";
import { onPassage } from "../function-schema/passages.js";
import { partSchema } from "./part-schema.js";
import { isCollection, isRecord, PartWriter, passages, wires } from "./part-values.js";

/** For the chunk of the parameter `argument` that starts at `offset`. */
export function partContract(whole: Contract, argument: string, offset: number): Contract {
  const shift = (passage: Passage<string>, parameter: string): void => {
    passages.set(passage, parameter === argument);
    if (parameter === argument) Object.assign(passage, { start: passage.start + offset, end: passage.end + offset });
  };
  return {
    ...whole,
    parameters: partSchema(whole),
    decode: onPassage.under(shift, (json, reader, at) => whole.decode(json, allowGaps(reader), at)),
    encode(value, writer, at) {
      const tolerant = new PartWriter(writer.form, Infinity);
      const json = whole.encode(value, tolerant, at);
      return tolerant.failures === 0 ? json : whole.encode(value, writer, at);
    },
  };
}

/** Each pass over a reply has a new reader, of a class that its caller chose. This changes that one reader. */
function allowGaps(reader: Reader): Reader {
  const own: Reader = Object.getPrototypeOf(reader);
  let isOpen = true;
  const closed =
    <Args extends unknown[], R>(read: (...args: Args) => R) =>
    (...args: Args): R => {
      const outer = isOpen;
      isOpen = false;
      const value = read.apply(reader, args);
      isOpen = outer;
      return value;
    };
  const list =
    <Args extends unknown[], R>(read: (...args: Args) => R) =>
    (...args: Args): R | undefined =>
      isOpen && args[0] == null ? undefined : closed(read)(...args);
  const methods: Partial<Reader> = {
    array: list(own.array),
    tuple: list(own.tuple),
    map: list(own.map),
    record: (json, at, key, item) => own.record.call(reader, json, at, closed(key), item),
    fail: (json, ...rest) => (isOpen && json == null ? undefined : own.fail.call(reader, json, ...rest)),
    fallback: (...args) => (isOpen ? undefined : own.fallback.apply(reader, args)),
    isWhole: (_json, value) => value !== undefined && !(isOpen && isContainer(value)),
    object(json, at, keys, fields, others) {
      const value = own.object.call(reader, json, at, keys, fields, others ?? (isOpen ? "optional" : undefined));
      // Two members of a union must not differ only in what was left out.
      if (isOpen && isRecord(value)) for (const key of keys) if (value[key] === undefined) delete value[key];
      return value;
    },
    custom: (json, at, wire, parser) =>
      own.custom.call(reader, json, at, wire, { parse: (data) => parse(data, parser) }),
  };
  function parse(data: unknown, parser: { parse(data: unknown): unknown }): unknown {
    if (isOpen && data == null) return data;
    if (isOpen && isContainer(data) && !passages.has(data)) {
      const inner = wires.get(data)?.parse ?? ((same: unknown): unknown => same);
      wires.set(data, { data, parse: (whole) => parser.parse(inner(whole)) });
      return data;
    }
    const value = parser.parse(data);
    if (typeof value === "object" && value !== null && value !== data) wires.set(value, { data });
    return value;
  }
  // With no field required, a list under a key of the model's own would be lost unnoticed.
  const settings = { ...reader.settings, refusesUnknownKeys: true };
  return Object.assign(reader, methods, { settings, readsPart: true });
}

function isContainer(value: unknown): value is object {
  return isRecord(value) || isCollection(value);
}
