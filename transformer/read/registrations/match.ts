// Types match a registration by declaration and type arguments, and brands by base and brand: never by structure.
import type ts from "typescript";
import type { Compiler } from "../compiler.js";
import { firstDeclaration, intersectionParts, isSymbol, isType, originOfNode } from "../queries.js";
import { isTag } from "../types/typia-tags.js";

/** What each type parameter of a generic registration stands for. */
export type Bindings = Map<ts.Type, ts.Type>;

/** A type's parts without its tags, or why it cannot be registered. */
export function registrableParts(compiler: Compiler, type: ts.Type, isGeneric: boolean): readonly ts.Type[] | string {
  const { checker } = compiler;
  const all = intersectionParts(compiler, type);
  const parts = all.filter((part) => all.length === 1 || !isTag(compiler, part));
  const [first = type] = parts;
  if (parts.length > 1) return parts;
  const isRecord =
    isType(compiler, first, "Object") &&
    !isSymbol(compiler, compiler.symbolOf(first), "Class", "Interface") &&
    checker.getPropertiesOfType(first).length === 0;
  if (!isType(compiler, first, "Object") || checker.isArrayType(first) || checker.isTupleType(first) || isRecord) {
    return (
      "an unbranded primitive, union, array, tuple or record is the same type wherever it is written, so all of its " +
      'uses would be captured. Brand it, as in type Email = string & { readonly __brand: "Email" }, or wrap it in a class.'
    );
  }
  const given = argumentsOf(compiler, first);
  if (isGeneric && !given.some((argument) => isType(compiler, argument, "TypeParameter"))) {
    return "a generic registration must pass its type parameters straight to the type, as in Box<T>.";
  }
  return parts;
}

function argumentsOf(compiler: Compiler, type: ts.Type): readonly ts.Type[] {
  const own = compiler.typeArgumentsOf(type);
  return own.length > 0 ? own : (compiler.aliasOf(type)?.typeArguments ?? []);
}

function isInterchangeable(compiler: Compiler, first: ts.Type, second: ts.Type): boolean {
  const { checker } = compiler;
  const keys = (type: ts.Type): string =>
    JSON.stringify(
      checker
        .getPropertiesOfType(type)
        .map(({ name }) => name)
        .sort(),
    );
  if (isType(compiler, first, "Any") || isType(compiler, second, "Any")) return false;
  return (
    checker.isTypeAssignableTo(first, second) &&
    checker.isTypeAssignableTo(second, first) &&
    keys(first) === keys(second)
  );
}

/** Whether `type` is the registered `pattern`. `isLoose` lets two object literals that say the same be one. */
function matches(compiler: Compiler, pattern: ts.Type, type: ts.Type, bindings: Bindings, isLoose: boolean): boolean {
  if (isType(compiler, pattern, "TypeParameter")) {
    const bound = bindings.get(pattern) ?? type;
    bindings.set(pattern, bound);
    return bound === type;
  }
  const [symbol, other] = [compiler.symbolOf(pattern), compiler.symbolOf(type)];
  const isNominal = [symbol, other].some((one) => isSymbol(compiler, one, "Class", "Interface"));
  const isSameAlias = compiler.aliasOf(pattern)?.symbol === compiler.aliasOf(type)?.symbol;
  const [wanted, given] = [argumentsOf(compiler, pattern), argumentsOf(compiler, type)];
  if (symbol && symbol === other && (isNominal || (isSameAlias && wanted.length > 0))) {
    return wanted.every((argument, index) => matches(compiler, argument, given[index] ?? type, bindings, true));
  }
  if (pattern === type) return true;
  // Every mapped type made by one helper, such as Pick, has that helper's declaration.
  const isSameDeclaration = symbol !== undefined && symbol === other;
  if (isSameDeclaration && originOfNode(compiler, firstDeclaration(compiler, symbol)) === "lib" && !isLoose)
    return false;
  return !isNominal && (isLoose || isSameDeclaration) && isInterchangeable(compiler, pattern, type);
}

/** The bindings under which each of the `registered` parts is among `parts`. */
export function matchParts(
  compiler: Compiler,
  registered: readonly ts.Type[],
  parts: readonly ts.Type[],
): Bindings | undefined {
  const bindings: Bindings = new Map();
  const isBrand = registered.some((part) => !isType(compiler, part, "Object"));
  const isThere = (pattern: ts.Type): boolean =>
    parts.some((part) => {
      const trial = new Map(bindings);
      if (!matches(compiler, pattern, part, trial, isBrand)) return false;
      for (const [parameter, argument] of trial) bindings.set(parameter, argument);
      return true;
    });
  return registered.length > 0 && registered.every(isThere) ? bindings : undefined;
}

export function sameParts(compiler: Compiler, first: readonly ts.Type[], second: readonly ts.Type[]): boolean {
  return (
    first.length === second.length &&
    Boolean(matchParts(compiler, first, second) && matchParts(compiler, second, first))
  );
}
