// What a failure means: for the job, for a later run, and in the journal.
import {
  ApprovalError,
  ContextLengthError,
  DeclaimError,
  isFromBudget,
  LimitError,
  messageOf,
  ProviderError,
  RefusalError,
  SetupError,
  StepLimitError,
  TruncatedError,
  withTranscript,
} from "../core/errors.js";
import type { Usage } from "../core/model.js";
import type { StoredError } from "./journal-format.js";

/** Some providers answer 400 to an empty account or a spending limit, */
const SPENT_QUOTA =
  /credit.balance|billing.hard.limit|insufficient.(quota|balance|credit)|(spend|spending|usage).(limit|cap)/i;
/** and to a wrong key or a missing model. */
const WRONG_SETUP =
  /api.?key|billing|quota|(invalid|unknown|no such) model|model\b.{0,80}(not (found|exist)|n't exist|decommissioned)/i;

/** Whether no input can be the cause of this error. */
export function isFatal(error: unknown): boolean {
  if (!(error instanceof ProviderError)) return error instanceof SetupError || isFromBudget(error);
  return !error.retryable && [401, 402, 429].includes(error.status ?? 0);
}

/** Whether the error points at the account or the model. Once the model has replied, only a spent quota still does. */
export function seemsFatal(error: unknown, hasReply: boolean): boolean {
  if (!(error instanceof ProviderError) || error instanceof ContextLengthError || error.retryable) return false;
  // An input's address, as of an image, may hold any word.
  const said = error.message.replace(/\w+:\/\/\S+/g, "");
  return SPENT_QUOTA.test(said) || (!hasReply && ([403, 404].includes(error.status ?? 0) || WRONG_SETUP.test(said)));
}

/** Whether every other input would fail the same way. After a reply, a 403 may be a filter that forbids one input. */
export function affectsAllInputs(error: unknown, hasReply: boolean): boolean {
  return isFatal(error) || seemsFatal(error, hasReply && Object(error).status === 403);
}

const FINAL = { ApprovalError, LimitError, RefusalError, StepLimitError, TruncatedError };

/** Whether the model's reply ended the call, in a way that feedback can't fix. */
export function isFinalKind(error: unknown): boolean {
  return Object.values(FINAL).some((kind) => error instanceof kind);
}

/** Whether a reply stopped with no reason given. Over HTTP, that is a connection that closed early. */
export function endedEarly({ name, message }: StoredError | Error): boolean {
  return name === "TruncatedError" && message.includes("(no reason given)");
}

/**
 * Whether a failure is known to be its input's own, so that asking again would only cost again. A rejected request never is:
 * no status tells a faulty input from a limit on the account. A model may improve on an invalid reply, and its context may grow.
 */
export function isOwnFailure(error: StoredError | Error, isOverHttp: boolean): boolean {
  if (!Object.hasOwn(FINAL, error.name) || (isOverHttp && endedEarly(error))) return false;
  return !(error.name === "TruncatedError" && error.message.includes("context is full"));
}

export function storeError(error: unknown): StoredError {
  const brief = { name: error instanceof Error ? error.name : "Error", message: messageOf(error) };
  if (!isFinalKind(error)) return brief;
  // The conversation is what a chat needs to approve the call.
  const messages = error instanceof ApprovalError ? error.messages : undefined;
  return { ...(error as object), ...brief, messages, cause: undefined };
}

export function restoreError({ message, messages = [], ...fields }: StoredError, usage: Usage): DeclaimError {
  const error: DeclaimError = Reflect.construct(DeclaimError, [message], FINAL[fields.name as keyof typeof FINAL]);
  return withTranscript(Object.assign(error, fields), { usage, messages });
}
