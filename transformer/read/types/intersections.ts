import type ts from "typescript";
import type { Shape } from "../../plan/shape.js";
import type { Compiler } from "../compiler.js";
import { builtInName, isList, isPhantom, isType, show } from "../queries.js";
import { is } from "../syntax.js";
import { noJsonForm } from "./invalid.js";
import { readListLike } from "./lists.js";
import { readObject } from "./objects.js";
import type { TypeReader } from "./reader.js";
import { type Site, withoutParentheses } from "./site.js";

/** `parts` are those of `type` that are not tags. */
export function readIntersection(reader: TypeReader, type: ts.Type, parts: readonly ts.Type[], site: Site): Shape {
  const { compiler } = reader;
  const { checker } = compiler;
  const solid = coreParts(compiler, parts);
  const core = solid.length === 1 ? solid[0] : narrowestContainer(compiler, solid);
  if (core) {
    const node = withoutParentheses(compiler, site.node);
    const written = is(compiler, node, "IntersectionType") ? node.types : [];
    const coreNode = written.find((one) => checker.getTypeFromTypeNode(one) === core);
    const isNamedBrand = solid.length < parts.length && compiler.aliasOf(type) !== undefined;
    return reader.read(core, { ...site, node: coreNode }, isNamedBrand ? type : undefined);
  }
  if (solid.every((part) => isType(compiler, part, "Object", "NonPrimitive") && !isList(compiler, part))) {
    return readObject(reader, type, site);
  }
  const list = solid.some((part) => hasEnding(compiler, part)) ? undefined : readListLike(reader, type, site);
  return list ?? noJsonForm(show(compiler, type), "Write it as one type, not as an intersection.");
}

/** A tuple's rest element, and what follows it, are not among its properties. */
function hasEnding(compiler: Compiler, type: ts.Type): boolean {
  const { elementFlags = [] } = compiler.targetOf(type) as Partial<ts.TupleType>;
  return elementFlags.some((flags) => flags & compiler.enums.ElementFlags.Variable);
}

/** Of `Set<T> & ReadonlySet<T>` or `[T, ...T[]] & T[]`, the part that says all that the others do. */
function narrowestContainer(compiler: Compiler, parts: readonly ts.Type[]): ts.Type | undefined {
  const { checker } = compiler;
  const isContainer = (part: ts.Type): boolean =>
    isList(compiler, part) || /^(Readonly)?(Set|Map)$/.test(builtInName(compiler, part) ?? "");
  if (!parts.every(isContainer)) return undefined;
  // To be assignable is not enough: a constraint or an optional property of the other's items would be lost.
  const covers = (part: ts.Type, other: ts.Type): boolean => {
    const [own, others] = [compiler.typeArgumentsOf(part), compiler.typeArgumentsOf(other)];
    const isSame = (argument: ts.Type, index: number): boolean =>
      isType(compiler, argument, "Unknown", "Any") ||
      (checker.isArrayType(other) ? own.every((one) => one === argument) : own[index] === argument);
    return others.every(isSame) && checker.isTypeAssignableTo(part, other);
  };
  return parts.find((part) => parts.every((other) => other === part || covers(part, other)));
}

/** The parts of an intersection that its values really are, the others being brands. */
function coreParts(compiler: Compiler, parts: readonly ts.Type[]): ts.Type[] {
  const { checker } = compiler;
  const primitives = parts.filter((part) => !isType(compiler, part, "Object", "NonPrimitive"));
  if (primitives.some((part) => !isType(compiler, part, "TypeParameter"))) return primitives;
  const isBrand = (part: ts.Type): boolean =>
    isType(compiler, part, "Object", "NonPrimitive") &&
    checker.getIndexInfosOfType(part).length === 0 &&
    checker.getPropertiesOfType(part).every((property) => isPhantom(compiler, property));
  return parts.filter((part) => !isBrand(part));
}
