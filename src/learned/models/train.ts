// Trains the models for a task. The same examples give the same result.
import { Characters } from "../../codec/characters.js";
import { outsideSpans } from "./familiarity.js";
import { trainClassifier } from "./train-classifier.js";
import { trainEvidence } from "./train-evidence.js";
import { trainVocabulary } from "./train-familiarity.js";
import { trainTagger } from "./train-tagger.js";
import type { Example, Models, Slot, Span, StoredEmbedding, Task } from "./types.js";
import { type Embed, embedAll, PROBE, textVector, tokenVectors, type Vectors } from "./vectors.js";
import { type Token, tokensOf } from "./words.js";

/** The share of inputs like the examples that the test for unlike inputs may refuse. */
const REFUSED = 0.03;
/** Two slots overlap by design, and not by a slip in the labels, if more of the rarer one's spans do. */
const MOST_OVERLAP = 0.1;

export async function train({ heads, slots }: Task, examples: readonly Example[], embed?: Embed): Promise<Models> {
  const arity = examples.reduce((most, { texts }) => Math.max(most, texts.length), 0);
  const columns = Array.from({ length: arity }, (_, at) => examples.map(({ texts }) => texts[at] ?? ""));
  const whole = examples.map((one, row) => ({ ...one, texts: columns.map((column) => column[row] as string) }));
  const tokens = columns.map((column, at) =>
    slots.some(({ text }) => text === at) ? column.map((text) => tokensOf(new Characters(text))) : [],
  );

  const texts = heads.length > 0 ? columns.flat() : [];
  const words = embed ? tokens.flat(2).map(({ word }) => word) : [];
  const vectors: Vectors = embed ? await embedAll(embed, [PROBE, ...texts, ...words]) : new Map();
  const embedding = embed && describeEmbedding(vectors, texts, words);

  return {
    heads: [...heads],
    slots: slots.map(({ text, count }) => ({ text, count })),
    classifier: trainClassifier(heads, whole, embedding && ((own) => textVector(own, vectors, embedding))),
    taggers: groupSlots(slots, examples).map((group) => {
      const { text } = slots[group[0] as number] as Slot;
      const tagged = examples.map(({ spans }, row) => ({ tokens: tokens[text]?.[row] ?? [], spans }));
      const vectorsOf = embedding && ((own: Token[]) => tokenVectors(own, vectors, embedding));
      return { text, slots: group, ...trainTagger(group, tagged, vectorsOf) };
    }),
    vocabularies: columns.map((column, at) => {
      const own = column.map((text, row) => ({
        text,
        outside: outsideSpans(text, at, examples[row]?.spans ?? [], slots),
      }));
      return trainVocabulary(own, REFUSED / arity, arity === 1);
    }),
    ...(heads.length > 0 && { evidence: trainEvidence(whole) }),
    ...(embedding && { embedding }),
  };
}

function describeEmbedding(vectors: Vectors, texts: string[], words: string[]): StoredEmbedding {
  const meanOf = (some: string[]): number[] => {
    const found = [...new Set(some)].flatMap((text) => vectors.get(text) ?? []);
    return Array.from(vectors.get(PROBE) as Float32Array, (_, at) => {
      const sum = found.reduce((total, vector) => total + (vector[at] as number), 0);
      return Math.round((sum / (found.length || 1)) * 1e4) / 1e4 + 0;
    });
  };
  return { probe: meanOf([PROBE]), textMean: meanOf(texts), wordMean: meanOf(words) };
}

/** A tagger gives each word one slot, so slots that overlap get different taggers. So do those of different texts. */
function groupSlots(slots: readonly Slot[], examples: readonly Example[]): number[][] {
  const counts = slots.map(() => 0);
  const overlaps = slots.map(() => slots.map(() => 0));
  for (const { spans } of examples) {
    let open: Span[] = [];
    for (const span of [...spans].sort((a, b) => a.start - b.start)) {
      open = open.filter(({ end }) => end > span.start);
      for (const { slot } of open)
        ((overlaps[Math.min(slot, span.slot)] as number[])[Math.max(slot, span.slot)] as number)++;
      open.push(span);
      (counts[span.slot] as number)++;
    }
  }
  const groups: number[][] = [];
  slots.forEach(({ text }, slot) => {
    const fits = (other: number): boolean =>
      slots[other]?.text === text &&
      (overlaps[other]?.[slot] as number) <= MOST_OVERLAP * Math.min(counts[other] as number, counts[slot] as number);
    const group = groups.find((others) => others.every(fits));
    if (group) group.push(slot);
    else groups.push([slot]);
  });
  return groups;
}
