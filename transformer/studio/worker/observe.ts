import { isDeepStrictEqual } from "node:util";
import {
  type Delta,
  Exchanges,
  type Message,
  type Middleware,
  type Model,
  type ModelReply,
  type ModelRequest,
  messageOf,
  type OpenCall,
  type RequestedCall,
  recordedModel,
  recordedReply,
  recordedRequest,
  type ToolMessage,
} from "../../../src/entries/internal.js";
import { dollarsOf } from "../../runner/dollars.js";
import { nameOf } from "../../runner/models.js";
import type { Emit } from "./attempt.js";
import { whileFetching } from "./http.js";
import { throttled } from "./throttle.js";

interface Step {
  step: number;
  /** The id of the stub's call. After an approval it is a new one, with the same conversation. */
  call: number;
  /** 1 for the run's own, and then those that a tool or a check starts. */
  conversation: number;
  /** The conversation up to its reply, once that has come. */
  said?: unknown[];
  /** The tool calls of its reply that have no result yet. */
  open: RequestedCall[];
  isFollowed?: boolean;
}

const gistOf = (message: Message): unknown => [
  message.content,
  message.role === "assistant" && message.toolCalls?.map(({ id }) => id),
];

type OnDelta = (delta: Delta) => void;

/** Stands between one run and its models. It reports each request and reply, and keeps them for a recording. */
export class Observer {
  readonly exchanges = new Exchanges();
  private readonly startedAt = performance.now();
  private readonly steps: Step[] = [];
  /** The run's own call. */
  private own: OpenCall | undefined;

  constructor(
    private readonly emit: Emit,
    private readonly streams: boolean,
  ) {}

  get elapsed(): number {
    return performance.now() - this.startedAt;
  }

  follow(call: OpenCall): void {
    this.own = call;
  }

  /** Ids are unique only within a conversation. If two have the very same call, their next requests settle it. */
  readonly onResult = (call: RequestedCall, message: ToolMessage): void => {
    const isIt = ({ id, name, arguments: text }: RequestedCall): boolean =>
      name === call.name && text === call.arguments && `/${call.id}`.endsWith(`/${id}`);
    const asker = this.steps.find(({ open, isFollowed }) => !isFollowed && open.some(isIt));
    const [own] = asker?.open.splice(asker.open.findIndex(isIt), 1) ?? [];
    if (asker && own) this.emit({ type: "toolResult", step: asker.step, message: { ...message, toolCallId: own.id } });
  };

  readonly middleware: Middleware = async (request, next, { id, stub, model, onDelta }) => {
    const { messages } = request;
    const end = messages.findLastIndex(({ role }) => role === "assistant") + 1;
    const said = [stub, ...messages.slice(0, end).map(gistOf)];
    const before =
      this.steps.findLast((one) => (id === this.own?.id ? one.conversation === 1 : one.call === id)) ??
      this.steps.find((one) => !one.isFollowed && isDeepStrictEqual(one.said, said));
    if (before) before.isFollowed = true;
    const step = this.steps.length + 1;
    const conversation = id === this.own?.id ? 1 : (before?.conversation ?? step + 1);
    const own: Step = { step, call: id, conversation, open: [] };
    this.steps.push(own);
    const after = before?.said && before.step;
    const added = messages.slice(after ? end : 0);
    this.emit({ type: "request", step, at: this.elapsed, after, conversation, stub, model: nameOf(model), added });
    const onRetry: ModelRequest["onRetry"] = async (failure, waitMs) => {
      this.emit({ type: "retry", step, reason: failure.message, waitMs });
      await request.onRetry?.(failure, waitMs);
    };
    // Only the run's own call is streamed for the page's sake.
    const reply = await this.ask(
      step,
      model,
      (onDelta) => next({ ...request, onRetry }, { onDelta }),
      this.streams || conversation > 1 ? onDelta : undefined,
    );
    own.said = [stub, ...[...messages, reply.message].map(gistOf)];
    own.open = [...(reply.message.toolCalls ?? [])];
    this.exchanges.add({
      stub,
      model: recordedModel(model),
      request: recordedRequest(request),
      replies: [recordedReply(reply)],
    });
    return reply;
  };

  private async ask(
    step: number,
    { provider, name }: Model,
    send: (onDelta?: OnDelta) => Promise<ModelReply>,
    onDelta?: OnDelta,
  ): Promise<ModelReply> {
    let [text, call] = ["", -1];
    const showText = throttled(() => this.emit({ type: "text", step, text }));
    const follow = (delta: Delta): void => {
      if (delta.type === "call" && delta.index !== call)
        [text, call] = [`${text && `${text}\n`}${delta.name} `, delta.index];
      text += delta.text;
      showText.soon();
      onDelta?.(delta);
    };
    try {
      const reply = await whileFetching(
        (sent) => this.emit({ type: "sent", step, ...sent }),
        () => send(onDelta && follow),
      );
      const { reasoning, stop, stopDetail } = reply;
      const { inputTokens, outputTokens, ...tokenParts } = reply.usage;
      const message = { ...reply.message, providerData: undefined };
      const why = stop === "complete" || !stopDetail ? stop : `${stop} (${stopDetail})`;
      this.emit({
        type: "reply",
        step,
        at: this.elapsed,
        message,
        reasoning,
        tokens: [inputTokens, outputTokens],
        tokenParts,
        dollars: inputTokens > 0 ? dollarsOf({ provider, model: reply.model ?? name, usage: reply.usage }) : undefined,
        stop: why,
      });
      return reply;
    } catch (error) {
      if (text) this.emit({ type: "text", step, text });
      this.emit({ type: "unanswered", step, at: this.elapsed, reason: messageOf(error) });
      throw error;
    } finally {
      showText.cancel();
    }
  }
}
