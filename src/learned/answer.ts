// From what the small models predict to an answer, as JSON.
import type { JsonObject } from "../core/json.js";
import type { Habits } from "./file.js";
import type { Prediction, Tagged } from "./models/types.js";
import { ABSENT, type ChoicePart, type ObjectPart, type Part, type Parts, type QuotePart } from "./parts.js";

/** A part's value, which is `undefined` if nothing was found, and the probability that this is right. */
type Found = [json: unknown, probability: number];

export class Answer {
  readonly json: unknown;
  readonly fields: Record<string, number> = {};
  /** The probability of the whole. */
  score: number;

  constructor(
    private readonly parts: Parts,
    private readonly habits: Habits,
    private readonly texts: readonly string[],
    private readonly heads: Prediction["heads"],
    private readonly tagged: Tagged,
  ) {
    this.score = tagged.probability;
    this.json = this.build(parts.root)[0] ?? this.emptyValue(parts.root);
    this.fields.$ = this.score;
  }

  private build(part: Part): Found {
    const found = "slot" in part ? this.quotes(part) : "labels" in part ? this.choices(part) : this.object(part);
    this.fields[part.path] = found[1];
    return found;
  }

  /** As the cases wrote it, or else as the type allows. */
  private emptyValue(part: Part): unknown {
    const isList = part.kind === "choices" || part.kind === "quotes";
    const label = this.habits.empty[part.path] ?? (isList ? "[]" : part.nothing[0]);
    if (label === undefined && part.kind === "object") return this.filled(part, []);
    return label === undefined || label === ABSENT ? undefined : JSON.parse(label);
  }

  /** An object with these values, and an empty one for each other property. */
  private filled({ properties }: ObjectPart, values: unknown[]): JsonObject {
    const entries = properties.map(([key, part], at) => [key, values[at] ?? this.emptyValue(part)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  private choose(head: number): [index: number, probability: number] {
    const probabilities = this.heads[head] as number[];
    const probability = Math.max(...probabilities);
    this.score *= probability;
    return [probabilities.indexOf(probability), probability];
  }

  private choices({ path, kind, labels, head }: ChoicePart): Found {
    if (kind === "choice") {
      const [index, probability] = this.choose(head);
      return [labels[index] && JSON.parse(labels[index]), probability];
    }
    const items: unknown[] = [];
    let whole = 1;
    for (const [at, label] of labels.entries()) {
      const [isIn, probability] = this.choose(head + at);
      whole *= probability;
      if (isIn) this.fields[`${path}[${items.push(JSON.parse(label)) - 1}]`] = probability;
    }
    return [items.length > 0 ? items : undefined, whole];
  }

  private quotes({ path, kind, slot, isPassage }: QuotePart): Found {
    const whole = this.texts[this.parts.slots[slot]?.text as number] as string;
    const items: unknown[] = [];
    for (const { start, end, probability } of this.tagged.spans.filter((span) => span.slot === slot)) {
      const text = whole.slice(start, end);
      if (items.includes(text) && !this.habits.repeats.includes(path)) continue;
      if (kind === "quotes") this.fields[`${path}[${items.length}]`] = probability;
      items.push(isPassage ? { text, start, end } : text);
    }
    return [kind === "quotes" && items.length > 0 ? items : items[0], this.tagged.slots[slot] as number];
  }

  private object(part: ObjectPart): Found {
    const [isThere, presence] = part.head === undefined ? [undefined, 1] : this.choose(part.head);
    if (isThere === 0) return [undefined, presence];
    const found = part.properties.map(([, inner]) => this.build(inner));
    const values = found.map(([json]) => json);
    const probability = found.reduce((product, [, own]) => product * own, presence);
    return [isThere || values.some((json) => json !== undefined) ? this.filled(part, values) : undefined, probability];
  }
}
