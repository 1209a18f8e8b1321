// The cache of replies, which is a recording.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { digest } from "../bulk/key.js";
import { describeContext } from "../call/context-key.js";
import type { Harness, Next } from "../call/options.js";
import { currentDefaults, currentScope } from "../call/scope.js";
import { SetupError } from "../core/errors.js";
import { Recording } from "../testing/recording.js";

export interface CacheOptions {
  /** A recording that keeps each reply, so that another run asks only for what has changed. */
  cache?: string | URL;
  /** Answers from the cache alone, with no key, and fails on a request that it lacks. */
  replay?: boolean;
  /** Stands for a `context` that is not plain JSON. The cache keeps the replies of different contexts apart. */
  contextKey?: string;
}

export function pathOf(file: string | URL): string {
  return typeof file === "string" ? resolve(file) : fileURLToPath(file);
}

/** Gives a harness for each call. It keeps a test's own in effect, and calls `onAsk` for what the cache lacks. */
export function openCache({ cache, replay, contextKey }: CacheOptions): (onAsk?: () => void) => Harness {
  if (cache !== undefined && typeof cache !== "string" && !(cache instanceof URL))
    throw new SetupError("The option cache is the path of a file here. For the provider's cache, use configure.");
  if (replay && cache === undefined) throw new SetupError("The option replay needs a cache to replay.");
  const outer = currentScope()?.harness ?? currentDefaults()?.harness;
  const hashContext = (context: unknown): string | undefined => {
    const text = describeContext(context, contextKey);
    return text && digest(text);
  };
  const recording = cache === undefined ? undefined : new Recording(pathOf(cache), hashContext);
  const advice = "To add it, run with --cache in place of --replay, or in code without the option replay.";
  const own = replay ? recording?.player(undefined, advice) : recording?.recorder(undefined);
  return (onAsk) => ({
    model: (named, stub) => {
      const chosen = outer?.model?.(named, stub) ?? named;
      // A model that the environment names must not be answered for by another.
      return chosen ?? (process.env.DECLAIM_MODEL?.trim() ? undefined : own?.model?.(undefined, stub));
    },
    middleware: (request, next, call) => {
      const ask: Next = (changed = request, handlers = call) => {
        onAsk?.();
        return outer?.middleware?.(changed, next, { ...call, onDelta: handlers.onDelta }) ?? next(changed, handlers);
      };
      return own?.middleware?.(request, ask, call) ?? ask();
    },
  });
}
