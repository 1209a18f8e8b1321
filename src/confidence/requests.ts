// How the requests of an assessed stub's calls are changed, and what is learned from their replies.
import type { Job } from "../call/job.js";
import type { Middleware, Next } from "../call/options.js";
import { ContextLengthError, ProviderError } from "../core/errors.js";
import type { Model, ModelReply, ModelRequest } from "../core/model.js";

type Field = "probabilities" | "temperature";

/** A failure that says nothing of the input, unlike one that is too long. */
export function isProviderFailure(error: unknown): error is ProviderError {
  return error instanceof ProviderError && !(error instanceof ContextLengthError);
}

/** Sends a request again without the field that `assess` added, if its server refuses that. */
export class Refusals {
  private readonly known = new WeakMap<Model, Set<Field>>();

  async send(request: ModelRequest, field: Field, next: Next, model: Model): Promise<ModelReply> {
    const without = { ...request, [field]: undefined };
    if (this.known.get(model)?.has(field)) return next(without);
    try {
      return await next(request);
    } catch (error) {
      if (!isProviderFailure(error) || !request[field]) throw error;
      const isNamed = (field === "temperature" ? /temperature/i : /log_? ?prob/i).test(error.message);
      // A gateway may say only that it has no route for these parameters.
      const mayBeCause = field === "probabilities" && model.wire && [400, 404, 422].includes(error.status ?? 0);
      if (!isNamed && !mayBeCause) throw error;
      const reply = await next(without);
      if (isNamed && !error.retryable) this.known.set(model, new Set(this.known.get(model)).add(field));
      return reply;
    }
  }
}

export interface Layers {
  /** Outside the program's middleware, so that its caches see the change. */
  change(request: ModelRequest, model: Model): ModelRequest;
  /** Gets each reply, and whether the program's middleware gave it without asking. */
  onReply?(reply: ModelReply, isCached: boolean): void;
  /** Inside recordings, which so hold the request as it was asked. */
  send(request: ModelRequest, next: Next, model: Model): Promise<ModelReply>;
}

export function withLayers({ settings }: Job, { change, onReply, send }: Layers): Job["settings"] {
  const { middleware = [], harness } = settings;
  const recording = harness?.middleware;
  let wasSent = false;
  const outer: Middleware = async (request, next, { model }) => {
    wasSent = false;
    const reply = await next(change(request, model));
    onReply?.(reply, !wasSent);
    return reply;
  };
  const inner: Middleware = (request, next, { model }) => {
    wasSent = true;
    return recording ? next(request) : send(request, next, model);
  };
  const recorded: Middleware | undefined =
    recording &&
    ((request, next, call) =>
      recording(request, (asked = request, handlers) => send(asked, (sent) => next(sent, handlers), call.model), call));
  return {
    ...settings,
    middleware: [outer, ...middleware, inner],
    harness: harness && { ...harness, middleware: recorded },
  };
}
