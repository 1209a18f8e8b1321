import { checkCodeFormat } from "../codec/code-format.js";
import { SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import { notCompiled } from "../function-schema/function-schema.js";
import type { Implementation, Tool, ToolDefinition, ToolOptions } from "../tools/tool.js";
import { RUNNER } from "./tool-runner.js";

type Generate = () => ToolDefinition;

const generatedOnce = new WeakMap<Generate, ToolDefinition>();

/**
 * A function as a tool, for `Chat` and `configure`. Compiled in place.
 * @declaim tool
 */
export function tool<F extends AnyFunction>(fn: F, options?: ToolOptions<Parameters<F>>): Tool;
export function tool(
  fn: AnyFunction,
  generated?: Generate | ToolOptions,
  owner?: unknown,
  options?: ToolOptions,
): Tool {
  if (typeof generated === "number")
    throw new SetupError("tool is compiled in place, so it cannot be a callback. Write [tool(a), tool(b)].");
  if (typeof generated !== "function") throw notCompiled("tool(fn)");
  const definition = generatedOnce.get(generated) ?? generated();
  checkCodeFormat(definition.input);
  generatedOnce.set(generated, definition);
  return toTool({ ...definition, fn, owner, needsApproval: options?.needsApproval });
}

export function toTool(implementation: Implementation): Tool {
  const { name, description, parameters } = implementation.input;
  const described = { name, ...(description !== undefined && { description }), parameters };
  return { ...described, "declaim.tool": implementation, "declaim.runner": RUNNER };
}
