// One request's work on a stored chat, which it saves after each step.
import type { Options } from "../call/options.js";
import { unanswered, waitingCalls } from "../call/pause.js";
import { toolMessage } from "../call/steps.js";
import { hasRun } from "../call/tool-runs.js";
import { Chat, type ChatEvents } from "../chat/chat.js";
import { sameValue } from "../codec/decode/equality.js";
import { parsed } from "../codec/decode/json-text.js";
import { AbortError, type DeclaimError } from "../core/errors.js";
import type { Message, RequestedCall } from "../core/messages.js";
import { addUsage, noUsage } from "../core/usage.js";
import type { FunctionSchema } from "../function-schema/function-schema.js";
import { type Progress, progressOf, type ShownCall, typedValues } from "../stream/events.js";
import { Conflict, type StoredChat } from "./stored-chat.js";
import { DECLINED, interruptCalls, type Turn } from "./turns.js";
import type { Decision } from "./ui-messages.js";
import { EMPTY_REPLY, isEmptyAnswer, PageError, pageMessage, type UIEvent } from "./ui-response.js";

/** A request saves this often while it works, and is taken for dead if it has not for the longer time. */
const [HEARTBEAT_MS, LEASE_MS] = [3000, 10_000];

const LONGEST_HOLD_MS = 15 * 60_000;
export const CHANGED = "Another request has changed this chat.";

export type CallDecision = Omit<Decision, "approvalId"> & { id: string };

