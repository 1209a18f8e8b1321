import { Script } from "node:vm";
import type ts from "typescript";
import { isObject, type Json, type JsonSchema } from "../../../src/core/json.js";
import * as predicates from "../../../src/entries/predicates.js";
import { bare, jsonKinds } from "../../plan/graph.js";
import type { Shape } from "../../plan/shape.js";
import type { Compiler } from "../compiler.js";
import { constantOfType } from "../constant.js";
import { markerOf, propertyType, show, unionMembers } from "../queries.js";
import {
  appliesTo,
  asText,
  type Constraint,
  constraintOf,
  isAmong,
  numericType,
  refine,
  type Target,
  targetOf,
} from "./constraints.js";
import { withDays } from "./days.js";
import { invalid } from "./invalid.js";
import { applyQuote, QUOTE_MARKER } from "./quotes.js";

/** Whether a part of an intersection is one of typia's tags, a `OneOf` or a `Quote`. */
export function isTag(compiler: Compiler, part: ts.Type): boolean {
  const isMarked = ["typia.tag", "declaim.oneOf", QUOTE_MARKER].some((name) => markerOf(compiler, part, name));
  return isMarked && compiler.checker.getPropertiesOfType(part).length === 1;
}

export function applyTags(compiler: Compiler, base: Shape, tags: readonly ts.Type[]): Shape {
  const oneOf = tags.map((tag) => markerOf(compiler, tag, "declaim.oneOf")).find(Boolean);
  let shape = base;
  if (oneOf) {
    const parameter = compiler.literalValueOf(oneOf);
    if (typeof parameter !== "string" || bare(base).kind !== "string") {
      return invalid("bad-one-of", (path) => `At ${path}, write string & OneOf<"name of a parameter">.`);
    }
    shape = { kind: "oneOf", parameter };
  }
  for (const tag of tags) {
    const properties = markerOf(compiler, tag, "typia.tag");
    if (!properties || bare(base).kind === "invalid") continue;
    const result = applyTag(compiler, shape, properties);
    if (typeof result === "string") {
      return invalid("bad-constraint", (path) => `The tag ${show(compiler, tag)}, at ${path}, ${result}.`);
    }
    shape = result;
  }
  return applyQuote(compiler, shape, tags);
}

/** The refined shape, or what is wrong with the tag. */
function applyTag(compiler: Compiler, shape: Shape, properties: ts.Type): Shape | string {
  const field = (name: string): Json | undefined => {
    const type = propertyType(compiler, properties, name);
    return type && constantOfType(compiler, type);
  };
  const targetType = propertyType(compiler, properties, "target");
  const targets = targetType ? unionMembers(compiler, targetType).map((type) => compiler.literalValueOf(type)) : [];
  const target = targetOf(shape) ?? "object";
  const [kind, value, validate, schema] = [String(field("kind")), field("value"), field("validate"), field("schema")];
  if (kind === "format" && value === "date" && bare(shape).kind === "date") return withDays(shape);
  const isBound = appliesTo(kind, target) && (target === "bigint" || target === "number");
  if (!targets.includes(target) && !isBound) return `is for ${targets.sort().join(" or ")}, not for this type`;
  const keywords: JsonSchema = isObject(schema) ? schema : {};

  if (kind === "default") return refine(shape, { keywords: { default: value }, checks: [] }, value);
  if (kind === "example" || kind === "examples") {
    const examples = kind === "example" ? [value] : Object.values(value ?? {});
    return refine(shape, { keywords: { examples: examples.filter((json) => json !== undefined) }, checks: [] });
  }
  // A bigint past 2^53 has no number to put in typia's schema.
  const isStated = keywords[kind] !== undefined || target === "bigint";
  const isTypias = isStated && appliesTo(kind, target) && isUsual(kind, value, validate);
  const constraint = isTypias
    ? constraintOf(kind, value, target)
    : ((kind === "type" ? numericType(String(value), target) : undefined) ??
      customConstraint(kind, value, isObject(validate) ? validate[target] : validate, keywords, target));
  if (typeof constraint === "string") return constraint;
  // A brand's wire type may be of another kind than the brand.
  const fitsWire = target === "bigint" || bare(shape).kind !== "custom" || jsonKinds(shape).has(target);
  return refine(shape, fitsWire ? constraint : { ...constraint, keywords: {} });
}

/** A custom tag may take the name of one of typia's, and mean something else by it. */
function isUsual(kind: string, value: Json | undefined, validate: Json | undefined): boolean {
  if (typeof validate !== "string") return true;
  if (kind === "pattern") return validate === `RegExp(${JSON.stringify(value)}).test($input)`;
  const words = /\$importInternal\("\w+"\)|\$input(\.length)?|BigInt|-?[\d.]+(e[+-]?\d+)?|[<=%(), ]/g;
  return validate.replace(words, "") === "";
}

function customConstraint(
  kind: string,
  value: Json | undefined,
  validate: unknown,
  keywords: JsonSchema,
  target: Target,
): Constraint | string {
  if (typeof validate !== "string") return impliedBy(keywords, target);
  let unknown: string | undefined;
  const code = asText(validate).replace(/\$importInternal\(\s*["']_?(\w+)["']\s*\)/g, (_, name: string) => {
    if (!(name in predicates)) unknown = name;
    return `$predicates.${name}`;
  });
  if (unknown) return `imports "${unknown}", which is not one of the predicates in "declaim/predicates"`;
  try {
    new Script(`[${code}]`);
    new Script(`(${code})`);
  } catch {
    return "has a validate that is not a JavaScript expression";
  }
  const test = `$predicates.holds(() => (${code}))`;
  const rule = value === undefined ? kind : `${kind}: ${JSON.stringify(value)}`;
  // With no schema of its own, the model would not know of the rule.
  const stated = Object.keys(keywords).length > 0 ? keywords : { description: rule };
  return { keywords: stated, checks: [{ test, expected: `a value that meets ${rule} (${validate})` }] };
}

/** A tag with a schema and no validator: what the schema tells the model is enforced all the same. */
function impliedBy(keywords: JsonSchema, target: Target): Constraint {
  const checks = Object.entries(keywords).flatMap(([keyword, value]) => {
    const constraint = appliesTo(keyword, target) ? constraintOf(keyword, value as Json, target) : "";
    return typeof constraint === "string" ? [] : constraint.checks;
  });
  const excluded = (keywords.not as JsonSchema | undefined)?.enum;
  if (excluded) checks.push({ test: `!${isAmong(excluded, target)}`, expected: `none of ${JSON.stringify(excluded)}` });
  return { keywords, checks };
}
