// Joins the lists of several chunks, so that an item which two chunks saw counts once, and a real repeat stays.
import { groupBy } from "../core/group-by.js";
import { identity, rangesOf } from "./part-values.js";
import type { Range } from "./split.js";

export interface Item {
  value: unknown;
  chunk: Range;
}

interface Placed extends Item, Range {
  ranges: Range[];
}

/** The items that a call on each range alone gives. */
export type ItemsIn = (ranges: Range[]) => Promise<unknown[][]>;

/** `items` are in the order of their chunks' starts. */
export async function join(items: Item[], itemsIn: ItemsIn): Promise<Item[]> {
  const placed = new Map<Item, Placed>();
  for (const item of items) {
    const ranges = rangesOf(item.value).sort((a, b) => a.start - b.start || a.end - b.end);
    const end = ranges.reduce((last, range) => Math.max(last, range.end), 0);
    if (ranges[0]) placed.set(item, { ...item, ranges, start: ranges[0].start, end });
  }
  const unique = onePerPosition([...placed.values()]);
  if (placed.size === items.length) return unique.sort((a, b) => a.start - b.start);
  const unplaced = items.filter((item) => !placed.has(item));
  const kept = new Set([...unique, ...(await withoutRepeats(unplaced, itemsIn))]);
  return items.map((item) => placed.get(item) ?? item).filter((item) => kept.has(item));
}

const holds = (outer: Range, inner: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;
const intersect = (a: Range, b: Range): boolean => a.start < b.end && b.start < a.end;

const byPosition = (items: Placed[]): Placed[][] => [
  ...groupBy(items, ({ ranges }) => ranges.map(({ start, end }) => `${start}-${end}`).join()).values(),
];

/** One chunk speaks for each position in an overlap. */
function onePerPosition(items: Placed[]): Placed[] {
  const distinct = (same: Placed[]): Placed[] =>
    same.length === 1 ? same : [...new Map(same.map((one) => [identity(one.value, true), one])).values()];
  const kept = new Set<Placed>();
  let earlier: [Range, Placed[]][] = [];
  for (const [chunk, given] of groupBy(items, ({ chunk }) => chunk)) {
    const own = byPosition(given).flatMap(distinct);
    for (const item of own) kept.add(item);
    earlier = earlier.filter(([{ end }]) => end > chunk.start);
    for (const [other, theirs] of earlier) {
      const shared = [...theirs, ...own].filter((item) => intersect(item, chunk) && intersect(item, other));
      for (const rivals of rivalsIn(shared))
        for (const item of overruled(rivals.filter((one) => kept.has(one)))) kept.delete(item);
    }
    earlier.push([chunk, own]);
  }
  return items.filter((item) => kept.has(item));
}

/** Groups the items of two chunks that are about the same words. A model may not start and end them alike both times. */
function rivalsIn(items: Placed[]): Placed[][] {
  const touches = (a: Placed, b: Placed): boolean =>
    a.chunk !== b.chunk && a.ranges.every((range) => b.ranges.some((other) => intersect(range, other)));
  const groups = byPosition(items).filter((same) => same[0]?.chunk !== same.at(-1)?.chunk);
  const matched = new Set(groups.flat());
  const rest = new Set(items.filter((item) => !matched.has(item)));
  for (const first of rest) {
    const group = [first];
    rest.delete(first);
    for (const item of group)
      for (const other of rest)
        if ((touches(item, other) || touches(other, item)) && rest.delete(other)) group.push(other);
    groups.push(group);
  }
  return groups;
}

/**
 * The chunk that saw what the other could not is believed, as with `New York` against a `New` at a chunk's end. Else it is
 * the one with more items, and then with more text around them.
 */
function overruled(rivals: Placed[]): Placed[] {
  const [best, other] = [...groupBy(rivals, ({ chunk }) => chunk)]
    .map(([chunk, own]) => ({
      own,
      seen: rivals.filter((item) => holds(chunk, item)),
      margin: Math.min(...rivals.map(({ start, end }) => Math.min(start - chunk.start, chunk.end - end))),
    }))
    .sort((a, b) => b.seen.length - a.seen.length || b.own.length - a.own.length || b.margin - a.margin);
  return other?.own.filter((item) => best?.seen.includes(item)) ?? [];
}

/** An item that an earlier chunk gave too is dropped as often as a call on their overlap alone gives it. */
async function withoutRepeats(items: Item[], itemsIn: ItemsIn): Promise<Item[]> {
  const doubts: { overlap: Range; suspects: Map<string, Item[]> }[] = [];
  let earlier: { end: number; groups: Map<string, Item[]> }[] = [];
  for (const [{ start, end }, own] of groupBy(items, ({ chunk }) => chunk)) {
    earlier = earlier.filter((one) => one.end > start);
    const groups = groupBy(own, ({ value }) => identity(value, true));
    const seen = (key: string): number => earlier.reduce((sum, one) => sum + (one.groups.get(key)?.length ?? 0), 0);
    const suspects = new Map(
      [...groups].filter(([key]) => seen(key)).map(([key, same]) => [key, same.slice(0, seen(key))]),
    );
    const overlap = { start, end: Math.min(end, Math.max(...earlier.map((one) => one.end))) };
    if (suspects.size > 0) doubts.push({ overlap, suspects });
    earlier.push({ end, groups });
  }
  const found = await itemsIn(doubts.map(({ overlap }) => overlap));
  const repeats = new Set(
    doubts.flatMap(({ suspects }, at) => found[at]?.map((value) => suspects.get(identity(value, true))?.shift())),
  );
  return items.filter((item) => !repeats.has(item));
}
