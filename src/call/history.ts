// The option `history`: it keeps each request under a size, and changes only what is sent.
import { ContextLengthError, endsCall, SetupError } from "../core/errors.js";
import type { Message } from "../core/messages.js";
import type { ModelReply, ModelRequest, Usage } from "../core/model.js";
import { hash } from "../providers/shared/hash.js";
import { withUniqueIds } from "./call-ids.js";
import { tokensOfMessage, tokensOfRequest } from "./estimate.js";
import type { HistoryState, Job, OpenCall } from "./job.js";
import type { HistoryOptions } from "./options.js";
import { inheritedFrom } from "./resolve-options.js";
import { workFor } from "./scope.js";
import { shortenMessage, shortenResult } from "./shorten.js";
import { isFeedback } from "./steps.js";

/** Shares of `maxTokens`. A cut comes early, as sizes are estimates, and goes deep, as each one empties a provider's cache. */
const CUT_AT = 0.85;
const CUT_TO = 0.4;
/** No text is shortened to less. */
const LEAST_CHARACTERS = 500;

const startsTurn = (message: Message): boolean => message.role === "user" && !isFeedback(message);

const textOf = ({ content }: Message): unknown =>
  typeof content === "string" ? content : content.map((part) => part.type === "text" && part.text);

/** It tells whether the conversation is still the one that was cut. */
const markOf = (messages: readonly Message[], count: number): number =>
  hash(JSON.stringify(messages.slice(0, count).map(textOf)));

/** The last message that each cut dropped. Messages are edited only in a saved copy, so while it stays no hash is needed. */
const lastDropped = new WeakMap<object, Message>();

const asMessages = (summary: string | undefined): Message[] =>
  summary ? [{ role: "user", content: `A summary of the conversation so far:\n${summary}` }] : [];

/** Sends a request with no more of its conversation than fits. */
export async function sendWithHistory(
  call: OpenCall,
  request: ModelRequest,
  send: (fitted: ModelRequest) => Promise<ModelReply>,
): Promise<ModelReply> {
  const window = new Window(call, request);
  let limit = window.options.maxTokens;
  for (;;) {
    const sent = await window.fit(limit);
    try {
      const reply = await send(sent);
      window.correct(sent, reply.usage);
      // The model no longer sees the ids of the calls that were dropped.
      return reply.message.toolCalls ? withUniqueIds(reply, call.messages) : reply;
    } catch (error) {
      if (!(error instanceof ContextLengthError)) throw error;
      // The estimate was too low, or the model has less room than `maxTokens`.
      limit = window.sizeOf(sent) * CUT_AT;
      if (window.sizeOf(await window.fit(limit)) >= window.sizeOf(sent)) throw error;
    }
  }
}

/** The range of turns that may be dropped. A stub's own messages and examples are part of its question. */
function earlierTurnsOf({ isChat, turns, spliced }: Job): [from: number, to: number] {
  if (isChat) return [0, turns.length];
  const isSpliced = (turn: unknown): boolean => !!spliced?.has(turn as Message);
  const afterExamples = turns.findLastIndex(({ role }) => role === "example") + 1;
  return [Math.max(afterExamples, turns.findIndex(isSpliced)), turns.findLastIndex(isSpliced) + 1];
}

class Window {
  readonly options: HistoryOptions;
  private readonly state: HistoryState;
  /** The first system messages, and what a stub has before its `@history`. They always stay. */
  private readonly opening: readonly Message[];
  private readonly conversation: readonly Message[];
  /** Where the current turn starts in the conversation. */
  private readonly current: number;

  constructor(
    private readonly call: OpenCall,
    private readonly request: ModelRequest,
  ) {
    const { job } = call;
    const { messages } = request;
    this.options = job.settings.history as HistoryOptions;
    job.historyState ??= {};
    this.state = job.historyState;
    // Turns are counted from the end, as the instructions and each example may have become more messages.
    const offset = messages.length - call.state.added.length - job.turns.length;
    const [from, to] = earlierTurnsOf(job);
    const start = messages.findIndex(({ role }, at) => at >= offset + from && role !== "system");
    this.opening = start < 0 ? messages : messages.slice(0, start);
    this.conversation = messages.slice(this.opening.length);
    this.current = Math.max(0, Math.min(offset + to - start, this.conversation.findLastIndex(startsTurn)));
    const { cut } = this.state;
    if (!cut) return;
    const last = this.conversation[cut.count - 1] as Message;
    const isEdited = lastDropped.get(cut) !== last && cut.fullMark !== markOf(this.conversation, cut.count);
    if (isEdited || cut.count > this.current) this.state.cut = undefined;
    else lastDropped.set(cut, last);
  }

