// An escape such as `\f` in `"\frac"` may be a control character, or a backslash that the model forgot to double.
// The call's messages can tell which. An escape that is trusted is rewritten as `\u000c`, which no reader doubts.
import { DOUBTED_ESCAPE, hasUnclearEscape, parsed, rewriteUnclearEscapes } from "../codec/decode/json-text.js";
import type { Message } from "../core/messages.js";

/** How much of the text on each side of an escape the prompt must hold. */
const BEFORE = /(?<!\\)[^"'\\]{0,8}$/;
const AFTER = /^[^"'\\]{0,12}/;

/**
 * Rewrites the escapes in a reply's JSON that the prompt holds as control characters, and those that the model has repeated
 * after it was asked. One that the prompt holds with a backslash is never trusted. `later` is what followed the prompt.
 */
export function trustEscapes(text: string, opening: readonly Message[], later: readonly Message[]): string {
  if (!hasUnclearEscape(text)) return text;
  const prompt = [...opening, ...later].filter(isInput).map(textOf).join("\0");
  const doubted = later
    .filter((_, index) => isDoubted(later, index))
    .map(textOf)
    .join("\0");
  const known = new Map<string, boolean>();
  const holds = (piece: string): boolean =>
    known.get(piece) ?? (known.set(piece, prompt.includes(piece)).get(piece) as boolean);
  return rewriteUnclearEscapes(text, (index, character) => {
    const [spelling] = /^\\[a-z]+/i.exec(text.slice(index, index + 30)) as RegExpExecArray;
    if (holds(spelling)) return false;
    const before = BEFORE.exec(text.slice(Math.max(0, index - 9), index))?.[0] ?? "";
    return doubted.includes(spelling) || holds(before + character + AFTER.exec(text.slice(index + 2, index + 14)));
  });
}

const isDoubt = (message: Message): boolean =>
  message.role !== "assistant" && typeof message.content === "string" && message.content.includes(DOUBTED_ESCAPE);

const isInput = (message: Message): boolean => message.role !== "assistant" && !isDoubt(message);

/** Whether this is a reply that was sent back for an escape. */
function isDoubted(messages: readonly Message[], index: number): boolean {
  const reply = messages[index] as Message;
  return (
    reply.role === "assistant" && messages.slice(index + 1, index + 1 + (reply.toolCalls?.length || 1)).some(isDoubt)
  );
}

function textOf(message: Message): string {
  const { content } = message;
  if (typeof content !== "string") return content.map((part) => ("text" in part ? part.text : "")).join("\0");
  if (message.role === "assistant") return content + (message.toolCalls ?? []).map((call) => call.arguments).join("\0");
  // A tool's result is written as JSON, where `\f` is a form feed.
  const isJson = message.role === "tool" && /^[[{]/.test(content) && parsed(content);
  return isJson ? content.replace(/\\(?:u.{4}|.)/g, (written) => JSON.parse(`"${written}"`)) : content;
}
