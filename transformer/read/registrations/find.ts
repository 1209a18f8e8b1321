import type ts from "typescript";
import type { Diagnostic, Problem } from "../../plan/diagnostics.js";
import type { RegistrationInfo } from "../../plan/shape.js";
import type { Compiler } from "../compiler.js";
import { expressionBehind } from "../constant.js";
import { callsOf } from "../intrinsics.js";
import { callSignatures, firstDeclaration, followAlias, isSymbol, markerOf, show } from "../queries.js";
import { is, spanOf } from "../syntax.js";
import { literalsInDeclarations, literalsInSource } from "./literals.js";
import { registrableParts, sameParts } from "./match.js";

export interface Registration {
  info: RegistrationInfo;
  /** The exported value; absent if it is not exported. */
  symbol?: ts.Symbol;
  /** Its name in its `.d.ts`. */
  declaredName: string;
  /** The `registerType` call or, where there is none, the declaration. */
  node: ts.Node;
  type: ts.Type;
  /** `type` without its tags. Empty if it cannot be registered. */
  parts: readonly ts.Type[];
  wire: ts.Type;
  wireNode?: ts.TypeNode;
  isOwn: boolean;
  problems: Problem[];
}

/** Every registration in the program, in a fixed order. */
export function findRegistrations(compiler: Compiler): Registration[] {
  const files = compiler
    .fileNames()
    .filter((name) => compiler.originOf(name) !== "lib" && /registerType|TypeCodec/.test(compiler.textOf(name)));
  const found = files.sort().flatMap((name) => registrationsIn(compiler, compiler.sourceFile(name)));
  const own = found.filter(({ isOwn, parts }) => isOwn && parts.length > 0);
  for (const [index, registration] of own.entries()) {
    const earlier = own.slice(0, index).find((other) => sameParts(compiler, other.parts, registration.parts));
    if (earlier) registration.problems.push(duplicateProblem(earlier, registration));
  }
  return found;
}

export function duplicateProblem(first: Registration, second: Registration): Problem {
  const place = ({ info }: Registration): string => `"${info.name}" in ${info.file}`;
  const advice = first.isOwn ? "Keep one." : "Register it in the project, which then wins.";
  const message = `${second.info.typeName} is registered twice: as ${place(first)}, and as ${place(second)}. ${advice}`;
  return { name: "duplicate-registration", message };
}

export function diagnosticsOf({ problems, info, node }: Registration): Diagnostic[] {
  const span = spanOf((node as ts.CallExpression).expression ?? node);
  return problems.map((problem) => ({ ...problem, fileName: info.file, span }));
}

function registrationsIn(compiler: Compiler, file: ts.SourceFile): Registration[] {
  const { checker } = compiler;
  const calls = new Set(file.isDeclarationFile ? [] : callsOf(compiler, file, "registerType"));
  const module = checker.getSymbolAtLocation(file);
  const exported = new Set((module ? checker.getExportsOfModule(module) : []).map((one) => followAlias(compiler, one)));
  const found: Registration[] = [];
  for (const symbol of exported) {
    if (!isSymbol(compiler, symbol, "Variable", "Function", "Property")) continue;
    const declaration = compiler
      .declarationsOf(symbol)
      .find((node) => !is(compiler, node, "TypeAliasDeclaration", "InterfaceDeclaration"));
    if (declaration?.getSourceFile() !== file) continue;
    const call = [...calls].find(({ pos, end }) => declaration.pos <= pos && end <= declaration.end);
    if (!call && !file.isDeclarationFile && !isMadeHere(compiler, declaration)) continue;
    const type = checker.getTypeOfSymbol(symbol);
    const factory = factoryResult(compiler, type);
    const registration = describe(compiler, factory ?? type, call ?? declaration, symbol, factory !== undefined);
    if (registration) found.push(registration);
    if (registration && call) calls.delete(call);
  }
  for (const call of calls) {
    const registration = describe(compiler, checker.getTypeAtLocation(call), call, undefined, false);
    const message =
      `The registration of ${registration?.info.typeName} is not exported, so no stub can use it. ` +
      "Write export const name = registerType<…>(…) at the top level, with no wider type annotation.";
    registration?.problems.unshift({ name: "unexported-registration", message });
    if (registration) found.push(registration);
  }
  return found.sort((a, b) => a.node.pos - b.node.pos);
}

/** Another name for a registration is not a second one. */
function isMadeHere(compiler: Compiler, declaration: ts.Node): boolean {
  const value = expressionBehind(compiler, declaration);
  const isWithin =
    value.getSourceFile() === declaration.getSourceFile() &&
    declaration.pos <= value.pos &&
    value.end <= declaration.end;
  return isWithin && is(compiler, value, "ObjectLiteralExpression", "CallExpression");
}

/** What a generic function with no parameters returns. */
function factoryResult(compiler: Compiler, type: ts.Type): ts.Type | undefined {
  const [signature] = callSignatures(compiler, type);
  const parts = signature && compiler.signatureParts(signature);
  return signature && parts?.isGeneric && !parts.parameters[0]
    ? compiler.checker.getReturnTypeOfSignature(signature)
    : undefined;
}

function describe(
  compiler: Compiler,
  codec: ts.Type,
  node: ts.Node,
  symbol: ts.Symbol | undefined,
  isFactory: boolean,
): Registration | undefined {
  const marker = markerOf(compiler, codec, "declaim.codec");
  const [type, wire] = marker ? compiler.typeArgumentsOf(marker) : [];
  if (!type || !wire) return undefined;
  const file = node.getSourceFile().fileName;
  const declared = (firstDeclaration(compiler, symbol) as ts.NamedDeclaration | undefined)?.name;
  const declaredName = is(compiler, declared, "Identifier") ? declared.text : "_default";
  const isCall = is(compiler, node, "CallExpression");
  const { literals, problems } = node.getSourceFile().isDeclarationFile
    ? literalsInDeclarations(compiler, node, declaredName)
    : literalsInSource(compiler, isCall ? node.arguments[0] : node);
  const typeName = show(compiler, type);
  const parts = registrableParts(compiler, type, isFactory);
  if (typeof parts === "string") {
    problems.push({ name: "unregistrable-type", message: `${typeName} cannot be registered: ${parts}` });
  }
  const annotation = (node as ts.VariableDeclaration).type as ts.TypeReferenceNode | undefined;
  return {
    info: { ...literals, file, typeName, isFactory },
    symbol,
    declaredName,
    node,
    type,
    parts: typeof parts === "string" ? [] : parts,
    wire,
    wireNode: (isCall ? node : annotation)?.typeArguments?.[1],
    isOwn: compiler.originOf(file) === "project" && !node.getSourceFile().isDeclarationFile,
    problems,
  };
}
