// The user's code may exit, hang or keep a server running, so every command runs it in a worker process.
import { type ChildProcess, fork, type StdioOptions } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parseEnv } from "node:util";
import type { BirpcReturn } from "birpc" with { "resolution-mode": "import" };
import type { HookOptions } from "../hosts/node/hooks.js";
import type { OpenProject } from "../project/open-project.js";
import { printable } from "../project/print.js";
import { findPackage } from "../support/installed.js";
import { UsageError } from "../support/usage-error.js";

const OWN_FOLDER = resolve(__dirname, "../../..");
const TIME_LIMIT_SECONDS = 60;

/** Functions that the other process can call. Their arguments and results travel as JSON. */
export type Functions = Record<string, (...args: never[]) => unknown>;

export type RemoteFunctions = Record<string, (...args: unknown[]) => unknown>;

export interface RunnerOptions {
  /** The project with its generated code, so that the worker needs no program of its own. */
  build: HookOptions;
  /** A file of variables, such as keys. */
  env?: string;
  /** A module to run first, for its `setDefaults`. */
  setup?: string;
  /** What the worker can report to. */
  listeners?: Functions;
  stdio?: StdioOptions;
}

/** One worker process. `Worker` is the functions that its module gives to `serve`. */
export class Runner<Worker extends Functions> {
  readonly child: ChildProcess;
  private readonly rpc: Promise<BirpcReturn<RemoteFunctions, Functions, false>>;
  private endReason: string | undefined;

  constructor(workerPath: string, { build, env, setup, listeners = {}, stdio }: RunnerOptions) {
    const child = fork(workerPath, {
      execArgv: [],
      env: variablesWith(env),
      stdio: stdio ?? ["ignore", "inherit", "inherit", "ipc"],
    });
    this.child = child;
    child.on("error", ({ message }) => this.end(message));
    child.on("close", (code, signal) => this.end(describeExit(code, signal)));
    this.rpc = import("birpc").then(({ createBirpc }) =>
      createBirpc<RemoteFunctions, Functions, false>(listeners, {
        // If it cannot be sent the process has ended, which "close" reports better.
        post: (message) => child.send(message, () => {}),
        on: (listener) => void child.on("message", listener),
        timeout: -1,
        proxify: false,
      }),
    );
    void this.rpc.then((rpc) => rpc.$callEvent("start", { build, setup: setup && resolve(setup) }));
  }

  get hasEnded(): boolean {
    return this.endReason !== undefined;
  }

  /** Fails with a `UsageError` if the worker's function throws, or its process ends. */
  async call<Name extends keyof Worker & string>(
    name: Name,
    ...args: Parameters<Worker[Name]>
  ): Promise<Awaited<ReturnType<Worker[Name]>>> {
    try {
      return (await (await this.rpc).$call(name, ...args)) as never;
    } catch (error) {
      throw new UsageError(printable(typeof error === "string" ? error : (this.endReason ?? String(error))));
    }
  }

  /** For a call that asks no model, and so has no reason to be slow. It ends the process if the call hangs. */
  withTimeLimit<T>(call: Promise<T>): Promise<T> {
    const reason = `The project's code gave no answer in ${TIME_LIMIT_SECONDS} seconds, so its process was ended.`;
    const timer = setTimeout(() => this.end(reason), TIME_LIMIT_SECONDS * 1000);
    return call.finally(() => clearTimeout(timer));
  }

  /** Calls that are still open fail with `reason`. */
  end(reason = "The project's process was ended."): void {
    this.endReason ??= reason;
    this.child.kill("SIGKILL");
    void this.rpc.then((rpc) => rpc.$close());
  }
}

function describeExit(code: number | null, signal: string | null): string {
  if (signal) return `The project's process was ended by ${signal}.`;
  return `Stopped, as the project's code ended the process with exit code ${code}. The terminal has what it printed.`;
}

/** As with Node's --env-file, a variable that is already set wins. */
export function variablesWith(envFile: string | undefined): NodeJS.ProcessEnv {
  if (envFile === undefined) return process.env;
  const bytes = readFileSync(envFile);
  // Windows PowerShell writes UTF-16. Either decoder drops a byte order mark.
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
  return { ...parseEnv(text), ...process.env };
}

/** Another copy's stubs are unknown to this one, and the calls that they make as modules load would not be held. */
export function checkSameDeclaim({ configPath }: OpenProject): void {
  if (findPackage("declaim", dirname(configPath))?.folder !== OWN_FOLDER)
    throw new UsageError('This is not the declaim that the project has installed. Run "npx declaim" there.');
}
