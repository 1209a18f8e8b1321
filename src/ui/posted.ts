// What a request of `useChat` asks for.
import { describeIssues, SerializeError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { CHAT_ID, Conflict } from "./stored-chat.js";
import type { Turn } from "./turns.js";
import { checkUIMessages, fromFile, fromUIMessage, refuse, type UIMessage } from "./ui-messages.js";
import { PageError } from "./ui-response.js";

export interface Posted {
  id: string;
  messages: UIMessage[];
  /** The last message, if it is the user's. If not, the page asks for its last reply to go on. */
  turn?: Turn;
  /** Whether `messages` is all that the page shows. */
  isWhole: boolean;
  isRegenerating: boolean;
  /** The message that the page has edited, or goes on with. */
  messageId: unknown;
}

export const NOT_WAITING = "No call waits for this approval. The chat may have gone on without it.";

/** Throws a `PageError`. */
export function readPosted(body: unknown): Posted {
  const { id, messages: given, trigger, messageId, isPartial } = Object(body);
  try {
    if (typeof id !== "string" || !CHAT_ID.test(id))
      refuse("$.id", 'a chat\'s id, of letters, digits, "_" and "-"', id);
    const messages = checkUIMessages(given);
    // The page would write the response into that earlier reply.
    if (messages.slice(0, -1).some((one) => one.role === "assistant" && messageId && one.id === messageId))
      throw new Conflict(NOT_WAITING);
    // With an empty reply, the message before it may never have been stored.
    if (
      messages.at(-1)?.parts.length === 0 &&
      messages.at(-1)?.role === "assistant" &&
      messages.at(-2)?.role === "user"
    )
      messages.pop();
    const last = messages.at(-1);
    const turn = last?.role === "assistant" ? undefined : toTurn(last);
    const isWhole = trigger !== undefined && !isPartial;
    return { id, messages, turn, isWhole, isRegenerating: trigger === "regenerate-message", messageId };
  } catch (error) {
    if (!(error instanceof SerializeError)) throw error;
    throw new PageError(`The request is not valid:\n${describeIssues(error.issues)}`);
  }
}

export function toTurn(posted: UIMessage | undefined): Turn {
  if (posted?.role !== "user" || typeof posted.id !== "string")
    return refuse("$.messages", "a last message from the user, with an id, and text or a file", posted);
  const parts = posted.parts.flatMap<JsonObject>((part) =>
    part.type === "file" ? keptOf(part) : part.type === "text" ? { type: "text", text: part.text } : [],
  );
  const message = fromUIMessage(posted, 0);
  if (!message) throw new PageError("The message is empty.");
  return { id: posted.id, messages: [message], ...(parts.some(({ type }) => type === "file") && { parts }) };
}

function keptOf(part: JsonObject): JsonObject {
  const filename = typeof part.filename === "string" ? part.filename : undefined;
  try {
    const isText = typeof fromFile(part, "$") === "string";
    return { type: "file", filename, ...(isText && { mediaType: "text/plain", url: part.url }) };
  } catch {
    const name = filename ? `The file "${filename}"` : "A file";
    throw new PageError(`${name} cannot be read. Attach an image, a PDF, or text in UTF-8.`);
  }
}
