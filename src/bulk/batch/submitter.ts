// Sends requests to the provider, in batches of a size that it takes, and sees that each gets a result.
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Pool } from "../../call/pool.js";
import { ProviderError } from "../../core/errors.js";
import type { Journal, Submission } from "../journal.js";
import { type BatchApi, isQueueFull, unanswered } from "./api.js";
import type { Collector } from "./collector.js";

/** How often a submission may be lost, or one request find the queue full, before the job ends. */
const MAX_SETBACKS = 3;
const FULL_QUEUE_MS = 1000;

/** The queue is shared, so its room changes: a batch that fits lets the next be this much larger. */
const GROWTH = 1.25;

export interface Request {
  id: string;
  /** The request as JSON text. It is written when it is sent, so that waiting requests take less memory. */
  write(): string;
  answer(result: { response: string } | { error: unknown }): void;
}

export class Submitter {
  /** Settles once no submission is under way. */
  idle: Promise<void> = Promise.resolve();
  private queue: Request[] = [];
  private readonly following = new Set<Promise<void>>();
  /** Set once the provider's queue has been full. Batches then go one after another. */
  private maxRequests: number | undefined;
  private setbacks = 0;

  constructor(
    private readonly api: BatchApi,
    private readonly collector: Collector,
    private readonly journal: Journal | undefined,
    private readonly pool: Pool,
    private readonly onCollected: () => void,
  ) {}

  send(requests: Request[]): void {
    this.queue = this.queue.concat(requests);
    this.idle = this.idle.then(() => this.submitAll()).catch(this.pool.stop);
  }

  /** Answers requests from a batch that an earlier run submitted. */
  resume(submission: Submission, requests: Request[]): void {
    this.follow(submission, requests, (rest, error) =>
      failAll(rest, error ?? unanswered("the provider", submission.token, "it was never made")),
    );
  }

  private async submitAll(): Promise<void> {
    while (this.queue.length > 0) {
      if (this.maxRequests) await Promise.all(this.following);
      if (this.pool.stopped.aborted) return;
      await this.submit(...this.nextBatch());
    }
  }

  private nextBatch(): [Request[], string[]] {
    const { maxRequests, maxBytes } = this.api;
    const [requests, texts]: [Request[], string[]] = [[], []];
    let [taken, room] = [0, maxBytes];
    for (const request of this.queue.slice(0, Math.min(maxRequests, this.maxRequests ?? maxRequests))) {
      try {
        const text = request.write();
        const bytes = Buffer.byteLength(text) + 1;
        if (bytes > maxBytes) {
          const why = `The request is larger than a whole batch may be, ${maxBytes} bytes.`;
          throw new ProviderError(why, { provider: "batch", status: 413 });
        }
        if (bytes > room) break;
        room -= bytes;
        requests.push(request);
        texts.push(text);
      } catch (error) {
        request.answer({ error });
      }
      taken++;
    }
    this.queue.splice(0, taken);
    return [requests, texts];
  }

  private async submit(requests: Request[], texts: string[]): Promise<void> {
    const { journal } = this;
    const token = randomUUID();
    const submission: Submission = {
      type: "submission",
      token,
      at: Date.now(),
      requests: requests.map(({ id }) => id),
    };
    if (requests.length === 0 || journal?.add(submission) === false) return;
    await journal?.sync();
    try {
      submission.batch = await this.api.submit(texts, token);
      journal?.add({ type: "batch", token, batch: submission.batch });
    } catch (error) {
      // After a timeout or a 500 the batch may exist all the same, so it is looked for.
      const mayExist = error instanceof ProviderError && error.retryable && error.status !== 429;
      if (!mayExist) journal?.add({ type: "batch", token, batch: null });
      if (error instanceof ProviderError && isQueueFull(error)) return this.sendFewer(requests, error);
      if (!mayExist || ++this.setbacks > MAX_SETBACKS) throw error;
    }
    this.follow(submission, requests, (rest, error) => {
      if (!error) return this.send(rest);
      if (isQueueFull(error)) return this.sendFewer(rest, error);
      this.setbacks = 0;
      this.maxRequests &&= Math.ceil(this.maxRequests * GROWTH);
      return failAll(rest, error);
    });
  }

  /** `onEnd` gets the requests that have no result and, if a batch was made, the reason. */
  private follow(
    submission: Submission,
    requests: Request[],
    onEnd: (rest: Request[], error: ProviderError | undefined) => unknown,
  ): void {
    const waiting = new Map(requests.map((request) => [request.id, request]));
    const following = this.collector
      .collect(submission, waiting)
      .then((error) => onEnd([...waiting.values()], error))
      .then(this.onCollected)
      .catch(this.pool.stop)
      .finally(() => this.following.delete(following));
    this.following.add(following);
  }

  private async sendFewer(requests: Request[], error: ProviderError): Promise<void> {
    this.maxRequests = Math.ceil(requests.length / 2);
    const [only] = requests;
    if (only && requests.length === 1) {
      // A token is at least a byte, so a shorter request would fit an empty queue.
      const limit = Number(/Limit: ([\d,]+)/.exec(error.message)?.[1]?.replaceAll(",", ""));
      if (Buffer.byteLength(only.write()) > limit) return only.answer({ error });
      if (++this.setbacks > MAX_SETBACKS) throw error;
      await setTimeout(FULL_QUEUE_MS * this.setbacks, undefined, { signal: this.pool.stopped });
    }
    this.send(requests);
  }
}

/** Each gets a copy, as a call writes its own usage and messages on its error. */
function failAll(requests: Request[], { message, provider, status, retryable }: ProviderError): void {
  for (const { answer } of requests) answer({ error: new ProviderError(message, { provider, status, retryable }) });
}
