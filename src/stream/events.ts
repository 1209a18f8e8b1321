import type { Job, Observer, OpenCall, RunResult } from "../call/job.js";
import type { ResponseInfo } from "../call/options.js";
import { pauses, unanswered } from "../call/pause.js";
import { parsed } from "../codec/decode/json-text.js";
import { encodeValue, NEUTRAL, type WriteSettings } from "../codec/encode/encode.js";
import { ApprovalError } from "../core/errors.js";
import type { Attachment, RequestedCall, Source, ToolMessage } from "../core/messages.js";
import type { ModelReply } from "../core/model.js";
import { sourcesOf } from "../core/sources.js";
import type { DeepPartial, Transcript } from "../core/types.js";
import { Drafts } from "./drafts.js";
import { type Ending, NOTHING, Queue } from "./feed.js";
import { endsInHalfCharacter } from "./json-tree.js";
import { PartialWriter } from "./partial-writer.js";
import { pendingIn } from "./pending-calls.js";
import { type Producer, start } from "./start.js";
import { writeCall } from "./write-call.js";

export interface ShownCall {
  id: string;
  name: string;
  /** By name, as JSON data. Those of a call that is not valid are as the model wrote them. */
  arguments: unknown;
}

export type ChatEvent<T = unknown> =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  /** A typed answer as far as it has come. It starts again after a retry. */
  | { type: "partial"; value: DeepPartial<T> }
  | ({ type: "call" } & ShownCall)
  /** What the model is told of a call. */
  | { type: "result"; id: string; name: string; content: string; attachments?: Attachment[]; isError?: boolean }
  /** The call has not run, and is pending in the chat. Only other such events follow. */
  | ({ type: "approval" } & ShownCall)
  /** A web page behind a reply that has just ended. Each is given once. */
  | ({ type: "source" } & Source)
  /** One for each reply, those of stubs that run as tools included. */
  | ({ type: "usage" } & ResponseInfo)
  /** The last event, unless calls are pending. */
  | { type: "answer"; value: T };

/** It can be read once. Leaving its loop early cancels the request. */
export interface EventStream<T> extends AsyncIterable<ChatEvent<T>> {
  readonly done: Promise<Transcript>;
}

/** For the events that hold a typed value: that value as JSON, and how many characters of its reply have come. */
export const typedValues = new WeakMap<object, { write(): unknown; length: number }>();

/** How far a stream has come, however it ends. */
export interface Progress {
  readonly call: OpenCall | undefined;
  /** What has been given of the reply that is being written. */
  readonly text: string;
  /** The work on each tool call, which can outlast an abort. */
  readonly answering: readonly Promise<void>[];
  /** A reply's tools wait for this. The call's messages end with that reply. */
  beforeTools?(calls: ShownCall[]): Promise<void>;
}

/** By each stream's `done`. */
export const progressOf = new WeakMap<object, Progress>();

export function resultEvent({ role: _, toolCallId: id, ...result }: ToolMessage): ChatEvent<never> {
  return { type: "result", id, ...result };
}

type Spoken = "text" | "reasoning";

class EventProducer extends Queue<ChatEvent> implements Producer<ChatEvent>, Progress {
  call: OpenCall | undefined;
  text = "";
  readonly answering: Promise<void>[] = [];
  beforeTools: Progress["beforeTools"];
  private job!: Job;
  private writing: WriteSettings = NEUTRAL;
  private readonly drafts = new Drafts(() => this.wake());
  private lastPartial: unknown;
  private returnTool: string | undefined;
  /** What the latest reply has given, each with any half character that is held back. */
  private spoken: Partial<Record<Spoken, string>> = {};
  /** Paused stubs are going on, whose calls were given before the pause. */
  private isResuming = false;
  private isPaused = false;
  private readonly givenUrls = new Set<string>();

  observe(job: Job): Observer {
    this.job = job;
    this.isResuming = job.resumes !== undefined;
    return {
      begin: (settings, returnTool) => {
        [this.spoken, this.returnTool, this.isResuming] = [{}, returnTool, false];
        this.writing = { ...NEUTRAL, maxDepth: settings.maxDepth };
        const follow = job.output && this.drafts.begin(job, settings, returnTool);
        return (delta) => {
          if (delta.type === "text" && !this.answersInJson) this.say("text", delta.text);
          else follow?.(delta);
        };
      },
      isCommitted: () => this.spoken.text !== undefined,
      onStart: (call) => {
        this.call = call;
      },
      onReasoning: (text) => this.say("reasoning", text),
      onReply: (reply) => this.completeReply(reply),
      onCalls: async (calls) => {
        if (this.isResuming || calls.length === 0) return;
        const shown = calls.filter(({ name }) => name !== this.returnTool).map((call) => show(call, job));
        this.text = "";
        await this.beforeTools?.(shown);
        for (const call of shown) this.push({ type: "call", ...call });
      },
      onAnswering: (work) => this.answering.push(work),
      onResult: (result) => {
        if (result.name !== this.returnTool) this.push(resultEvent(result));
      },
    };
  }

