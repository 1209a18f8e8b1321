import { parsed } from "../../codec/decode/json-text.js";
import type { JsonObject } from "../../core/json.js";
import type { AssistantMessage, Part } from "../../core/messages.js";
import type { ModelRequest, SentSchema } from "../../core/model.js";
import { argumentsObject, urlOf, withProviderOptions } from "../shared/body.js";
import type { CallIds } from "../shared/call-ids.js";
import { partsOf, type SentMessage, tidyHistory, withCachePoints } from "../shared/history.js";
import { mayGiveProbabilities } from "../shared/probabilities.js";
import { stateOf } from "../shared/provider-data.js";
import { wellFormedJson } from "../shared/well-formed.js";
import type { ChatCall, ChatMessage, ChatState, Preset } from "./preset.js";

export function chatRequest(name: string, preset: Preset, request: ModelRequest, stream: boolean): JsonObject {
  const { format, tools, providerOptions } = request;
  const { omits = [], hasStrictTemplate } = preset;
  const ids = preset.callIds?.();
  const marked = preset.cacheMark ? withCachePoints(request) : request.messages;
  const history = tidyHistory(marked, { systemOnlyFirst: hasStrictTemplate, alternates: hasStrictTemplate });
  const messages = history.map((message) => chatMessage(message, name, preset, ids));
  const body: JsonObject = { model: name, messages: preset.adjustMessages?.(messages) ?? messages };
  if (format) {
    const { name, description, parameters: schema, strict } = format;
    body.response_format = { type: "json_schema", json_schema: { name, description, schema, strict } };
  } else if (request.expectsJson && preset.hasJsonMode && tools.length === 0) {
    body.response_format = { type: "json_object" };
  }
  if (tools.length > 0) {
    body.tools = tools.map((tool) => chatTool(tool, preset));
    if (request.toolChoice && !omits.includes("tool_choice")) body.tool_choice = preset.requiredChoice ?? "required";
    if (request.singleCall && !omits.includes("parallel_tool_calls")) body.parallel_tool_calls = false;
  }
  if (!omits.includes("temperature")) body.temperature = request.temperature;
  body.max_tokens = request.maxTokens;
  if (request.probabilities && mayGiveProbabilities(preset.provider, name, request)) body.logprobs = true;
  if (stream) {
    body.stream = true;
    if (!omits.includes("stream_options")) body.stream_options = { include_usage: true };
  }
  return withProviderOptions(Object.assign(body, preset.extraFields?.(request)), providerOptions);
}

function chatTool({ name, description, parameters, strict }: SentSchema, preset: Preset): JsonObject {
  return {
    type: "function",
    function: {
      name,
      description,
      parameters: preset.toolSchema?.(parameters) ?? parameters,
      strict: strict && !preset.omits?.includes("strict") ? true : undefined,
    },
  };
}

function chatMessage(message: SentMessage, name: string, preset: Preset, ids: CallIds | undefined): ChatMessage {
  const { role, content, endsCache } = message;
  const sent: ChatMessage =
    message.role === "assistant"
      ? assistantMessage(message, name, preset, ids)
      : { role, content: typeof content === "string" ? content : content.map((part) => chatPart(part, preset)) };
  if (message.role === "tool") sent.tool_call_id = ids?.ofResult(message.toolCallId) ?? message.toolCallId;
  if (endsCache && content) {
    sent.content = partsOf(content).map((part) => chatPart(part, preset));
    Object.assign(sent.content.at(-1) ?? {}, preset.cacheMark);
  }
  return sent;
}

function assistantMessage(
  message: AssistantMessage,
  name: string,
  preset: Preset,
  ids: CallIds | undefined,
): ChatMessage {
  const state = stateOf<ChatState>(message, { provider: preset.provider, name });
  const sent: ChatMessage = { role: "assistant", content: message.content, ...state?.reasoning };
  if (state?.chunks)
    sent.content = [...state.chunks, ...(message.content ? partsOf(message.content) : [])] as JsonObject[];
  if (message.toolCalls?.length) {
    sent.content ||= null;
    sent.tool_calls = message.toolCalls.map(
      ({ id, name, arguments: text }): ChatCall => ({
        id: ids?.ofCall(id) ?? id,
        type: "function",
        // Servers parse past arguments to fill their chat template, and fail the request if they can't.
        function: { name, arguments: wellFormedJson(parsed(text) ? text : JSON.stringify(argumentsObject(text))) },
        extra_content: state?.extras?.find((extra) => extra.id === id)?.content,
      }),
    );
  }
  return sent;
}

function chatPart(part: Part, preset: Preset): JsonObject {
  if (part.type === "text") return { type: "text", text: part.text };
  if (part.type === "image") return { type: "image_url", image_url: { url: urlOf(part) } };
  return preset.pdfPart?.(part) ?? { type: "file", file: { filename: "document.pdf", file_data: urlOf(part) } };
}
