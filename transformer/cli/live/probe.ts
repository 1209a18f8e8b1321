// The requests of `check --live`, and what their answers mean.

import { setTimeout } from "node:timers/promises";
import {
  chooseModel,
  isObject,
  type Job,
  jobFor,
  type Model,
  type ModelRequest,
  messageOf,
  ProviderError,
  prepare,
  type Stub,
  withFallbacks,
} from "../../../src/entries/internal.js";

const LIMIT_FIELDS = ["max_tokens", "max_completion_tokens", "max_output_tokens"];
const REQUEST_SECONDS = 120;
const LOOK_UP_SECONDS = 10;
const DAY_MS = 86_400_000;

/** OpenAI and Groq answer 400 when they took the request, and the limit ended the reply too early to be read. */
const CUT_OFF = /model output limit was reached|max completion tokens reached/i;

export interface Probe {
  model: Model;
  job: Job;
  isStreamed: boolean;
}

export interface Finding {
  severity: "error" | "warning";
  text: string;
}

/** One for the stub's model, and one for each fallback. With no arguments, the prompt and the choices are stand-ins. */
export async function probesFor(stub: Stub, choiceNames: readonly string[], isGeneric: boolean): Promise<Probe[]> {
  const choices = Object.fromEntries(choiceNames.map((name) => [name, ["first", "second"]]));
  const definition: typeof stub.definition = {
    ...stub.definition,
    messages: () => [{ role: "user", content: "This is a test. Give any short answer." }],
    examples: undefined,
    choices: stub.definition.choices && (() => choices),
    // Only a call gives a generic stub its schema, but its model, tools and options can be tried without.
    ...(isGeneric && { bind: undefined, answer: stub.definition.answer === "none" ? "none" : "text" }),
  };
  const job = jobFor({ ...stub, definition, configured: { ...stub.configured, examples: undefined } }, []);
  // That hook holds back the calls which modules make as they load.
  const model = await chooseModel({ ...job, settings: { ...job.settings, harness: undefined } });
  return withFallbacks(model).map((one) => ({ model: one, job, isStreamed: definition.stream !== undefined }));
}

/** Why the request failed, or nothing if the provider took it. What the model wrote is of no interest. */
export async function send({ model, job, isStreamed }: Probe, tokenLimit: number): Promise<string | undefined> {
  // A local model may have to be downloaded first.
  const signal = model.provider === "local" ? undefined : AbortSignal.timeout(REQUEST_SECONDS * 1000);
  try {
    const request = withLeastTokens(model, prepare(job, model).request([], signal), tokenLimit);
    await model.generate(request, isStreamed ? () => {} : undefined);
    return undefined;
  } catch (error) {
    if (signal?.aborted) return `No answer came in ${REQUEST_SECONDS} seconds.`;
    return error instanceof ProviderError && CUT_OFF.test(error.message) ? undefined : messageOf(error);
  }
}

/** `providerOptions` can hold a limit that wins over `maxTokens`, and a thinking budget that the limit must exceed. */
function withLeastTokens(model: Model, request: ModelRequest, tokenLimit: number): ModelRequest {
  const body = model.wire?.body({ ...request, maxTokens: tokenLimit }, false) ?? request.providerOptions ?? {};
  const maxTokens = tokenLimit + (isObject(body.thinking) ? Number(body.thinking.budget_tokens ?? 0) : 0);
  const limits = LIMIT_FIELDS.filter((field) => typeof body[field] === "number").map((field) => [field, maxTokens]);
  // Ollama's limit is in a group of settings.
  if (isObject(body.options) && typeof body.options.num_predict === "number")
    limits.push(["options", { ...Object(request.providerOptions?.options), num_predict: maxTokens }]);
  return { ...request, maxTokens, providerOptions: { ...request.providerOptions, ...Object.fromEntries(limits) } };
}

/** Many servers keep no record of a model, and some keys may not read it. Neither says that the model is gone. */
export async function lookUpShutdown(model: Model): Promise<Finding | "unknown" | undefined> {
  const record = await Promise.race([model.lookUp?.().catch(() => undefined), setTimeout(LOOK_UP_SECONDS * 1000)]);
  if (!isObject(record)) return "unknown";
  // The fields of OpenAI, Anthropic and Mistral.
  const date = dateOf(record.shutdown_date ?? record.retires_at ?? record.deprecation);
  const day = date?.toISOString().slice(0, 10);
  const days = date && Math.ceil((date.getTime() - Date.now()) / DAY_MS);
  // Anthropic's date is only a plan, which may be overdue.
  const isGone = record.lifecycle ? record.lifecycle === "retired" : days !== undefined && days <= 0;
  if (isGone) return { severity: "error", text: `It was shut down${day ? ` on ${day}` : ""}. Choose another model.` };
  if (days === undefined)
    return record.lifecycle === "deprecated" ? { severity: "warning", text: "It is deprecated." } : undefined;
  const text = days > 0 ? `It will be shut down on ${day}.` : `It was due to be shut down on ${day}.`;
  return { severity: "warning", text };
}

function dateOf(value: unknown): Date | undefined {
  const date = new Date(typeof value === "number" ? value * 1000 : String(value));
  return Number.isNaN(date.getTime()) ? undefined : date;
}
