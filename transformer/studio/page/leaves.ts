// Reads what was typed or picked in one control. Constraints are left to the stub's generated decoder.
import {
  asUnicodeEscape,
  fromBase64,
  isObject,
  isRounded,
  type Json,
  mediaTypeOf,
  readJson,
} from "../../../src/entries/internal-browser.js";
import type { FormType, Syntax } from "../form-types.js";

/** With `expected` it has a problem, and `value` is only the nearest that JSON can show. */
export interface Leaf {
  value: Json;
  expected?: string;
}

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const DATE_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:[\d.]+)? ?(Z|UTC|[+-]\d\d:?\d\d)$/i;
const EXACT_NUMBER = "a number of at most 15 significant digits, as this one would be rounded";

export function readText(syntax: Syntax, text: string): Leaf {
  const trimmed = text.trim();
  const refuse = (expected: string): Leaf => ({ value: text, expected });
  switch (syntax) {
    case "string":
      return { value: text };
    case "number":
      if (!NUMBER.test(trimmed)) return refuse("a number");
      return isRounded(trimmed) ? refuse(EXACT_NUMBER) : { value: Number(trimmed) };
    case "bigint":
      return /^[+-]?\d+$/.test(trimmed) ? { value: String(BigInt(trimmed)) } : refuse("an integer");
    case "date":
      return DATE_TIME.test(trimmed)
        ? { value: trimmed }
        : refuse("a date and time with its zone, such as 2026-01-31T09:30:00Z");
    case "url":
      return URL.canParse(trimmed) ? { value: trimmed } : refuse("an absolute URL");
    case "json":
      return readJsonText(text);
  }
}

function readJsonText(text: string): Leaf {
  try {
    const value: Json = JSON.parse(text);
    // In a model's reply `\neq` may be LaTeX. Here it is a line break, as JSON says.
    const { loss } = readJson(text.replace(/\\[\\bfnrt]/g, (one) => asUnicodeEscape(JSON.parse(`"${one}"`)))) ?? {};
    return loss ? { value: text, expected: `${loss.expected}, but ${loss.path} has ${loss.received}` } : { value };
  } catch (error) {
    return { value: text, expected: `JSON: ${(error as Error).message}` };
  }
}

/** JSON doesn't say which member was picked. A string that spells a date or a URL is decoded as one, which may respell it. */
export function readMember(members: FormType[], picked: number, value: Json): Leaf {
  const syntaxes = members.map((member) => member.kind === "text" && member.syntax);
  if (syntaxes[picked] !== "string" || typeof value !== "string") return { value };
  const spellings = {
    date: DATE_TIME.test(value) && new Date(value).toJSON(),
    url: /^https?:\/\/\S+$/.test(value) && URL.canParse(value) && new URL(value).href,
  };
  const [syntax, spelling] =
    Object.entries(spellings).find(([one, text]) => text && text !== value && syntaxes.includes(one as Syntax)) ?? [];
  const other = members[syntaxes.indexOf(syntax as Syntax)]?.label;
  return { value, expected: other && `other text, as this would be sent as the ${other} ${spelling}` };
}

/** `data` is in base64. An attachment's format is known by its first bytes, whatever its name says. */
export function readFile(data: string, isAttachment: boolean): Leaf {
  if (!isAttachment) return { value: data };
  const mediaType = mediaTypeOf(fromBase64(data.slice(0, 16)) ?? new Uint8Array());
  if (!mediaType) return { value: data, expected: "a PNG, JPEG, GIF or WebP image, or a PDF" };
  return { value: { type: mediaType === "application/pdf" ? "pdf" : "image", mediaType, data } };
}

/** The base64 of a value that looks like bytes or an attachment. */
export function dataOf(value: Json | undefined): string | undefined {
  const data = isObject(value) ? value.data : value;
  // Decoding all of a large file would hold up each keystroke.
  return typeof data === "string" && data.length % 4 === 0 && fromBase64(data.slice(0, 4096)) ? data : undefined;
}

/** The text for a value in a box. A value of another type is written as JSON, so that `"42"` and `42` differ. */
export function textOf(syntax: Syntax, value: Json): string {
  const isPlain = typeof value === "string" && syntax !== "number" && syntax !== "json";
  return isPlain ? value : JSON.stringify(value, undefined, 2);
}
