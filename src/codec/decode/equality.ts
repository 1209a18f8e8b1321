import { isBuiltIn, tagOf } from "../../core/built-ins.js";

export function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  // Not a comparison with `Object.prototype`, of which each realm has its own.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** What an object holds, as pairs. */
function contents(value: object): [unknown, unknown][] {
  if (isBuiltIn(value, Map) || isBuiltIn(value, Set)) return [...value.entries()];
  if (isBuiltIn(value, Date) || isBuiltIn(value, URL)) return [["", value.toJSON()]];
  const entries = Object.entries(value);
  return Array.isArray(value) || ArrayBuffer.isView(value) ? entries : entries.sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Built-in classes go by their names, as each realm has its own. */
function classOf(value: object): unknown {
  if (isPlain(value)) return "Object";
  return tagOf(value) === "Object" ? Object.getPrototypeOf(value) : value.constructor?.name;
}

export function sameValue(first: unknown, second: unknown): boolean {
  if (first === second) return true;
  if (typeof first !== "object" || typeof second !== "object" || first === null || second === null) return false;
  if (classOf(first) !== classOf(second)) return false;
  const [ours, theirs] = [contents(first), contents(second)];
  return (
    ours.length === theirs.length &&
    ours.every(([key, value], index) => sameValue(key, theirs[index]?.[0]) && sameValue(value, theirs[index]?.[1]))
  );
}

let opaqueObjects = 0;

/** Equal values give equal text, so that duplicates are found in linear time. */
export function fingerprint(value: unknown, ancestors: unknown[] = []): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return `${typeof value}:${String(value)}`;
  if (ancestors.includes(value)) return "cycle";
  const pairs = contents(value);
  // An instance that shows nothing of its state cannot be said to equal another.
  if (pairs.length === 0 && !isPlain(value) && !(Symbol.iterator in value)) return `opaque:${opaqueObjects++}`;
  ancestors.push(value);
  const inside = pairs.map(([key, item]) => `${fingerprint(key, ancestors)}=${fingerprint(item, ancestors)}`);
  ancestors.pop();
  return `${Array.isArray(value) ? "list" : ""}(${inside.join()})`;
}
