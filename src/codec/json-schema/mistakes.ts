// JSON Schema ignores the keys that it doesn't know, so a wrapper or a typo would be a schema that allows too much.

import { isObject, type JsonObject } from "../../core/json.js";
import { editsBetween } from "../../core/spelling.js";
import { ANNOTATIONS } from "./annotations.js";
import { isTypes, REFERENCES, RULES, UNSUPPORTED } from "./keywords.js";
import { unusable } from "./limits.js";

/** Keys of the drafts and of OpenAPI that say nothing about a value. */
const HARMLESS = new Set([
  ...[...ANNOTATIONS, "$schema", "$id", "id", "$comment", "$vocabulary", "$defs", "definitions", "contentSchema"],
  ...["$anchor", "$dynamicAnchor", "$recursiveAnchor", "nullable", "example", "discriminator", "xml", "externalDocs"],
]);

/** Where providers' and servers' descriptions of a tool or a format hold the schema. */
const WRAPPERS = ["schema", "json_schema", "jsonSchema", "input_schema", "inputSchema", "parameters", "function"];

/** With one of these, a schema says what is inside its value. */
const CONTENTS = ["properties", "patternProperties", "allOf", "anyOf", "oneOf", "enum", "const", ...REFERENCES];

const ADVICE = 'Pass a JSON Schema, such as { type: "object", properties: { age: { type: "number" } } }';
const OWN_KEY = 'A key of your own may start with "x-"';

/** Throws for a subschema that cannot be what its author meant. `where` is its JSON Pointer. */
export function refuseMistakes(schema: JsonObject, where: string): void {
  const keys = Object.keys(schema).filter((key) => schema[key] !== undefined && !/^x-/i.test(key));
  const unknown = keys.filter((key) => !RULES.has(key) && !HARMLESS.has(key) && !UNSUPPORTED.includes(key));
  for (const key of unknown) {
    const meant = keywordNear(key);
    if (meant && !(meant in schema))
      throw unusable(key, where, `is not a keyword. Did you mean "${meant}"? ${OWN_KEY}`);
  }
  if (describesContents(schema)) return;
  const checksNothing = where === "#" && !keys.some((key) => RULES.has(key));
  const wrapper = unknown.find((key) => WRAPPERS.includes(key) && isObject(schema[key]));
  if (wrapper) throw unusable(wrapper, where, "is not a keyword. Pass the JSON Schema inside it, and not the wrapper");
  // `title` and `description` are also common names of fields.
  const suspects = checksNothing ? [...unknown, ...keys.filter((key) => ANNOTATIONS.has(key))] : unknown;
  const field = suspects.find((key) => schema[key] !== schema.type && isTyped(schema[key]));
  const ignored =
    field ?? (checksNothing ? (unknown[0] ?? keys.find((key) => /^(\$defs|definitions)$/.test(key))) : "");
  if (ignored) throw unusable(ignored, where, `checks nothing. ${ADVICE}. ${OWN_KEY}`);
}

function describesContents(schema: JsonObject): boolean {
  if (CONTENTS.some((keyword) => schema[keyword] !== undefined)) return true;
  if (schema.type === "array") return schema.items !== undefined || schema.prefixItems !== undefined;
  return schema.type !== "object" && isTypes(schema.type);
}

/** Whether a value is a type's name, a schema, or a list of them, as in `{ age: "number", tags: ["string"] }`. */
function isTyped(value: unknown): boolean {
  return isTypes(value) || (isObject(value) && (isTypes(value.type) || isObject(value.properties)));
}

/** What other validators call a keyword. */
const OTHER_NAMES = new Map([
  ...["min", "minvalue"].map((name) => [name, "minimum"] as const),
  ...["max", "maxvalue"].map((name) => [name, "maximum"] as const),
  ...["regex", "regexp"].map((name) => [name, "pattern"] as const),
  ...["props", "property"].map((name) => [name, "properties"] as const),
  ["unique", "uniqueItems"],
]);

const fold = (key: string): string => key.toLowerCase().replace(/[\s_$-]/g, "");
const sorted = (word: string): string => [...word].sort().join("");

const SPELLINGS = new Map([...RULES, "nullable", "description", "default"].map((keyword) => [fold(keyword), keyword]));

/** The keyword that a key is in another case or spelling, or but for a letter or a swap; if it is long, two letters. */
function keywordNear(key: string): string | undefined {
  const given = fold(key);
  let [nearest, fewest] = [SPELLINGS.get(given) ?? OTHER_NAMES.get(given), 3];
  if (nearest) return nearest;
  for (const [spelling, keyword] of SPELLINGS) {
    if (spelling.length < 4 || spelling[0] !== given[0] || Math.abs(spelling.length - given.length) > 2) continue;
    const edits = editsBetween(given, spelling);
    const isNear = edits === 1 || spelling.length > 8 || sorted(given) === sorted(spelling);
    if (isNear && edits < fewest) [nearest, fewest] = [keyword, edits];
  }
  return nearest;
}
