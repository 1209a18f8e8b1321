// The one lenient read: of an answer that an earlier release accepted, in a saved chat, a journal or a recording.
import type { Contract } from "../codec/contract.js";
import { decodeJson } from "../codec/decode/decode.js";
import { parsed } from "../codec/decode/json-text.js";
import { StoredReader } from "../codec/decode/stored-reader.js";
import { type Issue, ParseError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { findCandidates } from "./candidates.js";
import { joinLines } from "./lines.js";
import { type ParseSettings, parseReply } from "./parse.js";
import { readRoot } from "./root.js";

/** The value in a last line such as `So the answer is True.` */
const LAST_ANSWER = /\b(?:answer|verdict|result)\**(?::| is:?)[*`\s]*([^\n:]{1,200}?)[*`.]*$/i;

/** Reads an answer that is known to have been accepted. */
export function readStored(contract: Contract, text: string, given: ParseSettings): unknown {
  const settings: ParseSettings = { ...given, prose: "ignore", allowsCutQuotes: true };
  try {
    return parseReply(contract, text, settings);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    for (const json of valuesIn(contract, text, settings)) {
      // Other keys beside the wrapper's were left out.
      const root = contract.wrapped && isObject(json) && "value" in json ? { value: json.value } : json;
      const { value, issues } = readRoot(contract, root, settings, (...given) => decodeJson(...given, StoredReader));
      if (issues.length === 0) return value;
    }
    throw error;
  }
}

/** What may be the answer. Where prose holds several values, those on lines of their own come first. */
function valuesIn(contract: Contract, text: string, settings: ParseSettings): unknown[] {
  const whole = parsed(text)?.json;
  if (whole !== undefined) return typeof whole === "string" ? [whole, ...valuesIn(contract, whole, settings)] : [whole];
  const found = findCandidates(text, settings.maxDepth);
  if ("problem" in found) return [];
  const candidates = joinLines(contract, found.candidates, settings).toSorted(
    (a, b) => Number(b.standsAlone) - Number(a.standsAlone),
  );
  const last = LAST_ANSWER.exec(found.rest.trim())?.[1]?.replace(/[*`]|__/g, "");
  const values = candidates.filter(({ problem }) => !problem).map(({ json }) => json);
  return last === undefined ? values : [...values, parsed(last)?.json ?? last];
}

/** The rules that version 1 of a recording did not have: for a list's only item, a coercion, a reported error and a quote's edges. */
const isOfLaterRule = ({ expected }: Issue): boolean =>
  /^(?:array|number|boolean|string)$|^an answer with no key|\bwhole words\b/.test(expected);

/** Words with no JSON, fence, tag or label such as `Answer:`. Version 1 took no value out of those. */
const ONLY_WORDS = /^(?!\s*```|.*\b(?:answer|verdict|result))[^[{<]*$/is;

/** Reads a reply from version 1 of a recording. That doesn't show whether a call's last reply was accepted. */
export function readRecorded(contract: Contract, text: string, settings: ParseSettings): unknown {
  try {
    return parseReply(contract, text, { ...settings, prose: ONLY_WORDS.test(text) ? "send-back" : "ignore" });
  } catch (error) {
    const isBareAnswer = !/[[{]/.test(text) && LAST_ANSWER.test(text.trim());
    if (!(error instanceof ParseError && (isBareAnswer || error.issues.every(isOfLaterRule)))) throw error;
    return readStored(contract, text, settings);
  }
}
