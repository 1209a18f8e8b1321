import type { JsonSchema } from "../core/json.js";
import type { Decoder } from "./decode/reader.js";
import type { Encoder } from "./encode/writer.js";

/** What the build generates for a type. Its fields are part of `CODE_FORMAT`. */
export interface Contract {
  /** The `CODE_FORMAT` of the build. Every stub, tool and schema has a contract, so every format keeps this field. */
  codeFormat?: number;
  name: string;
  description?: string;
  parameters: JsonSchema;
  /** The value travels as `{ "value": … }`. */
  wrapped: boolean;
  /** Of the value itself, without that wrapper. */
  decode: Decoder;
  encode: Encoder;
  /**
   * Only where a check may be asynchronous. Runs `read`, which decodes and has no other effect, again once the checks
   * that it started have settled. Outside it, such a check is an issue.
   */
  awaitChecks?<T>(read: () => T): T | Promise<T>;
}

/** A name as every provider takes it, or `otherwise` if it has no letter or digit to keep. */
export function safeName(name: string, otherwise: string): string {
  const plain = name
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w-]+/g, "_");
  return /[a-z\d]/i.test(plain) ? plain.slice(0, 64) : otherwise;
}

/** Gives each definition the name that it wants, with a number after it if that is taken. */
export function definitionNamer(taken: string[] = []): (wanted: string) => string {
  // With each name, the last number that was tried after it.
  const counts = new Map([...taken, "__proto__"].map((name) => [name, 1]));
  return (wanted) => {
    const base = safeName(wanted, "Type").slice(0, 58);
    let [name, count] = [base, counts.get(base) ?? 1];
    while (counts.has(name)) name = `${base}_${++count}`;
    counts.set(name, 1).set(base, count);
    return name;
  };
}

/** The schema of the value itself, with no wrapper. */
export function valueSchema({ parameters, wrapped }: Pick<Contract, "parameters" | "wrapped">): JsonSchema {
  const { properties, $defs } = parameters;
  return wrapped ? { ...properties?.value, ...($defs && { $defs }) } : parameters;
}
