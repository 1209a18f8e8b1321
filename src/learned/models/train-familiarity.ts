// Fixes the test for unlike inputs, from the examples alone.
import { knownShare, termsOf } from "./familiarity.js";
import { FeatureIndex } from "./train-weights.js";
import type { StoredVocabulary } from "./types.js";

/** Bounds the size of the file. The rarest terms go first. */
const MOST_TERMS = 60_000;
/** However uniform the examples are, their words in a new order are like them. */
const ENOUGH_KNOWN = 0.9;

/** An argument of an example, and what `outsideSpans` leaves of it. */
export interface Argument {
  text: string;
  outside: string | undefined;
}

/** About the share `refused` of new texts like these will be taken for unlike them. */
export function trainVocabulary(texts: readonly Argument[], refused: number, isAlone: boolean): StoredVocabulary {
  // A text that is repeated would vouch for itself.
  const distinct = new Map(texts.map(({ text, outside }) => [termsOf(text).join("\t"), outside]));
  const lists = [...distinct].flatMap(([terms, outside]) => (terms ? { terms: terms.split("\t"), outside } : []));
  const index = new FeatureIndex<string>();
  for (const { terms } of lists) index.add(terms);
  const countOf = (term: string): number => index.counts[index.ids.get(term) ?? -1] ?? 0;
  const known = new Set([...index.ids.keys()].sort((a, b) => countOf(b) - countOf(a)).slice(0, MOST_TERMS));
  const shares = lists
    // Each text is measured against the others.
    .map(({ terms, outside }) => knownShare(terms, outside, (term) => known.has(term) && countOf(term) > 1))
    // An input with nothing known is refused anyway, and must not lower the bar. One of several arguments may be an id.
    .filter((share) => share > 0 || !isAlone);
  return {
    known: [...known].join("\t"),
    least: Math.min(shares.sort((a, b) => a - b)[Math.floor(shares.length * refused)] ?? 1, ENOUGH_KNOWN),
    mayBeEmpty: distinct.has(""),
  };
}
