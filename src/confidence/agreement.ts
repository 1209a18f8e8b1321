// Confidence from samples: each path gets the share of them that agree on it, by the rules of scoring.
import type { Contract } from "../codec/contract.js";
import type { At } from "../codec/decode/walker.js";
import { NEUTRAL } from "../codec/encode/encode.js";
import { type Encoder, Writer } from "../codec/encode/writer.js";
import type { Place } from "../codec/place.js";
import { SerializeError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { matchAlike, matchEqual } from "../scoring/match-items.js";
import { f1, isRight, pairValues, tallyOf } from "../scoring/score.js";
import { absentKeys, stepTo } from "./paths.js";

/** Order counts in a list of numbers, but not in a `Set`. So its numbers are written as text, whose order never does. */
class SampleWriter extends Writer {
  override setOf(value: unknown, at: At, item: Encoder): unknown {
    const items = super.setOf(value, at, item) as unknown[] | undefined;
    return items?.map((json) => (typeof json === "object" ? json : JSON.stringify(json)));
  }
}

/** A sample as the JSON that is compared. */
export function comparable({ encode }: Contract, value: unknown, maxDepth: number): unknown {
  const writer = new SampleWriter(NEUTRAL.form, maxDepth);
  const json = encode(value, writer, undefined);
  if (writer.failures > 0) throw new SerializeError(writer.issues);
  return json;
}

const likeness = (ours: unknown, theirs: unknown, place: Place): number => f1(tallyOf(pairValues(ours, theirs, place)));

/** The index of the sample that agrees most with the others, field by field. */
export function mostAgreed(samples: readonly unknown[], place: Place): number {
  const totals = samples.map(() => 0);
  for (const [ours, sample] of samples.entries()) {
    for (let theirs = 0; theirs < ours; theirs++) {
      const score = likeness(sample, samples[theirs], place);
      for (const index of [ours, theirs]) totals[index] = (totals[index] as number) + score;
    }
  }
  return totals.indexOf(Math.max(...totals));
}

/** For each path in `chosen`, the share of `count` samples that agree with it: itself, and some of `others`. */
export function agreement(chosen: unknown, others: unknown[], count: number, root: Place): Record<string, number> {
  const fields: Record<string, number> = {};
  // What agrees as a whole agrees in each part, and is not compared again.
  const visit = (ours: unknown, undecided: unknown[], agreed: number, place: Place, path: string): void => {
    const differing = undecided.filter((theirs) => !pairValues(ours, theirs, place).every(isRight));
    const agreeing = agreed + undecided.length - differing.length;
    fields[path] = agreeing / count;
    if (Array.isArray(ours)) {
      const matched = differing.filter(Array.isArray).map((theirs) => matchedItems(ours, theirs, place));
      for (const [index, item] of ours.entries()) {
        const items = matched.filter((list) => list[index] !== undefined).map((list) => list[index]);
        visit(item, items, agreeing, place.item(index), path + stepTo(index));
      }
    } else if (isObject(ours)) {
      // A passage is right or wrong as a whole.
      const objects = place.isPassage ? [] : differing.filter(isObject);
      for (const key of [...Object.keys(ours), ...absentKeys(ours, place)]) {
        const [own, ...values] = [ours, ...objects].map((one) => (Object.hasOwn(one, key) ? one[key] : undefined));
        visit(own, values, agreeing, place.property(key), path + stepTo(key));
      }
    }
  };
  visit(chosen, others, 1, root, "$");
  return fields;
}

/** For each of our items, theirs that stands for the same thing, if one does. */
function matchedItems(ours: unknown[], theirs: unknown[], place: Place): unknown[] {
  if (place.isTuple || !ours.some((item) => typeof item === "string" || isObject(item))) return theirs;
  const keysOf = (entries: unknown[]): unknown[] => entries.map((entry) => Object(entry).key);
  const matches = place.isMap
    ? matchEqual(keysOf(ours), keysOf(theirs))
    : matchAlike(ours, theirs, (one, other) => likeness(ours[one], theirs[other], place.item(one)));
  return ours.map((_, index) => theirs[matches.get(index) ?? -1]);
}
