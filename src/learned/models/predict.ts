// Runs stored models on an input.
import type { Characters } from "../../codec/characters.js";
import { evidence } from "./evidence.js";
import { familiarity, termsOf } from "./familiarity.js";
import { textFeatures } from "./features.js";
import { tagger } from "./tagger.js";
import type { Models, Prediction, Tagged } from "./types.js";
import { checkProbe, type Embed, embedAll, PROBE, textVector, tokenVectors, type Vectors } from "./vectors.js";
import { headProbabilities, scorer } from "./weights.js";
import { type Token, tokensOf } from "./words.js";

/** The `Characters` of a tagged text come from the stub, so that a bundle with no `Quote` lacks their code. */
export type Predict = (texts: readonly string[], charactersOf: (text: number) => Characters) => Promise<Prediction>;

/** Reads the models once. `embed` is needed, and used, only if they were trained with it. */
export function predictor(models: Models, embed?: Embed): Predict {
  const { heads, slots, embedding } = models;
  const outputs = heads.reduce((sum, labels) => sum + labels, 0);
  const classify = scorer(models.classifier, outputs);
  const taggers = models.taggers.map((stored) => tagger(stored, slots));
  const isFamiliar = familiarity(models);
  const saysEnough = models.evidence && evidence(models.evidence);
  let isEmbedChecked = false;

  return async (given, charactersOf) => {
    const texts = models.vocabularies.map((_, at) => given[at] ?? "");
    const tokens = models.taggers.map(({ text }) => tokensOf(charactersOf(text)));
    const terms = texts.map(termsOf);
    let vectors: Vectors = new Map();
    if (embedding && embed) {
      const wanted = [...(outputs > 0 ? texts : []), ...tokens.flat().map(({ word }) => word)];
      if (!isEmbedChecked) checkProbe(await embedAll(embed, [PROBE]), embedding);
      isEmbedChecked = true;
      vectors = await embedAll(embed, wanted, embedding.probe.length);
    }
    const scores = outputs > 0 && classify(textFeatures(texts), embedding && textVector(texts, vectors, embedding));
    const tagged: Tagged = { spans: [], probability: 1, slots: slots.map(() => 1) };
    const isTagged = taggers.every((tag, at) => {
      const own = tokens[at] as Token[];
      return tag(own, embedding && tokenVectors(own, vectors, embedding), tagged);
    });
    return {
      heads: scores ? headProbabilities(scores, heads).map((head) => Array.from(head)) : [],
      tagged: isTagged ? tagged : undefined,
      isFamiliar: (saysEnough?.(terms) ?? true) && isFamiliar(texts, terms, tagged.spans),
    };
  };
}
