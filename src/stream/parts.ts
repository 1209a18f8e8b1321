import type { Job, Observer, RunResult } from "../call/job.js";
import { unanswered } from "../call/pause.js";
import type { Delta } from "../core/model.js";
import type { ItemStream, TextStream, ToolCall, Transcript } from "../core/types.js";
import { type Ending, Queue } from "./feed.js";
import { itemsResponse, textResponse } from "./respond.js";
import { type Producer, start } from "./start.js";
import { TextQueue } from "./text.js";
import { writeCall } from "./write-call.js";

type Part = TextStream | ToolCall;

/** One stretch of text between calls. */
class TextPart extends TextQueue {
  private settle: (ending?: Ending) => void = () => {};
  private readonly ended = new Promise<Ending | undefined>((resolve) => {
    this.settle = resolve;
  });

  override end(ending?: Ending): void {
    super.end(ending);
    this.settle(ending);
  }

  toStream(done: Promise<Transcript>): TextStream {
    // To leave this loop skips the rest of this part, and no more: the calls after it may be wanted.
    const stream = { [Symbol.asyncIterator]: () => this.iterate(() => {}) };
    const text = async (): Promise<string> => {
      const ending = await this.ended;
      if (ending && "error" in ending) throw ending.error;
      return this.whole;
    };
    return { ...stream, done, text, toResponse: (init) => textResponse(stream, init) };
  }
}

/**
 * Text is given as it comes. Calls wait for the end of their reply, when all of them are known to be valid and the
 * reply to be whole, and so does any text after them.
 */
class PartProducer extends Queue<Part> implements Producer<Part> {
  job!: Job;
  done!: Promise<Transcript>;
  private current: TextPart | undefined;
  /** Blank text, which is no part of its own. */
  private blank = "";
  private replyHasText = false;
  /** From the reply's first call on: text, and the indexes of calls. */
  private held: (string | number)[] = [];
  private callCount = 0;

  observe(job: Job): Observer {
    this.job = job;
    return {
      begin: () => {
        this.endText();
        [this.held, this.callCount, this.replyHasText] = [[], 0, false];
        return (delta) => this.follow(delta);
      },
      isCommitted: () => this.replyHasText,
    };
  }

  finish({ value, messages }: RunResult<unknown>): void {
    const last = messages.at(-1);
    const calls = Array.isArray(value) ? (value as ToolCall[]) : [];
    // A model may have given no deltas.
    const order = this.replyHasText || this.callCount > 0 ? this.held : [String(last?.content ?? "")];
    for (const part of [...order, ...[...calls.keys()].slice(this.callCount)]) {
      if (typeof part === "string") this.addText(part);
      else this.addCall(calls[part]);
    }
  }

  override end(ending?: Ending): void {
    this.endText(ending);
    super.end(ending);
  }

  override drop(ending?: Ending): void {
    this.current?.drop(ending);
    super.drop(ending);
  }

  private follow(delta: Delta): void {
    if (delta.type === "call") {
      this.endText();
      while (this.callCount <= delta.index) this.held.push(this.callCount++);
    } else if (this.callCount > 0 && this.job.calls) {
      this.held.push(delta.text);
    } else {
      this.addText(delta.text);
    }
  }

  private addText(text: string): void {
    if (!this.job.allowsText) return;
    if (this.current) {
      this.current.write(text);
      return;
    }
    this.blank += text;
    if (!text.trim()) return;
    this.replyHasText = true;
    this.current = new TextPart();
    this.current.write(this.blank);
    this.push(this.current.toStream(this.done));
  }

  private addCall(call: ToolCall | undefined): void {
    this.endText();
    if (call) this.push(call);
  }

  private endText(ending?: Ending): void {
    this.current?.end(ending);
    this.current = undefined;
    this.blank = "";
  }
}

/** What a stub that returns `AsyncIterable<TextStream | ToolCall>` gives. */
export function partStream(makeJob: () => Job): ItemStream<Part> {
  const producer = new PartProducer();
  const { stream } = start(makeJob, producer);
  producer.done = stream.done;
  async function* toItems(parts: AsyncIterable<Part>): AsyncIterable<object> {
    for await (const part of parts) {
      if ("run" in part) {
        const calls = unanswered((await stream.done).messages).filter(({ id }) => id === part.id);
        for (const call of calls) yield { call: writeCall(call, producer.job) };
      } else {
        for await (const text of part) yield { text };
      }
    }
  }
  return { ...stream, toResponse: (init) => itemsResponse(stream, toItems, init) };
}
