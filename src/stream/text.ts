import type { Job, Observer, RunResult } from "../call/job.js";
import type { TextStream } from "../core/types.js";
import { type Ending, Queue } from "./feed.js";
import { endsInHalfCharacter } from "./json-tree.js";
import { textResponse } from "./respond.js";
import { type Producer, start } from "./start.js";

/** Gives text in pieces that never end in half a character. */
export class TextQueue extends Queue<string> {
  whole = "";
  private half = "";

  write(text: string): void {
    const joined = this.half + text;
    this.whole += text;
    this.half = endsInHalfCharacter(joined) ? joined.slice(-1) : "";
    if (joined !== this.half) this.push(this.half ? joined.slice(0, -1) : joined);
  }

  override end(ending?: Ending): void {
    if (this.half && !ending) this.push(this.half);
    this.half = "";
    super.end(ending);
  }
}

class TextProducer extends TextQueue implements Producer<string> {
  private replyHasText = false;
  /** The text before that of the last reply. */
  private earlier = "";
  /** A reply has paused and left its text to the next, which will hold it too. */
  private isContinued = false;

  observe(): Observer {
    return {
      begin: () => {
        this.replyHasText = false;
        if (!this.isContinued) this.earlier = this.whole;
        return (delta) => {
          if (delta.type === "text") this.add(delta.text);
        };
      },
      onReply: ({ stop, message }) => {
        this.isContinued = stop === "paused" && !message.content && (this.replyHasText || this.isContinued);
      },
      isCommitted: () => this.replyHasText,
    };
  }

  finish({ value }: RunResult<unknown>): void {
    // A model may have given no deltas.
    if (!this.replyHasText && this.whole === this.earlier) this.add(value as string);
    // Deltas cannot be taken back, and the whole text can: they may hold reasoning, or an answer that was replaced.
    this.whole = this.earlier + value;
  }

  private add(text: string): void {
    if (!text) return;
    // What a model says before it uses a tool would run into its answer.
    if (!this.replyHasText && this.whole) this.write("\n\n");
    if (!this.replyHasText && !this.isContinued) this.earlier = this.whole;
    this.replyHasText = true;
    this.write(text);
  }
}

/** What a stub that returns `TextStream` gives. */
export function textStream(makeJob: () => Job): TextStream {
  const producer = new TextProducer();
  const { stream } = start(makeJob, producer);
  return {
    ...stream,
    text: () => stream.done.then(() => producer.whole),
    toResponse: (init) => textResponse(stream, init),
  };
}
