// The top of a reply's JSON, which models wrap when they should not, and the other way round.
import type { Contract } from "../codec/contract.js";
import { type Decoded, decodeOnce } from "../codec/decode/decode.js";
import { sameValue } from "../codec/decode/equality.js";
import { answerWithout, reportsFailure } from "../codec/decode/failure-key.js";
import { foldKey } from "../codec/decode/keys.js";
import type { Decoder } from "../codec/decode/reader.js";
import type { ReadSettings } from "../codec/decode/scalar-reader.js";
import { type At, describe } from "../codec/decode/walker.js";
import type { Issue } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";

type Read = (decode: Decoder, json: unknown, at: At, settings: ReadSettings) => Decoded;

export const readLeniently: Read = (decode, json, at, settings) => decodeOnce(decode, json, at, settings, true);

/** Keys that say nothing of what they hold. Under any other, such as `rejected`, a value may not be the answer. */
const PLAIN_WRAPPER =
  /^(values?|results?|data|response|answer|output|json|items|list|properties|arguments|parameters)$/;

const ONE_KEY = 'an object with the one key "value"';
const OTHER_KEYS = "other keys beside it, which may be part of the answer";

export function refuse(expected: string, received: string): Decoded {
  return { value: undefined, issues: [{ path: "$", expected, received }], kept: 0 };
}

/** Takes the value in or out of its wrapper, whichever it should have had. */
export function readRoot(contract: Contract, given: unknown, settings: ReadSettings, read: Read): Decoded {
  const { wrapped, decode } = contract;
  const isListOfOne = !wrapped && Array.isArray(given) && given.length === 1;
  const json = isListOfOne ? given[0] : given;
  if (!isObject(json)) return read(decode, json, undefined, settings);
  const echoKey = keyOfEcho(contract, json);
  if (wrapped && json.value !== undefined) return readWrapped(contract, json, settings, read);
  const bare = read(decode, json, undefined, settings);
  // An answer that is valid, and keeps that key, only looks like an echo.
  if (echoKey && !(bare.issues.length === 0 && Object.hasOwn(Object(bare.value), echoKey) && !wrapped)) {
    return readRoot(contract, json[echoKey], settings, read);
  }
  if (bare.issues.length === 0) return bare;
  const inner = contentOfWrapper(contract, json);
  if (inner !== undefined && bare.kept === 0) return read(decode, inner, undefined, settings);
  if (!wrapped || bare.kept > 0) return bare;
  const asOnlyItem = read(decode, json, "value", settings);
  return asOnlyItem.issues.length === 0 ? asOnlyItem : refuse('an object with the key "value"', "an object without it");
}

/** What an object holds, if its only key is a plain one or the type's name. */
export function contentOfWrapper({ name }: Contract, json: JsonObject): unknown {
  const [key = "", other] = Object.keys(json);
  const isWrapper = foldKey(key) === foldKey(name) || PLAIN_WRAPPER.test(foldKey(key));
  return isWrapper && other === undefined ? json[key] : undefined;
}

function readWrapped(contract: Contract, json: JsonObject, settings: ReadSettings, read: Read): Decoded {
  const { decode } = contract;
  const inside = read(decode, json.value, "value", settings);
  const bare = Object.keys(json).length > 1 && readLeniently(decode, json, undefined, settings);
  if (bare && bare.issues.length === 0 && bare.kept > 0) {
    if (inside.issues.length > 0) return read(decode, json, undefined, settings);
    return refuse(ONE_KEY, OTHER_KEYS);
  }
  // Beside an empty list, a list under any key may be the one that was meant.
  const isSecondAnswer = ([key, other]: [string, unknown]): boolean =>
    (PLAIN_WRAPPER.test(foldKey(key).replace(/\d$/, "")) || (Array.isArray(other) && sameValue(json.value, []))) &&
    typeof other === typeof json.value &&
    !sameValue(other ?? json.value, json.value);
  if (bare && inside.issues.length === 0) {
    if (Object.entries(json).some(isSecondAnswer)) return { ...refuse(ONE_KEY, OTHER_KEYS), kept: 1 };
    const key = Object.keys(json).find((key) => reportsFailure(key, json[key]));
    if (key) return { ...refuse(answerWithout(key), `the error ${describe(json[key])} beside it`), kept: 1 };
  }
  const { value, issues, kept, keysRead = Number.NaN } = inside;
  return { value, issues: issues.map(withoutWrapper), kept: kept + 1, keysRead: keysRead + 1 };
}

/** Paths lead through the caller's value, which has no wrapper. */
function withoutWrapper(issue: Issue): Issue {
  return { ...issue, path: issue.path.replace(/^\$\.value\b/, "$") };
}

/** What `JSON.parse` lost is an issue of a value that has no other. */
export function withLoss(contract: Contract, decoded: Decoded, loss: Issue | undefined): Decoded {
  if (!loss || decoded.issues.length > 0) return decoded;
  return { ...decoded, issues: [contract.wrapped ? withoutWrapper(loss) : loss] };
}

/** The key that holds the answer, in a call of the return tool that was written as text, or in the schema sent back filled in. */
function keyOfEcho({ name, parameters }: Contract, json: JsonObject): string | undefined {
  if (json.name !== name && json.type !== "object") return undefined;
  const isDeclared = (key: string): boolean => Object.hasOwn(parameters.properties ?? {}, key);
  const [mark, keys] = json.name === name ? ["name", ["arguments", "parameters"]] : ["type", ["properties"]];
  const key = keys.find((key) => isObject(json[key]) && Object.keys(json[key]).some(isDeclared));
  // A part of the answer beside that key would be lost.
  return Object.keys(json).some((other) => other !== mark && isDeclared(other)) ? undefined : key;
}
