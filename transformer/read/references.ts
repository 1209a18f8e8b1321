// How generated code reaches a declaration in another file.
import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import type ts from "typescript";
import type { Reference } from "../plan/shape.js";
import type { Compiler } from "./compiler.js";
import { firstDeclaration, followAlias, symbolAt } from "./queries.js";
import { is } from "./syntax.js";

const SOURCE_EXTENSION = /(\.d)?\.[cm]?[jt]sx?$/;

interface Import {
  importer: string;
  specifier: string;
  module: ts.Symbol;
}

export class References {
  private readonly exportNames = new Map<ts.Symbol, Map<ts.Symbol, string>>();
  private readonly imports = new Map<string, Import[]>();

  constructor(private readonly compiler: Compiler) {}

  to(symbol: ts.Symbol, from: ts.SourceFile): Reference | undefined {
    const { compiler } = this;
    const declaration = compiler
      .declarationsOf(symbol)
      .find((node) => !is(compiler, node, "TypeAliasDeclaration", "InterfaceDeclaration"));
    if (!declaration) return undefined;
    const file = declaration.getSourceFile();
    if (file === from) {
      const local = localPath(compiler, declaration);
      if (local) return { path: local };
    }
    const module = compiler.checker.getSymbolAtLocation(file);
    const name = module && this.exportName(module, symbol);
    const direct = (specifier: string | undefined): Reference | undefined =>
      name !== undefined && specifier !== undefined ? { from: { specifier }, path: [name] } : undefined;
    const isPackage = compiler.originOf(file.fileName) === "package";
    if (!isPackage && !file.isDeclarationFile) {
      // A path alias is for the compiler alone, and may mean nothing at run time.
      return direct(
        relative(from.fileName, file.fileName).replace(SOURCE_EXTENSION, (end) => compiler.importExtension(end)),
      );
    }
    const importers = compiler
      .fileNames()
      .filter((one) => compiler.originOf(one) === "project" && !/\.d\.\w+$/.test(one));
    const imports = [from.fileName, ...importers.sort()].flatMap((importer) => this.importsOf(importer));
    for (const { importer, specifier, module } of imports) {
      const exported = this.exportName(module, symbol);
      if (exported === undefined) continue;
      const rebased =
        specifier.startsWith(".") && relative(from.fileName, posix.join(posix.dirname(importer), specifier));
      return { from: { specifier: rebased || specifier }, path: [exported] };
    }
    if (isPackage) return direct(publicSpecifier(file.fileName, imports));
    return direct(relative(from.fileName, file.fileName).replace(/\.d\.([cm]?)ts$/, ".$1js"));
  }

  private exportName(module: ts.Symbol, symbol: ts.Symbol): string | undefined {
    const { compiler } = this;
    let names = this.exportNames.get(module);
    if (!names) {
      const exported = [...compiler.checker.getExportsOfModule(module)].sort((a, b) => (a.name < b.name ? 1 : -1));
      const values = exported.filter((one) => !compiler.declarationsOf(one).some(isTypeOnlyExport));
      names = new Map(values.map((one) => [followAlias(compiler, one), one.name]));
      this.exportNames.set(module, names);
    }
    return names.get(symbol);
  }

  private importsOf(importer: string): Import[] {
    const { compiler } = this;
    const found =
      this.imports.get(importer) ??
      compiler.sourceFile(importer).statements.flatMap((statement) => {
        const literal = is(compiler, statement, "ImportDeclaration", "ExportDeclaration") && statement.moduleSpecifier;
        if (!literal || !is(compiler, literal, "StringLiteral")) return [];
        const module = compiler.checker.getSymbolAtLocation(literal);
        return module ? [{ importer, specifier: literal.text, module }] : [];
      });
    this.imports.set(importer, found);
    return found;
  }
}

function isTypeOnlyExport(node: ts.Node): boolean {
  return Boolean((node as ts.ExportSpecifier).isTypeOnly || (node.parent?.parent as ts.ExportDeclaration)?.isTypeOnly);
}

/** The name of a top-level declaration. */
function localPath(compiler: Compiler, declaration: ts.NamedDeclaration): string[] | undefined {
  const statement = is(compiler, declaration, "VariableDeclaration") ? declaration.parent.parent : declaration;
  const { name } = declaration;
  return is(compiler, statement.parent, "SourceFile") && is(compiler, name, "Identifier") ? [name.text] : undefined;
}

function relative(importer: string, target: string): string {
  const path = posix.relative(posix.dirname(importer), target);
  return path.startsWith("../") ? path : `./${path}`;
}

