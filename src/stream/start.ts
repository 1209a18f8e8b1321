import { converse } from "../call/converse.js";
import type { Job, Observer, RunResult } from "../call/job.js";
import { AbortError, withTranscript } from "../core/errors.js";
import type { Transcript } from "../core/types.js";
import { type Feed, markHandled } from "./feed.js";

/** Turns a job's replies into a stream's values. */
export interface Producer<T> extends Feed<T> {
  /** `stop` ends the call with an error, where a retry could not help. */
  observe(job: Job, stop: (error: Error) => void): Observer;
  /** Gets the outcome of the call, before the stream ends. */
  finish(outcome: RunResult<unknown>): void;
  /** The outcome of a call whose error is no failure to this stream. Throws any other. */
  recover?(error: unknown): RunResult<unknown>;
}

export interface Started<T> {
  outcome: Promise<RunResult<unknown>>;
  /** What all streams have, but for `toResponse`. */
  stream: AsyncIterable<T> & { done: Promise<Transcript> };
}

/** Makes the call at once, with the options as they are now. Any failure reaches the consumer through the stream. */
export function start<T>(makeJob: () => Job, producer: Producer<T>): Started<T> {
  const controller = new AbortController();
  let fatal: Error | undefined;
  const stop = (error: Error): void => {
    fatal = error;
    controller.abort(error);
  };
  const run = async (): Promise<RunResult<unknown>> => {
    try {
      const job = makeJob();
      producer.signals = job.settings.signals ?? [];
      const signals = [...producer.signals, controller.signal];
      const call = converse({ ...job, settings: { ...job.settings, signals } }, producer.observe(job, stop));
      const outcome = await (producer.recover ? call.catch(producer.recover.bind(producer)) : call);
      producer.finish(outcome);
      producer.end();
      return outcome;
    } catch (thrown) {
      const error = fatal ? withTranscript(fatal, thrown as AbortError) : thrown;
      if (error instanceof AbortError) producer.drop({ error });
      else producer.end({ error });
      throw error;
    }
  };
  const outcome = run();
  const cancel = (): void => controller.abort(new Error("The stream's reader left before its end."));
  const done = markHandled(outcome.then(({ value: _, ...transcript }) => transcript));
  return { outcome, stream: { done, [Symbol.asyncIterator]: () => producer.iterate(cancel) } };
}
