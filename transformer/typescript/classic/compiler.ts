import type ts from "typescript";
import type { Compiler } from "../../read/compiler.js";

export type TypeScript = typeof ts;

/** The reader's view of a program of TypeScript 5.9 or 6. */
export function classicCompiler(typescript: TypeScript, program: ts.Program): Compiler {
  const { SyntaxKind, TypeFlags, SymbolFlags, ObjectFlags, ElementFlags, SignatureKind } = typescript;
  const options = program.getCompilerOptions();
  const isStrictByDefault = Number.parseInt(typescript.version, 10) >= 6;
  const sourceFile = (fileName: string): ts.SourceFile => program.getSourceFile(fileName) as ts.SourceFile;
  const isReference = (type: ts.Type): type is ts.TypeReference =>
    (type.flags & TypeFlags.Object) !== 0 && ((type as ts.ObjectType).objectFlags & ObjectFlags.Reference) !== 0;
  // A getter, so that a build with no stub makes no checker sooner than it would have.
  const checker = (): ts.TypeChecker => program.getTypeChecker();
  return {
    // Copied, as each of the module's exports is a getter.
    enums: { SyntaxKind, TypeFlags, SymbolFlags, ObjectFlags, ElementFlags, SignatureKind },
    get checker() {
      return checker();
    },
    strictNullChecks: options.strictNullChecks ?? options.strict ?? isStrictByDefault,
    importExtension: (extension) => outputExtension(extension, options.jsx === typescript.JsxEmit.Preserve),
    fileNames: () => program.getSourceFiles().map(({ fileName }) => fileName),
    originOf(fileName) {
      const file = sourceFile(fileName);
      if (program.isSourceFileDefaultLibrary(file)) return "lib";
      return program.isSourceFileFromExternalLibrary(file) ||
        (fileName.includes("/node_modules/") && file.isDeclarationFile)
        ? "package"
        : "project";
    },
    textOf: (fileName) => sourceFile(fileName).text,
    sourceFile(fileName) {
      // Nodes get their parents when the checker is made.
      checker();
      return sourceFile(fileName);
    },
    resolveName: (name, meaning, at) => checker().resolveName(name, at, meaning, false),
    declarationsOf: (symbol) => symbol.declarations ?? [],
    symbolOf: (type) => type.symbol,
    aliasOf: ({ aliasSymbol, aliasTypeArguments = [] }) =>
      aliasSymbol && { symbol: aliasSymbol, typeArguments: aliasTypeArguments },
    partsOf: (type) => (type as ts.UnionType).types,
    firstLabelOf: (tuple) => (tuple as ts.TupleTypeReference).target.labeledElementDeclarations?.find(Boolean),
    targetOf: (type) => (isReference(type) ? type.target : type),
    typeArgumentsOf: (type) =>
      isReference(type)
        ? checker()
            .getTypeArguments(type)
            .slice(0, type.target.typeParameters?.length ?? 0)
        : [],
    literalValueOf(type) {
      if (type.flags & TypeFlags.BooleanLiteral) return checker().typeToString(type) === "true";
      const { value } = type as Partial<ts.LiteralType>;
      return typeof value === "object" ? BigInt(`${value.negative ? "-" : ""}${value.base10Value}`) : value;
    },
    indexedType: ({ type }) => type,
    signatureParts: ({ declaration, parameters, typeParameters }) => ({
      declaration: declaration as ts.SignatureDeclaration | undefined,
      parameters,
      isGeneric: typeParameters !== undefined,
    }),
  };
}

export function outputExtension(sourceExtension: string, preservesJsx: boolean): string {
  return sourceExtension.replace("ts", "js").replace(/x$/, preservesJsx ? "x" : "");
}