/** The subpath by which a package exports a file. Only packages that the project imports are sure to be installed. */
function publicSpecifier(fileName: string, imports: Import[]): string | undefined {
  for (let folder = posix.dirname(fileName); folder !== posix.dirname(folder); folder = posix.dirname(folder)) {
    const manifest = `${folder}/package.json`;
    const { name, exports } = existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8").trim()) : ({} as never);
    if (!name) continue;
    if (!imports.some(({ specifier }) => `${specifier}/`.startsWith(`${name}/`))) return undefined;
    const stem = `./${posix.relative(folder, fileName)}`.replace(SOURCE_EXTENSION, "");
    const targetsOf = (entry: unknown): string[] =>
      typeof entry === "string" ? [entry] : Object.values(entry ?? {}).flatMap(targetsOf);
    const subpaths = Object.entries(exports ?? {}).filter(([subpath]) => subpath.startsWith("."));
    const [subpath] = subpaths
      .sort(([a], [b]) => Number(a.includes("*")) - Number(b.includes("*")))
      .flatMap(([subpath, entry]) => targetsOf(entry).flatMap((target) => subpathTo(stem, subpath, target) ?? []));
    const isHidden = (path: string): boolean =>
      subpaths.some(([pattern, entry]) => entry === null && (pattern === path || starOf(pattern, path) !== undefined));
    return subpath && !isHidden(subpath) ? name + subpath.slice(1) : undefined;
  }
  return undefined;
}

/** The subpath that leads to a file by one entry of `exports`, which may be a pattern such as `"./*": "./dist/*.js"`. */
function subpathTo(stem: string, subpath: string, target: string): string | undefined {
  if (!subpath.includes("*")) return target.replace(SOURCE_EXTENSION, "") === stem ? subpath : undefined;
  const extension = SOURCE_EXTENSION.exec(target)?.[0];
  const star = extension && starOf(target, stem + extension);
  return star ? subpath.replace("*", () => star) : undefined;
}

/** What the `*` of a pattern stands for in a path. */
function starOf(pattern: string, path: string): string | undefined {
  const [start = "", end] = pattern.split("*");
  const fits = end !== undefined && path.startsWith(start) && path.endsWith(end);
  return fits ? path.slice(start.length, path.length - end.length) : undefined;
}

/** A name in a module's scope. An import is made again, as the compiler drops one that only a comment uses. */
export function referenceInScope(compiler: Compiler, name: string, declaration: ts.Node): Reference {
  let statement = declaration;
  while (statement.parent && !is(compiler, statement.parent, "SourceFile")) statement = statement.parent;
  if (is(compiler, statement, "ImportEqualsDeclaration")) return aliasReference(compiler, statement);
  if (!is(compiler, statement, "ImportDeclaration")) return { path: [name] };
  const specifier = (statement.moduleSpecifier as ts.StringLiteral).text;
  const written = /\b(?:with|assert)\s*\{\s*type\s*:\s*["'](\w+)["']/.exec(
    statement.getSourceFile().text.slice(statement.moduleSpecifier.end, statement.end),
  );
  const from = { specifier, ...(written?.[1] && { attributes: { type: written[1] } }) };
  if (is(compiler, declaration, "ImportSpecifier"))
    return { from, path: [(declaration.propertyName ?? declaration.name).text] };
  return { from, path: is(compiler, declaration, "NamespaceImport") ? [] : ["default"] };
}

/** `import name = require("module")`, or `import name = Some.path`. */
function aliasReference(compiler: Compiler, { name, moduleReference }: ts.ImportEqualsDeclaration): Reference {
  if (is(compiler, moduleReference, "ExternalModuleReference")) {
    const target = firstDeclaration(compiler, symbolAt(compiler, name));
    const isWholeModule =
      is(compiler, target, "SourceFile") ||
      (is(compiler, target, "ModuleDeclaration") && is(compiler, target.name, "StringLiteral"));
    // What a module gives with `export =` is the default of its namespace.
    const { text: specifier } = moduleReference.expression as ts.StringLiteral;
    return { from: { specifier }, path: isWholeModule ? [] : ["default"] };
  }
  const steps: string[] = [];
  let root = moduleReference;
  for (; is(compiler, root, "QualifiedName"); root = root.left) steps.unshift(root.right.text);
  const declaration = firstDeclaration(compiler, compiler.checker.getSymbolAtLocation(root));
  const start = declaration ? referenceInScope(compiler, root.text, declaration) : { path: [root.text] };
  return { ...start, path: [...start.path, ...steps] };
}
