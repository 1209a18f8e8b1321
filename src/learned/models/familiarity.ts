// Tells whether an input is like the examples, by how much of it they had.
import type { StoredVocabulary } from "./types.js";
import { wordsOf } from "./words.js";

/** The words of a text and their pairs. Symbols are left out, and all numbers are alike. */
export function termsOf(text: string): string[] {
  const words = wordsOf(text.replace(/\p{N}+/gu, "0").replace(/\p{P}/gu, " "));
  return [...new Set(words.flatMap((word, at) => (at > 0 ? [word, `${words[at - 1]} ${word}`] : word)))];
}

/** Long terms count for more, as short ones are found in texts on any topic. */
export function knownShare(terms: readonly string[], isKnown: (term: string) => boolean): number {
  let [known, all] = [0, 0];
  for (const term of terms) {
    const weight = term.includes(" ") ? 2 : term.length;
    all += weight;
    if (isKnown(term)) known += weight;
  }
  return all && known / all;
}

/** The test takes the terms of each argument. */
export function familiarity(vocabularies: readonly StoredVocabulary[]): (given: readonly string[][]) => boolean {
  const sets = vocabularies.map(({ known }) => new Set(known.split("\t")));
  return (given) => {
    let knowsAny = false;
    const isEachLike = vocabularies.every(({ least, mayBeEmpty }, at) => {
      const terms = given[at] ?? [];
      const share = knownShare(terms, (term) => sets[at]?.has(term) === true);
      knowsAny ||= share > 0;
      return terms.length > 0 ? share >= least : mayBeEmpty;
    });
    return isEachLike && knowsAny;
  };
}
