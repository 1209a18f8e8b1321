// Calls of schemaOf, tool and Temporal's activities and proxyStubs, which are compiled in place.
import type ts from "typescript";
import type { CallPlan } from "../plan/plan.js";
import type { Shape } from "../plan/shape.js";
import { usesOf } from "./intrinsics.js";
import type { FileContext } from "./stubs/context.js";
import { readToolCall } from "./stubs/tool-call.js";
import { spanOf } from "./syntax.js";
import { readActivities, readProxyStubs } from "./temporal.js";
import { verify } from "./types/invalid.js";
import { reportStrayTag } from "./types/stray-tags.js";

type CallReader = (context: FileContext, call: ts.CallExpression) => CallPlan | undefined;

export function compiledCalls(
  { compiler, report }: FileContext,
  file: ts.SourceFile,
): [ts.CallExpression, CallReader][] {
  const readers = [
    ["schemaOf", withContract(readSchemaOf)],
    ["tool", readToolCall],
    ["activities", withContract(readActivities)],
    ["proxyStubs", withContract(readProxyStubs)],
  ] as const;
  return readers.flatMap(([intrinsic, read]) => {
    const { calls, passed } = usesOf(compiler, file, intrinsic);
    const message = `${intrinsic} is compiled where it is called, so as a callback it throws. Call it once for each use.`;
    for (const node of passed) report("passed-as-value", spanOf(node), message);
    return calls.map((call): [ts.CallExpression, CallReader] => [call, read]);
  });
}

/** A call that gets the contract of one shape as its last argument. */
function withContract(read: (context: FileContext, call: ts.CallExpression) => Shape | undefined): CallReader {
  return (context, call) => {
    const shape = read(context, call);
    const last = call.arguments.at(-1);
    const place = { span: spanOf(call), insertAt: last?.end ?? call.end - 1, needsComma: last !== undefined };
    return shape && { ...place, kind: "schemaOf", shape };
  };
}

function readSchemaOf({ compiler, types, report }: FileContext, call: ts.CallExpression): Shape | undefined {
  const [node] = call.typeArguments ?? [];
  if (!node) return void report("any-type", spanOf(call), "schemaOf needs its type. Write schemaOf<T>().");
  const shape = types.complete(node, node, (site) => types.read(compiler.checker.getTypeFromTypeNode(node), site));
  reportStrayTag(compiler, node, spanOf(node), report);
  // The schema of a stub's result can write a value, and read a response that a server has checked.
  verify(shape, { direction: "read", root: "$", span: spanOf(node), allowsOneOf: true }, report);
  return shape;
}
