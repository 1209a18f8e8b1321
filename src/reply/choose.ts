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

export interface Reading extends Candidate, Decoded {
  /** It looks like a try at the answer, and not like JSON of another shape. */
  isAttempt: boolean;
}

const NUMBERS = /^\[[\d, -]+\]$/;

export const isValid = ({ issues }: Decoded): boolean => issues.length === 0;

/** The one answer, or why there is none. Nothing, if no candidate even looks like one. */
export function chooseAnswer(contract: Contract, readings: Reading[], settings: ReadSettings): Decoded | undefined {
  const all = readings.filter(({ isAttempt }) => isAttempt);
  // Numbers in a sentence that comes before the answer, as in `As [1, 2] say:`, are citations.
  const start = all.findIndex(({ standsAlone, source }) => standsAlone || !NUMBERS.test(source));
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
  return withLoss(contract, answer, valid.find(({ loss }) => loss)?.loss);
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

export function readCandidate(contract: Contract, candidate: Candidate, settings: ReadSettings): Reading {
  const { source, standsAlone, before, json, problem } = candidate;
  if (!(source.startsWith("[") && contract.wrapped))
    return { ...candidate, ...readObject(contract, candidate, settings) };
  const decoded = problem ? refuse("valid JSON", problem) : readRoot(contract, json, settings, decodeJson);
  const isData = standsAlone || /["'“{]/.test(source);
  const isOtherKind = decoded.issues[0]?.path === "$" && !standsAlone;
  const isCitation = NUMBERS.test(source) && /\p{L}.*$/u.test(before.slice(-80));
  const isAttempt = problem ? isData : isValid(decoded) || (isData && !isOtherKind && !isCitation);
  return { ...candidate, ...decoded, isAttempt };
}

function readObject(contract: Contract, candidate: Candidate, settings: ReadSettings): Omit<Reading, keyof Candidate> {
  const keys = new Set(Object.keys(contract.parameters.properties ?? {}).map(foldKey));
  const isKnown = (key: string): boolean => keys.has(foldKey(key));
  const { json, problem } = candidate;
  if (problem) {
    const isAttempt = candidate.keys.some((key) => contract.wrapped || isKnown(key));
    return { ...refuse("valid JSON", problem), isAttempt };
  }
  if (Array.isArray(json) && !(json.length === 1 && isObject(json[0]))) {
    const isAttempt = json.some((item) => isObject(item) && Object.keys(item).some(isKnown));
    return { ...refuse("a JSON object", describe(json)), isAttempt };
  }
  const counted = readRoot(contract, json, settings, readLeniently);
  const given = Object.keys((Array.isArray(json) ? json[0] : json) as object);
  if (!isValid(counted)) {
    // A schema's own keys may be the type's too.
    const isSchema = isObject(json) && json.type === "object" && isObject(json.properties);
    const isMostlyKnown = given.filter(isKnown).length * 2 >= given.length;
    const isAttempt = counted.kept > 0 && (contract.wrapped || given.length === 1 || isMostlyKnown);
    return { ...counted, isAttempt: isAttempt && !isSchema };
  }
  if (counted.kept === 0 && !(given.length === 0 && candidate.standsAlone)) {
    return { ...refuse(`an object with the keys ${[...keys].join(", ")}`, "none of them"), isAttempt: false };
  }
  return { ...readRoot(contract, json, settings, decodeJson), isAttempt: true };
}
