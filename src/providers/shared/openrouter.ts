import type { JsonObject } from "../../core/json.js";

/** For a small endpoint, OpenRouter drops the middle of a long prompt. This switches that off, unless the user set it. */
export function compressionOff(given: JsonObject = {}): JsonObject {
  const plugins = [given.plugins ?? []].flat() as { id?: string }[];
  const id = "context-compression";
  // "middle-out" is its older name.
  const isSet = String(given.transforms).includes("middle-out") || plugins.some((plugin) => plugin.id === id);
  return isSet ? {} : { plugins: [...plugins, { id, enabled: false }] };
}
