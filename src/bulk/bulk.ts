import { setImmediate } from "node:timers/promises";
import { checkWholeNumber, currentScope, withSettings } from "../call/options.js";
import { type Stub, stubOf } from "../call/stub.js";
import { throwIfAborted } from "../core/abort.js";
import { AbortError, SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import { IdSet } from "./id-set.js";
import { Journal } from "./journal.js";
import { Progress } from "./progress.js";
import { type Finished, Runner } from "./runner.js";
import type { BulkInput, BulkOptions, BulkResult } from "./types.js";
import { Wakeup } from "./wakeup.js";

type Inputs<Args> = Iterable<BulkInput<Args>> | AsyncIterable<BulkInput<Args>>;

/** Calls a stub with each input, reading them as they are needed, and gives each result as it ends. */
export function bulk<Args extends unknown[], T>(
  stub: (...args: Args) => Promise<T>,
  inputs: Inputs<Readonly<NoInfer<Args>>>,
  options: BulkOptions = {},
): AsyncIterable<BulkResult<T>> {
  const found = stubOf(stub as unknown as AnyFunction);
  const { name, stream, calls } = found.definition;
  if (stream || calls)
    throw new SetupError(`bulk takes a stub that returns a promise of a value, and ${name} does not.`);
  checkWholeNumber("concurrency", options.concurrency, 1);
  if (!(Symbol.iterator in Object(inputs) || Symbol.asyncIterator in Object(inputs)))
    throw new SetupError("The inputs of bulk must be a list or another iterable. If they are a promise, await it.");
  const { perMinute, via } = options;
  if (perMinute !== undefined && !(perMinute > 0))
    throw new SetupError(`The option perMinute must be a number above 0, not ${perMinute}.`);
  if (via !== undefined && via !== "batch") throw new SetupError(`The option via can only be "batch", not ${via}.`);
  // The loop that reads the results may be outside the `withOptions` that the job was made in.
  const scope = currentScope();
  const inScope = (work: () => Promise<void>): Promise<void> => (scope ? withSettings(scope, work, {}) : work());
  let isTaken = false;
  return {
    [Symbol.asyncIterator]() {
      if (isTaken) throw new SetupError("A job can be read once. Keep its results, or call bulk again.");
      isTaken = true;
      return results(found, inputs, options, inScope) as AsyncIterator<BulkResult<T>>;
    },
  };
}

/** Results from a journal or a stand-in model never wait, and would keep timers and signals from firing. */
const INPUTS_BETWEEN_TURNS = 256;

async function* results(
  stub: Stub,
  inputs: Inputs<readonly unknown[]>,
  options: BulkOptions,
  inScope: (work: () => Promise<void>) => Promise<void>,
): AsyncGenerator<BulkResult<unknown>> {
  const { signal } = options;
  throwIfAborted(signal);
  const changed = new Wakeup();
  let ended: Finished[] = [];
  let [running, ungiven, isReading] = [0, 0, true];
  let failure: { error: unknown } | undefined;
  /** No more calls start. Those in flight have been paid for, so they end and are given first. */
  const stop = (error: unknown): void => {
    failure ??= { error };
    runner.stopSending();
    changed.wake();
  };
  const journal =
    options.journal === undefined ? undefined : await Journal.open(options.journal, (error) => stop(error));
  const runner = new Runner(stub, options, journal, { stop, onRoom: () => changed.wake() });
  const progress = new Progress(inputs, options.onProgress);
  const abort = (): void => {
    stop(new AbortError(signal?.reason));
    runner.abort();
  };
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();

  const start = async (input: BulkInput<readonly unknown[]>): Promise<void> => {
    running++;
    const result = await runner.run(input).catch(stop);
    running--;
    if (result) {
      ended.push(result);
      ungiven++;
    }
    changed.wake();
  };
  const read = async (): Promise<void> => {
    const ids = new IdSet();
    for await (const input of inputs) {
      if (failure) return;
      checkInput(input, ids);
      void start(input);
      if (ids.size % INPUTS_BETWEEN_TURNS === 0) await setImmediate();
      while (!failure && (running >= runner.capacity || ungiven >= runner.capacity)) await changed.next();
      if (failure) return;
    }
    progress.total = ids.size;
    runner.endOfInputs();
  };
  inScope(read)
    .catch(stop)
    .finally(() => {
      isReading = false;
      changed.wake();
    });

  try {
    while (ungiven > 0 || running > 0 || (isReading && !failure)) {
      if (ungiven === 0) await changed.next();
      const taken = ended;
      ended = [];
      for (const { result, paid } of taken) {
        const reported = progress.add({ ...result, usage: paid });
        if (reported) await reported;
        yield result;
        ungiven--;
        changed.wake();
      }
    }
    if (failure) throw failure.error;
  } finally {
    signal?.removeEventListener("abort", abort);
    stop(undefined);
    runner.abort();
    progress.close();
    try {
      await runner.close(Boolean(options.cancelOnAbort && signal?.aborted));
    } finally {
      await journal?.close();
    }
  }
}

function checkInput(input: BulkInput<unknown>, ids: IdSet): void {
  const place = `Input number ${ids.size + 1}`;
  if (typeof input?.id !== "string" || !Array.isArray(input.args))
    throw new SetupError(`${place} must be { id, args }: a string, and the list of the stub's arguments.`);
  if (!ids.add(input.id))
    throw new SetupError(`${place} repeats the id ${JSON.stringify(input.id)}. Each input needs an id of its own.`);
}
