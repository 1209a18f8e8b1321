// A function's parameters, as the arguments of a call meet them.
import type ts from "typescript";
import type { Compiler } from "../compiler.js";
import { firstDeclaration } from "../queries.js";
import { itemTypesOf } from "./narrowing.js";

export interface Parameter {
  /** Of one argument, also for a rest parameter. */
  type: ts.Type;
  isOptional: boolean;
  isRest: boolean;
}

/** A rest parameter that is a tuple counts as one parameter for each element. */
export function parametersOf(compiler: Compiler, symbols: readonly ts.Symbol[]): Parameter[] {
  const { Required, Variable } = compiler.enums.ElementFlags;
  return symbols.flatMap((symbol): Parameter[] => {
    const declaration = firstDeclaration(compiler, symbol) as ts.ParameterDeclaration | undefined;
    const type = compiler.checker.getTypeOfSymbol(symbol);
    if (!declaration?.dotDotDotToken)
      return [{ type, isOptional: Boolean(declaration?.questionToken ?? declaration?.initializer), isRest: false }];
    const { elementFlags } = compiler.targetOf(type) as Partial<ts.TupleType>;
    return (itemTypesOf(compiler, type) ?? [type]).map((item, index) => {
      const flags = elementFlags?.[index] ?? Variable;
      return { type: item, isOptional: !(flags & Required), isRest: Boolean(flags & Variable) };
    });
  });
}

export function parameterAt(parameters: Parameter[], index: number): Parameter | undefined {
  return parameters[index] ?? parameters.find(({ isRest }) => isRest);
}
