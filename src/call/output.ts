import { isBuiltIn } from "../core/built-ins.js";
import { SetupError } from "../core/errors.js";
import type { JsonSchema } from "../core/json.js";
import { type BoundContract, withChoices } from "../function-schema/function-schema.js";
import { allSchemas, children, resolve } from "../schema/keywords.js";
import type { StubDefinition } from "./definition.js";

/** The type of one call's answer, with the choices that its arguments give to each `OneOf`. */
export function outputFor({ name, output, choices }: StubDefinition, args: unknown[]): BoundContract {
  if (!choices) return output;
  const refuse = (parameter: string, wanted: string): never => {
    throw new SetupError(`${name}: "${parameter}" gives the choices of a OneOf, so it must hold ${wanted}.`);
  };
  const lists = Object.entries(choices(args)).map(([parameter, given]): [string, string[]] => {
    const values = Array.isArray(given) || isBuiltIn(given, Set) ? [...new Set<unknown>(given)] : undefined;
    return values?.every((value) => typeof value === "string") ? [parameter, values] : refuse(parameter, "strings");
  });
  const bound = withChoices(output, Object.fromEntries(lists));
  const empty = lists.find(([, values]) => values.length === 0);
  return !empty || removeEmptyChoices(bound.parameters) ? bound : refuse(empty[0], "one string or more");
}

/**
 * Providers refuse an empty enum. This removes each union member and optional property that needs a value from one, and
 * tells whether the schema still allows an answer.
 */
function removeEmptyChoices(root: JsonSchema): boolean {
  const schemas = allSchemas(root);
  const empty = new Set<unknown>();
  const isEmpty = (schema: JsonSchema): boolean => {
    if (schema.anyOf) return schema.anyOf.every((member) => empty.has(member));
    const optional = Object.entries(schema.properties ?? {}).filter(([key]) => !schema.required?.includes(key));
    const needed = [resolve(schema, root), ...children(schema)].filter((part) => empty.has(part));
    return schema.enum?.length === 0 || needed.some((part) => !optional.some(([, property]) => property === part));
  };
  // References may form cycles, so this goes on until it finds no more.
  for (let size = -1; size < empty.size; ) {
    size = empty.size;
    for (const schema of schemas) if (isEmpty(schema)) empty.add(schema);
  }
  for (const schema of schemas) {
    schema.anyOf &&= schema.anyOf.filter((member) => !empty.has(member));
    for (const parts of [schema.properties ?? {}, schema.$defs ?? {}]) {
      for (const key in parts) if (empty.has(parts[key])) delete parts[key];
    }
  }
  return !empty.has(root);
}
