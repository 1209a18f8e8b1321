// Finds how much each word says about the labels, and how much the examples' words say in all.
import { markedWords } from "./evidence.js";
import { termsOf } from "./familiarity.js";
import type { Example, StoredEvidence } from "./types.js";

/** The share of inputs like the examples that may be taken to say too little. */
const REFUSED = 0.01;
/** A word that few examples have counts for less, as if this many more showed nothing. */
const SMOOTHING = 5;

/** Of the examples that have a word. `gain` is the sum, over their answers, of count × log(count / the answer's share). */
interface Tally {
  total: number;
  gain: number;
  counts: Map<string, number>;
}

/** A word's weight is how far the labels of its examples diverge from those of all, in hundredths of a nat. */
export function trainEvidence(examples: readonly Example[]): StoredEvidence {
  const distinct = new Map(
    examples.map(({ texts, labels }) => [markedWords(texts.map(termsOf)).join("\t"), labels.join()]),
  );
  const shares = new Map<string, number>();
  for (const answer of distinct.values()) shares.set(answer, (shares.get(answer) ?? 0) + 1 / distinct.size);
  const gainOf = (count: number, answer: string): number =>
    count && count * Math.log(count / (shares.get(answer) ?? 1));
  /** The tally's figures with one example more or less. */
  const changed = ({ total, gain, counts }: Tally, answer: string, by: number): Omit<Tally, "counts"> => {
    const count = counts.get(answer) ?? 0;
    return { total: total + by, gain: gain + gainOf(count + by, answer) - gainOf(count, answer) };
  };
  const weightOf = ({ total, gain }: Omit<Tally, "counts">): number =>
    total && Math.max(0, Math.round((100 * (gain - total * Math.log(total))) / (total + SMOOTHING)));

  const tallies = new Map<string, Tally>();
  const rows = [...distinct].map(([words, answer]) => {
    const own = words
      .split("\t")
      .filter(Boolean)
      .map((word) => {
        const tally = tallies.get(word) ?? { total: 0, gain: 0, counts: new Map() };
        tallies.set(word, Object.assign(tally, changed(tally, answer, 1)));
        tally.counts.set(answer, (tally.counts.get(answer) ?? 0) + 1);
        return tally;
      });
    return { own, answer };
  });
  // Each example is measured against the others.
  const sums = rows.map(({ own, answer }) => own.reduce((sum, tally) => sum + weightOf(changed(tally, answer, -1)), 0));
  return {
    words: [...tallies.keys()].join("\t"),
    weights: [...tallies.values()].map(weightOf),
    least: sums.sort((a, b) => a - b)[Math.floor(sums.length * REFUSED)] ?? 0,
  };
}
