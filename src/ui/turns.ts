// A stored chat is a list of turns. Each is one message of the user's in the page, and one reply.
import { unanswered, waitingCalls } from "../call/pause.js";
import { toolMessage } from "../call/steps.js";
import { Chat } from "../chat/chat.js";
import { sameValue } from "../codec/decode/equality.js";
import type { JsonObject } from "../core/json.js";
import type { Message, ToolMessage } from "../core/messages.js";
import { INTERRUPTED } from "./ui-response.js";

export interface Turn {
  /** Of the user's message in the page. */
  id: string;
  /** The user's message, and all that followed it. */
  messages: readonly Message[];
  /** The page's parts of a message with files. An attachment's `url` is left out, as the message has it. */
  parts?: JsonObject[];
  /** Each request for approval. One that the user passed over has an empty id. */
  asked?: [approvalId: string, callId: string][];
  /** The arguments that the page was shown, where the model wrote them in another form. `null` hides a call. */
  inputs?: [callId: string, input: unknown][];
  /** The page's `data-answer` part. */
  answer?: { value: unknown; isDone: boolean };
  /** The reply was stopped, or failed. */
  isCut?: boolean;
  /** What the page was told of the failure. */
  error?: string;
  /** The texts that were dropped to answer again, which the page may still show. */
  replaced?: string[];
  /** The page has removed the user's message. */
  isDeleted?: boolean;
}

export const replyId = ({ id }: Pick<Turn, "id">): string => `${id}-reply`;

export const isSameTurn = (a: Turn, b: Turn): boolean => a.id === b.id && sameValue(a.messages[0], b.messages[0]);

/** How `declineCalls` begins the result of a call that has not run. */
export const DECLINED = "The call was declined, and not run";

export const isDeclined = ({ isError, content }: ToolMessage): boolean => !!isError && content.startsWith(DECLINED);

export const isInterrupted = (message: Message): message is ToolMessage =>
  message.role === "tool" && !!message.isError && message.content.startsWith(INTERRUPTED);

/** The text that ends a turn, if no call does. */
export function lastText({ messages }: Turn): string {
  const last = messages.at(-1);
  return last?.role === "assistant" && !last.toolCalls?.length ? last.content : "";
}

export const isAnswered = (turn: Turn): boolean => !turn.isCut && (turn.answer?.isDone ?? lastText(turn) !== "");

/** Drops what follows the last result that counts. */
export function dropReply(turn: Turn, counts: (result: ToolMessage) => boolean): void {
  const hidden = turn.inputs?.flatMap(([id, input]) => (input === null ? id : [])) ?? [];
  const { messages } = turn;
  let end = messages.findLastIndex((one) => one.role === "tool" && !hidden.includes(one.toolCallId) && counts(one));
  for (end = Math.max(end, 0) + 1; messages[end]?.role === "tool"; ) end++;
  Object.assign(turn, { messages: messages.slice(0, end), answer: undefined, isCut: undefined, error: undefined });
  // A later call may get the id of one that has gone.
  const isKept = (id: string): boolean =>
    turn.messages.some((one) => one.role === "tool" && `${id}/`.startsWith(`${one.toolCallId}/`));
  turn.asked &&= turn.asked.filter(([, id]) => isKept(id));
  turn.inputs &&= turn.inputs.filter(([id]) => isKept(id));
}

/** Leaves of a reply only the calls that ran, and their results, so that the model knows what was done. */
export function deleteReply(turn: Turn): void {
  dropReply(turn, (result) => !isDeclined(result));
  turn.messages = turn.messages.flatMap((message, at): Message | Message[] => {
    if (message.role !== "assistant") return at === 0 || message.role === "tool" ? message : [];
    return message.toolCalls?.length ? { role: "assistant", content: "", toolCalls: message.toolCalls } : [];
  });
}

/** Some providers refuse a call that follows no message of the user's, so a note takes its place. */
export function deleteMessage(turn: Turn): void {
  const note: Message = { role: "user", content: "(The user deleted this message.)" };
  Object.assign(turn, { messages: [note, ...turn.messages.slice(1)], parts: undefined, isDeleted: true });
}

/** Gives a result to each call that was running when its request or its server ended. */
export function interruptCalls(turn: Turn): void {
  const results = waitingCalls(unanswered(turn.messages)).map((call) => toolMessage(call, INTERRUPTED, true));
  if (results.length > 0) turn.messages = new Chat({ messages: [...turn.messages, ...results] }).messages;
}

/** Also closes paused stubs, as a chat does at a further message. To resume one twice could run its tools twice. */
export function closeCalls(turn: Turn): void {
  interruptCalls(turn);
  if (unanswered(turn.messages).length > 0)
    turn.messages = new Chat({ messages: turn.messages }).addUserMessage(".").messages.slice(0, -1);
}
