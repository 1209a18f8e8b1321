// Fixes the test for unlike inputs, from the examples alone.
import { knownShare, termsOf } from "./familiarity.js";
import { FeatureIndex } from "./train-weights.js";
import type { StoredVocabulary } from "./types.js";

/** Bounds the size of the file. The rarest terms go first. */
const MOST_TERMS = 60_000;

/** About the share `refused` of new texts like these will be taken for unlike them. */
export function trainVocabulary(texts: readonly string[], refused: number): StoredVocabulary {
  // A text that is repeated would vouch for itself.
  const distinct = [...new Set(texts.map((text) => termsOf(text).join("\t")))];
  const lists = distinct.filter(Boolean).map((terms) => terms.split("\t"));
  const index = new FeatureIndex();
  for (const terms of lists) index.add(terms);
  const countOf = (term: string): number => index.counts[index.ids.get(term) ?? -1] ?? 0;
  const known = new Set([...index.ids.keys()].sort((a, b) => countOf(b) - countOf(a)).slice(0, MOST_TERMS));
  // Each text is measured against the others.
  const shares = lists.map((terms) => knownShare(terms, (term) => known.has(term) && countOf(term) > 1));
  return {
    known: [...known].join("\t"),
    least: shares.sort((a, b) => a - b)[Math.floor(shares.length * refused)] ?? 1,
    mayBeEmpty: distinct.includes(""),
  };
}
