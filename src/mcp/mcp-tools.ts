// A server's tools, for a model.

import { toTool } from "../call/make-tool.js";
import { safeName } from "../codec/contract.js";
import { messageOf, SetupError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { contractOf } from "../function-schema/function-schema.js";
import { serverSchema } from "../function-schema/schema-from.js";
import { hash } from "../providers/shared/hash.js";
import type { Tool } from "../tools/tool.js";
import { callTool, listTools, type McpClient, type McpToolInfo } from "./client.js";
import { readResult } from "./read-result.js";

export interface McpToolsOptions {
  /** Put before each name, such as `"github_"`, to keep two servers' tools apart. */
  prefix?: string;
  /** The tools to take, by the server's names or by a test. Default: all. */
  only?: readonly string[] | ((tool: McpToolInfo) => boolean);
  /** `true`, the server's names of the tools that need it, or a function that gives `false` to let a call run. */
  needsApproval?:
    | boolean
    | readonly string[]
    | ((tool: McpToolInfo, input: Record<string, unknown>) => boolean | Promise<boolean>);
  /** How long to wait for each answer of the server, or report of progress, in milliseconds. Default: the SDK's 60,000. */
  timeout?: number;
  /** Aborts the listing. A tool's run follows the signal of its own call. */
  signal?: AbortSignal;
  /** Gets each tool that cannot be used, and is left out. Default: a warning on the console. */
  onSkip?: (name: string, error: SetupError) => void;
}

/** The tools of a connected client's server, for the `tools` option. */
export async function mcpTools(client: McpClient, options: McpToolsOptions = {}): Promise<Tool[]> {
  const { prefix = "", only, needsApproval, timeout, signal, onSkip = warn } = options;
  if (typeof client?.callTool !== "function") throw new SetupError("mcpTools takes a connected Client of the MCP SDK.");
  // Past this, a timer fires at once.
  if (timeout !== undefined && !(timeout > 0 && timeout < 2 ** 31))
    throw new SetupError(`mcpTools: timeout must be from 1 to ${2 ** 31 - 1} milliseconds, not ${timeout}.`);
  const listed = await listTools(client, { signal, timeout });
  const isWanted = typeof only === "function" || !only ? only : isAmong(only, "only", listed);
  const asks = typeof needsApproval === "object" || typeof needsApproval === "string";
  const approval = asks ? isAmong(needsApproval, "needsApproval", listed) : needsApproval;
  const names = providerNames(listed.map(({ name }) => prefix + name));
  return listed.flatMap((info, index) => {
    if (isWanted && !isWanted(info)) return [];
    try {
      return toolOf(client, info, names[index] as string, { needsApproval: approval, timeout });
    } catch (cause) {
      const message = `The MCP tool ${JSON.stringify(info.name)} is left out: ${messageOf(cause)}`;
      onSkip(info.name, new SetupError(message, { cause }));
      return [];
    }
  });
}

function warn(_name: string, error: SetupError): void {
  console.warn(`declaim: ${error.message}`);
}

/** A slip in a name would otherwise lose a tool, or let one run unapproved. */
function isAmong(names: readonly string[], option: string, listed: McpToolInfo[]): (tool: McpToolInfo) => boolean {
  if (!Array.isArray(names)) throw new SetupError(`mcpTools: ${option} takes a list of names, or a function.`);
  const [wanted, known] = [new Set(names), new Set(listed.map(({ name }) => name))];
  const unknown = names.find((name) => !known.has(name));
  if (unknown === undefined) return ({ name }) => wanted.has(name);
  throw new SetupError(`mcpTools: ${option} names "${unknown}", but the server's tools are: ${[...known].join(", ")}.`);
}

/** Names that every provider takes. None depends on the list's order, as saved chats and recordings hold them. */
function providerNames(names: string[]): string[] {
  // Gemini refuses a first digit or hyphen.
  const plain = names.map((name) => safeName(name.replace(/^[\d-]/, "_$&"), "tool"));
  const counts = new Map<string, number>();
  for (const name of plain) counts.set(name, (counts.get(name) ?? 0) + 1);
  return names.map((name, index) => {
    const mapped = plain[index] as string;
    const isClear = mapped === name || (counts.get(mapped) === 1 && mapped.length < 64);
    return isClear ? mapped : `${mapped.slice(0, 55)}_${hash(name).toString(16).padStart(8, "0")}`;
  });
}

interface Running extends Pick<McpToolsOptions, "timeout"> {
  needsApproval: Exclude<McpToolsOptions["needsApproval"], readonly string[]>;
}

function toolOf(client: McpClient, info: McpToolInfo, name: string, { needsApproval, timeout }: Running): Tool {
  const { inputSchema, execution } = info;
  if (execution?.taskSupport === "required") throw new Error("It runs only as a task, which declaim cannot start.");
  if (!isObject(inputSchema) || (inputSchema.type ?? "object") !== "object")
    throw new Error("Its inputSchema is not the schema of an object.");
  const input = contractOf(serverSchema({ ...inputSchema, type: "object" }));
  const description = [info.description, info.title, input.description].find(
    (text) => text && typeof text === "string",
  );
  return toTool({
    input: { ...input, name, description },
    toArguments: (value, context) => [value, context],
    fn: (value: unknown, { signal }: { signal: AbortSignal }) => callTool(client, info, value, { signal, timeout }),
    needsApproval: typeof needsApproval === "function" ? (value) => needsApproval(info, value) : needsApproval,
    toMessage: (result) => readResult(result, info.outputSchema),
  });
}
