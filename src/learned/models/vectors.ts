// Gets vectors of texts and words from the user's `embed`.
import { SetupError } from "../../core/errors.js";
import type { StoredEmbedding } from "./types.js";
import type { Token } from "./words.js";

/** Gives one vector for each text. */
export type Embed = (texts: string[]) => readonly ArrayLike<number>[] | PromiseLike<readonly ArrayLike<number>[]>;

export type Vectors = Map<string, Float32Array>;

export const PROBE = "A short text, to tell one embedding model from another.";
/** Few enough for one request to the usual providers. */
const BATCH = 96;

function dot(first: Float32Array, second: ArrayLike<number>): number {
  return first.reduce((sum, number, at) => sum + number * (second[at] as number), 0);
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((number) => number / length);
}

/** Unit vectors. A blank text gets none, as providers refuse it. */
export async function embedAll(embed: Embed, texts: readonly string[], width?: number): Promise<Vectors> {
  const wanted = [...new Set(texts)].filter((text) => text.trim());
  const vectors: Vectors = new Map();
  for (let at = 0; at < wanted.length; at += BATCH) {
    const some = wanted.slice(at, at + BATCH);
    const given = await embed([...some]);
    if (given?.length !== some.length)
      throw new SetupError(`embed got ${some.length} texts, and must return as many vectors.`);
    some.forEach((text, index) => {
      const vector = Float32Array.from(given[index] ?? []);
      width ??= vector.length;
      if (!width || vector.length !== width || !vector.every(Number.isFinite))
        throw new SetupError("embed must return lists of numbers, all of one length.");
      vectors.set(text, unit(vector));
    });
  }
  return vectors;
}

export function checkProbe(vectors: Vectors, { probe }: StoredEmbedding): void {
  const vector = vectors.get(PROBE) as Float32Array;
  if (vector.length !== probe.length || dot(vector, probe) < 0.95)
    throw new SetupError("embed gives other vectors than it did for learn. Use the same model, or learn again.");
}

/** Without the mean, which in some models is most of every vector. */
function centered(vector: Float32Array | undefined, mean: readonly number[]): Float32Array {
  return vector ? unit(vector.map((number, at) => number - (mean[at] as number))) : new Float32Array(mean.length);
}

function joined(parts: Float32Array[], width: number): Float32Array {
  const all = new Float32Array(parts.length * width);
  for (const [at, part] of parts.entries()) all.set(part, at * width);
  return all;
}

export function textVector(texts: readonly string[], vectors: Vectors, { textMean }: StoredEmbedding): Float32Array {
  const parts = texts.map((text) => centered(vectors.get(text), textMean));
  return joined(parts, textMean.length);
}

export function tokenVectors(
  tokens: readonly Token[],
  vectors: Vectors,
  { wordMean }: StoredEmbedding,
): Float32Array[] {
  return tokens.map(({ word }) => centered(vectors.get(word), wordMean));
}
