import type { Pace } from "../call/pacer.js";
import type { BulkProgress } from "../call/progress.js";
import type { Source } from "../core/messages.js";
import type { Usage } from "../core/model.js";

export interface BulkInput<Args> {
  /** Unique in the job, and the same in each run of it. */
  id: string;
  args: Args;
}

export type BulkResult<T> = {
  id: string;
  /** All that was paid for this input, in earlier runs too. */
  usage: Usage;
  /** It came from the journal, so this run paid nothing for it. */
  isReused: boolean;
} & ({ ok: true; value: T; sources?: Source[] } | { ok: false; error: unknown });

export type { BulkProgress };

export interface BulkOptions extends Pace {
  /** A file that keeps each result, so that another run asks only for the rest. */
  journal?: string | URL;
  /** Identifies the call's `context` in the journal, as a tenant's id would. Needed if that is not plain JSON. */
  contextKey?: string;
  /** Sends the requests through OpenAI's or Anthropic's batch API. `concurrency` then limits the tools and checks. */
  via?: "batch";
  /** Ends the job with an `AbortError`. A provider's batch goes on, and the next run collects it. */
  signal?: AbortSignal;
  /** With `via: "batch"`, an abort also cancels the batches that have not ended. */
  cancelOnAbort?: boolean;
  /** Awaited before each result is given. Default: a progress bar, if standard error is a terminal. */
  onProgress?(progress: BulkProgress): unknown;
}
