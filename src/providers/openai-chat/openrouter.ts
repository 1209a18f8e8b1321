import type { Model } from "../../core/model.js";
import { anthropicDialect } from "../../schema/anthropic.js";
import { openaiDialect } from "../../schema/openai.js";
import { adaptToClaude } from "../anthropic/claude.js";
import type { OpenAIOptions } from "../http/openai-client.js";
import { CACHE_BREAKPOINT, CACHED } from "../shared/history.js";
import { cacheOptions, claudeTraits, effortOf, modelTraits } from "../shared/model-traits.js";
import { adaptToXai } from "../shared/xai-schema.js";
import { chatModel } from "./model.js";
import type { ChatMessage } from "./preset.js";

/** A model behind OpenRouter, named as `vendor/model`. The key is `OPENROUTER_API_KEY`. */
export function openrouter(name: string, options: OpenAIOptions = {}): Model {
  // An alias, such as `~anthropic/claude-sonnet-latest`, starts with a tilde.
  const vendor = /^~?([^/]+)\//.exec(name)?.[1];
  const claude = vendor === "anthropic" ? claudeTraits(name) : undefined;
  const traits = modelTraits(name);
  const takesTemperature = claude ? claude.takesTemperature : !traits.isOpenAIReasoner && !name.startsWith("~openai/");
  const model = chatModel(name, options, {
    provider: "openrouter",
    baseURL: "https://openrouter.ai/api/v1",
    variables: "OPENROUTER",
    mode: "native",
    dialect: claude ? anthropicDialect : openaiDialect,
    // The endpoint behind it may be any server, and may take the schema for a hint.
    hidesSchema: true,
    formatExcludesTools: !claude && vendor !== "openai",
    cannotForceTools: claude?.cannotForceTools ?? false,
    // With `require_parameters`, a field that no endpoint lists leaves none to route to.
    omits: takesTemperature ? ["parallel_tool_calls"] : ["parallel_tool_calls", "temperature"],
    replays: ["reasoning_details"],
    hasStrictTemplate: traits.hasStrictTemplate,
    cacheMark: claude || vendor === "google" ? CACHED : traits.takesCacheBreakpoints ? CACHE_BREAKPOINT : undefined,
    adjustRequest: vendor === "x-ai" ? adaptToXai : undefined,
    adjustMessages: vendor === "google" ? dropStaleReasoning : undefined,
    extraFields(request) {
      const { format, reasoning } = request;
      const effort = claude?.alwaysThinks && reasoning === "none" ? "low" : effortOf(traits, reasoning);
      return {
        provider: format && { require_parameters: true },
        reasoning: effort && { effort },
        prompt_cache_options: cacheOptions(traits, request),
      };
    },
  });
  return claude ? adaptToClaude(model, options) : model;
}

/** Gemini needs the signatures of the current turn only, and older ones have made requests fail. */
function dropStaleReasoning(messages: ChatMessage[]): ChatMessage[] {
  const turnStart = messages.findLastIndex((message) => message.role === "user");
  return messages.map((message, at) => (at < turnStart ? { ...message, reasoning_details: undefined } : message));
}
