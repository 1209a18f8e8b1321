// Trains a linear-chain CRF on the spans of some slots.
import { Chain, transitionFactors } from "./chain.js";
import { tokenFeatures } from "./features.js";
import { FeatureIndex, type Settings, Trainer } from "./train-weights.js";
import type { Span, StoredTagger } from "./types.js";
import type { Token } from "./words.js";

const SETTINGS: Settings = { rate: 0.2, dropout: 0.3, steps: 10_000, vectorScale: 2, featureScale: () => 1 };
/** Vectors let it learn the examples by heart much sooner. */
const WITH_VECTORS: Settings = { ...SETTINGS, rate: 0.1, dropout: 0.5, steps: 3000 };
/** The right tag starts this far behind, so that training goes on until it is clearly ahead. */
const MARGIN = 2;

export interface TaggedText {
  tokens: Token[];
  spans: readonly Span[];
}

/** A span that cuts a token takes all of it. Of two that overlap, the first is kept, or the longer if they start together. */
function tagsOf({ tokens, spans }: TaggedText, slots: readonly number[]): number[] {
  const tags = tokens.map(() => 0);
  let at = 0;
  for (const { slot, start, end } of [...spans].sort((a, b) => a.start - b.start || b.end - a.end)) {
    const own = slots.indexOf(slot);
    if (own < 0 || (tokens[at - 1]?.end ?? 0) > start) continue;
    while ((tokens[at]?.end ?? Infinity) <= start) at++;
    for (const first = at; (tokens[at]?.start ?? Infinity) < end; at++) tags[at] = 2 * own + (at === first ? 1 : 2);
  }
  return tags;
}

export function trainTagger(
  slots: readonly number[],
  texts: readonly TaggedText[],
  vectorsOf?: (tokens: Token[]) => Float32Array[],
): Pick<StoredTagger, "weights" | "transitions"> {
  const index = new FeatureIndex();
  const sequences = texts.map((text) => {
    const vectors = vectorsOf?.(text.tokens);
    const items = tokenFeatures(text.tokens).map((features, at) => ({
      ids: index.add(features),
      vector: vectors?.[at],
    }));
    return { items, tags: tagsOf(text, slots) };
  });
  const width = sequences.find(({ items }) => items.length > 0)?.items[0]?.vector?.length ?? 0;
  const count = 2 * slots.length + 1;
  const trainer = new Trainer(index, width, count, width ? WITH_VECTORS : SETTINGS);
  const transitions = new Float64Array(count * count);
  const squares = new Float64Array(count * count).fill(0.01);
  for (const { items, tags } of trainer.schedule(sequences)) {
    const samples = items.map((item) => trainer.sample(item));
    const scores = samples.map((sample) => trainer.score(sample));
    for (const [at, own] of scores.entries()) (own[tags[at] as number] as number) -= MARGIN;
    const pairs = new Float64Array(count * count);
    const gradients = new Chain(scores, transitionFactors(transitions, count)).marginals(pairs);
    samples.forEach((sample, at) => {
      const [tag, gradient] = [tags[at] as number, gradients[at] as Float64Array];
      (gradient[tag] as number)--;
      (pairs[(tags[at - 1] ?? 0) * count + tag] as number)--;
      trainer.update(sample, gradient);
    });
    pairs.forEach((slope, at) => {
      (squares[at] as number) += slope * slope;
      (transitions[at] as number) -= (SETTINGS.rate * slope) / Math.sqrt(squares[at] as number);
    });
  }
  return {
    weights: trainer.store(),
    transitions: Array.from(transitions, (score) => Math.round(score * 100) / 100 + 0),
  };
}
