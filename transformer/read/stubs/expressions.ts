// What a placeholder or the head of a block stands for: a path, or a call of a function of the module.

import type ts from "typescript";
import { type Expression, isPath, spanOfWord, type Word } from "../../plan/template.js";
import type { Compiler } from "../compiler.js";
import { callSignatures, isAbsence, isList, isType, show, unionMembers } from "../queries.js";
import type { NameContext } from "./context.js";
import { propertyAt } from "./narrowing.js";
import { type Parameter, parameterAt, parametersOf } from "./parameters.js";
import { type BlockScope, type Lookup, membersOf, type Resolved, showType } from "./scope.js";

type Place = Lookup & { within: BlockScope };

export function resolveExpression(context: NameContext, expression: Expression, place: Place): Resolved | undefined {
  const { path, args } = expression;
  return args ? resolveCall(context, expression, args, place) : context.scope.resolve(path, place);
}

function resolveCall(context: NameContext, call: Expression, args: Word[], place: Place): Resolved | undefined {
  const { compiler, scope, report } = context;
  const name = call.path.written;
  const refuse = (message: string, span = place.span): undefined => void report("bad-call", span, message);
  const callee = scope.resolve(call.path, place);
  const code = args.find((argument) => !isPath(argument) || /^(true|false|null|undefined)$/.test(argument.written));
  const given = code ? [] : args.flatMap((argument) => scope.resolve(argument, place) ?? []);
  if (!callee) return undefined;
  if (scope.kindOf(call.path, place.within) !== "module") {
    return refuse(`${name} is not a function of the module. Declare one that makes this call, and pass it the value.`);
  }
  const signatures = callSignatures(compiler, callee.type);
  if (signatures.length === 0) {
    return refuse(`${name} is a ${showType(compiler, callee)}, not a function. For text, write \\{.`);
  }
  if (code) {
    const advice = "Put it in a constant of the module, or move the logic into the function.";
    return refuse(`An argument is a name or a path, and ${code.written} is neither. ${advice}`, spanOfWord(code));
  }
  if (given.length < args.length) return undefined;
  const mismatches = signatures.map((signature) => mismatchOf(compiler, name, signature, given));
  const signature = signatures[mismatches.indexOf(undefined)];
  if (!signature) {
    const { message, index } = (mismatches.find((one) => one?.index !== undefined) ?? mismatches[0]) as Mismatch;
    return refuse(message, index === undefined ? place.span : spanOfWord(args[index] as Word));
  }
  const type = compiler.checker.getReturnTypeOfSignature(signature);
  const members = unionMembers(compiler, type);
  if (members.some((member) => isPromise(compiler, member))) {
    return refuse(
      `${name} returns a promise, but a prompt cannot wait. Await it first, and pass the result to the stub.`,
    );
  }
  if (members.every((member) => isAbsence(compiler, member)))
    return refuse(`${name} returns nothing. Return the text.`);
  const { declaration } = compiler.signatureParts(signature);
  const root = { callee: callee.value, args: given.map(({ value }) => value) };
  return { value: { written: call.written, root, path: [] }, type, declaration, node: declaration?.type };
}

export function isPromise(compiler: Compiler, type: ts.Type): boolean {
  const then = isType(compiler, type, "Object", "Intersection") ? propertyAt(compiler, type, "then") : undefined;
  return then?.symbol !== undefined && callSignatures(compiler, then.type).length > 0;
}

interface Mismatch {
  message: string;
  /** The argument at fault, unless it is their number. */
  index?: number;
}

function mismatchOf(
  compiler: Compiler,
  name: string,
  signature: ts.Signature,
  given: Resolved[],
): Mismatch | undefined {
  const { parameters: symbols, isGeneric } = compiler.signatureParts(signature);
  const parameters = parametersOf(compiler, symbols);
  const least = parameters.findLastIndex(({ isOptional }) => !isOptional) + 1;
  const most = parameters.some(({ isRest }) => isRest) ? Number.POSITIVE_INFINITY : parameters.length;
  if (given.length < least || given.length > most) {
    const amount = least === most ? `${least}` : given.length < least ? `at least ${least}` : `at most ${most}`;
    return {
      message: `${name} takes ${amount} argument${/\b1$/.test(amount) ? "" : "s"}, but is given ${given.length}.`,
    };
  }
  for (const [index, argument] of given.entries()) {
    const { type, isOptional, isRest } = parameterAt(parameters, index) as Parameter;
    const takesUndefined =
      (isOptional && !isRest) ||
      unionMembers(compiler, type).some((one) => isAbsence(compiler, one) || isType(compiler, one, "Any", "Unknown"));
    const misfits = membersOf(compiler, argument).filter((member) =>
      isAbsence(compiler, member) && takesUndefined ? false : !fits(compiler, member, type),
    );
    if (misfits.length === 0 && (takesUndefined || !argument.mayBeAbsent)) continue;
    const { written } = argument.value;
    const isJustMissing = misfits.every((one) => isAbsence(compiler, one) || isType(compiler, one, "Null"));
    const wanted = `${name} takes a ${show(compiler, type)} here`;
    const generic = isGeneric ? ` As ${name} is generic, it may need a wrapper with concrete types.` : "";
    const message = isJustMissing
      ? `${wanted}, but ${written} may be missing. Put the call inside {#if ${written}}.`
      : `${wanted}, but ${written} is a ${showType(compiler, argument)}.${generic}`;
    return { message, index };
  }
  return undefined;
}

/** The checker infers no type arguments for us, so `T` and a list of `T` stand for whatever meets the constraint. */
function fits(compiler: Compiler, given: ts.Type, wanted: ts.Type): boolean {
  const { checker } = compiler;
  if (checker.isTypeAssignableTo(given, wanted)) return true;
  return unionMembers(compiler, wanted).some((member) => {
    if (isType(compiler, member, "TypeParameter"))
      return checker.isTypeAssignableTo(given, checker.getApparentType(member));
    const [item] = checker.isArrayType(member) ? compiler.typeArgumentsOf(member) : [];
    if (!item || !isType(compiler, item, "TypeParameter")) return false;
    return isList(compiler, given) && compiler.typeArgumentsOf(given).every((one) => fits(compiler, one, item));
  });
}
