// Template literal types, and `Uppercase<string>` with its kin.
import type ts from "typescript";
import type { Shape } from "../../plan/shape.js";
import type { Compiler } from "../compiler.js";
import { intersectionParts, isType, show } from "../queries.js";
import { noJsonForm } from "./invalid.js";

const ANY_TEXT = "[\\s\\S]*";
const NUMBER = "-?[0-9]+(?:\\.[0-9]+)?(?:[eE][+-]?[0-9]+)?";
const BIGINT = "-?(?:0|[1-9][0-9]*)";

/** A pattern plain enough for any provider, and the exact one that is checked here. */
type Hole = [pattern: string, matcher: string];

const MAPPINGS: Record<string, Hole | undefined> = {
  Uppercase: ["[^a-z]*", "\\P{Changes_When_Uppercased}*"],
  Lowercase: ["[^A-Z]*", "\\P{Changes_When_Lowercased}*"],
  Capitalize: [`(?:[^a-z]${ANY_TEXT})?`, `(?:\\P{Changes_When_Uppercased}${ANY_TEXT})?`],
  Uncapitalize: [`(?:[^A-Z]${ANY_TEXT})?`, `(?:\\P{Changes_When_Lowercased}${ANY_TEXT})?`],
};

/** The keys of `Record<number, T>`: a number as JavaScript writes it, so that `record[1]` finds it. */
export const NUMERIC_KEY: Shape = {
  kind: "refined",
  base: { kind: "string" },
  keywords: { pattern: "^-?(?:0|[1-9][0-9]*)(?:\\.[0-9]+)?(?:e[+-][0-9]+)?$" },
  checks: [{ test: "`${+$input}` === $input && $input - $input === 0", expected: "a number as the key" }],
};

/** Takes as few digits as will do, and few enough that a search through a long run of them stays linear. */
function bounded(pattern: string): string {
  return pattern.replaceAll("]+", "]{1,100}?").replaceAll("]*", "]{0,100}?").replaceAll(")?", ")??");
}

function holeOf(compiler: Compiler, given: ts.Type): Hole | undefined {
  const type = intersectionParts(compiler, given).find((part) => !isType(compiler, part, "Object")) ?? given;
  if (isType(compiler, type, "String", "Any")) return [ANY_TEXT, ANY_TEXT];
  if (isType(compiler, type, "Number")) return [NUMBER, bounded(NUMBER)];
  if (isType(compiler, type, "BigInt")) return [BIGINT, bounded(BIGINT)];
  return isType(compiler, type, "StringMapping") ? MAPPINGS[compiler.symbolOf(type)?.name ?? ""] : undefined;
}

export function readTemplate(compiler: Compiler, type: ts.Type): Shape {
  const isTemplate = isType(compiler, type, "TemplateLiteral");
  const texts = isTemplate ? (type as ts.TemplateLiteralType).texts : ["", ""];
  const holes = (isTemplate ? compiler.partsOf(type) : [type]).map((part) => holeOf(compiler, part));
  const written = show(compiler, type);
  const [head = "", ...tails] = texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  let pattern = head;
  const betweenFreeHoles = [head];
  for (const [index, hole] of holes.entries()) {
    if (!hole) return noJsonForm(written, "A template's holes can be string, number or bigint.");
    pattern += hole[0] + tails[index];
    betweenFreeHoles.push((hole[0] === ANY_TEXT ? "" : betweenFreeHoles.pop() + hole[1]) + tails[index]);
  }
  const [start, ...stretches] = betweenFreeHoles;
  // Between two free holes the first match is as good as any, and not going back keeps the time linear.
  const searches = stretches.map((stretch, index) =>
    index < stretches.length - 1 ? `(?=(${ANY_TEXT}?${stretch}))(?:\\${index + 1})` : ANY_TEXT + stretch,
  );
  return { kind: "template", pattern: `^${pattern}$`, matcher: `^${start}${searches.join("")}$`, written };
}
