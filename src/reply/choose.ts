// Which of the pieces of JSON in a reply is its answer.
import type { Contract } from "../codec/contract.js";
import { type Decoded, decodeJson } from "../codec/decode/decode.js";
import { sameValue } from "../codec/decode/equality.js";
import { foldKey } from "../codec/decode/keys.js";
import type { ReadSettings } from "../codec/decode/scalar-reader.js";
import { describe } from "../codec/decode/walker.js";
import { Writer } from "../codec/encode/writer.js";
import { isObject } from "../core/json.js";
import type { Candidate } from "./candidates.js";
import { readLeniently, readRoot, refuse, withLoss } from "./root.js";

export interface Reading extends Decoded {
  candidate: Candidate;
  json?: unknown;
  /** It looks like a try at the answer, and not like JSON of another shape. */
  isAttempt: boolean;
}

export function readCandidates(contract: Contract, candidates: Candidate[], settings: ReadSettings): Reading[] {
  const keys = new Set(Object.keys(contract.parameters.properties ?? {}).map(foldKey));
  return candidates.map((candidate) => {
    const read = candidate.source.startsWith("[") && contract.wrapped ? readList : readObject;
    return { ...read(contract, keys, candidate, settings), candidate };
  });
}

const NUMBERS = /^\[[\d, -]+\]$/;

export const isValid = ({ issues }: Decoded): boolean => issues.length === 0;

/** The one answer, or why there is none. Nothing, if no candidate even looks like one. */
export function chooseAnswer(contract: Contract, readings: Reading[], settings: ReadSettings): Decoded | undefined {
  const all = readings.filter(({ isAttempt }) => isAttempt);
  // Numbers in a sentence that comes before the answer, as in `As [1, 2] say:`, are citations.
  const start = all.findIndex(({ candidate }) => candidate.standsAlone || !NUMBERS.test(candidate.source));
  const attempts = all.slice(Math.max(start, 0));
  const valid = attempts.filter(isValid);
  const [answer] = valid;
  if (!answer) return attempts.at(-1) ?? readings.findLast((reading) => !isValid(reading));
  // An invalid answer after a valid one may be its correction, unless it only repeats a part of it.
  const later = readings.slice(readings.indexOf(answer)).filter((reading) => !isValid(reading));
  const correction = later.findLast(({ isAttempt, json }) => isAttempt && !isPartOf(json, answer.json));
  if (correction) return correction;
  const values = [...valid, ...later.flatMap((reading) => valuesInside(contract, reading, settings))];
  if (values.length > 1 && !allAgree(contract, values, settings)) return refuse("one answer", "different answers");
  const losses = valid.map(({ candidate }) => ("loss" in candidate ? candidate.loss : undefined));
  return withLoss(contract, answer, losses.find(Boolean));
}

/** Instances may hide their state, so values are compared as they are written. */
function allAgree({ encode }: Contract, readings: Reading[], { form, maxDepth }: ReadSettings): boolean {
  const written = readings.map(({ value, json }) => encode(value, new Writer(form, maxDepth), undefined) ?? json);
  return written.every((other) => sameValue(written[0], other));
}

/** A value under a key such as `person` is not taken for the answer, but it may be the answer's correction. */
function valuesInside(contract: Contract, reading: Reading, settings: ReadSettings): Reading[] {
  return Object.values(isObject(reading.json) ? reading.json : {})
    .filter((json) => typeof json === "object" && Object.keys(json ?? {}).length > 0)
    .map((json) => ({ ...reading, ...readRoot(contract, json, settings, decodeJson), json }))
    .filter(isValid);
}

function isPartOf(part: unknown, whole: unknown): boolean {
  if (!isObject(part) || !isObject(whole)) return false;
  return Object.keys(part).every((key) => Object.hasOwn(whole, key) && part[key] === whole[key]);
}

type Read = (
  contract: Contract,
  keys: Set<string>,
  candidate: Candidate,
  settings: ReadSettings,
) => Omit<Reading, "candidate">;

const readList: Read = (contract, _keys, candidate, settings) => {
  const isData = candidate.standsAlone || /["'“{]/.test(candidate.source);
  if ("problem" in candidate) return { ...refuse("valid JSON", candidate.problem), isAttempt: isData };
  const decoded = readRoot(contract, candidate.json, settings, decodeJson);
  const isOtherKind = decoded.issues[0]?.path === "$" && !candidate.standsAlone;
  const isCitation = NUMBERS.test(candidate.source) && /\p{L}.*$/u.test(candidate.before.slice(-80));
  return { ...decoded, isAttempt: isValid(decoded) || (isData && !isOtherKind && !isCitation) };
};

const readObject: Read = (contract, keys, candidate, settings) => {
  const isKnown = (key: string): boolean => keys.has(foldKey(key));
  if ("problem" in candidate) {
    const isAttempt = candidate.keys.some((key) => contract.wrapped || isKnown(key));
    return { ...refuse("valid JSON", candidate.problem), isAttempt };
  }
  const { json } = candidate;
  if (Array.isArray(json) && !(json.length === 1 && isObject(json[0]))) {
    const isAttempt = json.some((item) => isObject(item) && Object.keys(item).some(isKnown));
    return { ...refuse("a JSON object", describe(json)), isAttempt };
  }
  const counted = readRoot(contract, json, settings, readLeniently);
  const given = Object.keys((Array.isArray(json) ? json[0] : json) as object);
  if (!isValid(counted)) {
    // A schema's own keys may be the type's too.
    const isSchema = isObject(json) && json.type === "object" && isObject(json.properties);
    const isAttempt = counted.kept > 0 && (contract.wrapped || given.length === 1 || isMostly(given, isKnown));
    return { ...counted, json, isAttempt: isAttempt && !isSchema };
  }
  if (counted.kept === 0 && !(given.length === 0 && candidate.standsAlone)) {
    return { ...refuse(`an object with the keys ${[...keys].join(", ")}`, "none of them"), isAttempt: false };
  }
  return { ...readRoot(contract, json, settings, decodeJson), json, isAttempt: true };
};

function isMostly(keys: string[], isKnown: (key: string) => boolean): boolean {
  return keys.filter(isKnown).length * 2 >= keys.length;
}
