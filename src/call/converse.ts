// The driver: it runs a call's steps, and does what they cannot, which is to send requests and run the user's code.
import { throwIfAborted, withSignal } from "../core/abort.js";
import { ContextLengthError, endsCall, messageOf, ParseError, ProviderError, withTranscript } from "../core/errors.js";
import type { Message, RequestedCall, ToolMessage } from "../core/messages.js";
import type { Model, ModelRequest, RequestUsage, Usage } from "../core/model.js";
import { sourcesOf } from "../core/sources.js";
import { addUsage, noUsage } from "../core/usage.js";
import { parseReply } from "../reply/parse.js";
import { chooseModel, withFallbacks } from "./choose-model.js";
import { withPendingTurns } from "./examples.js";
import { sendWithHistory } from "./history.js";
import type { CallState, Job, Observer, OpenCall, Reply, RunResult } from "./job.js";
import { unanswered } from "./pause.js";
import { type Prepared, prepare } from "./request.js";
import { inheritedFrom } from "./resolve-options.js";
import { workFor } from "./scope.js";
import { send } from "./send.js";
import { accept, append, describeFaults, FIRST_STATE, nextStep, reject, rootParseError, type Step } from "./steps.js";
import { type CallScope, runnerOf } from "./tool-use.js";
import { traceCall } from "./tracing.js";

/** Asks, runs tools and feeds issues back, until there is a valid answer. */
export function converse(job: Job, observer?: Observer): Promise<RunResult<unknown>> {
  const { signals } = job.settings;
  return traceCall(job, async (noteModel) => {
    let call: Call | undefined;
    const drive = async (signal?: AbortSignal): Promise<RunResult<unknown>> => {
      const model = await chooseModel(job);
      noteModel?.(model);
      call = new Call(job.pendingTurns ? await withPendingTurns(job) : job, withFallbacks(model), signal, observer);
      if (job.pickerUsage) {
        addUsage(call.usage, job.pickerUsage.usage);
        call.requests.push(...job.pickerUsage.requests);
      }
      observer?.onStart?.(call);
      if (job.resumes) await call.resume(job.resumes);
      for (;;) {
        job.onStep?.(call);
        const result = await call.receive(await call.send());
        if (result) return result;
      }
    };
    try {
      return await (signals ? withSignal(signals, drive) : drive());
    } catch (error) {
      throw withTranscript(
        error,
        call ?? {
          usage: job.pickerUsage?.usage ?? noUsage(),
          messages: [...job.turns.filter(isMessage), ...(job.resumes ?? [])],
        },
      );
    }
  });
}

const isMessage = (turn: Job["turns"][number]): turn is Message => turn.role !== "example";

const isReply = ({ role }: Message): boolean => role === "assistant";

let callCount = 0;

class Call implements OpenCall, CallScope {
  readonly id = ++callCount;
  state: CallState = FIRST_STATE;
  readonly usage: Usage = noUsage();
  readonly requests: RequestUsage[] = [];
  prepared: Prepared;
  prose: CallScope["prose"];
  /** The results so far of the tools that are running, in the order of their calls. */
  private results: ToolMessage[] = [];
  private sending: ModelRequest | undefined;
  private checkFailure: { cause: unknown } | undefined;

  constructor(
    readonly job: Job,
    /** The one in use, then its fallbacks. */
    readonly models: Model[],
    readonly signal?: AbortSignal,
    readonly observer?: Observer,
  ) {
    this.prepared = prepare(job, this.model);
  }

  get model(): Model {
    return this.models[0] as Model;
  }

  get opening(): readonly Message[] {
    return this.prepared.opening;
  }

  get messages(): Message[] {
    return [...this.prepared.opening, ...this.state.added, ...this.results.filter(Boolean)];
  }

  request(): ModelRequest {
    return this.sending as ModelRequest;
  }

  private nextRequest(): ModelRequest {
    const request = this.prepared.request(this.state.added, this.signal);
    const onReasoning = this.observer?.onReasoning;
    return onReasoning ? { ...request, onReasoning } : request;
  }

  resume(added: readonly Message[]): Promise<void> {
    this.state = append(this.state, added);
    return this.runTools(unanswered(added));
  }

