import { SetupError } from "../../core/errors.js";

/** Schemas come from tenants and servers. docs/custom-types.md states these. */
const LIMITS = {
  schemas: [20_000, "subschemas"],
  characters: [2_000_000, "characters of names, descriptions and values"],
  depth: [128, "levels of nesting"],
  depthThroughReferences: [512, "levels of nesting through $ref"],
  expansion: [10_000, "subschemas for one value, once each $ref is expanded"],
  combined: [8_000_000, "characters once its allOf, anyOf and oneOf are combined"],
  patterns: [200_000, "characters of patterns, once each repeat is written out"],
} as const;

export function checkLimit(limit: keyof typeof LIMITS, count: number): void {
  if (count <= LIMITS[limit][0]) return;
  throw new SetupError(`schemaFrom: the schema is past the limit of ${LIMITS[limit].join(" ")}.`);
}

/** `where` is a JSON Pointer into the schema. */
export function unusable(keyword: string, where: string, problem: string): SetupError {
  return new SetupError(`schemaFrom: "${keyword}" at ${where.slice(0, 300)} ${problem}.`);
}
