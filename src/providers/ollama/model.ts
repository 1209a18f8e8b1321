// Ollama's own API. Its Chat Completions endpoint drops part of a long prompt, and cannot be told not to.
import { ContextLengthError, ProviderError, SetupError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import { llamacppDialect } from "../../schema/llamacpp.js";
import { httpModel } from "../http/model.js";
import { connectOpenAI, type OpenAIOptions } from "../http/openai-client.js";
import type { Preset } from "../openai-chat/preset.js";
import { ChatReader } from "../openai-chat/reader.js";
import { chatRequest } from "../openai-chat/request.js";
import { TextCallFilter } from "../openai-chat/text-calls.js";
import { effortOf, modelTraits } from "../shared/model-traits.js";
import { splitOptions } from "../shared/options.js";
import { ollamaReader } from "./reader.js";
import { toOllamaRequest } from "./request.js";
import { ollamaToolSchema } from "./tool-schema.js";
import { apiUrl, chatResource } from "./transport.js";

export interface OllamaOptions extends OpenAIOptions {
  /** Tokens of prompt and reply together. Default: the server's setting, which can be as low as 4096. */
  contextSize?: number;
}

const REFUSES_THINKING = /does not support thinking|think value .* is not supported/;

/** A model on Ollama, at `OLLAMA_BASE_URL` or `http://localhost:11434`. */
export function ollama(name: string, { contextSize, ...options }: OllamaOptions = {}): Model {
  if (contextSize !== undefined && !(Number.isInteger(contextSize) && contextSize > 0)) {
    throw new SetupError(`The contextSize of ollama() must be a whole number above 0, not ${contextSize}.`);
  }
  const preset = presetFor(name);
  const [capabilities, clientOptions] = splitOptions(options, preset);
  const model: Model = httpModel(name, capabilities, options, {
    service: preset,
    path: "",
    connect: () => connectOpenAI(preset, clientOptions),
    resource: chatResource,
    body: (request, isStreamed) => toOllamaRequest(chatRequest(name, preset, request, isStreamed), contextSize),
    reader: (reply, request) =>
      ollamaReader(
        new ChatReader(reply, name, preset, request),
        () => Object(model.wire?.body(request, false).options).num_predict,
      ),
  });
  const { wire, generate } = model;
  return {
    ...model,
    wire: wire && {
      ...wire,
      url() {
        const baseURL = wire.url?.();
        return baseURL && apiUrl(baseURL, "chat");
      },
    },
    // Ollama's models have no shutdown date.
    lookUp: undefined,
    generate: (request, onDelta) =>
      generate(request, onDelta)
        .catch((error: unknown) => {
          // A name doesn't tell whether a model thinks. With no level, it thinks if it can.
          if (!(request.reasoning && error instanceof ProviderError && REFUSES_THINKING.test(error.message)))
            throw error;
          return generate({ ...request, reasoning: undefined }, onDelta);
        })
        .catch((error: unknown) => {
          if (error instanceof ContextLengthError)
            error.message += "\nShorten the prompt, or raise the contextSize option of ollama().";
          throw error;
        }),
  };
}

function presetFor(name: string): Preset {
  const traits = modelTraits(name);
  return {
    provider: "ollama",
    baseURL: "http://localhost:11434",
    variables: "OLLAMA",
    // Ollama Cloud has no structured outputs.
    mode: /[:-]cloud$/.test(name) ? "prompt" : "native",
    dialect: llamacppDialect,
    hidesSchema: true,
    formatExcludesTools: true,
    cannotForceTools: true,
    omits: ["tool_choice", "parallel_tool_calls", "strict", "stream_options"],
    hasJsonMode: true,
    replays: ["reasoning"],
    hasStrictTemplate: true,
    textCalls: TextCallFilter,
    toolSchema: ollamaToolSchema,
    extraFields: ({ reasoning }) => ({ reasoning_effort: effortOf(traits, reasoning) ?? reasoning }),
  };
}
