// From the type of a stub's result to the parts that are learned. A learned file holds them.
import type { StubDefinition } from "../call/definition.js";
import { formatPath } from "../codec/decode/walker.js";
import { Place } from "../codec/place.js";
import { SetupError } from "../core/errors.js";
import type { Json } from "../core/json.js";
import { listedValues } from "../schema/keywords.js";
import { filled } from "./answer.js";
import { parameterNames } from "./inputs.js";
import type { Slot } from "./models/types.js";

interface AnyPart {
  /** Such as `$.order.kind`. */
  path: string;
  /** What stands for no value: `null`, or a list or object with nothing in it. Without this, it is left out. */
  empty?: unknown;
}

/** It has one head, where no value comes after the labels. A list has a head for each label, from `head` on. */
export interface ChoicePart extends AnyPart {
  isList: boolean;
  labels: Json[];
  head: number;
}

export interface QuotePart extends AnyPart {
  isList: boolean;
  slot: number;
  /** The index of its text. */
  argument: number;
  isPassage: boolean;
  /** The list names a quote again if it occurs again. */
  hasRepeats?: boolean;
}

export interface ObjectPart extends AnyPart {
  properties: [key: string, part: Part][];
  /** Says whether it is there. Without one, it is there if anything inside it is. */
  head?: number;
}

export type Part = ChoicePart | QuotePart | ObjectPart;

/** An object around a part. */
interface Outer {
  schema: object;
  mayBeMissing: boolean;
}

const WHAT_WORKS =
  "What can be learned is a union of literals, an enum, a boolean, a Quote, a Passage, a list of one of those, or an object of them.";

/** `text`, `start` and `end`. */
const PASSAGE_KEYS = 3;

/** What the small models learn for a stub. Labels and properties are sorted, so their declared order changes nothing. */
export class Parts {
  /** For each choice that a classifier makes, its number of labels. */
  readonly heads: number[] = [];
  readonly slots: Slot[] = [];
  /** Those that are no object. */
  readonly leaves: (ChoicePart | QuotePart)[] = [];
  readonly root: Part;

  constructor(private readonly definition: StubDefinition) {
    if (definition.stream || definition.calls) this.refuse("it does not return a promise of a value.");
    this.root = this.read(Place.of(definition.output), [], false, []);
  }

  private read(place: Place, keys: string[], isOptional: boolean, outer: Outer[]): Part {
    const mayBeMissing = isOptional || place.allows("null");
    const own = { path: formatPath(keys), ...(mayBeMissing && !isOptional && { empty: null }) };
    const refuse = (what: string): never => this.refuse(`${own.path} is ${what}. ${WHAT_WORKS}`);
    const count = mayBeMissing || outer.some((one) => one.mayBeMissing) ? "optional" : "one";
    const leaf = this.leaf(place, own, count, mayBeMissing);
    if (leaf) return leaf;
    const [schema, other] = place.withoutNull;
    if (!schema || other) return refuse("a union with a member that is no literal");
    if (place.isTuple) return refuse("a tuple");
    if (schema.type === "array") {
      const list = !place.item(0).allows("null") && this.leaf(place.item(0), { ...own, empty: [] }, "many", false);
      return list || refuse("a list of other values");
    }
    if (String(schema.$comment).startsWith("OneOf:")) return refuse("a OneOf, whose choices may differ in each call");
    if (schema.type !== "object") return refuse(`any ${schema.type ?? "value"}`);
    if (place.takesOtherKeys) return refuse("an object with free keys");
    if (place.isPassage) return refuse("a Passage with more fields");
    if (outer.some((one) => one.schema === schema)) return refuse("recursive");

    const [first, around] = [this.leaves.length, [...outer, { schema, mayBeMissing }]];
    const inner = (key: string): Part => this.read(place.property(key), [...keys, key], !place.requires(key), around);
    const part: ObjectPart = { ...own, properties: [...place.keys].sort().map((key) => [key, inner(key)]) };
    if (!mayBeMissing) part.empty = filled(part);
    else if (this.leaves.slice(first).some((one) => "labels" in one && !one.isList)) part.head = this.heads.push(2) - 1;
    return part;
  }

  private leaf(place: Place, own: AnyPart, count: Slot["count"], mayBeMissing: boolean): Part | undefined {
    const [members, isList] = [place.withoutNull, count === "many"];
    const [, mark, parameter] = /^(Quote|Passage):(\S+)/.exec(String(members[0]?.$comment)) ?? [];
    if (place.isChoice) {
      const values = members.flatMap((one) => listedValues(one) ?? [false, true]).filter((value) => value !== null);
      const labels = [...new Set(values)].sort(compareLabels);
      this.leaves.push({ ...own, isList, labels, head: this.heads.length });
      this.heads.push(...(isList ? labels.map(() => 2) : [labels.length + Number(mayBeMissing)]));
    } else if (parameter !== undefined && members.length === 1 && place.keys.length <= PASSAGE_KEYS) {
      const argument = parameterNames(this.definition).indexOf(parameter);
      this.leaves.push({ ...own, isList, slot: this.slots.length, argument, isPassage: mark === "Passage" });
      this.slots.push({ text: argument, count });
    } else return undefined;
    return this.leaves.at(-1);
  }

  private refuse(why: string): never {
    throw new SetupError(`${this.definition.name} cannot be learned: ${why}`);
  }
}

function compareLabels(first: Json, second: Json): number {
  if (typeof first !== typeof second) return typeof first < typeof second ? -1 : 1;
  return (first as string) < (second as string) ? -1 : 1;
}
