// Whether a failure is that of one input, or would be that of every other too.
import {
  ApprovalError,
  ContextLengthError,
  isFromBudget,
  LimitError,
  ProviderError,
  RefusalError,
  SetupError,
  StepLimitError,
  TruncatedError,
} from "../core/errors.js";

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

export const FINAL = { ApprovalError, LimitError, RefusalError, StepLimitError, TruncatedError };

/** Whether the model's reply ended the call, in a way that feedback can't fix. */
export function isFinalKind(error: unknown): boolean {
  return Object.values(FINAL).some((kind) => error instanceof kind);
}
