// Calls of schemaOf and tool, which are compiled in place.
import type ts from "typescript";
import type { CallPlan } from "../plan/plan.js";
import { callsOf } from "./intrinsics.js";
import { firstDeclaration, isSymbol, symbolAt } from "./queries.js";
import type { FileContext } from "./stubs/context.js";
import { readTool } from "./stubs/tools.js";
import { is, spanOf } from "./syntax.js";
import { verify } from "./types/invalid.js";

export function compiledCalls(
  { compiler }: FileContext,
  file: ts.SourceFile,
): [ts.CallExpression, typeof readSchemaOf][] {
  return [
    ...callsOf(compiler, file, "schemaOf").map((call): [ts.CallExpression, typeof readSchemaOf] => [
      call,
      readSchemaOf,
    ]),
    ...callsOf(compiler, file, "tool").map((call): [ts.CallExpression, typeof readSchemaOf] => [call, readToolCall]),
  ];
}

function placeOf(call: ts.CallExpression): Pick<CallPlan, "span" | "insertAt" | "needsComma"> {
  const last = call.arguments.at(-1);
  return { span: spanOf(call), insertAt: last?.end ?? call.end - 1, needsComma: last !== undefined };
}

function readSchemaOf({ compiler, types, report }: FileContext, call: ts.CallExpression): CallPlan | undefined {
  const [node] = call.typeArguments ?? [];
  if (!node) return void report("any-type", spanOf(call), "schemaOf needs its type. Write schemaOf<T>().");
  const shape = types.complete(node, node, (site) => types.read(compiler.checker.getTypeFromTypeNode(node), site));
  verify(shape, { direction: "read", root: "$", span: spanOf(node) }, report);
  return { ...placeOf(call), kind: "schemaOf", shape };
}

function readToolCall(context: FileContext, call: ts.CallExpression): CallPlan | undefined {
  const { compiler, report } = context;
  const [argument] = call.arguments;
  const span = spanOf(argument ?? call);
  const refuse = (message: string): undefined => void report("bad-tool", span, message);
  const name = is(compiler, argument, "PropertyAccessExpression", "FunctionExpression") ? argument.name : argument;
  if (!argument || !is(compiler, name, "Identifier")) {
    return refuse("A tool takes its name from its function. Declare the function, and pass it by name.");
  }
  const symbol = symbolAt(compiler, name);
  const declaration = firstDeclaration(compiler, symbol);
  const initializer = is(compiler, declaration, "PropertyAssignment", "PropertyDeclaration") && declaration.initializer;
  const assigned = initializer && is(compiler, initializer, "FunctionExpression") ? initializer : undefined;
  const body = (assigned ?? (declaration as ts.MethodDeclaration | undefined))?.body;
  const needsThis = !body || /\bthis\b/.test(body.getSourceFile().text.slice(body.pos, body.end));
  if ((assigned || isSymbol(compiler, symbol, "Method")) && needsThis) {
    return refuse(`The method ${name.text} would lose its object. Wrap it in a function, and pass that.`);
  }
  const tool = readTool(context, {
    name: name.text,
    type: compiler.checker.getTypeAtLocation(argument),
    declaration,
    span,
  });
  return tool && { ...placeOf(call), kind: "tool", tool };
}
