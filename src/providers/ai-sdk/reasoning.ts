import type { JsonObject } from "../../core/json.js";
import type { ModelRequest } from "../../core/model.js";
import { claudeThinking } from "../anthropic/thinking.js";
import { claudeTraits, effortOf, modelTraits } from "../shared/model-traits.js";
import type { Owner } from "../shared/provider-data.js";

const GEMINI_2_BUDGETS: Record<string, number> = { none: 0, low: 1024, medium: 8192, high: 24_576 };

/** The `reasoning` option as provider options, for versions of the specification that have no such setting. */
export function reasoningOptions({ provider, name }: Owner, request: ModelRequest): JsonObject {
  if (name.includes("claude")) {
    // Providers for these versions refuse the thinking type `between_tools`.
    const { thinking, effort } = claudeThinking({ ...claudeTraits(name), thinksBetweenTools: false }, request);
    const config = thinking && { type: thinking.type, budgetTokens: thinking.budget_tokens };
    return { anthropic: { thinking: config, effort }, bedrock: { reasoningConfig: config } };
  }
  const traits = modelTraits(name);
  const effort = effortOf(traits, request.reasoning);
  if (!effort) return {};
  const [vendor = provider] = provider.split(".");
  if (vendor !== "google") return { [vendor === "azure" ? "openai" : vendor]: { reasoningEffort: effort } };
  const thinkingConfig = traits.predatesSignatures
    ? { thinkingBudget: GEMINI_2_BUDGETS[effort] }
    : { thinkingLevel: effort };
  return { google: { thinkingConfig } };
}
