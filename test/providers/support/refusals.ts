// What each provider is documented or reported to refuse, as functions from a request's body to its faults.
import type { RequestBody as Body } from "../../support/chat-server.js";
import { anthropicSchemaFaults, broken, openaiSchemaFaults } from "./strict-schemas.js";

const callsOf = (body: Body): Body[] => body.messages.flatMap((message: Body) => message.tool_calls ?? []);
const has = (body: Body, ...fields: string[]) => fields.some((field) => field in body);
const mentionsJson = (messages: Body[]) => /json/i.test(JSON.stringify(messages));
const anyMessageHas = (body: Body, ...fields: string[]) => body.messages.some((sent: Body) => has(sent, ...fields));

/** A grammar is made of whatever llama.cpp understands, and OpenRouter passes a schema on. */
function chatSchemaFaults(schemas: Body[], provider: string, model: string): string[] {
  if (provider === "llamacpp" || provider === "ollama") return [];
  if (provider === "openrouter" && model.startsWith("anthropic/")) return anthropicSchemaFaults(schemas);
  return schemas.flatMap((schema) => openaiSchemaFaults(schema));
}

export function chatFaults(body: Body, provider = "compatible"): string[] {
  const schemas = [body.response_format?.json_schema, ...(body.tools ?? []).map((tool: Body) => tool.function)];
  const ids = callsOf(body).map((call) => call.id);
  const strict = schemas.filter((sent) => sent?.strict).map((sent) => sent.schema ?? sent.parameters);
  return [
    ...chatSchemaFaults(strict, provider, body.model),
    ...(PRESET_FAULTS[provider]?.(body) ?? []),
    ...broken({
      "a result answers no call": body.messages.some(
        (sent: Body) => sent.role === "tool" && !ids.includes(sent.tool_call_id),
      ),
      "a call has no result": ids.some((id) => !body.messages.some((sent: Body) => sent.tool_call_id === id)),
      "JSON mode needs the word": body.response_format?.type === "json_object" && !mentionsJson(body.messages),
      "tools are empty": body.tools?.length === 0,
      "a tool setting has no tools": !body.tools && has(body, "tool_choice", "parallel_tool_calls"),
      "stream_options needs stream": body.stream_options && !body.stream,
    }),
  ];
}

const PRESET_FAULTS: Record<string, (body: Body) => string[]> = {
  mistral: (body) =>
    broken({
      "unknown field": has(body, "max_completion_tokens", "store", "stream_options"),
      "unknown message field": anyMessageHas(body, "reasoning_content", "reasoning_details"),
      "bad call id": callsOf(body).some((call) => !/^[a-zA-Z0-9]{9}$/.test(call.id)),
      "repeated call id": new Set(callsOf(body).map((call) => call.id)).size < callsOf(body).length,
      "user after tool": body.messages.some(
        (sent: Body, at: number) => sent.role === "user" && body.messages[at - 1]?.role === "tool",
      ),
      "empty assistant message": body.messages.some((sent: Body) => !sent.content && !sent.tool_calls),
    }),
  gemini: (body) =>
    broken({
      "unknown field": has(body, "store") || anyMessageHas(body, "reasoning_content", "reasoning_details"),
      "tools exclude JSON output": body.tools && body.response_format,
      "missing signature": body.messages.some(
        (sent: Body) => sent.tool_calls && !sent.tool_calls[0].extra_content?.google?.thought_signature,
      ),
    }),
  deepseek: (body) =>
    broken({
      "json_schema is unavailable": body.response_format?.type === "json_schema",
      "thinking cannot be forced": body.tool_choice && body.tool_choice !== "auto",
      "strict needs /beta": body.tools?.some((tool: Body) => tool.function.strict),
      "missing reasoning_content": body.messages.some(
        (sent: Body) => sent.role === "assistant" && !has(sent, "reasoning_content"),
      ),
    }),
  ollama: (body) =>
    broken({
      "a field would be ignored": has(body, "tool_choice", "max_completion_tokens"),
      "a format would suppress the tools": body.tools && body.response_format,
    }),
  vllm: (body) => broken({ "a format would suppress the tools": body.tools && body.response_format }),
};

export function responsesFaults(body: Body): string[] {
  const reasons = /^(o\d|gpt-[56])/.test(body.model);
  const input: Body[] = body.input;
  const ids = input.filter((item) => item.type === "function_call").map((item) => item.call_id);
  return [
    ...[body.text?.format, ...(body.tools ?? [])].flatMap((sent) =>
      sent?.strict ? openaiSchemaFaults(sent.schema ?? sent.parameters, body.model.startsWith("ft:")) : [],
    ),
    ...broken({
      "unknown field": has(body, "messages", "max_tokens", "response_format", "stream_options"),
      "temperature is not supported": reasons && has(body, "temperature") && body.reasoning?.effort !== "none",
      "encrypted content is not supported": !reasons && body.include?.includes("reasoning.encrypted_content"),
      "item not found": !body.store && input.some((item) => item.type === "reasoning" && !item.encrypted_content),
      "reasoning lacks its following item": input.some(
        (item, at) => item.type === "reasoning" && (!input[at + 1] || input[at + 1].role === "user"),
      ),
      "a result answers no call": input.some(
        (item) => item.type === "function_call_output" && !ids.includes(item.call_id),
      ),
      "a call has no result": ids.some((id) => !input.some((item) => "output" in item && item.call_id === id)),
      "JSON mode needs the word": body.text?.format?.type === "json_object" && !mentionsJson(input),
      "bad call id": ids.some((id) => !id || id.length > 64) || new Set(ids).size < ids.length,
    }),
  ];
}

export function anthropicFaults(body: Body): string[] {
  const strictTools = (body.tools ?? []).filter((tool: Body) => tool.strict).map((tool: Body) => tool.input_schema);
  const format = body.output_config?.format;
  const turns: Body[] = body.messages;
  const blocks = turns.flatMap((turn) => turn.content);
  const calls = blocks.filter((block) => block.type === "tool_use");
  const isAnswered = (turn: Body, at: number) => {
    const asked = turn.content.filter((block: Body) => block.type === "tool_use").map((block: Body) => block.id);
    const opening = turns[at + 1]?.content.slice(0, asked.length) ?? [];
    return asked.every((id: string) => opening.some((block: Body) => block.tool_use_id === id));
  };
  const alwaysThinks = /(opus|sonnet)-5-5|fable-5-[12]/.test(body.model);
  return [
    ...anthropicSchemaFaults(format ? [format.schema, ...strictTools] : strictTools),
    ...broken({
      "max_tokens is required": !body.max_tokens,
      "max_tokens must exceed the thinking budget": body.max_tokens <= body.thinking?.budget_tokens,
      "unknown role": turns.some((turn) => turn.role !== "user" && turn.role !== "assistant"),
      "empty content": turns.some((turn) => turn.content.length === 0),
      "blank text": blocks.some((block) => block.type === "text" && !block.text.trim()),
      "bad call id": calls.some((call) => !/^[\w-]+$/.test(call.id)),
      "repeated call id": new Set(calls.map((call) => call.id)).size < calls.length,
      "input is no object": calls.some((call) => typeof call.input !== "object" || Array.isArray(call.input)),
      "results must come first in the next turn": !turns.every(isAnswered),
      "thinking has no signature": blocks.some((block) => block.type === "thinking" && !block.signature),
      "a tool cannot be forced":
        body.tool_choice?.type === "any" && (alwaysThinks || body.thinking?.type === "enabled"),
      "temperature is not supported": has(body, "temperature") && /opus-4-[78]|[a-z]-5/.test(body.model),
    }),
  ];
}
