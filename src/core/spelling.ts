import { distance } from "fastest-levenshtein";

/** Edits between two words. A swap of neighbours, which is two to the library, counts as one: it is the commonest typo. */
export function editsBetween(word: string, other: string): number {
  let [current, edits, swaps] = [word, distance(word, other), 0];
  for (let at = 1; at < word.length && edits > 1; at++) {
    const pair = current.charAt(at) + current.charAt(at - 1);
    if (!other.includes(pair)) continue;
    const swapped = current.slice(0, at - 1) + pair + current.slice(at + 1);
    if (distance(swapped, other) === edits - 2) [current, edits, swaps] = [swapped, edits - 2, swaps + 1];
  }
  return edits + swaps;
}
