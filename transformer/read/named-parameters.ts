// The parameters that a stub's result names, in `OneOf<"name">`, `Quote<"name">` and `Passage<"name">`.
import type ts from "typescript";
import type { Value } from "../plan/plan.js";
import type { Shape } from "../plan/shape.js";
import type { Compiler } from "./compiler.js";
import { intersectionParts, isType, show, unionMembers } from "./queries.js";
import type { StubContext } from "./stubs/context.js";
import { suggest } from "./stubs/suggest.js";
import { spanOf, textOf } from "./syntax.js";

function isText(compiler: Compiler, type: ts.Type): boolean {
  return unionMembers(compiler, compiler.checker.getNonNullableType(type)).every((member) =>
    intersectionParts(compiler, member).some((part) => isType(compiler, part, "StringLike")),
  );
}

function isListOfStrings(compiler: Compiler, type: ts.Type): boolean {
  const items = compiler.typeArgumentsOf(type).flatMap((item) => unionMembers(compiler, item));
  const isList =
    compiler.checker.isTupleType(type) || /^(Readonly)?(Array|Set)$/.test(compiler.symbolOf(type)?.name ?? "");
  return isList && items.every((item) => isType(compiler, item, "StringLike", "Intersection"));
}

const MARKERS = {
  oneOf: { written: "OneOf", problem: "bad-one-of", needs: "string[]", fits: isListOfStrings },
  quote: { written: "Quote", problem: "bad-quote", needs: "string", fits: isText },
} as const;

export function readNamedParameters(
  { compiler, scope, report }: StubContext,
  kind: keyof typeof MARKERS,
  shapes: readonly Shape[],
  node: ts.FunctionDeclaration,
): Value[] {
  const { problem, needs, fits } = MARKERS[kind];
  const names = new Map<string, string>();
  for (const shape of shapes) {
    if (shape.kind === kind) names.set(shape.parameter, MARKERS[kind].written);
    else if (kind === "quote" && shape.kind === "object" && shape.passageOf) names.set(shape.passageOf, "Passage");
  }
  return [...names].flatMap(([name, written]) => {
    const parameter = scope.parameters.get(name);
    const [marker, span] = [`${written}<"${name}">`, spanOf(node.type ?? node)];
    if (!parameter) {
      const offset = textOf(node.type ?? node).indexOf(`"${name}"`);
      const { advice, fix } = suggest({ written: name, start: span.start + offset + 1 }, scope.parameters.keys());
      report(problem, span, `${marker} names no parameter of this stub.${advice}`, offset < 0 ? undefined : fix);
      return [];
    }
    if (!fits(compiler, parameter.type)) {
      report(problem, span, `${marker} needs ${name} to be a ${needs}, not ${show(compiler, parameter.type)}.`);
      return [];
    }
    // The schema shows the model its choices, but not the text that it is to quote.
    if (kind === "oneOf") scope.sent.add(name);
    return [parameter.value];
  });
}
