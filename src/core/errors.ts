import type { Message, RequestedCall } from "./messages.js";
import type { Usage } from "./model.js";
import { noUsage } from "./usage.js";

export class DeclaimError extends Error {
  override name = "DeclaimError";
  /** The tokens that the call had used. */
  declare usage: Usage;
  /** The conversation as far as it came, with the result of every tool that ended. A `Chat` can go on from it. */
  declare messages: Message[];

  constructor(message?: string, options?: ErrorOptions) {
    super(message, options);
    withTranscript(this, { usage: noUsage(), messages: [] });
  }
}

const TRANSCRIBED = new WeakSet<object>();

/** Gives the error that ends a call its `usage` and `messages`. They are not enumerable, as errors get logged. */
export function withTranscript<E>(error: E, { usage, messages }: Pick<DeclaimError, "usage" | "messages">): E {
  if (!(error instanceof Error)) return error;
  // Another library's error may mean something else by these names.
  if (!TRANSCRIBED.has(error) && ("usage" in error || "messages" in error)) return error;
  TRANSCRIBED.add(error);
  // It came through the user's own function, which cannot be resumed. Only its own conversation holds the waiting call.
  const own = error.name === "ApprovalError" && (error as unknown as DeclaimError).messages;
  if (own && own.length > 0) messages = own;
  for (const [name, value] of Object.entries({ usage: { ...usage }, messages }))
    Reflect.defineProperty(error, name, { value, writable: true, configurable: true });
  return error;
}

/** One thing wrong with a value. `path` reads like `$.members[1].age`. */
export interface Issue {
  path: string;
  expected: string;
  received: string;
}

/** A reply that was sent back to the model, or ended the call. */
export interface Attempt {
  text: string;
  issues: Issue[];
}

export function describeIssues(issues: readonly Issue[]): string {
  return issues
    .map(({ path, expected, received }) => `- ${path}: expected ${expected}, received ${received}`)
    .join("\n");
}

/** A failure of what the model wrote. */
abstract class ReplyError extends DeclaimError {
  /** The call's invalid replies, oldest first. */
  attempts: Attempt[] = [];

  constructor(
    message: string,
    /** The reply, as far as it came. */
    readonly text: string,
  ) {
    super(message);
  }
}

/** The reply is not a value of the declared type. */
export class ParseError extends ReplyError {
  override name = "ParseError";

  constructor(
    readonly issues: Issue[],
    text: string,
    message = `The reply does not fit the declared type:\n${describeIssues(issues)}`,
  ) {
    super(message, text);
  }
}

/** The reply was cut off, by a token limit or a connection that closed early. */
export class TruncatedError extends ReplyError {
  override name = "TruncatedError";
}

/** The model, or the provider's filter, declined to answer. */
export class RefusalError extends ReplyError {
  override name = "RefusalError";
}

/** The request failed, after the model's own retries. */
export class ProviderError extends DeclaimError {
  override name = "ProviderError";
  readonly provider: string;
  /** The HTTP status, if a response came. */
  readonly status: number | undefined;
  /** Whether the same request could succeed later, as after a rate limit, an overload or a lost connection. */
  readonly retryable: boolean;
  /** If it is retryable, how long to wait first: what the provider asked for, or else a backoff. */
  declare retryAfterMs?: number;
  /** The model had begun its work, so the provider may charge for the request. */
  declare mayBeBilled?: true;

  constructor(message: string, details: { provider: string; status?: number; retryable?: boolean; cause?: unknown }) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.provider = details.provider;
    const { status } = details;
    this.status = status;
    this.retryable = details.retryable ?? (status === undefined || status >= 500 || [408, 409, 429].includes(status));
  }
}

/** The prompt does not fit the model's context. */
export class ContextLengthError extends ProviderError {
  override name = "ContextLengthError";

  constructor(message: string, details: { provider: string; status?: number; cause?: unknown }) {
    super(message, { ...details, retryable: false });
  }
}

/** The model was still calling tools after `maxSteps` replies. */
export class StepLimitError extends DeclaimError {
  override name = "StepLimitError";

  constructor(maxSteps: number, messages: Message[] = []) {
    super(`The model was still calling tools after ${maxSteps} steps. Raise maxSteps, or give it less to do.`);
    this.messages = messages;
  }
}

/** The model called a tool that needs approval. The call waits at the end of `messages`, and has not run. */
export class ApprovalError extends DeclaimError {
  override name = "ApprovalError";

  constructor(readonly calls: RequestedCall[]) {
    const names = calls.map(({ name }) => name).join(", ");
    super(
      `The call of ${names} needs approval. Give this error's messages to a Chat, and use runCalls or declineCalls.`,
    );
  }
}

/** A reply or a value is larger or deeper than the `limits` option allows. */
export class LimitError extends DeclaimError {
  override name = "LimitError";

  constructor(
    readonly limit: "maxLength" | "maxDepth",
    allowed: number,
  ) {
    const excess = limit === "maxLength" ? `longer than ${allowed} characters` : `nested deeper than ${allowed} levels`;
    super(`The value is ${excess}. To allow more, set the option limits.${limit}.`);
  }
}

/** Something in the program's set-up is missing or wrong. Trying again will not help. */
export class SetupError extends DeclaimError {
  override name = "SetupError";
}

/** A budget refused a request, or its limit cut a reply off. */
export class BudgetError extends DeclaimError {
  override name = "BudgetError";
}

const REFUSALS = new WeakSet<object>();

/** What a program's own budget throws reaches the program unchanged, and is treated like a `BudgetError` on its way. */
export function markAsRefusal(thrown: unknown): Error {
  const error = thrown instanceof Error ? thrown : new BudgetError(messageOf(thrown), { cause: thrown });
  REFUSALS.add(error);
  return error;
}

export function isFromBudget(error: unknown): boolean {
  return error instanceof BudgetError || REFUSALS.has(error as object);
}

/** A value from the program, such as an argument, is not of its declared type. */
export class SerializeError extends DeclaimError {
  override name = "SerializeError";

  constructor(readonly issues: Issue[]) {
    super(`The value cannot be written as its declared type:\n${describeIssues(issues)}`);
  }
}

/** The call's `signal` was aborted. `cause` is the signal's reason. */
export class AbortError extends DeclaimError {
  override name = "AbortError";

  constructor(reason: unknown) {
    super("The call was aborted.", { cause: reason });
  }
}

/** Whether what a tool or a check threw is for the program, and not for the model to fix. */
export function endsCall(error: unknown): boolean {
  return error instanceof SetupError || error instanceof ApprovalError || isFromBudget(error);
}

export function messageOf(error: unknown): string {
  // Some libraries throw plain objects, and an error from another realm is no instance of this `Error`.
  const { message } = Object(error);
  return typeof message === "string" ? message : String(error);
}
