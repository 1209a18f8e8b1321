import type { Contract } from "../codec/contract.js";
import { numberFrom } from "../codec/decode/coerce.js";
import { asLimitError, type Decoded, decodeJson } from "../codec/decode/decode.js";
import { sameValue } from "../codec/decode/equality.js";
import { lossIn, type ParsedJson, parsed, readJson } from "../codec/decode/json-text.js";
import type { ReadSettings } from "../codec/decode/scalar-reader.js";
import { describe } from "../codec/decode/walker.js";
import { LimitError, ParseError, SetupError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { findCandidates } from "./candidates.js";
import { chooseAnswer } from "./choose.js";
import { labelledAnswers } from "./prose.js";
import { readRoot, refuse, withLoss } from "./root.js";

export type Prose = "send-back" | "ignore";

export interface ParseSettings extends ReadSettings {
  maxLength: number;
  prose?: Prose;
}

export function checkProse(prose: Prose | undefined): void {
  if (prose === undefined || prose === "send-back" || prose === "ignore") return;
  throw new SetupError(`The option prose must be "send-back" or "ignore", not ${prose}.`);
}

/** The one value that a reply gives. */
export function parseReply(contract: Contract, text: string, settings: ParseSettings): unknown {
  if (text.length > settings.maxLength) throw new LimitError("maxLength", settings.maxLength);
  // Not a spread, which would cost as much as decoding a small reply.
  const { form, maxDepth, choices, refusesUnknownKeys } = settings;
  let decoded: Decoded;
  try {
    decoded = readText(contract, text, { form, maxDepth, choices, refusesUnknownKeys, source: text });
    if (settings.wasAccepted && decoded.issues.length > 0) decoded = readText(contract, text, settings);
  } catch (error) {
    throw asLimitError(error, settings.maxDepth);
  }
  if (decoded.issues.length > 0) throw new ParseError(decoded.issues, text);
  return decoded.value;
}

function readText(contract: Contract, text: string, settings: ReadSettings): Decoded {
  const plain = parsed(text);
  const clean = plain ?? encodedTwice(text);
  if (!clean) return readUntidy(contract, text, settings);
  const { json } = clean;
  const inner = typeof json === "string" && contract.wrapped ? readJson(json) : undefined;
  const root = isObject(inner?.json) && "value" in inner.json ? inner : clean;
  const decoded = readRoot(contract, root.json, settings, decodeJson);
  if (decoded.issues.length === 0) {
    const loss = root === plain ? lossIn(text, json, decoded.keysRead) : root.loss;
    return withLoss(contract, decoded, loss, settings);
  }
  if (typeof json === "string" && /^\s*["`{[]/.test(json)) return readText(contract, json, settings);
  // JSON.parse has no limit of its own, and past it the cause to name is the depth.
  findCandidates(text, settings.maxDepth);
  return decoded;
}

/** JSON in a string that is in a fence, or that has lost its outer quotes: `{\"name\": \"Ada\"}`. */
function encodedTwice(text: string): ParsedJson | undefined {
  const bare = unfenced(text);
  if (bare.startsWith('"')) return readJson(bare);
  const inner = /^(?:[{[ ]|\\[nrt]){1,100}\\"/.test(bare) ? parsed(`"${bare}"`) : undefined;
  return inner && readJson(String(inner.json));
}

function unfenced(text: string): string {
  return text
    .trim()
    .replace(/^```\w*\r?\n([\s\S]*)```$/, "$1")
    .trim();
}

function readUntidy(contract: Contract, text: string, settings: ReadSettings): Decoded {
  const found = findCandidates(text, settings.maxDepth);
  if ("problem" in found) return refuse("complete, valid JSON", found.problem);
  const answer = chooseAnswer(contract, found.candidates, settings);
  if (!answer && found.prose !== text && found.prose.trim() === "") {
    return refuse("an answer after the reasoning", "nothing");
  }
  const decoded = answer ?? readBareScalar(contract, found.prose, settings);
  if (!contract.wrapped || settings.wasAccepted || (answer && answer.issues.length > 0)) return decoded;
  const { words, endsReply } = labelledAnswers(found.prose);
  const labelled = words.map((word) => readWord(contract, word, settings, true));
  // Beside JSON, a label with no value of the type is prose.
  const all = decoded.issues.length === 0 ? [decoded, ...labelled.filter((one) => one?.issues.length === 0)] : labelled;
  const last = decoded.issues.length === 0 ? decoded : endsReply && labelled.at(-1);
  if (!last || last.issues.length > 0) return decoded;
  return all.every((one) => sameValue(one?.value, last.value)) ? last : refuse("one answer", "different answers");
}

/** A reply that is only a number, a boolean, a quoted string or an enum's value, perhaps in a fence, a tag or bold. */
function readBareScalar(contract: Contract, prose: string, settings: ReadSettings): Decoded {
  const text = unfenced(unfenced(prose).replace(/^<(answer|result|output|response|value)>([^<]*)<\/\1>$/i, "$2"));
  return readWord(contract, text, settings) ?? refuse("a JSON object", text ? describe(text) : "an empty reply");
}

function readWord(contract: Contract, text: string, settings: ReadSettings, isInProse = false): Decoded | undefined {
  const values = contract.parameters.properties?.value?.enum;
  const word = values?.includes(text) ? text : text.replace(/^(\*\*|`|')(.{1,200})\1\.?$|^(.{0,200}\p{L})\.$/u, "$2$3");
  const bare = readJson(word) ?? (values || /^(true|false)$/i.test(word) ? { json: word } : undefined);
  if (!bare) return undefined;
  // In prose, `1.500` may be fifteen hundred, and `[1]` a citation.
  const isUnclear = typeof bare.json === "number" ? numberFrom(word) === undefined : typeof bare.json === "object";
  if (isInProse && isUnclear) return undefined;
  return withLoss(contract, readRoot(contract, bare.json, settings, decodeJson), bare.loss, settings);
}
