import { describe } from "../codec/decode/walker.js";
import { SerializeError } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";
import type { Message } from "../core/messages.js";

const hasStrings = (value: unknown, ...keys: string[]): value is JsonObject =>
  isObject(value) && keys.every((key) => typeof value[key] === "string");

export function isPart(part: unknown): boolean {
  if (!isObject(part)) return false;
  if (part.type === "text") return hasStrings(part, "text");
  return (
    (part.type === "image" || part.type === "pdf") && (hasStrings(part, "url") || hasStrings(part, "mediaType", "data"))
  );
}

export function isMessage(message: unknown): boolean {
  if (!isObject(message)) return false;
  const { role, content, toolCalls = [], sources = [] } = message;
  if (!Array.isArray(sources) || !sources.every((source) => hasStrings(source, "url"))) return false;
  if (role === "user" && Array.isArray(content)) return content.every(isPart);
  if (role === "tool") return hasStrings(message, "content", "toolCallId", "name");
  const hasValidCalls =
    Array.isArray(toolCalls) && toolCalls.every((call) => hasStrings(call, "id", "name", "arguments"));
  return ["system", "user", "assistant"].includes(String(role)) && typeof content === "string" && hasValidCalls;
}

/** Messages often come from storage, where the compiler cannot vouch for them. */
export function checkMessages(messages: unknown, path: string): Message[] {
  if (!Array.isArray(messages))
    throw new SerializeError([{ path, expected: "an array of messages", received: describe(messages) }]);
  const index = messages.findIndex((message) => !isMessage(message));
  if (index < 0) return messages;
  const expected = "a system, user, assistant or tool message";
  throw new SerializeError([{ path: `${path}[${index}]`, expected, received: describe(messages[index]) }]);
}
