import type { JsonObject } from "../../core/json.js";

const LONE_SURROGATE = /\p{Surrogate}/gu;

/**
 * Replaces each half of a character, as `slice` leaves of an emoji, with U+FFFD. Servers refuse a request that has one.
 * Only what changes is copied.
 */
export function wellFormed<T>(value: T): T {
  if (typeof value === "string") return value.replace(LONE_SURROGATE, "\uFFFD") as T;
  if (typeof value !== "object" || value === null) return value;
  let copy: JsonObject | undefined;
  for (const key of Object.keys(value)) {
    const given = (value as JsonObject)[key];
    const [name, item] = [wellFormed(key), wellFormed(given)];
    if (name === key && Object.is(item, given)) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as JsonObject;
    if (name !== key) delete copy[key];
    copy[name] = item;
  }
  return (copy ?? value) as T;
}

/** The same for a half that is written as an escape, in JSON text that a server will parse. */
export function wellFormedJson(text: string): string {
  return text.replace(/\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi, (whole, half) => (half ? "\uFFFD" : whole));
}
