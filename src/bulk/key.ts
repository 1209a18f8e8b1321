// What a stored result is good for. Journals hold these keys, so the same call must give the same key in every release.
import { hash } from "node:crypto";
import { withFallbacks } from "../call/choose-model.js";
import type { Job } from "../call/job.js";
import { writeExamples } from "../call/request.js";
import { fingerprint, isPlain } from "../codec/decode/equality.js";
import { NEUTRAL } from "../codec/encode/encode.js";
import { isBuiltIn } from "../core/built-ins.js";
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
  return digest(
    JSON.stringify([id, args.map(writeArgument), messages, output && describe(output), tools.map(describe), asked]),
  );
}

/** The second half: the call's context, and the models' own settings. */
export function digestSetup(model: Model, context: string | undefined): string {
  const models = withFallbacks(model).map(({ mode, providerOptions = {} }) => [mode, fingerprint(providerOptions)]);
  return digest(JSON.stringify([models, context]));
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

export const ignoresProse = ({ settings }: Job): boolean => "prose" in settings && settings.prose === "ignore";

/** A failure is final only under the same limits, and the same rule for prose. */
export function limitsOf(job: Job): string {
  const { maxTokens, maxSteps, limits } = job.settings;
  return [maxTokens, maxSteps, limits?.maxLength, limits?.maxDepth].join() + (ignoresProse(job) ? ",ignore" : "");
}
