import { LimitError } from "../../core/errors.js";
import type { AssistantMessage, RequestedCall } from "../../core/messages.js";
import type { Delta, ModelReply, ModelRequest, Usage } from "../../core/model.js";
import { TextBuffer } from "../../core/text-buffer.js";
import { searchOf, wantsText } from "./body.js";

export class Call implements RequestedCall {
  name = "";
  private buffer = new TextBuffer();

  constructor(
    readonly index: number,
    public id: string,
  ) {}

  get arguments(): string {
    return this.buffer.toString();
  }

  set arguments(text: string) {
    this.buffer = new TextBuffer();
    this.add(text);
  }

  add(text: string): void {
    this.buffer.add(text);
  }
}

type UsageCount = Exclude<keyof Usage, "isEstimate">;

/** Reasons for the end of a reply that say that the server rejected it. */
export const REJECTED = /malformed|unexpected_tool_call|schema_enforcement_failed/i;

/** How much longer than `maxLength` a reply's reasoning may be. */
const REASONING_ALLOWANCE = 4_000_000;

/** Marks what the caller's `onDelta` threw, so that it isn't taken for the provider's failure. */
class ConsumerFailure {
  constructor(readonly error: unknown) {}
}

/** Throws the errors that are no fault of the provider's. */
export function rethrowOwn(error: unknown): void {
  if (error instanceof ConsumerFailure) throw error.error;
  if (error instanceof LimitError) throw error;
}

/** Collects a reply's text and calls, passes them on as deltas, and keeps them within the limit. */
export class ReplyBuilder {
  readonly calls: Call[] = [];
  readonly maxLength: number;
  usage: Usage = { inputTokens: 0, outputTokens: 0 };
  reasoning = "";
  /** Whether the caller has been given something, so that the request cannot be sent again. */
  hasGiven = false;
  /** Whether Ollama sent it, through an API other than its own. */
  isFromOllama = false;
  id: string | undefined;
  model: string | undefined;
  private text = new TextBuffer();
  /** An answer that has been given out, for as long as the next one only repeats it. */
  private earlier = "";
  private repeated = 0;
  /** Text that a typed stream has not been given, as it is no JSON and a search by the server may yet follow it. */
  private held: string | undefined;
  private length = 0;
  private hiddenLength = 0;

  constructor(
    readonly request: ModelRequest,
    private readonly onDelta: ((delta: Delta) => void) | undefined,
  ) {
    this.maxLength = request.maxLength;
    this.startAnswer();
  }

  /** Grows whenever the model has written something. */
  get progress(): number {
    return this.length + this.hiddenLength;
  }

  addText(text: string): void {
    if (!text) return;
    this.count(text);
    this.text.add(text);
    if (this.held === undefined) {
      this.giveText(text);
    } else {
      this.held += text;
      if (this.held.length - text.length < 100 && /^\s*[{[`]/.test(this.held)) this.release();
    }
  }

  private release(): void {
    const { held } = this;
    this.held = undefined;
    if (held) this.giveText(held);
  }

  private giveText(text: string): void {
    if (!this.onDelta) return;
    if (!this.earlier) {
      this.give(this.onDelta, { type: "text", text });
    } else if (this.earlier.startsWith(text, this.repeated)) {
      this.repeated += text.length;
    } else {
      this.earlier = "";
      this.give(this.onDelta, { type: "text", text: `\n\n${this.text}` });
    }
  }

  /** The text that follows replaces the text so far. A stream cannot take that back, so it skips a repeat of it. */
  startAnswer(): void {
    if (this.held === undefined) this.earlier ||= this.text.toString();
    const { request } = this;
    if ((request.providerOptions?.tools || searchOf(request)) && !wantsText(request)) this.held = "";
    this.repeated = 0;
    this.text = new TextBuffer();
  }

  addReasoning(text: string): void {
    this.reasoning += text;
    this.showReasoning(text);
  }

  /** Passes on what may yet turn out to be text. */
  showReasoning(text: string): void {
    this.countHidden(text.length);
    const { onReasoning } = this.request;
    if (text && this.onDelta && onReasoning) this.give(onReasoning, text);
  }

  /** A count that the provider does not report is left out. */
  setUsage(counts: { [Count in UsageCount]?: number | null }): void {
    this.usage = { inputTokens: 0, outputTokens: 0 };
    for (const name of Object.keys(counts) as UsageCount[]) {
      const count = counts[name];
      if (typeof count === "number") this.usage[name] = count;
    }
  }

  /** Counts what is kept or skipped but is no part of the answer, such as reasoning. */
  countHidden(length: number): void {
    this.hiddenLength += length;
    if (this.hiddenLength > this.maxLength + REASONING_ALLOWANCE) throw new LimitError("maxLength", this.maxLength);
  }

  startCall(id: string, name: string): Call {
    // A call takes memory even with no arguments.
    this.countHidden(100 + id.length + name.length);
    const call = new Call(this.calls.length, id);
    this.calls.push(call);
    this.nameCall(call, name);
    return call;
  }

  /** A call's deltas are held back until its name is known. */
  nameCall(call: Call, name: string): void {
    if (call.name || !name) return;
    call.name = toolName(name);
    if (this.onDelta)
      this.give(this.onDelta, { type: "call", index: call.index, name: call.name, text: call.arguments });
  }

  addArguments(call: Call, text: string): void {
    if (!text) return;
    this.count(text);
    call.add(text);
    if (this.onDelta && call.name) this.give(this.onDelta, { type: "call", index: call.index, name: call.name, text });
  }

  finish(stop: ModelReply["stop"], stopDetail: string | undefined): ModelReply {
    this.release();
    const message: AssistantMessage = { role: "assistant", content: this.text.toString() };
    // What the server rejected is neither run nor sent back.
    if (stop === "invalid") message.content = "";
    else if (this.calls.length > 0) {
      const ids = new Set<string>();
      message.toolCalls = this.calls.map((call) => {
        if (stop === "complete" && !call.arguments.trim()) this.addArguments(call, "{}");
        if (!call.id || ids.has(call.id)) call.id = `call_${Math.random().toString(36).slice(2)}${call.index}`;
        ids.add(call.id);
        return { id: call.id, name: call.name, arguments: call.arguments };
      });
    }
    const { usage, id, model, reasoning } = this;
    return { message, ...(reasoning && { reasoning }), stop, stopDetail, usage, id, model };
  }

  /** Ends a reply that the server rejected, to have it asked for again. */
  reject(reason: string): ModelReply {
    return this.finish("invalid", `a reply that the server rejected: ${reason}`);
  }

  private count(text: string): void {
    this.length += text.length;
    if (this.length > this.maxLength) throw new LimitError("maxLength", this.maxLength);
  }

  private give<T>(consumer: (value: T) => void, value: T): void {
    this.hasGiven = true;
    try {
      consumer(value);
    } catch (error) {
      throw new ConsumerFailure(error);
    }
  }
}

/** A gpt-oss model's template can leak into the name: `functions.stock<|channel|>commentary`. Kimi's adds `:0`. */
export function toolName(written: string): string {
  return written.replace(/^functions\.|:\d+$|<\|.*/gs, "").trim();
}
