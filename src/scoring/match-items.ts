// Matches up the items of two lists whose order does not count.
import { groupBy } from "../core/group-by.js";

/** By the index of an expected item, that of its actual one. */
export type Matches = Map<number, number>;

/** Past this many pairs of unequal items, those are matched in order. */
const MOST_PAIRS = 40_000;

/** A serializer wrote both lists, so equal items have their keys in one order. */
export function matchEqual(expected: unknown[], actual: unknown[]): Matches {
  const byText = groupBy([...actual.keys()].reverse(), (at) => JSON.stringify(actual[at]));
  const matches: Matches = new Map();
  for (const [at, item] of expected.entries()) {
    const equal = byText.get(JSON.stringify(item))?.pop();
    if (equal !== undefined) matches.set(at, equal);
  }
  return matches;
}

/** Equal items first, and then the most alike. */
export function matchAlike(
  expected: unknown[],
  actual: unknown[],
  likeness: (ours: number, theirs: number) => number,
): Matches {
  const matches = matchEqual(expected, actual);
  const taken = new Set(matches.values());
  const left = [...expected.keys()].filter((at) => !matches.has(at));
  const others = [...actual.keys()].filter((at) => !taken.has(at));
  const free = new Set(others);
  const options =
    left.length * free.size > MOST_PAIRS
      ? left.map((ours, at) => ({ ours, theirs: others[at] ?? -1, score: 1 }))
      : left.flatMap((ours) => others.map((theirs) => ({ ours, theirs, score: likeness(ours, theirs) })));
  for (const { ours, theirs, score } of options.sort((a, b) => b.score - a.score))
    if (score > 0 && !matches.has(ours) && free.delete(theirs)) matches.set(ours, theirs);
  return matches;
}
