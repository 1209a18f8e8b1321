// What each provider is documented or reported to refuse, as functions from a request's body to its faults.
import type { RequestBody as Body } from "../../support/chat-server.js";
import { anthropicSchemaFaults, broken, openaiSchemaFaults, xaiSchemaFaults } from "./strict-schemas.js";

const callsOf = (body: Body): Body[] => body.messages.flatMap((message: Body) => message.tool_calls ?? []);
const has = (body: Body, ...fields: string[]) => fields.some((field) => field in body);
const mentionsJson = (messages: Body[]) => /json/i.test(JSON.stringify(messages));
const anyMessageHas = (body: Body, ...fields: string[]) => body.messages.some((sent: Body) => has(sent, ...fields));

/** A grammar is made of whatever llama.cpp understands, and OpenRouter passes a schema on. */
function chatSchemaFaults(schemas: Body[], provider: string, model: string): string[] {
  if (provider === "llamacpp" || provider === "xai") return [];
  if (provider === "openrouter" && /^~?anthropic\//.test(model)) return anthropicSchemaFaults(schemas);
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
      "an assistant message is empty": body.messages.some(
        (sent: Body) => sent.role === "assistant" && !sent.tool_calls && !/\S/.test(sent.content ?? ""),
      ),
      "a tool's result is no text": body.messages.some(
        (sent: Body) =>
          sent.role === "tool" &&
          Array.isArray(sent.content) &&
          sent.content.some((part: Body) => part.type !== "text"),
      ),
      "a message comes between the results of one turn": body.messages.some(
        (sent: Body, at: number) =>
          sent.role === "tool" && !["tool", "assistant"].includes(body.messages[at - 1]?.role),
      ),
      "the system message must be the first":
        /qwen/i.test(body.model) && body.messages.slice(1).some((sent: Body) => sent.role === "system"),
      "tools are empty": body.tools?.length === 0,
      "a tool setting has no tools": !body.tools && has(body, "tool_choice", "parallel_tool_calls"),
      "stream_options needs stream": body.stream_options && !body.stream,
    }),
  ];
}

const PRESET_FAULTS: Record<string, (body: Body) => string[]> = {
  compatible: (body) =>
    broken({
      "function tools with reasoning_effort are not supported":
        /^gpt-(5\.[4-9]|[6-9])/.test(body.model) && body.tools && body.reasoning_effort !== "none",
      "the effort is not supported": refusesEffort(body.model, body.reasoning_effort),
    }),
  openrouter: (body) =>
    broken({
      "no endpoints found that can handle the requested parameters":
        body.provider?.require_parameters &&
        has(body, "temperature") &&
        /claude-\w+-(4\.[78]|5|latest)|gpt-[56]/.test(body.model),
    }),
  xai: (body) =>
    [body.response_format?.json_schema?.schema, ...(body.tools ?? []).map((tool: Body) => tool.function.parameters)]
      .filter(Boolean)
      .flatMap(xaiSchemaFaults),
  groq: (body) =>
    broken({
      "json_schema is unavailable": body.response_format?.type === "json_schema",
      "unknown message field": anyMessageHas(body, "reasoning_content", "reasoning_details"),
    }),
  mistral: (body) =>
    broken({
      "unknown field": has(body, "max_completion_tokens", "store", "stream_options"),
      "unknown message field": anyMessageHas(body, "reasoning_content", "reasoning_details"),
      "bad call id": callsOf(body).some((call) => !/^[a-zA-Z0-9]{9}$/.test(call.id)),
      "repeated call id": new Set(callsOf(body).map((call) => call.id)).size < callsOf(body).length,
      "user after tool": body.messages.some(
        (sent: Body, at: number) => sent.role === "user" && body.messages[at - 1]?.role === "tool",
      ),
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
  vllm: (body) => broken({ "a format would suppress the tools": body.tools && body.response_format }),
};

function refusesEffort(model: string, effort: string | undefined): boolean {
  return /^gpt-4/.test(model)
    ? effort !== undefined
    : effort === "none" && /^(o\d|gpt-6\.\d-sol|gpt-6-astra)/.test(model);
}

export function responsesFaults(body: Body): string[] {
  const reasons = /^(o\d|gpt-[5-9])/.test(body.model);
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
      "the effort is not supported": refusesEffort(body.model, body.reasoning?.effort),
      "an item is repeated": input.some((item, at) => item.id && input.findIndex(({ id }) => id === item.id) < at),
      "an assistant message is empty": input.some((item) => item.role === "assistant" && item.content === ""),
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
  const alwaysThinks = /(opus|sonnet)-5-[56]|fable-5-[12]/.test(body.model);
  return [
    ...anthropicSchemaFaults(format ? [format.schema, ...strictTools] : strictTools),
    ...broken({
      "max_tokens is required": !body.max_tokens,
      "max_tokens must exceed the thinking budget": body.max_tokens <= body.thinking?.budget_tokens,
      "thinking cannot be disabled": alwaysThinks && body.thinking?.type === "disabled",
      "adaptive thinking is not supported": /-(3-|4-[015]\b)/.test(body.model) && body.thinking?.type === "adaptive",
      "a thinking budget is not supported": /opus-4-[78]|[a-z]-5/.test(body.model) && body.thinking?.type === "enabled",
      "too many cache breakpoints": JSON.stringify(body).split('"cache_control"').length > 5,
      "thinking cannot be cached": blocks.some((block) => /thinking/.test(block.type) && block.cache_control),
      "a turn ends in thinking": turns.some((turn) => /thinking/.test(turn.content.at(-1)?.type)),
      "a property key does not match the pattern": (body.tools ?? [])
        .flatMap((tool: Body) => Object.keys(tool.input_schema?.properties ?? {}))
        .some((key: string) => !/^[a-zA-Z0-9_.-]{1,64}$/.test(key)),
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

/** Claude's check that each thinking block follows what it followed when it was written. `sign` notes a new block. */
export function prefixCheck() {
  const prefixes = new Map<string, string>();
  const prefixOf = ({ system, tools }: Body, messages: Body[]) =>
    JSON.stringify([system, tools, messages], (key, value) => (key === "cache_control" ? undefined : value));
  return {
    sign: (signature: string, body: Body) => prefixes.set(signature, prefixOf(body, body.messages)),
    faults: (body: Body) =>
      broken({
        "the block is bound to a different conversation": body.messages.some((turn: Body, at: number) =>
          turn.content.some(
            ({ signature }: Body) =>
              signature && prefixes.get(signature) !== prefixOf(body, body.messages.slice(0, at)),
          ),
        ),
      }),
  };
}
