import { isObject, type JsonObject, type Place } from "../../src/entries/internal.js";

/** Each `Passage` in an answer's JSON. */
export function* passagesIn(json: unknown, place: Place): Generator<[passage: JsonObject, place: Place]> {
  if (Array.isArray(json)) for (const [at, item] of json.entries()) yield* passagesIn(item, place.item(at));
  if (!isObject(json)) return;
  for (const [key, inner] of Object.entries(json)) yield* passagesIn(inner, place.property(key));
  if (place.isPassage && typeof json.start === "number") yield [json as JsonObject, place];
}
