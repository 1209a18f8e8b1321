// Joins a simplified schema's decoder and encoder to the check that has the last word.
import { WIRE_FORMS } from "../../core/dialect.js";
import { isObject, type JsonObject, type JsonSchema } from "../../core/json.js";
import { resultOf } from "../async-checks.js";
import type { Contract } from "../contract.js";
import { countKnown, hasUnknownKey, holdsAnyOf, misspeltKeys } from "../decode/keys.js";
import type { Decoder, Fields, OtherKeys, Parser, Reader } from "../decode/reader.js";
import { ReplyReader } from "../decode/reply-reader.js";
import type { At, Walker } from "../decode/walker.js";
import type { Encoder } from "../encode/writer.js";
import { ANNOTATIONS } from "./annotations.js";
import { Decoders } from "./decoder.js";
import type { Layout } from "./definitions.js";
import { Encoders } from "./encoder.js";
import { RULES } from "./keywords.js";
import { type Rooted, transformedParts } from "./transforms.js";
import type { Fault } from "./validator.js";

/** `guess` is what a library made of the value by a coercion that is refused. */
export type Verdict = { value: unknown; faults?: undefined } | { faults: Fault[]; guess?: unknown };

/** What has the last word on a value. */
export interface Checker {
  /** Gets JSON in the neutral form. Never throws for a value that is invalid. */
  check(json: unknown): Verdict | Promise<Verdict>;
  /** Only for a library such as zod: the simplified schema of what its check gives. */
  outputLayout?(): Layout;
}

function topOf({ parameters, wrapped }: Layout): Rooted {
  return [wrapped ? (parameters.properties?.value as JsonSchema) : parameters, parameters];
}

/** Each part is made at its first use: many schemas are only ever sent, or only parsed. */
export function codecOf(layout: Layout, { check, outputLayout }: Checker): Pick<Contract, "decode" | "encode"> {
  const [top, root] = topOf(layout);
  const isLibrary = outputLayout !== undefined;
  let decodeShape: Decoder | undefined;
  let decodeUntransformed: Decoder | undefined;
  let encodeShape: Encoder | undefined;
  let transformed: Set<JsonSchema> | undefined;

  const hasTransforms = (): boolean => {
    transformed ??= outputLayout ? transformedParts([top, root], topOf(outputLayout())) : new Set();
    return transformed.size > 0;
  };

  const verdictOn = (json: unknown, reader: Reader): Verdict | undefined => {
    const verdict = resultOf(check, json);
    return verdict && "guess" in verdict && "takesGuesses" in reader ? { value: verdict.guess } : verdict;
  };

  const decode: Decoder = (json, reader, at) => {
    decodeShape ??= new Decoders(root, isLibrary).of(top);
    // A part of an answer is checked and transformed once it has been merged with the others.
    if ("readsPart" in reader) return decodeShape(json, reader, at);
    if (!reader.isWhole(json, true)) {
      // Transforms run on the whole value. Until then, what they would replace is not of the declared type.
      if (hasTransforms()) decodeUntransformed ??= new Decoders(root, isLibrary, transformed).of(top);
      return (decodeUntransformed ?? decodeShape)(json, reader, at);
    }
    // Simplifying may have left out values that the schema allows.
    if (
      reader.lenient &&
      isNeutral(reader) &&
      json !== undefined &&
      isOutsideShape(json, decodeShape, top, isLibrary)
    ) {
      const verdict = verdictOn(json, reader);
      if (verdict && !verdict.faults) return takeAsIs(json, reader, at, top) ? verdict.value : undefined;
    }
    const { failures } = reader;
    // A stream's reader reads a custom type afresh once it is whole, so nothing stays left out.
    const value = decodeUntransformed ? reader.custom(json, at, decodeShape, UNCHANGED) : decodeShape(json, reader, at);
    if (reader.failures > failures || value === undefined) return undefined;
    const verdict = verdictOn(value, reader);
    if (!verdict) return reader.fail(json, at, "the result of an asynchronous check, which only a call waits for");
    if (!verdict.faults) return verdict.value;
    for (const fault of verdict.faults) failAt(reader, [at, ...fault.path], fault);
    return undefined;
  };

  const encode: Encoder = (value, writer, at) => {
    encodeShape ??= new Encoders(root).of(top);
    // A transform cannot be reversed, so what it gave is written as `JSON.stringify` would.
    const isAsIs = isNeutral(writer) && (isLibrary ? hasTransforms() : !(check(value) as Verdict).faults);
    return isAsIs ? writer.json(value, at) : encodeShape(value, writer, at);
  };

  return { decode, encode };
}

const UNCHANGED: Parser = { parse: (value) => value };

function isNeutral({ form }: Walker): boolean {
  return form === WIRE_FORMS.neutral;
}

class KeyWatcher extends ReplyReader {
  sawUnknownKey = false;
  sawMisspeltKey = false;

  override object(json: unknown, at: At, keys: readonly string[], fields: Fields, others?: OtherKeys): unknown {
    if (others !== "free" && isObject(json) && hasUnknownKey(json, keys)) {
      this.sawUnknownKey = true;
      this.sawMisspeltKey ||= misspeltKeys(json, keys).length > 0;
    }
    return super.object(json, at, keys, fields, others);
  }
}

/** Whether JSON fails the simplified schema, and should be taken as it stands if it passes the check. */
function isOutsideShape(json: unknown, decodeShape: Decoder, top: JsonSchema, isLibrary: boolean): boolean {
  if (top.type === "object") {
    const keys = Object.keys(top.properties ?? {});
    if (!isObject(json)) return false;
    const isWrapper = countKnown(json, keys) === 0 && Object.values(json).some((inner) => holdsAnyOf(inner, keys));
    if (isWrapper && !onlyLooksLikeSchema(json)) return false;
  }
  const pass = (isLenient: boolean): KeyWatcher => {
    const reader = new KeyWatcher({ form: WIRE_FORMS.neutral, maxDepth: Infinity }, isLenient);
    decodeShape(json, reader, undefined);
    return reader;
  };
  if (isLibrary) {
    // Repairs come before the library's own coercions and fallbacks. And it would drop a key that is a slip.
    const { failures, sawUnknownKey } = pass(true);
    return failures > 0 && !sawUnknownKey;
  }
  // What is valid is not repaired, except for the spelling of a key.
  const { failures, sawMisspeltKey } = pass(false);
  return failures > 0 && (!sawMisspeltKey || pass(true).failures > 0);
}

/** Data such as `{ "type": "object", "id": 7, "properties": … }`. The schema sent back filled in has only keywords. */
function onlyLooksLikeSchema(json: JsonObject): boolean {
  return (
    json.type === "object" &&
    Object.keys(json).some((key) => !(RULES.has(key) || ANNOTATIONS.has(key) || key[0] === "$"))
  );
}

/** Applies the reader's limits, and counts the keys that the schema names. */
function takeAsIs(json: unknown, reader: Reader, at: At, { properties }: JsonSchema): boolean {
  const { kept, failures } = reader;
  reader.json(json, at);
  if (properties && isObject(json)) reader.kept = kept + countKnown(json, Object.keys(properties));
  return reader.failures === failures;
}

/** Steps down a path through empty objects, so that the issue has all of it. */
function failAt(reader: Reader, [at, ...below]: At[], fault: Fault): void {
  if (below.length === 0) {
    reader.fail(fault.input, at, fault.expected, fault.received);
    return;
  }
  const fields: Fields = (input) => {
    failAt(reader, below, fault);
    return input;
  };
  reader.object({}, at, [], fields, "free");
}
