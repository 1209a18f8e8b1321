// What a stub's return type asks for.
import type ts from "typescript";
import { bare } from "../../plan/graph.js";
import type { StubPlan } from "../../plan/plan.js";
import type { Shape } from "../../plan/shape.js";
import type { Compiler } from "../compiler.js";
import { ancestorsOf, builtInName, isAbsence, isType, markerOf, show, unionMembers } from "../queries.js";
import { spanOf } from "../syntax.js";
import { verify } from "../types/invalid.js";
import { innerSite } from "../types/site.js";
import { reportStrayTag } from "../types/stray-tags.js";
import { readMembers } from "../types/unions.js";
import type { FileContext } from "./context.js";

export interface Result extends Pick<StubPlan, "answer" | "calls" | "stream" | "output"> {
  /** What the promise gives, or the stream's item. */
  type: ts.Type;
  /** The members of `type` that are the model's answer. */
  answers: readonly ts.Type[];
  /** The kinds of `ToolCall` in it. */
  callTypes: readonly ts.Type[];
}

const TEXT: Shape = { kind: "string" };

export function readResult(context: FileContext, stub: ts.FunctionDeclaration, returned: ts.Type): Result | undefined {
  const { compiler, types, report } = context;
  const span = spanOf(stub.type ?? stub.name ?? stub);
  const refuse = (message: string): undefined => void report("bad-return-type", span, message);
  const isText = (type: ts.Type): boolean => markerOf(compiler, type, "declaim.textStream") !== undefined;
  const isCall = (type: ts.Type): boolean => markerOf(compiler, type, "declaim.toolCall") !== undefined;
  if (isText(returned))
    return { answer: "text", stream: "textStream", output: TEXT, type: returned, answers: [], callTypes: [] };

  const container = containerOf(compiler, returned);
  const [type] = compiler.typeArgumentsOf(returned);
  if (!container || !type) {
    const inner = stub.type && !isType(compiler, returned, "Any") ? show(compiler, returned) : "T";
    const given = stub.type ? `returns ${show(compiler, returned)}` : "has no return type";
    return refuse(
      `This stub ${given}, but a model answers later. Write Promise<${inner}>, AsyncIterable<T> or TextStream.`,
    );
  }
  const members = unionMembers(compiler, type);
  const itemsOf = (member: ts.Type): readonly ts.Type[] =>
    compiler.checker.isArrayType(member)
      ? compiler.typeArgumentsOf(member).flatMap((item) => unionMembers(compiler, item))
      : [];
  const single = members.filter(isCall);
  const lists = members.filter((member) => itemsOf(member).some(isCall));
  const answers = members.filter((member) => !single.includes(member) && !lists.includes(member));
  const callTypes = [...single, ...lists.flatMap(itemsOf)];
  if (!callTypes.every(isCall)) return refuse("A list holds tool calls or values, not both. Write ToolCall[] | T.");
  const common = { type, answers, callTypes };

  if (container === "stream" && (callTypes.length > 0 || members.some(isText))) {
    if (lists.length > 0 || !answers.every(isText)) {
      return refuse("A stream gives values, or text and tool calls. Write AsyncIterable<TextStream | ToolCall>.");
    }
    const calls = single.length > 0 ? "many" : undefined;
    return { ...common, answer: answers.length > 0 ? "text" : "none", calls, stream: "partStream", output: TEXT };
  }
  if (members.some(isText)) return refuse("A TextStream needs no promise. Write TextStream as the return type.");
  const calls = single.length > 0 ? (lists.length > 0 ? "either" : "one") : lists.length > 0 ? "many" : undefined;
  if (answers.length === 0) return { ...common, answer: "none", calls, output: TEXT };
  if (answers.every((member) => isAbsence(compiler, member))) {
    return refuse(`${show(compiler, type)} leaves the model nothing to give. Write string for its text.`);
  }
  const shape = types.complete(stub.type, stub.type, (site) => {
    const inner = innerSite(compiler, site, 0);
    return calls ? readMembers(types, answers, inner) : types.read(type, inner);
  });
  if (stub.type) reportStrayTag(compiler, stub.type, span, report);
  const output: Shape = container === "stream" ? { kind: "array", item: shape } : shape;
  verify(output, { direction: "read", root: "$", span, allowsOneOf: true }, report);
  if (container === "stream") return { ...common, answer: "value", stream: "itemStream", output };
  return { ...common, answer: isPlainText(shape) ? "text" : "value", calls, output };
}

/** A string with a constraint is a value, as it has a schema to meet. */
function isPlainText(shape: Shape): boolean {
  return shape.kind === "named" ? isPlainText(shape.target) : shape === bare(shape) && shape.kind === "string";
}

function containerOf(compiler: Compiler, type: ts.Type): "promise" | "stream" | undefined {
  const name = builtInName(compiler, type);
  if (name === "Promise" || name === "PromiseLike") return "promise";
  const isItemStream =
    compiler.symbolOf(type)?.name === "ItemStream" &&
    ancestorsOf(compiler, type).some((ancestor) => builtInName(compiler, ancestor) === "AsyncIterable");
  return name === "AsyncIterable" || isItemStream ? "stream" : undefined;
}
