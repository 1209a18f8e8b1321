// The worker's side.
import { Context } from "@temporalio/activity";
import { withOptions } from "../call/scope.js";
import type { Contract } from "../codec/contract.js";
import { SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import { notCompiled } from "../function-schema/function-schema.js";
import { type ActivityCodec, codecsOf } from "./codec.js";
import { toFailure } from "./failures.js";
import type { Activities } from "./types.js";

/** The worker sends fewer: it holds heartbeats back for most of the timeout. */
const HEARTBEAT_MS = 1000;

/**
 * Stubs, and functions that call stubs, as activities for `Worker.create`. Compiled in place.
 * @declaim activities
 */
export function activities<Functions extends Record<keyof Functions, AnyFunction>>(
  functions: Functions,
): Activities<Functions>;
export function activities(functions: Record<string, AnyFunction>, generated?: () => Contract): object {
  if (typeof generated !== "function") throw notCompiled("activities({ … })");
  const codecs = codecsOf(generated());
  const untyped = Object.keys(functions).find((name) => !codecs.has(name));
  if (untyped !== undefined)
    throw new SetupError(
      `The type that activities was given lacks ${untyped}, so it has no serializer. Name it there.`,
    );
  return Object.fromEntries(
    [...codecs].map(([name, codec]) => [
      name,
      (...json: unknown[]) => runActivity((args) => functions[name]?.(...(args as never[])), codec, json),
    ]),
  );
}

async function runActivity(run: (args: unknown[]) => unknown, codec: ActivityCodec, json: unknown[]): Promise<unknown> {
  const { info, heartbeat, cancellationSignal: signal } = Context.current();
  // A cancellation comes in the response to a heartbeat.
  const interval = Math.min(HEARTBEAT_MS, (info.heartbeatTimeoutMs || Number.POSITIVE_INFINITY) / 4);
  const timer = setInterval(() => heartbeat(), interval);
  try {
    return codec.encodeResult(await withOptions({ signal }, () => run(codec.decodeArguments(json))));
  } catch (error) {
    // The reason is Temporal's CancelledFailure.
    throw signal.aborted ? signal.reason : toFailure(error, info);
  } finally {
    clearInterval(timer);
  }
}
