import type { Dialect } from "./dialect.js";
import type { ProviderError } from "./errors.js";
import type { JsonObject, JsonSchema } from "./json.js";
import type { AssistantMessage, Message } from "./messages.js";

/** How a schema reaches a model: as constrained output, as a return tool, or described in the text. */
export type Mode = "native" | "tool" | "prompt";

/** What a model accepts. Requests are shaped by it, so that an adapter only translates. */
export interface Capabilities {
  readonly mode: Mode;
  readonly dialect: Dialect;
  /** The server turns a native schema into a grammar that the model never sees, so the text must show it too. */
  readonly hidesSchema?: boolean;
  /** A native schema suppresses tool calls, so a request with tools uses `"tool"` mode. */
  readonly formatExcludesTools?: boolean;
  /** `toolChoice: "required"` is refused or ignored, so the text asks for the call. */
  readonly cannotForceTools?: boolean;
  /** The chat template opens the reasoning, so a reply has only `</think>`. A stream holds its text back until then. */
  readonly startsInReasoning?: boolean;
  /** Its provider runs a tool that has `search`. */
  readonly canSearch?: boolean;
}

export interface Model extends Capabilities {
  readonly provider: string;
  readonly name: string;
  /** The fields that this model adds to each request. A stored result is reused only while they stay the same. */
  readonly providerOptions?: Record<string, unknown>;
  /** Models to try in turn when this one throws a `ProviderError`. */
  readonly fallbacks?: readonly Model[];
  /**
   * Sends one request. With `onDelta` the reply is streamed, and the deltas of one network read are given with no
   * `await` between them. What `onDelta` throws closes the connection, and is thrown on unchanged.
   */
  generate(request: ModelRequest, onDelta?: (delta: Delta) => void): Promise<ModelReply>;
  /** The steps on each side of sending, where the provider has a request body. `generate` uses the same two. */
  readonly wire?: Wire;
  /** The provider's own record of the model, in which `declaim check --live` looks for a shutdown date. */
  lookUp?(): Promise<unknown>;
}

/** A provider's format. Both steps are pure, so a request can be previewed, or sent in a batch. */
export interface Wire {
  /** Where a request goes, with no credentials or query. */
  url?(): string | undefined;
  /** The JSON body of the request. */
  body(request: ModelRequest, isStreamed: boolean): JsonObject;
  /**
   * The reply in the JSON body of a response that was not streamed, parsed or as text. Text keeps long numbers exact.
   * Throws a `ProviderError` if the body reports an error.
   */
  read(response: unknown, request: ModelRequest): ModelReply;
  /** Lends the SDK's client, for the provider's other APIs. What `use` throws becomes a `ProviderError`. */
  withClient?<T>(use: (client: unknown) => Promise<T>): Promise<T>;
}

/** How much a model thinks before it answers. */
export type Reasoning = "none" | "low" | "medium" | "high";

/** A schema as it is sent: in the model's dialect if `strict`, otherwise neutral. */
export interface SentSchema {
  name: string;
  description?: string;
  parameters: JsonSchema;
  strict: boolean;
  /** The tool is `webSearch()`. It is sent as the provider's own search, and not as a function. */
  search?: WebSearchOptions;
}

export interface WebSearchOptions {
  /** The most searches in one request. */
  maxUses?: number;
  /** Only these domains, and their subdomains, are searched. */
  allowedDomains?: readonly string[];
  /** For local results. `country` is a code such as `"DE"`, and `timezone` a name such as `"Europe/Berlin"`. */
  userLocation?: { city?: string; region?: string; country?: string; timezone?: string };
}

export interface ModelRequest {
  messages: readonly Message[];
  /** The schema of the reply's text, in `"native"` mode. */
  format?: SentSchema;
  /** In `"prompt"` mode: the reply must be one JSON object, and the messages say so. */
  expectsJson?: boolean;
  tools: readonly SentSchema[];
  /** Default: the model may answer in text or call tools. */
  toolChoice?: "required";
  /** The caller can take one tool call at most. */
  singleCall?: boolean;
  temperature?: number;
  maxTokens?: number;
  reasoning?: Reasoning;
  /** Asks for the reply's `tokens`. A model that has no probabilities to give leaves them out. */
  probabilities?: boolean;
  /** Its number among independent samples of one request, from 0. Caches and recordings keep the samples apart. */
  sample?: number;
  /** Asks for prompt caching. The first `fixedMessages` messages, system text and examples, are the same in each call. */
  cache?: { fixedMessages: number };
  /** Fields for the request body, as the provider names them. They win over declaim's. */
  providerOptions?: Record<string, unknown>;
  signal?: AbortSignal;
  /** Gets the model's reasoning as it streams, where the provider shows it. */
  onReasoning?(text: string): void;
  /** Called as a failed request begins its wait to be sent again. It is not sent before the promise settles. */
  onRetry?(failure: ProviderError, waitMs: number): Promise<void>;
  /** Past this many characters of reply, reading stops with a `LimitError`. */
  maxLength: number;
  /** Writes a value as the reply's text should be, for a stand-in model. Absent when plain text is wanted. */
  serialize?(value: unknown): string;
}

/** A piece of a streamed reply. `index` is the call's position in the finished message's `toolCalls`. */
export type Delta = { type: "text"; text: string } | { type: "call"; index: number; name: string; text: string };

export interface ModelReply {
  /** Its `content` holds no reasoning. Each tool call has an id that is not empty, and is unique. */
  message: AssistantMessage;
  /** The model's reasoning, where the provider shows it. */
  reasoning?: string;
  /**
   * `"truncated"` also stands for a reply that ended with no reason given. An `"invalid"` reply is one that the provider
   * itself rejected, which is asked for again. A `"paused"` one is sent back as it is, for the model to go on.
   */
  stop: "complete" | "truncated" | "refused" | "invalid" | "paused";
  /** The provider's own word for why the reply ended, or the text of its refusal. */
  stopDetail?: string;
  usage: Usage;
  /** Only if the request asked for `probabilities`. Their texts add up to the message's `content`, with any reasoning before it. */
  tokens?: ReplyToken[];
  /** It came in a provider's batch. */
  isBatch?: true;
  /** The provider's id for the response, and the exact model that it says answered. */
  id?: string;
  model?: string;
}

/**
 * A token that the model wrote, and the natural logarithm of its probability. A character that several tokens share is
 * in the text of the last, so a text can be empty. So is that of the token which ends the reply.
 */
export interface ReplyToken {
  text: string;
  logprob: number;
}

/** Token counts; zero where a provider reports none. Input includes cached tokens, and output includes reasoning. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** These three are there only where the provider reports them. */
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
  /** How many searches the provider ran, each of which has a fee. */
  webSearches?: number;
  /** A request ended before its provider reported, so its counts are estimated. */
  isEstimate?: true;
}

/** What one request used. Prices depend on the model and on a request's size, so a sum cannot be priced. */
export interface RequestUsage {
  provider: string;
  model: string;
  usage: Usage;
  /** It went in a provider's batch. */
  isBatch?: true;
}
