import { parsed } from "../../codec/decode/json-text.js";
import { isObject, type JsonObject } from "../../core/json.js";
import type { Attachment } from "../../core/messages.js";
import type { ModelRequest, SentSchema } from "../../core/model.js";

/** Lists that the user's entries are added to: a search tool must not displace the stub's own tools. */
const JOINED_LISTS = ["tools", "include"];

/** Adds the user's fields. A group of settings is merged, so that `text.verbosity` doesn't displace `text.format`. */
export function withProviderOptions(body: JsonObject, options: JsonObject | undefined): JsonObject {
  if (!options) return body;
  const merged = { ...body, ...options };
  for (const [key, given] of Object.entries(options)) {
    const own = body[key];
    if (isObject(own) && isObject(given) && !("type" in given)) merged[key] = { ...own, ...given };
    if (JOINED_LISTS.includes(key) && Array.isArray(own) && Array.isArray(given)) {
      merged[key] = [...new Set([...own, ...given])];
    }
  }
  return merged;
}

export function urlOf(attachment: Attachment): string {
  return "url" in attachment ? attachment.url : `data:${attachment.mediaType};base64,${attachment.data}`;
}

/** An attachment given as a data URL, as its bytes. */
export function inlined(attachment: Attachment): Attachment {
  if (!("url" in attachment)) return attachment;
  const [head, mediaType] = /^data:([^;,]+)[^,]*;base64,/.exec(attachment.url) ?? [];
  return head && mediaType ? { type: attachment.type, mediaType, data: attachment.url.slice(head.length) } : attachment;
}

/** For APIs that take a past call's arguments as an object, though a model may have written anything. */
export function argumentsObject(text: string): JsonObject {
  const json = parsed(text || "{}")?.json;
  return isObject(json) ? json : { invalid_json: text };
}

/** For APIs that take a schema for the reply only if they can enforce it. */
export function schemaInWords({ description, parameters }: SentSchema): string {
  const instruction = `Answer with one JSON object, and nothing else, that fits this JSON Schema:\n${JSON.stringify(parameters)}`;
  return description ? `${instruction}\n${description}` : instruction;
}

export function searchOf({ tools }: ModelRequest): SentSchema["search"] {
  return tools.find(({ search }) => search)?.search;
}

export function wantsText({ serialize, format, expectsJson }: ModelRequest): boolean {
  return !serialize && !format && !expectsJson;
}
