// Small questions about types and symbols.
import type ts from "typescript";
import type { Compiler, Origin } from "./compiler.js";

export function isType({ enums }: Compiler, type: ts.Type, ...flags: (keyof typeof ts.TypeFlags)[]): boolean {
  for (const flag of flags) if (type.flags & enums.TypeFlags[flag]) return true;
  return false;
}

export function isSymbol(
  { enums }: Compiler,
  symbol: ts.Symbol | undefined,
  ...flags: (keyof typeof ts.SymbolFlags)[]
): boolean {
  return flags.some((flag) => ((symbol?.flags ?? 0) & enums.SymbolFlags[flag]) !== 0);
}

export function unionMembers(compiler: Compiler, type: ts.Type): readonly ts.Type[] {
  return isType(compiler, type, "Union") ? compiler.partsOf(type) : [type];
}

export function intersectionParts(compiler: Compiler, type: ts.Type): readonly ts.Type[] {
  return isType(compiler, type, "Intersection") ? compiler.partsOf(type) : [type];
}

export function isAbsence(compiler: Compiler, type: ts.Type): boolean {
  return isType(compiler, type, "Undefined", "Void", "Never");
}

/** An array or a tuple. */
export function isList({ checker }: Compiler, type: ts.Type): boolean {
  return checker.isArrayType(type) || checker.isTupleType(type);
}

export function propertyType({ checker }: Compiler, type: ts.Type, name: string): ts.Type | undefined {
  const property = checker.getPropertyOfType(type, name);
  return property && checker.getTypeOfSymbol(property);
}

/** The type of one of the optional properties by which declaim's and typia's types are known. */
export function markerOf(compiler: Compiler, type: ts.Type, name: string): ts.Type | undefined {
  const marker = isType(compiler, type, "Object", "Intersection") ? propertyType(compiler, type, name) : undefined;
  return marker && compiler.checker.getNonNullableType(marker);
}

/** A property that only brands a type, and that no value has. */
export function isPhantom(compiler: Compiler, property: ts.Symbol): boolean {
  return !isSymbol(compiler, property, "Method") && /^(__@|_*brand$)/i.test(String(property.escapedName));
}

export function callSignatures({ checker, enums }: Compiler, type: ts.Type): readonly ts.Signature[] {
  return checker.getSignaturesOfType(type, enums.SignatureKind.Call);
}

export function awaitedResult({ checker }: Compiler, signature: ts.Signature): ts.Type {
  const returned = checker.getReturnTypeOfSignature(signature);
  return checker.getAwaitedType(returned) ?? returned;
}

export function followAlias(compiler: Compiler, symbol: ts.Symbol): ts.Symbol {
  return isSymbol(compiler, symbol, "Alias") ? compiler.checker.getAliasedSymbol(symbol) : symbol;
}

/** What a name refers to, through any imports. */
export function symbolAt(compiler: Compiler, node: ts.Node): ts.Symbol | undefined {
  const symbol = compiler.checker.getSymbolAtLocation(node);
  return symbol && followAlias(compiler, symbol);
}

export function firstDeclaration(compiler: Compiler, symbol: ts.Symbol | undefined): ts.Declaration | undefined {
  return symbol && compiler.declarationsOf(symbol)[0];
}

export function originOfNode(compiler: Compiler, node: ts.Node | undefined): Origin | undefined {
  return node && compiler.originOf(node.getSourceFile().fileName);
}

/** The name of a type that the platform declares, such as `Date`. A user's own `Date` has none. */
export function builtInName(compiler: Compiler, type: ts.Type): string | undefined {
  const symbol = compiler.symbolOf(type);
  if (!symbol || !isSymbol(compiler, symbol, "Interface", "Class")) return undefined;
  const declaration = firstDeclaration(compiler, symbol);
  const file = declaration?.getSourceFile() as (ts.SourceFile & { externalModuleIndicator?: unknown }) | undefined;
  if (!file?.isDeclarationFile) return undefined;
  if (file.fileName.includes("/@types/node/")) return symbol.name;
  // The top level of a module is never global, and asking is slow on TypeScript 7.
  if (file.externalModuleIndicator && declaration?.parent === file) return undefined;
  return compiler.resolveName(symbol.name, compiler.enums.SymbolFlags.Type) === symbol ? symbol.name : undefined;
}

/** Every class and interface that a type extends, nearest first. */
export function ancestorsOf(compiler: Compiler, type: ts.Type): ts.Type[] {
  const found = new Set([type]);
  for (const descendant of found) {
    if (!isSymbol(compiler, compiler.symbolOf(descendant), "Class", "Interface")) continue;
    const target = compiler.targetOf(descendant) as ts.InterfaceType;
    const { ClassOrInterface } = compiler.enums.ObjectFlags;
    if (!(target.objectFlags & ClassOrInterface)) continue;
    for (const base of compiler.checker.getBaseTypes(target)) found.add(base);
  }
  return [...found].slice(1);
}

export function show({ checker }: Compiler, type: ts.Type): string {
  const text = checker.typeToString(type);
  return text.length > 120 ? `${text.slice(0, 119)}…` : text;
}
