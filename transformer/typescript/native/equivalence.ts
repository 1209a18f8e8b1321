// What the syntax alone tells of requests to TypeScript 7. Most properties are a `string`, and most interfaces are a
// plain list of properties, so one request can stand for thousands, and some need not be sent.
import type ts from "typescript";
import type { Compiler } from "../../read/compiler.js";
import { memoize } from "../../support/memoize.js";

/** Subjects with the same key get the same answer. With none, a subject stands alone. */
export type KeyOf<Subject> = (subject: Subject) => unknown;

export interface Equivalence {
  typeNode: KeyOf<ts.Node>;
  typeName: KeyOf<ts.Node>;
  /** For the type at the name of a property or a parameter. */
  declaredName: KeyOf<ts.Node>;
  typeOfSymbol: KeyOf<ts.Symbol>;
  /** The properties of an interface that has nothing else: no base, `this` type, signature or index. */
  plainProperties(type: ts.Type): ts.Symbol[] | undefined;
}

/** Names, literals, arrays and unions, which the checker interns. Each `{ … }` or function is a type of its own. */
const INTERNED = /^(?!.*\b(this|typeof|unique|infer|extends)\b)[\w$.<>[\]|&,"' -]+$/;
/** These mean the same in every file. */
const PRIMITIVES = /^((string|number|boolean|null|undefined|"[\w -]*")(\[\])?( \| |$))+$/;

export function equivalence(
  { SyntaxKind: Kind, SymbolFlags, ObjectFlags }: Compiler["enums"],
  symbolOf: Compiler["symbolOf"],
  declarationsOf: Compiler["declarationsOf"],
): Equivalence {
  const combinators = new Set([Kind.UnionType, Kind.IntersectionType, Kind.ArrayType, Kind.TypeReference]);
  const annotated = new Set([Kind.PropertySignature, Kind.Parameter, Kind.FunctionDeclaration]);
  const containers = new Set([Kind.TypeLiteral, Kind.InterfaceDeclaration, Kind.TypeAliasDeclaration]);

  /** The file, if a name at this node means what it does at the file's top level. */
  const scopeOf = memoize((node: ts.Node): ts.SourceFile | undefined => {
    if (node.kind === Kind.SourceFile) return node as ts.SourceFile;
    const isTransparent = combinators.has(node.kind) || annotated.has(node.kind) || containers.has(node.kind);
    return isTransparent && !(node as ts.InterfaceDeclaration).typeParameters ? scopeOf(node.parent) : undefined;
  });

  const typeNode = (node: ts.Node): string | undefined => {
    let holder = node.parent;
    while (combinators.has(holder.kind)) holder = holder.parent;
    // Directly in an alias, a type takes the alias's name, and is not interned.
    const file = annotated.has(holder.kind) ? scopeOf(holder) : undefined;
    const text = file?.text.slice(node.pos, node.end).trim() ?? "";
    if (PRIMITIVES.test(text)) return text;
    return INTERNED.test(text) ? `${text} in ${file?.fileName}` : undefined;
  };

  const declaredName = (node: ts.Node): string | undefined => {
    const declaration = node.parent as ts.ParameterDeclaration | undefined;
    if (!declaration || !(declaration.kind === Kind.Parameter || declaration.kind === Kind.PropertySignature))
      return undefined;
    const { name, type, initializer, dotDotDotToken } = declaration;
    const key = name === node && type && !initializer && !dotDotDotToken ? typeNode(type) : undefined;
    // Under `exactOptionalPropertyTypes`, a property and a parameter are optional in different ways.
    return key && (isOptional(declaration) ? `${declaration.kind}? ${key}` : key);
  };

  return {
    typeNode,
    typeName: (node) => (node.parent?.kind === Kind.TypeReference ? typeNode(node) : undefined),
    declaredName,
    typeOfSymbol(symbol) {
      // A transient symbol, as of a mapped or instantiated type, has another type than its declaration says.
      const [declaration, other] = symbol.flags & SymbolFlags.Transient ? [] : declarationsOf(symbol);
      const name = (declaration as ts.NamedDeclaration | undefined)?.name;
      return name && !other ? declaredName(name) : undefined;
    },
    plainProperties: memoize((type) => {
      const { objectFlags } = type as ts.ObjectType;
      if (!(objectFlags & ObjectFlags.Interface) || objectFlags & ObjectFlags.Reference) return undefined;
      const symbol = symbolOf(type);
      const [declaration, other] = (symbol ? declarationsOf(symbol) : []) as ts.InterfaceDeclaration[];
      if (declaration?.kind !== Kind.InterfaceDeclaration || other || declaration.heritageClauses) return undefined;
      const properties = new Map<string, WrittenProperty>();
      for (const member of declaration.members) {
        const { kind, text } = (member.name ?? {}) as Partial<ts.Identifier | ts.StringLiteral>;
        const isNamed = text !== undefined && (kind === Kind.Identifier || kind === Kind.StringLiteral);
        if (member.kind !== Kind.PropertySignature || !isNamed || properties.has(text)) return undefined;
        const flags = SymbolFlags.Property | (isOptional(member) ? SymbolFlags.Optional : 0);
        properties.set(text, new WrittenProperty(text, flags, member as ts.PropertySignature));
      }
      return [...properties.values()] as never;
    }),
  };
}

/** TypeScript 7 has another name for a property's `?`. */
function isOptional(node: ts.Node & { questionToken?: ts.Node; postfixToken?: ts.Node }): boolean {
  return (node.questionToken ?? node.postfixToken) !== undefined;
}

/** Stands for the symbol of a property, which the compiler would send with much that the reader never uses. */
export class WrittenProperty {
  readonly escapedName: string;

  constructor(
    readonly name: string,
    readonly flags: number,
    readonly declaration: ts.PropertySignature,
  ) {
    this.escapedName = name.startsWith("__") ? `_${name}` : name;
  }
}
