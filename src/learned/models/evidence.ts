// Tells whether an input says enough about the labels. Common words, as in "how are you", are known and yet say nothing.
import type { StoredEvidence } from "./types.js";

/** The words among the terms of each argument, marked with its index. */
export function markedWords(given: readonly string[][]): string[] {
  return given.flatMap((terms, at) => terms.filter((term) => !term.includes(" ")).map((word) => `${at} ${word}`));
}

export function evidence({ words, weights, least }: StoredEvidence): (given: readonly string[][]) => boolean {
  const weightOf = new Map(words.split("\t").map((word, at) => [word, weights[at]]));
  return (given) => markedWords(given).reduce((sum, word) => sum + (weightOf.get(word) ?? 0), 0) >= least;
}
