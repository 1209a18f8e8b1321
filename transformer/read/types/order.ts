// Each compiler lists members and properties in an order of its own, so the order is taken from the source.
import type ts from "typescript";
import type { Compiler } from "../compiler.js";
import { firstDeclaration, intersectionParts, isType, originOfNode, show, symbolAt } from "../queries.js";
import { childrenOf, hasKind, is } from "../syntax.js";

/** A declaration, or the text of a literal or keyword. */
type Mention = ts.Node | string;

const MOST_DECLARATIONS = 200;

/** What the source mentions, in reading order, following names. The inside of an object comes after all else. */
function* mentions(compiler: Compiler, starts: readonly ts.Node[]): Generator<Mention> {
  const seen = new Set<ts.Node>();
  const later = [...starts];
  function* follow(symbol: ts.Symbol | undefined): Generator<Mention> {
    for (const declaration of symbol ? compiler.declarationsOf(symbol) : []) {
      if (seen.has(declaration) || seen.size > MOST_DECLARATIONS) continue;
      seen.add(declaration);
      yield* visit(declaration, originOfNode(compiler, declaration) === "lib");
    }
  }
  function* visit(node: ts.Node, isShallow = false): Generator<Mention> {
    if (isShallow || hasKind(compiler, node, "SourceFile", "ModuleDeclaration", "FunctionDeclaration")) {
      yield node;
    } else if (is(compiler, node, "Identifier")) {
      yield* follow(symbolAt(compiler, node));
    } else if (is(compiler, node, "StringLiteral", "NumericLiteral", "PrefixUnaryExpression")) {
      yield `=${"text" in node ? node.text : `-${(node.operand as ts.NumericLiteral).text}`}`;
    } else if (
      hasKind(compiler, node, "TypeLiteral", "ObjectLiteralExpression", "InterfaceDeclaration", "ClassDeclaration")
    ) {
      const {
        heritageClauses = [],
        members,
        properties,
      } = node as ts.InterfaceDeclaration & { properties?: ts.Node[] };
      for (const clause of heritageClauses) yield* visit(clause);
      for (const property of properties ?? []) if (is(compiler, property, "SpreadAssignment")) yield* visit(property);
      yield node;
      later.push(...(members ?? properties ?? []));
    } else {
      const { name } = node as ts.NamedDeclaration;
      yield node;
      if (name && "text" in name) yield `=${name.text}`;
      if (is(compiler, node, "IndexedAccessType")) yield* follow(indexedProperty(compiler, node));
      for (const child of childrenOf(node)) if (child !== name) yield* visit(child);
      if (is(compiler, node, "PropertyAccessExpression")) yield* visit(node.name);
    }
  }
  for (const node of later) yield* visit(node);
}

export function indexedProperty(compiler: Compiler, node: ts.IndexedAccessTypeNode): ts.Symbol | undefined {
  const { checker } = compiler;
  const key = compiler.literalValueOf(checker.getTypeFromTypeNode(node.indexType));
  if (typeof key !== "string") return undefined;
  return checker.getPropertyOfType(checker.getTypeFromTypeNode(node.objectType), key);
}

interface Entry<T> {
  item: T;
  mention: Mention;
  /** Orders entries with the same mention. */
  position: number;
  /** Orders entries that the source doesn't mention. */
  label(): string;
}

function inWrittenOrder<T>(compiler: Compiler, entries: Entry<T>[], starts: readonly ts.Node[]): T[] {
  const wanted = new Set(entries.map(({ mention }) => mention));
  const ranks = new Map<Mention, number>();
  for (const mention of wanted.size > 1 ? mentions(compiler, starts) : wanted) {
    if (wanted.delete(mention)) ranks.set(mention, ranks.size);
    if (wanted.size === 0) break;
  }
  const rank = ({ mention }: Entry<T>): number => ranks.get(mention) ?? ranks.size;
  const compare = (a: Entry<T>, b: Entry<T>): number =>
    rank(a) - rank(b) || a.position - b.position || a.label().localeCompare(b.label(), "en", { numeric: true });
  return entries.sort(compare).map(({ item }) => item);
}

export function orderMembers(compiler: Compiler, members: readonly ts.Type[], starts: readonly ts.Node[]): ts.Type[] {
  const entries = members.map((item): Entry<ts.Type> => {
    const [core = item] = intersectionParts(compiler, item);
    const value = compiler.literalValueOf(core);
    const declaration = firstDeclaration(compiler, compiler.symbolOf(core));
    const label = (): string => show(compiler, item);
    // `null` goes last, where people write it.
    if (isType(compiler, item, "Null", "Undefined")) return { item, mention: "", position: Number.MAX_VALUE, label };
    const isOwn = declaration && originOfNode(compiler, declaration) !== "lib";
    return { item, mention: declaration ?? `=${value ?? ""}`, position: isOwn ? declaration.pos : 0, label };
  });
  return inWrittenOrder(compiler, entries, starts);
}

/** Inherited properties come first. */
export function orderProperties(
  compiler: Compiler,
  properties: readonly ts.Symbol[],
  starts: readonly ts.Node[],
): ts.Symbol[] {
  const entries = properties.map((item): Entry<ts.Symbol> => {
    const declaration = firstDeclaration(compiler, item);
    const owner = is(compiler, declaration, "Parameter") ? declaration.parent.parent : declaration?.parent;
    return { item, mention: owner ?? `=${item.name}`, position: declaration?.pos ?? 0, label: () => item.name };
  });
  return inWrittenOrder(compiler, entries, starts);
}