  /** Gets a reply from the model or, if its provider fails, from the next. */
  async send(): Promise<Reply> {
    for (;;) {
      throwIfAborted(this.signal);
      this.sending = undefined;
      try {
        const request = this.nextRequest();
        return await (this.job.settings.history
          ? sendWithHistory(this, request, (fitted) => this.sendOnce(fitted))
          : this.sendOnce(request));
      } catch (error) {
        if (error instanceof ContextLengthError && !this.job.settings.history && this.messages.some(isReply)) {
          error.message += " To drop or summarise a conversation's oldest turns, set the option history.";
        }
        // With nothing sent, it is the model that summarises which has failed.
        if (!(error instanceof ProviderError) || !this.sending) throw error;
        if (this.models.length === 1 || this.observer?.isCommitted()) throw error;
        this.models.shift();
        this.prepared = prepare(this.job, this.model);
      }
    }
  }

  private sendOnce(request: ModelRequest): Promise<Reply> {
    this.sending = request;
    const { context, budgets, middleware, onResponses } = this.job.settings;
    // A stub that a handler calls gets only the context and budgets: with the handlers too, it would call itself.
    const isScoped = (context !== undefined || budgets) && (middleware || onResponses);
    return isScoped ? workFor({ context, budgets }, () => send(this)) : send(this);
  }

  /** Gives the result, or nothing if another request must follow. */
  async receive(reply: Reply): Promise<RunResult<unknown> | undefined> {
    this.observer?.onReply?.(reply);
    this.prose = reply.earlier ? "ignore" : (this.job.settings.prose ?? "send-back");
    let step = nextStep(this.job, this.prepared, this.state, reply);
    this.state = step.state;
    if (step.type === "tools") await this.runTools(step.calls);
    if (step.type === "answer") {
      const rejection = reply.earlier?.rejection;
      try {
        if (rejection) throw new ParseError(rejection.issues, step.text);
        const value = await (step.handsOverCalls ? this.handOver(step) : this.readAnswer(step, reply));
        const { usage, requests, messages, model } = this;
        const sources = sourcesOf(this.state.added);
        return {
          value,
          usage,
          requests,
          messages,
          sources,
          provider: model.provider,
          model: reply.model ?? model.name,
        };
      } catch (error) {
        if (!(error instanceof ParseError)) throw error;
        const faults = describeFaults(error.issues, this.observer?.advice?.());
        step = reject(this.job, this.state, error, rejection?.faults ?? faults);
        this.state = step.state;
      }
    }
    if (step.type === "error") throw Object.assign(step.error, this.checkFailure);
    return undefined;
  }

  private async runTools(calls: RequestedCall[]): Promise<void> {
    const { results, signal, prepared, observer } = this;
    if (observer?.onCalls) await observer.onCalls(calls);
    await runnerOf(this.job.tools).run(calls, this, { results, signal, returnTool: prepared.returnTool, observer });
  }

  private async handOver({ calls, text }: Step & { type: "answer" }): Promise<unknown> {
    if (calls.length > 1 && (this.job.calls === "one" || calls.some(({ name }) => name === this.prepared.returnTool))) {
      throw rootParseError(text, "one tool call", `${calls.length} calls`);
    }
    const bound = await Promise.all(calls.map((call) => runnerOf(this.job.tools).bind(call, this)));
    return this.job.calls === "many" || bound.length > 1 ? bound : bound[0];
  }

  private async readAnswer({ calls, text }: Step & { type: "answer" }, reply: Reply): Promise<unknown> {
    const { output, allowsText, check, onAnswer, measurement } = this.job;
    const { earlier } = reply;
    if (!output && !allowsText) throw rootParseError(text, "a tool call", "text");
    const read = (): unknown => (output ? (earlier?.read ?? parseReply)(output, text, this.prepared.settings) : text);
    const awaitChecks = output?.awaitChecks;
    const value = awaitChecks ? await workFor(inheritedFrom(this, this.signal), () => awaitChecks(read)) : read();
    try {
      if (check && (await check(value, inheritedFrom(this, this.signal))) === false)
        throw new Error("the check returned false");
      this.observer?.verify?.(value);
    } catch (cause) {
      throwIfAborted(this.signal);
      // A check that calls a model can fail through no fault of this reply.
      if (endsCall(cause) || cause instanceof ProviderError) throw cause;
      this.checkFailure = { cause };
      throw rootParseError(text, `a value that passes this check: ${messageOf(cause)}`, "one that does not");
    }
    this.state = accept(this.state, calls);
    onAnswer?.(text, this.prepared.dialect, value);
    measurement?.take(this, reply, value, this.prepared.dialect);
    return value;
  }
}
