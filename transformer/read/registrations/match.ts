// Types match a registration by declaration and type arguments, and brands by base and brand: never by structure.
import type ts from "typescript";
import type { Compiler } from "../compiler.js";
import {
  callSignatures,
  firstDeclaration,
  intersectionParts,
  isAbsence,
  isList,
  isSymbol,
  isType,
  originOfNode,
  unionMembers,
} from "../queries.js";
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
  if (!isType(compiler, first, "Object") || isList(compiler, first) || isRecord) {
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
function matches(
  compiler: Compiler,
  pattern: ts.Type,
  type: ts.Type,
  bindings: Bindings,
  isLoose: boolean,
  depth = 0,
): boolean {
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
    return wanted.every((argument, index) => matches(compiler, argument, given[index] ?? type, bindings, true, depth));
  }
  if (pattern === type) return true;
  // Every mapped type made by one helper, such as Pick, has that helper's declaration.
  const isSameDeclaration = symbol !== undefined && symbol === other;
  if (isSameDeclaration && originOfNode(compiler, firstDeclaration(compiler, symbol)) === "lib" && !isLoose)
    return false;
  if (isNominal) return false;
  if (isSameDeclaration && matchesMembers(compiler, pattern, type, bindings, depth)) return true;
  return (isLoose || isSameDeclaration) && isInterchangeable(compiler, pattern, type);
}

/** An object type may refer to itself. */
const DEEPEST_MEMBER = 3;

/**
 * Of two instances of one object literal, such as the `{ row?: Row }` of `type Frame<Row> = Table & { row?: Row }`. It has
 * no type arguments of its own, so they are read from its members.
 */
function matchesMembers(
  compiler: Compiler,
  pattern: ts.Type,
  type: ts.Type,
  bindings: Bindings,
  depth: number,
): boolean {
  const [wanted, given] = [memberTypes(compiler, pattern), memberTypes(compiler, type)];
  const trial = new Map(bindings);
  const isMatch =
    depth < DEEPEST_MEMBER &&
    wanted.length === given.length &&
    wanted.every((member, index) => matches(compiler, member, given[index] ?? type, trial, true, depth + 1));
  if (!isMatch || trial.size === 0) return false;
  for (const [parameter, argument] of trial) bindings.set(parameter, argument);
  return true;
}

function memberTypes(compiler: Compiler, type: ts.Type): ts.Type[] {
  const { checker } = compiler;
  const typeOf = (symbol: ts.Symbol): ts.Type => {
    const declared = checker.getTypeOfSymbol(symbol);
    const present = unionMembers(compiler, declared).filter((member) => !isAbsence(compiler, member));
    if (!isSymbol(compiler, symbol, "Optional") || present.some((one) => isType(compiler, one, "Null")))
      return declared;
    return present.length === 1 ? (present[0] as ts.Type) : checker.getNonNullableType(declared);
  };
  return [
    ...checker.getPropertiesOfType(type).map(typeOf),
    ...checker.getIndexInfosOfType(type).map((signature) => compiler.indexedType(signature)),
    ...callSignatures(compiler, type).flatMap((signature) => [
      ...compiler.signatureParts(signature).parameters.map(typeOf),
      checker.getReturnTypeOfSignature(signature),
    ]),
  ];
}

/** The bindings under which two uses of one generic alias are the same, whatever the alias makes of its arguments. */
export function matchAlias(compiler: Compiler, pattern: ts.Type, type: ts.Type): Bindings | undefined {
  const [wanted, given] = [compiler.aliasOf(pattern), compiler.aliasOf(type)];
  if (!wanted?.typeArguments.length || wanted.symbol !== given?.symbol) return undefined;
  const bindings: Bindings = new Map();
  const isSame = (argument: ts.Type, index: number): boolean =>
    matches(compiler, argument, given.typeArguments[index] ?? type, bindings, true);
  return wanted.typeArguments.every(isSame) ? bindings : undefined;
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
