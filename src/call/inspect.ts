import { NEUTRAL } from "../codec/encode/encode.js";
import type { Message } from "../core/messages.js";
import type { AnyFunction } from "../core/types.js";
import { type FunctionSchema, serializeReply, toFunctionSchema } from "../function-schema/function-schema.js";
import { Prompt } from "../prompt/prompt.js";
import { combineTools, type Tool } from "../tools/tool.js";
import type { OutputOf } from "./case.js";
import { leavesOf } from "./compose.js";
import { renderTurns } from "./examples.js";
import { boundTo } from "./job-for.js";
import { outputFor } from "./output.js";
import { withInstruction, writeExamples } from "./request.js";
import { type Stub, stubOf } from "./stub.js";

export interface Inspection<Args extends unknown[], T> {
  name: string;
  description?: string;
  output: FunctionSchema<T>;
  /** The output for these arguments, which differs only where the type has a `OneOf`, a `Quote` or a type parameter. */
  outputFor(...args: Args): FunctionSchema<T>;
  tools: readonly Tool[];
  /** The messages of a call, without making it. They lack examples that are picked asynchronously. */
  render(...args: Args): Message[];
}

export function inspect<Args extends unknown[], R>(stub: (...args: Args) => R): Inspection<Args, OutputOf<R>> {
  const found = stubOf(stub as unknown as AnyFunction);
  const { definition } = found;
  // The prompt and the tools of a composed stub are those of its first part.
  const { definition: first, configured } = leavesOf(found)[0] as Stub;
  const { name, description, output } = definition;
  const render = (...args: Args): Message[] => {
    const bound = boundTo(first, args);
    const serialize = (value: unknown): string => serializeReply(bound.output, value, NEUTRAL);
    const { turns } = renderTurns(bound, args, new Prompt(NEUTRAL), configured?.examples ?? bound.examples?.());
    const messages = writeExamples(turns, first.answer === "value" ? serialize : undefined);
    return configured?.instructions ? withInstruction(messages, configured.instructions) : messages;
  };
  return {
    name,
    ...(description !== undefined && { description }),
    output: toFunctionSchema(output),
    outputFor: (...args) => toFunctionSchema(outputFor(boundTo(definition, args), args)),
    tools: combineTools(definition.tools?.() ?? [], configured?.tools),
    render,
  };
}
