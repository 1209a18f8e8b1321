// Scores features and a vector with a stored linear model.
import type { StoredWeights } from "./types.js";

/** Stored weights are whole numbers of this unit. */
export const WEIGHT_UNIT = 0.01;

export type Score = (features: readonly number[], vector?: Float32Array) => Float64Array;

/** Keeps the scores of long and short texts in one range. */
export const featureValue = (count: number): number => 4 / Math.sqrt(count);

let slab = new Float64Array(0);
let used = 0;

/** A small typed array is slow to allocate, so each is a part of a large one. */
export function zeros(length: number): Float64Array {
  if (used + length > slab.length) [slab, used] = [new Float64Array(Math.max(length, 4096)), 0];
  used += length;
  return slab.subarray(used - length, used);
}

export function scorer(stored: StoredWeights, outputs: number): Score {
  // All rows are in one array, which is faster to read. Each ends with -1.
  const numbers: number[] = [];
  const read = (row = ""): number => {
    const start = numbers.length;
    if (row) for (const cell of row.split(" ")) numbers.push(Number(cell));
    numbers.push(-1);
    return start;
  };
  const rows = new Map<number, number>();
  for (const line of stored.features) {
    const [feature, row] = line.split("\t");
    rows.set(Number(feature), read(row));
  }
  const vectorRows = stored.vector.map(read);
  const cells = new Int32Array(numbers.splice(0));
  const add = (scores: Float64Array, row: number | undefined, value: number): void => {
    if (row === undefined) return;
    for (let at = row; (cells[at] as number) >= 0; at += 2)
      (scores[cells[at] as number] as number) += (cells[at + 1] as number) * value;
  };
  return (features, vector) => {
    const scores = zeros(outputs);
    const value = featureValue(features.length) * WEIGHT_UNIT;
    for (const feature of features) add(scores, rows.get(feature), value);
    vector?.forEach((number, at) => void add(scores, vectorRows[at], number * WEIGHT_UNIT));
    return scores;
  };
}

/** Scales numbers in place, so that their sum is 1. */
export function normalize(numbers: Float64Array): Float64Array {
  let sum = 0;
  for (let at = 0; at < numbers.length; at++) sum += numbers[at] as number;
  for (let at = 0; at < numbers.length; at++) (numbers[at] as number) /= sum;
  return numbers;
}

/** Turns scores into probabilities, in place. None is 0, so that a tagger always has a path. */
export function softmax(scores: Float64Array): Float64Array {
  let most = -Infinity;
  for (let at = 0; at < scores.length; at++) most = Math.max(most, scores[at] as number);
  for (let at = 0; at < scores.length; at++) scores[at] = Math.exp(Math.max((scores[at] as number) - most, -100));
  return normalize(scores);
}

/** Each head's probabilities, as views of the scores of all heads. */
export function headProbabilities(scores: Float64Array, heads: readonly number[]): Float64Array[] {
  let end = 0;
  return heads.map((labels) => {
    end += labels;
    return softmax(scores.subarray(end - labels, end));
  });
}
