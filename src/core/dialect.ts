import type { JsonSchema } from "./json.js";

/** How values are written where a dialect has no direct way to say their type. */
export interface WireForm {
  /** An absent optional property is `null`. If `null` is one of its values, a present one is `{ value }`. */
  readonly nullForAbsent: boolean;
  /** A record is a list of `{ key, value }`. */
  readonly recordEntries: boolean;
  /** A tuple is an object with the keys `"0"`, `"1"`, … and `"rest"`. */
  readonly tupleObjects: boolean;
}

export const WIRE_FORMS = {
  neutral: { nullForAbsent: false, recordEntries: false, tupleObjects: false },
  openai: { nullForAbsent: true, recordEntries: true, tupleObjects: true },
  anthropic: { nullForAbsent: false, recordEntries: true, tupleObjects: true },
  llamacpp: { nullForAbsent: false, recordEntries: false, tupleObjects: true },
  local: { nullForAbsent: true, recordEntries: true, tupleObjects: true },
} as const satisfies Record<string, WireForm>;

export type DialectName = keyof typeof WIRE_FORMS;

export interface Lowered {
  /** In the dialect if `strict`; otherwise the neutral schema, unchanged. */
  schema: JsonSchema;
  strict: boolean;
  /** Why strict mode is lost. */
  reasons: string[];
  /** What was rewritten, for a person to read. */
  changes: string[];
}

/** The subset of JSON Schema that a provider can enforce. */
export interface Dialect {
  readonly name: DialectName;
  lower(schema: JsonSchema): Lowered;
  /** Why these strict schemas are too much for one request, if they are. */
  overBudget?(schemas: readonly JsonSchema[]): string | undefined;
  /** The dialect that stands in for this one in a request whose answer has this schema. */
  forAnswer?(schema: JsonSchema): Dialect | undefined;
}

/** Sends schemas as they are, and asks for no strict mode. */
export const neutralDialect: Dialect = {
  name: "neutral",
  lower: (schema) => ({ schema, strict: false, reasons: ["the neutral dialect has no strict mode"], changes: [] }),
};

const lowerings = new WeakMap<Dialect, WeakMap<JsonSchema, Lowered>>();

export function lowerOnce(dialect: Dialect, schema: JsonSchema): Lowered {
  const known = lowerings.get(dialect) ?? new WeakMap<JsonSchema, Lowered>();
  lowerings.set(dialect, known);
  const result = known.get(schema) ?? dialect.lower(schema);
  known.set(schema, result);
  return result;
}
