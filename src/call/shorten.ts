import type { Message } from "../core/messages.js";

const DEFAULT_MAX_TOOL_RESULT = 50_000;

/** So that a result which is shortened twice still tells its true length. */
const originals = new WeakMap<Message, Message>();

/** A message as it is sent: a tool's result that is too long is cut, and says so. */
export function shortenResult(given: Message, most = DEFAULT_MAX_TOOL_RESULT): Message {
  if (given.role !== "tool" || given.content.length <= most) return given;
  const original = originals.get(given) ?? given;
  const { length } = original.content;
  const start = given.content.slice(0, most).replace(/[\ud800-\udbff]$/, "");
  const note = `[This result was shortened: the last ${length - start.length} of its ${length} characters are left out.]`;
  const shortened = { ...given, content: `${start}\n${note}` };
  originals.set(shortened, original);
  return shortened;
}
