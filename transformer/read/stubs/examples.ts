// The tag @examples: a list of cases, or a function that picks some.

import type ts from "typescript";
import type { Value } from "../../plan/plan.js";
import type { Compiler } from "../compiler.js";
import {
  awaitedResult,
  callSignatures,
  isAbsence,
  isList,
  isType,
  propertyType,
  show,
  unionMembers,
} from "../queries.js";
import type { StubContext } from "./context.js";
import { isExample } from "./messages.js";
import { type Parameter, parameterAt, parametersOf } from "./parameters.js";
import type { Result } from "./result.js";
import { type Section, solePath, spanOfValue } from "./sections.js";

export function readExamples(
  { compiler, scope, report }: StubContext,
  section: Section,
  result: Result | undefined,
  parameters: readonly ts.Symbol[],
): Value | undefined {
  const span = spanOfValue(section);
  const path = solePath(section);
  const found = path && scope.resolve(path, { span, within: "module" });
  if (!found || !result) return undefined;
  const refuse = (why: string): undefined =>
    void report(
      "bad-example",
      span,
      `{${path.written}} ${why}. Give the cases the type CaseOf<typeof ${scope.stubName}>[].`,
    );
  if (result.answer === "none" || result.stream === "partStream")
    return void report("bad-example", span, "An example shows a value or text, which this stub does not return.");

  const [picker] = callSignatures(compiler, found.type);
  const lists = unionMembers(compiler, picker ? awaitedResult(compiler, picker) : found.type);
  const returned = picker && compiler.checker.getReturnTypeOfSignature(picker);
  if (!lists.every((list) => isList(compiler, list)))
    return refuse(`${picker ? "returns" : "is"} a ${show(compiler, returned ?? found.type)}, not a list of cases`);
  if (picker && !takesArguments(compiler, picker, parameters))
    return refuse("is called with the stub's arguments, which do not fit its parameters");

  const items = lists.flatMap((list) => compiler.typeArgumentsOf(list)).flatMap((one) => unionMembers(compiler, one));
  for (const item of items.filter((one) => !isType(compiler, one, "Never"))) {
    const [args, expected] = ["args", "expected"].map((name) => propertyType(compiler, item, name));
    if (!args || !expected) return refuse(`holds a ${show(compiler, item)}, which lacks args or expected`);
    if (!argumentsFit(compiler, args, parameters))
      return refuse(`has args of the type ${show(compiler, args)}, which do not fit the stub's parameters`);
    const fits =
      result.stream === "textStream" ? isType(compiler, expected, "StringLike") : isExample(compiler, expected, result);
    if (!fits) return refuse(`expects a ${show(compiler, expected)}, which the stub does not return`);
  }
  return found.value;
}

function argumentsFit(compiler: Compiler, args: ts.Type, symbols: readonly ts.Symbol[]): boolean {
  const { checker } = compiler;
  if (!isList(compiler, args)) return false;
  const parameters = parametersOf(compiler, symbols);
  const given = compiler.typeArgumentsOf(args);
  const fits = (type: ts.Type, parameter: Parameter | undefined): boolean =>
    parameter !== undefined &&
    unionMembers(compiler, type).every(
      (one) => checker.isTypeAssignableTo(one, parameter.type) || (parameter.isOptional && isAbsence(compiler, one)),
    );
  const least = parameters.findLastIndex(({ isOptional }) => !isOptional) + 1;
  // With no annotation, `["a"]` is a `string[]`, which says nothing of its length.
  if (!checker.isTupleType(args)) return least <= 1 && fits(given[0] as ts.Type, parameters[0]);
  return given.length >= least && given.every((type, index) => fits(type, parameterAt(parameters, index)));
}

function takesArguments(compiler: Compiler, picker: ts.Signature, symbols: readonly ts.Symbol[]): boolean {
  const { parameters, isGeneric } = compiler.signatureParts(picker);
  const given = parametersOf(compiler, symbols);
  return (
    isGeneric ||
    parametersOf(compiler, parameters).every(({ type, isOptional }, index) => {
      const argument = parameterAt(given, index);
      return argument ? compiler.checker.isTypeAssignableTo(argument.type, type) : isOptional;
    })
  );
}
