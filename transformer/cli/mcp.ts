// `declaim mcp FILE`: serves a module's exported functions, stubs and tools.
import { fork } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import type { Duplex } from "node:stream";
import { TYPESCRIPT_FILE } from "../hosts/per-file/compile.js";
import { UsageError } from "../support/usage-error.js";
import type { RunFlags } from "./flags.js";
import { buildServer } from "./mcp/build.js";
import { PROTOCOL_FD, type Start } from "./mcp/start.js";

interface McpFlags extends RunFlags {
  project?: string;
  http?: number;
}

export async function mcp(given: string, { project, http: port, env, setup }: McpFlags): Promise<number> {
  if (!TYPESCRIPT_FILE.test(given) || /\.d\.[cm]?ts$/.test(given))
    throw new UsageError("mcp takes one TypeScript source file, as in: declaim mcp src/tools.ts");
  if (env !== undefined) process.loadEnvFile(env);

  // Node loads a module by its real path.
  const file = realpathSync(given);
  checkInstalled(file, [
    "declaim",
    "@modelcontextprotocol/server",
    ...(port === undefined ? [] : ["@modelcontextprotocol/node"]),
  ]);
  return run({ ...buildServer(file, project), file, setup: setup && realpathSync(setup), port });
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

/**
 * The user's code gets a process whose standard output is our standard error, and the protocol a channel of its own.
 * So nothing that it prints can reach the client: not by `console`, a file descriptor, or a process that it starts.
 */
async function run(start: Start): Promise<number> {
  const worker = fork(require.resolve("./mcp/worker.js"), { execArgv: [], stdio: ["ignore", 2, 2, "pipe", "ipc"] });
  const channel = worker.stdio[PROTOCOL_FD] as Duplex;
  // Either end may go away first. The worker's exit is what counts.
  channel.on("error", () => {});
  process.stdout.on("error", () => worker.kill());
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => worker.kill(signal));
  worker.send(start, () => {});
  if (start.port === undefined) process.stdin.pipe(channel).pipe(process.stdout);
  const [code] = await once(worker, "exit");
  process.stdin.destroy();
  return code ?? (worker.killed ? 0 : 1);
}
