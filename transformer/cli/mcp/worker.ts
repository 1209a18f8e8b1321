// The worker of `declaim mcp`, which loads the user's module and serves it.
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { type AddressInfo, Socket } from "node:net";
import { parse } from "node:path";
import { inspect } from "node:util";
import type { McpServer } from "@modelcontextprotocol/server";
import { loadModule } from "../../hosts/node/install.js";
import { count, printable } from "../../project/print.js";
import { serve } from "../../runner/serve.js";
import { UsageError } from "../../support/usage-error.js";
import { servedExports } from "./exports.js";
import { PROTOCOL_FD, type Start } from "./start.js";

interface Packages {
  "declaim/mcp": typeof import("../../../src/entries/mcp.js");
  "declaim/runtime": typeof import("../../../src/entries/runtime.js");
  "@modelcontextprotocol/server": typeof import("@modelcontextprotocol/server");
  "@modelcontextprotocol/server/stdio": typeof import("@modelcontextprotocol/server/stdio");
  "@modelcontextprotocol/node": typeof import("@modelcontextprotocol/node");
}

/** The project's own copies: its declaim holds its stubs and defaults. All by `require`, as the SDK has two builds. */
type Load = <Name extends keyof Packages>(name: Name) => Packages[Name];

export type McpWorker = { listen(start: Start): Promise<void> };

void serve(({ setup }): McpWorker => ({ listen: (start) => listen(start, setup) }));

function log(text: string): void {
  console.error(printable(`declaim: ${text}`));
}

async function listen({ file, port, problems }: Start, setup: string | undefined): Promise<void> {
  const load: Load = createRequire(file);
  const { addTools } = load("declaim/mcp");
  const { McpServer } = load("@modelcontextprotocol/server");
  if (setup) await loadWithStack(realpathSync(setup));
  const module = await loadWithStack(file);
  const { tools, skipped } = servedExports(module, problems, load("declaim/runtime").tool as never);
  for (const [key, problem] of skipped) log(`${key} is not served. ${problem}`);
  if (tools.length === 0) throw new UsageError(`${file} exports no function, stub or tool that can be served.`);
  const names = tools.map(({ name }) => name);
  for (const { name, "declaim.tool": implementation } of tools)
    if (implementation.needsApproval) log(`Calls of ${name} that need approval are refused, as nobody can be asked.`);

  const makeServer = (): McpServer => {
    const server = new McpServer({ name: parse(file).name, version: "0.0.0" });
    addTools(server, tools);
    return server;
  };
  const place = port === undefined ? serveStdio(load, makeServer) : await serveHttp(load, makeServer, port);
  log(`Serving ${count(tools.length, "tool")} ${place}: ${names.join(", ")}`);
}

/** Only an error's message reaches the command, and for the user's own error that is too little. */
async function loadWithStack(path: string): Promise<Record<string, unknown>> {
  try {
    return (await loadModule(path)) as Record<string, unknown>;
  } catch (error) {
    throw new UsageError(inspect(error));
  }
}

function onerror(error: Error): void {
  log(error.message);
}

function serveStdio(load: Load, makeServer: () => McpServer): string {
  const stdio = load("@modelcontextprotocol/server/stdio");
  const channel = new Socket({ fd: PROTOCOL_FD });
  // The user's timers and connections must not keep it running.
  channel.on("close", () => process.exit());
  class Transport extends stdio.StdioServerTransport {
    /** The SDK also closes it by itself, as after a message that is too large, and the client would be left waiting. */
    override async close(): Promise<void> {
      await super.close();
      channel.destroySoon();
    }
  }
  stdio.serveStdio(makeServer, { transport: new Transport(channel, channel), onerror });
  return "on standard input and output";
}

async function serveHttp(load: Load, makeServer: () => McpServer, port: number): Promise<string> {
  const { localhostHostValidation, localhostOriginValidation, toNodeHandler } = load("@modelcontextprotocol/node");
  const handle = toNodeHandler(load("@modelcontextprotocol/server").createMcpHandler(makeServer, { onerror }));
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const server = createServer((request, response) => {
    if (guards.every((allows) => allows(request, response))) void handle(request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    throw new UsageError(`Port ${port} cannot be used (${error.code}). Give --http another, or 0 for a free one.`);
  });
  return `at http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}
