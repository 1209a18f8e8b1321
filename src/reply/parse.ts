import type { Contract } from "../contract.js";
import { foldKey } from "../decode/coerce.js";
import { type Decoded, decodeJson, decodeOnce } from "../decode/decode.js";
import { fingerprint } from "../decode/equality.js";
import type { ReadSettings } from "../decode/scalar-reader.js";
import { describe } from "../decode/walker.js";
import { Writer } from "../encode/writer.js";
import { type Issue, LimitError, ParseError } from "../errors.js";
import { isObject } from "../json.js";
import { type Candidate, findCandidates, parsed } from "./candidates.js";

export interface ParseSettings extends ReadSettings {
  maxLength: number;
}

/** The one value that a reply gives. */
export function parseReply(contract: Contract, text: string, settings: ParseSettings): unknown {
  if (text.length > settings.maxLength) throw new LimitError("maxLength", settings.maxLength);
  const clean = parsed(text);
  const { value, issues } = clean ? readClean(contract, clean.json, settings) : readUntidy(contract, text, settings);
  if (issues.length === 0) return value;
  // JSON.parse has no limit of its own, and past it the cause to name is the depth.
  if (clean) findCandidates(text, settings.maxDepth + 1);
  throw new ParseError(issues, text);
}

function refuse(expected: string, received: string): Decoded {
  return { value: undefined, issues: [{ path: "$", expected, received }], kept: 0 };
}

function readClean(contract: Contract, json: unknown, settings: ReadSettings): Decoded {
  const inner = typeof json === "string" ? parsed(json)?.json : undefined;
  const isDoubleEncoded = contract.wrapped && isObject(inner) && "value" in inner;
  return readRoot(contract, isDoubleEncoded ? inner : json, settings, decodeJson);
}

/** Takes the value in or out of its wrapper, whichever it should have had. */
function readRoot(contract: Contract, json: unknown, settings: ReadSettings, read: typeof decodeJson): Decoded {
  const { wrapped, decode, name } = contract;
  if (!isObject(json)) return read(decode, json, undefined, settings);
  if (wrapped && json.value !== undefined) {
    const inside = read(decode, json.value, "value", settings);
    const bare = inside.issues.length > 0 && Object.keys(json).length > 1 && read(decode, json, undefined, settings);
    return bare && bare.issues.length === 0
      ? bare
      : { ...inside, issues: inside.issues.map(unwrapPath), kept: inside.kept + 1 };
  }
  const bare = read(decode, json, undefined, settings);
  if (bare.issues.length === 0) return bare;
  const [key = "", other] = Object.keys(json);
  const isWrapper = other === undefined && bare.kept === 0 && ["value", foldKey(name)].includes(foldKey(key));
  if (isWrapper) return read(decode, json[key], undefined, settings);
  return wrapped && bare.kept === 0 ? refuse('an object with the key "value"', "an object without it") : bare;
}

/** Paths lead through the caller's value, which has no wrapper. */
function unwrapPath(issue: Issue): Issue {
  return { ...issue, path: issue.path.replace(/^\$\.value/, "$") };
}

function readUntidy(contract: Contract, text: string, settings: ReadSettings): Decoded {
  const found = findCandidates(text, settings.maxDepth + 1);
  if ("problem" in found) return refuse("complete, valid JSON", found.problem);
  const readings = found.candidates.map((candidate) => readCandidate(contract, candidate, settings));
  const answers = readings.filter(({ isAnswer }) => isAnswer);
  const [first] = answers;
  if (!first)
    return readings.findLast(({ issues }) => issues.length > 0) ?? readBareScalar(contract, found.prose, settings);
  // An invalid answer beside a valid one may be its correction.
  const invalid = answers.findLast(({ issues }) => issues.length > 0);
  if (invalid || answers.length === 1) return invalid ?? first;
  const written = ({ value }: Decoded): string =>
    fingerprint(contract.encode(value, new Writer(settings.form, settings.maxDepth), undefined) ?? value);
  const distinct = new Set(answers.map(written)).size;
  return distinct === 1 ? first : refuse("one answer", `${distinct} different answers`);
}

/** Reads a candidate, and says whether it is an attempt at the answer, or some other JSON in the prose. */
function readCandidate(
  contract: Contract,
  candidate: Candidate,
  settings: ReadSettings,
): Decoded & { isAnswer: boolean } {
  const keys = Object.keys(contract.parameters.properties ?? {}).map(foldKey);
  const isBareList = contract.wrapped && candidate.source.startsWith("[") && candidate.standsAlone;
  if ("problem" in candidate) {
    const quotedKeys = [...candidate.source.matchAll(/["'“]([^"'“”\n]{1,100})["'”]\s*:/g)];
    const isAnswer = isBareList || quotedKeys.some(([, key = ""]) => contract.wrapped || keys.includes(foldKey(key)));
    return { ...refuse("valid JSON", candidate.problem), isAnswer };
  }
  const { json } = candidate;
  if (!isObject(json) && !isBareList) return { ...refuse("a JSON object", describe(json)), isAnswer: false };
  const counted = readRoot(contract, json, settings, (...args) => decodeOnce(...args, true));
  const decoded = counted.issues.length === 0 ? readRoot(contract, json, settings, decodeJson) : counted;
  if (!isObject(json)) return { ...decoded, isAnswer: true };
  const given = Object.keys(json);
  if (decoded.issues.length === 0) {
    const isAnswer = counted.kept > 0 || (given.length === 0 && candidate.standsAlone);
    return { ...(isAnswer ? decoded : refuse(`an object with the keys ${keys.join(", ")}`, "none of them")), isAnswer };
  }
  const known = given.filter((key) => keys.includes(foldKey(key))).length;
  return { ...decoded, isAnswer: contract.wrapped ? counted.kept > 0 : known > 0 && known * 2 >= given.length };
}

/** A reply that is only a number, a boolean, a quoted string or an enum's value, perhaps in a fence. */
function readBareScalar(contract: Contract, prose: string, settings: ReadSettings): Decoded {
  const text = prose
    .trim()
    .replace(/^```\w*\r?\n([\s\S]*)```$/, "$1")
    .trim();
  const isWord = contract.parameters.properties?.value?.enum !== undefined || /^(true|false)$/i.test(text);
  const bare = parsed(text) ?? (isWord ? { json: text } : undefined);
  return bare
    ? readClean(contract, bare.json, settings)
    : refuse("a JSON object", text ? describe(text) : "an empty reply");
}
