import { bare, jsonKinds, membersOf, summarize, wireMembers } from "../plan/graph.js";
import type { Check, CustomShape, Literal, ObjectShape, Property, Refined, Shape, TupleShape } from "../plan/shape.js";
import { block, isInherited, list, literal, member, objectOf, pascal, quote } from "./code.js";
import type { Module } from "./module.js";

/** A property whose value alone tells which member of a union an object is. */
export interface Discriminant {
  key: string;
  cases: [values: Literal["value"][], member: Shape][];
}

/** What decoders and encoders have in common: each is a function `(input, walker, at)` for each shape. */
export abstract class Steps {
  protected abstract readonly verb: string;
  /** The names that generated code has for these. */
  protected abstract readonly input: string;
  protected abstract readonly output: string;
  protected abstract readonly walker: string;
  private readonly functions = new Map<Shape, string>();

  constructor(protected readonly module: Module) {}

  protected abstract checked(shape: Refined, hint: string): string[];
  protected abstract union(shape: Shape, self: string, hint: string): string[];
  protected abstract expression(shape: Shape, input: string, at: string, hint: string): string;

  /** The name of the function for a shape. `hint` names it if the type has no name. */
  functionFor(given: Shape, outerHint = ""): string {
    let [shape, hint, isNamed] = [given, outerHint, false];
    for (let inner = this.inside(shape); inner; inner = this.inside(shape)) {
      if (shape.kind === "named" && shape.name && !isNamed) [hint, isNamed] = [pascal(shape.name), true];
      shape = inner;
    }
    let name = this.functions.get(shape);
    if (name === undefined) {
      const parameters = `${this.input}, ${this.walker}, at`;
      const line = (): string[] => [`return ${this.expression(shape, this.input, "at", hint)};`];
      const body = this.statements(shape, hint);
      const wanted = this.verb + (isNamed || body || shape.kind === "object" ? hint : pascal(summarize(shape)));
      // Only a shape with a name can lead back to itself.
      const mayRecur = given.kind === "named" || shape.kind === "union";
      name = mayRecur
        ? this.module.declare(wanted, parameters, body ?? line)
        : this.module.define(wanted, parameters, (body ?? line)(""));
      this.functions.set(shape, name);
    }
    return name;
  }

  /** The body of a shape that needs statements, or `undefined` if one expression does. */
  private statements(shape: Shape, hint: string): ((self: string) => string[]) | undefined {
    if (shape.kind === "refined") return () => this.checked(shape, hint);
    return shape.kind === "union" ? (self) => this.union(shape, self, hint) : undefined;
  }

  /** The shape that does this one's work, if it has none of its own. */
  protected inside(shape: Shape): Shape | undefined {
    if (shape.kind === "named") return shape.target;
    return shape.kind === "refined" && shape.checks.length === 0 ? shape.base : undefined;
  }

  /** An expression that runs a shape's step. */
  run(shape: Shape, input: string, at: string, hint: string): string {
    const inner = shape.kind === "named" ? undefined : this.inside(shape);
    if (inner) return this.run(inner, input, at, hint);
    const needsFunction = shape.kind === "named" || this.statements(shape, hint);
    return needsFunction
      ? `${this.functionFor(shape, hint)}(${input}, ${this.walker}, ${at})`
      : this.expression(shape, input, at, hint);
  }

  /** Shapes for which the reader and the writer have methods with the same name and arguments. */
  protected common(shape: Shape, input: string, at: string, hint: string): string {
    const call = (method: string, ...rest: string[]): string =>
      `${this.walker}.${method}(${[input, at, ...rest].join(", ")})`;
    switch (shape.kind) {
      case "null":
        return call("literal", "[null]");
      case "literals":
        return call("literal", literal(shape.literals.map(({ value }) => value)));
      case "typeParameter":
        return `${this.module.runtime}.${this.verb}Parameter(${input}, ${this.walker}, ${at}, ${quote(shape.name)})`;
      case "array":
      case "set":
        return call(shape.kind === "set" ? "setOf" : "array", this.functionFor(shape.item, `${hint}Item`));
      case "record":
      case "map":
        return call(shape.kind, this.functionFor(shape.key, `${hint}Key`), this.functionFor(shape.item, `${hint}Item`));
      case "tuple":
        return call("tuple", this.tupleSteps(shape, hint));
      case "object": {
        if (!shape.passageOf) return call("object", ...this.objectArguments(shape, hint));
        const base = this.functionFor({ ...shape, passageOf: undefined }, `${hint}Data`);
        return `${this.module.runtime}.${this.verb}Passage(${input}, ${this.walker}, ${at}, ${quote(shape.passageOf)}, ${base})`;
      }
      default:
        return call(shape.kind);
    }
  }

  /** Whether `null` is one of a shape's values or, where a type parameter decides, the expression that tells. */
  protected allowsNull(shape: Shape): boolean | string {
    const members = wireMembers(shape);
    if (members.some((one) => one.kind !== "typeParameter" && jsonKinds(one).has("null"))) return true;
    const tests = members.flatMap((one) =>
      one.kind === "typeParameter" ? [`${this.module.runtime}.parameterAllowsNull(${quote(one.name)})`] : [],
    );
    return tests.length > 0 && tests.join(" || ");
  }

