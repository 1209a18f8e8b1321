import { ProviderError } from "../../core/errors.js";
import type { SubmissionEntry } from "../journal-format.js";

/** One request's end: the JSON text of its response, or why it has none. */
export type RequestResult = { id: string } & ({ response: string } | { error: ProviderError });

/** What the two providers' batch APIs have in common. */
export interface BatchApi {
  maxRequests: number;
  maxBytes: number;
  /** One request, as the JSON text that is submitted. */
  write(id: string, body: object): string;
  /** Gives the batch's id. It is tried once, as a second try could make a second batch. */
  submit(requests: string[], token: string): Promise<string>;
  /** The batches that may be this submission, whose answer never came. */
  find(submission: SubmissionEntry): Promise<string[]>;
  /** Gives nothing while the batch runs. At its end, it reports each result, and gives the error for any that it lacks. */
  collect(
    batch: string,
    onResult: (outcome: RequestResult) => void,
    signal: AbortSignal,
  ): Promise<ProviderError | undefined>;
  cancel(batch: string): Promise<unknown>;
}

/** The clocks of this machine and the provider may differ. */
export const CLOCK_SKEW_MS = 600_000;

/** A large upload takes longer than a model's `timeout` may allow. */
export const SUBMITTING = { maxRetries: 0, timeout: 3_600_000 };

/** Only a line feed ends a line. Node's `readline` also ends one at U+2028, which JSON allows in a string. */
export async function* linesOf({ body }: Response): AsyncIterable<string> {
  if (!body) return;
  let rest = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    yield* lines.filter((line) => line.trim());
  }
  if (rest.trim()) yield rest;
}

/** Whether a batch was refused because, with it, the account would have too many tokens in the queue. */
export function isQueueFull({ message, cause }: ProviderError): boolean {
  return /token_limit_exceeded/.test(message + Object(cause).code);
}

/** The error of a request that a batch ended without answering. */
export function unanswered(provider: string, batch: string, why: string): ProviderError {
  return new ProviderError(`The request got no answer in ${provider}'s batch ${batch}: ${why}.`, {
    provider,
    retryable: true,
  });
}