  recover(error: unknown): RunResult<unknown> {
    const call = this.call as OpenCall;
    // One from a call that a tool made by itself belongs to another conversation.
    const isOwn = error instanceof ApprovalError && pauses.get(error)?.messages === call?.state.added;
    if (!isOwn) throw error;
    const { messages, usage, requests, model } = call;
    const waiting = pendingIn(unanswered(messages), () => call).map(({ id, call, scope }) => {
      const shown = { ...show(call, scope().job), id };
      if (id !== call.id) this.push({ type: "call", ...shown });
      return shown;
    });
    for (const shown of waiting) this.push({ type: "approval", ...shown });
    this.isPaused = true;
    return {
      value: undefined,
      messages,
      sources: sourcesOf(call.state.added),
      usage,
      requests,
      provider: model.provider,
      model: model.name,
    };
  }

  finish({ value }: RunResult<unknown>): void {
    if (this.isPaused) return;
    const { output, calls } = this.job;
    const answer = { type: "answer", value } as const;
    if (output && !calls) {
      this.push(this.partialEvent(value));
      typedValues.set(answer, { write: () => encodeValue(output.encode, value, this.writing), length: 0 });
    }
    this.push(answer);
  }

  override end(ending?: Ending): void {
    this.drafts.end();
    super.end(ending);
  }

  protected override take(): ChatEvent | typeof NOTHING {
    const queued = super.take();
    if (queued !== NOTHING) return queued;
    const value = this.drafts.latest();
    if (value === undefined || value === this.lastPartial) return NOTHING;
    this.lastPartial = value;
    return this.partialEvent(value);
  }

  private get answersInJson(): boolean {
    return this.job.output !== undefined && this.returnTool === undefined;
  }

  private partialEvent(value: unknown): ChatEvent {
    const event = { type: "partial", value } as const;
    const { form, maxDepth } = this.writing;
    const write = (): unknown => this.job.output?.encode(value, new PartialWriter(form, maxDepth), undefined);
    typedValues.set(event, { write, length: this.drafts.length });
    return event;
  }

  private say(type: Spoken, more: string): void {
    if (!more) return;
    if (type === "text") this.text += more;
    const text = (this.spoken[type] ?? "") + more;
    const half = endsInHalfCharacter(text) ? text.slice(-1) : "";
    this.spoken[type] = half;
    if (text !== half) this.push({ type, text: half ? text.slice(0, -1) : text });
  }

  /** A model may have given no deltas. And text where JSON was due is known to be prose only once calls follow it. */
  private completeReply({ message, reasoning = "" }: ModelReply): void {
    const callsTools = message.toolCalls?.some(({ name }) => name !== this.returnTool);
    if (callsTools) this.drafts.end();
    if (this.spoken.reasoning === undefined) this.say("reasoning", reasoning);
    if (this.spoken.text === undefined && (callsTools || !this.answersInJson)) this.say("text", message.content);
    for (const source of message.sources ?? []) {
      if (!this.givenUrls.has(source.url)) this.push({ type: "source", ...source });
      this.givenUrls.add(source.url);
    }
  }
}

function show(call: RequestedCall, job: Pick<Job, "tools" | "settings" | "inherited">): ShownCall {
  try {
    return writeCall(call, job);
  } catch {
    // The driver reports what is wrong with it.
    return { id: call.id, name: call.name, arguments: parsed(call.arguments)?.json ?? call.arguments };
  }
}

export function eventStream(makeJob: () => Job): {
  stream: EventStream<unknown>;
  outcome: Promise<RunResult<unknown>>;
} {
  const producer = new EventProducer();
  const onResponse = (response: ResponseInfo): void => producer.push({ type: "usage", ...response });
  const started = start(() => {
    const job = makeJob();
    const add = <S extends Job["settings"]>(settings: S): S => ({
      ...settings,
      onResponses: [...(settings.onResponses ?? []), onResponse],
    });
    return { ...job, settings: add(job.settings), inherited: add(job.inherited) };
  }, producer);
  progressOf.set(started.stream.done, producer);
  return started;
}
