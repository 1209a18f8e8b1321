// The worker's end of a `Runner`.
import { messageOf } from "../../src/entries/internal.js";
import { installHooks } from "../hosts/node/install.js";
import { enableCompileCache } from "../support/compile-cache.js";
import type { Functions, RemoteFunctions, RunnerOptions } from "./runner.js";
import { Secrets } from "./secrets.js";

export interface WorkerContext<Listeners extends Functions = Functions> {
  setup: string | undefined;
  secrets: Secrets;
  /** Calls one of the runner's listeners, and doesn't wait for it. */
  report<Name extends keyof Listeners & string>(name: Name, ...args: Parameters<Listeners[Name]>): void;
}

/** Answers the runner's calls with the functions that `create` gives, once TypeScript files can be loaded. */
export async function serve(create: (context: WorkerContext) => Functions): Promise<void> {
  const send = process.send?.bind(process) as (message: unknown) => void;
  // Code that finds this takes its parent for a process manager.
  process.send = undefined;
  process.on("disconnect", () => process.exit());
  enableCompileCache();

  const secrets = new Secrets();
  let options: Pick<RunnerOptions, "build" | "setup">;
  let functions: Functions | undefined;
  async function answer(name: string, args: never[]): Promise<unknown> {
    try {
      if (!functions) {
        installHooks(options.build);
        functions = create({ setup: options.setup, secrets, report: (...call) => void rpc.$callEvent(...call) });
      }
      return await functions[name]?.(...args);
    } catch (error) {
      // An error has no JSON form, and a provider's may quote the key.
      throw secrets.redact(messageOf(error)) || "The project's code threw an error with no message.";
    }
  }

  const { createBirpc } = await import("birpc");
  const rpc = createBirpc<RemoteFunctions, Functions>(
    { start: (given: typeof options) => (options = given) },
    {
      post: send,
      on: (listener) => void process.on("message", listener),
      resolver: (name, own) => own ?? ((...args) => answer(name, args as never[])),
    },
  );
}
