import type ts from "typescript";
import { parsed } from "../../../src/codec/decode/json-text.js";
import type { Json } from "../../../src/core/json.js";
import { bare, jsonKinds, kindOfJson, summarize, wireMembers } from "../../plan/graph.js";
import { joinLines } from "../../plan/keywords.js";
import type { Shape } from "../../plan/shape.js";
import { readDoc } from "../comments.js";
import type { Compiler } from "../compiler.js";
import { originOfNode } from "../queries.js";
import { nearest } from "../spelling.js";
import {
  appliesTo,
  CONSTRAINT_KEYWORDS,
  type Constraint,
  constraintOf,
  FORMAT_NAMES,
  numericType,
  refine,
  type Target,
  targetOf,
} from "./constraints.js";
import { withDays } from "./days.js";
import { invalid, withWarning } from "./invalid.js";
import { STRAY_ADVICE, strayTagOf } from "./stray-tags.js";

export const TAGS = [
  ...CONSTRAINT_KEYWORDS,
  "type",
  "integer",
  "default",
  "defaultValue",
  "example",
  "title",
  "description",
];

/** A shape with what its declaration's doc comment adds. `isMapped` says that the comment was written for another type. */
export function documented(
  compiler: Compiler,
  declaration: ts.Node | undefined,
  base: Shape,
  isMapped = false,
): { shape: Shape; description?: string } {
  const origin = originOfNode(compiler, declaration);
  if (origin === "lib") return { shape: base };
  let { description, tags } = readDoc(compiler, declaration, TAGS);
  let shape = base;
  for (const { name, text } of bare(base).kind === "invalid" ? [] : tags) {
    const isForeign = name === "format" && isForeignFormat(shape, text);
    const result = isForeign ? "" : applyDocTag(shape, name, text, origin === "project");
    if (typeof result === "object") {
      shape = result;
      continue;
    }
    description = joinLines(description, `${name}: ${text}`);
    // A package's comments are not the user's to fix.
    if (result === undefined || origin === "package") continue;
    const problem = (path: string): string => `The doc tag @${name}, at ${path}, ${result}`;
    if (isForeign) {
      const why = `names the format ${wordOf(text)}, which declaim cannot check on ${summarize(shape)}.`;
      const advice = "The model is told of it, and any value passes. Add a @pattern or another constraint to check it.";
      shape = withWarning(shape, "unknown-format", (path) => `${problem(path)}${why} ${advice}`);
    } else if (isMapped) {
      shape = withWarning(shape, "lost-doc-tag", (path) => `${problem(path)} It is sent as text, and is not checked.`);
    } else {
      return { shape: invalid("bad-constraint", problem) };
    }
  }
  const stray = declaration && origin === "project" && strayTagOf(compiler, declaration);
  if (!stray) return { shape, description };
  const problem = (path: string): string => `The doc tag @${stray}, near ${path}, is out of place, ${STRAY_ADVICE}`;
  return { shape: invalid("bad-constraint", problem, shape), description };
}

