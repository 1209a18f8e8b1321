// What the names in a stub's comment refer to.
import type ts from "typescript";
import type { Report, Span } from "../../plan/diagnostics.js";
import type { Value } from "../../plan/plan.js";
import { segmentsOf, type Word } from "../../plan/template.js";
import type { Compiler } from "../compiler.js";
import { firstDeclaration, followAlias, isSymbol, show, unionMembers } from "../queries.js";
import { referenceInScope } from "../references.js";
import { annotationOf, childrenOf, hasKind, is } from "../syntax.js";
import { canBe, isNullish, propertyAt } from "./narrowing.js";
import { suggest } from "./suggest.js";

export interface Resolved {
  value: Value;
  type: ts.Type;
  /** What it can be, in place of `type`, where the checker has no one type for that: it makes no unions for us. */
  members?: readonly ts.Type[];
  /** What the last name of the path refers to. */
  symbol?: ts.Symbol;
  /** The symbol of the name itself, which is an alias if it is imported, or is a namespace's export of another. */
  local?: ts.Symbol;
  declaration?: ts.Node;
  node?: ts.TypeNode;
  /** Something on the way to it may be missing. */
  mayBeAbsent?: boolean;
}

/** What the blocks around a place add to the stub's scope. */
export interface BlockScope {
  /** The variables of loops, innermost last. One whose list has a mistake has no `item`. */
  loops: readonly { name: Word; item?: Resolved }[];
  conditions: readonly { value: Value; isTrue: boolean }[];
}

export const OUTSIDE_BLOCKS: BlockScope = { loops: [], conditions: [] };

export type NameKind = "parameter" | "module" | "item" | "property";

/** Hears of each name that resolves. `variable` is the declaration of a loop's item. */
export type OnName = (name: Word, kind: NameKind, found: Resolved, variable?: Word) => void;

export interface Lookup {
  /** Where a mistake is reported. */
  span: Span;
  /** `"module"` for a tag that takes no parameter. */
  within?: BlockScope | "module";
  /** The model doesn't get to see the value. */
  isTestOnly?: boolean;
}

const namesOfFile = new WeakMap<ts.SourceFile, string[]>();

export class StubScope {
  readonly parameters = new Map<string, Resolved>();
  /** The parameters that reach the model. */
  readonly sent = new Set<string>();
  /** The parameters that a condition or the check reads. */
  readonly tested = new Set<string>();

  constructor(
    private readonly compiler: Compiler,
    private readonly stub: ts.FunctionDeclaration,
    private readonly report: Report,
    readonly onName?: OnName,
  ) {
    const declared = stub.parameters.filter(({ name }) => (name as ts.Identifier).text !== "this");
    for (const [argument, parameter] of declared.entries()) {
      this.bind(parameter, { argument, isRest: parameter.dotDotDotToken !== undefined }, []);
    }
  }

  private bind(declaration: ts.ParameterDeclaration | ts.BindingElement, root: Value["root"], path: string[]): void {
    const { compiler } = this;
    const { name } = declaration;
    if (is(compiler, name, "Identifier")) {
      const type = compiler.checker.getTypeAtLocation(name);
      const value = { written: name.text, root, path };
      this.parameters.set(name.text, { value, type, declaration, node: annotationOf(declaration) });
      return;
    }
    for (const [index, element] of (name.elements as readonly ts.BindingElement[]).entries()) {
      if (!element.name || element.dotDotDotToken) continue;
      const key = ((element.propertyName ?? element.name) as ts.Identifier).text;
      this.bind(element, root, [...path, is(compiler, name, "ObjectBindingPattern") ? key : String(index)]);
    }
  }

  get stubName(): string | undefined {
    return this.stub.name?.text;
  }

  /** What the first name of a path is, if it is in scope. */
  kindOf(path: Word, within = OUTSIDE_BLOCKS): NameKind | undefined {
    const [{ written: name }] = segmentsOf(path);
    if (within.loops.some((loop) => loop.name.written === name)) return "item";
    return this.parameters.has(name) ? "parameter" : this.inModule(name) && "module";
  }

  /** Every name that a path can start with, nearest first. */
  names(within: Lookup["within"] = OUTSIDE_BLOCKS): string[] {
    const file = this.stub.getSourceFile();
    const declared = namesOfFile.get(file) ?? file.statements.flatMap((statement) => this.declaredNames(statement));
    namesOfFile.set(file, declared);
    const items = within === "module" ? [] : within.loops.map(({ name }) => name.written).reverse();
    const parameters = within === "module" ? [] : this.parameters.keys();
    return [...new Set([...items, ...parameters, ...declared])].filter((name) => name !== this.stubName);
  }

