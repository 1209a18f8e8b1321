import { SetupError } from "../core/errors.js";
import type { Limits } from "../core/limits.js";
import type { Message, RequestedCall, ToolMessage } from "../core/messages.js";
import type { Delta, Model, ModelReply, ModelRequest, Reasoning, RequestUsage } from "../core/model.js";
import { SUGGESTED_OPENAI_MODEL } from "../core/model-names.js";
import type { Tally } from "../core/usage.js";
import { checkProse, type Prose } from "../reply/prose.js";
import { type Guard, guardsOf } from "../tools/guards.js";
import type { Tool } from "../tools/tool.js";
import type { Budget } from "./budget.js";
import type { Examples } from "./case.js";

// biome-ignore lint/suspicious/noExplicitAny: options for no stub in particular must fit every stub
export interface Options<Args extends unknown[] = any, T = any> {
  model?: Model;
  /** How often an invalid reply goes back to the model. Default: 2. */
  retries?: number;
  /** Whether words outside the JSON of an answer send the reply back. Default: `"send-back"`. */
  prose?: Prose;
  /** The most replies in one call, retries aside, when tools are run. Default: 10. */
  maxSteps?: number;
  temperature?: number;
  maxTokens?: number;
  /** How much the model thinks before it answers. Default: the provider's. */
  reasoning?: Reasoning;
  /** Asks the provider to cache the fixed start of the prompt. */
  cache?: boolean;
  /** Cases to show before the prompt, or a function that picks them for each call. */
  examples?: Examples<Args, T>;
  /** Added to the system message. */
  instructions?: string;
  signal?: AbortSignal;
  /** Given to tools in their `ToolContext`. */
  context?: unknown;
  /** Offered beside the stub's own. */
  tools?: readonly Tool[];
  /** Fields for the request body, as the provider names them. */
  providerOptions?: Record<string, unknown>;
  /** `maxToolResult` is the most characters of a tool's result that the model gets. Default: 50,000. */
  limits?: Partial<Limits & { maxToolResult: number }>;
  /** Keeps each request under a size, by dropping or summarising the oldest turns. */
  history?: HistoryOptions;
  /** Is asked before each request, in nested calls too, and may refuse it. Those of all scopes apply. */
  budget?: Budget;
  /** Puts prompts, replies and tools' data into OpenTelemetry spans. Default: false. */
  traceContent?: boolean;
  /** Gets each reply's usage, in nested calls too. Every scope's handler runs, and is awaited. */
  onResponse?: (response: ResponseInfo) => unknown;
  /** Around each request, the first outermost. Those of all scopes apply. */
  middleware?: readonly Middleware[];
}

export interface HistoryOptions {
  /** The most tokens of input in one request. */
  maxTokens: number;
  /** Gets the messages that are dropped, after any earlier summary. What it gives is sent in their place. */
  summarize?(messages: Message[]): Promise<string>;
}

export interface ResponseInfo extends RequestUsage {
  /** The stub's name, or `"chat"`. */
  stub: string;
  milliseconds: number;
}

export type Middleware = (request: ModelRequest, next: Next, call: CallInfo) => Promise<ModelReply>;

/** Sends a request on. With `handlers`, its deltas go there, or nowhere, in place of the stream. */
export type Next = (request?: ModelRequest, handlers?: Pick<CallInfo, "onDelta">) => Promise<ModelReply>;

export interface CallInfo {
  /** The same for all requests of one call, and unique in the process. */
  id: number;
  /** The stub's name, or `"chat"`. */
  stub: string;
  /** The model that the request is shaped for, and those that come next if it throws a `ProviderError`. */
  model: Model;
  fallbacks: readonly Model[];
  /** The call's option of that name. */
  context?: unknown;
  /** Where a streamed call's deltas go. */
  onDelta?: (delta: Delta) => void;
}

/** What a test or the studio puts around the program's calls. The innermost one replaces the others. */
export interface Harness {
  /** The model to use, given the one that the program names. With none, it is `DECLAIM_MODEL`. */
  model?(named: Model | undefined, stub: string): Model | undefined;
  /** Runs inside the program's own middleware, in the provider's place. */
  middleware?: Middleware;
  /** Hears of each result of a tool call as it comes, in stubs that are tools too. */
  onResult?(call: RequestedCall, result: ToolMessage): void;
  /** Hears how far a `chunked` stub has come. */
  onChunks?(progress: { done: number; total: number }): void;
}