export class Conversation {
  private readonly id = crypto.randomUUID();
  /** Aborts once another request has taken the chat over. */
  private readonly lost = new AbortController();
  private saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly stored: StoredChat,
    private readonly options: Options,
  ) {}

  private get turn(): Turn {
    return this.stored.turns.at(-1) as Turn;
  }

  /** Saves the chat as this request's to work on, unless another request saves first. */
  claim(messageId: string): Promise<boolean> {
    this.stored.lease = { id: this.id, messageId, until: Date.now() + LEASE_MS };
    delete this.stored.rest.answer;
    return this.stored.save();
  }

  /** Holds the chat while the work lasts, and saves it however that ends. */
  async hold(work: () => Promise<void>): Promise<void> {
    // A tool that never ends must not hold the chat for ever, or keep the process alive.
    const end = Date.now() + LONGEST_HOLD_MS;
    const heartbeat = setInterval(
      () => (Date.now() < end ? this.save().catch(() => {}) : clearInterval(heartbeat)),
      HEARTBEAT_MS,
    );
    Object(heartbeat).unref?.();
    try {
      await work();
    } catch (error) {
      if (!(error instanceof AbortError)) this.turn.error = pageMessage(error);
      throw error;
    } finally {
      clearInterval(heartbeat);
      await this.saving;
      this.stored.release();
      await this.save().catch((error) => this.handOver(error));
    }
  }

  save(): Promise<void> {
    const saved = this.saving.then(async () => {
      const { stored } = this;
      if (stored.lease) stored.lease.until = Date.now() + LEASE_MS;
      while (!this.lost.signal.aborted && !(await stored.save())) {
        const other = await stored.reopen();
        if (other.lease?.id !== this.id || other.revision <= stored.revision) this.lost.abort();
        // The chat is still this request's, and the one before it has handed over a result.
        else stored.takeResults(other);
        stored.revision = other.revision;
      }
      if (this.lost.signal.aborted) throw new Conflict(CHANGED);
    });
    this.saving = saved.catch(() => {});
    return saved;
  }

  /** The request that has taken over has these calls as interrupted, so it is given their results. */
  private async handOver(error: unknown): Promise<never> {
    for (let seen = -1; error instanceof Conflict; ) {
      const other = await this.stored.reopen();
      if (other.revision <= seen || !other.takeResults(this.stored) || (await other.save())) break;
      seen = other.revision;
    }
    throw error;
  }

  /** It takes no signal: a closed tab must not stop an approved call halfway, or lose its result. */
  async carryOut(decisions: CallDecision[]): Promise<void> {
    const { turn, stored } = this;
    let chat = new Chat({ ...this.options, messages: turn.messages });
    for (const { id, isApproved, reason } of decisions) if (!isApproved) chat = chat.declineCalls([id], reason);
    turn.messages = chat.messages;
    const approved = decisions.filter(({ isApproved }) => isApproved);
    let ended: Pick<Chat, "messages" | "usage"> | undefined;
    try {
      ended = await chat.runCalls(approved);
    } catch (error) {
      const { messages } = Object(error) as DeclaimError;
      // Unless they are those of another conversation, they hold the results of the calls that ended.
      if (sameValue(messages?.[0], chat.messages[0]) && messages.length >= chat.messages.length)
        ended = error as DeclaimError;
      throw error;
    } finally {
      turn.messages = ended?.messages ?? turn.messages;
      addUsage(stored.rest.usage, ended?.usage ?? noUsage());
    }
    // An approved call may be of a stub, which has now paused for a call of its own.
    for (const { id } of waitingCalls(unanswered(turn.messages)))
      if (approved.some((outer) => id.startsWith(`${outer.id}/`))) this.ask(id);
  }

  /** Gets the model's replies, and gives the events that must wait until the chat is saved. */
  async answer(
    schema: FunctionSchema<unknown> | undefined,
    outer: AbortSignal,
    emit: (event: UIEvent) => void,
  ): Promise<UIEvent[]> {
    const { turn, stored } = this;
    interruptCalls(turn);
    const saved = stored.chat;
    const start = saved.messages.length - turn.messages.length;
    const chat = Chat.fromJSON(saved, this.options);
    const signal = AbortSignal.any([outer, this.lost.signal]);
    const events = (schema ? chat.events(schema, { signal }) : chat.events({ signal })) as ChatEvents<unknown>;
    const progress = progressOf.get(events.done) as Progress;
    /** Where the results of the last whole step begin. */
    let stepEnd = saved.messages.length;
    const noteSteps = (): void => {
      const { messages = [], usage = noUsage(), job } = progress.call ?? {};
      let end = stepEnd;
      while (messages[end]?.role === "tool") end++;
      if (messages.length >= end) turn.messages = messages.slice(start, end);
      stored.rest = {
        ...saved,
        history: job?.historyState ?? saved.history,
        usage: addUsage({ ...saved.usage }, usage),
      };
    };
    progress.beforeTools = (shown) => {
      stepEnd = progress.call?.messages.length ?? 0;
      noteSteps();
      this.noteInputs(unanswered(turn.messages), shown);
      return this.save();
    };

    const held: UIEvent[] = [];
    let typed: UIEvent | undefined;
    try {
      for await (const event of events) {
        if (isEmptyAnswer(event)) throw new PageError(EMPTY_REPLY);
        if (typedValues.has(event)) typed = event;
        if (event.type === "approval" || event.type === "answer") held.push(event);
        else emit(event);
        if (event.type !== "result") continue;
        noteSteps();
        await this.save();
      }
      const ended = (await events.chat).toJSON();
      stored.rest = ended;
      turn.messages = ended.messages.slice(start);
    } catch (error) {
      await events.done.catch(() => {});
      await Promise.allSettled(progress.answering);
      noteSteps();
      this.noteCut(progress.text, typed && typedValues.get(typed)?.write());
      throw error;
    }
    if (typed?.type === "answer") turn.answer = { value: typedValues.get(typed)?.write(), isDone: true };
    // The calls after the last step are those of the tool that returns a typed answer.
    const returns = turn.messages
      .slice(stepEnd - start)
      .flatMap((one) => (one.role === "assistant" && one.toolCalls) || []);
    this.noteInputs(returns, []);
    return held.map((event) => {
      if (event.type !== "approval") return event;
      if (event.id.includes("/")) this.noteInputs([{ ...event, arguments: "" }], [event]);
      return { ...event, approvalId: this.ask(event.id) };
    });
  }

  /** Keeps what the page has been shown of a reply that did not end. */
  private noteCut(text: string, value: unknown): void {
    const { turn } = this;
    const unstarted = unanswered(turn.messages).filter((call) => !call.paused && !hasRun(call));
    const added: Message[] = unstarted.map((call) => toolMessage(call, `${DECLINED}: the reply was stopped.`, true));
    turn.messages = [...turn.messages, ...added];
    if (value !== undefined) turn.answer = { value, isDone: false };
    const content = value === undefined ? text : JSON.stringify(value);
    if (content.trim() && unanswered(turn.messages).length === 0)
      turn.messages = [...turn.messages, { role: "assistant", content }];
    turn.isCut = true;
  }

  private noteInputs(calls: RequestedCall[], shown: ShownCall[]): void {
    for (const { id, arguments: text } of calls) {
      const input = shown.find((call) => call.id === id)?.arguments ?? null;
      if (!sameValue(input, parsed(text)?.json)) this.turn.inputs = [...(this.turn.inputs ?? []), [id, input]];
    }
  }

  private ask(callId: string): string {
    const approvalId = crypto.randomUUID();
    this.stored.approvals.set(approvalId, callId);
    this.turn.asked = [...(this.turn.asked ?? []), [approvalId, callId]];
    return approvalId;
  }
}
