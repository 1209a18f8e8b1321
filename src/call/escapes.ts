// An escape such as `\f` in `"\frac"` may be a control character, or a backslash that the model forgot to double.
// The call's messages can tell which. An escape that is trusted is rewritten as `\u000c`, which no reader doubts.
import {
  DOUBTED_ESCAPE,
  hasUnclearEscape,
  isUnclearEscape,
  parsed,
  rewriteUnclearEscapes,
} from "../codec/decode/json-text.js";
import type { Issue } from "../core/errors.js";
import type { Message } from "../core/messages.js";

/** How much of the text on each side of an escape the prompt must hold. */
const BEFORE = /(?<!\\)[^"'\\]{0,8}$/;
const AFTER = /^[^"'\\]{0,12}/;

const SPELLING = /\\[a-z]{1,29}/gi;

/** What a call has said before a reply. */
export interface Said {
  opening: readonly Message[];
  later: readonly Message[];
  /** The arguments that the prompt shows as JSON. */
  shownJson?: readonly string[];
}

/** The prompt's text, the backslashes that it spells, and those of the replies that were sent back for an escape. */
function evidenceIn({ opening, later, shownJson = [] }: Said): {
  prompt: string;
  spelt: Set<string>;
  repeated: Set<string>;
} {
  let prompt = [...opening, ...later].filter(isInput).map(textOf).join("\0");
  for (const json of shownJson) prompt = prompt.replaceAll(json, decodeEscapes);
  const doubted = later.map((message, at) => (isDoubted(later, at) ? textOf(message) : ""));
  return { prompt, spelt: spellingsIn(prompt), repeated: spellingsIn(doubted.join("\0")) };
}

/** Any other escape is doubted once if it was copied from the prompt, where it is a backslash and a letter. */
export function findCopiedEscape(text: string, said: Said): Issue | undefined {
  if (!said.opening.some(hasBackslash) && !said.later.some(hasBackslash)) return undefined;
  const { prompt, spelt, repeated } = evidenceIn(said);
  const seen = new Set<string>();
  for (const { 0: written, index } of text.matchAll(/\\./g)) {
    const [spelling] = /^\\[bfnrt][a-z]{1,28}/.exec(text.slice(index, index + 30)) ?? [];
    if (!spelling || !spelt.has(spelling) || repeated.has(spelling) || isUnclearEscape(text, index)) continue;
    const before = BEFORE.exec(text.slice(Math.max(0, index - 9), index))?.[0] ?? "";
    const copied = before.replace(/.*\s/s, "") + spelling;
    if (copied === spelling || seen.has(copied)) continue;
    seen.add(copied);
    const expected = `\\${written} for a backslash and a letter, or the same again for the control character`;
    if (prompt.includes(copied)) return { path: "$", expected, received: copied + DOUBTED_ESCAPE };
  }
  return undefined;
}

const hasBackslash = (message: Message): boolean =>
  message.role !== "assistant" && (typeof message.content !== "string" || message.content.includes("\\"));

/**
 * Rewrites the unclear escapes in a reply's JSON that the prompt holds as control characters, and those that the model has
 * repeated after it was asked. One that the prompt holds with a backslash is never trusted.
 */
export function trustEscapes(text: string, said: Said): string {
  if (!hasUnclearEscape(text)) return text;
  const { prompt, spelt, repeated } = evidenceIn(said);
  // One escape that is doubted sends the reply back, so the prompt need not be searched for the rest.
  let isSentBack = false;
  return rewriteUnclearEscapes(text, (index, character) => {
    const [spelling] = text.slice(index, index + 30).match(SPELLING) as RegExpMatchArray;
    const before = BEFORE.exec(text.slice(Math.max(0, index - 9), index))?.[0] ?? "";
    const decoded = before + character + AFTER.exec(text.slice(index + 2, index + 14));
    isSentBack ||= spelt.has(spelling) || !(repeated.has(spelling) || prompt.includes(decoded));
    return !isSentBack;
  });
}

/** Each backslash with the letters after it, and with each start of them. */
function spellingsIn(text: string): Set<string> {
  const spellings = new Set<string>();
  for (const word of new Set(text.match(SPELLING)))
    for (let end = 2; end <= word.length; end++) spellings.add(word.slice(0, end));
  return spellings;
}

const decodeEscapes = (json: string): string => json.replace(/\\(?:u.{4}|.)/g, (written) => JSON.parse(`"${written}"`));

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
  return isJson ? decodeEscapes(content) : content;
}
