// Ollama's own API, as a loopback server speaks it.
import type { RequestBody as Body } from "../../support/chat-server.js";
import type { Protocol } from "./simulated.js";
import { broken } from "./strict-schemas.js";
import type { Handler } from "./wire.js";

const FIELDS = ["model", "messages", "tools", "format", "think", "options", "stream", "truncate", "shift"];

export const lines = (events: unknown[]) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

export const NDJSON = { "content-type": "application/x-ndjson" };

export function sendLines(events: unknown[]): Handler {
  return (response) => response.writeHead(200, NDJSON).end(lines(events));
}

export const piece = (message: object) => ({
  model: "m",
  message: { role: "assistant", content: "", ...message },
  done: false,
});

export const last = (message = {}, done_reason = "stop") => ({
  ...piece(message),
  done: true,
  done_reason,
  prompt_eval_count: 10,
  eval_count: 5,
});

export const OLLAMA: Protocol = {
  faults: (body) =>
    broken({
      "a field would be ignored": Object.keys(body).some((field) => !FIELDS.includes(field)),
      "the prompt could be cut": body.truncate !== false || body.shift !== false,
      "it would stream unasked": body.stream === undefined,
      "a format would suppress the tools": body.tools && body.format,
      "content is not text": body.messages.some((sent: Body) => typeof sent.content !== "string"),
      "arguments are not an object": body.messages.some((sent: Body) =>
        sent.tool_calls?.some((call: Body) => typeof call.function.arguments !== "object"),
      ),
      "a result names no tool": body.messages.some((sent: Body) => sent.role === "tool" && !sent.tool_name),
    }),
  history: (body) => body.messages,
  toolNames: (body) => (body.tools ?? []).map((tool: Body) => tool.function.name),
  write({ text = "", calls = [] }, thinking) {
    const tool_calls = calls.map((call) => ({ function: { name: call.name, arguments: JSON.parse(call.arguments) } }));
    const pieces = [
      { thinking },
      ...[...text].map((content) => ({ content })),
      ...tool_calls.map((call) => ({ tool_calls: [call] })),
    ];
    return { whole: last({ thinking, content: text, tool_calls }), events: [...pieces.map(piece), last()] };
  },
  sendStream: sendLines,
};
