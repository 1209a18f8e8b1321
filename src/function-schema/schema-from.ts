import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { safeName } from "../codec/contract.js";
import { isPlain } from "../codec/decode/equality.js";
import { describe } from "../codec/decode/walker.js";
import { SetupError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { type BoundContract, contractOf, type FunctionSchema, toFunctionSchema } from "./function-schema.js";
import { contractFromJsonSchema, contractFromLibrary } from "./run-time-contract.js";

export interface SchemaFromOptions {
  /** What the model knows the schema by. Default: its `title`, or `"result"`. */
  name?: string;
  /** Default: the schema's own. */
  description?: string;
}

/** A schema of zod, valibot, ArkType or the like that both validates and gives JSON Schema. */
export type StandardSchema<T> = StandardSchemaV1<unknown, T> & StandardJSONSchemaV1<unknown, T>;

/** Wider than `JsonSchema`, so that JSON from a file or a server, and other packages' types for it, need no cast. */
export type AnyJsonSchema = boolean | Record<string, unknown> | (object & { "~standard"?: undefined });

/**
 * The schema, parser and serializer of a type that is known only at run time.
 * Throws `SetupError` for a keyword that it cannot enforce, a misspelt one, or an object that is not a schema.
 *
 * ```ts
 * const fields = schemaFrom({ type: "object", properties: { po: { type: "string" } }, required: ["po"] });
 * const person = schemaFrom(z.object({ name: z.string() }));
 * ```
 */
export function schemaFrom<T>(source: StandardSchema<T>, options?: SchemaFromOptions): FunctionSchema<T>;
export function schemaFrom<T = unknown>(source: AnyJsonSchema, options?: SchemaFromOptions): FunctionSchema<T>;
export function schemaFrom(source: unknown, options: SchemaFromOptions = {}): FunctionSchema<unknown> {
  const contract = contractFrom(source);
  const { name = contract.name, description = contract.description } = options;
  return toFunctionSchema({ ...contract, name: safeName(name, "result"), description });
}

/** For a schema that the user cannot edit. Its unknown keys have no effect, as for the server that it came from. */
export function serverSchema(source: unknown): FunctionSchema<unknown> {
  return toFunctionSchema(contractFromJsonSchema(source, "server"));
}

function contractFrom(source: unknown): BoundContract {
  const standard = Object(source)["~standard"];
  // In JSON from outside, it could only be a key like any other.
  if (typeof standard?.validate === "function" || typeof standard?.jsonSchema?.input === "function") {
    return standard.vendor === "declaim"
      ? contractOf(source as FunctionSchema<unknown>)
      : contractFromLibrary(standard);
  }
  // An instance, such as a promise, would be a schema with no keywords, which allows everything.
  if (typeof source === "boolean" || (isObject(source) && isPlain(source)))
    return contractFromJsonSchema(source, "user");
  const hint = typeof source === "string" ? " Parse the text first, with JSON.parse." : "";
  throw new SetupError(`schemaFrom takes a JSON Schema or a Standard Schema, but got ${describe(source)}.${hint}`);
}
