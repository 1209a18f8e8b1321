// The one lenient read: of an answer that an earlier release accepted, in a saved chat, a journal or a recording.
import type { Contract } from "../codec/contract.js";
import { type Issue, ParseError } from "../core/errors.js";
import { findCandidates } from "./candidates.js";
import { type ParseSettings, parseReply } from "./parse.js";

/** The value in a last line such as `So the answer is True.` */
const LAST_ANSWER = /\b(?:answer|verdict|result)\**(?::| is:?)[*\s]*([^\n:]{1,200})$/i;

/** Reads an answer that is known to have been accepted. */
export function readStored(contract: Contract, text: string, given: ParseSettings): unknown {
  const settings: ParseSettings = { ...given, prose: "ignore", wasAccepted: true };
  try {
    return parseReply(contract, text, settings);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    for (const piece of piecesOf(text, settings.maxDepth)) {
      try {
        return parseReply(contract, piece, settings);
      } catch {
        // The next piece may be the answer.
      }
    }
    throw error;
  }
}

/** What may be the answer, where the prose holds other values too: first the JSON that has lines of its own. */
function piecesOf(text: string, maxDepth: number): string[] {
  const found = findCandidates(text, maxDepth);
  if ("problem" in found) return [];
  const ranked = found.candidates.toSorted((a, b) => Number(b.standsAlone) - Number(a.standsAlone));
  return [...ranked.map(({ source }) => source), ...(LAST_ANSWER.exec(found.rest.trim())?.slice(1) ?? [])];
}

/** The rules that version 1 of a recording did not have: for a list's only item, a reported error and a quote's edges. */
const isOfLaterRule = ({ expected }: Issue): boolean => /^array$|^an answer with no key|\bwhole words\b/.test(expected);

/** Reads a reply from version 1 of a recording. That doesn't show whether a call's last reply was accepted. */
export function readRecorded(contract: Contract, text: string, settings: ParseSettings): unknown {
  try {
    return parseReply(contract, text, { ...settings, prose: "ignore" });
  } catch (error) {
    const isBareAnswer = !/[[{]/.test(text) && LAST_ANSWER.test(text.trim());
    if (!(error instanceof ParseError && (isBareAnswer || error.issues.every(isOfLaterRule)))) throw error;
    return readStored(contract, text, settings);
  }
}
