// What requests cost, in dollars.
import { calcPrice } from "@pydantic/genai-prices";
import { type Ledger, ledger } from "../call/budget-ledger.js";
import { SetupError } from "../core/errors.js";
import type { RequestUsage } from "../core/model.js";

/** In dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  /** Default: the price of input. */
  cacheRead?: number;
  cacheWrite?: number;
  /** In dollars for one search. Default: 0.01. */
  webSearch?: number;
}

/** By a model's name, or by `provider:name`. A name also covers its dated versions. */
export type Prices = Readonly<Record<string, Price>>;

/** What OpenAI and Anthropic both charge for a search, and for a batch. */
const SEARCH_DOLLARS = 0.01;
const BATCH_RATE = 0.5;

/** Dollars, or `undefined` if a model has no known price. `prices` win over the published ones. */
export function costOf(
  given: RequestUsage | { requests: readonly RequestUsage[] },
  prices: Prices = {},
): number | undefined {
  const requests =
    "requests" in Object(given) ? (given as { requests: RequestUsage[] }).requests : [given as RequestUsage];
  let total = 0;
  for (const request of requests) {
    if (!request?.usage || typeof request.model !== "string")
      throw new SetupError("costOf takes what run gives, a stream's awaited done, or what onResponse gets.");
    const cost = costOfOne(request, prices);
    if (cost === undefined) return undefined;
    total += cost;
  }
  return total;
}

function costOfOne({ provider, model, usage, isBatch }: RequestUsage, prices: Prices): number | undefined {
  const { outputTokens, cacheReadTokens: read = 0, cacheWriteTokens: written = 0, webSearches = 0 } = usage;
  // Some servers leave cached tokens out of their input.
  const inputTokens = Math.max(usage.inputTokens, read + written);
  const own = ownPrice(provider, model, prices);
  if (own) {
    const { input, output, cacheRead = input, cacheWrite = input, webSearch = SEARCH_DOLLARS } = own;
    const tokens =
      (inputTokens - read - written) * input + read * cacheRead + written * cacheWrite + outputTokens * output;
    return (tokens / 1e6) * (isBatch ? BATCH_RATE : 1) + webSearches * webSearch;
  }
  const counts = {
    input_tokens: inputTokens,
    output_tokens: outputTokens,
    cache_read_tokens: read,
    cache_write_tokens: written,
  };
  // With no provider, the library would guess one from the model's name.
  const found =
    provider &&
    calcPrice({ ...counts, web_searches: webSearches }, model, {
      providerId: provider,
      priceContext: isBatch && { processing: "batch" },
    });
  if (!found) return undefined;
  return found.total_price + (found.model_price.web_searches_kcount === undefined ? webSearches * SEARCH_DOLLARS : 0);
}

function ownPrice(provider: string, model: string, prices: Prices): Price | undefined {
  const undated = model.replace(/-(\d{4}-\d\d-\d\d|\d{8})$/, "");
  const key = [model, undated]
    .flatMap((name) => [`${provider}:${name}`, name])
    .find((name) => Object.hasOwn(prices, name));
  if (key === undefined) return undefined;
  const { input, output, cacheRead = 0, cacheWrite = 0, webSearch = 0, ...unknown } = { ...prices[key] };
  const isValid = [input, output, cacheRead, cacheWrite, webSearch].every(
    (rate) => Number.isFinite(rate) && Number(rate) >= 0,
  );
  if (isValid && Object.keys(unknown).length === 0) return prices[key];
  throw new SetupError(
    `The price of ${key} must be { input, output, cacheRead?, cacheWrite?, webSearch? }, each a number of at least 0.`,
  );
}

/** A budget in dollars. A model with no known price is a `SetupError`. */
export function dollarBudget(dollars: number, prices: Prices = {}): Ledger {
  return ledger(dollars, {
    price(usage, request) {
      const cost = costOfOne({ ...request, usage }, prices);
      if (cost !== undefined) return cost;
      const example = `dollarBudget(${dollars}, { "${request.model}": { input: 2, output: 10 } })`;
      throw new SetupError(
        `No price is known for ${request.provider}:${request.model}. Give its dollars for a million tokens, as in ${example}.`,
      );
    },
    show: (amount) => `$${Number(amount.toPrecision(3))}`,
  });
}
