// Softmax regression, with one set of features for all heads.
import { textFeatures } from "./features.js";
import { FeatureIndex, type Settings, Trainer } from "./train-weights.js";
import type { Example, StoredWeights } from "./types.js";
import { headProbabilities } from "./weights.js";

const SETTINGS: Settings = { rate: 0.3, dropout: 0.4, vectorScale: 3 };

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
  const outputs = heads.reduce((sum, labels) => sum + labels, 0);
  const trainer = new Trainer(index, items[0]?.vector?.length ?? 0, outputs, SETTINGS);
  for (const item of trainer.schedule(items)) {
    const sample = trainer.sample(item);
    const gradient = trainer.score(sample);
    headProbabilities(gradient, heads).forEach((head, at) => {
      const label = item.labels[at];
      if (label === undefined) head.fill(0);
      else (head[label] as number)--;
    });
    trainer.update(sample, gradient);
  }
  return trainer.store();
}
