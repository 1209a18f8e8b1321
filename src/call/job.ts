import type { DialectName } from "../core/dialect.js";
import type { Attempt, Issue } from "../core/errors.js";
import type { Message, RequestedCall, ToolMessage } from "../core/messages.js";
import type { Delta, Model, ModelReply, RequestUsage, Usage } from "../core/model.js";
import type { Transcript } from "../core/types.js";
import type { Tally } from "../core/usage.js";
import type { BoundContract } from "../function-schema/function-schema.js";
import type { Turn } from "../prompt/turn.js";
import type { ParseSettings, parseReply } from "../reply/parse.js";
import type { Tool } from "../tools/tool.js";
import type { Settings } from "./options.js";

/** Whether tool calls are handed to the caller, and how many at once. `"either"` gives a list only for several. */
export type HandedCalls = "one" | "many" | "either";

/** One call of a stub, or one `submit` of a chat. */
export interface Job {
  name: string;
  turns: readonly Turn[];
  /** Arguments that the turns show as JSON, where an escape means a control character. */
  shownJson?: readonly string[];
  /** The turns that came from `@history`. */
  spliced?: ReadonlySet<Message>;
  /** Takes the place of `turns`, once an asynchronous function has picked the examples. */
  pendingTurns?: Promise<readonly Turn[]>;
  /** Of the stubs that the function which picks examples calls. */
  pickerUsage?: Required<Tally>;
  /** What followed `turns` before the call stopped for an approval. */
  resumes?: readonly Message[];
  isChat?: boolean;
  /** The call changes it as it goes, and a chat keeps it for its next turn. */
  historyState?: HistoryState;
  /** The type of the answer, unless that is text or only tool calls. */
  output?: BoundContract;
  allowsText: boolean;
  /** Without this, tools are run. */
  calls?: HandedCalls;
  tools: readonly Tool[];
  check?: (value: unknown, inherited: Settings) => unknown;
  /** Gets the answer that was accepted, and its value. */
  onAnswer?: (text: string, dialect: DialectName, value: unknown) => void;
  /** Of an assessed stub: what is measured of the accepted reply. A journal keeps `result`, and puts it back. */
  measurement?: {
    method: string;
    take(call: OpenCall, reply: ModelReply, value: unknown, dialect: DialectName): void;
    result?: unknown;
  };
  /** Called before each request, when the call can be saved or, the first time, restored. */
  onStep?: (call: OpenCall) => void;
  settings: Settings;
  /** What a stub that is called as a tool or a check takes over. */
  inherited: Settings;
}

/** What the option `history` has worked out. */
export interface HistoryState {
  cut?: {
    /** How many of the conversation's first messages are not sent, and a hash of them. */
    count: number;
    fullMark: number;
    /** The places of the system messages among them, which are still sent. */
    system: number[];
    summary?: string;
  };
  /** Reported tokens over estimated ones. */
  scale?: number;
}

export interface RunResult<T> extends Transcript {
  value: T;
}

export interface CallState {
  /** What follows the job's own messages. */
  readonly added: readonly Message[];
  /** The invalid replies. */
  readonly attempts: readonly Attempt[];
  /** The replies that neither answered nor were invalid. */
  readonly steps: number;
}

/** A call in progress. */
export interface OpenCall {
  readonly id: number;
  readonly job: Job;
  readonly model: Model;
  /** The messages with which the conversation starts, and all of them so far. */
  readonly opening: readonly Message[];
  readonly messages: Message[];
  /** These two are all that must be kept to go on in another process. */
  state: CallState;
  readonly usage: Usage;
  readonly requests: RequestUsage[];
}

/** A reply, which may come from a recording that was made under earlier rules. */
export interface Reply extends ModelReply {
  earlier?: {
    /** It was sent back, with this feedback. */
    rejection?: { issues: Issue[]; faults: string };
    /** Reads its answer by those rules. */
    read: typeof parseReply;
  };
}

/** Follows a job's replies as they stream. */
export interface Observer {
  /** A reply begins. The answer is in its text or, with `returnTool`, in that tool's arguments. */
  begin(settings: ParseSettings, returnTool: string | undefined): (delta: Delta) => void;
  /** Gets a valid answer. What it throws is fed back as an issue. */
  verify?(value: unknown): void;
  /** What to tell the model beside its issues. */
  advice?(): string;
  /** Whether the consumer has been given something that another model's reply could not replace. */
  isCommitted(): boolean;
  onStart?(call: OpenCall): void;
  onReasoning?: (text: string) => void;
  onReply?(reply: ModelReply): void;
  /** These calls are about to be run, or held for approval. They wait for what it gives. */
  onCalls?(calls: readonly RequestedCall[]): void | Promise<void>;
  /** Gets the work on each call, which can outlast an abort. */
  onAnswering?(work: Promise<void>): void;
  onResult?(result: ToolMessage): void;
}
