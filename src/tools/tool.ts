import { checkCodeFormat } from "../codec/code-format.js";
import type { Contract } from "../codec/contract.js";
import type { WriteSettings } from "../codec/encode/encode.js";
import type { Encoder } from "../codec/encode/writer.js";
import { SetupError } from "../core/errors.js";
import type { JsonObject, JsonSchema } from "../core/json.js";
import type { AnyFunction, ToolContext } from "../core/types.js";
import { type BoundContract, notCompiled } from "../function-schema/function-schema.js";
import { applyGuards, type Guard, guardsOf } from "./guards.js";
import type { WrittenResult } from "./result.js";

/** What the build generates for a tool. Its fields are part of `CODE_FORMAT`. */
export interface ToolDefinition {
  /** The arguments as one object; its name and description are the tool's. */
  input: Contract;
  toArguments(input: JsonObject, context: ToolContext): unknown[];
  /** It has a `ToolContext` whose context cannot be `undefined`. */
  needsContext?: boolean;
  /** Absent if the function returns nothing. */
  encodeResult?: Encoder;
  /** The result's type holds an `Attachment`. */
  hasAttachments?: boolean;
  /** The schema of the result, for an MCP client. A tool that is only named in `@tools` has none. */
  output?(): Pick<BoundContract, "parameters" | "wrapped" | "source">;
}

export interface ToolOptions<Args extends unknown[] = never[]> {
  /**
   * The model's call then waits for the program to run or decline it. A function decides from the arguments. Default:
   * that of any other tool of the call with the same name or function.
   */
  needsApproval?: boolean | ((...args: Args) => boolean | Promise<boolean>);
}

interface Implementation extends ToolDefinition, ToolOptions {
  fn: AnyFunction;
  /** The `this` of a method. */
  owner?: unknown;
  /** Writes the result of a tool that has no declared type for it. */
  toMessage?(result: unknown, settings: WriteSettings): WrittenResult;
}

export interface Tool {
  readonly name: string;
  readonly description?: string;
  readonly parameters: JsonSchema;
  /** Not public: how declaim calls the function. */
  readonly "declaim.tool": Implementation;
}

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
  return { name, ...(description !== undefined && { description }), parameters, "declaim.tool": implementation };
}

/** A stub's tools and the `tools` option. An option replaces a tool of the same name, but not its guard. */
export function combineTools(
  own: readonly Tool[],
  added: readonly Tool[] = [],
  others: readonly Guard[] = [],
): readonly Tool[] {
  if (own.length + added.length === 0) return own;
  const names = new Set<string>();
  for (const given of added) {
    if (!given?.["declaim.tool"]) throw new SetupError("The option tools takes tools: wrap each function in tool(fn).");
    if (names.has(given.name)) throw new SetupError(`Two tools are named "${given.name}".`);
    names.add(given.name);
  }
  const guards = [...others, ...guardsOf(own), ...guardsOf(added)];
  // There may be a thousand tools, and few that share a name or a function with a guard.
  const guarded = new Set(guards.flatMap(({ name, fn }) => [name, fn]));
  return [...own.filter(({ name }) => !names.has(name)), ...added].map((tool) =>
    guarded.has(tool.name) || guarded.has(tool["declaim.tool"].fn) ? applyGuards(tool, guards) : tool,
  );
}
