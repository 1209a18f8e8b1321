import { neutralDialect } from "../../core/dialect.js";
import type { JsonObject } from "../../core/json.js";
import type { Model, ModelRequest } from "../../core/model.js";
import { llamacppDialect } from "../../schema/llamacpp.js";
import { openaiDialect } from "../../schema/openai.js";
import type { OpenAIOptions } from "../http/openai-client.js";
import { urlOf } from "../shared/body.js";
import { CallIds } from "../shared/call-ids.js";
import { fitMistralOrder, MISTRAL_CALL_IDS } from "../shared/mistral.js";
import { effortOf, modelTraits } from "../shared/model-traits.js";
import { adaptToXai } from "../shared/xai-schema.js";
import { chatModel } from "./model.js";
import type { ChatMessage } from "./preset.js";
import { withQuoteGrammar } from "./quote-grammar.js";

/** A model on llama.cpp's server, at `LLAMACPP_BASE_URL` or `http://localhost:8080/v1`. */
export function llamacpp(name: string, options: OpenAIOptions = {}): Model {
  const alwaysReasons = options.startsInReasoning || modelTraits(name).reasonsBeforeAnswer;
  const variables = templateVariables(name);
  return chatModel(name, options, {
    provider: "llamacpp",
    baseURL: "http://localhost:8080/v1",
    variables: "LLAMACPP",
    mode: "native",
    dialect: llamacppDialect,
    hidesSchema: true,
    formatExcludesTools: true,
    hasJsonMode: true,
    replays: ["reasoning_content"],
    hasStrictTemplate: true,
    adjustRequest: alwaysReasons ? undefined : withQuoteGrammar,
    // A server with `--context-shift` makes room for a long reply by dropping all but `n_keep` tokens of the start.
    extraFields: (request) => ({ n_keep: -1, ...variables(request) }),
  });
}

/** A model on vLLM, at `VLLM_BASE_URL` or `http://localhost:8000/v1`. */
export function vllm(name: string, options: OpenAIOptions = {}): Model {
  return chatModel(name, options, {
    provider: "vllm",
    baseURL: "http://localhost:8000/v1",
    variables: "VLLM",
    mode: "native",
    dialect: openaiDialect,
    hidesSchema: true,
    formatExcludesTools: true,
    hasJsonMode: true,
    replays: ["reasoning", "reasoning_content"],
    hasStrictTemplate: true,
    extraFields: templateVariables(name),
  });
}

/** A model of Google's Gemini API. The key is `GEMINI_API_KEY`. */
export function gemini(name: string, options: OpenAIOptions = {}): Model {
  return chatModel(name, options, {
    provider: "gemini",
    baseURL: "https://generativelanguage.googleapis.com/v1beta/openai",
    variables: "GEMINI",
    mode: "native",
    dialect: openaiDialect,
    formatExcludesTools: true,
    omits: ["parallel_tool_calls"],
    hasJsonMode: true,
    pdfPart: (pdf) => ({ type: "image_url", image_url: { url: urlOf(pdf) } }),
    adjustMessages: modelTraits(name).predatesSignatures ? undefined : signForeignCalls,
    extraFields: effortField(name),
  });
}

/** A model of Mistral's. The key is `MISTRAL_API_KEY`. */
export function mistral(name: string, options: OpenAIOptions = {}): Model {
  return chatModel(name, options, {
    provider: "mistral",
    baseURL: "https://api.mistral.ai/v1",
    variables: "MISTRAL",
    mode: "native",
    dialect: openaiDialect,
    formatExcludesTools: true,
    omits: ["stream_options"],
    hasJsonMode: true,
    requiredChoice: "any",
    callIds: () => new CallIds(MISTRAL_CALL_IDS),
    pdfPart: (pdf) => ({ type: "document_url", document_url: urlOf(pdf) }),
    adjustMessages: fitMistralOrder,
    extraFields: effortField(name),
  });
}

/** A model of xAI's. The key is `XAI_API_KEY`. */
export function xai(name: string, options: OpenAIOptions = {}): Model {
  return chatModel(name, options, {
    provider: "xai",
    baseURL: "https://api.x.ai/v1",
    variables: "XAI",
    mode: "native",
    dialect: openaiDialect,
    hasJsonMode: true,
    adjustRequest: adaptToXai,
    extraFields: effortField(name),
  });
}

/** A model on Groq. The key is `GROQ_API_KEY`. */
export function groq(name: string, options: OpenAIOptions = {}): Model {
  const traits = modelTraits(name);
  return chatModel(name, options, {
    provider: "groq",
    baseURL: "https://api.groq.com/openai/v1",
    variables: "GROQ",
    // All of its models call tools. Few have structured outputs, and none has them beside tools or in a stream.
    mode: "tool",
    dialect: neutralDialect,
    formatExcludesTools: true,
    hasJsonMode: true,
    hasStrictTemplate: traits.hasStrictTemplate,
    replays: ["reasoning"],
    // A model with no levels of its own reasons by default or not at all.
    extraFields: ({ reasoning }) => ({
      reasoning_effort:
        traits.efforts || (traits.switchesReasoning && reasoning === "none") ? effortOf(traits, reasoning) : undefined,
    }),
  });
}

/** A model of DeepSeek's. The key is `DEEPSEEK_API_KEY`. */
export function deepseek(name: string, options: OpenAIOptions = {}): Model {
  return chatModel(name, options, {
    provider: "deepseek",
    baseURL: "https://api.deepseek.com",
    variables: "DEEPSEEK",
    mode: "prompt",
    dialect: neutralDialect,
    cannotForceTools: true,
    omits: ["tool_choice", "parallel_tool_calls", "strict"],
    hasJsonMode: true,
    replays: ["reasoning_content"],
    // Thinking mode wants the field on every assistant message, even one that it didn't write.
    adjustMessages: (messages) =>
      messages.map((message) => (message.role === "assistant" ? { reasoning_content: "", ...message } : message)),
    extraFields: ({ reasoning }) =>
      reasoning === "none"
        ? { thinking: { type: "disabled" } }
        : reasoning && { thinking: { type: "enabled" }, reasoning_effort: reasoning },
  });
}

/** Gemini wants a signature on the first call of each message, and has a stand-in for calls that it didn't make. */
function signForeignCalls(messages: ChatMessage[]): ChatMessage[] {
  for (const { tool_calls: [first] = [] } of messages) {
    if (first) first.extra_content ??= { google: { thought_signature: "skip_thought_signature_validator" } };
  }
  return messages;
}

function effortField(name: string): (request: ModelRequest) => JsonObject {
  const traits = modelTraits(name);
  return ({ reasoning }) => ({ reasoning_effort: effortOf(traits, reasoning) });
}

/** For servers where the chat template decides. A template ignores the variables that it doesn't know. */
function templateVariables(name: string): (request: ModelRequest) => JsonObject | undefined {
  const traits = modelTraits(name);
  return ({ reasoning }) => {
    if (!reasoning) return undefined;
    const effort = effortOf(traits, reasoning);
    // llama.cpp reads the effort only as a variable, and vLLM's gpt-oss only as a field, which has no `none`.
    const reasoning_effort = effort === "none" ? undefined : effort;
    return { reasoning_effort, chat_template_kwargs: { enable_thinking: reasoning !== "none", reasoning_effort } };
  };
}
