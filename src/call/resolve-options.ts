import type { Tally } from "../core/usage.js";
import { guardsOf } from "../tools/guards.js";
import type { StubDefinition } from "./definition.js";
import type { Job } from "./job.js";
import { merge, type Settings } from "./options.js";
import { currentDefaults, currentScope, refuseUnknownContext } from "./scope.js";

/** Gives nothing for nothing, which spares the next merge a copy. */
const both = (under: Settings | undefined, over: Settings | undefined): Settings | undefined =>
  under && over ? merge(under, over) : (under ?? over);

/** A call's options as they are now, each from the source that wins, and those that its tools take over. */
export function resolveOptions(
  configured: Settings | undefined,
  tags?: Pick<StubDefinition, "model" | "options" | "examples">,
  fromCaller?: Settings,
): Pick<Job, "settings" | "inherited"> {
  const overrides = merge(both(currentScope(), fromCaller), configured);
  if (overrides.context === undefined) refuseUnknownContext();
  const tagged = tags?.model && !overrides.model ? { ...tags.options, model: tags.model() } : tags?.options;
  const examples = tags?.examples && { examples: tags.examples() };
  const settings = merge(both(currentDefaults(), both(tagged, examples)), overrides);
  const { context, harness, traceContent, onResponses, middleware, budgets } = settings;
  return {
    settings,
    inherited: { model: overrides.model, context, harness, traceContent, onResponses, middleware, budgets },
  };
}

/** The settings that a call hands down to the stubs that work for it. Their usage is added to `usage`. */
export function inheritedFrom(
  { job, usage, requests }: Tally & { job: Pick<Job, "tools" | "settings" | "inherited"> },
  signal?: AbortSignal,
): Settings {
  const { signals, callerUsages = [], guards = [] } = job.settings;
  return {
    ...job.inherited,
    signals: signal ? [signal] : signals,
    callerUsages: [...callerUsages, { usage, requests }],
    // Those with no name are handed on as they are, so that they don't multiply with depth.
    guards: [...guards, ...guardsOf(job.tools)].map((guard) => (guard.name ? { ...guard, name: undefined } : guard)),
  };
}
