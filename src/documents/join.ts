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
  const unique = onePerPosition(withoutCutItems([...placed.values()]));
  if (placed.size === items.length) return unique.sort((a, b) => a.start - b.start);
  const unplaced = items.filter((item) => !placed.has(item));
  const kept = new Set([...unique, ...(await withoutRepeats(unplaced, itemsIn))]);
  return items.map((item) => placed.get(item) ?? item).filter((item) => kept.has(item));
}

const holds = (outer: Range, inner: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** A chunk that ends in `New` may give that as a place, where the next one gives `New York`. */
function withoutCutItems(items: Placed[]): Placed[] {
  const cut = new Set<Placed>();
  const compare = ([chunk, own]: [Range, Placed[]], [, others]: [Range, Placed[]]): void => {
    const crossing = others.filter(
      (other) => !holds(chunk, other) && other.start < chunk.end && other.end > chunk.start,
    );
    const isPartOf = (item: Placed, whole: Placed): boolean =>
      item.ranges.every((range) => whole.ranges.some((outer) => holds(outer, range)));
    for (const item of own) if (crossing.some((other) => isPartOf(item, other))) cut.add(item);
  };
  let earlier: [Range, Placed[]][] = [];
  for (const group of groupBy(items, ({ chunk }) => chunk)) {
    earlier = earlier.filter(([chunk]) => chunk.end > group[0].start);
    for (const other of earlier) {
      compare(group, other);
      compare(other, group);
    }
    earlier.push(group);
  }
  return items.filter((item) => !cut.has(item));
}

/** One chunk speaks for each position: the one that has the most to say of it, and then the most text around it. */
function onePerPosition(items: Placed[]): Placed[] {
  const margin = ({ chunk, start, end }: Placed): number => Math.min(start - chunk.start, chunk.end - end);
  const distinct = (some: Placed[]): Placed[] => [
    ...new Map(some.map((one) => [identity(one.value, true), one])).values(),
  ];
  const positions = groupBy(items, ({ ranges }) => ranges.map(({ start, end }) => `${start}-${end}`).join());
  return [...positions.values()].flatMap((same) => {
    if (same.length === 1) return same;
    const readings = [...groupBy(same, ({ chunk }) => chunk).values()].map(distinct);
    return readings.sort(
      (a, b) => b.length - a.length || margin(b[0] as Placed) - margin(a[0] as Placed),
    )[0] as Placed[];
  });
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
