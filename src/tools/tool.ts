import type { Contract } from "../codec/contract.js";
import type { WriteSettings } from "../codec/encode/encode.js";
import type { Encoder } from "../codec/encode/writer.js";
import { SetupError } from "../core/errors.js";
import type { JsonObject, JsonSchema } from "../core/json.js";
import type { Model, SentSchema } from "../core/model.js";
import type { AnyFunction, ToolContext } from "../core/types.js";
import type { BoundContract } from "../function-schema/function-schema.js";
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

export interface Implementation extends ToolDefinition, ToolOptions {
  fn: AnyFunction;
  /** The `this` of a method. */
  owner?: unknown;
  /** Writes the result of a tool that has no declared type for it. */
  toMessage?(result: unknown, settings: WriteSettings): WrittenResult;
  /** Only for a tool that the provider runs: what to send. Throws if the model, or a fallback, has no such tool. */
  forProvider?(model: Model): SentSchema;
}

export interface Tool {
  readonly name: string;
  readonly description?: string;
  readonly parameters: JsonSchema;
  /** Not public: how declaim calls the function. */
  readonly "declaim.tool": Implementation;
  /** Not public: the `ToolRunner`. It comes with the tool, so that a program with no tools bundles none. */
  readonly "declaim.runner": object;
}

export function checkTool(given: Tool): Tool {
  if (given?.["declaim.tool"]) return given;
  throw new SetupError("The option tools takes tools: wrap each function in tool(fn).");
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
    if (names.has(checkTool(given).name)) throw new SetupError(`Two tools are named "${given.name}".`);
    names.add(given.name);
  }
  const guards = [...others, ...guardsOf(own), ...guardsOf(added)];
  // There may be a thousand tools, and few that share a name or a function with a guard.
  const guarded = new Set(guards.flatMap(({ name, fn }) => [name, fn]));
  return [...own.filter(({ name }) => !names.has(name)), ...added].map((tool) =>
    guarded.has(tool.name) || guarded.has(tool["declaim.tool"].fn) ? applyGuards(tool, guards) : tool,
  );
}
