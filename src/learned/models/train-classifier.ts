// Softmax regression, with one set of features for all heads.
import { textFeatures } from "./features.js";
import { FeatureIndex, type Settings, Trainer } from "./train-weights.js";
import type { Example, StoredWeights } from "./types.js";
import { headProbabilities } from "./weights.js";

const SETTINGS: Settings = {
  rate: 0.15,
  dropout: 0.55,
  steps: 30_000,
  vectorScale: 3,
  // Inverse document frequency.
  featureScale: (share) => Math.log(1 / share + 1) / 4,
};
/** The right label starts this far behind, so that training goes on until it is clearly ahead. */
const MARGIN = 3;

export function trainClassifier(
  heads: readonly number[],
  examples: readonly Example[],
  vectorOf?: (texts: readonly string[]) => Float32Array,
): StoredWeights {
  if (heads.length === 0) return { features: [], vector: [] };
  const index = new FeatureIndex();
  const items = examples.map(({ texts, labels }) => ({
    ids: index.add(textFeatures(texts)),
    vector: vectorOf?.(texts),
    labels,
  }));
  let outputs = 0;
  const starts = heads.map((labels) => {
    outputs += labels;
    return outputs - labels;
  });
  const trainer = new Trainer(index, items[0]?.vector?.length ?? 0, outputs, SETTINGS);
  for (const item of trainer.schedule(items)) {
    const sample = trainer.sample(item);
    const gradient = trainer.score(sample);
    item.labels.forEach((label, at) => {
      if (label !== undefined) (gradient[(starts[at] as number) + label] as number) -= MARGIN;
    });
    headProbabilities(gradient, heads).forEach((head, at) => {
      const label = item.labels[at];
      if (label === undefined) head.fill(0);
      else (head[label] as number)--;
    });
    trainer.update(sample, gradient);
  }
  return trainer.store();
}
