// What a page shows of a stored chat.
import { parsed } from "../codec/decode/json-text.js";
import { SetupError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import type { Message, RequestedCall, ToolMessage } from "../core/messages.js";
import { resultEvent } from "../stream/events.js";
import { CHAT_ID, type ChatStore, StoredChat } from "./stored-chat.js";
import { isDeclined, replyId, type Turn } from "./turns.js";
import type { UIMessage } from "./ui-messages.js";
import { type Chunk, ChunkWriter, fileChunk, type UIEvent } from "./ui-response.js";

/** The calls of the reply at this index, each with its result, and then those of its stubs that the user was asked about. */
function callsOf(turn: Turn, messages: readonly Message[], at: number, prefix = ""): [RequestedCall, ToolMessage?][] {
  const reply = messages[at];
  return ((reply?.role === "assistant" && reply.toolCalls) || []).flatMap((call) => {
    const { paused = [] } = call;
    const id = prefix + call.id;
    const isHidden = prefix ? !turn.asked?.some(([, asked]) => asked === id) : inputOf(turn, id) === null;
    const result = messages.find((one, index) => index > at && one.role === "tool" && one.toolCallId === call.id);
    const own: [RequestedCall, ToolMessage?] = [
      { ...call, id },
      result && { ...(result as ToolMessage), toolCallId: id },
    ];
    return [...(isHidden ? [] : [own]), ...paused.flatMap((_, index) => callsOf(turn, paused, index, `${id}/`))];
  });
}

const inputOf = (turn: Turn, id: string): unknown => turn.inputs?.find(([call]) => call === id)?.[1];

/** The events of each of a turn's steps. */
export function stepsOf(turn: Turn, { approvals }: StoredChat): UIEvent[][] {
  const urls = new Set<string>();
  const steps = turn.messages.map((message, at): UIEvent[] => {
    if (message.role !== "assistant") return [];
    const calls = callsOf(turn, turn.messages, at);
    const isSpoken = message.content && (calls.length > 0 || !turn.answer);
    const events: UIEvent[] = isSpoken ? [{ type: "text", text: message.content }] : [];
    for (const source of message.sources ?? []) {
      if (!urls.has(source.url)) events.push({ type: "source", ...source });
      urls.add(source.url);
    }
    const outcomes = calls.flatMap(([{ id, name, arguments: text, paused }, result]): UIEvent | UIEvent[] => {
      const call = { id, name, arguments: inputOf(turn, id) ?? parsed(text)?.json ?? text };
      events.push({ type: "call", ...call });
      if (paused && !result) events.push({ type: "paused", id });
      if (result) return isDeclined(result) ? { type: "declined", id } : resultEvent(result);
      const [approvalId] = turn.asked?.findLast(([, asked]) => asked === id) ?? [];
      return approvalId && approvals.has(approvalId) ? { type: "approval", ...call, approvalId } : [];
    });
    return [...events, ...outcomes];
  });
  if (turn.answer) steps.push([{ type: "data", data: turn.answer }]);
  return steps.filter((events) => events.length > 0);
}

const hasOutcome = ({ state, output }: JsonObject): boolean =>
  typeof state === "string" && state.startsWith("output-") && !Object(output).isPaused;

type CallEnd = UIEvent & { id: string };

const isCallEnd = (event: UIEvent): event is CallEnd => event.type === "result" || event.type === "declined";

/** What the page has of one reply. */
export class ShownReply {
  /** For each call, whether the page has its outcome. */
  private readonly calls = new Map<unknown, boolean>();
  /** Whether a step with no calls comes last. */
  private hasTail = false;

  constructor(parts: readonly JsonObject[], turn: Turn) {
    for (const part of parts) {
      const { type, toolCallId, approval } = part;
      const id = toolCallId ?? turn.asked?.find(([asked]) => asked === Object(approval).id)?.[1];
      if (id) this.calls.set(id, hasOutcome(part));
      if (id || type === "step-start") this.hasTail = !id;
    }
  }

  /** The outcomes that the page lacks, of calls that it has. */
  outcomes(steps: UIEvent[][]): CallEnd[] {
    const ended = steps.flat().filter(isCallEnd);
    return ended.filter(({ id }) => this.calls.get(id) === false && this.calls.set(id, true));
  }

  /** All that the page lacks. Each event is given once. */
  catchUp(steps: UIEvent[][]): UIEvent[] {
    const next = steps.findLastIndex((step) => step.some((event) => "id" in event && this.calls.has(event.id))) + 1;
    const reset: UIEvent[] = this.hasTail ? [{ type: "reset" }] : [];
    this.hasTail = false;
    const isLacking = (event: UIEvent): boolean => {
      if (!("id" in event) || this.calls.get(event.id) || (event.type === "call" && this.calls.has(event.id)))
        return false;
      this.calls.set(event.id, isCallEnd(event));
      return true;
    };
    const [earlier, later] = [steps.slice(0, next).flat(), steps.slice(next).flat()];
    later.forEach(isLacking);
    return [...earlier.filter(isLacking), ...reset, ...later];
  }
}

/** The calls that the page's earlier replies show with no outcome. A response cannot change those, so it shows them again. */
export function untold(messages: UIMessage[], stored: StoredChat): UIEvent[] {
  const parts = messages.flatMap(({ parts }) => parts.filter(({ toolCallId }) => toolCallId));
  const open = new Set<unknown>();
  for (const part of parts) open[hasOutcome(part) ? "delete" : "add"](part.toolCallId);
  const events = open.size > 0 ? stored.turns.slice(0, -1).flatMap((turn) => stepsOf(turn, stored).flat()) : [];
  return events.filter((event) => "id" in event && open.has(event.id));
}

/** A message as `useChat` holds it. */
export interface PageMessage {
  id: string;
  role: "user" | "assistant";
  // biome-ignore lint/suspicious/noExplicitAny: they must fit the page's own type of UIMessage
  parts: any[];
}

/** The `messages` for `useChat` of a chat that `respondToChat` has stored, with its waiting approvals. A new chat has none. */
export async function loadChat(store: ChatStore, id: string): Promise<PageMessage[]> {
  if (!CHAT_ID.test(id)) throw new SetupError('A chat\'s id has 1 to 128 letters, digits, "_" and "-".');
  const stored = await StoredChat.open(store, id);
  return stored.turns.flatMap((turn) => {
    const writer = new ChunkWriter();
    for (const event of stepsOf(turn, stored).flat()) writer.add(event);
    const messages: PageMessage[] = [
      { id: turn.id, role: "user", parts: turn.isDeleted ? [] : userParts(turn) },
      { id: replyId(turn), role: "assistant", parts: toParts(writer.take(), turn) },
    ];
    return messages.filter(({ parts }) => parts.length > 0);
  });
}

function userParts({ messages: [message], parts }: Turn): object[] {
  const { content } = message as Message;
  if (typeof content === "string") return parts ?? [{ type: "text", text: content }];
  const own = content.map((part) => (part.type === "text" ? part : fileChunk(part)));
  const files = own.filter(({ type }) => type === "file");
  return parts?.map((part) => (part.type === "file" && !part.url ? { ...part, ...files.shift() } : part)) ?? own;
}

/** What `useChat` makes of these chunks. */
function toParts(chunks: Chunk[], { asked }: Turn): object[] {
  const parts: Chunk[] = [];
  for (const chunk of chunks) {
    const { type, toolCallId, toolName, approvalId, ...fields } = chunk;
    if (type === "start-step") parts.push({ type: "step-start" });
    else if (type === "text-delta") parts.push({ type: "text", text: chunk.delta, state: "done" });
    else if (toolName) parts.push({ type: `tool-${toolName}`, toolCallId, state: "input-available", ...fields });
    else if (toolCallId) {
      const state = approvalId ? "approval-requested" : type.slice("tool-".length);
      const id = asked?.findLast(([, call]) => call === toolCallId)?.[0] || toolCallId;
      const approval = approvalId ? { id } : state === "output-denied" ? { id, approved: false } : undefined;
      const part = parts.findLast((one) => one.toolCallId === toolCallId) as Chunk;
      Object.assign(part, { state, output: undefined, approval }, fields);
    } else if (!/-(start|end|step)$/.test(type)) parts.push(chunk);
  }
  return parts;
}
