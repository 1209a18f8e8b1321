// Claude refuses a tool with a parameter such as `país`, so that travels under another name.
import { parsed } from "../../codec/decode/json-text.js";
import type { JsonSchema } from "../../core/json.js";

const ACCEPTED = /^[\w.-]{1,64}$/;

/** For each parameter that would be refused, the name to send. */
export function wireNames({ properties = {} }: JsonSchema): Map<string, string> {
  const used = new Set(Object.keys(properties));
  const names = new Map<string, string>();
  for (const key of Object.keys(properties).filter((key) => !ACCEPTED.test(key))) {
    const plain = key
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/[^\w.-]+/g, "_")
      .slice(0, 58);
    // A name of digits alone would move to the front of its object.
    const stem = /[a-z]/i.test(plain) ? plain : `field${plain.replace(/^_$/, "")}`;
    let name = stem;
    for (let count = 2; used.has(name); count++) name = `${stem}_${count}`;
    used.add(name);
    names.set(key, name);
  }
  return names;
}

export function renameParameters(schema: JsonSchema, names: Map<string, string>): JsonSchema {
  const root = withRootAsDefinition(schema);
  const fields = Object.entries(root.properties ?? {}).map(([key, property]) => {
    const description = [`Stands for ${JSON.stringify(key)}.`, property.description].filter(Boolean).join("\n");
    return names.has(key) ? [names.get(key), { ...property, description }] : [key, property];
  });
  const required = root.required?.map((key) => names.get(key) ?? key);
  return { ...root, properties: Object.fromEntries(fields), required };
}

/** Only the top level is renamed, so a recursive type must refer to a copy with the declared names. */
function withRootAsDefinition(schema: JsonSchema): JsonSchema {
  let name = "Root";
  while (schema.$defs?.[name]) name += "0";
  const text = JSON.stringify(schema);
  const moved = text.replaceAll('"$ref":"#"', `"$ref":"#/$defs/${name}"`);
  if (moved === text) return schema;
  const { $defs, ...root }: JsonSchema = JSON.parse(moved);
  return { ...root, $defs: { ...$defs, [name]: root } };
}

/** Renames the top-level keys in the JSON text of one object, which it may be given in pieces. */
export function keyRenamer(names: Map<string, string>): (text: string) => string {
  let depth = 0;
  let expectsKey = false;
  let isInString = false;
  let isEscaped = false;
  /** A key's JSON text, held back until it ends. */
  let key = "";
  return (text) => {
    let renamed = "";
    for (const character of text) {
      if (key || (expectsKey && character === '"')) key += character;
      else renamed += character;
      if (character === '"' && !isEscaped) {
        isInString = !isInString;
        expectsKey = false;
      }
      isEscaped = isInString && !isEscaped && character === "\\";
      if (isInString) continue;
      if (key) renamed += renameKey(key, names);
      key = "";
      if ("{[".includes(character)) depth++;
      if ("}]".includes(character)) depth--;
      if ("{,".includes(character)) expectsKey = depth === 1;
    }
    return renamed;
  };
}

function renameKey(json: string, names: Map<string, string>): string {
  const name = names.get(parsed(json)?.json as string);
  return name === undefined ? json : JSON.stringify(name);
}
