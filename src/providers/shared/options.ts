import type { Dialect } from "../../core/dialect.js";
import { SetupError } from "../../core/errors.js";
import type { Capabilities, Mode, ModelRequest } from "../../core/model.js";
import { dialectNamed } from "../../schema/dialects.js";
import { withProviderOptions } from "./body.js";

/** Corrections to what declaim assumes of a model, and settings of its own. */
export interface ModelOptions extends Partial<Omit<Capabilities, "dialect" | "canSearch">> {
  /** The subset of JSON Schema that the server enforces. `"neutral"` sends schemas as they are, and not strict. */
  readonly dialect?: "openai" | "anthropic" | "llamacpp" | "neutral" | Dialect;
  /** Fields for each request to this model, and not to its fallbacks. A call's own `providerOptions` win. */
  readonly providerOptions?: Record<string, unknown>;
}

const MODES: readonly Mode[] = ["native", "tool", "prompt"];

/** Separates a model's capabilities from the options that are meant for its client. */
export function splitOptions<Options extends ModelOptions>(
  options: Options,
  defaults: Capabilities,
): [Capabilities, Omit<Options, keyof ModelOptions>] {
  const {
    mode = defaults.mode,
    dialect: wanted = defaults.dialect,
    hidesSchema = defaults.hidesSchema,
    formatExcludesTools = defaults.formatExcludesTools,
    cannotForceTools = defaults.cannotForceTools,
    startsInReasoning,
    providerOptions: _,
    ...rest
  } = options;
  if (!MODES.includes(mode)) throw new SetupError(`There is no mode "${mode}". Use one of: ${MODES.join(", ")}.`);
  const dialect = typeof wanted === "string" ? dialectNamed(wanted) : wanted;
  return [{ ...defaults, mode, dialect, hidesSchema, formatExcludesTools, cannotForceTools, startsInReasoning }, rest];
}

export function withDefaults<Request extends Pick<ModelRequest, "providerOptions">>(
  request: Request,
  { providerOptions }: ModelOptions,
): Request {
  if (!providerOptions) return request;
  return { ...request, providerOptions: withProviderOptions(providerOptions, request.providerOptions) };
}
