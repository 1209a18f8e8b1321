// Tells a job that is failing from one that has some failing inputs.

import { isFatal, seemsFatal } from "../call/fatal-errors.js";
import { ContextLengthError, ProviderError } from "../core/errors.js";

/** How many failures in a row stop a job: before the model's first reply, and after it. */
const MAX_FAILURES_AT_START = 8;
const MAX_FAILURES = 20;

export class StopRule {
  private failures = 0;

  constructor(
    private readonly concurrency: number,
    private hasReply: boolean,
  ) {}

  addSuccess(): void {
    this.hasReply = true;
    this.failures = 0;
  }

  /**
   * Gives whether the job must stop. An input that failed on an earlier run doesn't count, so that each run gets further
   * than the last.
   */
  addFailure(error: unknown, failedBefore: boolean): "fatal" | "too-many" | undefined {
    if (isFatal(error)) return "fatal";
    if (failedBefore || error instanceof ContextLengthError) return undefined;
    if (seemsFatal(error, this.hasReply)) return "fatal";
    this.hasReply ||= !(error instanceof ProviderError);
    // Calls that were open together can all fail in one short outage.
    const most = this.hasReply ? Math.max(MAX_FAILURES, this.concurrency + 1) : MAX_FAILURES_AT_START;
    return ++this.failures >= most ? "too-many" : undefined;
  }
}
