// Makes a tool, and gives it the code that runs tools.
import { checkCodeFormat } from "../codec/code-format.js";
import { ApprovalError, SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import { notCompiled } from "../function-schema/function-schema.js";
import { guardsOf, withApproval } from "../tools/guards.js";
import { combineTools, type Implementation, type Tool, type ToolDefinition, type ToolOptions } from "../tools/tool.js";
import { pauses, waitingCalls, withCalls } from "./pause.js";
import { append } from "./steps.js";
import { answerCalls, bindCheckedCall } from "./tool-calls.js";
import type { ToolRunner } from "./tool-use.js";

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

const RUNNER: ToolRunner = {
  offer({ name, hasTypedCalls }, own, { tools: added, guards = [] }, isDefault) {
    if (added && isDefault) {
      // Tags win over defaults, so a default that replaces a guarded tool can add to its guard, and never loosen it.
      const guarded = new Set(guardsOf(own).map(({ name }) => name));
      guards = [...guards, ...guardsOf(added)];
      added = added.map((tool) =>
        guarded.has(tool?.name) && tool["declaim.tool"] ? withApproval(tool, undefined) : tool,
      );
    }
    const all = combineTools(own, added, guards);
    const isExtra = (tool: Tool): boolean =>
      !tool["declaim.tool"].forProvider && !own.some(({ name }) => name === tool.name);
    const extra = hasTypedCalls && all.find(isExtra);
    if (!extra) return all;
    throw new SetupError(
      `The option tools adds ${extra.name}, which the ToolCall type of ${name} lacks. Name it there and in @tools.`,
    );
  },

  async run(calls, open, answering) {
    const waiting = await answerCalls(calls, open, answering);
    open.state = append(open.state, answering.results.splice(0).filter(Boolean));
    if (waiting.length === 0) return;
    const messages = withCalls(open.state.added, waiting);
    open.state = { ...open.state, added: messages };
    const error = new ApprovalError(waitingCalls(waiting));
    pauses.set(error, { depth: open.job.settings.callerUsages?.length ?? 0, messages });
    throw error;
  },

  bind: bindCheckedCall,
};
