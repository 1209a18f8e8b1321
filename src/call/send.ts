// The one step that reaches a model: a request goes through the middleware, and each reply is counted.
import { SetupError } from "../core/errors.js";
import type { Delta, Model, ModelReply, ModelRequest } from "../core/model.js";
import { addUsage } from "../core/usage.js";
import { withUniqueIds } from "./call-ids.js";
import type { Observer, OpenCall } from "./job.js";
import { meter, type Report } from "./meter.js";
import type { Middleware, Next, ResponseInfo, Settings } from "./options.js";
import type { Prepared } from "./request.js";
import { traceRequest } from "./tracing.js";

type OnDelta = ((delta: Delta) => void) | undefined;

interface SendingCall extends OpenCall {
  /** The one in use, then its fallbacks. */
  readonly models: readonly Model[];
  readonly prepared: Prepared;
  readonly observer?: Observer;
  request(): ModelRequest;
}

export async function send(call: SendingCall): Promise<ModelReply> {
  const { job, model, prepared, observer } = call;
  const { middleware = [], harness, context, onResponses, callerUsages = [] } = job.settings;
  const begin = (): OnDelta => observer?.begin(prepared.settings, prepared.returnTool);

  const report: Report = ({ usage, model: name = model.name, isBatch }, startedAt) => {
    const used = { provider: model.provider, model: name, usage, ...(isBatch && { isBatch }) };
    for (const tally of [call, ...callerUsages]) {
      addUsage(tally.usage, usage);
      tally.requests?.push(used);
    }
    return onResponses && notify(onResponses, { stub: job.name, ...used, milliseconds: performance.now() - startedAt });
  };
  let isCounted = false;
  const count = async (reply: ModelReply, startedAt: number): Promise<ModelReply> => {
    if (!reply?.message) throw new SetupError("A middleware must return a reply, such as the one that next gives.");
    isCounted = true;
    const handling = report(reply, startedAt);
    if (handling) await handling;
    return reply;
  };

  type Send = (request: ModelRequest, onDelta: OnDelta) => Promise<ModelReply>;
  const around =
    (inner: Send, layer: Middleware): Send =>
    (request, onDelta) => {
      const next: Next = (changed = request, handlers = { onDelta }) => inner(changed, handlers.onDelta);
      return layer(request, next, {
        id: call.id,
        stub: job.name,
        model,
        fallbacks: call.models.slice(1),
        context,
        onDelta,
      });
    };
  const generate: Send = (request, onDelta) => {
    const reply = meter(model, request, onDelta, job.settings, report);
    // A middleware may have left earlier calls out of the request.
    return middleware.length > 0 ? reply.then((given) => withUniqueIds(given, call.messages)) : reply;
  };
  const transport = harness?.middleware ? around(generate, harness.middleware) : generate;
  const exchange: Send = async (request, onDelta) => {
    const startedAt = performance.now();
    return count(await traceRequest(model, request, job.settings, () => transport(request, onDelta)), startedAt);
  };
  const toStream = begin();
  if (middleware.length === 0) return exchange(call.request(), toStream);

  // What the stream was shown, which middleware may then have replaced.
  const shown = new Set<{ text?: string }>();
  const watched: Send = async (request, onDelta) => {
    if (!onDelta || onDelta !== toStream) return exchange(request, onDelta);
    const streamed: { text?: string } = {};
    const reply = await exchange(request, (delta) => {
      shown.add(streamed);
      onDelta(delta);
    });
    streamed.text = reply.message.content;
    return reply;
  };
  const startedAt = performance.now();
  const reply = await middleware.reduceRight(around, watched)(call.request(), toStream);
  const isMiddlewaresOwn = !isCounted;
  if (isMiddlewaresOwn || !reply?.message) await count(reply, startedAt);
  if (shown.size > 1 || [...shown].some(({ text }) => text !== reply.message.content)) {
    if (observer?.isCommitted())
      throw new SetupError(
        "A middleware replaced a reply that had been streamed. Use next(request, {}) to hold it back.",
      );
    begin();
  }
  return isMiddlewaresOwn ? withUniqueIds(reply, call.messages) : reply;
}

async function notify(handlers: NonNullable<Settings["onResponses"]>, response: ResponseInfo): Promise<void> {
  for (const handler of handlers) await handler({ ...response });
}
