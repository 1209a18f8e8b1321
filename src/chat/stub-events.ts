import type { Job } from "../call/job.js";
import { jobFor } from "../call/job-for.js";
import { stubOf } from "../call/stub.js";
import type { AnyFunction, TextStream } from "../core/types.js";
import { eventStream } from "../stream/events.js";
import { markHandled } from "../stream/feed.js";
import { Chat, type ChatEvents } from "./chat.js";

/**
 * Calls a stub, and gives all that happens, as `Chat.events` does. `chat` has the stub's tools and options, so it can
 * go on after an approval.
 */
export function events<Args extends unknown[]>(stub: (...args: Args) => TextStream, ...args: Args): ChatEvents<string>;
export function events<Args extends unknown[], T>(stub: (...args: Args) => Promise<T>, ...args: Args): ChatEvents<T>;
export function events(stub: AnyFunction, ...args: unknown[]): unknown {
  let job: Job;
  const { stream, outcome } = eventStream(() => {
    job = jobFor(stubOf(stub), args);
    return job;
  });
  return { ...stream, chat: markHandled(outcome.then((result) => Chat.afterCall(job, result))) };
}
