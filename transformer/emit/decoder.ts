import { abridge, bare, fallbackOf, jsonKinds, membersOf, summarize } from "../plan/graph.js";
import type { ClassShape, ObjectShape, Property, Refined, Shape } from "../plan/shape.js";
import { block, literal, member, quote } from "./code.js";
import { fieldsOf, findDiscriminant, Steps } from "./steps.js";

/** Writes the functions that validate JSON and build values from it, in one pass. */
export class Decoders extends Steps {
  protected readonly verb = "parse";
  protected readonly input = "json";
  protected readonly output = "value";
  protected readonly walker = "r";

  protected expression(shape: Shape, json: string, at: string, hint: string): string {
    switch (shape.kind) {
      case "template":
        return `r.template(${json}, ${at}, ${new RegExp(shape.matcher, "u")}, ${quote(`a string like ${shape.written}`)})`;
      case "date":
        return shape.isDay ? `${this.module.runtime}.parseDay(${json}, r, ${at})` : this.common(shape, json, at, hint);
      case "oneOf":
        return `r.oneOf(${json}, ${at}, ${quote(shape.parameter)})`;
      case "quote": {
        const isChoice = shape.base.kind === "oneOf" || shape.base.kind === "literals";
        const base = this.functionFor(shape.base, hint) + (isChoice ? ", true" : "");
        return `${this.module.runtime}.parseQuote(${json}, r, ${at}, ${quote(shape.parameter)}, ${base})`;
      }
      case "custom":
        return `r.custom(${json}, ${at}, ${this.functionFor(shape.wire, `${hint}Wire`)}, ${this.codecOf(shape)})`;
      case "class":
        return `r.custom(${json}, ${at}, ${this.functionFor(shape.fields, `${hint}Data`)}, { parse: ${this.builder(shape, hint)} })`;
      default:
        return this.common(shape, json, at, hint);
    }
  }

  private builder({ reference, fields, parameters }: ClassShape, hint: string): string {
    const given = parameters.map((name) => member("data", name)).join(", ");
    const instance = `new (${this.module.reach(reference)})(${given})`;
    const others = fields.properties.map(({ name }) => name).filter((name) => !parameters.includes(name));
    const { runtime } = this.module;
    // What the constructor was given is its own to keep or to change.
    const data = parameters.length > 0 ? `${runtime}.pick(data, ${literal(others)})` : "data";
    const isDone = others.length === 0 && !fields.rest;
    return this.module.define(`new${hint}`, "data", [
      `return ${isDone ? instance : `${runtime}.assign(${instance}, ${data})`};`,
    ]);
  }

  protected checked({ base, checks }: Refined, hint: string): string[] {
    const tests = checks.map(
      (check) => `if (!(${this.testOf(check)})) return r.fail(json, at, ${quote(check.expected)});`,
    );
    return [
      `const $input = ${this.run(base, "json", "at", hint)};`,
      "if (!r.isWhole(json, $input)) return $input;",
      ...tests,
      "return $input;",
    ];
  }

  protected override objectArguments(shape: ObjectShape, hint: string): string[] {
    const others = shape.rest ? "free" : shape.properties.some(({ optional }) => optional) && "optional";
    return [...super.objectArguments(shape, hint), ...(others ? [quote(others)] : [])];
  }

  protected override refusals({ forbidden = [] }: ObjectShape): string[] {
    return forbidden.map((key) => `r.absent(${this.given(key)}, ${quote(key)});`);
  }

  protected laterProperty({ name, shape, optional }: Property, hint: string): string {
    const [key, given] = [quote(name), this.given(name)];
    const set = (code: string): string =>
      name === "__proto__" ? `r.set(value, ${key}, ${code});` : `${member("value", name)} = ${code};`;
    if (!optional) return set(this.run(shape, given, key, hint));
    const allowsNull = this.allowsNull(shape);
    const either = (nullable: string, plain: string): string =>
      typeof allowsNull === "string" ? `${allowsNull} ? ${nullable} : ${plain}` : allowsNull ? nullable : plain;
    const json = either(`r.unwrap(${given})`, given);
    const present = `if (${either(`r.hasNullable(${given})`, `r.has(${given})`)}) ${set(this.run(shape, json, key, hint))}`;
    const fallback = fallbackOf(shape);
    if (fallback === undefined) return present;
    return `${present}\nelse ${set(`r.fallback(json, ${literal(fallback)}, ${key}, ${this.functionFor(shape, hint)})`)}`;
  }

  protected union(union: Shape, self: string, hint: string): string[] {
    const all = membersOf(union);
    const isEmpty = (shape: Shape): boolean => ["null", "undefined"].includes(bare(shape).kind);
    const members = all.filter((shape) => !isEmpty(shape));
    const empty = all.some((shape) => bare(shape).kind === "null") ? "null" : "undefined";
    const start = members.length < all.length ? [`if (json === null) return ${empty};`] : [];
    const [only = { kind: "null" }, second] = members;
    if (!second) return [...start, `return ${this.run(only, "json", "at", hint)};`];

    // A kind of JSON that one plain member takes whole needs no trial of the others.
    const cases = (["string", "number", "boolean"] as const).flatMap((kind) => {
      const [first, second] = members.filter((shape) => jsonKinds(shape).has(kind));
      return first?.kind === kind && !second ? [`case "${kind}": return r.${kind}(json, at);`] : [];
    });
    const objects = members.filter((shape) => jsonKinds(shape).has("object") || mayLowerToObject(shape));
    const discriminant = findDiscriminant(objects, wireFields);
    if (discriminant)
      cases.push(`case "object": ${this.switchOnTag(discriminant, member("json", discriminant.key), hint)}`);
    const tags = discriminant?.cases.flatMap(([values]) => values.map(quote)) ?? [];
    const words = discriminant
      ? [
          `an object whose ${quote(discriminant.key)} is ${abridge(tags, " | ")}`,
          ...all.filter((shape) => !objects.includes(shape)).map((shape) => summarize(shape)),
        ].join(", or ")
      : summarize({ kind: "union", members: all });
    const dispatch = cases.length > 0 ? [`switch (r.kind(json)) ${block(cases)}`] : [];
    return [...start, ...dispatch, this.tryMembers(members, self, expectedChoices(all) ?? quote(words), hint)];
  }
}

/** Where a union has a `OneOf`, code for the words that list the call's choices beside the other members. */
function expectedChoices(members: Shape[]): string | undefined {
  const parameterOf = (shape: Shape): string | undefined => {
    const core = bare(shape);
    return core.kind === "quote" ? parameterOf(core.base) : core.kind === "oneOf" ? core.parameter : undefined;
  };
  const parameters = members.flatMap((shape) => parameterOf(shape) ?? []);
  if (parameters.length === 0) return undefined;
  const others = summarize({ kind: "union", members: members.filter((shape) => parameterOf(shape) === undefined) });
  return `() => r.choicesOr(${literal(parameters)}, ${quote(others)})`;
}

function mayLowerToObject(shape: Shape): boolean {
  const core = bare(shape);
  return core.kind === "custom" ? membersOf(core.wire).some(mayLowerToObject) : core.kind === "tuple";
}

function wireFields(shape: Shape): ObjectShape | undefined {
  const core = bare(shape);
  return core.kind === "custom" ? wireFields(core.wire) : fieldsOf(core);
}
