import { converse } from "../call/converse.js";
import type { HandedCalls, HistoryState, Job, RunResult } from "../call/job.js";
import { merge, type Options, type Settings, toSettings } from "../call/options.js";
import { resolveOptions } from "../call/resolve-options.js";
import { isFeedback, toolMessage } from "../call/steps.js";
import { isStub } from "../call/stub.js";
import { bindCall } from "../call/tool-calls.js";
import { hasRun } from "../call/tool-runs.js";
import type { CallScope } from "../call/tool-use.js";
import { readAnswer, type WrittenAnswer, writeAnswer } from "../call/written-answer.js";
import { SetupError, withTranscript } from "../core/errors.js";
import type { Attachment, Message, Source, ToolMessage } from "../core/messages.js";
import type { Usage } from "../core/model.js";
import { sourcesOf } from "../core/sources.js";
import type { AnyFunction, CallOf, TextStream, ToolCall, Transcript } from "../core/types.js";
import { addUsage, noUsage } from "../core/usage.js";
import { contractOf, type FunctionSchema } from "../function-schema/function-schema.js";
import { standaloneContract } from "../function-schema/standalone.js";
import { userMessage } from "../prompt/prompt.js";
import { type EventStream, eventStream } from "../stream/events.js";
import { markHandled } from "../stream/feed.js";
import { type PendingCall, pendingIn, toolOf } from "../stream/pending-calls.js";
import { textStream } from "../stream/text.js";
import { combineTools, type Tool } from "../tools/tool.js";
import { append, EMPTY, type History, notPending, pause, refusePending } from "./history.js";
import { type CallResults, runPending } from "./run-pending.js";
import { HEADER, readSaved, type SavedChat } from "./saved.js";

export interface ChatOptions extends Omit<Options, "examples"> {
  messages?: readonly Message[];
}

/** Pending calls, or their ids. */
export type CallSelection = readonly (string | { readonly id: string })[];

/** What happens in a chat's turn or a stub's call. */
export interface ChatEvents<T> extends EventStream<T> {
  /** The conversation once the events have ended: with the answer, or with calls pending. */
  readonly chat: Promise<Chat<T>>;
}

interface State {
  history: History;
  settings: Settings;
  usage: Usage;
  /** The cut and summary of the option `history`. */
  window?: HistoryState;
  /** Of the last message, if it answers a request. A saved chat keeps only what was written. */
  answer?: { value?: unknown; written?: WrittenAnswer };
}

/** A conversation. Every method gives a new chat and leaves this one as it was, so any chat can be branched. */
export class Chat<T = unknown> {
  // Truly private, as the settings can hold a model's key, and chats get logged.
  #state: State;

  constructor({ messages = [], ...options }: ChatOptions = {}) {
    this.#state = { history: append(EMPTY, messages), settings: toSettings(options), usage: noUsage() };
  }

  /** Resumes a chat from `JSON.stringify(chat)`, parsed or not. Options are never saved, so give them again. */
  static fromJSON(saved: unknown, options: Options = {}): Chat {
    const { messages, usage, answer, history } = readSaved(saved);
    return new Chat({ ...options, messages }).#with({ usage, answer: answer && { written: answer }, window: history });
  }

  /** Not public: the chat that goes on from a stub's call. */
  static afterCall({ settings, tools, historyState }: Job, { value, ...transcript }: RunResult<unknown>): Chat {
    const chat = new Chat().#with({ settings: { ...settings, tools }, window: historyState }).#after(transcript);
    return chat.#state.history.pending.length > 0 ? chat : chat.#with({ answer: { value } });
  }

