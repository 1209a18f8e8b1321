import type { Traits } from "../../src/codec/encode/writer.js";
import type { Json, JsonSchema } from "../../src/core/json.js";
import type { Problem } from "./diagnostics.js";

/** A type, as every emitter sees it. Shapes form a graph, each cycle of which passes through a `Named`. */
export type Shape =
  | { kind: "string" | "number" | "boolean" | "null" | "undefined" | "bigint" | "url" | "bytes" | "json" }
  /** With `isDay` it has the format `date`, and no time. */
  | { kind: "date"; isDay?: boolean }
  | { kind: "literals"; literals: Literal[] }
  | { kind: "template"; pattern: string; matcher: string; written: string }
  | { kind: "oneOf"; parameter: string }
  /** A string of the type `base` that is a passage of an argument. */
  | { kind: "quote"; parameter: string; base: Shape }
  /** Of a generic stub. Each call binds it to a schema. */
  | { kind: "typeParameter"; name: string }
  | { kind: "array" | "set"; item: Shape }
  | { kind: "record" | "map"; key: Shape; item: Shape }
  | { kind: "union"; members: Shape[] }
  | { kind: "invalid"; problem: (path: string) => Problem; whenWritten?: Shape }
  | TupleShape
  | ObjectShape
  | ClassShape
  | CustomShape
  | Refined
  | Named;

export type ShapeOf<Kind extends Shape["kind"], S = Shape> = S extends { kind: infer Kinds }
  ? Kind extends Kinds
    ? S
    : never
  : never;

export interface Literal {
  value: string | number | boolean;
  /** What the value stands for: an enum member's name or doc comment. */
  meaning?: string;
}

export interface TupleShape {
  kind: "tuple";
  items: Shape[];
  required: number;
  rest?: Shape;
  /** The elements after the rest element. */
  last: Shape[];
}

export interface ObjectShape {
  kind: "object";
  properties: Property[];
  /** Keys that can have no value, as in `phone?: never`. */
  forbidden?: string[];
  /** An index signature beside the named properties. */
  rest?: { key: Shape; item: Shape };
  /** Of a `Passage`: the parameter that it is a passage of. */
  passageOf?: string;
}

export interface Property {
  name: string;
  shape: Shape;
  optional: boolean;
  description?: string;
}

export interface ClassShape {
  kind: "class";
  reference: Reference;
  fields: ObjectShape;
  /** The fields that the constructor takes, in its order. */
  parameters: string[];
}

export interface CustomShape {
  kind: "custom";
  registration: RegistrationInfo;
  reference: Reference;
  wire: Shape;
  traits: Traits;
}

/** What a registration says in literals. */
export interface RegistrationLiterals {
  name: string;
  description?: string;
  parameters?: JsonSchema;
}

export interface RegistrationInfo extends RegistrationLiterals {
  file: string;
  typeName: string;
  /** A generic registration is a function that gives the codec. */
  isFactory: boolean;
}

export interface Refined {
  kind: "refined";
  base: Shape;
  keywords: JsonSchema;
  checks: Check[];
  /** What an absent optional property becomes, in its wire form. */
  fallback?: Json;
  /** What each use of the type is told. */
  warnings?: ((path: string) => Problem)[];
}

export interface Check {
  /** A JavaScript expression of `$input`, which may call `$predicates`. */
  test: string;
  expected: string;
}

export interface Named {
  kind: "named";
  name?: string;
  description?: string;
  target: Shape;
}

/** How generated code reaches a value: in the file itself, or through an import of its own. */
export interface Reference {
  from?: { specifier: string; attributes?: Record<string, string> };
  /** The name in the file or among the module's exports, and then properties. */
  path: string[];
}