  /** Follows a path from a loop's item, a parameter or a value of the module. Reports why, if it leads nowhere. */
  resolve(path: Word, { span, within = OUTSIDE_BLOCKS, isTestOnly }: Lookup): Resolved | undefined {
    const [first] = segmentsOf(path);
    const isParameter = within !== "module" && this.kindOf(first, within) === "parameter";
    if (isParameter) (isTestOnly ? this.tested : this.sent).add(first.written);
    return this.follow(path, within, this.onName, (name, owner) => {
      if (owner) this.reportProperty(name, owner, span);
      else this.reportName(name, within, span);
    });
  }

  /** As `resolve`, with no report and no effect. */
  peek(path: Word, within: Lookup["within"] = OUTSIDE_BLOCKS): Resolved | undefined {
    return this.follow(path, within);
  }

  private follow(
    path: Word,
    within: BlockScope | "module",
    onName?: OnName,
    onMissing?: (name: Word, owner?: Resolved) => void,
  ): Resolved | undefined {
    const { loops, conditions } = within === "module" ? OUTSIDE_BLOCKS : within;
    const [first, ...steps] = segmentsOf(path);
    const loop = loops.findLast(({ name }) => name.written === first.written);
    const parameter = within === "module" ? undefined : this.parameters.get(first.written);
    const root = loop ? loop.item : (parameter ?? this.inModule(first.written));
    if (!root) return loop ? undefined : void onMissing?.(first);
    let current = this.narrow(root, conditions);
    onName?.(first, loop ? "item" : parameter ? "parameter" : "module", current, loop?.name);
    for (const step of steps) {
      const next = this.step(current, step.written, path.written);
      if (!next) return void onMissing?.(step, current);
      current = this.narrow(next, conditions);
      onName?.(step, "property", current);
    }
    return current;
  }

  /** The types that a value has when it is there. */
  presentTypes({ type, members }: Resolved): readonly ts.Type[] {
    const { compiler } = this;
    return members?.filter((member) => !isNullish(compiler, member)) ?? [compiler.checker.getNonNullableType(type)];
  }

  /** The names of the properties that a value has whenever it is there. */
  propertiesOf(owner: Resolved): string[] {
    const { compiler } = this;
    const { checker } = compiler;
    const [first, ...others] = this.presentTypes(owner);
    const names = first ? checker.getPropertiesOfType(checker.getApparentType(first)).map(({ name }) => name) : [];
    return names.filter((name) => others.every((other) => propertyAt(compiler, other, name)));
  }

  private step(owner: Resolved, name: string, written: string): Resolved | undefined {
    const { compiler } = this;
    const present = this.presentTypes(owner);
    const found = present.flatMap((type) => propertyAt(compiler, type, name) ?? []);
    const [first] = found;
    if (!first || found.length < present.length) return undefined;
    const symbol = first.symbol && followAlias(compiler, first.symbol);
    const declaration = firstDeclaration(compiler, symbol);
    const isNullable = owner.members ? present.length < owner.members.length : present[0] !== owner.type;
    const typed = typedAs(
      compiler,
      found.map(({ type }) => type),
    );
    return {
      value: { written, root: owner.value.root, path: [...owner.value.path, name] },
      ...typed,
      symbol,
      local: first.symbol,
      declaration,
      node: typed.members ? undefined : annotationOf(declaration),
      mayBeAbsent: owner.mayBeAbsent || isNullable || found.some((property) => !property.symbol),
    };
  }

  /** Keeps the members of a union that fit each condition on the value itself, or on something inside it. */
  private narrow(found: Resolved, conditions: BlockScope["conditions"]): Resolved {
    const { compiler } = this;
    const { root, path } = found.value;
    const relevant = conditions.filter(
      ({ value }) => isSameRoot(value.root, root) && path.every((step, index) => value.path[index] === step),
    );
    if (relevant.length === 0) return found;
    const all = membersOf(compiler, found);
    const left = all.filter((member) =>
      relevant.every(({ value, isTrue }) => canBe(compiler, member, value.path.slice(path.length), isTrue)),
    );
    const mayBeAbsent = found.mayBeAbsent && !relevant.some(({ isTrue }) => isTrue);
    if (left.length === all.length || left.length === 0) return { ...found, mayBeAbsent };
    const present = compiler.checker.getNonNullableType(found.type);
    const presentMembers = unionMembers(compiler, present);
    const isJustPresent = presentMembers.length === left.length && left.every((one) => presentMembers.includes(one));
    return { ...found, ...typedAs(compiler, isJustPresent ? [present] : left), mayBeAbsent };
  }

