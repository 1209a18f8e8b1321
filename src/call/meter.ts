// Asks the model within the call's budgets, and accounts for a request that ends before its provider reports.
import { throwIfAborted } from "../core/abort.js";
import { AbortError, BudgetError, LimitError, messageOf, ProviderError, SetupError } from "../core/errors.js";
import type { Delta, Model, ModelReply, ModelRequest, Usage } from "../core/model.js";
import { noUsage } from "../core/usage.js";
import { sleep } from "../providers/shared/retry.js";
import { type Reservation, reserveAll } from "./budget.js";
import { tokensOfPiece, tokensOfRequest } from "./estimate.js";
import { guardText } from "./guard-text.js";
import type { Settings } from "./options.js";

/** Adds a request to the call's usage at once, and then runs the handlers. */
export type Report = (
  used: Pick<ModelReply, "usage" | "model" | "isBatch">,
  startedAt: number,
) => Promise<void> | undefined;

/** Ends the model's own retries, which would repeat a limit that the budget has since lowered. */
const START_OVER = new Error();

/** How servers name the limit on output, when it is more than the model can write or has room for. */
const NAMES_LIMIT = /max\w*tokens|in the completion/i;

/** A reply that it gives is for the caller to report. It reports what any other ending has cost. */
export async function meter(
  model: Model,
  request: ModelRequest,
  onDelta: ((delta: Delta) => void) | undefined,
  { budgets, isBatch }: Settings,
  report: Report,
): Promise<ModelReply> {
  const { signal, onRetry, onReasoning } = request;
  const startedAt = performance.now();
  let [isOpen, { maxTokens }] = [true, request];
  /** An estimate of the tokens that have come. */
  let written = 0;
  /** The limit that would hold with no budget: the call's own, or the one that the model accepts. */
  let ownLimit = maxTokens;
  let held: Reservation | undefined;
  let stopping: Promise<void> | undefined;

  const estimate = (known = noUsage()): Usage => ({
    ...known,
    inputTokens: known.inputTokens || tokensOfRequest(request),
    outputTokens: Math.max(known.outputTokens, Math.ceil(written)),
    isEstimate: true,
  });
  const reserve = async (): Promise<void> => {
    isOpen = false;
    const asked = {
      provider: model.provider,
      model: model.name,
      inputTokens: tokensOfRequest(request),
      maxTokens,
      signal,
    };
    held = await reserveAll(budgets ?? [], isBatch ? { ...asked, isBatch } : asked);
    maxTokens = held.maxTokens;
    isOpen = true;
  };
  const close = async (used?: Parameters<Report>[0]): Promise<void> => {
    if (!isOpen) return stopping;
    isOpen = false;
    // Together, as a handler may call a stub that waits for the budget.
    await Promise.all([held?.settle(used?.usage ?? noUsage()), used && report(used, startedAt)]);
  };
  const fail = (error: unknown): Promise<void> => {
    // A batch goes on without its job, and is counted by the run that collects it.
    const wasStopped = !isBatch && signal?.aborted;
    const isBilled = wasStopped || written || error instanceof LimitError || Object(error).mayBeBilled;
    return close(isBilled ? { usage: estimate() } : undefined);
  };
  // An abort ends the call at once, whatever the model does, and its error has the usage as it is then.
  const onAbort = (): void => {
    stopping = fail(undefined).catch(() => {});
  };

  const sent = { ...request };
  sent.onRetry = async (failure, waitMs) => {
    await fail(failure);
    await Promise.all([onRetry?.(failure, waitMs), sleep(waitMs, signal)]);
    if (budgets) await reserve();
    if (maxTokens !== sent.maxTokens) throw START_OVER;
    isOpen = true;
  };
  if (onReasoning)
    sent.onReasoning = (text) => {
      written += tokensOfPiece(text);
      onReasoning(text);
    };
  const watch = (delta: Delta): void => {
    written += tokensOfPiece(delta.text);
    onDelta?.(delta);
  };

  throwIfAborted(signal);
  if (budgets) await reserve();
  signal?.addEventListener("abort", onAbort);
  let reply: ModelReply | undefined;
  try {
    while (!reply) {
      if (held) sent.maxTokens = maxTokens;
      try {
        reply = await guardText(model, sent, onDelta && watch);
      } catch (error) {
        if (error === START_OVER) continue;
        await fail(error);
        const isRefused = error instanceof ProviderError && !error.retryable && NAMES_LIMIT.test(error.message);
        if (isRefused && !written && !request.maxTokens && maxTokens && maxTokens > 1024) {
          // Only the budget asked for this limit, and a refusal costs nothing.
          ownLimit = maxTokens = Math.floor(maxTokens / 2);
          await reserve();
          continue;
        }
        // Some models need a least number of tokens to think in.
        const isTooLow =
          maxTokens !== request.maxTokens && error instanceof SetupError && /maxTokens/.test(error.message);
        throw isTooLow ? new BudgetError(`The budget has only ${maxTokens} tokens left. ${messageOf(error)}`) : error;
      }
    }
  } finally {
    signal?.removeEventListener("abort", onAbort);
  }
  if (!isOpen) throw new AbortError(signal?.reason);

  const { message, reasoning = "", stop, stopDetail, usage } = reply;
  const hasEndedEarly = stop === "truncated" && !stopDetail && usage.outputTokens < (maxTokens ?? Infinity);
  if (!held && !hasEndedEarly) return reply;
  written = tokensOfPiece(
    reasoning + message.content + (message.toolCalls ?? []).map((call) => call.arguments).join(""),
  );
  if (hasEndedEarly && (model.wire || usage.outputTokens === 0)) reply = { ...reply, usage: estimate(usage) };
  try {
    // A server that never reports must not be free.
    await held?.settle(usage.inputTokens + usage.outputTokens > 0 ? reply.usage : estimate());
    if (
      stop !== "truncated" ||
      hasEndedEarly ||
      maxTokens === ownLimit ||
      /context|model_length/i.test(`${stopDetail}`)
    )
      return reply;
    const advice = request.maxTokens ? "" : " If the budget has more room, set maxTokens.";
    throw new BudgetError(`The reply was cut off at the ${maxTokens} tokens that the budget reserved for it.${advice}`);
  } catch (error) {
    await report(reply, startedAt);
    throw error;
  }
}