  toJSON(): SavedChat {
    const answer = this.#state.answer?.written;
    const { messages, usage } = this;
    const history = structuredClone(this.#state.window);
    return { ...HEADER, messages, usage, ...(answer && { answer: { ...answer } }), ...(history && { history }) };
  }

  get messages(): readonly Message[] {
    return this.#state.history.messages;
  }

  /** Summed over every request that led to this chat. */
  get usage(): Usage {
    return { ...this.#state.usage };
  }

  /** The text of the last assistant message, or `""`. */
  get text(): string {
    return this.messages.findLast((message) => message.role === "assistant")?.content ?? "";
  }

  /** The web pages behind the turn that gave `text`. */
  get sources(): Source[] {
    const { messages } = this;
    const end = messages.findLastIndex(({ role }) => role === "assistant");
    const start = messages.findLastIndex((message, at) => at < end && message.role === "user" && !isFeedback(message));
    return sourcesOf(messages.slice(start + 1));
  }

  /** The answer that `submit` or `complete` has just got. Throws if there is none, as when calls are pending. */
  get value(): T {
    const { answer, history } = this.#state;
    refusePending(history.pending);
    if (answer && "value" in answer) return answer.value as T;
    if (answer) throw new SetupError("A resumed chat doesn't know its answer's type. Use valueAs(schemaOf<T>()).");
    throw new SetupError("This chat has no new answer. Read value from the chat that submit() or complete() gives.");
  }

  /** The typed answer of a chat that was saved just after it. */
  valueAs<Value>(schema: FunctionSchema<Value>): Value {
    const written = this.#state.answer?.written;
    if (!written) throw new SetupError("This chat doesn't end with a typed answer.");
    return readAnswer(contractOf(schema), written, this.#scope().job.settings.limits) as Value;
  }

  /** The calls of the last reply that have been neither run nor declined, or those that a stub among them waits on. */
  get pendingCalls(): ToolCall[] {
    return this.#select(undefined, this.#scope()).map(bindPending);
  }

  /** The pending calls of one function, with its types. */
  pendingCallsOf<F extends AnyFunction>(fn: F): CallOf<string, Parameters<F>, Awaited<ReturnType<F>>>[] {
    const scope = this.#scope();
    const isOf = (tool: Tool): boolean => tool["declaim.tool"].fn === fn;
    const pending = this.#select(undefined, scope);
    const calls = pending.filter((one) => isOf(toolOf(one)));
    // Which tools its stubs have is known only once they run.
    const mayHave = (tool: Tool): boolean => isOf(tool) || isStub(tool["declaim.tool"].fn);
    if (!scope.job.tools.some(mayHave)) throw new SetupError(`${fn.name} is not one of this chat's tools.`);
    return calls.map(bindPending) as never;
  }

  /** A chat with these options over its own. */
  configure(options: Options): Chat<T> {
    return this.#with({ settings: merge(this.#state.settings, toSettings(options)) });
  }

  addSystemMessage(content: string): Chat<T> {
    return this.addMessages({ role: "system", content });
  }

  /** Text, and attachments from `image` and `pdf`, in order. */
  addUserMessage(...content: [string | Attachment, ...(string | Attachment)[]]): Chat<T> {
    return this.addMessages(userMessage(content));
  }

  addAssistantMessage(content: string): Chat<T> {
    return this.addMessages({ role: "assistant", content });
  }

  addMessages(...messages: readonly Message[]): Chat<T> {
    return this.#after({ messages, usage: noUsage() });
  }

  /** Gets the model's next reply: an answer, or tool calls, which are left pending. */
  submit(options?: Options): Promise<Chat<string>>;
  submit<Value>(schema: FunctionSchema<Value>, options?: Options): Promise<Chat<Value>>;
  submit(first?: FunctionSchema<unknown> | Options, second?: Options): Promise<Chat> {
    return this.#ask("many", first, second);
  }

  /** Runs tools until the model answers. A call that needs approval is an `ApprovalError`. */
  complete(options?: Options): Promise<Chat<string>>;
  complete<Value>(schema: FunctionSchema<Value>, options?: Options): Promise<Chat<Value>>;
  complete(first?: FunctionSchema<unknown> | Options, second?: Options): Promise<Chat> {
    return this.#ask(undefined, first, second);
  }

  /** As `complete`, but gives the text as it arrives. `chat` is the conversation once the stream has ended. */
  stream(options?: Options): TextStream & { readonly chat: Promise<Chat<string>> } {
    let job: Job;
    const stream = textStream(() => {
      job = this.#job(options);
      return job;
    });
    const chat = stream.done.then((transcript) => {
      const next = this.#continued(transcript, job);
      return next.#with<string>({ answer: { value: next.text } });
    });
    return { ...stream, chat: markHandled(chat) };
  }

  /** As `complete`, but gives all that happens. A call that needs approval ends the events, and is left pending. */
  events(options?: Options): ChatEvents<string>;
  events<Value>(schema: FunctionSchema<Value>, options?: Options): ChatEvents<Value>;
  events(first?: FunctionSchema<unknown> | Options, second?: Options): ChatEvents<string> | ChatEvents<unknown> {
    const { makeJob, after } = this.#turn(undefined, first, second);
    const { stream, outcome } = eventStream(makeJob);
    return { ...stream, chat: markHandled(outcome.then(after)) };
  }

  /** Runs pending calls at once, all unless some are given, and adds their results. */
  async runCalls(calls?: CallSelection, options?: Options): Promise<Chat<T>> {
    const scope = this.#scope(options);
    const chosen = this.#select(calls, scope);
    chosen.forEach(toolOf);
    if (calls && new Set(chosen.map(({ id }) => id)).size < chosen.length)
      throw new SetupError("Two pending calls have the same id, so neither can be approved by it.");
    const results: CallResults = [];
    const after = (): Chat<T> => {
      const messages = results.filter((result) => "role" in result);
      const next = this.#after({ messages, usage: scope.usage });
      let { history } = next.#state;
      for (const call of results.filter((result) => "paused" in result)) history = pause(history, call.id, call.paused);
      return next.#with({ history });
    };
    try {
      await runPending(chosen, scope, results);
    } catch (error) {
      throw withTranscript(error, { usage: scope.usage, messages: [...after().messages] });
    }
    return after();
  }

  /** Tells the model that pending calls, all unless some are given, will not be run. */
  declineCalls(calls?: CallSelection, reason?: string): Chat<T> {
    const declined = ({ id, call }: PendingCall): ToolMessage => {
      const outcome = hasRun(call) ? "but had already been run, and may have had its effect" : "and not run";
      return toolMessage({ ...call, id }, `The call was declined, ${outcome}${reason ? `: ${reason}` : "."}`, true);
    };
    return this.addMessages(...this.#select(calls, this.#scope()).map(declined));
  }

  async #ask(
    calls: HandedCalls | undefined,
    first?: FunctionSchema<unknown> | Options,
    second?: Options,
  ): Promise<Chat> {
    const { makeJob, after } = this.#turn(calls, first, second);
    return after(await converse(makeJob()));
  }

  /** The job of one request for an answer, and the chat that its outcome makes. */
  #turn(
    calls: HandedCalls | undefined,
    first?: FunctionSchema<unknown> | Options,
    second?: Options,
  ): { makeJob(): Job; after(outcome: RunResult<unknown>): Chat } {
    const [schema, options] = isSchema(first) ? [first, second] : [undefined, first ?? second];
    let written: WrittenAnswer | undefined;
    let job: Job;
    return {
      makeJob: () => {
        const output = schema && standaloneContract(schema, "The chat's schema");
        const onAnswer: Job["onAnswer"] = (text, dialect, value) => {
          written = output && writeAnswer(output, { text, dialect }, value);
        };
        job = { ...this.#job(options), output, allowsText: !output, calls, onAnswer };
        return job;
      },
      after: ({ value, ...transcript }) => {
        const next = this.#continued(transcript, job);
        return next.#state.history.pending.length > 0 ? next : next.#with({ answer: { value, written } });
      },
    };
  }

  #job(options: Options | undefined): Job {
    const { messages, pending } = this.#state.history;
    refusePending(pending);
    if (messages.length === 0) throw new SetupError("The chat is empty. Add a message first.");
    const scope = this.#scope(options);
    // A copy, as this chat stays as it is.
    const historyState = scope.job.settings.history ? { ...this.#state.window } : this.#state.window;
    const job = { name: "chat", isChat: true, turns: messages, allowsText: true, historyState, ...scope.job };
    if (pending.length === 0) return job;
    // Only paused stubs are left, whose calls have all been decided.
    for (const call of pending) toolOf({ call, scope: () => scope });
    const start = messages.findLastIndex(({ role }) => role !== "tool");
    return { ...job, turns: messages.slice(0, start), resumes: messages.slice(start) };
  }

  #scope(options: Options = {}): CallScope {
    const { settings, inherited } = resolveOptions(merge(this.#state.settings, toSettings(options)));
    return { job: { tools: combineTools([], settings.tools, settings.guards), settings, inherited }, usage: noUsage() };
  }

  #select(calls: CallSelection | undefined, scope: CallScope): PendingCall[] {
    const pending = pendingIn(this.#state.history.pending, () => scope);
    if (calls === undefined) return pending;
    const ids = calls.map((call) => (typeof call === "string" ? call : call.id));
    for (const id of ids) if (!pending.some((call) => call.id === id)) throw notPending(id);
    return pending.filter(({ id }) => ids.includes(id));
  }

  #continued({ messages, usage }: Transcript, { historyState: window }: Job): Chat {
    // A stub that was resumed may have paused again, which changes its call.
    const history = this.#state.history.pending.length > 0 ? EMPTY : this.#state.history;
    return this.#with({ history, window }).#after({ messages: messages.slice(history.messages.length), usage });
  }

  #after(added: { messages: readonly Message[]; usage: Usage }): Chat<T> {
    const { history, usage, answer } = this.#state;
    return this.#with({
      history: append(history, added.messages),
      usage: addUsage({ ...usage }, added.usage),
      answer: added.messages.length > 0 ? undefined : answer,
    });
  }

  #with<Value>(changes: Partial<State>): Chat<Value> {
    const chat = new Chat<Value>();
    chat.#state = { ...this.#state, ...changes };
    return chat;
  }
}

/** No option has one of these names, and a schema of any kind does. One of the wrong kind must not pass for options. */
const SCHEMA_KEYS = "parse ~standard jsonSchema schema $schema $ref type properties items enum const anyOf oneOf allOf";

function isSchema(given: FunctionSchema<unknown> | Options | undefined): given is FunctionSchema<unknown> {
  return SCHEMA_KEYS.split(" ").some((key) => key in Object(given));
}

function bindPending(pending: PendingCall): ToolCall {
  toolOf(pending);
  return { ...bindCall(pending.call, pending.scope()), id: pending.id };
}
