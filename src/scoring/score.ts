// The score that a return type gives: how many of the values in two pieces of JSON agree.

import { joinPath, type Place } from "../codec/place.js";
import { isObject, type Json, type JsonObject } from "../core/json.js";
import { type Matches, matchAlike, matchEqual } from "./match-items.js";

/** A value that is wrong, missing (no `actual`) or not wanted (no `expected`). */
export interface Difference {
  /** Such as `items[2].name`. */
  path: string;
  expected?: Json;
  actual?: Json;
}

/** One value of the expected answer, of the actual one, or of both. */
export interface Pair extends Difference {
  /** The path with no index or free key, such as `items[].name`. */
  field: string;
  isChoice: boolean;
}

export interface Tally {
  right: number;
  expected: number;
  actual: number;
}

export interface PairRules {
  /** The fields that are not compared. */
  ignore?: readonly string[];
  /** The fields whose lists go by position, or all. */
  ordered?: boolean | readonly string[];
  /** The fields that hold a `Set`, which has no order, and which JSON writes as a list. */
  sets?: readonly string[];
}

export function isRight({ expected, actual }: Difference): boolean {
  return expected === actual;
}

export function addPair(tally: Tally, pair: Pair): Tally {
  if (isRight(pair)) tally.right++;
  if (pair.expected !== undefined) tally.expected++;
  if (pair.actual !== undefined) tally.actual++;
  return tally;
}

export function tallyOf(pairs: readonly Pair[]): Tally {
  return pairs.reduce(addPair, { right: 0, expected: 0, actual: 0 });
}

export function sumTallies(tallies: readonly Tally[]): Tally {
  const total = (key: keyof Tally): number => tallies.reduce((sum, tally) => sum + tally[key], 0);
  return { right: total("right"), expected: total("expected"), actual: total("actual") };
}

/** The harmonic mean of precision and recall. To give nothing where nothing is expected is right. */
export function f1({ right, expected, actual }: Tally): number {
  return expected + actual === 0 ? 1 : (2 * right) / (expected + actual);
}

export function pairValues(expected: unknown, actual: unknown, place: Place, rules: PairRules = {}, path = ""): Pair[] {
  return new Pairing(rules).add(expected, actual, { place, path, field: "" }).pairs;
}

interface Position {
  place: Place;
  path: string;
  field: string;
  /** That it is there says something, even if it is empty: an item of a list, a free key, a member of a union. */
  presenceCounts?: boolean;
  isOptional?: boolean;
  /** An item of a list that goes by position, so that a matrix does so in both directions. */
  isRow?: boolean;
}

// Shared, so that two empty values of one kind are equal.
const EMPTY_OBJECT: Json = {};
const EMPTY_LIST: Json = [];

class Pairing {
  readonly pairs: Pair[] = [];

  constructor(private readonly rules: PairRules) {}

  add(expected: unknown, actual: unknown, at: Position): this {
    if (this.rules.ignore?.includes(at.field)) return this;
    const count = this.pairs.length;
    this.addPair(asScalar(expected), asScalar(actual), at);
    if (isObject(expected) || isObject(actual))
      this.addProperties(this.fieldsOf(expected, at), this.fieldsOf(actual, at), at);
    if (Array.isArray(expected) || Array.isArray(actual)) {
      const [ours, theirs] = [asList(expected), asList(actual)];
      if (at.place.isMap && ours.every(isEntry) && theirs.every(isEntry)) this.addEntries(ours, theirs, at);
      else this.addItems(ours, theirs, at);
    }
    if (this.pairs.length === count) this.addPair(emptyValue(expected, at), emptyValue(actual, at), at);
    return this;
  }

  /** A passage is one value, which is right only in the right place. To ignore its `start` is to compare its text alone. */
  private fieldsOf(value: unknown, { place, field }: Position): JsonObject {
    const object = asObject(value);
    if (!place.isPassage || typeof object.start !== "number") return object;
    const { start, end, ...fields } = object;
    if (this.rules.ignore?.includes(joinPath(field, "start"))) return fields;
    return { ...fields, text: `${fields.text} (${start} to ${end})` };
  }

