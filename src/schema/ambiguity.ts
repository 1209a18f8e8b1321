import { isObject, type JsonSchema } from "../core/json.js";
import { alternatives, children, listedValues, resolve } from "./keywords.js";

/**
 * Whether lowering may have given one wire value two meanings: `[]` is both an empty list and an empty record in
 * `string[] | Record<string, string>`. It errs towards yes, which costs only strict mode.
 */
export function mayBeConfused(union: JsonSchema[], root: JsonSchema, reshaped: Set<JsonSchema>): boolean {
  const takesContainers = ({ type, properties, items }: JsonSchema): unknown => properties || items || !type;
  const members = alternatives({ anyOf: union }, root).filter(takesContainers);
  if (members.length < 2) return false;
  const changed = members.filter((member) => reaches(member, reshaped, root));
  return changed.some((first) => members.some((second) => first !== second && overlap(first, second, root, 0)));
}

function reaches(start: JsonSchema, targets: Set<JsonSchema>, root: JsonSchema): boolean {
  const seen = new Set([start]);
  for (const node of seen) {
    if (targets.has(node)) return true;
    for (const child of [resolve(node, root), ...children(node)]) seen.add(child);
  }
  return false;
}

const DEEPEST_COMPARISON = 3;

function overlap(first: JsonSchema, second: JsonSchema, root: JsonSchema, depth: number): boolean {
  if (depth > DEEPEST_COMPARISON || first.type === undefined || second.type === undefined) return true;
  if (kindOf(first) !== kindOf(second)) return false;
  const [firstValues, secondValues] = [listedValues(first), listedValues(second)];
  if (firstValues && secondValues) return firstValues.some((value) => secondValues.includes(value));
  if (first.type !== "object") return true;
  if (lacksKeyOf(first, second) || lacksKeyOf(second, first)) return false;
  return [...(first.required ?? []), ...(second.required ?? [])].every((key) => {
    const others = alternatives(second.properties?.[key] ?? {}, root);
    return alternatives(first.properties?.[key] ?? {}, root).some((one) =>
      others.some((other) => overlap(one, other, root, depth + 1)),
    );
  });
}

function lacksKeyOf(object: JsonSchema, other: JsonSchema): boolean {
  if (isObject(object.additionalProperties)) return false;
  return (other.required ?? []).some((key) => !Object.hasOwn(object.properties ?? {}, key));
}

function kindOf(schema: JsonSchema): unknown {
  return schema.type === "integer" ? "number" : schema.type;
}
