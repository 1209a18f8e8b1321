import { type JsonObject, type JsonSchema, setOwn } from "../../core/json.js";
import type { Encoder, Writer } from "../encode/writer.js";
import { own, type Property, Steps } from "./steps.js";

/** Writes a value in any dialect. */
export class Encoders extends Steps<Writer> {
  /** As in compiled types, constraints refuse nothing that a program writes. */
  protected constrained({ type }: JsonSchema, step: Encoder): Encoder {
    if (type !== "string") return step;
    // A library may have made a date of the string.
    return (value, writer, at) => step(value instanceof Date ? value.toJSON() : value, writer, at);
  }

  protected object(schema: JsonSchema, properties: Property<Writer>[]): Encoder {
    const keys = properties.map(({ key }) => key);
    const open = schema.additionalProperties === undefined ? this.freeKeys({ additionalProperties: {} }) : undefined;
    const free = this.freeKeys(schema) ?? open;
    const fields = (value: JsonObject, writer: Writer): JsonObject => {
      const json: JsonObject = {};
      for (const { key, step, isRequired, isNullable } of properties) {
        if (isRequired) setOwn(json, key, step(own(value, key), writer, key));
        else writer.optional(json, key, own(value, key), step, isNullable);
      }
      const { kept } = writer;
      if (free) writer.rest(value, keys, free[0], free[1], json);
      // Among a union's members, the one that names the keys comes first.
      if (open) writer.kept = kept;
      return json;
    };
    return (value, writer, at) => writer.object(value, at, keys, fields);
  }
}
