// An answer that is a bare number, boolean, quoted string or enum value, with no JSON object around it.
import type { Contract } from "../codec/contract.js";
import { numberFrom } from "../codec/decode/coerce.js";
import { type Decoded, decodeJson } from "../codec/decode/decode.js";
import { sameValue } from "../codec/decode/equality.js";
import { readJson } from "../codec/decode/json-text.js";
import type { ReadSettings } from "../codec/decode/scalar-reader.js";
import { isValid } from "./choose.js";
import { wordsIn } from "./prose.js";
import { readRoot, refuse, withLoss } from "./root.js";

/** A value, and the text on each side of it. */
interface Scalar {
  decoded: Decoded;
  before: string;
  after: string;
}

/** A line of its own, or the end of one after a colon. That of `1:30` is part of the value. */
const LINE_END = /(?<=^|:)(?!(?<=\d:)\d)[^\n:]{1,200}$/gm;

/** Emphasis around a value. Inside it, as in `2*3`, the same marks mean something. */
const EMPHASIS = /^(?:[\s*`]|__)+|(?:[*`]|__)+(?=\.?\s*$)/g;

export function unfenced(text: string): string {
  return text
    .trim()
    .replace(/^(```\w*)\r?\n([\s\S]*)```$/, (all, fence, inner) => (wordsIn(fence, "between") ? all : inner))
    .trim();
}

/** The whole text as a value, perhaps in a fence, a tag or bold; or else the one value that its lines give. */
export function findScalar(contract: Contract, text: string, settings: ReadSettings): Scalar | undefined {
  const bare = unfenced(unfenced(text).replace(/^<(answer|result|output|response|value)>([^<]*)<\/\1>$/i, "$2"));
  const whole = readWord(contract, bare, settings, false);
  const lines = !contract.wrapped || (whole && isValid(whole)) ? [] : [...text.matchAll(LINE_END)];
  const values = lines.flatMap(({ 0: line, index }) => {
    const word = line
      .replace(EMPHASIS, "")
      .trim()
      .replace(/(?<=\d)\.$/, "");
    const decoded = line === bare ? undefined : readWord(contract, word, settings, true);
    return decoded && isValid(decoded) ? { decoded, start: index, end: index + line.length } : [];
  });
  const last = values.at(-1);
  if (!last) return whole && { decoded: whole, before: "", after: "" };
  const agree = values.every(({ decoded }) => sameValue(decoded.value, last.decoded.value));
  const decoded = agree ? last.decoded : refuse("one answer", "different answers");
  return { decoded, before: text.slice(0, last.start), after: text.slice(last.end) };
}

function readWord(contract: Contract, text: string, settings: ReadSettings, isInProse: boolean): Decoded | undefined {
  const values = contract.parameters.properties?.value?.enum;
  const word = values?.includes(text) ? text : text.replace(/^(\*\*|`|')(.{1,200})\1\.?$|^(.{0,200}\p{L})\.$/u, "$2$3");
  // Only text that looks like JSON is parsed, as a failure of JSON.parse is slow.
  const json = /^(?:".*"|-?[\d.e+-]+|true|false|null)$/is.test(word) ? readJson(word) : undefined;
  const bare = json ?? (values || /^(true|false)$/i.test(word) ? { json: word } : undefined);
  // In prose, `1.500` may be fifteen hundred.
  if (!bare || (isInProse && typeof bare.json === "number" && numberFrom(word) === undefined)) return undefined;
  return withLoss(contract, readRoot(contract, bare.json, settings, decodeJson), bare.loss);
}
