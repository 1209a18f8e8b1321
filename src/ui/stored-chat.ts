// Version 1 of what `respondToChat` stores. Users keep these in databases, so every later release must read them.
import { HEADER as CHAT_HEADER, readSaved, type SavedChat } from "../chat/saved.js";
import { sameValue } from "../codec/decode/equality.js";
import { SetupError } from "../core/errors.js";
import type { Message } from "../core/messages.js";
import { readFormat, refusal } from "../core/stored-format.js";
import { noUsage } from "../core/usage.js";
import { closeCalls, isInterrupted, type Turn } from "./turns.js";
import { PageError } from "./ui-response.js";

/** Where one user's chats are kept. An id has only letters, digits, `_` and `-`. */
export interface ChatStore {
  /** The text of the chat's highest revision, if it has any. It must see every save that has given `true`. */
  load(id: string): string | undefined | Promise<string | undefined>;
  /**
   * Stores a revision, counted from 1, and gives `true`. In the same step, gives `false` if it has had that one already.
   * Earlier revisions are never read again.
   */
  save(id: string, revision: number, text: string): boolean | Promise<boolean>;
}

/** Another request has changed the chat, or the page answers a question that was never asked. */
export class Conflict extends PageError {}

/** The request that is working on the chat. Unless it saves again by `until`, it is taken for dead. */
interface Lease {
  id: string;
  /** The user's message that it answers. */
  messageId: string;
  until: number;
}

interface Stored {
  revision: number;
  chat: SavedChat;
  /** Each user message's id in the page, and its index in the chat. */
  turns: [messageId: string, index: number, details?: Omit<Turn, "id" | "messages">][];
  /** The requests for approval that have not been answered. */
  approvals: [approvalId: string, callId: string][];
  lease?: Lease;
}

const HEADER = { format: "declaim-ui-chat", version: 1 };

export const CHAT_ID = /^[\w-]{1,128}$/;

export class StoredChat {
  revision = 0;
  /** What comes before the first turn, such as a system message. */
  opening: readonly Message[] = [];
  turns: Turn[] = [];
  /** The last turn's calls that wait, by the ids of their approvals. */
  approvals = new Map<string, string>();
  lease: Lease | undefined;
  /** All that a `Chat` saves beside its messages. */
  rest: Omit<SavedChat, "messages"> = { ...CHAT_HEADER, usage: noUsage() };

  private constructor(
    private readonly store: ChatStore,
    private readonly id: string,
  ) {}

  static async open(store: ChatStore, id: string): Promise<StoredChat> {
    const [opened, text] = [new StoredChat(store, id), await store.load(id)];
    if (!text) return opened;
    const refuse = refusal("The chat that the store gave");
    const { revision, chat, turns, approvals, lease } = readFormat(text, HEADER, refuse) as unknown as Stored;
    if (!Number.isInteger(revision) || !Array.isArray(turns) || !Array.isArray(approvals))
      refuse('it lacks "revision", "turns" or "approvals"');
    const { messages, ...rest } = readSaved(chat);
    Object.assign(opened, { revision, rest, approvals: new Map(approvals) });
    turns.sort(([, a], [, b]) => a - b);
    opened.opening = messages.slice(0, turns[0]?.[1]);
    opened.turns = turns.map(([id, at, details], next) => ({
      ...details,
      id,
      messages: messages.slice(at, turns[next + 1]?.[1]),
    }));
    const last = opened.turns.at(-1);
    if (last && approvals.length > 0) last.asked ??= approvals;
    if (lease && lease.until > Date.now()) opened.lease = lease;
    else opened.release();
    return opened;
  }

  get chat(): SavedChat {
    return { ...this.rest, messages: [...this.opening, ...this.turns.flatMap(({ messages }) => messages)] };
  }

  /** Changes the turns. A summary must not keep what the page has deleted, so it goes if what it covers has changed. */
  rewrite(change: () => Turn[]): void {
    const { messages: before, history } = this.chat;
    this.turns = change();
    if (!history?.cut) return;
    const after = this.chat.messages;
    const covered = before.slice(0, before.findIndex(({ role }) => role !== "system") + history.cut.count);
    if (covered.some((message, at) => message !== after[at] && !sameValue(message, after[at])))
      this.rest.history = { scale: history.scale };
  }

  /** Ends the lease. A call that has no result, and that nobody is asked about, will never get one. */
  release(): void {
    const last = this.turns.at(-1);
    if (last && this.approvals.size === 0) closeCalls(last);
    this.lease = undefined;
  }

  reopen(): Promise<StoredChat> {
    return StoredChat.open(this.store, this.id);
  }

  /** Gives `false` if another request has saved since this one loaded or saved. */
  async save(): Promise<boolean> {
    const { chat, lease } = this;
    const revision = this.revision + 1;
    let index = this.opening.length;
    const turns: Stored["turns"] = this.turns.map(({ id, messages, ...details }) => {
      index += messages.length;
      return [id, index - messages.length, details];
    });
    const stored: Stored = { revision, chat, turns, approvals: [...this.approvals], lease };
    const isSaved = await this.store.save(this.id, revision, JSON.stringify({ ...HEADER, ...stored }));
    if (typeof isSaved !== "boolean")
      throw new SetupError(`A store's save must give true, or false for a revision that it has, not ${isSaved}.`);
    if (isSaved) this.revision = revision;
    return isSaved;
  }

  /** Takes from another copy of the chat the results of calls that this one has as interrupted. Tells if there were any. */
  takeResults(other: StoredChat): boolean {
    let isChanged = false;
    const known = other.chat.messages.filter((message) => message.role === "tool").filter((one) => !isInterrupted(one));
    for (const turn of this.turns)
      turn.messages = turn.messages.map((message) => {
        const result = isInterrupted(message) && known.find(({ toolCallId }) => toolCallId === message.toolCallId);
        isChanged ||= !!result;
        return result || message;
      });
    return isChanged;
  }
}
