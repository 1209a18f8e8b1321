// The SDKs' own retries are off: they repeat a spent quota, miss an overload inside a 200, and can sleep through an abort.
import { throwIfAborted } from "../../core/abort.js";
import { messageOf, type ProviderError } from "../../core/errors.js";
import type { Delta, ModelReply, ModelRequest } from "../../core/model.js";
import { detailsOf, type FailureFields, headerOf } from "./failure.js";
import { ReplyBuilder, rethrowOwn } from "./reply-builder.js";

export interface Sender {
  maxRetries: number;
  /** Whether the client gets a new token after a 401. */
  renewsToken?: boolean;
  /** Sends the request once. */
  send(reply: ReplyBuilder): Promise<ModelReply>;
  explain(error: unknown): ProviderError | Promise<ProviderError>;
}

/** A request that is told to wait longer than this fails instead. */
const MAX_WAIT = 600_000;

/** Gemini gives its wait in the body alone, and an error in a stream has no headers: "try again in 1m2.5s". */
const WAIT_IN_BODY = /(?:"retryDelay":\s*"|(?:retry|try again) (?:in|after) )(?:(\d+)m)?(\d+(?:\.\d+)?) ?(ms|s)/i;

/** The codes with which a server reports that it rejected its own model's reply. */
const INVALID_REPLY = /^(tool_use|json_validate|output_parse)_failed$/;

/** A timeout as timers and the SDKs take it. The longest is 24 days, which stands for no limit. */
export function timerDelay(timeout: number): number {
  return Math.min(Math.ceil(timeout), 2 ** 31 - 1);
}

export async function sendWithRetries(
  sender: Sender,
  request: ModelRequest,
  onDelta: ((delta: Delta) => void) | undefined,
  signal: AbortSignal | undefined,
): Promise<ModelReply> {
  for (let retries = 0; ; retries++) {
    const reply = new ReplyBuilder(request, onDelta);
    try {
      return await sender.send(reply);
    } catch (error) {
      rethrowOwn(error);
      throwIfAborted(signal);
      const failure = await sender.explain(error);
      const invalid = invalidReply(failure, reply);
      if (invalid) return invalid;
      const fields: FailureFields = Object(error);
      const mayHelp = failure.retryable || (failure.status === 401 && sender.renewsToken && retries === 0);
      const wait = waitFor(fields, failure.message, retries);
      if (failure.retryable) failure.retryAfterMs = wait;
      // Node's own limit, where a `fetch` is not ours to set: the server is still at work, and would bill again.
      const mayBeBilled = fields.isCutOff || failure.message.includes("Headers Timeout Error");
      if (mayBeBilled || reply.progress > 0 || /request timed out/i.test(failure.message)) failure.mayBeBilled = true;
      if (!mayHelp || mayBeBilled || reply.hasGiven || retries >= sender.maxRetries || wait > MAX_WAIT) throw failure;
      await Promise.all([sleep(wait, signal), request.onRetry?.(failure, wait)]);
    }
  }
}

/** The reply to ask for again, if the failure was the model's. */
export function invalidReply({ cause }: ProviderError, reply: ReplyBuilder): ModelReply | undefined {
  const { code, failed_generation: content = "" } = Object(cause);
  if (!INVALID_REPLY.test(code)) return undefined;
  // Groq quotes what its model wrote. With that as the reply, the model is shown its mistake.
  return { ...reply.reject(messageOf(cause)), message: { role: "assistant", content } };
}

function waitFor(fields: FailureFields, message: string, retries: number): number {
  const after = headerOf(fields, "retry-after") ?? "";
  const asked = Number(headerOf(fields, "retry-after-ms")) || Number(after) * 1000 || Date.parse(after) - Date.now();
  if (asked > 0) return asked;
  if (after === "0") return 0;
  const [, minutes = 0, count = 0, unit] = WAIT_IN_BODY.exec(detailsOf(fields) + message) ?? [];
  const backoff = Math.min(500 * 2 ** retries, 8000) * (1 - Math.random() / 4);
  return Math.max(backoff, Number(minutes) * 60_000 + Number(count) * (unit === "ms" ? 1 : 1000));
}

export function sleep(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const stop = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => resolve(signal?.removeEventListener("abort", stop)), milliseconds);
    signal?.addEventListener("abort", stop);
  });
}
