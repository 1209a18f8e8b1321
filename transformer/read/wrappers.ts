// Exported constants that wrap a stub, as in `export const fast = configure(triage, { model })`. Whether such a
// function is a stub too shows only once its module has run.
import type ts from "typescript";
import type { Compiler } from "./compiler.js";
import { callSignatures, firstDeclaration, followAlias, symbolAt } from "./queries.js";
import { is } from "./syntax.js";

export interface Wrapper {
  file: string;
  /** Of its export. */
  name: string;
  declaration: ts.VariableDeclaration;
  /** The declared function at the bottom, whose parameters it has. */
  wraps: { file: string; name: string };
}

/** Deeper than any real chain of constants: it stops one that refers to itself. */
const MAX_DEPTH = 50;

export function findWrappers(compiler: Compiler, stubNames: readonly string[]): Wrapper[] {
  const wrappers: Wrapper[] = [];
  const unread = new Set(compiler.fileNames().filter((file) => isSource(compiler, file)));
  // Only a file that has the name of a stub, or of a wrapper of one, is worth parsing.
  for (let names = new Set(stubNames); names.size > 0; ) {
    const hasName = (file: string): boolean =>
      (compiler.textOf(file).match(/[\p{ID_Continue}$]+/gu) ?? []).some((word) => names.has(word));
    const files = [...unread].filter(hasName);
    for (const file of files) unread.delete(file);
    const found = files.flatMap((file) => wrappersIn(compiler, file));
    wrappers.push(...found);
    names = new Set(found.map(({ name }) => name));
  }
  return wrappers;
}

function isSource(compiler: Compiler, file: string): boolean {
  return (
    /(?<!\.d)\.[cm]?tsx?$/.test(file) &&
    compiler.originOf(file) === "project" &&
    /\b(const|let|var)\b/.test(compiler.textOf(file))
  );
}

function wrappersIn(compiler: Compiler, file: string): Wrapper[] {
  const { checker } = compiler;
  const module = checker.getSymbolAtLocation(compiler.sourceFile(file));
  return (module ? checker.getExportsOfModule(module) : []).flatMap((exported) => {
    const symbol = followAlias(compiler, exported);
    const declaration = firstDeclaration(compiler, symbol);
    if (!is(compiler, declaration, "VariableDeclaration") || declaration.getSourceFile().fileName !== file) return [];
    const inner = innermost(compiler, declaration.initializer, 0);
    if (!inner || !takesArgumentsOf(compiler, symbol, inner)) return [];
    const wraps = { file: firstDeclaration(compiler, inner)?.getSourceFile().fileName ?? "", name: inner.name };
    return { file, name: exported.name, declaration, wraps };
  });
}

/** Unlike a route's handler that is made from a stub, a wrapper keeps its parameters. */
function takesArgumentsOf(compiler: Compiler, wrapper: ts.Symbol, stub: ts.Symbol): boolean {
  const { checker } = compiler;
  const [own, wanted] = [wrapper, stub].map((symbol) => {
    const [signature] = callSignatures(compiler, checker.getTypeOfSymbol(symbol));
    const types = signature && compiler.signatureParts(signature).parameters.map((one) => checker.getTypeOfSymbol(one));
    // As in `(...args: Parameters<F>)`.
    return types?.flatMap((type) => (checker.isTupleType(type) ? compiler.typeArgumentsOf(type) : type));
  });
  if (!own || own.length !== wanted?.length) return false;
  return wanted.every((type, at) => checker.isTypeAssignableTo(type, own[at] as ts.Type));
}

/** Follows the first argument of each call, and the value of each constant, to a declared function. */
function innermost(compiler: Compiler, node: ts.Node | undefined, depth: number): ts.Symbol | undefined {
  if (!node || depth > MAX_DEPTH) return undefined;
  const through = (inner: ts.Node | undefined): ts.Symbol | undefined => innermost(compiler, inner, depth + 1);
  if (is(compiler, node, "CallExpression")) return through(node.arguments[0]);
  if (is(compiler, node, "ParenthesizedExpression", "AsExpression", "SatisfiesExpression"))
    return through(node.expression);
  if (is(compiler, node, "PropertyAccessExpression")) return through(node.name);
  if (!is(compiler, node, "Identifier")) return undefined;
  const symbol = symbolAt(compiler, node);
  const declaration = firstDeclaration(compiler, symbol);
  if (is(compiler, declaration, "VariableDeclaration")) return through(declaration.initializer);
  return is(compiler, declaration, "FunctionDeclaration") ? symbol : undefined;
}
