// What a stored result is good for. Journals hold these keys, so the same call must give the same key in every release.
import { hash } from "node:crypto";
import { withFallbacks } from "../call/choose-model.js";
import { describeContext } from "../call/context-key.js";
import type { Job } from "../call/job.js";
import { writeExamples } from "../call/request.js";
import { fingerprint, isPlain } from "../codec/decode/equality.js";
import { NEUTRAL } from "../codec/encode/encode.js";
import { isBuiltIn } from "../core/built-ins.js";
import { SetupError } from "../core/errors.js";
import type { JsonSchema } from "../core/json.js";
import type { Model } from "../core/model.js";
import { serializeReply } from "../function-schema/function-schema.js";

const DIGEST_LENGTH = 22;

/** 132 bits, in characters that providers take in a request's id. */
export const digest = (data: string | Uint8Array): string =>
  hash("sha256", data as string, "base64url").slice(0, DIGEST_LENGTH);

const schemaDigests = new WeakMap<JsonSchema, string>();

function describe({
  name,
  description,
  parameters,
}: {
  name: string;
  description?: string;
  parameters: JsonSchema;
}): unknown[] {
  const known = schemaDigests.get(parameters) ?? digest(JSON.stringify(parameters));
  schemaDigests.set(parameters, known);
  return [name, description, known];
}

/** The first half of a key: the input, and what is asked of which model. */
export function digestCall(id: string, args: readonly unknown[], job: Job, model: Model): string {
  const { output, tools, settings } = job;
  const messages = writeExamples(job.turns, output && ((value) => serializeReply(output, value, NEUTRAL)));
  const { temperature, reasoning, providerOptions, instructions } = settings;
  if (instructions) messages.unshift({ role: "system", content: instructions });
  const [first, ...fallbacks] = withFallbacks(model).map(({ provider, name }) => [provider, name]);
  const asked = [...(first as string[]), temperature, reasoning, providerOptions, ...fallbacks];
  if (job.measurement) asked.push(job.measurement.method);
  return digest(
    JSON.stringify([id, args.map(writeArgument), messages, output && describe(output), tools.map(describe), asked]),
  );
}

/** Gives keys their second half, which stands for the call's context and the models' own settings. */
export class Setups {
  /** Kept while the context is the same object, so that what tools write in it changes no key. */
  private readonly known = new WeakMap<Model, { context: unknown; half: string; hasContext: boolean }>();

  constructor(private readonly contextKey: string | undefined) {}

  fullKey(
    shortKey: string,
    { settings: { context } }: Job,
    model: Model,
    journal: { path: string; hasShortKey(key: string): boolean },
  ): string {
    let setup = this.known.get(model);
    if (!setup || setup.context !== context) {
      const described = describeContext(context, this.contextKey);
      const models = withFallbacks(model).map(({ mode, providerOptions = {} }) => [mode, fingerprint(providerOptions)]);
      setup = { context, half: digest(JSON.stringify([models, described])), hasContext: described !== undefined };
      this.known.set(model, setup);
    }
    if (!setup.hasContext || !journal.hasShortKey(shortKey)) return shortKey + setup.half;
    throw new SetupError(
      `The journal ${journal.path} was written by an earlier release, which did not record a call's context. ` +
        "This call has one, and could be given another context's results. Use a new file.",
    );
  }
}

/** The first release wrote only the first half of each key. */
export const shortKeyOf = (key: string): string => key.slice(0, DIGEST_LENGTH);

/** An argument counts even if no prompt shows it, as a check may read it. */
export function writeArgument(argument: unknown): unknown {
  if (typeof argument === "string") return argument;
  const seen = new Map<unknown, number>();
  return JSON.stringify([argument], function (this: Record<string, unknown>, key, value) {
    const given = this[key];
    if (isBuiltIn(given, Uint8Array)) return digest(given);
    if (typeof value === "bigint") return `${value}n`;
    if (isBuiltIn(value, RegExp) || (typeof value === "number" && !Number.isFinite(value)))
      return { [typeof value]: String(value) };
    if (typeof value !== "object" || value === null) return value;
    if (seen.has(value)) return `again ${seen.get(value)}`;
    seen.set(value, seen.size);
    return isBuiltIn(value, Map) || isBuiltIn(value, Set) ? [...value] : value;
  });
}

/** Whether a value holds a function, or an instance whose private fields `writeArgument` cannot see. */
export function mayHideState(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value !== "object" || value === null || seen.has(value)) return typeof value === "function";
  if (isBuiltIn(value, Uint8Array) || isBuiltIn(value, Date) || isBuiltIn(value, RegExp) || isBuiltIn(value, URL))
    return false;
  seen.add(value);
  const isCollection = Array.isArray(value) || isBuiltIn(value, Map) || isBuiltIn(value, Set);
  if (!isCollection && !isPlain(value)) return true;
  return (isCollection ? [...value] : Object.values(value)).some((inner) => mayHideState(inner, seen));
}

/** A failure is final only under the same limits, and the same rule for prose. */
export function limitsOf({ settings: { maxTokens, maxSteps, limits, prose } }: Job): string {
  return [maxTokens, maxSteps, limits?.maxLength, limits?.maxDepth].join() + (prose === "ignore" ? ",ignore" : "");
}
