import { unanswered, waitingCalls, withCalls } from "../call/pause.js";
import { toolMessage } from "../call/steps.js";
import { tagOf } from "../core/built-ins.js";
import { SetupError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import type { Message, RequestedCall, ToolMessage } from "../core/messages.js";
import { checkMessages } from "../prompt/check-messages.js";

/** Messages that providers accept: each tool call has one result before anything else is said. */
export interface History {
  readonly messages: readonly Message[];
  /** The calls of the last reply that have no result yet. */
  readonly pending: readonly RequestedCall[];
}

export const EMPTY: History = { messages: /* @__PURE__ */ Object.freeze([]), pending: [] };

export function append(history: History, added: readonly Message[]): History {
  let messages = [...history.messages];
  let { pending } = history;
  for (const message of checkMessages(added, "$.messages").map(frozenCopy)) {
    if (message.role !== "tool") {
      refusePending(pending);
      messages.push(...pending.map(abandoned), message);
      pending = (message.role === "assistant" && message.toolCalls) || [];
      for (const call of pending) checkPaused(call);
    } else if (pending.some(({ id }) => id === message.toolCallId)) {
      messages.push(message);
      pending = pending.filter(({ id }) => id !== message.toolCallId);
    } else {
      const answered = withResult(messages, message);
      if (!answered) throw notPending(message.toolCallId);
      messages = answered.map(deepFreeze);
      pending = unanswered(messages);
    }
  }
  return { messages: Object.freeze(messages), pending };
}

function checkPaused({ id, paused }: RequestedCall): void {
  if (paused) unanswered(checkMessages(paused, `$.${id}.paused`)).forEach(checkPaused);
}

/** Notes that the call with this id, which may be in a paused stub, has paused in its turn. */
export function pause(history: History, id: string, paused: Message[]): History {
  const copy = frozenCopy(paused);
  const changed = inCall(history.messages, id, (messages, call) => withCalls(messages, [{ ...call, paused: copy }]));
  const messages = deepFreeze(changed ?? history.messages);
  return { messages, pending: unanswered(messages) };
}

function withResult(messages: readonly Message[], result: ToolMessage): Message[] | undefined {
  return inCall(messages, result.toolCallId, (inner, { id }) => [...inner, { ...result, toolCallId: id }]);
}

/** Changes the conversation that holds a pending call. Other calls keep their identity, by which each runs once. */
function inCall(
  messages: readonly Message[],
  id: string,
  change: (messages: readonly Message[], call: RequestedCall) => Message[],
): Message[] | undefined {
  for (const call of unanswered(messages)) {
    if (call.id === id) return change(messages, call);
    const paused =
      call.paused && id.startsWith(`${call.id}/`) && inCall(call.paused, id.slice(call.id.length + 1), change);
    if (paused) return withCalls(messages, [{ ...call, paused }]);
  }
  return undefined;
}

/** The result of a paused stub that could have gone on, when the chat moves on without it. */
function abandoned(call: RequestedCall): ToolMessage {
  return deepFreeze(
    toolMessage(call, ["The call was stopped before its end. So far:", ...progressOf(call)].join("\n"), true),
  );
}

function progressOf({ paused = [] }: RequestedCall): string[] {
  const results = paused.flatMap((message) => (message.role === "tool" ? `- ${message.name}: ${message.content}` : []));
  return [...results, ...unanswered(paused).flatMap(progressOf)];
}

export function notPending(id: string): SetupError {
  return new SetupError(`No call with the id "${id}" is pending. It may have been run or declined already.`);
}

export function refusePending(pending: readonly RequestedCall[]): void {
  const waiting = waitingCalls(pending);
  if (waiting.length === 0) return;
  const names = waiting.map(({ name }) => name).join(", ");
  throw new SetupError(`The chat has pending tool calls (${names}). Use runCalls() or declineCalls() first.`);
}

/** One pass, and strings are shared: on a long chat, `structuredClone` is several times slower. */
function frozenCopy<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return Object.freeze(value.map(frozenCopy)) as T;
  if (tagOf(value) !== "Object") return structuredClone(value);
  const copy = { ...value } as JsonObject;
  for (const key of Object.keys(copy)) if (typeof copy[key] === "object") copy[key] = frozenCopy(copy[key]);
  return Object.freeze(copy) as T;
}

function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}
