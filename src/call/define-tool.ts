import { isBuiltIn } from "../core/built-ins.js";
import { messageOf, SerializeError, SetupError } from "../core/errors.js";
import type { ToolContext } from "../core/types.js";
import { contractOf, type FunctionSchema } from "../function-schema/function-schema.js";
import { standaloneContract } from "../function-schema/standalone.js";
import { isAttachment } from "../prompt/attachments.js";
import { liftAttachments, type WrittenResult, writeResult } from "../tools/result.js";
import type { Tool, ToolOptions } from "../tools/tool.js";
import { toTool } from "./make-tool.js";

export interface ToolSpecification<Input, Result, Context> extends ToolOptions<[Input, ToolContext<Context>]> {
  /** Up to 64 letters, digits, `_` and `-`, which is what providers take. */
  name: string;
  /** Default: that of `input`. */
  description?: string;
  input: FunctionSchema<Input>;
  /** The result is then checked and written by it. Without it, a result is written as JSON. */
  output?: FunctionSchema<Result>;
  run(input: Input, context: ToolContext<Context>): Result | Promise<Result>;
}

/** A tool that is known only at run time. For a function of the program, `tool(fn)` needs no schema. */
export function defineTool<Input, Result = unknown, Context = unknown>(
  specification: ToolSpecification<Input, Result, Context>,
): Tool {
  const { name, run, needsApproval } = specification;
  if (typeof name !== "string" || !/^[\w-]{1,64}$/.test(name))
    throw new SetupError(`A tool's name is up to 64 letters, digits, "_" and "-", so it cannot be "${name}".`);
  if (typeof run !== "function") throw new SetupError(`The tool ${name} needs a function, run.`);
  const input = standaloneContract(specification.input, `The input of the tool ${name}`);
  const output = specification.output && contractOf(specification.output, `The output of the tool ${name}`);
  return toTool({
    input: { ...input, name, description: specification.description ?? input.description },
    toArguments: (value, context) => [value, context],
    fn: run,
    owner: specification,
    needsApproval: needsApproval as ToolOptions["needsApproval"],
    ...(output
      ? { encodeResult: output.encode, output: () => output }
      : { toMessage: (result) => writeUntyped(result, name) }),
  });
}

function writeUntyped(result: unknown, name: string): WrittenResult {
  if (typeof result === "string" || result === undefined) return writeResult(result);
  try {
    return liftAttachments(result, isAttachment, withoutLoss);
  } catch (error) {
    throw new SerializeError([{ path: `$.${name}`, expected: "a JSON value", received: messageOf(error) }]);
  }
}

/** For what `JSON.stringify` would write as `{}` or `null`, or refuse. */
function withoutLoss(value: unknown): unknown {
  if (isBuiltIn(value, Map)) return [...value].map(([key, value]) => ({ key, value }));
  if (isBuiltIn(value, Set)) return [...value];
  if (isBuiltIn(value, Promise)) throw new Error("a promise that was not awaited");
  if (isBuiltIn(value, Error)) return String(value);
  return typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value)) ? String(value) : value;
}
