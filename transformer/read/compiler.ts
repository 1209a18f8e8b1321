import type ts from "typescript";

export type Origin = "project" | "package" | "lib";

/**
 * All that the reader asks of a compiler. It is spelt with TypeScript 6's types; TypeScript 7 has the same syntax
 * tree and checker methods, and what it does another way is a method here.
 */
export interface Compiler {
  /** Their numbers differ between versions. */
  readonly enums: Pick<
    typeof ts,
    "SyntaxKind" | "TypeFlags" | "SymbolFlags" | "ObjectFlags" | "ElementFlags" | "SignatureKind"
  >;
  readonly checker: Pick<
    ts.TypeChecker,
    | "getAliasedSymbol"
    | "getApparentType"
    | "getAwaitedType"
    | "getBaseTypes"
    | "getDeclaredTypeOfSymbol"
    | "getExportsOfModule"
    | "getIndexInfosOfType"
    | "getNonNullableType"
    | "getPropertiesOfType"
    | "getPropertyOfType"
    | "getReturnTypeOfSignature"
    | "getShorthandAssignmentValueSymbol"
    | "getSignatureFromDeclaration"
    | "getSignaturesOfType"
    | "getSymbolAtLocation"
    | "getTypeAtLocation"
    | "getTypeFromTypeNode"
    | "getTypeOfSymbol"
    | "isArrayType"
    | "isTupleType"
    | "isTypeAssignableTo"
    | "typeToString"
  >;
  readonly strictNullChecks: boolean;
  /** The extension by which generated code imports a source file: its own for a bundler, else its output's. */
  importExtension(sourceExtension: string): string;

  fileNames(): readonly string[];
  originOf(fileName: string): Origin;
  /** A file's text, which may be cheaper to get than its tree. */
  textOf(fileName: string): string;
  sourceFile(fileName: string): ts.SourceFile;

  /** A name in scope at a node or, with no node, a global one. */
  resolveName(name: string, meaning: ts.SymbolFlags, at?: ts.Node): ts.Symbol | undefined;
  declarationsOf(symbol: ts.Symbol): readonly ts.Declaration[];

  symbolOf(type: ts.Type): ts.Symbol | undefined;
  aliasOf(type: ts.Type): { symbol: ts.Symbol; typeArguments: readonly ts.Type[] } | undefined;
  /** The members of a union or an intersection, or the holes of a template. */
  partsOf(type: ts.Type): readonly ts.Type[];
  /** The generic type of which this is an instance, or the type itself. */
  targetOf(type: ts.Type): ts.Type;
  /** Of a class, interface, array or tuple, without `this`. Empty for any other type. */
  typeArgumentsOf(type: ts.Type): readonly ts.Type[];
  /** The declaration that names a tuple's first named element. It is a parameter if the tuple was inferred from a function. */
  firstLabelOf(tuple: ts.Type): ts.Node | undefined;
  literalValueOf(type: ts.Type): string | number | boolean | bigint | undefined;
  /** The type of an index signature's values. */
  indexedType(signature: ts.IndexInfo): ts.Type;

  signatureParts(signature: ts.Signature): {
    declaration: ts.SignatureDeclaration | undefined;
    parameters: readonly ts.Symbol[];
    isGeneric: boolean;
  };
}
