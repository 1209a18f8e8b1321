// Translates the body of a Chat Completions request, so `providerOptions` can use the names of either API.
import { ProviderError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { ChatMessage } from "../openai-chat/preset.js";
import { argumentsObject, withProviderOptions } from "../shared/body.js";

interface ChatBody extends JsonObject {
  messages?: ChatMessage[];
  response_format?: { type?: string; json_schema?: { schema?: unknown } } | null;
  reasoning?: { effort?: string } | null;
}

export function toOllamaRequest(body: ChatBody, contextSize: number | undefined): JsonObject {
  const { model, messages = [], response_format: format, reasoning, reasoning_effort, ...others } = body;
  const { max_tokens, temperature, top_p, seed, stop, frequency_penalty, presence_penalty, ...ollamaFields } = others;
  const effort = reasoning?.effort ?? reasoning_effort;
  const translated = {
    model,
    messages: toOllamaMessages(messages),
    format: format?.type === "json_object" ? "json" : format?.json_schema?.schema,
    think: effort === "none" ? false : effort,
    options: {
      num_ctx: contextSize,
      num_predict: max_tokens,
      temperature,
      top_p,
      seed,
      stop: typeof stop === "string" ? [stop] : stop,
      frequency_penalty,
      presence_penalty,
    },
    stream: false,
    // Otherwise Ollama drops part of a prompt that is too long, or that a long reply pushes out of the context.
    truncate: false,
    shift: false,
  };
  return withProviderOptions(translated, ollamaFields);
}

function toOllamaMessages(messages: ChatMessage[]): JsonObject[] {
  const toolNames = new Map<string | undefined, string>();
  return messages.flatMap<JsonObject>(({ role, content, reasoning, tool_calls, tool_call_id }) => {
    // A message's images have no place in its text, so each part is a message. Ollama joins them in order.
    if (Array.isArray(content)) return content.map((part) => ({ role, ...toOllamaPart(part) }));
    for (const call of tool_calls ?? []) toolNames.set(call.id, call.function.name);
    return {
      role,
      content: content ?? "",
      thinking: reasoning,
      tool_calls: tool_calls?.map(({ id, function: { name, arguments: text } }) => ({
        id,
        function: { name, arguments: argumentsObject(text) },
      })),
      tool_name: toolNames.get(tool_call_id),
      tool_call_id,
    };
  });
}

function toOllamaPart({
  type,
  text,
  image_url,
}: {
  type?: string;
  text?: string;
  image_url?: { url: string };
}): JsonObject {
  if (type === "text") return { content: text };
  const [head] = /^data:[^,]*;base64,/.exec(image_url?.url ?? "") ?? [];
  if (head) return { content: "", images: [image_url?.url.slice(head.length)] };
  // A fallback model may be able to read it.
  throw new ProviderError(
    image_url ? "Ollama takes no image by its URL. Pass the image's bytes." : "Ollama takes no PDF. Pass its text.",
    { provider: "ollama", retryable: false },
  );
}