  /** A statement that sets a property which cannot go in the object's literal. */
  protected abstract laterProperty(property: Property, hint: string): string;

  /** Statements that refuse the keys that an object may not have. */
  protected refusals(_shape: ObjectShape): string[] {
    return [];
  }

  /** Reads a property of the object that is being walked. */
  protected given(key: string): string {
    return isInherited(key) ? `${this.walker}.own(${this.input}, ${quote(key)})` : member(this.input, key);
  }

  protected objectArguments(shape: ObjectShape, hint: string): string[] {
    const { properties } = shape;
    // Keys are set in their declared order, so only those before the first optional one go in the literal.
    const optional = properties.findIndex((property) => property.optional);
    const leading = optional < 0 ? properties : properties.slice(0, optional);
    const step = ({ name, shape }: Property): string =>
      this.run(shape, this.given(name), quote(name), hint + pascal(name));
    const start = objectOf(leading.map((property) => [property.name, step(property)]));
    const later = [
      ...properties.slice(leading.length).map((property) => this.laterProperty(property, hint + pascal(property.name))),
      ...this.refusals(shape),
      ...this.restOf(shape, hint),
    ];
    const body =
      later.length === 0
        ? [`return ${start};`]
        : [`const ${this.output} = ${start};`, ...later, `return ${this.output};`];
    return [this.keysOf(shape), this.module.define(`${this.verb}${hint}Fields`, `${this.input}, ${this.walker}`, body)];
  }

  private keysOf({ properties }: ObjectShape): string {
    return literal(properties.map(({ name }) => name));
  }

  private restOf(shape: ObjectShape, hint: string): string[] {
    if (!shape.rest) return [];
    const steps = [this.functionFor(shape.rest.key, `${hint}Key`), this.functionFor(shape.rest.item, `${hint}Item`)];
    return [`${this.walker}.rest(${this.input}, ${this.keysOf(shape)}, ${steps.join(", ")}, ${this.output});`];
  }

  private tupleSteps({ items, required, rest, last }: TupleShape, hint: string): string {
    const steps = (shapes: Shape[]): string => list(shapes.map((shape) => this.functionFor(shape, `${hint}Item`)));
    const nullable = items.flatMap((item, index) => {
      const allowsNull = index >= required && this.allowsNull(item);
      return allowsNull ? [allowsNull === true ? String(index) : `...(${allowsNull} ? [${index}] : [])`] : [];
    });
    return objectOf([
      ["items", steps(items)],
      ["required", String(required)],
      ["nullable", nullable.length > 0 && list(nullable)],
      ["rest", rest && this.functionFor(rest, `${hint}Item`)],
      ["last", last.length > 0 && steps(last)],
    ]);
  }

  protected testOf({ test }: Check): string {
    return test.replaceAll(
      "$predicates.",
      () => `${this.module.namespace("declaim/predicates", undefined, "predicates")}.`,
    );
  }

  protected codecOf({ reference, registration }: CustomShape): string {
    return this.module.reach(reference) + (registration.isFactory ? "()" : "");
  }

  /** Goes straight to the member that a tag names. */
  protected switchOnTag({ cases }: Discriminant, tag: string, hint: string): string {
    const lines = cases.map(([values, member]) => {
      const labels = values.map((value) => `case ${quote(value)}:`).join(" ");
      return `${labels} return ${this.run(member, this.input, "at", hint + pascal(String(values[0])))};`;
    });
    return `switch (${tag}) ${block(lines)}`;
  }

  protected memberStep(member: Shape, hint: string): string {
    return this.functionFor(member, hint);
  }

  /** Tries every member, and takes the one that loses no data. `expected` is code. */
  protected tryMembers(members: Shape[], self: string, expected: string, hint: string): string {
    const steps = list(members.map((member) => this.memberStep(member, `${hint}Member`)));
    return `return ${this.walker}.union(${this.input}, at, ${self}, ${expected}, ${steps});`;
  }
}

export function fieldsOf(shape: Shape): ObjectShape | undefined {
  const core = bare(shape);
  return core.kind === "class" ? core.fields : core.kind === "object" ? core : undefined;
}

/** `objectOfMember` gives the object that a member is, if it is one. */
export function findDiscriminant(
  members: Shape[],
  objectOfMember: (member: Shape) => ObjectShape | undefined,
): Discriminant | undefined {
  const objects = members.map(objectOfMember);
  const valuesOf = (object: ObjectShape | undefined, key: string): Literal["value"][] => {
    const property = object?.properties.find(({ name, optional }) => name === key && !optional);
    const cores = property ? membersOf(property.shape).map(bare) : [];
    const literals = cores.flatMap((core) => (core.kind === "literals" ? core.literals : []));
    return cores.every(({ kind }) => kind === "literals") ? literals.map(({ value }) => value) : [];
  };
  for (const { name: key } of members.length > 1 ? (objects[0]?.properties ?? []) : []) {
    const values = objects.map((object) => valuesOf(object, key));
    const isDisjoint = new Set(values.flat()).size === values.flat().length;
    if (isDisjoint && values.every((some) => some.length > 0)) {
      return { key, cases: members.map((member, index) => [values[index] ?? [], member]) };
    }
  }
  return undefined;
}
