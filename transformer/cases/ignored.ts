// A file of cases may leave out a field that is not scored, even one that the type requires.
import { isObject, type Place, setOwn } from "../../src/entries/internal.js";

/** Gives each such field a stand-in, so that the type's parser takes the answer. */
export function fillIgnored(json: unknown, place: Place, ignored: readonly string[], field = ""): void {
  if (Array.isArray(json))
    for (const [at, item] of json.entries()) fillIgnored(item, place.item(at), ignored, place.itemField(field, at));
  if (!isObject(json)) return;
  for (const key of new Set([...place.keys, ...Object.keys(json)])) {
    const [inner, innerField] = [place.property(key), place.propertyField(field, key)];
    if (Object.hasOwn(json, key)) fillIgnored(json[key], inner, ignored, innerField);
    else if (place.requires(key) && ignored.includes(innerField)) setOwn(json, key, standIn(inner));
  }
}

function standIn(place: Place): unknown {
  if (place.allows("null")) return null;
  if (place.firstChoice !== undefined) return place.firstChoice;
  if (place.allows("string")) return "";
  if (place.allows("array")) return [];
  if (place.allows("boolean")) return false;
  if (!place.allows("object")) return 0;
  const required = place.keys.filter((key) => place.requires(key));
  return Object.fromEntries(required.map((key) => [key, standIn(place.property(key))]));
}
