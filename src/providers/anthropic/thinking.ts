import { SetupError } from "../../core/errors.js";
import type { ModelRequest } from "../../core/model.js";
import type { ClaudeTraits } from "../shared/model-traits.js";

export interface Thinking {
  type: string;
  display?: string;
  budget_tokens?: number;
}

const BUDGETS = { low: 2048, medium: 8192, high: 15_000 };
const SMALLEST_BUDGET = 1024;

/** The portable `reasoning` option in Claude's terms. */
export function claudeThinking(
  traits: ClaudeTraits,
  { reasoning, maxTokens = Number.POSITIVE_INFINITY }: ModelRequest,
): { thinking?: Thinking; effort?: string } {
  if (!reasoning || traits.thinking === "never") return {};
  if (reasoning === "none" && traits.thinksBetweenTools) return { thinking: { type: "between_tools" } };
  if (reasoning === "none") return traits.alwaysThinks ? { effort: "low" } : { thinking: { type: "disabled" } };
  if (traits.thinking === "effort") return { thinking: { type: "adaptive", display: "summarized" }, effort: reasoning };
  if (maxTokens <= SMALLEST_BUDGET) {
    throw new SetupError(
      `This model thinks for at least ${SMALLEST_BUDGET} tokens. Raise maxTokens, or set reasoning to "none".`,
    );
  }
  // Half of the limit is left for the answer.
  const budget = Math.min(BUDGETS[reasoning], Math.max(SMALLEST_BUDGET, Math.floor(maxTokens / 2)));
  return { thinking: { type: "enabled", budget_tokens: budget } };
}