/** Options as they add up. */
export interface Settings extends Omit<Options, "signal" | "onResponse" | "budget"> {
  budgets?: readonly Budget[];
  /** The model sends its requests in a provider's batch. */
  isBatch?: true;
  signals?: readonly AbortSignal[];
  onResponses?: readonly ((response: ResponseInfo) => unknown)[];
  /** Of a stub that runs as a tool or a check: the usage of each call above it, which its own adds to. */
  callerUsages?: readonly Tally[];
  /** Of tools that the call may not offer: those that another source of options replaced, and those of outer calls. */
  guards?: readonly Guard[];
  harness?: Harness;
}

export function checkWholeNumber(name: string, value: number | undefined, least: number): void {
  if (value === undefined || (value >= least && Math.floor(value) === value)) return;
  throw new SetupError(`The option ${name} must be a whole number of at least ${least}, not ${value}.`);
}

export function toSettings({ signal, onResponse, budget, ...options }: Options): Settings {
  checkWholeNumber("retries", options.retries, 0);
  checkWholeNumber("maxSteps", options.maxSteps, 1);
  checkWholeNumber("maxTokens", options.maxTokens, 1);
  checkWholeNumber("limits.maxLength", options.limits?.maxLength, 1);
  checkWholeNumber("limits.maxDepth", options.limits?.maxDepth, 1);
  checkWholeNumber("limits.maxToolResult", options.limits?.maxToolResult, 1);
  if (options.history) checkWholeNumber("history.maxTokens", options.history.maxTokens ?? 0, 1);
  checkProse(options.prose);
  // JSON would send NaN as null, which providers take for their default.
  if (options.temperature !== undefined && !(Number.isFinite(options.temperature) && options.temperature >= 0)) {
    throw new SetupError(`The option temperature must be a number of at least 0, not ${options.temperature}.`);
  }
  if (options.model !== undefined && typeof options.model?.generate !== "function") {
    throw new SetupError(
      `The option model must be a model, such as openai("${SUGGESTED_OPENAI_MODEL}") from "declaim/openai".`,
    );
  }
  if (signal && typeof signal.addEventListener !== "function") {
    throw new SetupError("The option signal must be an AbortSignal, such as a controller's signal.");
  }
  if (![undefined, "none", "low", "medium", "high"].includes(options.reasoning)) {
    throw new SetupError(`The option reasoning must be none, low, medium or high, not ${options.reasoning}.`);
  }
  if (options.middleware && !options.middleware.every?.((layer) => typeof layer === "function")) {
    throw new SetupError("The option middleware must be a list of functions.");
  }
  if (budget !== undefined && typeof budget?.reserve !== "function") {
    throw new SetupError("The option budget must be a budget, such as tokenBudget(100_000).");
  }
  return {
    ...options,
    ...(signal && { signals: [signal] }),
    ...(onResponse && { onResponses: [onResponse] }),
    ...(budget && { budgets: [budget] }),
  };
}

/** `over` wins, except that signals, handlers, middleware, budgets, guards, provider options and limits add up. */
export function merge(under: Settings | undefined, over: Settings | undefined): Settings {
  if (!under || !over) return under ?? over ?? {};
  const merged: Record<string, unknown> = { ...under };
  for (const name of Object.keys(over) as (keyof Settings)[]) if (over[name] !== undefined) merged[name] = over[name];
  for (const name of ["signals", "onResponses", "middleware", "budgets", "guards"] as const) {
    if (under[name] && over[name]) merged[name] = [...new Set([...under[name], ...over[name]])];
  }
  if (under.tools && over.tools) merged.guards = [...((merged.guards as Guard[]) ?? []), ...guardsOf(under.tools)];
  for (const name of ["providerOptions", "limits"] as const) {
    if (under[name] && over[name]) merged[name] = { ...under[name], ...over[name] };
  }
  return merged;
}
