// `declaim mcp FILE`: serves a module's exported functions, stubs and tools.
import type { StdioOptions } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import type { Duplex } from "node:stream";
import { TYPESCRIPT_FILE } from "../hosts/per-file/compile.js";
import { Runner } from "../runner/runner.js";
import { UsageError } from "../support/usage-error.js";
import type { RunFlags } from "./flags.js";
import { buildServer } from "./mcp/build.js";
import { PROTOCOL_FD, type Start } from "./mcp/start.js";
import type { McpWorker } from "./mcp/worker.js";

interface McpFlags extends RunFlags {
  project?: string;
  http?: number;
}

export async function mcp(given: string, { project, http: port, env, setup }: McpFlags): Promise<number> {
  if (!TYPESCRIPT_FILE.test(given) || /\.d\.[cm]?ts$/.test(given))
    throw new UsageError("mcp takes one TypeScript source file, as in: declaim mcp src/tools.ts");

  // Node loads a module by its real path.
  const file = realpathSync(given);
  checkInstalled(file, [
    "declaim",
    "@modelcontextprotocol/server",
    ...(port === undefined ? [] : ["@modelcontextprotocol/node"]),
  ]);
  const { build, problems } = buildServer(file, project);
  // The worker's standard output is our standard error, and the protocol has a channel of its own. So nothing that
  // the user's code prints can reach the client: not by `console`, a file descriptor, or a process that it starts.
  const stdio: StdioOptions = ["ignore", 2, 2, "pipe", "ipc"];
  const runner = new Runner<McpWorker>(require.resolve("./mcp/worker.js"), { build, env, setup, stdio });
  return relay(runner, { file, port, problems });
}

function checkInstalled(file: string, packages: string[]): void {
  const missing = packages.filter((name) => {
    try {
      return !createRequire(file).resolve(name);
    } catch {
      return true;
    }
  });
  if (missing.length > 0)
    throw new UsageError(`mcp needs packages in the project. Run: npm install ${missing.join(" ")}`);
}

/** Connects the client to the worker, until either ends. Gives the exit code. */
async function relay(runner: Runner<McpWorker>, start: Start): Promise<number> {
  const { child } = runner;
  const channel = child.stdio[PROTOCOL_FD] as Duplex;
  // Either end may go away first. The worker's exit is what counts.
  channel.on("error", () => {});
  process.stdout.on("error", () => child.kill());
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  if (start.port === undefined) process.stdin.pipe(channel).pipe(process.stdout);
  try {
    const listening = runner.call("listen", start).catch((error) => {
      if (!runner.hasEnded) throw error;
    });
    const [[code]] = await Promise.all([once(child, "exit"), listening]);
    return code ?? (child.killed ? 0 : 1);
  } finally {
    runner.end();
    process.stdin.destroy();
  }
}
