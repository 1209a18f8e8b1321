// Decides what a request does: work on the chat, wait for the request that does, or give the stored outcome.
import type { Options } from "../call/options.js";
import { Chat } from "../chat/chat.js";

import type { Message } from "../core/messages.js";
import type { FunctionSchema } from "../function-schema/function-schema.js";
import { align, replyIn } from "./align.js";
import { type CallDecision, CHANGED, Conversation } from "./conversation.js";
import { NOT_WAITING, type Posted } from "./posted.js";
import { ShownReply, stepsOf, untold } from "./replay.js";
import { Conflict, type StoredChat } from "./stored-chat.js";
import { closeCalls, dropReply, isAnswered, isDeclined, isSameTurn, lastText, type Turn } from "./turns.js";
import { decisionsIn, type UIMessage } from "./ui-messages.js";
import { PageError, type UIEvent } from "./ui-response.js";

/** How long a new message waits for the request before it, which has most often just been stopped, before it takes over. */
const PATIENCE_MS = 2000;

type Work = () => Promise<void>;

export interface Setting {
  /** Of the turn that the response is for, if the request names none. */
  turnId: string | undefined;
  options: Options;
  opening: readonly Message[];
  schema: FunctionSchema<unknown> | undefined;
  signal: AbortSignal;
  emit(event: UIEvent): void;
}

export class Exchange {
  private readonly startedAt = Date.now();
  private shown: ShownReply | undefined;
  private hasWaited = false;

  constructor(
    private stored: StoredChat,
    /** With none, the request only follows the last reply. */
    private readonly posted: Posted | undefined,
    private readonly setting: Setting,
  ) {}

  /** Gives the rest of the request's work. Throws a `Conflict` if it cannot be done. */
  async begin(): Promise<Work> {
    const { stored, posted } = this;
    const last = stored.turns.at(-1);
    // With no such turn, the request brings a new message.
    const turn = posted ? this.repeatedTurn(posted) : stored.turns.find(({ id }) => id === this.setting.turnId);
    const continued = posted && !posted.turn ? posted.messages.at(-1) : undefined;
    if (turn) this.shown ??= new ShownReply(continued?.parts ?? [], turn);
    if (this.mustWait(turn)) return () => this.wait(turn);
    if (!posted || (turn && turn !== last)) return async () => this.replay(turn);

    const decisions = this.takeDecisions(turn ? continued : last && replyIn(posted.messages, last));
    // A reply is asked for again, but not by a request that was made before it ended.
    const isAnew = !!posted.turn && posted.isRegenerating && !this.hasWaited;
    const hasEnded = turn && (isAnswered(turn) || stored.approvals.size > 0 || (this.hasWaited && turn.error));
    if (hasEnded && decisions.length === 0 && !isAnew) return async () => this.replay(turn);

    if (decisions.length === 0) this.prepare(posted, turn, isAnew);
    else if (last) last.error = undefined;
    this.useTodaysSystemText();
    const conversation = new Conversation(stored, this.setting.options);
    if (await conversation.claim((turn ?? (posted.turn as Turn)).id))
      return () => this.work(conversation, posted, turn, decisions);
    this.stored = await stored.reopen();
    if (this.stored.revision <= stored.revision) throw new Conflict(CHANGED);
    this.hasWaited = true;
    return this.begin();
  }

  private async work(
    conversation: Conversation,
    posted: Posted,
    turn: Turn | undefined,
    decisions: CallDecision[],
  ): Promise<void> {
    const { stored } = this;
    const { emit, schema, signal } = this.setting;
    const asked = turn?.asked;
    let held: UIEvent[] = [];
    await conversation.hold(async () => {
      if (decisions.length > 0) {
        await conversation
          .carryOut(decisions)
          .finally(() => turn && this.shown?.outcomes(stepsOf(turn, stored)).forEach(emit));
        if (!turn) this.prepare(posted, turn, false);
        if (stored.approvals.size > 0) return;
        await conversation.save();
      }
      if (posted.turn) untold(posted.messages, stored).forEach(emit);
      if (decisions.length === 0) this.catchUp(turn);
      held = await conversation.answer(schema, signal, emit);
    });
    // An approval must find its request in the store, so the page hears of it afterwards.
    if (held.length === 0 && turn?.asked !== asked) this.catchUp(turn);
    held.forEach(emit);
  }

