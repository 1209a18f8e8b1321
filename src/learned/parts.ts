// From the type of a stub's result to the parts that are learned.
import type { StubDefinition } from "../call/definition.js";
import { isStub } from "../call/stub.js";
import { formatPath } from "../codec/decode/walker.js";
import { Place } from "../codec/place.js";
import { SetupError } from "../core/errors.js";
import { listedValues } from "../schema/keywords.js";
import { parameterNames } from "./inputs.js";
import type { Slot } from "./models/types.js";

/** A label is a value as JSON text, or this for a property that is left out. */
export const ABSENT = "absent";

interface Position {
  /** Such as `$.order.kind`. */
  path: string;
  /** The labels that stand for no value here: `ABSENT`, `null`, both or neither. */
  nothing: string[];
}

/** A `choice` has one head, where no value comes after the labels. `choices` is a list, with a head for each label. */
export interface ChoicePart extends Position {
  kind: "choice" | "choices";
  labels: string[];
  head: number;
}

export interface QuotePart extends Position {
  kind: "quote" | "quotes";
  parameter: string;
  isPassage: boolean;
  slot: number;
}

export interface ObjectPart extends Position {
  kind: "object";
  properties: [key: string, part: Part][];
  /** Says whether it is there. Without one, it is there if anything inside it is. */
  head?: number;
}

export type Part = ChoicePart | QuotePart | ObjectPart;

const WHAT_WORKS =
  "What can be learned is a union of literals, an enum, a boolean, a Quote, a Passage, a list of one of those, or an object of them.";

/** What the small models learn for a stub. Labels and properties are sorted, so their declared order changes nothing. */
export class Parts {
  /** For each choice that a classifier makes, its number of labels. */
  readonly heads: number[] = [];
  readonly slots: Slot[] = [];
  readonly all: Part[] = [];
  readonly root: Part;

  constructor(private readonly definition: StubDefinition) {
    const check = definition.checkStub?.();
    if (check && isStub(check)) this.refuse("its @check is a stub, and a learned stub calls no language model.");
    if (definition.stream || definition.calls) this.refuse("it does not return a promise of a value.");
    this.root = this.read(Place.of(definition.output), [], false, []);
  }

  /** All that the models depend on, in words. Files hold these, so the wording is part of their format. */
  get facts(): string[] {
    const describe = (part: Part): string[] => [
      "slot" in part ? `is ${part.kind} of ${part.parameter}` : `is ${part.kind}`,
      ...[...("labels" in part ? part.labels : []), ...part.nothing].map((label) => `may be ${label}`),
    ];
    return [
      ...parameterNames(this.definition).map((name) => `it takes ${name}`),
      ...this.all.flatMap((part) => describe(part).map((fact) => `${part.path} ${fact}`)),
    ];
  }

  /** `outer` holds the objects around it, each with its schema. */
  private read(place: Place, keys: string[], isOptional: boolean, outer: Outer[]): Part {
    const nothing = [...(isOptional ? [ABSENT] : []), ...(place.allows("null") ? ["null"] : [])];
    const position = { path: formatPath(keys), nothing };
    const mayLack = nothing.length > 0 || outer.some((one) => one.mayLack);
    const refuse = (what: string): never => this.refuse(`${position.path} is ${what}. ${WHAT_WORKS}`);
    const leaf = this.leaf(place, position, mayLack ? "optional" : "one");
    if (leaf) return leaf;
    const [schema, other] = place.withoutNull;
    if (!schema || other) return refuse("a union with a member that is no literal");
    if (place.isTuple) return refuse("a tuple");
    if (schema.type === "array")
      return (
        (!place.item(0).allows("null") && this.leaf(place.item(0), position, "many")) ||
        refuse("a list of other values")
      );
    if (String(schema.$comment).startsWith("OneOf:")) return refuse("a OneOf, whose choices may differ in each call");
    if (schema.type !== "object") return refuse(`any ${schema.type ?? "value"}`);
    if (place.takesOtherKeys) return refuse("an object with free keys");
    if (place.isPassage) return refuse("a Passage with more fields");
    if (outer.some((one) => one.schema === schema)) return refuse("recursive");

    const part: ObjectPart = { ...position, kind: "object", properties: [] };
    const first = this.all.push(part);
    const around = [...outer, { schema, mayLack }];
    for (const key of [...place.keys].sort())
      part.properties.push([key, this.read(place.property(key), [...keys, key], !place.requires(key), around)]);
    if (nothing.length > 0 && this.all.slice(first).some(({ kind }) => kind === "choice"))
      part.head = this.heads.push(2) - 1;
    return part;
  }

  private leaf(place: Place, position: Position, count: Slot["count"]): Part | undefined {
    const members = place.withoutNull;
    const [, mark, parameter] = /^(Quote|Passage):(\S+)/.exec(String(members[0]?.$comment)) ?? [];
    let part: Part;
    if (place.isChoice) {
      const values = members.flatMap((one) => listedValues(one) ?? [false, true]).filter((value) => value !== null);
      // Numbers come first, and rise.
      const numbers = values.filter((value) => typeof value === "number").sort((a, b) => a - b);
      const labels = [...new Set([...numbers.map(String), ...values.map((value) => JSON.stringify(value)).sort()])];
      part = { ...position, kind: count === "many" ? "choices" : "choice", labels, head: this.heads.length };
      const withNothing = labels.length + Math.min(position.nothing.length, 1);
      this.heads.push(...(count === "many" ? labels.map(() => 2) : [withNothing]));
    } else if (parameter !== undefined && members.length === 1 && place.keys.length <= PASSAGE_KEYS) {
      const slot = this.slots.push({ text: parameterNames(this.definition).indexOf(parameter), count }) - 1;
      part = {
        ...position,
        kind: count === "many" ? "quotes" : "quote",
        parameter,
        isPassage: mark === "Passage",
        slot,
      };
    } else return undefined;
    this.all.push(part);
    return part;
  }

  private refuse(why: string): never {
    throw new SetupError(`${this.definition.name} cannot be learned: ${why}`);
  }
}

interface Outer {
  schema: object;
  /** It may be missing, by itself or with an object around it. */
  mayLack: boolean;
}

/** `text`, `start` and `end`. */
const PASSAGE_KEYS = 3;
