// A budget that is kept in memory, in any unit.
import { AbortError, BudgetError, SetupError } from "../core/errors.js";
import type { Usage } from "../core/model.js";
import { claudeTraits } from "../providers/shared/model-traits.js";
import type { Budget, BudgetRequest, Reservation } from "./budget.js";

export type Ledger = Budget & { readonly spent: number };

/** The limit of a request that names none. */
function usualLimit(model: string): number {
  return model.includes("claude") ? claudeTraits(model).defaultMaxTokens : 16_384;
}

/** OpenAI refuses a lower limit. */
const LEAST_LIMIT = 16;

/** Requests that name no limit share a small budget. A share under either of these would cut replies that it has room for. */
const [LEAST_SHARE, LEAST_SHARED_LIMIT] = [1 / 4, 1200];

export interface Unit {
  price(usage: Usage, request: BudgetRequest): number;
  show(amount: number): string;
}

/** Requests are let in by turn. One whose whole limit doesn't fit waits for those that are open, and then gets what is left. */
export function ledger(total: number, { price, show }: Unit): Ledger {
  if (typeof total !== "number" || !(total >= 0))
    throw new SetupError(`A budget must be a number of at least 0, not ${total}.`);
  let [spent, held, open] = [0, 0, 0];
  /** Each gives whether it has left the line. */
  const line = new Set<() => boolean>();
  const advance = (): void => {
    for (const tryTurn of line) {
      if (!tryTurn()) return;
      line.delete(tryTurn);
    }
  };

  const hold = (request: BudgetRequest, maxTokens: number, amount: number): Reservation => {
    open++;
    held += amount;
    let isSettled = false;
    const settle = (usage: Usage): void => {
      if (isSettled) return;
      isSettled = true;
      held = --open > 0 ? held - amount : 0;
      // A count that is no number would make every comparison false.
      const cost = price(usage, request);
      spent += cost >= 0 ? cost : amount;
      advance();
    };
    return { maxTokens, settle };
  };

  const reserve = (request: BudgetRequest): Promise<Reservation> =>
    new Promise((resolve, reject) => {
      const { inputTokens, maxTokens, signal } = request;
      if (signal?.aborted) throw new AbortError(signal.reason);
      // Input costs most when it is written to a cache, which some providers do unasked.
      const most = (outputTokens: number): number =>
        Math.max(
          ...[0, inputTokens].map((cacheWriteTokens) =>
            price({ inputTokens, outputTokens, cacheWriteTokens }, request),
          ),
        );
      const highest = maxTokens ?? usualLimit(request.model);
      const input = most(0);
      const output = most(highest) - input;
      const leave = (): void => {
        line.delete(tryTurn);
        reject(new AbortError(signal?.reason));
        advance();
      };
      const tryTurn = (): boolean => {
        const share = maxTokens ? output : Math.max(total / (open + line.size) - input, total * LEAST_SHARE);
        const wanted = share < output ? Math.max(LEAST_SHARED_LIMIT, Math.floor((highest * share) / output)) : highest;
        const [whole, free] = [most(wanted), total - spent - held];
        if (whole > free && open > 0) return false;
        signal?.removeEventListener("abort", leave);
        const limit = whole <= free ? wanted : Math.floor(((free - input) * wanted) / (whole - input));
        if (limit >= Math.min(wanted, LEAST_LIMIT)) resolve(hold(request, limit, Math.min(whole, free)));
        else {
          const why = `${show(spent)} of ${show(total)} is spent, and its input alone takes about ${show(input)}`;
          reject(new BudgetError(`The budget has no room for this request: ${why}.`));
        }
        return true;
      };
      signal?.addEventListener("abort", leave);
      line.add(tryTurn);
      // Calls that start together are then all in line, and share.
      queueMicrotask(advance);
    });

  return {
    reserve,
    get spent() {
      return spent;
    },
  };
}

/** A budget of input and output tokens together. */
export function tokenBudget(tokens: number): Ledger {
  return ledger(tokens, {
    price: ({ inputTokens, outputTokens }) => inputTokens + outputTokens,
    show: (amount) => `${amount.toLocaleString("en")} tokens`,
  });
}
