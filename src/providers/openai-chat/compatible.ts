import type { JsonObject } from "../../core/json.js";
import type { Model, ModelRequest } from "../../core/model.js";
import { openaiDialect } from "../../schema/openai.js";
import type { OpenAIOptions } from "../http/openai-client.js";
import { CACHE_BREAKPOINT } from "../shared/history.js";
import { cacheOptions, effortOf, type ModelTraits, modelTraits } from "../shared/model-traits.js";
import { chatModel } from "./model.js";

/** A model on any Chat Completions server. With no `baseURL`, `OPENAI_BASE_URL` and `OPENAI_API_KEY` apply. */
export function compatible(name: string, options: OpenAIOptions = {}): Model {
  const known = modelTraits(name);
  // A name such as `openai/gpt-5.5` is a gateway's, which has none of the limits of OpenAI's own endpoint.
  const traits = name.includes("/") ? { efforts: known.efforts, hasStrictTemplate: known.hasStrictTemplate } : known;
  return chatModel(name, options, {
    provider: "compatible",
    baseURL: "https://api.openai.com/v1",
    variables: "OPENAI",
    mode: "native",
    dialect: openaiDialect,
    replays: ["reasoning_content", "reasoning_details"],
    hasStrictTemplate: traits.hasStrictTemplate,
    cacheMark: traits.takesCacheBreakpoints ? CACHE_BREAKPOINT : undefined,
    extraFields: (request) => extraFields(traits, request),
    advice: ({ tools, reasoning_effort }) =>
      tools && traits.chatToolsExcludeReasoning && reasoning_effort !== "none"
        ? `Through Chat Completions, ${name} takes no tools while it reasons. Use openai(), which calls the Responses API.`
        : undefined,
  });
}

function extraFields(traits: ModelTraits, request: ModelRequest): JsonObject {
  const { tools, temperature, maxTokens, providerOptions } = request;
  const mustNotReason = traits.chatToolsExcludeReasoning && tools.length > 0 && effortOf(traits, "none") === "none";
  const effort =
    providerOptions?.reasoning_effort ?? effortOf(traits, request.reasoning ?? (mustNotReason ? "none" : undefined));
  const fields = { reasoning_effort: effort, prompt_cache_options: cacheOptions(traits, request) };
  if (!traits.isOpenAIReasoner) return fields;
  return {
    ...fields,
    temperature: effort === "none" ? temperature : undefined,
    max_tokens: undefined,
    max_completion_tokens: maxTokens,
  };
}
