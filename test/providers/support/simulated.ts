// What a thinking model writes in one turn, in each provider's wire format, whole and streamed.
import type { RequestBody as Body } from "../../support/chat-server.js";
import { anthropicFaults, chatFaults, responsesFaults } from "./refusals.js";
import { chunk, completion, type Handler, outputMessage, sendEvents, sendJson } from "./wire.js";

export interface Turn {
  text?: string;
  calls?: { name: string; arguments: string }[];
}

export interface Protocol {
  faults(body: Body, provider?: string): string[];
  history(body: Body): Body[];
  toolNames(body: Body): string[];
  /** The reply, with `state` wherever the provider puts what it wants back. Each costs 10 tokens in and 5 out. */
  write(turn: Turn, state: string): { whole: object; events: unknown[] };
  /** Default: as server-sent events. */
  sendStream?(events: unknown[]): Handler;
}

const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const namesOf = (tools: Body[] = []): string[] => tools.map((tool) => (tool.function ?? tool).name);

export const CHAT: Protocol = {
  faults: chatFaults,
  history: (body) => body.messages,
  toolNames: (body) => namesOf(body.tools),
  write({ text, calls = [] }, state) {
    const head = { id: "chat_1", created: 1, model: "m" };
    const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
    const reasoning = {
      role: "assistant",
      reasoning: state,
      reasoning_content: state,
      reasoning_details: [{ type: "reasoning.encrypted", data: state }],
    };
    const tool_calls = calls.map((call, index) => ({
      id: `${state}${index}`.padStart(9, "c").replace("state", "calls"),
      type: "function",
      function: call,
    }));
    const reason = calls.length > 0 ? "tool_calls" : "stop";
    const deltas = [
      reasoning,
      ...halves(text ?? "").map((content) => ({ content })),
      ...tool_calls.map((call, index) => ({ tool_calls: [{ index, ...call }] })),
    ];
    const chunks = [...deltas.map((delta) => chunk(delta)), { ...chunk({}, reason), usage }];
    return {
      whole: {
        ...head,
        object: "chat.completion",
        ...completion({ ...reasoning, content: text ?? null, tool_calls }, reason),
        usage,
      },
      events: [...chunks.map((event) => ({ ...head, ...event })), "[DONE]"],
    };
  },
};

export const RESPONSES: Protocol = {
  faults: responsesFaults,
  history: (body) => body.input,
  toolNames: (body) => namesOf(body.tools),
  write({ text, calls = [] }, state) {
    const id = state.replace("state", "");
    const content = [{ type: "output_text", text, annotations: [] }];
    const output: Body[] = [
      { type: "reasoning", id: `rs_${id}`, summary: [], encrypted_content: state },
      ...(text ? [outputMessage(text, { id: `msg_${id}`, content })] : []),
      ...calls.map((call, at) => ({
        type: "function_call",
        id: `fc_${id}_${at}`,
        call_id: `call_${id}_${at}`,
        status: "completed",
        ...call,
      })),
    ];
    const usage = { input_tokens: 10, output_tokens: 5 };
    const whole = { id: "resp_1", created_at: 1, model: "m", status: "completed", output, usage };
    const events = output.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item: { ...item, content: [], arguments: "" } },
      ...(item.type === "reasoning" ? [] : halves(item.arguments ?? text)).map((delta) => ({
        type: `response.${item.type === "message" ? "output_text" : "function_call_arguments"}.delta`,
        item_id: item.id,
        output_index,
        delta,
      })),
      { type: "response.output_item.done", output_index, item },
    ]);
    return { whole, events: [...events, { type: "response.completed", response: whole }] };
  },
};

export const MESSAGES: Protocol = {
  faults: anthropicFaults,
  history: (body) => body.messages,
  toolNames: (body) => namesOf(body.tools),
  write({ text, calls = [] }, state) {
    // Each block whole, how it starts in a stream, and its deltas.
    const blocks: [object, object, object[]][] = [
      [
        { type: "thinking", thinking: "", signature: state },
        { signature: "" },
        [{ type: "signature_delta", signature: state }],
      ],
    ];
    if (text)
      blocks.push([{ type: "text", text }, { text: "" }, halves(text).map((text) => ({ type: "text_delta", text }))]);
    for (const [at, { name, arguments: json }] of calls.entries()) {
      const block = {
        type: "tool_use",
        id: `${state.replace("state", "toolu_")}_${at}`,
        name,
        input: JSON.parse(json),
      };
      blocks.push([
        block,
        { input: {} },
        halves(json).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ]);
    }
    const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
    const usage = { input_tokens: 10, output_tokens: 5 };
    const message = { type: "message", id: "msg_1", role: "assistant", model: "m", usage };
    return {
      whole: { ...message, content: blocks.map(([block]) => block), stop_reason },
      events: [
        { type: "message_start", message: { ...message, content: [] } },
        ...blocks.flatMap(([block, start, deltas], index) => [
          { type: "content_block_start", index, content_block: { ...block, ...start } },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
        { type: "message_delta", delta: { stop_reason }, usage },
        { type: "message_stop" },
      ],
    };
  },
};

/** Answers with a turn, streamed if the request asks for that. Its state is `state<number>`. */
export function sendTurn(protocol: Protocol, number: number, turn: (body: Body) => Turn): Handler {
  return (response, body) => {
    const { whole, events } = protocol.write(turn(body), `state${number}`);
    (body.stream ? (protocol.sendStream ?? sendEvents)(events) : sendJson(whole))(response, body);
  };
}
