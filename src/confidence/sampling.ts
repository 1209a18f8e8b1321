// What makes a request an independent sample.
import { isObject, type JsonObject } from "../core/json.js";
import type { Model, ModelRequest } from "../core/model.js";
import { withDefaults } from "../providers/shared/options.js";

/** Below this, samples would agree because they are all but greedy, and not because the model is sure. */
const LEAST_TEMPERATURE = 0.5;
/** The model's own distribution, and the one value that all providers take. */
const TEMPERATURE = 1;

/** Fields that narrow the choice of tokens, as providers spell them. */
const NARROWS = /^(top_?[kpa]|min_?p|typical_?p|do_?sample)$/i;

const warmed = (temperature = 0): number => (temperature >= LEAST_TEMPERATURE ? temperature : TEMPERATURE);

export function asSample(request: ModelRequest, model: Model, sample: number): ModelRequest {
  const changes = changedOptions(request, model, sample);
  const providerOptions = changes ? { ...request.providerOptions, ...changes } : request.providerOptions;
  return { ...request, sample, temperature: warmed(request.temperature), providerOptions };
}

/** Whether a request can count as the first sample as it is. With no temperature, providers sample. */
export function isRandom(request: ModelRequest, model: Model): boolean {
  return (request.temperature ?? TEMPERATURE) >= LEAST_TEMPERATURE && !changedOptions(request, model, 0);
}

/** The provider options, of the call or of the model, that a sample must replace. */
function changedOptions(request: ModelRequest, model: Model, sample: number): JsonObject | undefined {
  const adjust = (name: string, value: unknown): unknown => {
    if (isObject(value)) {
      const changes = changesIn(value);
      return changes ? { ...value, ...changes } : value;
    }
    if (NARROWS.test(name)) return undefined;
    if (typeof value !== "number") return value;
    if (name === "temperature") return warmed(value);
    // With one seed, all samples would be the same. A negative one asks for a random seed.
    return /^(random_?)?seed$/i.test(name) && value >= 0 ? value + sample : value;
  };
  const changesIn = (options: JsonObject): JsonObject | undefined => {
    const changes = Object.entries(options)
      .map(([name, value]) => [name, adjust(name, value)] as const)
      .filter(([name, value]) => value !== options[name]);
    return changes.length > 0 ? Object.fromEntries(changes) : undefined;
  };
  return changesIn(withDefaults(request, model).providerOptions ?? {});
}
