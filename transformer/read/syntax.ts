import type ts from "typescript";
import type { Span } from "../plan/diagnostics.js";
import type { Compiler } from "./compiler.js";

/** The type of a kind of node, as the compiler's own test for that kind gives it. */
type NodeOf<Kind extends string> = Guarded<
  | (typeof ts)[keyof typeof ts & `is${Kind}${"" | "Node"}`]
  | (Kind extends "Constructor" ? typeof ts.isConstructorDeclaration : never)
>;
// biome-ignore lint/suspicious/noExplicitAny: only `any` lets the guarded type be inferred with no constraint.
type Guarded<Test> = Test extends (node: any) => node is infer Node ? Extract<Node, ts.Node> : never;

type KindName = keyof typeof ts.SyntaxKind;

export function is<Kind extends KindName>(
  compiler: Compiler,
  node: ts.Node | undefined,
  ...kinds: Kind[]
): node is NodeOf<Kind> {
  return hasKind(compiler, node, ...kinds);
}

export function hasKind({ enums }: Compiler, node: ts.Node | undefined, ...kinds: KindName[]): boolean {
  if (node) for (const kind of kinds) if (enums.SyntaxKind[kind] === node.kind) return true;
  return false;
}

export function hasModifier(compiler: Compiler, node: ts.Node, ...kinds: KindName[]): boolean {
  return (node as ts.FunctionDeclaration).modifiers?.some((modifier) => hasKind(compiler, modifier, ...kinds)) ?? false;
}

export function spanOf(node: ts.Node): Span {
  return { start: node.getStart(), end: node.end };
}

export function textOf(node: ts.Node): string {
  return node.getSourceFile().text.slice(node.getStart(), node.end);
}

/** The annotation of a property, parameter or alias. */
export function annotationOf(declaration: ts.Node | undefined): ts.TypeNode | undefined {
  return (declaration as ts.PropertySignature | undefined)?.type;
}

export function childrenOf(node: ts.Node): ts.Node[] {
  const children: ts.Node[] = [];
  node.forEachChild((child) => void children.push(child));
  return children;
}

/** The nodes whose text or leading comments hold a position, outermost first. */
export function nodesAt(file: ts.SourceFile, position: number): ts.Node[] {
  const { statements } = file;
  let [low, high] = [0, statements.length];
  // A file may have thousands of statements, and as many positions to look up.
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((statements[middle] as ts.Node).end <= position) low = middle + 1;
    else high = middle;
  }
  const found: ts.Node[] = [];
  let node: ts.Node | undefined = statements[low] ?? file.endOfFileToken;
  for (; node; node = childrenOf(node).find(({ pos, end }) => pos <= position && position < end)) found.push(node);
  return found;
}