  private mustWait(turn: Turn | undefined): boolean {
    const { lease, turns } = this.stored;
    if (!lease || turn || !this.posted) return !!lease && turn === turns.at(-1);
    return lease.messageId === this.posted.turn?.id || Date.now() < this.startedAt + PATIENCE_MS;
  }

  /** Uses up the requests for approval that this reply answers. Once that is saved, no other request can act on them. */
  private takeDecisions(reply: UIMessage | undefined): CallDecision[] {
    const { approvals } = this.stored;
    return (reply ? decisionsIn(reply) : []).flatMap(({ approvalId, ...decision }) => {
      const id = approvals.get(approvalId);
      return id !== undefined && approvals.delete(approvalId) ? { id, ...decision } : [];
    });
  }

  /** Makes the chat end with the turn to answer, and agree with the page before that. */
  private prepare(posted: Posted, turn: Turn | undefined, isAnew: boolean): void {
    const { stored } = this;
    if (posted.turn) this.declineWaiting();
    else if (turn && lastText(turn)) turn.replaced = [...(turn.replaced ?? []), lastText(turn)];
    if (turn) dropReply(turn, (result) => !isAnew || !isDeclined(result));
    const earlier = turn ? stored.turns.slice(0, -1) : stored.turns;
    if (posted.turn) stored.rewrite(() => [...align(earlier, posted), turn ?? { ...(posted.turn as Turn) }]);
  }

  private replay(turn: Turn | undefined): void {
    this.catchUp(turn);
    if (turn?.error) throw new PageError(turn.error);
  }

  /** The stored turn that the request is about, unless it brings a new message. */
  private repeatedTurn({ turn, messages, isRegenerating, messageId }: Posted): Turn | undefined {
    const { turns } = this.stored;
    if (turn) {
      const same = turns.find((stored) => isSameTurn(stored, turn));
      return same === turns.at(-1) || !(isRegenerating || messageId) ? same : undefined;
    }
    const reply = messages.at(-1) as UIMessage;
    const ids = decisionsIn(reply).map(({ approvalId }) => approvalId);
    const found = turns.findLast((one) =>
      ids.length > 0 ? one.asked?.some(([id]) => ids.includes(id)) : replyIn(messages.slice(-2), one) === reply,
    );
    if (found) return found;
    throw new Conflict(NOT_WAITING);
  }

  private declineWaiting(): void {
    const { stored } = this;

    const last = stored.turns.at(-1);
    if (last && stored.approvals.size > 0) {
      const chat = new Chat({ messages: last.messages });
      last.asked &&= last.asked.map(([id, call]) => [stored.approvals.has(id) ? "" : id, call]);
      last.messages = chat.declineCalls(
        [...stored.approvals.values()],
        "The user went on without approving it.",
      ).messages;
    }
    stored.approvals.clear();
    if (last) closeCalls(last);
  }

  private useTodaysSystemText(): void {
    const { stored } = this;
    const { opening } = this.setting;
    const system = opening.filter((_, at) => opening.slice(0, at + 1).every(({ role }) => role === "system"));
    const end = stored.opening.findIndex(({ role }) => role !== "system");
    if (stored.revision === 0) stored.opening = new Chat({ messages: opening }).messages;
    else if (system.length > 0) stored.opening = [...system, ...(end < 0 ? [] : stored.opening.slice(end))];
  }

  private catchUp(turn: Turn | undefined, isRunning = false): void {
    const steps = turn ? stepsOf(turn, this.stored) : [];
    // A step is known by its calls, so one with none is given only at the end.
    while (isRunning && steps.at(-1)?.every(({ type }) => type !== "call")) steps.pop();
    this.shown?.catchUp(steps).forEach(this.setting.emit);
  }

  /** Shows each step that the other request saves, and then begins again. */
  private async wait(turn: Turn | undefined): Promise<void> {
    this.hasWaited = true;
    this.catchUp(turn, true);
    await new Promise((resolve) => setTimeout(resolve, Math.min(500, 2 + (Date.now() - this.startedAt) / 4)));
    if (this.setting.signal.aborted) return;
    this.stored = await this.stored.reopen();
    return (await this.begin())();
  }
}
