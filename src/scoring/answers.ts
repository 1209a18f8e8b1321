// How whole answers are scored. The studio's page uses this too, so it imports nothing that makes calls.
import type { AnswerType, Place } from "../codec/place.js";
import { type Pair, type PairRules, pairValues } from "./score.js";

/** How the answers were scored, so that `compare` can score those of another report in the same way. */
export interface Scoring extends PairRules {
  /** The name of the `score` function, if there is one. */
  scorer?: string;
  /** The answer is plain text, and the white space at its ends means nothing. */
  isText: boolean;
  type: AnswerType;
}

export function pairAnswers(expected: unknown, actual: unknown, place: Place, scoring: Scoring): Pair[] {
  const trimmed = (json: unknown): unknown => (scoring.isText && typeof json === "string" ? json.trim() : json);
  return pairValues(trimmed(expected), trimmed(actual), place, scoring);
}

/** The calls that get no score may be the hardest, so only a few can be left out. */
export function hasTooManyOutages(outages: number, calls: number): boolean {
  return outages > Math.ceil(calls / 10);
}
