// A tool call runs once, however many chats or handles hold it.
import { isPlain } from "../codec/decode/equality.js";
import { SetupError } from "../core/errors.js";
import type { RequestedCall } from "../core/messages.js";

/** What a run depends on, beside the call's arguments. */
export interface Runner {
  fn: unknown;
  owner: unknown;
  context: unknown;
}

const runs = new WeakMap<RequestedCall, { runner: Runner; result: Promise<unknown> }>();

export function hasRun(call: RequestedCall): boolean {
  return runs.has(call);
}

export function runOnce(
  call: RequestedCall,
  runner: Runner,
  signal: AbortSignal,
  run: () => Promise<unknown>,
): Promise<unknown> {
  const earlier = runs.get(call);
  const refuse = (why: string): SetupError =>
    new SetupError(`The call of ${call.name} ${why}. Decline it, or run it again in a copy from Chat.fromJSON.`);
  if (earlier) {
    if (isSame(earlier.runner, runner)) return earlier.result;
    throw refuse("has already run, with another context or tool");
  }
  const result = run();
  const remembered = result.catch((error) => {
    throw signal.aborted ? refuse("was aborted as it ran, and may have had its effect") : error;
  });
  remembered.catch(() => {});
  runs.set(call, { runner, result: remembered });
  return result;
}

/** Plain data by its content, and anything else by identity, as an instance can hide whose it is. */
function isSame(a: unknown, b: unknown, depth = 0): boolean {
  if (Object.is(a, b)) return true;
  if (!isPlainData(a) || !isPlainData(b) || depth > 8) return false;
  const keys = Reflect.ownKeys(a);
  return keys.length === Reflect.ownKeys(b).length && keys.every((key) => isSame(a[key], b[key], depth + 1));
}

function isPlainData(value: unknown): value is Record<string | symbol, unknown> {
  return Array.isArray(value) || (typeof value === "object" && value !== null && isPlain(value));
}
