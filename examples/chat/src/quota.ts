// Each user's tokens for a day, in this process. docs/options.md has a budget in a database, for several processes.
import { type Budget, tokenBudget } from "declaim";

const TOKENS_A_DAY = Number(process.env.TOKENS_A_DAY ?? 1_000_000);

const quotas = new Map<string, { day: string; budget: Budget }>();

export function quotaOf(user: string): Budget {
  const day = new Date().toDateString();
  const kept = quotas.get(user);
  const quota = kept?.day === day ? kept : { day, budget: tokenBudget(TOKENS_A_DAY) };
  quotas.set(user, quota);
  return quota.budget;
}
