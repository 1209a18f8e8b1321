import { type ParsedJson, parsed, readJson } from "../codec/decode/json-text.js";
import { describe } from "../codec/decode/walker.js";
import type { Token } from "./tokens.js";

export type Repaired = ParsedJson | { problem: string };

const BARE_KEY = /^[\p{L}\p{N}_$][\p{L}\p{N}_$-]*$/u;

/** Prints the tokens as JSON, with quotes around every key and a comma wherever one belongs. Nothing else is fixed. */
export function repair(tokens: Token[]): Repaired {
  let printed = "";
  let followsValue = false;
  let followsComma = false;
  for (const [index, { kind, text, startsLine }] of tokens.entries()) {
    const isKey = tokens[index + 1]?.kind === ":";
    const isText = kind === "string" || kind === "word";
    const closes = kind === "}" || kind === "]";
    if (kind === "word" && !(isKey ? BARE_KEY.test(text) : parsed(text))) {
      return { problem: `${describe(text)} with no quotes, which is not a JSON value` };
    }
    if (kind === ",") {
      if (!followsValue || followsComma) return { problem: "a comma with no value before it" };
      followsComma = true;
      continue;
    }
    // `1 000` may be one number, and `5 years: 3` one key.
    if ((kind === "word" || (isText && !isKey)) && !startsLine && followsValue && !followsComma) {
      return { problem: "two values with no comma between them" };
    }
    if (followsValue && !closes) printed += ",";
    printed += kind === "string" || (isText && isKey) ? `"${text}"` : text;
    followsValue = closes || (isText && !isKey);
    followsComma = false;
  }
  return readJson(printed) ?? { problem: "JSON with a key, a colon or a value missing" };
}
