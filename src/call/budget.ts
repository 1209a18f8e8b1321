// What a budget is, and how a request reserves in all that apply to it.
import { throwIfAborted } from "../core/abort.js";
import { BudgetError, markAsRefusal, SetupError } from "../core/errors.js";
import type { Usage } from "../core/model.js";
import { noUsage } from "../core/usage.js";

export interface Budget {
  /** Before each request, with an estimate of its input and its limit on output. What it throws refuses the request. */
  reserve(request: BudgetRequest): Reservation | Promise<Reservation>;
}

export interface BudgetRequest {
  provider: string;
  model: string;
  inputTokens: number;
  maxTokens?: number;
  signal?: AbortSignal;
  /** It goes in a provider's batch. */
  isBatch?: true;
}

export interface Reservation {
  /** A lower limit on output, which is then sent. A reply that it cuts off is a `BudgetError`. */
  maxTokens?: number;
  /** Called once, when the request has ended. One that cost nothing gives zeros. */
  settle(usage: Usage): void | Promise<void>;
}

const ranks = new WeakMap<Budget, number>();
let rankCount = 0;

/** Every request takes budgets in one order, so no two can each hold what the other waits for. */
function inOrder(budgets: readonly Budget[]): Budget[] {
  for (const budget of budgets) if (!ranks.has(budget)) ranks.set(budget, rankCount++);
  return budgets.toSorted((a, b) => Number(ranks.get(a)) - Number(ranks.get(b)));
}

/** One reservation for all budgets, with the lowest limit. If one refuses, the others are released. */
export async function reserveAll(budgets: readonly Budget[], request: BudgetRequest): Promise<Reservation> {
  const held: Reservation[] = [];
  const settle = async (usage: Usage): Promise<void> => {
    await Promise.all(held.map(async (one) => one.settle({ ...usage })));
  };
  let { maxTokens } = request;
  try {
    for (const budget of inOrder(budgets)) {
      // A limit that another budget chose must not pass for one that the call needs.
      const reservation = await budget.reserve({ ...request, maxTokens: request.maxTokens && maxTokens });
      if (typeof reservation?.settle !== "function") throw new SetupError("A budget's reserve must give { settle }.");
      held.push(reservation);
      throwIfAborted(request.signal);
      const limit = Math.floor(reservation.maxTokens ?? Infinity);
      if (!(limit >= 1)) throw new BudgetError(`The budget allows ${limit} tokens of output.`);
      if (limit < (maxTokens ?? Infinity)) maxTokens = limit;
    }
  } catch (error) {
    await settle(noUsage());
    throwIfAborted(request.signal);
    throw markAsRefusal(error);
  }
  return { maxTokens, settle: (usage) => settle(usage).catch((error) => Promise.reject(markAsRefusal(error))) };
}
