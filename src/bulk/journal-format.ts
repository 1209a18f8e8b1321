// Version 1 of the journal: a line of JSON for its header, and one for each entry. Every later release must read it.
import type { CallState } from "../call/job.js";
import type { WrittenAnswer } from "../call/written-answer.js";
import { isObject } from "../core/json.js";
import type { Message, Source } from "../core/messages.js";
import type { Usage } from "../core/model.js";

export const HEADER = { format: "declaim-journal", version: 1 };

/** Of the entries with one key, the last holds. */
interface OfCall {
  /** For the reader: it is part of the key. */
  id: string;
  key: string;
  /** How many of the call's requests have ended in batches. With the key, it names the next. */
  round: number;
  /** What all runs have paid for the call. */
  usage: Usage;
}

/** A call that has not ended. */
export interface StepEntry extends OfCall {
  type: "step";
  state: CallState;
}

export interface StoredError {
  name: string;
  message: string;
  messages?: Message[];
  [field: string]: unknown;
}

export type CallEntry =
  | StepEntry
  | (OfCall & { type: "result"; answer: WrittenAnswer; prose?: "ignore"; sources?: Source[]; measured?: unknown })
  /** A failure can be reused only under the same `limits`. If it is not, the call goes on from its last step. */
  | (OfCall & { type: "failure"; limits?: string; error: StoredError });

/** Written before a batch is submitted. */
export interface SubmissionEntry {
  type: "submission";
  token: string;
  /** Milliseconds since 1970. */
  at: number;
  requests: string[];
}

/** The provider's id for a submission, or `null` if it made no batch. */
export interface BatchEntry {
  type: "batch";
  token: string;
  batch: string | null;
  /** A run ended because the provider denied having it. */
  isMissing?: boolean;
}

export type Entry = CallEntry | SubmissionEntry | BatchEntry;

export function isEntry(entry: unknown): entry is Entry {
  if (!isObject(entry)) return false;
  const { type, key, token, usage } = entry;
  if (type === "submission") return typeof token === "string" && Array.isArray(entry.requests);
  if (type === "batch") return typeof token === "string";
  const content = type === "result" ? entry.answer : type === "step" ? entry.state : type === "failure" && entry.error;
  return typeof key === "string" && isObject(usage) && isObject(content);
}