  /** Only the module's own names count: `{name}` must not find the browser's `window.name`. */
  private inModule(name: string): Resolved | undefined {
    const { compiler } = this;
    const { Value, Alias } = compiler.enums.SymbolFlags;
    const file = this.stub.getSourceFile();
    const local = compiler.resolveName(name, Value | Alias, file);
    const here = local && compiler.declarationsOf(local).find((node) => node.getSourceFile() === file);
    const symbol = local && followAlias(compiler, local);
    // A const enum is gone at run time.
    if (!here || !symbol || !isSymbol(compiler, symbol, "Value") || isSymbol(compiler, symbol, "ConstEnum"))
      return undefined;
    const declaration = compiler
      .declarationsOf(symbol)
      .find((node) => !is(compiler, node, "TypeAliasDeclaration", "InterfaceDeclaration"));
    return {
      value: { written: name, root: referenceInScope(compiler, name, here), path: [] },
      type: compiler.checker.getTypeOfSymbol(symbol),
      symbol,
      local,
      declaration,
      node: is(compiler, declaration, "VariableDeclaration") ? declaration.type : undefined,
    };
  }

  private reportProperty(name: Word, owner: Resolved, span: Span): void {
    const { advice, fix } = suggest(name, this.propertiesOf(owner));
    const type = showTypes(this.compiler, this.presentTypes(owner));
    this.report("unknown-placeholder", span, `${type} has no property "${name.written}".${advice}`, fix);
  }

  private reportName(word: Word, within: BlockScope | "module", span: Span): void {
    const { written: name } = word;
    const others = this.names(within).filter((other) => other !== name);
    const { advice, fix } = suggest(word, others, within === "module" ? undefined : (meant) => `{${meant}}`);
    if (within !== "module") {
      const parameters = [...this.parameters.keys()].join(", ") || "none";
      const message = `{${name}} names no parameter (${parameters}) and no value in this module.${BLOCK_WORDS.get(name) ?? advice} For text, write \\{${name}}.`;
      this.report("unknown-placeholder", span, message, BLOCK_WORDS.has(name) ? undefined : fix);
    } else if (this.parameters.has(name)) {
      const message = `"${name}" is a parameter, but this tag takes a value of the module. To choose at run time, use configure.`;
      this.report("unknown-placeholder", span, message);
    } else {
      this.report(
        "unknown-placeholder",
        span,
        `"${name}" is not a value in this module. Declare or import it.${advice}`,
        fix,
      );
    }
  }

  private declaredNames(node: ts.Node): string[] {
    const { compiler } = this;
    if (is(compiler, node, "TypeAliasDeclaration", "InterfaceDeclaration")) return [];
    const { name } = node as ts.NamedDeclaration;
    const isList = hasKind(
      compiler,
      node,
      "VariableStatement",
      "VariableDeclarationList",
      "ImportDeclaration",
      "ImportClause",
      "NamedImports",
    );
    const inner = isList ? childrenOf(node).flatMap((child) => this.declaredNames(child)) : [];
    return is(compiler, name, "Identifier") ? [name.text, ...inner] : inner;
  }
}

const BLOCK_WORDS = new Map([
  ["else", " In a block, write {:else}."],
  ["endif", " To close a block, write {/if}."],
  ["endfor", " To close a loop, write {/each}."],
]);

function isSameRoot(first: Value["root"], second: Value["root"]): boolean {
  return first === second || JSON.stringify(first) === JSON.stringify(second);
}

/** The type of a value that is of any one of `types`, of which there is at least one. */
export function typedAs(compiler: Compiler, types: readonly ts.Type[]): Pick<Resolved, "type" | "members"> {
  const type = types[0] as ts.Type;
  if (types.every((other) => other === type)) return { type, members: undefined };
  return { type, members: [...new Set(types.flatMap((one) => unionMembers(compiler, one)))] };
}

export function membersOf(compiler: Compiler, { type, members }: Resolved): readonly ts.Type[] {
  return members ?? unionMembers(compiler, type);
}

function showTypes(compiler: Compiler, types: readonly ts.Type[]): string {
  return types.map((type) => show(compiler, type)).join(" | ");
}

export function showType(compiler: Compiler, { type, members }: Resolved): string {
  return showTypes(compiler, members ?? [type]);
}
