// Fits a linear model with AdaGrad, dropping features at random so that it leans on no single one.
import { seededRandom, shuffled } from "../../core/random.js";
import type { StoredWeights } from "./types.js";
import { featureValue, WEIGHT_UNIT } from "./weights.js";

/** These bound the memory of training, and the size of the file. Rare features and small weights go first. */
const MOST_FEATURES = 2_000_000;
const MOST_TRAINED_WEIGHTS = 20_000_000;
const MOST_STORED_WEIGHTS = 500_000;
/** An output with a smaller gradient is left as it is, which saves most of the work. */
const LEAST_GRADIENT = 0.002;
/** A feature with a smaller weight hardly changes a score, and would only slow a call. */
const LEAST_WEIGHT = 0.04;
const VECTOR_DROPOUT = 0.3;

export interface Settings {
  rate: number;
  dropout: number;
  /** About how many examples a small set is trained on, with its repeats. */
  steps: number;
  /** How much the vector counts, beside the features. */
  vectorScale: number;
  /** How much a feature counts, by the share of items that have it. */
  featureScale(share: number): number;
}

/** What is scored: a text or a token. */
export interface Item {
  ids: Int32Array;
  vector: Float32Array | undefined;
}

/** Numbers the features that it is shown. */
export class FeatureIndex<Feature = number> {
  readonly ids = new Map<Feature, number>();
  readonly counts: number[] = [];
  items = 0;

  add(features: readonly Feature[]): Int32Array {
    this.items++;
    const ids = new Int32Array(features.length);
    features.forEach((feature, at) => {
      let id = this.ids.get(feature);
      if (id === undefined && this.ids.size < MOST_FEATURES) {
        id = this.counts.push(0) - 1;
        this.ids.set(feature, id);
      }
      if (id !== undefined) (this.counts[id] as number)++;
      ids[at] = id ?? -1;
    });
    return ids;
  }
}

/** An item with some of its features dropped: the offsets of its rows of weights, and their values. */
export interface Sample {
  rows: number[];
  values: number[];
}

export class Trainer {
  private readonly random = seededRandom(1);
  /** For each feature, the offset of its weights, or -1. The vector's rows come first. */
  private readonly offsets: Int32Array;
  private readonly scales: number[];
  private readonly weights: Float32Array;
  private readonly squares: Float32Array;

  constructor(
    private readonly index: FeatureIndex,
    private readonly width: number,
    private readonly outputs: number,
    private readonly settings: Settings,
  ) {
    const { counts, items } = index;
    this.scales = counts.map((count) => settings.featureScale(count / items));
    const kept = [...counts.keys()]
      .sort((a, b) => (counts[b] as number) - (counts[a] as number))
      .slice(0, MOST_TRAINED_WEIGHTS / outputs);
    this.offsets = new Int32Array(counts.length).fill(-1);
    for (const [row, id] of kept.entries()) this.offsets[id] = (width + row) * outputs;
    this.weights = new Float32Array((width + kept.length) * outputs);
    this.squares = new Float32Array(this.weights.length).fill(0.01);
  }

  /** The examples in the order of training. A small set is gone through more often. */
  *schedule<T>(examples: readonly T[]): Generator<T> {
    const epochs = Math.min(Math.max(this.settings.steps / examples.length, 12), 40);
    for (let epoch = 0; epoch < epochs; epoch++) yield* shuffled(examples, this.random);
  }

  sample({ ids, vector }: Item): Sample {
    const { dropout, vectorScale } = this.settings;
    const sample: Sample = { rows: [], values: [] };
    const add = (row: number, value: number, dropped: number): void => {
      if (row < 0 || this.random() < dropped) return;
      sample.rows.push(row);
      sample.values.push(value / (1 - dropped));
    };
    const value = featureValue(ids.length);
    for (const id of ids) if (id >= 0) add(this.offsets[id] as number, value * (this.scales[id] as number), dropout);
    vector?.forEach((number, at) => void add(at * this.outputs, number * vectorScale, VECTOR_DROPOUT));
    return sample;
  }

  score({ rows, values }: Sample): Float64Array {
    const { weights, outputs } = this;
    const scores = new Float64Array(outputs);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const value = values[at] as number;
      for (let output = 0; output < outputs; output++)
        (scores[output] as number) += (weights[row + output] as number) * value;
    }
    return scores;
  }

  /** `gradient` is that of the loss, for each of the sample's scores. */
  update({ rows, values }: Sample, gradient: Float64Array): void {
    const { weights, squares } = this;
    const { rate } = this.settings;
    for (let output = 0; output < gradient.length; output++) {
      const slope = gradient[output] as number;
      if (Math.abs(slope) < LEAST_GRADIENT) continue;
      for (let at = 0; at < rows.length; at++) {
        const cell = (rows[at] as number) + output;
        const step = slope * (values[at] as number);
        (squares[cell] as number) += step * step;
        (weights[cell] as number) -= (rate * step) / Math.sqrt(squares[cell] as number);
      }
    }
  }

  store(): StoredWeights {
    const { weights, outputs, width } = this;
    const sizes = weights.map(Math.abs).filter((size) => size >= LEAST_WEIGHT);
    const least = sizes.sort().at(-MOST_STORED_WEIGHTS) ?? LEAST_WEIGHT;
    const write = (row: number, scale: number, smallest: number): string => {
      const pairs: number[] = [];
      weights.subarray(row, row + outputs).forEach((weight, output) => {
        if (Math.abs(weight) >= smallest) pairs.push(output, Math.round((weight * scale) / WEIGHT_UNIT));
      });
      return pairs.join(" ");
    };
    return {
      features: [...this.index.ids].flatMap(([feature, id]) => {
        const offset = this.offsets[id] as number;
        const row = offset < 0 ? "" : write(offset, this.scales[id] as number, least);
        return row ? `${feature}\t${row}` : [];
      }),
      vector: Array.from({ length: width }, (_, at) => write(at * outputs, this.settings.vectorScale, WEIGHT_UNIT)),
    };
  }
}
