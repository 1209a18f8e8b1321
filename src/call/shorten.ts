import type { Message } from "../core/messages.js";

const DEFAULT_MAX_TOOL_RESULT = 50_000;

/** So that a result which is shortened twice still tells its true length. */
const fullLengths = new WeakMap<Message, number>();

/** A message as it is sent: a tool's result that is too long is cut, and says so. */
export function shortenResult(given: Message, most = DEFAULT_MAX_TOOL_RESULT): Message {
  return given.role === "tool" ? shortenMessage(given, most) : given;
}

/** The same for any message. An attachment in its content is replaced by a word. */
export function shortenMessage(given: Message, most: number): Message {
  const { role, content } = given;
  const text =
    typeof content === "string"
      ? content
      : content.map((part) => (part.type === "text" ? part.text : `[${part.type}]`)).join("\n");
  if (text.length <= most) return text === content ? given : { ...given, content: text };
  const length = fullLengths.get(given) ?? text.length;
  const start = text.slice(0, most).replace(/[\ud800-\udbff]$/, "");
  const note = `[This ${role === "tool" ? "result" : "message"} was shortened: the last ${length - start.length} of its ${length} characters are left out.]`;
  const shortened = { ...given, content: `${start}\n${note}` };
  fullLengths.set(shortened, length);
  return shortened;
}
