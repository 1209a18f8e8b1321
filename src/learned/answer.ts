// From what the small models predict to an answer, as JSON.
import type { JsonObject } from "../core/json.js";
import type { Prediction, Tagged } from "./models/types.js";
import type { ChoicePart, ObjectPart, Part, QuotePart } from "./parts.js";

/** A part's value, which is `undefined` if nothing was found, and the probability that this is right. */
type Found = [json: unknown, probability: number];

/** `score` is the probability of the whole. */
export function answerOf(
  root: Part,
  texts: readonly string[],
  heads: Prediction["heads"],
  tagged: Tagged,
): { json: unknown; score: number; fields: Record<string, number> } {
  const fields: Record<string, number> = {};
  let score = tagged.probability;

  function build(part: Part): Found {
    const found = "slot" in part ? quotes(part) : "labels" in part ? choices(part) : object(part);
    fields[part.path] = found[1];
    return found;
  }

  function choose(head: number): [index: number, probability: number] {
    const probabilities = heads[head] as number[];
    const probability = Math.max(...probabilities);
    score *= probability;
    return [probabilities.indexOf(probability), probability];
  }

  function choices({ path, isList, labels, head }: ChoicePart): Found {
    if (!isList) {
      const [index, probability] = choose(head);
      return [labels[index], probability];
    }
    const items: unknown[] = [];
    let whole = 1;
    for (const [at, label] of labels.entries()) {
      const [isIn, probability] = choose(head + at);
      whole *= probability;
      if (isIn) fields[`${path}[${items.push(label) - 1}]`] = probability;
    }
    return [items.length > 0 ? items : undefined, whole];
  }

  function quotes({ path, isList, slot, argument, isPassage, hasRepeats }: QuotePart): Found {
    const items: unknown[] = [];
    for (const { start, end, probability } of tagged.spans.filter((span) => span.slot === slot)) {
      const text = texts[argument]?.slice(start, end);
      if (items.includes(text) && !hasRepeats) continue;
      if (isList) fields[`${path}[${items.length}]`] = probability;
      items.push(isPassage ? { text, start, end } : text);
    }
    return [isList && items.length > 0 ? items : items[0], tagged.slots[slot] as number];
  }

  function object(part: ObjectPart): Found {
    const [isThere, presence] = part.head === undefined ? [undefined, 1] : choose(part.head);
    if (isThere === 0) return [undefined, presence];
    const found = part.properties.map(([, inner]) => build(inner));
    const values = found.map(([json]) => json);
    const probability = found.reduce((product, [, own]) => product * own, presence);
    return [isThere || values.some((json) => json !== undefined) ? filled(part, values) : undefined, probability];
  }

  const json = build(root)[0] ?? root.empty;
  return { json, score, fields: { ...fields, $: score } };
}

/** An object with these values, and the empty one for each other property. */
export function filled({ properties }: Pick<ObjectPart, "properties">, values: unknown[] = []): JsonObject {
  const entries = properties.map(([key, part], at) => [key, values[at] ?? part.empty]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
