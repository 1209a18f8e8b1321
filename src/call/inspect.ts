import { NEUTRAL } from "../codec/encode/encode.js";
import type { Message } from "../core/messages.js";
import type { AnyFunction } from "../core/types.js";
import { type FunctionSchema, serializeReply, toFunctionSchema } from "../function-schema/function-schema.js";
import { Prompt } from "../prompt/prompt.js";
import { combineTools, type Tool } from "../tools/tool.js";
import { type Case, renderTurns } from "./examples.js";
import { outputFor } from "./output.js";
import { withInstruction, writeExamples } from "./request.js";
import { boundTo, stubOf } from "./stub.js";

/** What the model writes for a stub that returns `R`. */
export type OutputOf<R> =
  R extends Promise<infer T>
    ? T
    : R extends { text(): Promise<string> }
      ? string
      : R extends AsyncIterable<infer Item>
        ? Item[]
        : never;

/** A case for one stub, as in `CaseOf<typeof extract>`. */
export type CaseOf<F extends AnyFunction> = Case<Parameters<F>, OutputOf<ReturnType<F>>>;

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
  const { definition, configured } = stubOf(stub as unknown as AnyFunction);
  const { name, description, output, answer } = definition;
  const render = (...args: Args): Message[] => {
    const bound = boundTo(definition, args);
    const serialize = (value: unknown): string => serializeReply(bound.output, value, NEUTRAL);
    const { turns } = renderTurns(bound, args, new Prompt(NEUTRAL), configured?.examples ?? bound.examples?.());
    const messages = writeExamples(turns, answer === "value" ? serialize : undefined);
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
