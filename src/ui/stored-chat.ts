// Version 1 of what `respondToChat` stores. Users keep these in databases, so every later release must read them.
import type { SavedChat } from "../chat/saved.js";
import { readFormat, refusal } from "../core/stored-format.js";

/** Where one user's chats are kept. An id has only letters, digits, `_` and `-`. */
export interface ChatStore {
  /** The text of the chat's highest revision, if it has any. */
  load(id: string): string | undefined | Promise<string | undefined>;
  /** Stores a revision, counted from 1, and gives `true`. In the same step, gives `false` if that one was stored before. */
  save(id: string, revision: number, text: string): boolean | Promise<boolean>;
}

export interface StoredChat {
  revision: number;
  chat: SavedChat;
  /** Each user message's id in the page, and its index in the chat. */
  turns: [messageId: string, index: number][];
  /** The requests for approval that have not been answered. */
  approvals: [approvalId: string, callId: string][];
}

const HEADER = { format: "declaim-ui-chat", version: 1 };

export const writeStored = (stored: StoredChat): string => JSON.stringify({ ...HEADER, ...stored });

export function readStored(text: string): StoredChat {
  const refuse = refusal("The chat that the store gave");
  const stored = readFormat(text, HEADER, refuse);
  const isValid = Number.isInteger(stored.revision) && Array.isArray(stored.turns) && Array.isArray(stored.approvals);
  return isValid ? (stored as unknown as StoredChat) : refuse('it lacks "revision", "turns" or "approvals"');
}
