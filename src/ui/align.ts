// Makes a stored chat agree with the page. The page can take things out, and add only the user's own messages.
import type { Message } from "../core/messages.js";
import { type Posted, toTurn } from "./posted.js";
import { deleteMessage, deleteReply, isSameTurn, lastText, replyId, type Turn } from "./turns.js";
import type { UIMessage } from "./ui-messages.js";

/** The page's reply to a turn: the one with its id or, if the page has named it itself, the one that follows. */
export function replyIn(messages: UIMessage[], turn: Turn): UIMessage | undefined {
  const at = messages.findLastIndex(({ id }) => id === turn.id || id === replyId(turn));
  return [messages[at], at < 0 ? undefined : messages[at + 1]].find((message) => message?.role === "assistant");
}

/** The turns that come before the posted message, as the page shows them. */
export function align(turns: Turn[], { messages, turn: posted, isWhole }: Posted): Turn[] {
  const missed = isWhole ? missedTurns(messages.slice(0, -1), turns) : [];
  const places = new Map(messages.map(({ id }, at) => [id, at]));
  const newIds = new Set([...missed, posted].map((turn) => turn?.id));
  let isReplaced = false;
  const kept = turns.filter((turn, index) => {
    // An edit takes the place of its turn, and of all later ones.
    isReplaced ||= newIds.has(turn.id);
    if (!isWhole && !isReplaced) return true;
    const at = isReplaced ? undefined : places.get(turn.id);
    const reply = isReplaced ? undefined : messages[places.get(replyId(turn)) ?? (at ?? -2) + 1];
    if (reply?.role !== "assistant") deleteReply(turn);
    else if (index === turns.length - 1) trimReply(turn, reply);
    if (at === undefined) deleteMessage(turn);
    if (newIds.has(turn.id)) turn.id = crypto.randomUUID();
    turn.replaced = undefined;
    return !turn.isDeleted || turn.messages.length > 1;
  });
  return [...kept, ...missed];
}

/** The user's messages at the end that have no reply, and never reached the server as they are. */
function missedTurns(messages: UIMessage[], turns: Turn[]): Turn[] {
  const missed = new Map<string, Turn>();
  for (const message of messages.toReversed()) {
    if (message.role !== "user" && message.parts.length > 0) break;
    try {
      const turn = toTurn(message);
      if (turns.some((stored) => isSameTurn(stored, turn))) break;
      missed.set(turn.id, turn);
    } catch {
      // It is an empty reply, or a message that was refused when it was sent.
    }
  }
  return [...missed.values()].reverse();
}

/** After a Stop, the page may have less of a reply than the server, or still the one that was being replaced. */
function trimReply(turn: Turn, { parts }: UIMessage): void {
  let shown = parts.flatMap(({ type, text }) => (type === "text" && typeof text === "string" ? text : [])).join("");
  const textOf = (messages: readonly Message[]): string =>
    messages.map(({ role, content }) => (role === "assistant" ? content : "")).join("");
  const isTyped = turn.answer || parts.some(({ type }) => type === "data-answer");
  if (isTyped || textOf(turn.messages).trim() === shown.trim()) return;
  const steps = turn.messages.slice(0, lastText(turn) ? -1 : undefined);
  const earlier = (turn.replaced ?? []).map((content): Message[] => [...steps, { role: "assistant", content }]);
  const written = [turn.messages, ...earlier].find((messages) => textOf(messages).startsWith(shown));
  if (!written) return;
  turn.isCut = true;
  turn.messages = written.flatMap((message): Message | Message[] => {
    if (message.role !== "assistant") return message;
    const { role, toolCalls } = message;
    const content = shown.slice(0, message.content.length);
    shown = shown.slice(content.length);
    if (content === message.content) return message;
    return content.trim() || toolCalls?.length ? { role, content, toolCalls } : [];
  });
}
