// Approvals and results name a tool call by its id, so no two calls of a conversation may share one.
import type { Message } from "../core/messages.js";
import type { ModelReply } from "../core/model.js";

/** The reply, with a new id for each call whose id is missing or taken. The same conversation gives the same ids. */
export function withUniqueIds(reply: ModelReply, earlier: readonly Message[]): ModelReply {
  const { toolCalls: calls, providerData } = reply.message;
  if (!calls?.length) return reply;
  const used = new Set<string>();
  for (const message of earlier)
    if (message.role === "assistant") for (const { id } of message.toolCalls ?? []) used.add(id);
  const given = new Set(calls.map(({ id }) => id));
  /** For each id, what the first call that had it is now known by. */
  const current = new Map<unknown, string>();
  const toolCalls = calls.map((call) => {
    let { id } = call;
    // Only a last number changes, as some servers read the tool's name out of an id.
    for (let count = used.size; !id || used.has(id) || (id !== call.id && given.has(id)); count++)
      id = String(call.id || "call_").replace(/\d{0,9}$/, String(count));
    used.add(id);
    if (!current.has(call.id)) current.set(call.id, id);
    return id === call.id ? call : { ...call, id };
  });
  if (toolCalls.every((call, index) => call === calls[index])) return reply;
  const message = { ...reply.message, toolCalls };
  // A provider's state can name a call, as Gemini's signatures do.
  const rename = (key: string, value: unknown): unknown => (key === "id" && current.get(value)) || value;
  if (providerData) message.providerData = JSON.parse(JSON.stringify(providerData, rename));
  return { ...reply, message };
}
