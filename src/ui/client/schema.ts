import { checkCodeFormat } from "../../codec/code-format.js";
import type { Contract } from "../../codec/contract.js";
import { SetupError } from "../../core/errors.js";
import { type BoundContract, contractOf, type FunctionSchema } from "../../function-schema/function-schema.js";

/** All that reading a response needs of a type. */
export interface ClientSchema<T> {
  /** Not public. */
  readonly "declaim.contract": Contract;
  /** Never set. */
  readonly "declaim.type"?: T;
}

/**
 * A type, compiled in place, for `readStream` and `readItems`. Unlike the `schemaOf` of "declaim", it brings no parser
 * of models' replies into a page.
 * @declaim schemaOf
 */
export function schemaOf<T>(): ClientSchema<T>;
export function schemaOf<T>(generated?: () => Contract): ClientSchema<T> {
  if (!generated) throw new SetupError("schemaOf<T>() was not compiled by declaim's transformer.");
  return { "declaim.contract": checkCodeFormat(generated()) };
}

export type AnySchema<T> = ClientSchema<T> | FunctionSchema<T>;

export function contractFor(schema: AnySchema<unknown>): BoundContract {
  return (schema as ClientSchema<unknown>)?.["declaim.contract"] ?? contractOf(schema as FunctionSchema<unknown>);
}
