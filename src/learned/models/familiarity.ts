// Tells whether an input is like the examples, by how much of it they had.
import type { Models, Slot, Span } from "./types.js";
import { wordsOf } from "./words.js";

/** The words of a text and their pairs. Symbols are left out, and all numbers are alike. */
export function termsOf(text: string): string[] {
  const words = wordsOf(text.replace(/\p{N}+/gu, "0").replace(/\p{P}/gu, " "));
  return [...new Set(words.flatMap((word, at) => (at > 0 ? [word, `${words[at - 1]} ${word}`] : word)))];
}

/** What is left of the argument with the index `at`, without its spans, if it has any. */
export function outsideSpans(
  text: string,
  at: number,
  spans: readonly Span[],
  slots: readonly Slot[],
): string | undefined {
  let [outside, reached] = ["", 0];
  for (const { start, end } of spans.filter(({ slot }) => slots[slot]?.text === at).sort((a, b) => a.start - b.start)) {
    outside += `${text.slice(reached, start)} `;
    reached = Math.max(reached, end);
  }
  return outside ? outside + text.slice(reached) : undefined;
}

/** Names and titles are often new, so an unknown term that is only in spans counts for less. */
const IN_SPAN = 0.2;

/** Long terms count for more, as short ones are found in texts on any topic. */
export function knownShare(
  terms: readonly string[],
  outside: string | undefined,
  isKnown: (term: string) => boolean,
): number {
  const outsideTerms = outside === undefined ? undefined : new Set(termsOf(outside));
  let [known, unknown] = [0, 0];
  for (const term of terms) {
    const weight = term.includes(" ") ? 2 : term.length;
    if (isKnown(term)) known += weight;
    else unknown += outsideTerms?.has(term) === false ? weight * IN_SPAN : weight;
  }
  return known && known / (known + unknown);
}

/** Takes each argument's text and its terms, and the spans that were found. */
type IsFamiliar = (texts: readonly string[], given: readonly string[][], spans: readonly Span[]) => boolean;

export function familiarity({ vocabularies, slots }: Models): IsFamiliar {
  const sets = vocabularies.map(({ known }) => new Set(known.split("\t")));
  return (texts, given, spans) => {
    let knowsAny = false;
    const isEachLike = vocabularies.every(({ least, mayBeEmpty }, at) => {
      const [text, terms] = [texts[at] as string, given[at] as string[]];
      const share = knownShare(terms, outsideSpans(text, at, spans, slots), (term) => sets[at]?.has(term) === true);
      knowsAny ||= share > 0;
      return terms.length > 0 ? share >= least : mayBeEmpty;
    });
    return isEachLike && knowsAny;
  };
}
