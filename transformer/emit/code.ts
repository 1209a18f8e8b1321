// Pieces of JavaScript. Whatever comes from a user's text goes through these, so that it stays text.

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export function quote(value: unknown): string {
  if (typeof value === "string" && IDENTIFIER.test(value)) return `"${value}"`;
  // These two end a line for some tools, though not for JSON.
  return JSON.stringify(value).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

export function member(object: string, key: string, isOptional = false): string {
  if (IDENTIFIER.test(key)) return `${object}${isOptional ? "?." : "."}${key}`;
  return `${object}${isOptional ? "?." : ""}[${quote(key)}]`;
}

function propertyKey(key: string): string {
  // Any other way of writing this key sets the prototype.
  if (key === "__proto__") return `[${quote(key)}]`;
  return IDENTIFIER.test(key) ? key : quote(key);
}

/** Whether every object seems to have this key. */
export function isInherited(key: string): boolean {
  return key in Object.prototype;
}

export function indent(code: string): string {
  return `  ${code.replaceAll("\n", "\n  ")}`;
}

export function block(lines: readonly string[]): string {
  return `{\n${indent(lines.join("\n"))}\n}`;
}

const WIDTH = 90;

function enclose(open: string, items: readonly string[], close: string, space: string): string {
  if (items.length === 0) return open + close;
  const isShort = items.reduce((length, item) => length + item.length + 2, 0) <= WIDTH;
  if (isShort && !items.some((item) => item.includes("\n"))) return open + space + items.join(", ") + space + close;
  return `${open}\n${indent(items.join(",\n"))},\n${close}`;
}

export function list(items: readonly string[]): string {
  return enclose("[", items, "]", "");
}

/** An object literal of those entries whose code is given. */
export function objectOf(entries: Iterable<readonly [key: string, code: string | undefined | false]>): string {
  const items: string[] = [];
  for (const [key, code] of entries) if (code) items.push(`${propertyKey(key)}: ${code}`);
  return enclose("{", items, "}", " ");
}

export function literal(json: unknown): string {
  if (Array.isArray(json)) return list(json.map(literal));
  if (typeof json !== "object" || json === null) return quote(json);
  return objectOf(Object.entries(json).map(([key, value]) => [key, value !== undefined && literal(value)]));
}

/** A word as a part of a name. */
export function pascal(word: string): string {
  return word.replace(/(?:[^A-Za-z\d]+|^)([A-Za-z\d]?)/g, (_, letter: string) => letter.toUpperCase()).slice(0, 48);
}
