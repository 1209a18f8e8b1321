// A page as `useChat` of `ai` 7 keeps it: what it posts, and what it makes of each chunk.
export class Page {
  messages;
  error: Error | undefined;
  private request: AbortController | undefined;
  private ended: Promise<void> = Promise.resolve();

  constructor(private readonly init: { id: string; messages: object[]; fetch; generateId(): string }) {
    this.messages = init.messages;
  }

  sendMessage(message?: { text: string; messageId?: string }) {
    if (!message) return this.send("submit-message", this.messages.at(-1).id);
    const { text, messageId } = message;
    const kept = messageId ? this.messages.findIndex(({ id }) => id === messageId) : this.messages.length;
    const added = { id: messageId ?? this.init.generateId(), role: "user", parts: [{ type: "text", text }] };
    this.messages = [...this.messages.slice(0, kept), added];
    return this.send("submit-message", messageId);
  }

  regenerate() {
    if (this.messages.at(-1).role === "assistant") this.messages.pop();
    return this.send("regenerate-message");
  }

  resumeStream() {
    return this.send(undefined);
  }

  addToolApprovalResponse(approval: { id: string; approved: boolean }) {
    const part = this.messages.at(-1).parts.find((one) => one.approval?.id === approval.id);
    Object.assign(part, { state: "approval-responded", approval });
  }

  stop() {
    this.request?.abort();
    return this.ended;
  }

  private send(trigger: string | undefined, messageId?: string) {
    const { id, fetch } = this.init;
    this.error = undefined;
    this.request = new AbortController();
    const { signal } = this.request;
    const body = JSON.stringify({ id, messages: this.messages, trigger, messageId });
    const read = async () => {
      const response = await (trigger
        ? fetch("/api/chat", { method: "POST", headers: { "content-type": "application/json" }, body, signal })
        : fetch(`/api/chat/${id}/stream`, { method: "GET", signal }));
      if (!response.ok) throw new Error(await response.text());
      const last = this.messages.at(-1);
      const reply = trigger === "submit-message" && last.role === "assistant" ? last : { role: "assistant", parts: [] };
      for await (const bytes of response.body ?? [])
        for (const [, json] of Buffer.from(bytes)
          .toString()
          .matchAll(/^data: (\{.*)$/gm))
          if (!signal.aborted) this.apply(reply, JSON.parse(json));
    };
    this.ended = read().catch((error) => {
      if (!signal.aborted) this.error = error;
    });
    return this.ended;
  }

  private apply(reply, { type, toolCallId, ...chunk }) {
    const { parts } = reply;
    const call = () => parts.findLast((part) => part.toolCallId === toolCallId);
    if (type === "error") throw new Error(chunk.errorText);
    if (type === "start" && chunk.messageId) {
      reply.id = chunk.messageId;
      const at = this.messages.findIndex(({ id }) => id === reply.id);
      this.messages[at < 0 ? this.messages.length : at] = reply;
    }
    if (type === "start-step") parts.push({ type: "step-start" });
    if (type === "reset-step") parts.length = parts.findLastIndex((part) => part.type === "step-start") + 1;
    if (type === "text-start") parts.push({ type: "text", text: "" });
    if (type === "text-delta") parts.at(-1).text += chunk.delta;
    if (type === "tool-input-available")
      parts.push({ type: `tool-${chunk.toolName}`, toolCallId, state: "input-available", input: chunk.input });
    if (type === "tool-approval-request")
      Object.assign(call(), { state: "approval-requested", approval: { id: chunk.approvalId } });
    if (type.startsWith("tool-output-")) Object.assign(call(), { state: type.slice("tool-".length), ...chunk });
  }
}
