import { isObject, type JsonSchema } from "../../core/json.js";
import { resolve } from "../../schema/keywords.js";
import { checkLimit, unusable } from "./limits.js";

/** The subschemas that apply to the same value as this one does. */
function inPlace(schema: JsonSchema, root: JsonSchema): JsonSchema[] {
  const { allOf, anyOf, oneOf, not, then, dependentSchemas = {}, $ref } = schema;
  const single = [$ref && resolve(schema, root), not, ...(schema.if ? [schema.if, then, schema.else] : [])];
  return single.concat(allOf, anyOf, oneOf, Object.values(Object(dependentSchemas))).filter(isObject);
}

/** Refuses a normalized document in which checking one value would never end, or would take too long. */
export function checkExpansion(schemas: JsonSchema[], root: JsonSchema): void {
  const sizes = new Map<JsonSchema, number | "open">();
  const sizeOf = (schema: JsonSchema, depth: number, reference: string): number => {
    const known = sizes.get(schema);
    if (known === "open") throw unusable("$ref", reference, "is a cycle with no property or item in it");
    if (known !== undefined) return known;
    sizes.set(schema, "open");
    let size = 1;
    for (const inner of inPlace(schema, root)) {
      checkLimit("depthThroughReferences", depth);
      size += sizeOf(inner, depth + 1, schema.$ref ?? reference);
    }
    checkLimit("expansion", size);
    sizes.set(schema, size);
    return size;
  };
  for (const schema of schemas) sizeOf(schema, 0, "#");
}
