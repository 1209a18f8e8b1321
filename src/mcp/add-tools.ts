// Tools on the user's own server. The SDK is never imported, so any copy of it will do.

import { toTool } from "../call/make-tool.js";
import { merge, type Options, toSettings } from "../call/options.js";
import { resolveOptions } from "../call/resolve-options.js";
import { currentScope, withSettings } from "../call/scope.js";
import { answerCalls, bindCheckedCall } from "../call/tool-calls.js";
import { withSignal } from "../core/abort.js";
import { SetupError } from "../core/errors.js";
import type { JsonObject, JsonSchema } from "../core/json.js";
import type { Attachment, ToolMessage } from "../core/messages.js";
import type { ToolCall } from "../core/types.js";
import { noUsage } from "../core/usage.js";
import type { BoundContract } from "../function-schema/function-schema.js";
import { guardsOf } from "../tools/guards.js";
import { combineTools, type Tool } from "../tools/tool.js";
import { servedOutput } from "./output-schema.js";

/** An `McpServer` of `@modelcontextprotocol/server`. */
export interface McpServerLike {
  registerTool(...args: never[]): unknown;
}

export interface ServeOptions extends Options {
  /** Asked about each call that needs approval, which runs only if this gives `true`. Without it, none does. */
  approve?: (call: Pick<ToolCall, "name" | "args">) => boolean | Promise<boolean>;
}

/** What is used of the SDK's `ServerContext`. */
interface McpRequest {
  mcpReq: { id: string | number; signal: AbortSignal };
}

/**
 * Serves tools. They run with the options of the scope that calls this, and with `options`, which may be a function of
 * the SDK's `ServerContext`. Nothing of a caller's scope reaches them, even in the same process.
 */
export function addTools<Request extends McpRequest>(
  server: McpServerLike,
  tools: readonly Tool[],
  options: ServeOptions | ((request: Request) => ServeOptions | Promise<ServeOptions>) = {},
): void {
  // Only 1.x has the method `tool`, and it takes no schema but zod's.
  if (typeof server?.registerTool !== "function" || "tool" in server)
    throw new SetupError(
      "addTools takes an McpServer of @modelcontextprotocol/server 2.x, which serves 1.x clients too.",
    );
  if (!Array.isArray(tools) || !tools.every((tool) => tool?.["declaim.tool"]))
    throw new SetupError("addTools takes a list of tools: wrap each function or stub in tool(fn).");
  const ownersScope = currentScope() ?? {};
  // A served stub's own tools keep the guards of the same functions.
  const guards = guardsOf(tools).map((guard) => ({ ...guard, name: undefined }));
  for (const tool of combineTools([], tools)) {
    const outputSchema = servedOutput(tool);
    const handle = async (input: JsonObject, request: Request): Promise<object> => {
      const { approve, ...given } = typeof options === "function" ? await options(request) : options;
      const settings = merge(toSettings(given), { signals: [request.mcpReq.signal], guards });
      const call = (): Promise<ToolAnswer> => answer(tool, input, String(request.mcpReq.id), approve);
      const { message, json } = await withSettings(settings, call, ownersScope);
      const { content: text, attachments = [], isError } = message;
      const content = [{ type: "text", text }, ...attachments.map(toBlock)];
      return isError ? { content, isError } : { content, ...(outputSchema && { structuredContent: json ?? null }) };
    };
    const config = { description: tool.description, inputSchema: uncheckedInput(tool), outputSchema };
    (server.registerTool as (...args: unknown[]) => unknown)(tool.name, config, handle);
  }
}

/** The SDK only lists it. Arguments are checked where a model's are, with the same repairs and the same issues. */
function uncheckedInput({ "declaim.tool": { input } }: Tool): object {
  const { source, wrapped, parameters } = input as BoundContract;
  const convert = (): JsonSchema => structuredClone(source && !wrapped ? source.schema : parameters);
  const jsonSchema = { input: convert, output: convert };
  return { "~standard": { version: 1, vendor: "declaim", validate: (value: unknown) => ({ value }), jsonSchema } };
}

interface ToolAnswer {
  message: Pick<ToolMessage, "content" | "attachments" | "isError">;
  /** The result as JSON data, if it has a type. */
  json?: unknown;
}

/** What this throws, the SDK gives to the caller as the tool's error. */
async function answer(
  tool: Tool,
  input: JsonObject,
  id: string,
  approve: ServeOptions["approve"],
): Promise<ToolAnswer> {
  const { name, "declaim.tool": implementation } = tool;
  const { encodeResult } = implementation;
  let json: unknown;
  const keepingJson = toTool({
    ...implementation,
    encodeResult:
      encodeResult &&
      ((...args) => {
        json = encodeResult(...args);
        return json;
      }),
  });
  const { settings, inherited } = resolveOptions(undefined);
  const guards = [...(settings.guards ?? []), ...guardsOf(settings.tools)];
  const scope = { job: { settings, inherited, tools: combineTools([], [keepingJson], guards) }, usage: noUsage() };
  const calls = [{ id, name, arguments: JSON.stringify(input) }];
  const results: ToolMessage[] = [];
  await withSignal(scope.job.settings.signals ?? [], async (signal) => {
    const waiting = await answerCalls(calls, scope, { results, signal });
    if (!waiting[0] || !approve) return;
    // The decoded arguments, which a repair may have made other than the caller's.
    const { args } = await bindCheckedCall(waiting[0], scope, signal);
    if ((await approve({ name, args })) === true)
      await answerCalls(calls, scope, { results, signal, isApproved: true });
  }).catch((error) => {
    // Told only that it failed, the caller would run the tool again.
    throw results[0] ? new Error(`${results[0].content} ${error.message}`) : error;
  });
  const unapproved = { content: `The call was not run: ${name} needs an approval that was not given.`, isError: true };
  return { message: results[0] ?? unapproved, json };
}

function toBlock(attachment: Attachment, index: number): object {
  const name = `attachment-${index + 1}`;
  if ("url" in attachment) return { type: "resource_link", uri: attachment.url, name };
  const { type, mediaType: mimeType, data } = attachment;
  if (type === "image") return { type, mimeType, data };
  return { type: "resource", resource: { uri: `attachment:${name}.pdf`, mimeType, blob: data } };
}
