import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";

// biome-ignore lint/suspicious/noExplicitAny: tests reach freely into request bodies
export type RequestBody = any;

export interface ChatReply {
  content?: string;
  toolCalls?: { name: string; arguments: string }[];
  /** The finish reason; `null` for none. Default: `"tool_calls"` or `"stop"`. */
  finish?: string | null;
  refusal?: string;
  /** The content, as the deltas in which it is streamed. Each is written on its own. */
  chunks?: string[];
}

export type Reply = string | ChatReply | ((body: RequestBody) => string | ChatReply | Promise<string | ChatReply>);

/** Every reply reports this usage. */
export const USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };

/** A loopback Chat Completions server that gives each reply once, in order, and then answers 400. */
export async function chatServer(...replies: Reply[]) {
  const requests: RequestBody[] = [];
  let callCount = 0;
  const server = createServer(async (request, response) => {
    let body: RequestBody;
    let reply: ChatReply;
    try {
      body = await json(request);
      requests.push(body);
      const next = replies.shift();
      if (next === undefined) throw new Error("The test server has no reply left.");
      const given = typeof next === "function" ? await next(body) : next;
      reply = typeof given === "string" ? { content: given } : given;
    } catch (error) {
      response.writeHead(400, { "content-type": "application/json" });
      response.end(JSON.stringify({ error: { message: String(error) } }));
      return;
    }
    const { refusal, content = reply.chunks?.join("") } = reply;
    const calls = reply.toolCalls?.map((call) => ({ id: `call_${++callCount}`, type: "function", function: call }));
    const finish_reason = reply.finish === undefined ? (calls?.length ? "tool_calls" : "stop") : reply.finish;
    const head = { id: `chatcmpl-${requests.length}`, model: body.model };
    if (!body.stream) {
      const message = { role: "assistant", content: content ?? null, refusal, tool_calls: calls };
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ ...head, choices: [{ index: 0, message, finish_reason }], usage: USAGE }));
      return;
    }
    const deltas = [
      { role: "assistant", refusal },
      ...(reply.chunks ?? pieces(content ?? "")).map((content) => ({ content })),
      ...(calls ?? []).flatMap((call, index) => [
        { tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: "" } }] },
        ...pieces(call.function.arguments).map((text) => ({ tool_calls: [{ index, function: { arguments: text } }] })),
      ]),
    ];
    const send = (event: object) => response.write(`data: ${JSON.stringify({ ...head, ...event })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const delta of deltas) {
      if (response.destroyed) return;
      send({ choices: [{ index: 0, delta, finish_reason: null }] });
      if (reply.chunks) await setImmediate();
    }
    send({ choices: [{ index: 0, delta: {}, finish_reason }] });
    send({ choices: [], usage: USAGE });
    response.end("data: [DONE]\n\n");
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    /** The `baseURL` to give a model. */
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    reply: (...more: Reply[]) => void replies.push(...more),
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

export type ChatServer = Awaited<ReturnType<typeof chatServer>>;

function pieces(text: string): string[] {
  return text.match(/.{1,8}/gsu) ?? [];
}
