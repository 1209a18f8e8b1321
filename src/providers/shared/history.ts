// Changes to a conversation that several providers need.
import type { Message, Part } from "../../core/messages.js";
import type { ModelRequest } from "../../core/model.js";

/** A message, and whether the prompt is to be cached up to its end. */
export type SentMessage = Message & { endsCache?: boolean };

/** The fields that end a cached prefix: Anthropic's, and OpenAI's. */
export const CACHED = { cache_control: { type: "ephemeral" } };
export const CACHE_BREAKPOINT = { prompt_cache_breakpoint: { mode: "explicit" } };

/** Marks the end of the system text, of the examples, and of a conversation that has begun to grow. */
export function withCachePoints({ messages, cache }: ModelRequest): readonly SentMessage[] {
  if (!cache) return messages;
  const { fixedMessages } = cache;
  const lastSystem = messages.findIndex(({ role }) => role !== "system") - 1;
  const grows = messages.findLastIndex(({ role }) => role === "assistant") >= fixedMessages;
  const points = [Math.min(lastSystem, fixedMessages - 1), fixedMessages - 1, grows && messages.length - 1];
  return messages.map((message, at) => (points.includes(at) ? { ...message, endsCache: true } : message));
}

/** Servers refuse an assistant message with nothing in it, as a reply that was sent back can be. */
export function isEmptyReply(message: Message): boolean {
  return message.role === "assistant" && !message.toolCalls?.length && !message.content.trim();
}

export function partsOf(content: string | Part[]): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export interface HistoryRules {
  /** A system message that does not open the conversation is sent as the user's. */
  systemOnlyFirst?: boolean;
  /** Two user messages in a row are sent as one. */
  alternates?: boolean;
  /** The bytes of an attachment stay in the result that they belong to. */
  attachesToResults?: boolean;
}

/** Joins the opening system messages, leaves out empty replies, and moves the attachments of results to a user message. */
export function tidyHistory(messages: readonly SentMessage[], rules: HistoryRules): SentMessage[] {
  const sent: SentMessage[] = [];
  let attached: Part[] = [];
  const add = (message: SentMessage): void => {
    const last = sent.at(-1);
    const isSystem = message.role === "system" && last?.role === "system" && sent.length === 1;
    if (isSystem || (rules.alternates && message.role === "user" && last?.role === "user")) {
      const content =
        typeof last.content === "string" && typeof message.content === "string"
          ? `${last.content}\n\n${message.content}`
          : [...partsOf(last.content), ...partsOf(message.content)];
      sent[sent.length - 1] = { ...last, ...message, content } as SentMessage;
    } else if (message.role === "system" && last && rules.systemOnlyFirst) {
      add({ ...message, role: "user" });
    } else if (!isEmptyReply(message)) {
      sent.push(message);
    }
  };
  for (const [at, message] of messages.entries()) {
    const files = (message.role === "tool" && message.attachments) || [];
    if (
      message.role !== "tool" ||
      files.length === 0 ||
      (rules.attachesToResults && files.every((file) => "data" in file))
    ) {
      add(message);
    } else {
      add({ ...message, content: message.content || "See the attachments below.", attachments: undefined });
      attached.push({ type: "text", text: `Attached to the result of ${message.name}:` }, ...files);
    }
    // Nothing may come between the results of one turn.
    if (attached.length > 0 && messages[at + 1]?.role !== "tool") {
      add({ role: "user", content: attached });
      attached = [];
    }
  }
  return sent;
}
