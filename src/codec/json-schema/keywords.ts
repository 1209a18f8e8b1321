// The keywords that say something about a value, and what those that hold data must hold.
import { isObject } from "../../core/json.js";
import { HOLDS_LIST, HOLDS_NAMED, HOLDS_ONE } from "../subschemas.js";

type Requirement = [test: (value: unknown) => boolean, wanted: string];

const TYPES: readonly unknown[] = ["string", "number", "integer", "boolean", "null", "array", "object"];

export function isNames(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((name) => typeof name === "string");
}

export function isTypes(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 && value.every((type) => TYPES.includes(type)) : TYPES.includes(value);
}

const NUMBER: Requirement = [Number.isFinite, "a number"];
const COUNT: Requirement = [(value) => Number.isInteger(value) && Number(value) >= 0, "a whole number"];

export const DATA_KEYWORDS = new Map<string, Requirement>([
  ["type", [isTypes, `one of ${TYPES.join(", ")}, or a list of them`]],
  ["enum", [Array.isArray, "a list"]],
  ["const", [() => true, "a value"]],
  ["required", [isNames, "a list of names"]],
  ["dependentRequired", [(value) => isObject(value) && Object.values(value).every(isNames), "lists of names, by name"]],
  ["pattern", [(value) => typeof value === "string", "a regular expression"]],
  ["format", [(value) => typeof value === "string", "a string"]],
  ["uniqueItems", [(value) => typeof value === "boolean", "true or false"]],
  ["multipleOf", [(value) => Number.isFinite(value) && Number(value) > 0, "a number above 0"]],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"].map((name) => [name, NUMBER] as const),
  ...["Length", "Items", "Properties", "Contains"].flatMap((what) => [
    [`min${what}`, COUNT] as const,
    [`max${what}`, COUNT] as const,
  ]),
]);

export const REFERENCES: readonly string[] = ["$ref", "$dynamicRef", "$recursiveRef"];

export const RULES: ReadonlySet<string> = new Set([
  ...[...DATA_KEYWORDS.keys(), ...REFERENCES, ...HOLDS_ONE, ...HOLDS_LIST],
  ...HOLDS_NAMED.filter((keyword) => keyword !== "$defs" && keyword !== "definitions"),
]);

/** They assert something, so they must not pass for unknown keys. */
export const UNSUPPORTED: readonly string[] = [
  ...["extends", "disallow", "divisibleBy", "propertyDependencies"],
  ...["formatMinimum", "formatMaximum", "formatExclusiveMinimum", "formatExclusiveMaximum"],
];
