// xAI enforces every schema, strict or not, by rules of its own. Values are written as they are for OpenAI.
import { isObject, type JsonSchema } from "../../core/json.js";
import type { ModelRequest } from "../../core/model.js";
import { resolve } from "../../schema/keywords.js";
import { mapSchemas, moveToDescription } from "./patterns.js";

const LISTS = ["anyOf", "oneOf", "allOf", "prefixItems"];
const MAPS = ["properties", "patternProperties"];
const SINGLES = ["items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"];
const ANY_TEXT = "[\\s\\S]*";
const ANY_JSON = ["string", "number", "boolean", "null", "array", "object"];

export function adaptToXai(request: ModelRequest): ModelRequest {
  return mapSchemas(request, (sent) => ({ ...sent, parameters: xaiSchema(sent.parameters) }));
}

function xaiSchema(root: JsonSchema): JsonSchema {
  /** Each definition that has been reached, rewritten; `undefined` while that is under way. */
  const definitions = new Map<JsonSchema, JsonSchema | undefined>([[root, undefined]]);
  const rewrite = (given: unknown): JsonSchema => {
    if (!isObject(given)) return given ? {} : { not: {} };
    const { $defs: _, ...node } = given as JsonSchema;
    if (node.$ref !== undefined) {
      const target = resolve(node, root);
      if (definitions.has(target) && !definitions.get(target)) return openInPlaceOf(node, target, root);
      define(target);
    }
    for (const [keyword, value] of Object.entries(node)) {
      if (SINGLES.includes(keyword) && isObject(value)) node[keyword] = rewrite(value);
      if (LISTS.includes(keyword) && Array.isArray(value)) node[keyword] = value.map(rewrite);
      if (MAPS.includes(keyword) && isObject(value)) {
        node[keyword] = Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, rewrite(inner)]));
      }
    }
    // An object that doesn't say is closed there, and open in JSON Schema.
    if ([node.type].flat().includes("object")) node.additionalProperties ??= true;
    const pattern = typeof node.pattern === "string" ? wholeStringPattern(node.pattern) : undefined;
    if (pattern) node.pattern = pattern;
    else moveToDescription(node, "pattern");
    moveToDescription(node, "minContains");
    moveToDescription(node, "maxContains");
    return node;
  };
  const define = (target: JsonSchema): JsonSchema | undefined => {
    if (!definitions.has(target)) definitions.set(target, undefined).set(target, rewrite(target));
    return definitions.get(target);
  };
  const schema = rewrite(root);
  const entries = Object.entries(root.$defs ?? {}).map(([name, target]) => [name, define(target)]);
  return root.$defs ? { ...schema, $defs: Object.fromEntries(entries) } : schema;
}

/** A circular reference is refused, so the value there is described and not enforced. */
function openInPlaceOf({ $ref, description }: JsonSchema, target: JsonSchema, root: JsonSchema): JsonSchema {
  const note = `Follows the same schema as ${target === root ? "the whole object" : $ref}.`;
  const types = [target.type ?? ANY_JSON].flat();
  return {
    description: [description, note].filter(Boolean).join("\n"),
    anyOf: types.map((type) => ({ type, ...(type === "object" && { additionalProperties: true }) }) as JsonSchema),
  };
}

/** The pattern for an engine that matches the whole string, where JSON Schema matches any part. Nothing, if it has none. */
function wholeStringPattern(pattern: string): string | undefined {
  const branches: string[][] = [[]];
  let depth = 0;
  for (const [token] of pattern.matchAll(/\\.|\[(?:\\.|[^\\\]])*\]|./gs)) {
    depth += Number(token === "(") - Number(token === ")");
    if (token === "|" && depth === 0) branches.push([]);
    else branches.at(-1)?.push(token);
  }
  const whole = branches.map((tokens) => [
    ...(tokens[0] === "^" ? tokens.splice(0, 1).slice(1) : [ANY_TEXT]),
    ...(tokens.at(-1) === "$" ? tokens.slice(0, -1) : [...tokens, ANY_TEXT]),
  ]);
  if (whole.flat().some((token) => token === "^" || token === "$")) return undefined;
  const joined = whole.map((tokens) => tokens.join("")).join("|");
  return whole.length > 1 ? `^(?:${joined})$` : `^${joined}$`;
}
