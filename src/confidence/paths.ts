// The paths that get a confidence, which are the same for both methods.
import { formatPath } from "../codec/decode/walker.js";
import type { Place } from "../codec/place.js";
import type { JsonObject } from "../core/json.js";

/** What a key adds to a path, such as `.price` or `[2]`. */
export const stepTo = (key: string | number): string => formatPath([key]).slice(1);

/** The optional properties that an object leaves out. Each was a choice, so it has a path too. */
export function absentKeys(object: JsonObject, place: Place): string[] {
  const isAbsent = (key: string): boolean => !Object.hasOwn(object, key);
  if (!place.keys.some(isAbsent) || place.isPassage) return [];
  return (place.fitting([object]) ?? place).keys.filter(isAbsent);
}
