// What the names in a stub's comment refer to.
import type ts from "typescript";
import type { Report, Span } from "../../plan/diagnostics.js";
import type { Value } from "../../plan/plan.js";
import type { Compiler } from "../compiler.js";
import { firstDeclaration, followAlias, isSymbol, isType, show } from "../queries.js";
import { referenceInScope } from "../references.js";
import { didYouMean } from "../spelling.js";
import { annotationOf, childrenOf, hasKind, is } from "../syntax.js";

const NAME = "[\\p{ID_Start}$_][\\p{ID_Continue}$]*";
export const PATH = `${NAME}(?:\\??\\.(?:${NAME}|\\d+))*`;

export interface Resolved {
  value: Value;
  type: ts.Type;
  /** What the last name of the path refers to. */
  symbol?: ts.Symbol;
  declaration?: ts.Node;
  node?: ts.TypeNode;
  /** Something on the way to it may be missing. */
  mayBeAbsent?: boolean;
}

export class StubScope {
  readonly parameters = new Map<string, Resolved>();
  readonly used = new Set<string>();

  constructor(
    private readonly compiler: Compiler,
    private readonly stub: ts.FunctionDeclaration,
    private readonly report: Report,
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

  knows(written: string): boolean {
    const [name = ""] = written.split(/\??\./);
    return this.parameters.has(name) || this.inModule(name) !== undefined;
  }

  /** Follows a path from a parameter or a value of the module. Reports why, if it leads nowhere. */
  resolve(written: string, span: Span, from: "anywhere" | "module" = "anywhere"): Resolved | undefined {
    const { checker } = this.compiler;
    const [name = "", ...steps] = written.split(/\??\./);
    const parameter = from === "anywhere" ? this.parameters.get(name) : undefined;
    let current = parameter ?? this.inModule(name);
    if (parameter) this.used.add(name);
    if (!current) return void this.report("unknown-placeholder", span, this.unknown(name, from));
    for (const step of steps) {
      const owner: ts.Type = checker.getNonNullableType(current.type);
      const apparent = checker.getApparentType(owner);
      const symbol = checker.getPropertyOfType(apparent, step);
      const index = checker
        .getIndexInfosOfType(apparent)
        .find(({ keyType }) => isType(this.compiler, keyType, /^\d/.test(step) ? "Number" : "String"));
      const type = symbol ? checker.getTypeOfSymbol(symbol) : index && this.compiler.indexedType(index);
      if (!type) {
        const advice = didYouMean(
          step,
          checker.getPropertiesOfType(apparent).map((property) => property.name),
        );
        return void this.report(
          "unknown-placeholder",
          span,
          `${show(this.compiler, owner)} has no property "${step}".${advice}`,
        );
      }
      const target = symbol && followAlias(this.compiler, symbol);
      const declaration = firstDeclaration(this.compiler, target);
      const mayBeAbsent: boolean = current.mayBeAbsent || owner !== current.type || !symbol;
      const value: Value = { written, root: current.value.root, path: [...current.value.path, step] };
      current = { value, type, symbol: target, declaration, node: annotationOf(declaration), mayBeAbsent };
    }
    return current;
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
      declaration,
      node: is(compiler, declaration, "VariableDeclaration") ? declaration.type : undefined,
    };
  }

  private unknown(name: string, from: "anywhere" | "module"): string {
    const inModule = this.stub.getSourceFile().statements.flatMap((statement) => this.declaredNames(statement));
    const values = inModule.filter((other) => other !== this.stub.name?.text && other !== name);
    if (from === "module" && this.parameters.has(name))
      return `"${name}" is a parameter, but this tag takes a value of the module. To choose at run time, use configure.`;
    if (from === "module")
      return `"${name}" is not a value in this module. Declare or import it.${didYouMean(name, values)}`;
    const advice = didYouMean(name, [...this.parameters.keys(), ...values], (meant) => `{${meant}}`);
    const parameters = [...this.parameters.keys()].join(", ") || "none";
    return `{${name}} names no parameter (${parameters}) and no value in this module.${advice} For text, write \\{${name}}.`;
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
