// Stands in for a model: it gathers the requests of many calls, and answers them from the provider's batches.
import { setMaxListeners } from "node:events";
import type { Pool } from "../../call/pool.js";
import { throwIfAborted } from "../../core/abort.js";
import { AbortError, SetupError } from "../../core/errors.js";
import type { Model, ModelReply, ModelRequest, Wire } from "../../core/model.js";
import type { Journal, Submission } from "../journal.js";
import { anthropicBatches } from "./anthropic.js";
import type { BatchApi } from "./api.js";
import { Collector } from "./collector.js";
import { openaiBatches } from "./openai.js";
import { type Request, Submitter } from "./submitter.js";

/** Each open call holds its input in memory. */
export const MAX_OPEN_CALLS = 100_000;

/** Inputs that come slowly are sent after this long, in a batch that is not full. */
const GATHERING_MS = 60_000;

export class Batches {
  private parts: { api: BatchApi; collector: Collector; submitter: Submitter } | undefined;
  /** Requests that have gathered: under the submission that an earlier run put them in, or else under `undefined`. */
  private readonly gathered = new Map<Submission | undefined, Request[]>();
  /** Calls whose result has come take turns to go on, as they may run tools. */
  private readonly answered: (() => void)[] = [];
  private readonly rejections = new Set<(error: AbortError) => void>();
  private open = 0;
  private hasAllInputs = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly concurrency: number,
    private readonly journal: Journal | undefined,
    private readonly pool: Pool,
  ) {
    // Each batch that is polled listens to it.
    setMaxListeners(0, pool.stopped);
    pool.stopped.addEventListener("abort", () => {
      clearTimeout(this.timer);
      for (const reject of this.rejections) reject(new AbortError(pool.stopped.reason));
    });
  }

  /** How many calls wait for a batch. */
  get waiting(): number {
    return this.rejections.size;
  }

  /** Gets a reply through a new batch, or from the batch that an earlier run submitted under this id. */
  async ask(model: Model, request: ModelRequest, id: string): Promise<ModelReply> {
    const { api } = this.connect(model);
    const wire = model.wire as Wire;
    const response = await new Promise<string>((resolve, reject) => {
      throwIfAborted(this.pool.stopped);
      const answer: Request["answer"] = (result) => {
        this.answered.push(() => {
          this.rejections.delete(reject);
          if ("error" in result) reject(result.error);
          else resolve(result.response);
        });
        this.advance();
      };
      const waiting = { id, answer, write: () => api.write(id, wire.body(request, false)) };
      const submission = this.journal?.submitted.get(id);
      if (!this.gathered.get(submission)?.push(waiting)) this.gathered.set(submission, [waiting]);
      this.rejections.add(reject);
      this.timer ??= setTimeout(() => this.flush(), GATHERING_MS);
      this.advance();
      this.pool.wake();
    });
    return wire.read(response, request);
  }

  enter(): void {
    this.open++;
  }

  leave(): void {
    this.open--;
    this.advance();
  }

  endOfInputs(): void {
    this.hasAllInputs = true;
    this.advance();
  }

  /** A submission that is under way is awaited, so that the journal has its id. */
  async close(cancels: boolean): Promise<void> {
    await this.parts?.submitter.idle;
    if (cancels) await this.parts?.collector.cancelAll();
  }

  private connect(model: Model): NonNullable<Batches["parts"]> {
    if (this.parts) return this.parts;
    const { journal, pool } = this;
    const api = batchApiOf(model);
    const collector = new Collector(api, journal, pool.stopped);
    const submitter = new Submitter(api, collector, journal, pool, () => this.advance());
    this.parts = { api, collector, submitter };
    return this.parts;
  }

  /** Lets answered calls go on and, once every call waits and no input can be read, sends what has gathered. */
  private advance(): void {
    if (this.pool.stopped.aborted) return;
    const busy = (): number => this.open - this.waiting;
    while (busy() < this.concurrency && this.answered.length > 0) this.answered.pop()?.();
    const canGrow = busy() > 0 || this.parts?.collector.isReading || (!this.hasAllInputs && this.open < MAX_OPEN_CALLS);
    if (!canGrow) this.flush();
  }

  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const [submission, requests] of this.gathered) {
      if (submission) this.parts?.submitter.resume(submission, requests);
      else this.parts?.submitter.send(requests);
    }
    this.gathered.clear();
  }
}

function batchApiOf({ provider, wire }: Model): BatchApi {
  const withClient = wire?.withClient;
  if (withClient && provider === "anthropic") return anthropicBatches(withClient);
  if (withClient && provider === "openai") return openaiBatches(provider, withClient, "/v1/responses");
  if (withClient && provider === "compatible") return openaiBatches(provider, withClient, "/v1/chat/completions");
  throw new SetupError(
    `via: "batch" needs a model from openai(), anthropic() or compatible(), and not from ${provider}.`,
  );
}
