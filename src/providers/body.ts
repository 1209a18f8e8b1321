import { isObject, type JsonObject } from "../json.js";
import type { Attachment } from "../messages.js";

/** Adds the user's fields. A group of settings is merged, so that `text.verbosity` doesn't displace `text.format`. */
export function withProviderOptions(body: JsonObject, options: JsonObject | undefined): JsonObject {
  if (!options) return body;
  const merged = { ...body, ...options };
  for (const [key, given] of Object.entries(options)) {
    const own = body[key];
    if (isObject(own) && isObject(given) && !("type" in given)) merged[key] = { ...own, ...given };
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
  try {
    const value: unknown = JSON.parse(text || "{}");
    if (isObject(value)) return value;
  } catch {
    // Shown as text below.
  }
  return { invalid_json: text };
}

/** An id that the provider takes: the given one if it fits, else nine letters and digits that depend only on it. */
export function fitId(id: string, pattern: RegExp): string {
  if (pattern.test(id)) return id;
  let hash = 0xcbf29ce484222325n;
  for (let at = 0; at < id.length; at++) hash = BigInt.asUintN(64, (hash ^ BigInt(id.charCodeAt(at))) * 0x100000001b3n);
  return hash.toString(36).padStart(9, "0").slice(-9);
}
