// Writes examples with their quotes in the order of the text. A model can then go through a text from its start, and
// need not guess a first key before it has found a value.
import { parsed } from "../codec/decode/json-text.js";
import { isObject, type JsonSchema } from "../core/json.js";
import type { Message } from "../core/messages.js";
import { MemberRules } from "../schema/grammar-members.js";
import { resolve } from "../schema/keywords.js";
import { QUOTED, type QuotedSchema } from "../schema/quoted.js";

/** Only for a model that is held to declaim's own grammar, as any other wants the declared order. */
export function inTextOrder(messages: readonly Message[], root: JsonSchema): Message[] {
  return messages.map((message, at) => {
    const asked = messages[at - 1];
    if (message.role !== "assistant" || asked?.role !== "user" || typeof asked.content !== "string") return message;
    const json = exactJson(message.content);
    if (json === undefined) return message;
    return { ...message, content: JSON.stringify(reorder(json, root, root, asked.content)) };
  });
}

/** The value, if writing it again gives this very text. A long number would lose digits. */
function exactJson(text: string): unknown {
  const json = parsed(text)?.json;
  return JSON.stringify(json) === text ? json : undefined;
}

function reorder(json: unknown, given: unknown, root: JsonSchema, text: string): unknown {
  if (!isObject(given)) return json;
  const schema = withoutNull(given, root);
  if (Array.isArray(json)) return json.map((item) => reorder(item, schema.items, root, text));
  if (!isObject(json) || !schema.properties) return json;
  const { properties } = schema;
  const keys = runsOf(schema, root).flatMap((run) => {
    const present = run.filter((key) => Object.hasOwn(json, key));
    // From the end, as a prompt's own words mostly come before the text.
    return present.sort((a, b) => text.lastIndexOf(String(json[a])) - text.lastIndexOf(String(json[b])));
  });
  const withFreeKeys = [...new Set([...keys, ...Object.keys(json)])];
  return Object.fromEntries(withFreeKeys.map((key) => [key, reorder(json[key], properties[key], root, text)]));
}

function withoutNull(given: JsonSchema, root: JsonSchema): QuotedSchema {
  const schema = resolve(given, root);
  const [only, other] = schema.anyOf?.filter(({ type }) => type !== "null") ?? [];
  return only && !other ? resolve(only, root) : schema;
}

/** An object's keys, in runs within which they can move: optional quotes that are neighbours in one group of the grammar. */
function runsOf({ properties = {}, required = [] }: JsonSchema, root: JsonSchema): string[][] {
  const members = Object.keys(properties).map((key) => ({ rule: key, isRequired: required.includes(key) }));
  const canMove = (key: string): boolean =>
    !required.includes(key) && QUOTED in withoutNull(properties[key] as JsonSchema, root);
  return new MemberRules(String).groupsOf(members).flatMap((group) => {
    const runs: string[][] = [];
    for (const { rule: key } of group) {
      const last = runs.at(-1);
      if (last && canMove(last[0] as string) && canMove(key)) last.push(key);
      else runs.push([key]);
    }
    return runs;
  });
}
