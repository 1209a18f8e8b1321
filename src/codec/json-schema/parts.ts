// A value must often fit several schemas at once, through `allOf` and `$ref`. These are its parts.
import { isObject, type JsonSchema, type JsonType } from "../../core/json.js";
import { resolve, typesOf } from "../../schema/keywords.js";
import { ANNOTATIONS } from "./annotations.js";
import { constraintKeywords, type Kind } from "./constraints.js";
import { isNames } from "./keywords.js";

/** Splits the schemas of one normalized document. A part is either `{ anyOf }`, `{ oneOf }`, or has no such keyword. */
export class Parts {
  private readonly own = new Map<JsonSchema, JsonSchema[]>();

  constructor(private readonly root: JsonSchema) {}

  /** The schemas, and all that they include. */
  included(schemas: JsonSchema[]): JsonSchema[] {
    const all = new Set<JsonSchema>();
    const add = (schema: JsonSchema): void => {
      if (all.has(schema)) return;
      all.add(schema);
      if (schema.$ref !== undefined) add(resolve(schema, this.root));
      for (const inner of (schema.allOf ?? []) as JsonSchema[]) add(inner);
    };
    for (const schema of schemas) add(schema);
    return [...all];
  }

  ofAll(schemas: JsonSchema[]): JsonSchema[] {
    const all = new Set<JsonSchema>();
    for (const schema of schemas) for (const part of this.of(schema)) all.add(part);
    return [...all];
  }

  /** A schema's own parts, with no annotations. They keep their identity, and each is its own only part. */
  private of(schema: JsonSchema): JsonSchema[] {
    let parts = this.own.get(schema);
    if (parts) return parts;
    const rules: JsonSchema = {};
    parts = [];
    for (const keyword in schema) {
      if (keyword === "anyOf" || keyword === "oneOf") parts.push({ [keyword]: schema[keyword] });
      else if (!NO_RULE.has(keyword)) rules[keyword] = schema[keyword];
    }
    if (Object.keys(rules).length > 0) parts.unshift(rules);
    for (const part of parts) this.own.set(part, [part]);
    this.own.set(schema, parts);
    return parts;
  }

  /** The one schema that this one only points to, if it does. */
  aliasOf(schema: JsonSchema): JsonSchema | undefined {
    if (!schema.allOf && !schema.$ref) return undefined;
    const targets = [...((schema.allOf ?? []) as JsonSchema[]), ...(schema.$ref ? [resolve(schema, this.root)] : [])];
    return targets.length === 1 && this.of(schema).length === 0 ? targets[0] : undefined;
  }

  /** The parts that hold only for some values: those of unions' members, of `then` and `else`, and the like. */
  conditional(parts: JsonSchema[]): JsonSchema[] {
    const all = new Set(parts);
    for (const part of all) {
      if (!membersOf(part) && !part.if && !part.dependentSchemas) continue;
      const branches = [membersOf(part) ?? [], part.if ? [part.if, part.then, part.else] : []].flat();
      const inner = [...branches, ...Object.values(part.dependentSchemas ?? {})].filter(isObject);
      for (const found of this.ofAll(this.included(inner))) all.add(found);
    }
    return [...all].slice(parts.length);
  }
}

const NO_RULE = new Set([...ANNOTATIONS, "$ref", "$defs", "allOf"]);

export function membersOf(part: JsonSchema): JsonSchema[] | undefined {
  return part.anyOf ?? (part.oneOf as JsonSchema[] | undefined);
}

const SCALAR_KEYWORDS = new Map<unknown, string[]>([
  ["string", constraintKeywords("string")],
  ["number", constraintKeywords("number")],
  ["integer", constraintKeywords("number")],
  ["boolean", []],
  ["null", []],
]);

/** Whether a schema has one scalar type, and beside annotations only that type's constraints or a list of strings. */
export function isPlainScalar(schema: JsonSchema): boolean {
  const constraints = SCALAR_KEYWORDS.get(schema.type);
  if (!constraints) return false;
  const values = schema.enum;
  if (values && !(schema.type === "string" && values.length > 0 && isNames(values))) return false;
  for (const keyword in schema) {
    const isRule = keyword === "type" || (values ? keyword === "enum" : constraints.includes(keyword));
    if (!isRule && !ANNOTATIONS.has(keyword)) return false;
  }
  return true;
}

export function isNever(schema: unknown): boolean {
  return schema === false || (isObject(schema) && isObject(schema.not) && Object.keys(schema.not).length === 0);
}

export function requiredKeys(parts: JsonSchema[]): Set<string> {
  const keys = new Set<string>();
  for (const { required = [] } of parts) for (const key of required) keys.add(key);
  return keys;
}

/** The keys that are declared, and then those that are only asked for. */
export function namedKeys(parts: JsonSchema[]): string[] {
  const keys = new Set<string>();
  for (const { properties = {} } of parts) for (const key of Object.keys(properties)) keys.add(key);
  for (const key of requiredKeys(parts)) keys.add(key);
  for (const { dependentRequired } of parts) {
    if (isObject(dependentRequired)) for (const key of Object.values(dependentRequired).flat()) keys.add(String(key));
  }
  return [...keys];
}

/** The types that all parts allow, if any states some. */
export function statedTypes(parts: JsonSchema[]): JsonType[] | undefined {
  let types: JsonType[] | undefined;
  for (const own of parts.filter(({ type }) => type !== undefined).map(typesOf)) {
    const within = (others: JsonType[]) => (type: JsonType) =>
      others.includes(type) || (type === "integer" && others.includes("number"));
    types = types ? [...types.filter(within(own)), ...own.filter(within(types))] : own;
    types = [...new Set(types)];
  }
  return types?.includes("number") ? types.filter((type) => type !== "integer") : types;
}

const TELLING_KEYWORDS: [Kind, string[]][] = [
  ["object", ["properties", "required", "additionalProperties", "patternProperties", "propertyNames"]],
  ["array", ["items", "prefixItems", "contains"]],
  ["string", constraintKeywords("string").filter((keyword) => keyword !== "format")],
  ["number", constraintKeywords("number")],
];

/** The types that the author of a schema with no `type` had in mind. */
export function impliedTypes(parts: JsonSchema[]): JsonType[] {
  const isUsed = (keyword: string): boolean => parts.some((part) => part[keyword] !== undefined);
  return TELLING_KEYWORDS.filter(([, keywords]) => keywords.some(isUsed)).map(([kind]) => kind);
}
