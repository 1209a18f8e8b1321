import type { JsonObject } from "../../core/json.js";

/** A language model of the AI SDK. Described here, so that users need none of its packages for declaim's types. */
export interface AiSdkModel {
  readonly specificationVersion: "v2" | "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
  doStream(options: never): PromiseLike<unknown>;
}

export interface Ending {
  /** A string in version 2. */
  finishReason?: string | { unified: string; raw?: string };
  /** Numbers in version 2. */
  usage?: {
    inputTokens?: number | { total?: number; cacheRead?: number; cacheWrite?: number };
    outputTokens?: number | { total?: number; reasoning?: number };
    cachedInputTokens?: number;
    reasoningTokens?: number;
  };
  providerMetadata?: Record<string, JsonObject>;
}

/** A part of a result's content, or of a stream. */
export interface ResultPart extends Ending {
  type: string;
  id?: string;
  modelId?: string;
  text?: string;
  delta?: string;
  toolCallId?: string;
  toolName?: string;
  input?: string;
  inputEncoding?: string;
  providerExecuted?: boolean;
  kind?: string;
  error?: unknown;
}

export interface GenerateResult extends Ending {
  content: ResultPart[];
  structuredOutputText?: string;
  response?: { id?: string; modelId?: string };
}

/** A part of an assistant message. What a provider gave as metadata, it takes back as options. */
export interface PromptPart {
  type: string;
  text?: string;
  kind?: string;
  providerOptions?: Record<string, JsonObject>;
}

/** What is kept of a reply in `providerData`. */
export interface AiSdkState {
  parts?: PromptPart[];
  /** The message's content, where that is more than its last parts. */
  answer?: string;
}

/** OpenAI's interim remarks and Claude's compacted history are text parts too, but no part of the answer. */
export function isAnswer({ type, providerOptions = {} }: PromptPart): boolean {
  return (
    type === "text" &&
    !Object.values(providerOptions).some((options) => options?.phase === "commentary" || options?.type === "compaction")
  );
}
