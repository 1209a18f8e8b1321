// The AI SDK's UI message stream, version 1, which `useChat` reads.
import { parsed } from "../codec/decode/json-text.js";
import { BudgetError, DeclaimError, isFromBudget } from "../core/errors.js";
import type { Attachment } from "../core/messages.js";
import { type ChatEvent, typedValues } from "../stream/events.js";
import { publicError, respond } from "../stream/respond.js";

/** A route that keeps the chat gives each request for approval an id of its own, and reports what its answer led to. */
export type UIEvent =
  | Exclude<ChatEvent, { type: "approval" }>
  | (ChatEvent & { type: "approval"; approvalId?: string })
  | { type: "declined" | "paused"; id: string }
  /** A typed answer, as JSON. */
  | { type: "data"; data: unknown }
  /** Takes back the page's last step, whose text will be written anew. */
  | { type: "reset" };

/** Its message is written for the page. */
export class PageError extends DeclaimError {}

export function pageMessage(error: unknown): string {
  if (error instanceof PageError) return error.message;
  // A program's own budget may refuse with any error.
  return publicError(isFromBudget(error) ? new BudgetError() : error).message;
}

export const EMPTY_REPLY = "The model's reply was empty.";
export const INTERRUPTED = "The call was interrupted, and may have had its effect.";

export type Chunk = { type: string; [field: string]: unknown };

/** A data part can only be replaced whole. To keep the body linear, one is sent when the reply has grown by this much. */
const GROWTH = 1 + 1 / 12;

/** Turns events into chunks. A step is one reply, with the results of its calls. */
export class ChunkWriter {
  private readonly chunks: Chunk[] = [];
  private step: "none" | "reply" | "results" = "none";
  /** The text or reasoning that is being written. */
  private part: { type: string; id: string } | undefined;
  private partCount = 0;
  private sentLength = 0;
  /** The calls of this response. */
  private readonly calls = new Set<string>();
  private isWaiting = false;

  take(): Chunk[] {
    return this.chunks.splice(0);
  }

  add(event: UIEvent): void {
    switch (event.type) {
      case "text":
      case "reasoning":
        this.addText(event.type, event.text);
        break;
      case "partial":
      case "answer":
        this.addValue(event);
        break;
      case "source":
        this.inReply();
        this.endPart();
        this.chunks.push({ type: "source-url", sourceId: event.url, url: event.url, title: event.title });
        break;
      case "data":
        this.addData(event.data);
        break;
      case "reset":
        this.chunks.push({ type: "reset-step" });
        this.step = "reply";
        break;
      case "call":
        this.addCall(event);
        break;
      case "approval":
        this.isWaiting = true;
        this.chunks.push({
          type: "tool-approval-request",
          toolCallId: event.id,
          approvalId: event.approvalId ?? event.id,
        });
        break;
      case "paused":
        this.calls.add(event.id);
        break;
      case "declined":
        if (this.step === "reply") this.step = "results";
        this.chunks.push({ type: "tool-output-denied", toolCallId: event.id });
        break;
      case "result":
        this.addResult(event);
    }
  }

  finish(): void {
    this.endStep();
    this.chunks.push({ type: "finish", finishReason: this.isWaiting ? "tool-calls" : "stop" });
  }

  fail(error: unknown): void {
    this.endPart();
    this.chunks.push({ type: "error", errorText: pageMessage(error) });
  }

  private addText(type: "text" | "reasoning", delta: string): void {
    this.inReply();
    if (this.part?.type !== type) {
      this.endPart();
      this.part = { type, id: String(this.partCount++) };
      this.chunks.push({ type: `${type}-start`, id: this.part.id });
    }
    this.chunks.push({ type: `${type}-delta`, id: this.part.id, delta });
  }

  private addValue(event: UIEvent): void {
    const typed = typedValues.get(event);
    const isDone = event.type === "answer";
    if (!typed || (!isDone && typed.length >= this.sentLength && typed.length < this.sentLength * GROWTH)) return;
    const value = typed.write();
    if (value === undefined) return;
    this.sentLength = typed.length;
    this.addData({ value, isDone });
  }

