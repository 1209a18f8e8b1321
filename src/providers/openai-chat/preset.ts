import type { JsonObject, JsonSchema } from "../../core/json.js";
import type { Attachment } from "../../core/messages.js";
import type { Capabilities, ModelRequest, SentSchema } from "../../core/model.js";
import type { Service } from "../http/endpoint.js";
import type { CallIds } from "../shared/call-ids.js";
import type { ReplyBuilder } from "../shared/reply-builder.js";

/** Fields of an assistant message that hold reasoning. */
export type ReasoningField = "reasoning" | "reasoning_content" | "reasoning_details";

export interface ChatCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
  extra_content?: unknown;
}

export interface ChatMessage extends Partial<Record<ReasoningField, unknown>> {
  role: "system" | "user" | "assistant" | "tool";
  content: string | JsonObject[] | null;
  tool_calls?: ChatCall[];
  tool_call_id?: string;
}

/** What is kept of a reply in `providerData`. */
export interface ChatState {
  reasoning?: Partial<Record<ReasoningField, unknown>>;
  /** Mistral's chunks of reasoning, which are part of the content. */
  chunks?: JsonObject[];
  /** The `extra_content` of each call that had one. */
  extras?: { id: string; content: unknown }[];
}

/** Passes a reply's text on, or holds it back. */
export interface TextFilter {
  add(text: string): void;
  finish(isComplete: boolean): void;
}

/** What one kind of Chat Completions server accepts. */
export interface Preset extends Service, Capabilities {
  /** Optional fields that it refuses or doesn't read. */
  omits?: readonly ("stream_options" | "parallel_tool_calls" | "tool_choice" | "strict" | "temperature")[];
  /** Whether it takes `response_format: { type: "json_object" }`. */
  hasJsonMode?: boolean;
  /** The reasoning fields that it wants back. */
  replays?: readonly ReasoningField[];
  /** Its word for `tool_choice: "required"`. */
  requiredChoice?: string;
  /** Rewrites the ids of tool calls in one request, where it is particular about them. */
  callIds?(): CallIds;
  /** Whether its chat templates may want one system message at most, and no two user messages in a row. */
  hasStrictTemplate?: boolean;
  /** The fields that mark a part of a message as the end of what is to be cached. */
  cacheMark?: JsonObject;
  /** Finds tool calls in the text of a reply. */
  textCalls?: new (
    reply: ReplyBuilder,
    tools: readonly SentSchema[],
  ) => TextFilter;
  adjustRequest?(request: ModelRequest): ModelRequest;
  pdfPart?(pdf: Attachment): JsonObject;
  toolSchema?(schema: JsonSchema): JsonSchema;
  /** Last changes to the messages, which are the request's own copies. */
  adjustMessages?(messages: ChatMessage[]): ChatMessage[];
  extraFields?(request: ModelRequest): JsonObject | undefined;
  /** What to add to the error, if the server refuses this body. */
  advice?(body: JsonObject): string | undefined;
}
