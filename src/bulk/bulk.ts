import { setImmediate } from "node:timers";
import { checkPace } from "../call/pacer.js";
import { Pool } from "../call/pool.js";
import { Progress } from "../call/progress.js";
import { currentScope, withSettings } from "../call/scope.js";
import { hasNoRequest, type Stub, stubOf } from "../call/stub.js";
import { throwIfAborted } from "../core/abort.js";
import { AbortError, SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import { Journal } from "./journal.js";
import { type Finished, Runner } from "./runner.js";
import type { BulkInput, BulkOptions, BulkResult } from "./types.js";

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
  checkPace(options);
  if (!(Symbol.iterator in Object(inputs) || Symbol.asyncIterator in Object(inputs)))
    throw new SetupError("The inputs of bulk must be a list or another iterable. If they are a promise, await it.");
  const { via } = options;
  if (via !== undefined && via !== "batch") throw new SetupError(`The option via can only be "batch", not ${via}.`);
  if (via && found.parts) throw hasNoRequest(found, "sent in a batch");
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
  const ended: Finished[] = [];
  let [given, isTakingTurn, isOver] = [0, false, false];
  // Results that the loop has not taken hold back new calls.
  const pool: Pool = new Pool(() => (isTakingTurn || ended.length - given >= runner.capacity ? 0 : runner.capacity));
  const journal = options.journal === undefined ? undefined : await Journal.open(options.journal, pool.stop);
  const runner = new Runner(stub, options, journal, pool);
  const progress = new Progress(inputs, options.onProgress);
  const abort = (): void => {
    pool.stop(new AbortError(signal?.reason));
    runner.signals.abort();
  };
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();

  const ids = new Set<string>();
  const start = (input: BulkInput<readonly unknown[]>): Promise<void> => {
    checkInput(input, ids);
    if (ids.size % INPUTS_BETWEEN_TURNS === 0) {
      isTakingTurn = true;
      setImmediate(() => {
        isTakingTurn = false;
        pool.wake();
      });
    }
    return runner.run(input).then((finished) => void (finished && ended.push(finished)));
  };
  const onAllRead = (): void => {
    progress.total = ids.size;
    runner.batches?.endOfInputs();
  };
  const running = inScope(() => pool.run(inputs, start, onAllRead));
  const end = (): void => {
    isOver = true;
    pool.wake();
  };
  running.then(end, end);

  try {
    while (ended.length > 0 || !isOver) {
      if (ended.length === 0) await pool.changed();
      for (const { result, paid } of ended.slice()) {
        const reported = progress.add(result, paid);
        if (reported) await reported;
        yield result;
        given++;
        pool.wake();
      }
      ended.splice(0, given);
      given = 0;
    }
    await running;
  } finally {
    signal?.removeEventListener("abort", abort);
    abort();
    progress.close();
    try {
      await runner.batches?.close(Boolean(options.cancelOnAbort && signal?.aborted));
    } finally {
      await journal?.close();
    }
  }
}

function checkInput(input: BulkInput<unknown>, ids: Set<string>): void {
  const faulty = (why: string): SetupError => new SetupError(`Input number ${ids.size + 1} ${why}.`);
  if (typeof input?.id !== "string" || !Array.isArray(input.args))
    throw faulty("must be { id, args }: a string, and the list of the stub's arguments");
  // A copy, as an id that was sliced from a line of input would keep the whole line in memory.
  const id = JSON.stringify(input.id);
  if (ids.has(id)) throw faulty(`repeats the id ${id}. Each input needs an id of its own`);
  ids.add(id);
}
