import type ts from "typescript";
import type * as native from "typescript-7/sync";
import type { Compiler, Origin } from "../../read/compiler.js";
import { mayHaveWork } from "../../read/project.js";
import { memoize } from "../../support/memoize.js";
import { outputExtension } from "../classic/compiler.js";
import { type Ask, Batcher } from "./batching.js";
import { equivalence, type KeyOf, WrittenProperty } from "./equivalence.js";

type Enums = typeof native & { SyntaxKind: Compiler["enums"]["SyntaxKind"] };

/** How many files are fetched together, so that the requests about them can be too. */
const FILES_AT_ONCE = 32;

// The reader holds TypeScript 7's objects under TypeScript 6's names. Only these cross between the two.
type Theirs<T> = T extends ts.Type ? native.Type : T extends ts.Symbol ? native.Symbol : native.Signature;
const theirs = <T extends ts.Type | ts.Symbol | ts.Signature>(value: T): Theirs<T> => value as never;
const ours = (value: unknown): never => value as never;

/** The reader's view of a program of TypeScript 7. Give `edited` if the program is that one's after an edit. */
export function nativeCompiler(
  enums: Enums,
  api: native.API,
  program: native.Program,
  readText: (fileName: string) => string,
  edited?: Compiler,
): Compiler {
  const { checker } = program.getProject();
  const options = program.getCompilerOptions();
  const fileNames = program.getSourceFileNames();
  const known = edited?.fileNames().join("\n") === fileNames.join("\n") ? edited : undefined;
  const metadata = known ? [] : api.batch(...fileNames.map((name) => program.getSourceFileMetadata.gen(name)));
  const origins = new Map(
    fileNames.map((name, index) => [name as string, known?.originOf(name) ?? originOf(name, metadata[index])]),
  );
  const treeOf = memoize((fileName: string): ts.SourceFile => {
    const file = program.getSourceFile(fileName);
    // Its getter decodes the name at each use, and the reader asks it of nearly every declaration.
    return ours(file && Object.defineProperty(file, "fileName", { value: file.fileName }));
  });
  const textOf = memoize((fileName: string): string => {
    const text = readText(fileName);
    // A byte order mark, of UTF-8 or UTF-16, is for the compiler to read.
    return /^[\ufeff\ufffd]/.test(text) ? treeOf(fileName).text : text;
  });
  const own: string[] = fileNames.filter((name) => origins.get(name) === "project");
  // The compiler's paths are in lower case on a disk that ignores case.
  const ownByPath = new Map(own.map((name) => [name.toLowerCase(), name]));
  // Read now, since the program is a snapshot and its texts must not follow later edits.
  const unread = own.filter((name) => mayHaveWork(textOf(name))).sort();

  const batcher = new Batcher(api);
  const { Block } = enums.SyntaxKind;
  const addDeclarations = (parent: ts.Node): void =>
    parent.forEachChild((node) => {
      if (node.kind === Block) return;
      batcher.addNode(node);
      addDeclarations(node);
    });
  const addFile = memoize((fileName: string): void => addDeclarations(treeOf(fileName)));
  // After an edit, an editor asks about one file.
  const filesAtOnce = edited ? 1 : FILES_AT_ONCE;
  const sourceFile = memoize((fileName: string): ts.SourceFile => {
    const index = unread.indexOf(fileName);
    for (const name of index < 0 ? [] : unread.splice(index, filesAtOnce)) addFile(name);
    return treeOf(fileName);
  });
  const ask = (name: keyof native.Checker, keyOf?: KeyOf<never>): Ask => batcher.ofChecker(checker, name, { keyOf });
  const symbolOf = batcher.ofSubject("getSymbol");
  const declarationsOf = memoize((symbol: ts.Symbol): ts.Declaration[] =>
    theirs(symbol).declarations.map((handle) => ours(handle.resolve())),
  );
  // The reader goes on into the files that a batch of imports leads to, so their nodes are batched together too.
  const addFilesOf = (symbol: native.Symbol): void => {
    for (const { path } of edited ? [] : symbol.declarations) {
      const fileName = ownByPath.get(path.toLowerCase());
      if (fileName) addFile(fileName);
    }
  };
  const same = equivalence(ours(enums), symbolOf, declarationsOf);
  const ifPlain: KeyOf<ts.Type> = (type) => same.plainProperties(type) && "plain";
  const [typeAt, typeOfSymbol] = [
    ask("getTypeAtLocation", same.declaredName),
    ask("getTypeOfSymbol", same.typeOfSymbol),
  ];
  const [isArrayType, typeArguments] = [ask("isArrayType"), ask("getTypeArguments")];
  const aliasSymbol = batcher.ofSubject("getAliasSymbol");
  const aliasArguments = batcher.ofSubject("getAliasTypeArguments");
  const parameters = batcher.ofSubject("getParameters");
  const isReference = (type: native.Type): type is native.TypeReference => type.isTypeReference();
  const targetOf = (type: native.Type): native.Type => (isReference(type) ? type.getTarget() : type);
  const [propertiesOf, propertyOf] = [ask("getPropertiesOfType", ifPlain), ask("getPropertyOfType")];
  const getPropertyOfType = (type: ts.Type, name: string): ts.Symbol | undefined => {
    const plain = same.plainProperties(type);
    // The checker also finds the members of `Object`.
    if (plain && !(name in Object.prototype)) return plain.find((property) => property.name === name);
    // What `Promise` lacks, every `Promise<T>` lacks.
    return propertyOf(targetOf(theirs(type)), name) && propertyOf(type, name);
  };
  const assignableTo = memoize((target: ts.Type) =>
    memoize((source: ts.Type) => checker.isTypeAssignableTo(theirs(source), theirs(target))),
  );
  const namesAt = memoize((_at: ts.Node | undefined) => new Map<string, ts.Symbol | undefined>());
  return {
    enums: ours(enums),
    checker: {
      getAliasedSymbol: batcher.ofChecker(checker, "getAliasedSymbol", { onAnswer: addFilesOf }),
      getApparentType: ask("getApparentType"),
      getAwaitedType: ask("getAwaitedType"),
      getBaseTypes: ask("getBaseTypes", ifPlain),
      getDeclaredTypeOfSymbol: ask("getDeclaredTypeOfSymbol"),
      getExportsOfModule: ask("getExportsOfModule"),
      getIndexInfosOfType: ask("getIndexInfosOfType", ifPlain),
      getNonNullableType: ask("getNonNullableType"),
      getPropertiesOfType: (type) => same.plainProperties(type) ?? propertiesOf(type),
      getPropertyOfType,
      getReturnTypeOfSignature: ask("getReturnTypeOfSignature"),
      getShorthandAssignmentValueSymbol: ours(ask("getShorthandAssignmentValueSymbol")),
      getSignatureFromDeclaration: ask("getSignatureFromDeclaration"),
      getSignaturesOfType: ask("getSignaturesOfType", ifPlain),
      getSymbolAtLocation: ask("getSymbolAtLocation", same.typeName),
      getTypeAtLocation: typeAt,
      getTypeFromTypeNode: ask("getTypeFromTypeNode", same.typeNode),
      getTypeOfSymbol: (symbol) =>
        symbol instanceof WrittenProperty ? typeAt(symbol.declaration.name) : typeOfSymbol(symbol),
      isArrayType: (type) => isReference(theirs(type)) && isArrayType(targetOf(theirs(type))),
      isTupleType: (type) => theirs(type).isTupleType(),
      isTypeAssignableTo: (source, target) => assignableTo(target)(source),
      typeToString: memoize((type) => checker.typeToString(theirs(type))),
    },
    strictNullChecks: options.strictNullChecks ?? options.strict ?? true,
    importExtension: (extension) => outputExtension(extension, options.jsx === enums.JsxEmit.Preserve),
    fileNames: () => fileNames,
    originOf: (fileName) => origins.get(fileName) ?? "package",
    textOf,
    sourceFile,
    resolveName(name, meaning, at) {
      const [known, key] = [namesAt(at), `${meaning} ${name}`];
      if (!known.has(key)) known.set(key, ours(checker.resolveName(name, ours(meaning), ours(at), false)));
      return known.get(key);
    },
    declarationsOf: (symbol) => (symbol instanceof WrittenProperty ? [symbol.declaration] : declarationsOf(symbol)),
    symbolOf,
    aliasOf: memoize((type) => {
      const symbol: ts.Symbol | undefined = aliasSymbol(type);
      return symbol ? { symbol, typeArguments: aliasArguments(type) } : undefined;
    }),
    partsOf: batcher.ofSubject("getTypes"),
    targetOf: (type) => ours(targetOf(theirs(type))),
    typeArgumentsOf: memoize((given) => {
      const type = theirs(given);
      if (!isReference(type)) return [];
      const target = type.getTarget();
      const { length } = target.isTupleTypeTarget() ? target.elementFlags : target.getTypeParameters();
      return length === 0 ? [] : (typeArguments(type) as ts.Type[]).slice(0, length);
    }),
    firstLabelOf(tuple) {
      const target = targetOf(theirs(tuple));
      return ours(target.isTupleTypeTarget() ? target.labeledElementDeclarations?.find(Boolean)?.resolve() : undefined);
    },
    literalValueOf: (type) => (theirs(type) as Partial<native.LiteralType>).value,
    indexedType: (signature) => ours((ours(signature) as native.IndexInfo).valueType),
    signatureParts: memoize((signature) => ({
      declaration: ours(theirs(signature).declaration?.resolve()),
      parameters: parameters(signature),
      isGeneric: Boolean(theirs(signature).typeParameters?.length),
    })),
  };
}

function originOf(fileName: string, metadata: native.SourceFileMetadata | undefined): Origin {
  if (metadata?.isDefaultLibrary) return "lib";
  return metadata?.isFromExternalLibrary || /\/node_modules\/.*\.d\.[cm]?ts$/.test(fileName) ? "package" : "project";
}