  private addData(data: unknown): void {
    this.inReply();
    this.endPart();
    this.chunks.push({ type: "data-answer", id: "answer", data });
  }

  private addCall({ id, name, arguments: input }: UIEvent & { type: "call" }): void {
    // `useChat` sends approvals only once every call of the step has an outcome, and so must a stub that has paused.
    const callers = [...this.calls].filter((outer) => id.startsWith(`${outer}/`));
    for (const toolCallId of callers)
      this.chunks.push({ type: "tool-output-available", toolCallId, output: { isPaused: true } });
    if (callers.length === 0) this.inReply();
    this.endPart();
    this.calls.add(id);
    this.chunks.push({ type: "tool-input-available", toolCallId: id, toolName: name, input });
  }

  private addResult({ id: toolCallId, content, isError, attachments = [] }: UIEvent & { type: "result" }): void {
    if (this.step === "reply") this.step = "results";
    // What the model is told of a failure has the error's own message.
    const errorText = content.startsWith(INTERRUPTED) ? INTERRUPTED : "The tool failed.";
    if (isError) this.chunks.push({ type: "tool-output-error", toolCallId, errorText });
    else this.chunks.push({ type: "tool-output-available", toolCallId, output: outputOf(content) });
    this.chunks.push(...attachments.map(fileChunk));
  }

  private inReply(): void {
    if (this.step === "reply") return;
    this.endStep();
    this.step = "reply";
    this.chunks.push({ type: "start-step" });
  }

  private endPart(): void {
    if (this.part) this.chunks.push({ type: `${this.part.type}-end`, id: this.part.id });
    this.part = undefined;
  }

  private endStep(): void {
    this.endPart();
    if (this.step !== "none") this.chunks.push({ type: "finish-step" });
  }
}

/** A result that is no string was written by `JSON.stringify`. A string such as "1.50" must not pass for one. */
function outputOf(content: string): unknown {
  const json = parsed(content)?.json;
  return json !== undefined && typeof json !== "string" && JSON.stringify(json) === content ? json : content;
}

export function fileChunk(file: Attachment): Chunk {
  if ("url" in file)
    return { type: "file", url: file.url, mediaType: file.type === "pdf" ? "application/pdf" : "image/*" };
  return { type: "file", url: `data:${file.mediaType};base64,${file.data}`, mediaType: file.mediaType };
}

export const isEmptyAnswer = (event: UIEvent): boolean =>
  event.type === "answer" && !typedValues.has(event) && typeof event.value === "string" && !event.value.trim();

/** `messageId` names the page's message for this reply. */
export function uiResponse(stream: AsyncIterable<UIEvent | string>, init?: ResponseInit, messageId?: string): Response {
  async function* write(events: AsyncIterable<UIEvent | string>): AsyncIterable<string> {
    const writer = new ChunkWriter();
    const line = (chunk: Chunk): string => `data: ${JSON.stringify(chunk)}\n\n`;
    const text = (): string => writer.take().map(line).join("");
    yield line({ type: "start", messageId });
    try {
      // A stream of text has no event for its answer.
      let isEmpty = "toResponse" in stream;
      for await (const event of events) {
        isEmpty = typeof event === "string" ? isEmpty && !event.trim() : isEmptyAnswer(event);
        writer.add(typeof event === "string" ? { type: "text", text: event } : event);
        const more = text();
        if (more) yield more;
      }
      if (isEmpty) throw new PageError(EMPTY_REPLY);
      writer.finish();
    } catch (error) {
      writer.fail(error);
    }
    yield `${text()}data: [DONE]\n\n`;
  }
  const headers = {
    "content-type": "text/event-stream",
    "x-vercel-ai-ui-message-stream": "v1",
    "x-accel-buffering": "no",
  };
  return respond(stream, write, "text/event-stream", init, headers);
}

/** A chat's events, or a stream of text, as a response for the AI SDK's `useChat`. */
export function toUIResponse<T>(stream: AsyncIterable<ChatEvent<T> | string>, init?: ResponseInit): Response {
  return uiResponse(stream, init);
}