function wordOf(text: string): string {
  return (text.split(/\s/)[0] ?? "").replace(/^(["'])(.*)\1$/, "$2");
}

/** Formats in common use that are a letter away from one that declaim checks. */
const NOT_MISSPELT = /^([cg]uid|ulid|uuid\d|urn|bytes|sint(32|64))$/;

/** A format of another vocabulary, such as OpenAPI's `int64` on a string. A near miss of a known one is a mistake. */
function isForeignFormat(shape: Shape, text: string): boolean {
  const word = wordOf(text);
  if (numericType(word, "number")) return typeof applyDocTag(shape, "format", word, false) === "string";
  return word !== "" && (NOT_MISSPELT.test(word) || nearest(word, FORMAT_NAMES) === undefined);
}

/** The refined shape; or what is wrong with the tag; or nothing, if the tag is prose for the description. */
function applyDocTag(shape: Shape, name: string, text: string, defaultFills: boolean): Shape | string | undefined {
  if (name === "default" || name === "defaultValue" || name === "example") {
    const json = valueFor(shape, text);
    if (json === undefined) return undefined;
    if (name === "example") return refine(shape, { keywords: { examples: [json] }, checks: [] });
    // A package's `@default` tells what the package does when the key is absent, which is not what setting it does.
    return refine(shape, { keywords: { default: json }, checks: [] }, defaultFills ? json : undefined);
  }
  if (name === "title") return refine(shape, { keywords: { title: text }, checks: [] });
  const [word = ""] = text.split(/\s/);
  const numeric = name === "integer" ? name : name === "type" || name === "format" ? word.replace(/[{}]/g, "") : "";
  const asNumeric = (target?: Target): Constraint | undefined =>
    target === "number" || target === "bigint" ? numericType(numeric, target) : undefined;
  if (asNumeric("number")) return distribute(shape, asNumeric) ?? `is for numbers, not for ${summarize(shape)}.`;
  if (!CONSTRAINT_KEYWORDS.includes(name)) {
    const meant = nearest(name, CONSTRAINT_KEYWORDS);
    return meant ? `is not known. Did you mean @${meant}?` : shape;
  }
  const implied = { date: /^date-time$/, url: /^ur[il]$/, bytes: /^byte$/ } as Record<string, RegExp | undefined>;
  if (name === "format" && wireMembers(shape).some(({ kind }) => implied[kind]?.test(word))) return shape;
  const constrain = (target?: Target): Constraint | string | undefined =>
    target && appliesTo(name, target) ? constraintOf(name, argumentOf(name, text, target), target) : undefined;
  const dated = name === "format" && wordOf(text) === "date" ? withDays(shape) : shape;
  const result = distribute(dated, constrain) ?? (dated === shape ? `does not apply to ${summarize(shape)}` : dated);
  return typeof result === "string" ? result.replace(/(?<![.?])$/, ".") : result;
}

function argumentOf(name: string, text: string, target: Target): Json | undefined {
  const [line = ""] = text.split("\n");
  // Slashes are how JavaScript writes a pattern; the flags that could follow them have no place in a schema.
  if (name === "pattern")
    return /^\/.+\/[dgimsvy]+$/.test(line) ? undefined : line.replace(/^\/(.+)\/u?$|^"(\^.*)"$/, "$1$2");
  const [word = ""] = line.split(/\s/);
  if (name === "format") return wordOf(text);
  if (name === "uniqueItems") return word !== "false";
  if (target === "bigint" && /^-?\d+n?$/.test(word)) return word.replace("n", "");
  return word === "" ? undefined : Number(word.replaceAll("_", ""));
}

/** Constrains each member that it can; failing that, the items of a list. */
function distribute(
  shape: Shape,
  constrain: (target?: Target) => Constraint | string | undefined,
  depth = 0,
): Shape | string | undefined {
  const core = bare(shape);
  const own = constrain(targetOf(shape));
  if (own !== undefined) {
    if (typeof own === "string") return own;
    const fitsWire = core.kind !== "custom" || jsonKinds(shape).has(core.traits.typeof as "string");
    return refine(shape, fitsWire ? own : { ...own, keywords: {} });
  }
  const inner = (part: Shape): Shape | string | undefined =>
    depth > 20 ? undefined : distribute(part, constrain, depth + 1);
  const rebuilt = (part: Shape, build: (part: Shape) => Shape): Shape | string | undefined => {
    const result = inner(part);
    return typeof result === "object" ? build(result) : result;
  };
  if (shape.kind === "named") return rebuilt(shape.target, (target) => ({ ...shape, target }));
  if (shape.kind === "refined") return rebuilt(shape.base, (base) => ({ ...shape, base }));
  if (shape.kind === "array" || shape.kind === "set") return rebuilt(shape.item, (item) => ({ ...shape, item }));
  if (shape.kind !== "union") return undefined;
  const isDirect = (member: Shape): boolean => constrain(targetOf(member)) !== undefined;
  const hasDirect = shape.members.some(isDirect);
  const results = shape.members.map((member) =>
    hasDirect && targetOf(member) === "array" && !isDirect(member) ? undefined : inner(member),
  );
  if (results.every((result) => result === undefined)) return undefined;
  const members = shape.members.map((member, index) => (results[index] ?? member) as Shape);
  return results.find((result) => typeof result === "string") ?? { kind: "union", members };
}

/** The value that a `@default` or `@example` gives, if it is one of the type's. */
function valueFor(shape: Shape, text: string): Json | undefined {
  const unfenced = text.replace(/^```\w*\n([\s\S]*)\n```$|^`(.*)`$/, "$1$2");
  const quoted = /^'([^'\\]*)'$/.exec(unfenced)?.[1];
  const fits = (json: unknown): boolean =>
    wireMembers(shape).some((member) =>
      member.kind === "literals"
        ? member.literals.some(({ value }) => value === json)
        : member.kind === "bigint"
          ? typeof json === "string" && /^-?\d+$/.test(json)
          : jsonKinds(member).has(kindOfJson(json)),
    );
  // More than a word with no quotes is prose, such as "the current folder"; so is code, such as `Date.now()`.
  const isWord = /^[^\s()]+$/.test(unfenced) && !/^(undefined|null)$/.test(unfenced);
  const readings = [parsed(unfenced)?.json, quoted, isWord ? unfenced : undefined];
  return readings.find((json) => json !== undefined && fits(json)) as Json | undefined;
}
