import type { ChatOptions } from "../chat/chat.js";
import { AbortError } from "../core/errors.js";
import type { Message } from "../core/messages.js";
import type { FunctionSchema } from "../function-schema/function-schema.js";
import { Queue } from "../stream/feed.js";
import { Exchange } from "./exchange.js";
import { type Posted, readPosted } from "./posted.js";
import { loadChat } from "./replay.js";
import { CHAT_ID, type ChatStore, Conflict, StoredChat } from "./stored-chat.js";
import { replyId } from "./turns.js";
import { PageError, type UIEvent, uiResponse } from "./ui-response.js";

export interface ChatRouteOptions extends ChatOptions {
  /** The chats of the user who made the request. */
  store: ChatStore;
  /** What a new chat starts with. The system messages at their start also replace those of a stored chat. */
  messages?: readonly Message[];
  /** The type of each answer, which the page gets as a `data-answer` part. Default: text. */
  schema?: FunctionSchema<unknown>;
  /** Gets the error that ends a response, of which the page learns only the kind. Default: `console.error`. */
  onError?(error: unknown): void;
}

const HEADERS = { "x-content-type-options": "nosniff", "cache-control": "no-store" };

/**
 * Answers a request of the AI SDK's `useChat`, with the chat kept on the server. The browser can add only the user's
 * messages, and a yes or no to a request for approval. `GET …/{id}` gives the chat's messages, and `GET …/{id}/stream` its last reply.
 */
export async function respondToChat(request: Request, options: ChatRouteOptions): Promise<Response> {
  try {
    if (request.method === "GET") {
      const [, id = "", stream] = /\/([^/]*?)(\/stream)?\/?$/.exec(new URL(request.url).pathname) ?? [];
      if (!CHAT_ID.test(id)) return refusal(400, "The address must end with a chat's id.");
      if (stream) return await respond(request, options, id);
      return Response.json(await loadChat(options.store, id), { headers: HEADERS });
    }
    // A form on another site can post any other type, with the user's cookies.
    if (!/^application\/json\b/i.test(request.headers.get("content-type") ?? ""))
      return refusal(415, "The request must be of the type application/json.");
    const posted = readPosted(await request.json().catch(() => undefined));
    return await respond(request, options, posted.id, posted);
  } catch (error) {
    if (!(error instanceof PageError)) throw error;
    return refusal(error instanceof Conflict ? 409 : 400, error.message);
  }
}

async function respond(request: Request, given: ChatRouteOptions, id: string, posted?: Posted): Promise<Response> {
  const { store, messages: opening = [], schema, onError = console.error, ...options } = given;
  const stored = await StoredChat.open(store, id);
  const turn = posted ? posted.turn : stored.turns.at(-1);
  if (!posted && !stored.lease && !turn?.error && (turn?.messages.length ?? 0) < 2)
    return new Response(null, { status: 204, headers: HEADERS });
  const events = new Queue<UIEvent>();
  const left = new AbortController();
  const signal = AbortSignal.any([request.signal, left.signal]);
  const emit = (event: UIEvent): void => events.push(event);
  const work = await new Exchange(stored, posted, { turnId: turn?.id, options, opening, schema, signal, emit }).begin();
  work().then(
    () => events.end(),
    (error) => {
      events.end({ error });
      if (!(error instanceof AbortError) && posted) onError(error);
    },
  );
  return uiResponse({ [Symbol.asyncIterator]: () => events.iterate(() => left.abort()) }, {}, turn && replyId(turn));
}

function refusal(status: number, text: string): Response {
  return new Response(text, { status, headers: HEADERS });
}
