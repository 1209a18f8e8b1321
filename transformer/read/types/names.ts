import type ts from "typescript";
import type { Compiler } from "../compiler.js";
import { isType, originOfNode } from "../queries.js";
import { hasKind } from "../syntax.js";

/** The declaration that names and describes a type. Helpers such as `Partial` or a library's `Infer` do neither. */
export function ownDeclaration(compiler: Compiler, type: ts.Type): ts.NamedDeclaration | undefined {
  const alias = compiler.aliasOf(type);
  for (const symbol of [alias?.symbol, compiler.symbolOf(type)]) {
    const declaration = (symbol ? compiler.declarationsOf(symbol) : []).find((node) =>
      hasKind(compiler, node, "TypeAliasDeclaration", "InterfaceDeclaration", "ClassDeclaration", "EnumDeclaration"),
    );
    const origin = originOfNode(compiler, declaration);
    const isHelper = origin === "package" && symbol === alias?.symbol && alias?.typeArguments[0] !== undefined;
    const isPlatform = origin === "lib" || declaration?.getSourceFile().fileName.includes("/@types/node/");
    if (declaration && !isPlatform && !isHelper) return declaration;
  }
  return undefined;
}

/** A name such as `Page_User`, for `Page<User>`. */
export function nameOf(compiler: Compiler, type: ts.Type, depth = 2): string | undefined {
  const declaration = ownDeclaration(compiler, type);
  const name = (declaration?.name as ts.Identifier | undefined)?.text;
  if (name === undefined || depth === 0) return name;
  const isAlias = hasKind(compiler, declaration, "TypeAliasDeclaration");
  const given = isAlias ? (compiler.aliasOf(type)?.typeArguments ?? []) : compiler.typeArgumentsOf(type);
  const nameOfArgument = (argument: ts.Type): string | undefined =>
    isType(compiler, argument, "String", "Number", "Boolean", "BigInt")
      ? compiler.checker.typeToString(argument)
      : nameOf(compiler, argument, depth - 1);
  return [name, ...given.map(nameOfArgument)].filter(Boolean).join("_");
}
