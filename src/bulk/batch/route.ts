import { describeModel } from "../../call/choose-model.js";
import { guardReply } from "../../call/guard-text.js";
import { type Middleware, merge, type Settings } from "../../call/options.js";
import { ProviderError } from "../../core/errors.js";
import type { Model, ModelReply, ModelRequest } from "../../core/model.js";
import type { CallRecord } from "../call-record.js";
import type { Batches } from "./batches.js";

/**
 * The settings that answer a call's requests from the batches of earlier runs, which are paid for. Other requests are sent
 * with the settings `direct` or, with none, in a new batch.
 */
export function throughBatches(batches: Batches, record: CallRecord, model: Model, direct?: Settings): Settings {
  const ask = (request: ModelRequest): Promise<ModelReply> => batches.ask(model, request, record.takeRequestId());
  const collect = async (request: ModelRequest): Promise<ModelReply | undefined> => {
    while (record.submittedId) {
      try {
        const reply = await ask(request);
        // An earlier run's budget may have cut it off, at a lower limit than this run's.
        if (reply.stop !== "truncated" || reply.usage.outputTokens >= (request.maxTokens ?? Infinity)) return reply;
      } catch (error) {
        // It is asked again, like any failure of an earlier run.
        if (!(error instanceof ProviderError)) throw error;
      }
    }
    return undefined;
  };
  if (!direct)
    return {
      isBatch: true,
      middleware: [(_, next) => batches.park(next)],
      model: { ...describeModel(model), generate: async (request) => (await collect(request)) ?? ask(request) },
    };
  const collectFirst: Middleware = async (request, next) => {
    const reply = record.submittedId && (await batches.park(() => collect(request)));
    return reply ? guardReply(model, request, reply) : next();
  };
  return merge({ middleware: [collectFirst] }, direct);
}
