import type { Job, Observer, RunResult } from "../call/job.js";
import { jobFor } from "../call/job-for.js";
import { unanswered } from "../call/pause.js";
import { stubOf } from "../call/stub.js";
import { sameValue } from "../codec/decode/equality.js";
import { encodeValue, NEUTRAL, type WriteSettings } from "../codec/encode/encode.js";
import { SetupError } from "../core/errors.js";
import type { AnyFunction, PartialStream } from "../core/types.js";
import { COMPARING, Drafts } from "./drafts.js";
import { Feed, markHandled, NOTHING } from "./feed.js";
import { PartialWriter, type Written } from "./partial-writer.js";
import { partialsResponse } from "./partials-response.js";
import { type Producer, start } from "./start.js";
import { writeCall } from "./write-call.js";

class PartialProducer extends Feed<unknown> implements Producer<unknown> {
  readonly drafts = new Drafts(() => this.wake());
  readonly written: Written = new WeakMap();
  private job!: Job;
  private writing: WriteSettings = NEUTRAL;
  private last: unknown = NOTHING;
  private outcome: RunResult<unknown> | undefined;
  private isFinished = false;

  observe(job: Job): Observer {
    this.job = job;
    return {
      begin: (settings, returnTool) => {
        this.writing = { ...NEUTRAL, maxDepth: settings.maxDepth };
        return this.drafts.begin(job, settings, returnTool);
      },
      isCommitted: () => false,
    };
  }

  finish(outcome: RunResult<unknown>): void {
    this.outcome = outcome;
  }

  /** A partial value as JSON, unless its type cannot write it. */
  writePartial(partial: unknown, written?: Written): unknown {
    const { output } = this.job;
    if (this.isCalls(partial)) return undefined;
    return output
      ? output.encode(partial, new PartialWriter(this.writing.form, this.writing.maxDepth, written), undefined)
      : partial;
  }

  writeResult({ value, messages }: RunResult<unknown>): unknown {
    const { output } = this.job;
    if (!this.isCalls(value)) return output ? encodeValue(output.encode, value, this.writing) : value;
    const calls = unanswered(messages).map((call) => ({ call: writeCall(call, this.job) }));
    return Array.isArray(value) ? calls : calls[0];
  }

  protected take(): unknown {
    if (this.isFinished) return NOTHING;
    const value = this.outcome ? this.finalValue(this.outcome.value) : this.latest();
    if (value === this.last) return NOTHING;
    this.last = value;
    return value;
  }

  private latest(): unknown {
    const value = this.drafts.latest();
    return value === undefined ? this.last : value;
  }

  /** The result or, where that is the same, the last partial value, whose branches the consumer already has. */
  private finalValue(result: unknown): unknown {
    const partial = this.last === NOTHING ? NOTHING : this.latest();
    this.isFinished = true;
    this.drafts.end();
    if (partial === NOTHING || typeof result !== "object") return result;
    const written = this.writePartial(result);
    return written !== undefined && sameValue(this.writePartial(partial), written) ? partial : result;
  }

  private isCalls(value: unknown): boolean {
    return this.outcome !== undefined && value === this.outcome.value && unanswered(this.outcome.messages).length > 0;
  }
}

/** What `stream` gives, for any job. */
export function partialStream<T>(makeJob: () => Job): PartialStream<T> {
  const producer = new PartialProducer();
  const { stream, outcome } = start(makeJob, producer);
  const toResponse: PartialStream<T>["toResponse"] = (init) => {
    if (init?.format) producer.drafts.costs = COMPARING;
    const result = async (): Promise<unknown> => producer.writeResult(await outcome);
    return partialsResponse(
      stream,
      { partial: (value) => producer.writePartial(value, producer.written), result },
      init,
    );
  };
  const result = markHandled(outcome.then(({ value }) => value));
  return { ...stream, result, toResponse } as PartialStream<T>;
}

/**
 * Calls a stub, and gives its value as it grows. The last partial value is the whole one.
 *
 * ```ts
 * const recipes = stream(recipe, "lasagna");
 * for await (const partial of recipes) show(partial.title, partial.steps);
 * save(await recipes.result);
 * ```
 */
export function stream<Args extends unknown[], T>(
  stub: (...args: Args) => Promise<T>,
  ...args: Args
): PartialStream<T> {
  return partialStream(() => {
    const found = stubOf(stub as unknown as AnyFunction);
    if (found.definition.stream) throw new SetupError(`${stub.name} returns a stream already: call it directly.`);
    return jobFor(found, args);
  });
}
