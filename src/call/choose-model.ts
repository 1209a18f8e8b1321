import { messageOf, SetupError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { SUGGESTED_OLLAMA_MODEL, SUGGESTED_OPENAI_MODEL } from "../core/model-names.js";
import { PROVIDER_ENTRIES, parseModelName } from "../providers/names.js";
import type { Job } from "./job.js";

export function chooseModel({ name, settings: { model, harness } }: Job): Model | Promise<Model> {
  return harness?.model?.(model, name) ?? model ?? fromEnvironment(globalThis.process?.env?.DECLAIM_MODEL);
}

const loaded = new Map<string, Promise<Model>>();

function fromEnvironment(text: string | undefined): Promise<Model> {
  if (!text?.trim()) {
    throw new SetupError(
      `No model is configured. Set DECLAIM_MODEL=provider:name (such as openai:${SUGGESTED_OPENAI_MODEL} or ollama:${SUGGESTED_OLLAMA_MODEL}), ` +
        "call setDefaults({ model }), or give the stub a @model tag.",
    );
  }
  const model = loaded.get(text) ?? load(text);
  loaded.set(text, model);
  return model;
}

async function load(text: string): Promise<Model> {
  const named = parseModelName(text);
  if (!named) {
    const providers = Object.keys(PROVIDER_ENTRIES).join(", ");
    throw new SetupError(`DECLAIM_MODEL is "${text}", but must be provider:name. The providers are ${providers}.`);
  }
  try {
    // Bundlers must not follow this, or every bundle would need every provider.
    const entry =
      // Set by declaim/jest, as Jest's CommonJS has no `import()`.
      Reflect.get(globalThis, Symbol.for("declaim.require"))?.(named.entry) ??
      (await import(/* webpackIgnore: true */ /* turbopackIgnore: true */ /* @vite-ignore */ named.entry));
    return entry[named.provider](named.name);
  } catch (cause) {
    if (cause instanceof SetupError) throw cause;
    const advice = "Install what is missing or, in a bundled application, pass a model to setDefaults.";
    throw new SetupError(`DECLAIM_MODEL could not load "${named.entry}": ${messageOf(cause)}\n${advice}`, { cause });
  }
}

export function withFallbacks(model: Model): Model[] {
  return [model, ...(model.fallbacks ?? []).flatMap(withFallbacks)];
}

/** Uses the first model, and the next whenever one fails with a `ProviderError`. */
export function fallback(first: Model, ...others: Model[]): Model {
  return {
    ...describeModel(first),
    generate: first.generate.bind(first),
    wire: first.wire,
    lookUp: first.lookUp?.bind(first),
    fallbacks: [...(first.fallbacks ?? []), ...others],
  };
}

/** All that shapes a request to a model. */
export type ModelDescription = Omit<Model, "generate" | "wire" | "lookUp" | "fallbacks">;

/** Reads by name, as a model may be an instance of a class. */
export function describeModel(model: ModelDescription): ModelDescription {
  const { provider, name, mode, dialect, providerOptions } = model;
  const { hidesSchema, formatExcludesTools, cannotForceTools, startsInReasoning, canSearch } = model;
  return {
    provider,
    name,
    mode,
    dialect,
    hidesSchema,
    formatExcludesTools,
    cannotForceTools,
    startsInReasoning,
    canSearch,
    providerOptions,
  };
}
