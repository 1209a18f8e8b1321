// The contract of `Assessed<T>`, made from that of `T`.
import type { Decoder } from "../codec/decode/reader.js";
import type { Encoder } from "../codec/encode/writer.js";
import type { JsonSchema } from "../core/json.js";
import type { BoundContract } from "../function-schema/function-schema.js";
import { embed } from "../function-schema/type-parameters.js";

const KEYS = ["value", "confidence", "fields", "isSure"];

const readString: Decoder = (json, reader, at) => reader.string(json, at);
const readNumber: Decoder = (json, reader, at) => reader.number(json, at);
const writeString: Encoder = (value, writer, at) => writer.string(value, at);
const writeNumber: Encoder = (value, writer, at) => writer.number(value, at);

export function assessedContract(inner: BoundContract): BoundContract {
  const $defs: Record<string, JsonSchema> = {};
  const properties: Record<string, JsonSchema> = {
    value: embed(inner, $defs, false),
    confidence: { type: "number", description: "From 0 to 1, that the whole value is right." },
    fields: {
      type: "object",
      additionalProperties: { type: "number" },
      description: "The same for each path in the value.",
    },
    isSure: { type: "boolean", description: "Whether the value can be accepted with no review." },
  };
  const parameters: JsonSchema = { type: "object", properties, required: [...KEYS], additionalProperties: false };
  if (Object.keys($defs).length > 0) parameters.$defs = $defs;
  return {
    ...inner,
    description: undefined,
    source: undefined,
    parameters,
    wrapped: false,
    decode: (json, reader, at) =>
      reader.object(json, at, KEYS, (input) => ({
        value: inner.decode(input.value, reader, "value"),
        confidence: reader.number(input.confidence, "confidence"),
        fields: reader.record(input.fields, "fields", readString, readNumber),
        isSure: reader.boolean(input.isSure, "isSure"),
      })),
    encode: (assessed, writer, at) =>
      writer.object(assessed, at, KEYS, (given) => ({
        value: inner.encode(given.value, writer, "value"),
        confidence: writer.number(given.confidence, "confidence"),
        fields: writer.record(given.fields, "fields", writeString, writeNumber),
        isSure: writer.boolean(given.isSure, "isSure"),
      })),
  };
}
