// What Temporal is told of an error: whether to try again, and when.
import { ApplicationFailure, type Info } from "@temporalio/activity";
import { endedEarly, isOwnFailure } from "../bulk/failures.js";
import { affectsAllInputs, isFinalKind } from "../call/fatal-errors.js";
import {
  ApprovalError,
  BudgetError,
  DeclaimError,
  isFromBudget,
  messageOf,
  ParseError,
  ProviderError,
  SerializeError,
  SetupError,
  withTranscript,
} from "../core/errors.js";
import type { FailureDetails } from "./types.js";

/** Temporal's default is to try for ever, and each invalid reply is paid for. */
const ATTEMPTS_FOR_INVALID_REPLIES = 3;

/** Past 2 MB, the server would put a failure of its own in place of this one. A character takes up to three bytes. */
const MAX_DETAILS_LENGTH = 500_000;
const MAX_MESSAGE_LENGTH = 2000;

/** Any other error is left to Temporal's own rules. */
export function toFailure(error: unknown, info: Info): unknown {
  if (!(error instanceof DeclaimError)) {
    return isFromBudget(error)
      ? toFailure(withTranscript(new BudgetError(messageOf(error)), error as DeclaimError), info)
      : error;
  }
  const failure = ApplicationFailure.create({
    message: error.message.slice(0, MAX_MESSAGE_LENGTH),
    type: error.name,
    nonRetryable: !mayPassOnRetry(error, info),
    nextRetryDelay: delayAskedFor(error, info),
    details: [detailsOf(error)],
  });
  return Object.assign(failure, { stack: error.stack?.replace(error.message, () => failure.message) });
}

function mayPassOnRetry(error: DeclaimError, { attempt, retryPolicy }: Info): boolean {
  if (error instanceof ProviderError) return error.retryable;
  if (error instanceof ParseError || endedEarly(error)) {
    const { maximumAttempts = 0 } = retryPolicy ?? {};
    return (maximumAttempts > 0 && Number.isFinite(maximumAttempts)) || attempt < ATTEMPTS_FOR_INVALID_REPLIES;
  }
  return !([SetupError, SerializeError, BudgetError].some((kind) => error instanceof kind) || isFinalKind(error));
}

/** The provider's wait, only where it is longer than the policy's, which it replaces. */
function delayAskedFor(error: DeclaimError, { attempt, retryPolicy }: Info): number | undefined {
  const asked = error instanceof ProviderError ? (error.retryAfterMs ?? 0) : 0;
  const { initialInterval = 1000, backoffCoefficient = 2, maximumInterval = 100_000 } = retryPolicy ?? {};
  const backoff = Math.min(Number(initialInterval) * backoffCoefficient ** (attempt - 1), Number(maximumInterval));
  return asked > backoff ? Math.ceil(asked) : undefined;
}

function detailsOf(error: DeclaimError): FailureDetails {
  const { usage, messages } = error;
  const { provider, status, issues, calls } = error as Partial<ProviderError & ParseError & ApprovalError>;
  const flags = { affectsAllInputs: affectsAllInputs(error, true), isFinal: isOwnFailure(error, true) };
  const brief = { usage, provider, status, ...flags };
  // The conversation is what a chat needs to approve the call.
  const whole = { ...brief, issues, calls, messages: error instanceof ApprovalError ? messages : undefined };
  return JSON.stringify(whole).length <= MAX_DETAILS_LENGTH ? whole : brief;
}
