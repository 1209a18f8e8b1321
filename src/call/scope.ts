// Options that no argument carries: the defaults, and those of the scope that a call is made in.
import { SetupError } from "../core/errors.js";
import { guardsOf } from "../tools/guards.js";
import { merge, type Options, type Settings, toSettings } from "./options.js";

let defaults: Settings | undefined;

/** Sets options for every call. Those that it doesn't name stay as they were, and `undefined` clears one. */
export function setDefaults(options: Options): void {
  const { signals, onResponses, budgets, guards = [], tools } = defaults ?? {};
  const clearsTools = "tools" in options && !options.tools?.length;
  defaults = {
    ...defaults,
    signals: "signal" in options ? undefined : signals,
    onResponses: "onResponse" in options ? undefined : onResponses,
    budgets: "budget" in options ? undefined : budgets,
    guards: clearsTools ? undefined : options.tools ? [...guards, ...guardsOf(tools)] : defaults?.guards,
    ...toSettings(options),
  };
}

export function currentDefaults(): Settings | undefined {
  return defaults;
}

interface Storage {
  getStore(): Settings | undefined;
  run<T>(store: Settings, callback: () => T): T;
}

let storage: Storage | undefined;

function openStorage(): Storage | undefined {
  if (storage) return storage;
  // Edge runtimes have it as a global, and a `process` whose functions throw.
  const Class =
    Reflect.get(globalThis, "AsyncLocalStorage") ??
    globalThis.process?.getBuiltinModule?.("node:async_hooks")?.AsyncLocalStorage;
  storage = Class && new Class();
  return storage;
}

/** With no storage: the scope of the work that is running up to its first `await`, and all work that has not ended. */
let synchronousScope: Settings | undefined;
const unfinished = new Set<Settings>();

export function currentScope(): Settings | undefined {
  return storage ? storage.getStore() : synchronousScope;
}

export function withSettings<T>(settings: Settings, callback: () => T, outer = currentScope()): T {
  const opened = openStorage();
  if (opened) return opened.run(merge(outer, settings), callback);
  throw new SetupError("withOptions needs AsyncLocalStorage, which is not here. Use configure(stub, options).");
}

/**
 * Runs the program's own code for a call, such as a tool or a check. The stubs that it calls get what the call hands
 * down, except for the model, which stays their own.
 */
export function workFor<T>(inherited: Settings, work: () => T): T {
  const outer = currentScope();
  const scope = merge(outer, { ...inherited, model: undefined });
  if (openStorage()) return withSettings(scope, work, {});
  synchronousScope = scope;
  try {
    const result = work();
    if (result instanceof Promise) {
      const end = (): boolean => unfinished.delete(scope);
      unfinished.add(scope);
      result.then(end, end);
    }
    return result;
  } finally {
    synchronousScope = outer;
  }
}

/** With no storage, a call that would take the default context may be the work of a call that has another. */
export function refuseUnknownContext(): void {
  for (const { context } of unfinished) {
    if (defaults?.context === undefined || context === defaults.context) continue;
    throw new SetupError(
      "Without AsyncLocalStorage, this call could belong to a running tool or check that has another context than " +
        "the default. Use configure(stub, { context }).",
    );
  }
}

/** Applies options to every call that `callback` makes, however asynchronously, and to no other. */
export function withOptions<T>(options: Options, callback: () => T): T {
  return withSettings(toSettings(options), callback);
}