  sizeOf(request: ModelRequest): number {
    return tokensOfRequest(request) * (this.state.scale ?? 1);
  }

  /** The input of a reply that searched includes what it found, so it tells nothing of the request's size. */
  correct(sent: ModelRequest, { inputTokens, webSearches, isEstimate }: Usage): void {
    if (inputTokens > 0 && !webSearches && !isEstimate)
      this.state.scale = Math.min(Math.max(inputTokens / tokensOfRequest(sent), 0.5), 4);
  }

  async fit(limit: number): Promise<ModelRequest> {
    const size = this.sizeOf(this.cutRequest());
    if (size > limit * CUT_AT) {
      await this.cutBy(size - limit * CUT_TO).catch((error) => {
        // A summary that fails loses nothing while the request still fits. The next request tries again.
        if (size > limit || endsCall(error) || this.request.signal?.aborted) throw error;
      });
    }
    return this.withShortResults(this.cutRequest(), limit);
  }

  private cutRequest(): ModelRequest {
    const { request, opening, conversation } = this;
    const { count = 0, system = [], summary } = this.state.cut ?? {};
    const kept = [
      ...opening,
      ...system.flatMap((at) => conversation[at] ?? []),
      ...asMessages(summary),
      ...conversation.slice(count),
    ];
    const messages = kept.map((message) => this.asSent(message));
    const cache =
      request.cache && count > 0
        ? { fixedMessages: Math.min(request.cache.fixedMessages, opening.length) }
        : request.cache;
    return { ...request, messages, cache };
  }

  private asSent(message: Message): Message {
    return shortenResult(message, this.call.job.settings.limits?.maxToolResult);
  }

  /** Drops whole turns, so a tool call stays with its result. */
  private async cutBy(tokens: number): Promise<void> {
    const { conversation, current, state } = this;
    const scale = state.scale ?? 1;
    while (tokens > 0 && (state.cut?.count ?? 0) < current) {
      const from = state.cut?.count ?? 0;
      // A long conversation that was never cut is summarised in parts, each of which fits a model.
      const most = Math.min(tokens, this.options.summarize ? this.options.maxTokens * CUT_AT : tokens);
      let [count, dropped] = [from, 0];
      do dropped += tokensOfMessage(this.asSent(conversation[count++] as Message)) * scale;
      while (count < current && (dropped < most || !startsTurn(conversation[count] as Message)));
      const summary = await this.summarize(conversation.slice(from, count));
      const system = [...(state.cut?.system ?? [])];
      for (let at = from; at < count; at++) if (conversation[at]?.role === "system") system.push(at);
      state.cut = { count, fullMark: markOf(conversation, count), system, summary };
      tokens -= dropped;
    }
  }

  private async summarize(dropped: readonly Message[]): Promise<string | undefined> {
    const { summarize, maxTokens } = this.options;
    if (!summarize) return this.state.cut?.summary;
    // One result may be larger than the model that summarises has room for.
    let said = dropped
      .filter(({ role }) => role !== "system")
      .map((message) => shortenResult(this.asSent(message), maxTokens));
    // The summary's own request must not be summarised.
    const settings = {
      ...inheritedFrom(this.call, this.request.signal),
      history: { maxTokens: Number.MAX_SAFE_INTEGER },
    };
    const earlier = asMessages(this.state.cut?.summary);
    // A message that is too long to summarise would otherwise fail every later turn.
    for (let most = maxTokens * 2; ; most >>= 1) {
      try {
        const summary = await workFor(settings, () => summarize([...earlier, ...said]));
        if (typeof summary !== "string") throw new SetupError("The function history.summarize must give a string.");
        if (!summary.trim()) throw new Error("The function history.summarize gave an empty summary.");
        return summary;
      } catch (error) {
        if (!(error instanceof ContextLengthError) || most < LEAST_CHARACTERS) throw error;
        said = said.map((message) => shortenMessage(message, most));
      }
    }
  }

  /** The current turn is never dropped, but its tools' results can be shortened. */
  private withShortResults(request: ModelRequest, limit: number): ModelRequest {
    const longest = request.messages.reduce(
      (most, { role, content }) => Math.max(most, role === "tool" ? content.length : 0),
      0,
    );
    let fitted = request;
    for (let most = longest >> 1; most >= LEAST_CHARACTERS && this.sizeOf(fitted) > limit; most >>= 1) {
      fitted = { ...request, messages: request.messages.map((message) => shortenResult(message, most)) };
    }
    return fitted;
  }
}
