// What a failure means: for a later run, and in the journal.
import { FINAL, isFinalKind } from "../call/fatal-errors.js";
import { ApprovalError, DeclaimError, messageOf, withTranscript } from "../core/errors.js";
import type { Usage } from "../core/model.js";
import type { StoredError } from "./journal-format.js";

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
