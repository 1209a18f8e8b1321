// Requests through the user's own client, of the SDK's 2.x or 1.x. The SDK is never imported, so any copy of it will do.
import { withOptionalSignal } from "../core/abort.js";
import { messageOf, SetupError } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";

/** A connected `Client` of `@modelcontextprotocol/client`, or of `@modelcontextprotocol/sdk`. */
export interface McpClient {
  request(...args: never[]): Promise<unknown>;
  callTool(...args: never[]): Promise<unknown>;
  getServerCapabilities(): { tools?: unknown } | undefined;
  /** Absent while it is not connected. */
  readonly transport?: unknown;
  /** Only 2.x has it. */
  getProtocolEra?(): string | undefined;
}

/** A tool as its server lists it. */
export interface McpToolInfo {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  /** The server's own claims, which nothing checks. */
  annotations?: {
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
  execution?: { taskSupport?: string };
}

export interface RequestOptions {
  signal?: AbortSignal;
  timeout?: number;
}

type Send = (...args: unknown[]) => Promise<unknown>;

/** Takes any result: 2.x asks a Standard Schema, and 1.x a zod schema. */
const UNCHECKED = {
  "~standard": { version: 1, vendor: "declaim", validate: (value: unknown) => ({ value }) },
  safeParse: (data: unknown) => ({ success: true, data }),
  parse: (data: unknown) => data,
};

const MAX_PAGES = 1000;

/** Not by the SDK's `listTools`, which refuses the whole list for one tool's schema, and in 1.x reads one page. */
export async function listTools(client: McpClient, { signal, timeout }: RequestOptions): Promise<McpToolInfo[]> {
  const capabilities = client.getServerCapabilities();
  if (capabilities && !capabilities.tools) return [];
  const tools = new Map<string, McpToolInfo>();
  const cursors = new Set<string>();
  let params = {};
  while (cursors.size < MAX_PAGES) {
    const page = await withOptionalSignal(signal, (signal) =>
      (client.request as Send)({ method: "tools/list", params }, UNCHECKED, { signal, timeout }),
    );
    if (!isObject(page) || !Array.isArray(page.tools))
      throw new SetupError("mcpTools: the server's answer to tools/list has no list of tools.");
    for (const tool of page.tools)
      if (typeof tool?.name === "string" && !tools.has(tool.name)) tools.set(tool.name, tool);
    const cursor = page.nextCursor;
    // An empty cursor is valid. A server that means "no more" by it gives it twice.
    if (typeof cursor !== "string" || cursors.has(cursor)) return [...tools.values()];
    cursors.add(cursor);
    params = { cursor };
  }
  throw new SetupError(`mcpTools: the server's list of tools has more than ${MAX_PAGES} pages.`);
}

/** JSON-RPC's own errors have codes from here down. They are the server's answer: it refused the call, or failed. */
const INVALID_REQUEST = -32600;

export async function callTool(
  client: McpClient,
  { name, inputSchema }: McpToolInfo,
  input: unknown,
  { signal, timeout }: RequestOptions,
): Promise<unknown> {
  const params = { name, arguments: input };
  const wasConnected = !("transport" in client) || client.transport !== undefined;
  try {
    return await withOptionalSignal(signal, (signal) => {
      // The SDK asks for progress only if there is a listener.
      const options = { signal, timeout, resetTimeoutOnProgress: true, onprogress: () => {} };
      // `callTool` throws a result away for a flaw in it. Only the protocol of 2026 needs it, to put arguments in headers.
      return client.getProtocolEra?.() === "modern"
        ? (client.callTool as Send)(params, { ...options, toolDefinition: { name, inputSchema } })
        : (client.request as Send)({ method: "tools/call", params }, UNCHECKED, options);
    });
  } catch (error) {
    if (!wasConnected || signal?.aborted || Object(error).code <= INVALID_REQUEST) throw error;
    // Told only that it failed, the model would run the tool again.
    const text = `The call gave no result (${messageOf(error)}), but it may have had its effect. Check before you repeat it.`;
    return { content: [{ type: "text", text }], isError: true };
  }
}
