// Finds the most likely spans that keep the slots' counts.
import { begins, Chain, slotOf, transitionFactors } from "./chain.js";
import { tokenFeatures } from "./features.js";
import type { Slot, StoredTagger, Tagged } from "./types.js";
import { scorer } from "./weights.js";
import type { Token } from "./words.js";

/** How many paths the search follows, and the least probability of a step that it tries. */
const BEAM = 24;
const LEAST_STEP = 1e-4;
/** A path this far behind the best, in log probability, is only of use to find a required span. */
const MOST_BEHIND = 8;

interface Path {
  tag: number;
  /** A bit for each slot that has its one span. */
  filled: bigint;
  logProbability: number;
  before?: Path;
}

function bestPath(chain: Chain, length: number, counts: Slot["count"][]): Path | undefined {
  const bits = counts.map((count, slot) => (count === "many" ? 0n : 1n << BigInt(slot)));
  const required = bits.reduce((all, bit, slot) => (counts[slot] === "one" ? all | bit : all), 0n);
  let paths: Path[] = [{ tag: 0, filled: 0n, logProbability: 0 }];
  for (let at = 0; at < length; at++) {
    const next: Path[] = [];
    for (const before of paths) {
      for (let tag = 0; tag <= 2 * counts.length; tag++) {
        const step = chain.step(at, before.tag, tag);
        // However unlikely, a span may end and a required one may begin.
        if (step < LEAST_STEP && tag > 0 && !(begins(tag) && counts[slotOf(tag)] === "one")) continue;
        const bit = begins(tag) ? (bits[slotOf(tag)] as bigint) : 0n;
        if (before.filled & bit) continue;
        next.push({ tag, filled: before.filled | bit, logProbability: before.logProbability + Math.log(step), before });
      }
    }
    paths = [];
    for (const path of next.sort((a, b) => b.logProbability - a.logProbability)) {
      const behind = (next[0] as Path).logProbability - path.logProbability;
      if (paths.length === BEAM || (behind > MOST_BEHIND && !required)) break;
      if (!paths.some(({ tag, filled }) => tag === path.tag && filled === path.filled)) paths.push(path);
    }
  }
  return paths.find(({ filled }) => (filled & required) === required);
}

/** Adds its slots' spans and probabilities to `tagged`. False if it found none that keep the counts. */
type Tag = (tokens: Token[], vectors: Float32Array[] | undefined, tagged: Tagged) => boolean;

export function tagger({ slots, weights, transitions }: StoredTagger, all: readonly Slot[]): Tag {
  const score = scorer(weights, 2 * slots.length + 1);
  const factors = transitionFactors(transitions, 2 * slots.length + 1);
  const counts = slots.map((slot) => (all[slot] as Slot).count);
  return (tokens, vectors, tagged) => {
    const scores = tokenFeatures(tokens).map((features, at) => score(features, vectors?.[at]));
    const chain = new Chain(scores, factors);
    const best = bestPath(chain, tokens.length, counts);
    if (!best) return false;
    tagged.probability *= Math.exp(best.logProbability);
    const tags: number[] = [];
    for (let path = best; path.before; path = path.before) tags.push(path.tag);
    for (const [at, marginals] of chain.marginals().entries()) {
      const tag = tags.pop() as number;
      const probability = marginals[tag] as number;
      const { start, end } = tokens[at] as Token;
      const last = tagged.spans.at(-1);
      if (begins(tag)) tagged.spans.push({ slot: slots[slotOf(tag)] as number, start, end, probability });
      else if (tag > 0 && last) Object.assign(last, { end, probability: Math.min(last.probability, probability) });
      slots.forEach((slot, own) => {
        const inside = (marginals[2 * own + 1] as number) + (marginals[2 * own + 2] as number);
        const agreement = own === slotOf(tag) ? probability : Math.max(1 - inside, 0);
        tagged.slots[slot] = Math.min(tagged.slots[slot] as number, agreement);
      });
    }
    return true;
  };
}
