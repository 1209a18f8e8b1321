// What the type of a value can still be inside an {#if}.
import type ts from "typescript";
import type { Compiler } from "../compiler.js";
import {
  ancestorsOf,
  builtInName,
  callSignatures,
  intersectionParts,
  isAbsence,
  isList,
  isType,
  unionMembers,
} from "../queries.js";

/** Whether a value of this type can be true, or with `isTrue` off false, as a condition at the end of `steps`. */
export function canBe(compiler: Compiler, type: ts.Type, steps: readonly string[], isTrue: boolean): boolean {
  return unionMembers(compiler, type).some((member) => {
    if (isNullish(compiler, member)) return !isTrue;
    const [step, ...rest] = steps;
    if (step === undefined) return isTrue ? canBeTrue(compiler, member) : canBeFalse(compiler, member);
    const property = propertyAt(compiler, member, step);
    if (!property || (!property.symbol && !isTrue)) return true;
    return canBe(compiler, property.type, rest, isTrue);
  });
}

export function isNullish(compiler: Compiler, type: ts.Type): boolean {
  return isAbsence(compiler, type) || isType(compiler, type, "Null");
}

function canBeTrue(compiler: Compiler, type: ts.Type): boolean {
  return Boolean(compiler.literalValueOf(type) ?? true);
}

function canBeFalse(compiler: Compiler, type: ts.Type): boolean {
  const literal = compiler.literalValueOf(type);
  if (literal !== undefined) return !literal;
  if (callSignatures(compiler, type).length > 0) return false;
  const isObject = intersectionParts(compiler, type).every((part) => isType(compiler, part, "Object", "NonPrimitive"));
  // `{}` and `Iterable<T>` take in strings or lists.
  const isWide = (): boolean =>
    compiler.checker.getPropertiesOfType(type).length === 0 || builtInName(compiler, type) === "Iterable";
  return !isObject || itemTypesOf(compiler, type) !== undefined || isWide();
}

/** A property of a type that is not nullish. One that comes from an index signature has no symbol. */
export function propertyAt(
  compiler: Compiler,
  type: ts.Type,
  name: string,
): { type: ts.Type; symbol?: ts.Symbol } | undefined {
  const { checker } = compiler;
  const apparent = checker.getApparentType(type);
  const symbol = checker.getPropertyOfType(apparent, name);
  if (symbol) return { type: checker.getTypeOfSymbol(symbol), symbol };
  const index = checker
    .getIndexInfosOfType(apparent)
    .find(({ keyType }) => isType(compiler, keyType, /^\d/.test(name) ? "Number" : "String"));
  return index && { type: compiler.indexedType(index) };
}

/** The types of the items of an array, a tuple or a `Set`, branded or derived ones too. */
export function itemTypesOf(compiler: Compiler, type: ts.Type): readonly ts.Type[] | undefined {
  const hasItems = (one: ts.Type): boolean =>
    isList(compiler, one) || /^(Readonly)?Set$/.test(builtInName(compiler, one) ?? "");
  for (const part of intersectionParts(compiler, type)) {
    if (!isType(compiler, part, "Object")) continue;
    if (hasItems(part)) return compiler.typeArgumentsOf(part);
    const base = ancestorsOf(compiler, part).find(hasItems);
    // A generic class's base has the class's own type parameter, where its index signature has the real item.
    const indexed = base && propertyAt(compiler, part, "0");
    if (base) return indexed ? [indexed.type] : compiler.typeArgumentsOf(base);
  }
  return undefined;
}
