import { throwIfAborted } from "../core/abort.js";
import { configure } from "./configure.js";
import { checkWholeNumber } from "./options.js";
import { DEFAULT_CONCURRENCY, Pool } from "./pool.js";
import { withOptions } from "./scope.js";
import { isStub } from "./stub.js";

export type MapResult<Input, T> = { input: Input; ok: true; value: T } | { input: Input; ok: false; error: unknown };

export interface MapProgress<Input, T> {
  /** The call that has just ended, and its place among the inputs. */
  result: MapResult<Input, T>;
  index: number;
  /** How many have ended, failures included. */
  done: number;
  failed: number;
  total: number;
}

export interface MapOptions<Input, T> {
  /** The most calls at one time. Default: 4. */
  concurrency?: number;
  /** Called as each call ends, and awaited before another takes its place. What it throws ends the batch. */
  onProgress?(progress: MapProgress<Input, T>): unknown;
  /** Cancels the calls that have not ended. The results of the others are kept. */
  signal?: AbortSignal;
}

/** Calls a stub, or a function that calls stubs, with each input. Gives a value or an error for each, in order. */
export async function map<Input, T>(
  stub: (input: Input) => PromiseLike<T>,
  // A string is iterable too, but nobody means its characters.
  inputs: Iterable<Input> & object,
  { concurrency = DEFAULT_CONCURRENCY, onProgress, signal }: MapOptions<Input, T> = {},
): Promise<MapResult<Input, T>[]> {
  checkWholeNumber("concurrency", concurrency, 1);
  const call = signal ? cancellable(stub, signal) : stub;
  const list = [...inputs];
  const results = new Array<MapResult<Input, T>>(list.length);
  const counts = { done: 0, failed: 0, total: list.length };
  await new Pool(() => concurrency).run(list.entries(), async ([index, input]) => {
    let result: MapResult<Input, T>;
    try {
      throwIfAborted(signal);
      result = { input, ok: true, value: await call(input) };
    } catch (error) {
      result = { input, ok: false, error };
      counts.failed++;
    }
    results[index] = result;
    counts.done++;
    await onProgress?.({ result, index, ...counts });
  });
  return results;
}

function cancellable<Input, R>(fn: (input: Input) => R, signal: AbortSignal): (input: Input) => R {
  return isStub(fn) ? configure(fn, { signal }) : (input) => withOptions({ signal }, () => fn(input));
}
