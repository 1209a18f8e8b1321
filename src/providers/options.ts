import { SetupError } from "../errors.js";
import type { Capabilities, Mode } from "../model.js";
import { anthropicDialect } from "../schema/anthropic.js";
import { type Dialect, neutralDialect } from "../schema/dialect.js";
import { llamacppDialect } from "../schema/llamacpp.js";
import { openaiDialect } from "../schema/openai.js";

/** Corrections to what declaim assumes of a model. */
export interface ModelOptions extends Partial<Omit<Capabilities, "dialect">> {
  /** The subset of JSON Schema that the server enforces. `"neutral"` sends schemas as they are, and not strict. */
  readonly dialect?: "openai" | "anthropic" | "llamacpp" | "neutral" | Dialect;
}

const MODES: readonly Mode[] = ["native", "tool", "prompt"];
const DIALECTS = [openaiDialect, anthropicDialect, llamacppDialect, neutralDialect];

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
    ...rest
  } = options;
  if (!MODES.includes(mode)) throw new SetupError(`There is no mode "${mode}". Use one of: ${MODES.join(", ")}.`);
  const dialect = typeof wanted === "string" ? DIALECTS.find(({ name }) => name === wanted) : wanted;
  if (!dialect) {
    const names = DIALECTS.map(({ name }) => name).join(", ");
    throw new SetupError(`There is no dialect "${wanted}". Use one of: ${names}.`);
  }
  return [{ mode, dialect, hidesSchema, formatExcludesTools, cannotForceTools }, rest];
}
