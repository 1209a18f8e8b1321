// Waits for submitted batches to end, and hands out their results.
import { setTimeout } from "node:timers/promises";
import { withSignal } from "../../core/abort.js";
import { ProviderError } from "../../core/errors.js";
import type { Journal, Submission } from "../journal.js";
import { type BatchApi, type RequestResult, unanswered } from "./api.js";

const FIRST_POLL_MS = 100;
const LAST_POLL_MS = 60_000;

/** Polls that fail in a row before the job ends. The batch goes on, for the next run to collect. */
const MAX_FAILED_POLLS = 30;
const MAX_NOT_FOUND = 6;

/** By a request's id, what takes its result. */
type Waiting = Map<string, { answer(result: RequestResult): void }>;

export class Collector {
  private readonly running = new Set<string>();
  private readonly reading = new Set<string>();

  constructor(
    private readonly api: BatchApi,
    private readonly journal: Journal | undefined,
    private readonly signal: AbortSignal,
  ) {}

  /** Whether a batch has given some of its results, and more are to come. */
  get isReading(): boolean {
    return this.reading.size > 0;
  }

  /** Answers and removes waiting requests. Gives the error for the rest, or nothing if the submission made no batch. */
  async collect(submission: Submission, waiting: Waiting): Promise<ProviderError | undefined> {
    const { token, batch: known } = submission;
    if (known === null) return undefined;
    if (known) this.running.add(known);
    for (const batch of known ? [known] : await this.api.find(submission)) {
      const before = waiting.size;
      const error = await this.waitFor(batch, submission, waiting);
      this.running.delete(batch);
      if (known) return error;
      if (waiting.size === before) continue;
      this.journal?.add({ type: "batch", token, batch });
      return error;
    }
    this.journal?.add({ type: "batch", token, batch: null });
    return undefined;
  }

  /** One that has just ended refuses, which is as good. Any other failure is thrown, as the batch would be paid for. */
  async cancelAll(): Promise<void> {
    const cancel = (batch: string): Promise<unknown> =>
      this.api.cancel(batch).catch((error) => [400, 409].includes(error.status) || Promise.reject(error));
    await Promise.all([...this.running].map(cancel));
  }

  private async waitFor(batch: string, submission: Submission, waiting: Waiting): Promise<ProviderError> {
    const take = (result: RequestResult): void => {
      const request = waiting.get(result.id);
      this.reading.add(batch);
      waiting.delete(result.id);
      request?.answer(result);
    };
    for (let pause = FIRST_POLL_MS, failures = 0; ; pause = Math.min(pause * 1.5, LAST_POLL_MS)) {
      try {
        const error = await withSignal([this.signal], (signal) => this.api.collect(batch, take, signal));
        if (error) return error;
        failures = 0;
      } catch (error) {
        if (!(error instanceof ProviderError)) throw error;
        const { status, retryable } = error;
        // A download that breaks off has no status.
        const mayPass = status === undefined || status === 404 || retryable;
        if (!mayPass || ++failures > MAX_FAILED_POLLS) throw error;
        if (status === 404 && failures >= MAX_NOT_FOUND) return this.giveUp(batch, submission, error);
      } finally {
        this.reading.delete(batch);
      }
      await setTimeout(pause, undefined, { signal: this.signal });
    }
  }

  /** The key may be another account's, so a batch is paid for again only after two runs have failed to find it. */
  private giveUp(batch: string, { token, batch: known, isMissing }: Submission, cause: ProviderError): ProviderError {
    const { provider } = cause;
    if (isMissing || !known) return unanswered(provider, batch, "the provider does not have it");
    this.journal?.add({ type: "batch", token, batch, isMissing: true });
    throw new ProviderError(
      `${provider} cannot find the batch ${batch}. Check that the key is of the account that made it, and run the job again. ` +
        "If it is still missing then, its requests are sent again.",
      { provider, status: 404, cause },
    );
  }
}
