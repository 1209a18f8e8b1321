import type { JsonSchema } from "../../core/json.js";
import { foldKey } from "../decode/keys.js";

/** Those that tell a model something. All other annotations, and unknown keys, are left out. */
export const ANNOTATIONS: ReadonlySet<string> = new Set([
  ...["title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"],
  ...["contentEncoding", "contentMediaType"],
]);

/** The root's title is the contract's name already. */
export const ROOT_NAME = "Root";

/** The first schema's annotations win. */
export function annotationsOf(schemas: JsonSchema[], name: string): JsonSchema {
  const annotations: JsonSchema = {};
  for (const schema of schemas) {
    for (const keyword in schema) {
      if (ANNOTATIONS.has(keyword) && !(keyword in annotations)) annotations[keyword] = schema[keyword];
    }
  }
  return withTitleAsDescription(annotations, name);
}

/** A copy with no title. That becomes the description, if there is none and it says more than the name does. */
export function withTitleAsDescription(schema: JsonSchema, name: string): JsonSchema {
  const { title, ...others } = schema;
  const isTelling =
    title !== undefined && !others.description && name !== ROOT_NAME && foldKey(String(title)) !== foldKey(name);
  return isTelling ? { ...others, description: String(title) } : others;
}
