import { findInJson } from "../../codec/decode/json-text.js";

const MAY_BE_ROUNDED = /\d{16}|\d[eE]\+?\d{3}/;

/**
 * For arguments that arrive as an object inside a response: returns the response parsed, and a `stringify` for its
 * parts that keeps each number as it was written. Otherwise a long integer would be rounded before it is validated.
 */
export function parseExactly<Body>(source: string, parsed: Body): [Body, (part: unknown) => string] {
  if (!MAY_BE_ROUNDED.test(source)) return [parsed, JSON.stringify];
  const mark = `number${Math.random().toString(36).slice(2)}:`;
  let [marked, end] = ["", 0];
  findInJson(source, (token, index) => {
    if (token[0] === '"' || !MAY_BE_ROUNDED.test(token)) return;
    marked += `${source.slice(end, index)}"${mark}${token}"`;
    end = index + token.length;
  });
  marked += source.slice(end);
  return [JSON.parse(marked), (part) => JSON.stringify(part).replace(new RegExp(`"${mark}([^"]*)"`, "g"), "$1")];
}
