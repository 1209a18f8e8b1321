import {
  type Delta,
  Exchanges,
  type Middleware,
  type Model,
  type ModelReply,
  type ModelRequest,
  messageOf,
  type OpenCall,
  recordedModel,
  recordedReply,
  recordedRequest,
} from "../../../src/entries/internal.js";
import { dollarsOf } from "../../runner/dollars.js";
import { nameOf } from "../../runner/models.js";
import type { Emit } from "./attempt.js";
import { whileFetching } from "./http.js";
import { throttled } from "./throttle.js";

type OnDelta = (delta: Delta) => void;

/** Stands between one run and its models. It reports each request and reply, and keeps them for a recording. */
export class Observer {
  readonly exchanges = new Exchanges();
  private readonly startedAt = performance.now();
  private steps = 0;
  /** The run's own call. After an approval it is a new one, with the same conversation. */
  private own: OpenCall | undefined;
  /** By call: the run's own, and those that a tool or a check makes. */
  private readonly conversations = new Map<number | "own", { number: number; model: Model; shown: number }>();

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

  readonly middleware: Middleware = async (request, next, { id, stub, model, onDelta }) => {
    const key = id === this.own?.id ? "own" : id;
    const known = this.conversations.get(key);
    const conversation = key === "own" ? 1 : (known?.number ?? this.conversations.size + 2);
    const added = request.messages.slice(known?.model === model ? known.shown : 0);
    // The reply will be the next message.
    this.conversations.set(key, { number: conversation, model, shown: request.messages.length + 1 });
    const step = ++this.steps;
    this.emit({ type: "request", step, at: this.elapsed, conversation, stub, model: nameOf(model), added });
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
