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
/** While calls wait for a budget, what has gathered is sent once nothing has joined it for this long. */
const QUIET_MS = 250;

export class Batches {
  private parts: { api: BatchApi; collector: Collector; submitter: Submitter } | undefined;
  /** Requests that have gathered: under the submission that an earlier run put them in, or else under `undefined`. */
  private readonly gathered = new Map<Submission | undefined, Request[]>();
  /** Calls whose result has come take turns to go on, as they may run tools. */
  private readonly answered: (() => void)[] = [];
  private readonly rejections = new Set<(error: AbortError) => void>();
  private open = 0;
  /** How many calls are parked. */
  waiting = 0;
  private hasAllInputs = false;
  private timer: NodeJS.Timeout | undefined;
  private quietTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly concurrency: number,
    private readonly journal: Journal | undefined,
    private readonly pool: Pool,
  ) {
    // Each batch that is polled listens to it.
    setMaxListeners(0, pool.stopped);
    pool.stopped.addEventListener("abort", () => {
      clearTimeout(this.timer);
      clearTimeout(this.quietTimer);
      for (const reject of this.rejections) reject(new AbortError(pool.stopped.reason));
      for (const resume of this.answered.splice(0)) resume();
    });
  }

  /**
   * Sets a call aside while it waits for a budget and a batch, and then gives it a turn. A budget is settled before that turn,
   * as the calls that are running may be waiting for it.
   */
  async park<T>(work: () => Promise<T>): Promise<T> {
    this.waiting++;
    this.advance();
    this.pool.wake();
    const outcome = work();
    const hasFailed = await outcome.then(
      () => false,
      () => true,
    );
    // A failure may stop the job, so the replies that are paid for go first.
    if (!this.pool.stopped.aborted)
      await new Promise<void>((resume) => {
        this.answered[hasFailed ? "unshift" : "push"](() => {
          this.waiting--;
          resume();
        });
        this.advance();
      });
    if (!hasFailed) throwIfAborted(this.pool.stopped);
    return outcome;
  }

  /** Gets a reply through a new batch, or from the batch that an earlier run submitted under this id. */
  async ask(model: Model, request: ModelRequest, id: string): Promise<ModelReply> {
    const { api } = this.connect(model);
    const wire = model.wire as Wire;
    const response = await new Promise<string>((resolve, reject) => {
      throwIfAborted(this.pool.stopped);
      const answer: Request["answer"] = (result) => {
        this.rejections.delete(reject);
        if ("error" in result) reject(result.error);
        else resolve(result.response);
      };
      const waiting = { id, answer, write: () => api.write(id, wire.body(request, false)) };
      const submission = this.journal?.submitted.get(id);
      if (!this.gathered.get(submission)?.push(waiting)) this.gathered.set(submission, [waiting]);
      this.rejections.add(reject);
      this.timer ??= setTimeout(() => this.flush(), GATHERING_MS);
      this.advance();
    });
    return { ...wire.read(response, request), isBatch: true };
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
    clearTimeout(this.quietTimer);
    if (this.gathered.size === 0) return;
    const mayJoin = this.waiting > this.rejections.size + this.answered.length;
    if (!canGrow && !mayJoin) this.flush();
    else if (mayJoin) this.quietTimer = setTimeout(() => this.flush(), QUIET_MS);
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