  private addPair(expected: Json | undefined, actual: Json | undefined, { place, path, field }: Position): void {
    if (expected === undefined && actual === undefined) return;
    this.pairs.push({ path: path || "value", field: field || "value", expected, actual, isChoice: place.isChoice });
  }

  private addProperties(expected: JsonObject, actual: JsonObject, { place, path, field }: Position): void {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      const valueIn = (object: JsonObject): unknown => (Object.hasOwn(object, key) ? object[key] : undefined);
      this.add(valueIn(expected), valueIn(actual), {
        place: place.property(key),
        path: joinPath(path, key),
        field: place.propertyField(field, key),
        presenceCounts: !place.declares(key) || place.identifiesMember(key),
        isOptional: !place.requires(key),
      });
    }
  }

  /** A map's keys say which values to compare, and earn nothing themselves. */
  private addEntries(expected: JsonObject[], actual: JsonObject[], { place, path, field }: Position): void {
    const keysOf = (entries: JsonObject[]): unknown[] => entries.map(({ key }) => key);
    for (const [ours, theirs] of indexPairs(expected, actual, matchEqual(keysOf(expected), keysOf(actual)))) {
      this.add(expected[ours]?.value, actual[theirs]?.value, {
        place: place.item(0).property("value"),
        path: `${path}[${JSON.stringify((expected[ours] ?? actual[theirs])?.key)}]`,
        field: `${field}[].value`,
        presenceCounts: true,
      });
    }
  }

  private addItems(expected: unknown[], actual: unknown[], at: Position): void {
    const { place, path, field } = at;
    const isRow = this.goesByPosition(expected, at);
    const addItem = (to: Pairing, ours: number, theirs: number): Pairing => {
      const index = ours < 0 ? theirs : ours;
      return to.add(expected[ours], actual[theirs], {
        place: place.item(index),
        path: `${path}[${index}]`,
        field: place.itemField(field, index),
        presenceCounts: !place.isTuple,
        isRow: isRow && !place.isTuple,
      });
    };
    const matches: Matches = isRow
      ? new Map([...expected.keys()].map((index) => [index, index]))
      : matchAlike(expected, actual, (ours, theirs) =>
          f1(tallyOf(addItem(new Pairing(this.rules), ours, theirs).pairs)),
        );
    for (const [ours, theirs] of indexPairs(expected, actual, matches)) addItem(this, ours, theirs);
  }

  private goesByPosition(expected: unknown[], { place, field, isRow }: Position): boolean {
    const { ordered = false, sets } = this.rules;
    if (sets?.includes(field)) return false;
    if (place.isTuple || isRow || (typeof ordered === "boolean" ? ordered : ordered.includes(field))) return true;
    return !expected.some((item) => typeof item === "string" || isObject(item));
  }
}

/** Each expected item with its match, and then the actual items that have none. -1 stands for no item. */
function indexPairs(expected: unknown[], actual: unknown[], matches: Matches): [number, number][] {
  const taken = new Set(matches.values());
  return [
    ...expected.map((_, at): [number, number] => [at, matches.get(at) ?? -1]),
    ...[...actual.keys()].filter((at) => !taken.has(at)).map((at): [number, number] => [-1, at]),
  ];
}

/** What is compared of a value with nothing inside it. */
function emptyValue(value: unknown, { place, presenceCounts, isOptional }: Position): Json | undefined {
  if (!isObject(value)) return presenceCounts ? (Array.isArray(value) ? EMPTY_LIST : (value as Json)) : undefined;
  // An empty record is like an empty list, but any other object that could have been left out was a choice.
  const isChosen = (isOptional || place.allows("null")) && !place.takesOtherKeys;
  return presenceCounts || isChosen ? EMPTY_OBJECT : undefined;
}

const isEntry = (value: unknown): value is JsonObject => isObject(value) && "key" in value;
const asScalar = (value: unknown): Json | undefined => (typeof value === "object" ? undefined : (value as Json));
const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
