// From cases to what the small models are trained on.
import { Passages, type QuotePosition } from "../codec/quoted-text.js";
import { groupBy } from "../core/group-by.js";
import { isObject, type Json } from "../core/json.js";
import type { Example, Span } from "./models/types.js";
import { wordsOf } from "./models/words.js";
import type { Part, Parts, QuotePart } from "./parts.js";

export interface Labelled {
  texts: string[];
  /** A valid answer, as JSON. */
  json: unknown;
}

/** A value of a quote in a case, with each place that it may mean. */
interface Mention {
  part: QuotePart;
  places: QuotePosition[];
}

/** Where the type allows several ways to write an answer, this sets the parts to write it as most cases do. */
export function adoptHabits(parts: Parts, cases: readonly Labelled[]): void {
  const values = cases.flatMap(({ json }) => [...valuesIn(parts.root, json)]);
  for (const [part, own] of groupBy(values, ([part]) => part)) {
    const isEmpty = (value: unknown): boolean =>
      "head" in part && "properties" in part ? value == null : isHollow(value);
    const forms = groupBy(own.map(([, value]) => value).filter(isEmpty), (value) => JSON.stringify(value));
    const [usual] = [...forms.values()].sort((a, b) => b.length - a.length);
    if (usual) part.empty = usual[0];
    if (part.empty === undefined) delete part.empty;
    if ("slot" in part)
      part.hasRepeats = own.some(([, list]) => Array.isArray(list) && new Set(list).size < list.length);
  }
}

/** An answer with nothing in it, such as `null`, `[]` or `{ tags: [] }`. */
export function isHollow(json: unknown): boolean {
  return (
    json == null || (isObject(json) ? Object.values(json).every(isHollow) : Array.isArray(json) && json.length === 0)
  );
}

export function examplesOf(parts: Parts, cases: readonly Labelled[]): Example[] {
  const read = cases.map(({ texts, json }) => {
    const labels = new Array<number | undefined>(parts.heads.length).fill(undefined);
    const mentions: Mention[] = [];
    const passages: Passages[] = [];
    for (const [part, value] of valuesIn(parts.root, json)) {
      const items = [value ?? []].flat() as Json[];
      if ("properties" in part) {
        if (part.head !== undefined) labels[part.head] = items.length;
      } else if ("slot" in part) {
        const own = passages[part.argument] ?? new Passages(texts[part.argument] as string);
        passages[part.argument] = own;
        for (const item of items) mentions.push({ part, places: placesOf(item, own) });
      } else if (part.isList) {
        for (const [at, label] of part.labels.entries()) labels[part.head + at] = Number(items.includes(label));
      } else {
        labels[part.head] = value == null ? part.labels.length : part.labels.indexOf(value as Json);
      }
    }
    return { texts, labels, mentions };
  });
  const placer = new Placer(read);
  return read.map(({ texts, labels, mentions }) => ({ texts, labels, spans: placer.spans(texts, mentions) }));
}

/** The labels that no case has, each with its path. */
export function unseenLabels({ root, leaves }: Parts, cases: readonly Labelled[]): string[] {
  const named = (label: unknown, { path }: Part): string => `${JSON.stringify(label)} at ${path}`;
  const unseen = new Set(
    leaves.flatMap((part) => ("labels" in part ? part.labels.map((one) => named(one, part)) : [])),
  );
  for (const [part, value] of cases.flatMap(({ json }) => [...valuesIn(root, json)]))
    for (const item of [value].flat()) unseen.delete(named(item, part));
  return [...unseen];
}

/** Each part with its value in an answer. The parts inside a missing object have none. */
function* valuesIn(part: Part, json: unknown): Generator<[Part, unknown]> {
  yield [part, json];
  if (!("properties" in part) || json == null) return;
  for (const [key, inner] of part.properties)
    yield* valuesIn(inner, Object.hasOwn(json, key) ? Reflect.get(json, key) : undefined);
}

/** Whole words win over parts of words, and the quote's own spelling over others. */
function placesOf(quote: unknown, passages: Passages): QuotePosition[] {
  if (typeof quote !== "string") return [quote as QuotePosition];
  const whole = [...passages.positions(quote)];
  const all = whole.length > 0 ? whole : [...passages.positions(quote, true)];
  const exact = all.filter(({ start, end }) => passages.text.slice(start, end) === quote);
  return exact.length > 0 ? exact : all;
}

/** A quote that occurs twice means the place whose neighbours are most like those of the quotes that occur once. */
class Placer {
  private readonly counts = new Map<string, number>();

  constructor(cases: { texts: string[]; mentions: Mention[] }[]) {
    for (const { texts, mentions } of cases) {
      for (const mention of mentions.filter(({ places }) => places.length === 1))
        for (const key of neighbours(texts, mention, mention.places[0] as QuotePosition))
          this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
    }
  }

  spans(texts: string[], mentions: Mention[]): Span[] {
    const placed: (Span & { text: number })[] = [];
    const options = mentions.flatMap((mention) =>
      mention.places.map((place) => {
        const counts = neighbours(texts, mention, place).map((key) => this.counts.get(key) ?? 0);
        return { mention, place, fit: mention.places.length === 1 ? Number.MAX_VALUE : Math.hypot(...counts) };
      }),
    );
    options.sort((a, b) => b.fit - a.fit);
    const waiting = new Set(mentions);
    // Fields may overlap, but a quote takes another's words only if it has no other place.
    for (const mayOverlap of [false, true]) {
      for (const { mention, place } of options) {
        const [part, text] = [mention.part, mention.part.argument];
        // A list that names each quote once means all of its places.
        const takesAll = !mayOverlap && part.isList && !part.hasRepeats;
        const overlaps = placed.filter((one) => one.text === text && one.start < place.end && place.start < one.end);
        if (!(waiting.has(mention) || takesAll) || overlaps.some(({ slot }) => !mayOverlap || slot === part.slot))
          continue;
        placed.push({ slot: part.slot, start: place.start, end: place.end, text });
        waiting.delete(mention);
      }
    }
    return placed.map(({ text, ...span }) => span);
  }
}

/** Enough characters to hold a word. */
const REACH = 40;

function neighbours(texts: string[], { part }: Mention, { start, end }: QuotePosition): string[] {
  const whole = texts[part.argument] as string;
  const before = wordsOf(whole.slice(Math.max(start - REACH, 0), start)).at(-1);
  return [`${part.slot} < ${before}`, `${part.slot} > ${wordsOf(whole.slice(end, end + REACH))[0]}`];
}
