// The keywords that test a value with no subschema. Their wording is that of compiled types.
import type { JsonSchema } from "../../core/json.js";
import { typesOf } from "../../schema/keywords.js";
import { fingerprint } from "../decode/equality.js";
import { isMultipleOf, isUniqueItems, stringLength } from "../predicates.js";
import { FORMATS } from "./formats.js";
import { compilePattern } from "./patterns.js";

export interface Constraint {
  /** Gets only values of the kind that the keyword is for. */
  test(value: never): boolean;
  expected: string;
}

export type Kind = "string" | "number" | "boolean" | "null" | "array" | "object";

/** Nothing for what JSON cannot hold. */
export function kindOf(value: unknown): Kind | undefined {
  if (typeof value === "string") return "string";
  if (typeof value === "number") return Number.isFinite(value) ? "number" : undefined;
  if (typeof value === "object") return value === null ? "null" : Array.isArray(value) ? "array" : "object";
  return typeof value === "boolean" ? "boolean" : undefined;
}

function bound<V>(words: string, holds: (value: V, limit: number) => boolean): (limit: number) => Constraint {
  return (limit) => ({ test: (value: V) => holds(value, limit), expected: words.replace("#", String(limit)) });
}

function isMultiple(value: number, of: number): boolean {
  return Number.isSafeInteger(value) && Number.isSafeInteger(of) ? value % of === 0 : isMultipleOf(value, of);
}

const CONSTRAINTS: Partial<Record<Kind, Record<string, (argument: never) => Constraint | undefined>>> = {
  number: {
    minimum: bound<number>("a number of at least #", (value, limit) => value >= limit),
    maximum: bound<number>("a number of at most #", (value, limit) => value <= limit),
    exclusiveMinimum: bound<number>("a number above #", (value, limit) => value > limit),
    exclusiveMaximum: bound<number>("a number below #", (value, limit) => value < limit),
    multipleOf: bound("a multiple of #", isMultiple),
  },
  string: {
    minLength: bound<string>("a string of at least # characters", (text, limit) => stringLength(text) >= limit),
    maxLength: bound<string>("a string of at most # characters", (text, limit) => stringLength(text) <= limit),
    format: (name: string) => {
      const test = FORMATS.get(name);
      return test && { test, expected: `a string in the format ${name}` };
    },
    pattern: (source: string) => {
      const pattern = compilePattern(source);
      return { test: pattern.test, expected: `a string that matches ${source}` };
    },
  },
  array: {
    minItems: bound<unknown[]>("at least # items", (items, limit) => items.length >= limit),
    maxItems: bound<unknown[]>("at most # items", (items, limit) => items.length <= limit),
    uniqueItems: (isOn: boolean) => (isOn ? { test: isUniqueItems, expected: "no repeated items" } : undefined),
  },
  object: {
    minProperties: bound<object>("at least # keys", (value, limit) => Object.keys(value).length >= limit),
    maxProperties: bound<object>("at most # keys", (value, limit) => Object.keys(value).length <= limit),
  },
};

export function constraintKeywords(kind: Kind): string[] {
  return Object.keys(CONSTRAINTS[kind] ?? {});
}

const INTEGER: Constraint = { test: Number.isInteger, expected: "an integer" };

/** What a schema asks of a value of one kind. */
export function constraintsOf(schema: JsonSchema, kind: Kind): Constraint[] {
  const types = typesOf(schema);
  const constraints = kind === "number" && types.includes("integer") && !types.includes("number") ? [INTEGER] : [];
  for (const keyword in schema) {
    const constraint = schema[keyword] !== undefined && CONSTRAINTS[kind]?.[keyword]?.(schema[keyword] as never);
    if (constraint) constraints.push(constraint);
  }
  return constraints;
}

/** The values that `enum` and `const` leave, if the schema has either. */
export function allowedValues(...schemas: JsonSchema[]): unknown[] | undefined {
  let values: unknown[] | undefined;
  for (const schema of schemas) {
    for (const list of [schema.enum, schema.const !== undefined && [schema.const]]) {
      if (list) values = values ? values.filter(isAmong(list)) : list;
    }
  }
  return values;
}

export function isAmong(values: readonly unknown[]): (value: unknown) => boolean {
  const isContainer = (value: unknown): boolean => typeof value === "object" && value !== null;
  const scalars = new Set(values);
  const containers = new Set(values.filter(isContainer).map((value) => fingerprint(value)));
  return (value) =>
    isContainer(value) ? containers.size > 0 && containers.has(fingerprint(value)) : scalars.has(value);
}
