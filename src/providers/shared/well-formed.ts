/// <reference lib="es2024.string" />
import type { JsonObject } from "../../core/json.js";

const checked = new WeakSet<object>();

/**
 * Replaces each half of a character, as `slice` leaves of an emoji, with U+FFFD. Servers refuse a request that has one.
 * Only what changes is copied.
 */
export function wellFormed<T>(value: T): T {
  if (typeof value === "string") return value.toWellFormed() as T;
  if (typeof value !== "object" || value === null || checked.has(value)) return value;
  let copy: JsonObject | undefined;
  for (const key in value) {
    const name = key.toWellFormed();
    const item = wellFormed(value[key]);
    if (name === key && Object.is(item, value[key])) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as JsonObject;
    if (name !== key) delete copy[key];
    copy[name] = item;
  }
  return (copy ?? value) as T;
}

/** For a value that never changes, such as a schema: `wellFormed` will skip the result. */
export function wellFormedOnce<T extends object>(value: T): T {
  const result = wellFormed(value);
  checked.add(result);
  return result;
}

/** The same for a half that is written as an escape, in JSON text that a server will parse. */
export function wellFormedJson(text: string): string {
  return text.replace(/\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi, (whole, half) => (half ? "\uFFFD" : whole));
}
