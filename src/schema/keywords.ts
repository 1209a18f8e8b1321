import { isObject, type Json, type JsonSchema, type JsonType } from "../core/json.js";

const DEFINITIONS = "#/$defs/";

export function definitionName(reference: string): string {
  return reference.slice(DEFINITIONS.length);
}

export function resolve(schema: JsonSchema, root: JsonSchema): JsonSchema {
  if (schema.$ref === undefined) return schema;
  return schema.$ref === "#" ? root : (root.$defs?.[definitionName(schema.$ref)] ?? {});
}

/** A keyword in words, for a reader or a model that doesn't get it as part of the schema. */
export function describeKeyword(keyword: string, value: unknown): string {
  return `${keyword}: ${JSON.stringify(value)}`;
}

export function typesOf(schema: JsonSchema): JsonType[] {
  const { type = [] } = schema;
  return Array.isArray(type) ? type : [type];
}

/** The values of a schema's `enum` or `const`, if it has either. */
export function listedValues(schema: JsonSchema): Json[] | undefined {
  return schema.const === undefined ? schema.enum : [schema.const];
}

/** The alternatives that a schema allows, with references followed and unions flattened. */
export function alternatives(schema: JsonSchema, root: JsonSchema, seen = new Set<JsonSchema>()): JsonSchema[] {
  const target = resolve(schema, root);
  if (seen.has(target)) return [];
  seen.add(target);
  if (target.anyOf) return target.anyOf.flatMap((member) => alternatives(member, root, seen));
  return target.$ref === undefined ? [target] : alternatives(target, root, seen);
}

export function allowsNull(schema: JsonSchema, root: JsonSchema): boolean {
  return alternatives(schema, root).some((member) => member.type === undefined || typesOf(member).includes("null"));
}

/** The schemas directly inside this one, definitions aside. */
export function children(schema: JsonSchema): JsonSchema[] {
  return [
    ...Object.values(schema.properties ?? {}),
    ...(schema.prefixItems ?? []),
    ...(schema.anyOf ?? []),
    schema.items,
    schema.additionalProperties,
    schema.propertyNames,
  ].filter(isObject);
}

/** Every schema in a document, each once. */
export function allSchemas(root: JsonSchema): JsonSchema[] {
  const found = [root, ...Object.values(root.$defs ?? {})];
  for (const schema of found) for (const child of children(schema)) found.push(child);
  return found;
}

/** Levels of objects and arrays, following references. A cycle counts once, and is reported. */
export function measureNesting(root: JsonSchema): { depth: number; recursive: boolean } {
  const depths = new Map<JsonSchema, number | "open">();
  let recursive = false;
  const depthOf = (node: JsonSchema): number => {
    const known = depths.get(node);
    if (known === "open") recursive = true;
    if (known !== undefined) return known === "open" ? 0 : known;
    depths.set(node, "open");
    const inner = node.$ref === undefined ? children(node) : [resolve(node, root)];
    const own = node.properties || node.items ? 1 : 0;
    const depth = own + inner.reduce((deepest, child) => Math.max(deepest, depthOf(child)), 0);
    depths.set(node, depth);
    return depth;
  };
  return { depth: depthOf(root), recursive };
}
