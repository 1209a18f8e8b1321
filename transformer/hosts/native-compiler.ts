import { readFileSync } from "node:fs";
import type ts from "typescript";
import type * as native from "typescript-7/sync";
import type { Compiler, Origin } from "../read/compiler.js";
import { outputExtension } from "./classic-compiler.js";

type Enums = typeof native & { SyntaxKind: unknown };

// The reader holds TypeScript 7's objects under TypeScript 6's names. Only these cross between the two.
type Theirs<T> = T extends ts.Type ? native.Type : T extends ts.Symbol ? native.Symbol : native.Signature;
const theirs = <T extends ts.Type | ts.Symbol | ts.Signature>(value: T): Theirs<T> => value as never;
const ours = (value: unknown): never => value as never;

/** The reader's view of a program of TypeScript 7. Each question is a round trip, so none is asked twice. */
export function nativeCompiler(enums: Enums, api: native.API, program: native.Program): Compiler {
  const { checker } = program.getProject();
  const options = program.getCompilerOptions();
  const fileNames = program.getSourceFileNames();
  const metadata = api.batch(...fileNames.map((name) => program.getSourceFileMetadata.gen(name)));
  const origins = new Map(fileNames.map((name, index) => [name as string, originOf(name, metadata[index])]));
  const sourceFile = remember((fileName: string): ts.SourceFile => ours(program.getSourceFile(fileName)));
  const textOf = remember((fileName: string): string => {
    const text = readFileSync(fileName, "utf8");
    // A byte order mark, of UTF-8 or UTF-16, is for the compiler to read.
    return /^[\ufeff\ufffd]/.test(text) ? sourceFile(fileName).text : text;
  });
  // The program is a snapshot, and its texts must not follow later edits.
  for (const [name, origin] of origins) if (origin === "project") textOf(name);
  const ask = (name: keyof Compiler["checker"]): never =>
    ours(remember((...args: unknown[]) => (checker[name] as (...args: unknown[]) => unknown)(...args)));
  const isReference = (type: native.Type): type is native.TypeReference => type.isTypeReference();
  const targetOf = (type: native.Type): native.Type => (isReference(type) ? type.getTarget() : type);
  return {
    enums: ours(enums),
    checker: {
      getAliasedSymbol: ask("getAliasedSymbol"),
      getApparentType: ask("getApparentType"),
      getAwaitedType: ask("getAwaitedType"),
      getBaseTypes: ask("getBaseTypes"),
      getDeclaredTypeOfSymbol: ask("getDeclaredTypeOfSymbol"),
      getExportsOfModule: ask("getExportsOfModule"),
      getIndexInfosOfType: ask("getIndexInfosOfType"),
      getNonNullableType: ask("getNonNullableType"),
      getPropertiesOfType: ask("getPropertiesOfType"),
      getPropertyOfType: ask("getPropertyOfType"),
      getReturnTypeOfSignature: ask("getReturnTypeOfSignature"),
      getShorthandAssignmentValueSymbol: ask("getShorthandAssignmentValueSymbol"),
      getSignatureFromDeclaration: ask("getSignatureFromDeclaration"),
      getSignaturesOfType: ask("getSignaturesOfType"),
      getSymbolAtLocation: ask("getSymbolAtLocation"),
      getTypeAtLocation: ask("getTypeAtLocation"),
      getTypeFromTypeNode: ask("getTypeFromTypeNode"),
      getTypeOfSymbol: ask("getTypeOfSymbol"),
      isArrayType: ask("isArrayType"),
      isTupleType: (type) => theirs(type).isTupleType(),
      isTypeAssignableTo: ask("isTypeAssignableTo"),
      typeToString: ask("typeToString"),
    },
    strictNullChecks: options.strictNullChecks ?? options.strict ?? true,
    importExtension: (extension) => outputExtension(extension, options.jsx === enums.JsxEmit.Preserve),
    fileNames: () => fileNames,
    originOf: (fileName) => origins.get(fileName) ?? "package",
    textOf,
    sourceFile,
    resolveName: remember((name, meaning, at) => ours(checker.resolveName(name, ours(meaning), ours(at), false))),
    declarationsOf: remember((symbol) => theirs(symbol).declarations.map((handle) => ours(handle.resolve()))),
    symbolOf: remember((type) => ours(theirs(type).getSymbol())),
    aliasOf: remember((type) => {
      const symbol = theirs(type).getAliasSymbol();
      return ours(symbol && { symbol, typeArguments: theirs(type).getAliasTypeArguments() });
    }),
    partsOf: remember((type) => ours((theirs(type) as native.UnionType).getTypes())),
    targetOf: (type) => ours(targetOf(theirs(type))),
    typeArgumentsOf: remember((given) => {
      const type = theirs(given);
      if (!isReference(type)) return [];
      const target = type.getTarget();
      const { length } = target.isTupleTypeTarget() ? target.elementFlags : target.getTypeParameters();
      return length === 0 ? [] : ours(checker.getTypeArguments(type).slice(0, length));
    }),
    literalValueOf: (type) => (theirs(type) as Partial<native.LiteralType>).value,
    indexedType: (signature) => ours((ours(signature) as native.IndexInfo).valueType),
    signatureParts: remember((signature) => ({
      declaration: ours(theirs(signature).declaration?.resolve()),
      parameters: ours(theirs(signature).getParameters()),
      isGeneric: Boolean(theirs(signature).typeParameters?.length),
    })),
  };
}

function originOf(fileName: string, metadata: native.SourceFileMetadata | undefined): Origin {
  if (metadata?.isDefaultLibrary) return "lib";
  return metadata?.isFromExternalLibrary || /\/node_modules\/.*\.d\.[cm]?ts$/.test(fileName) ? "package" : "project";
}

/** Keeps each result under its arguments, which are compared by identity. */
function remember<Args extends unknown[], Result>(compute: (...args: Args) => Result): (...args: Args) => Result {
  interface Entry {
    next?: Map<unknown, Entry>;
    result?: Result;
  }
  const root: Entry = {};
  return (...args) => {
    let entry = root;
    for (const arg of args) {
      entry.next ??= new Map();
      const next = entry.next.get(arg) ?? {};
      entry.next.set(arg, next);
      entry = next;
    }
    if (!("result" in entry)) entry.result = compute(...args);
    return entry.result as Result;
  };
}
