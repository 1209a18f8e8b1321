// The one way to walk a value beside its schema. Scoring and merging share it.

import { isObject, type Json, type JsonObject, type JsonSchema, type JsonType } from "../core/json.js";
import { alternatives, listedValues, typesOf } from "../schema/keywords.js";
import type { Contract } from "./contract.js";
import { CONTEXT_WORDS } from "./quoted-text.js";

export type AnswerType = Pick<Contract, "parameters" | "wrapped">;

const roots = new WeakMap<JsonSchema, Place>();

/** What a schema allows at one place in a value. In a union, it is what any member allows there. */
export class Place {
  /** The names of the declared properties. */
  readonly keys: string[];
  /** An enum, a union of literals or a boolean. */
  readonly isChoice: boolean;
  private readonly members: JsonSchema[];
  private readonly tupleLength: number;
  /** By a declared key or a tuple's index. All other keys share `null`, and all other items `tupleLength`. */
  private readonly children = new Map<string | number | null, Place>();

  private constructor(
    schemas: unknown[],
    private readonly root: JsonSchema,
  ) {
    const members = schemas
      .filter(isObject)
      .flatMap((schema) => alternatives(schema, root))
      .map(withPosition);
    this.members = members;
    this.keys = [...new Set(members.flatMap(({ properties }) => Object.keys(properties ?? {})))];
    this.isChoice = members.length > 0 && members.every(listsItsValues);
    this.tupleLength = Math.max(0, ...members.map(({ prefixItems }) => prefixItems?.length ?? 0));
  }

  /** The value itself, with no wrapper. */
  static of({ parameters, wrapped }: AnswerType): Place {
    const place = roots.get(parameters) ?? new Place([wrapped ? parameters.properties?.value : parameters], parameters);
    roots.set(parameters, place);
    return place;
  }

  get takesOtherKeys(): boolean {
    return this.members.some(
      (one) => one.additionalProperties || one.patternProperties || (!one.properties && allows(one, "object")),
    );
  }

  get isTuple(): boolean {
    return this.tupleLength > 0;
  }

  /** A list of `{ key, value }`, which is how a `Map` is written. */
  get isMap(): boolean {
    return !this.isTuple && this.item(0).keys.join() === "key,value";
  }

  /** Whether a value here may be a `Passage`. */
  get isPassage(): boolean {
    return this.members.some(({ $comment }) => String($comment).startsWith("Passage:"));
  }

  /** The schemas of the union's members, or the one schema, other than that of `null`. */
  get withoutNull(): JsonSchema[] {
    return this.members.filter(({ type }) => type !== "null");
  }

  /** The first value of an enum. */
  get firstChoice(): unknown {
    return this.members.flatMap((member) => listedValues(member) ?? [])[0];
  }

  allows(type: JsonType): boolean {
    return this.members.some((member) => allows(member, type));
  }

  requires(key: string): boolean {
    const objects = this.members.filter((member) => allows(member, "object"));
    return objects.length > 0 && objects.every(({ required }) => required?.includes(key));
  }

  declares(key: string): boolean {
    return this.keys.includes(key);
  }

  /** Whether this key says which member of a union a value is, in a union with no tag that says so. */
  identifiesMember(key: string): boolean {
    const isTag = (name: string): boolean => this.requires(name) && this.property(name).isChoice;
    return (
      !this.requires(key) && this.members.some(({ required }) => required?.includes(key)) && !this.keys.some(isTag)
    );
  }

  /** The members of a union that all of these objects fit, by their keys and tags, if there are any. */
  fitting(objects: readonly JsonObject[]): Place | undefined {
    const members = this.members.filter((member) => allows(member, "object"));
    if (members.length < 2) return this;
    const fits = (member: Place, [key, value]: [string, unknown]): boolean =>
      value == null ||
      ((member.declares(key) || member.takesOtherKeys) &&
        member.property(key).members.some((one) => listedValues(one)?.includes(value as Json) ?? true));
    const entries = objects.flatMap(Object.entries);
    const fitting = members.filter((schema) => {
      const member = new Place([schema], this.root);
      return entries.every((entry) => fits(member, entry));
    });
    return fitting.length > 0 ? new Place(fitting, this.root) : undefined;
  }

  property(key: string): Place {
    return this.child(this.declares(key) ? key : null, ({ properties = {}, additionalProperties }) =>
      Object.hasOwn(properties, key) ? properties[key] : additionalProperties,
    );
  }

  item(index: number): Place {
    return this.child(Math.min(index, this.tupleLength), ({ prefixItems, items }) => prefixItems?.[index] ?? items);
  }

  /** The field of a property, given the field of this place. */
  propertyField(field: string, key: string): string {
    return joinPath(field, this.declares(key) ? key : "*");
  }

  itemField(field: string, index: number): string {
    return `${field}[${this.isTuple ? index : ""}]`;
  }

  /** Whether the type has a field such as `items[].name`, or fields inside it. */
  hasField(wanted: string, field = ""): boolean {
    if (field === wanted || !wanted.startsWith(field)) return field === wanted;
    const keys = this.takesOtherKeys ? [...this.keys, "*"] : this.keys;
    const indexes = this.allows("array") ? [...Array(this.tupleLength || 1).keys()] : [];
    return (
      keys.some((key) => this.property(key).hasField(wanted, this.propertyField(field, key))) ||
      indexes.some((index) => this.item(index).hasField(wanted, this.itemField(field, index)))
    );
  }

  private child(name: string | number | null, schemaIn: (member: JsonSchema) => unknown): Place {
    const child = this.children.get(name) ?? new Place(this.members.map(schemaIn), this.root);
    this.children.set(name, child);
    return child;
  }
}

/** A passage's value has the position that its schema does not ask a model for. */
function withPosition(schema: JsonSchema): JsonSchema {
  if (schema.properties?.before?.description !== CONTEXT_WORDS.before) return schema;
  const properties = { ...schema.properties, start: { type: "number" }, end: { type: "number" } } as const;
  return { ...schema, properties, $comment: "Passage:" };
}

export function joinPath(path: string, key: string): string {
  return path ? `${path}.${key}` : key;
}

/** A field as reports name it, from what a user wrote: `$.lines[*].price` is `lines[].price`. */
export function fieldName(written: string): string {
  return written
    .trim()
    .replace(/^\$(\.|(?=\[|$))/, "")
    .replaceAll("[*]", "[]")
    .replace(/\[\]$/, "");
}

function listsItsValues(schema: JsonSchema): boolean {
  if (listedValues(schema)) return true;
  return schema.type !== undefined && typesOf(schema).every((type) => type === "boolean" || type === "null");
}

function allows(schema: JsonSchema, type: JsonType): boolean {
  if (schema.type !== undefined) return typesOf(schema).includes(type);
  return listedValues(schema)?.some((value) => (value === null ? "null" : typeof value) === type) ?? true;
}
