// How fast a job's requests go: under `perMinute`, and slower once the provider says so.

import { withSignal } from "../core/abort.js";
import { ProviderError, SetupError } from "../core/errors.js";
import type { ModelReply, ModelRequest } from "../core/model.js";
import { checkWholeNumber } from "./options.js";
import { DEFAULT_CONCURRENCY, type Pool } from "./pool.js";

/** A job starts with a few calls, so that a wrong key costs little. It speeds up after the first reply, or after a moment. */
const FIRST_CALLS = 4;
const FIRST_MS = 2000;

/** Once the model's own retries are spent, a request that got a 429 is sent this many times more. */
const RESENDS = 5;
const FIRST_PAUSE_MS = 1000;

export interface Pace {
  /** The most calls at one time. Default: 4. */
  concurrency?: number;
  /** The most requests in a minute, retries and tools' steps included. They are spaced evenly. */
  perMinute?: number;
}

export function checkPace({ concurrency, perMinute }: Pace): void {
  checkWholeNumber("concurrency", concurrency, 1);
  if (perMinute !== undefined && !(perMinute > 0))
    throw new SetupError(`The option perMinute must be a number above 0, not ${perMinute}.`);
}

export class Pacer {
  readonly concurrency: number;
  private allowed: number;
  private hasStarted = false;
  /** When the next request may be sent. */
  private nextAt = 0;
  private pausedUntil = 0;
  private readonly gap: number;
  /** Requests take their turns in order, so only one of them sleeps. */
  private line: Promise<void> = Promise.resolve();
  private inLine = 0;

  constructor(
    private readonly pool: Pool,
    { concurrency = DEFAULT_CONCURRENCY, perMinute }: Pace,
  ) {
    this.concurrency = concurrency;
    this.allowed = Math.min(concurrency, FIRST_CALLS);
    this.gap = perMinute ? 60_000 / perMinute : 0;
    setTimeout(() => this.open(), FIRST_MS).unref?.();
  }

  get capacity(): number {
    return Math.floor(this.allowed);
  }

  /** Once the pool has stopped, a request that would have to wait fails with an `AbortError`. */
  readonly middleware = async (
    request: ModelRequest,
    next: (request: ModelRequest) => Promise<ModelReply>,
  ): Promise<ModelReply> => {
    request.onRetry = this.onRetry;
    for (let resends = 0; ; resends++) {
      const turn = this.turn();
      if (turn) await turn;
      try {
        const reply = await next(request);
        // One more call for each round of replies, back up to the full number.
        this.allowed = Math.min(this.concurrency, this.allowed + 1 / this.allowed);
        this.open();
        return reply;
      } catch (error) {
        if (!isRateLimit(error) || resends >= RESENDS) throw error;
        this.slowDown(Math.max(error.retryAfterMs ?? 0, FIRST_PAUSE_MS * 2 ** resends));
      }
    }
  };

  private readonly onRetry = async (failure: ProviderError, waitMs: number): Promise<void> => {
    if (isRateLimit(failure)) this.slowDown(waitMs);
    await this.turn();
  };

  private open(): void {
    if (this.hasStarted) return;
    this.hasStarted = true;
    this.allowed = this.concurrency;
    this.pool.wake();
  }

  private slowDown(pauseMs: number): void {
    const now = performance.now();
    // The requests that were in flight together are one signal.
    if (now >= this.pausedUntil) this.allowed = Math.max(1, this.allowed / 2);
    this.hasStarted = true;
    this.pausedUntil = Math.max(this.pausedUntil, now + pauseMs);
  }

  private turn(): Promise<void> | undefined {
    if (this.gap === 0 && this.inLine === 0 && performance.now() >= this.pausedUntil) return undefined;
    this.inLine++;
    const turn = this.line.then(async () => {
      const left = (): number => Math.max(this.nextAt, this.pausedUntil) - performance.now();
      try {
        while (left() > 0) await sleep(Math.min(left(), 60_000), this.pool.stopped);
      } finally {
        this.inLine--;
      }
      // Timers are late by a millisecond or so, which a high rate must make up for.
      this.nextAt = Math.max(this.nextAt, performance.now() - 2) + this.gap;
    });
    this.line = turn.catch(() => {});
    return turn;
  }
}

function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const wait = (): Promise<void> => new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)));
  return withSignal([signal], wait).finally(() => clearTimeout(timer));
}

function isRateLimit(error: unknown): error is ProviderError {
  return error instanceof ProviderError && error.retryable && (error.status === 429 || error.status === 529);
}
