import { bare, membersOf, summarize } from "../plan/graph.js";
import type { Property, Refined, Shape } from "../plan/shape.js";
import { literal, member, pascal, quote } from "./code.js";
import { fieldsOf, findDiscriminant, Steps } from "./steps.js";

/** Writes the functions that turn values into JSON by their declared type. */
export class Encoders extends Steps {
  protected readonly verb = "serialize";
  protected readonly input = "value";
  protected readonly output = "json";
  protected readonly walker = "w";

  protected override inside(shape: Shape): Shape | undefined {
    if (shape.kind === "class") return shape.fields;
    if (shape.kind === "quote") return shape.base;
    return shape.kind === "invalid" ? shape.whenWritten : super.inside(shape);
  }

  protected expression(shape: Shape, value: string, at: string, hint: string): string {
    if (shape.kind === "template") return `w.template(${value}, ${at}, ${new RegExp(shape.matcher, "u")})`;
    if (shape.kind === "date" && shape.isDay) return `${this.module.runtime}.serializeDay(${value}, w, ${at})`;
    if (shape.kind === "oneOf") return `w.string(${value}, ${at})`;
    if (shape.kind !== "custom") return this.common(shape, value, at, hint);
    return `w.custom(${value}, ${at}, ${this.functionFor(shape.wire, `${hint}Wire`)}, ${this.codecOf(shape)}, ${literal(shape.traits)})`;
  }

  /** Constraints refuse nothing that a program writes, but they do tell the members of a union apart. */
  protected checked({ base, checks }: Refined, hint: string): string[] {
    const tests = checks.map((check) => `(${this.testOf(check)})`).join(" && ");
    return [`return w.constrained(${this.run(base, "value", "at", hint)}, value, ($input) => ${tests});`];
  }

  protected laterProperty({ name, shape, optional }: Property, hint: string): string {
    const [key, given] = [quote(name), this.given(name)];
    if (!optional) return `w.set(json, ${key}, ${this.run(shape, given, key, hint)});`;
    const allowsNull = this.allowsNull(shape);
    return `w.optional(json, ${key}, ${given}, ${this.functionFor(shape, hint)}${allowsNull ? `, ${allowsNull}` : ""});`;
  }

  protected union(union: Shape, self: string, hint: string): string[] {
    const all = membersOf(union);
    const kinds: string[] = all.map((shape) => bare(shape).kind);
    const members = all.filter((_, index) => kinds[index] !== "null" && kinds[index] !== "undefined");
    const lines = ["null", "undefined"]
      .filter((kind) => kinds.includes(kind))
      .map((kind) => `if (value === ${kind}) return null;`);
    const [only = { kind: "null" }, second] = members;
    if (!second) return [...lines, `return ${this.run(only, "value", "at", hint)};`];
    if (!kinds.includes("custom") && !kinds.includes("typeParameter")) {
      const plain = ["string", "number", "boolean"].filter((kind) => members.some((shape) => isJust(shape, kind)));
      lines.push(...plain.map((kind) => `if (typeof value === "${kind}") return w.${kind}(value, at);`));
    }
    const objects = members.filter(
      (shape) => !/^(string|number|boolean|literals|template|oneOf|quote|bigint|array|tuple)$/.test(bare(shape).kind),
    );
    const discriminant = findDiscriminant(objects, fieldsOf);
    if (discriminant) lines.push(this.switchOnTag(discriminant, member("value", discriminant.key, true), hint));
    return [...lines, this.tryMembers(members, self, quote(summarize({ kind: "union", members: all })), hint)];
  }

  /** Among the members of a union, an instance belongs to its class. */
  protected override memberStep(shape: Shape, hint: string): string {
    const [core, step] = [bare(shape), super.memberStep(shape, hint)];
    if (core.kind !== "class") return step;
    const body = `return w.instance(value, at, ${this.module.reach(core.reference)}, ${step});`;
    return this.module.define(`serialize${pascal(summarize(shape))}Instance`, "value, w, at", [body]);
  }
}

/** A member with constraints must be tried, as they may tell the members of an outer union apart. */
function isJust(shape: Shape, kind: string): boolean {
  if (shape.kind === "named") return isJust(shape.target, kind);
  return shape.kind === "refined" ? shape.checks.length === 0 && isJust(shape.base, kind) : shape.kind === kind;
}
