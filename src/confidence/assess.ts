// A stub that gives its value with a confidence: from the probabilities of one reply's tokens, or else from samples.
import { chooseModel } from "../call/choose-model.js";
import type { Job } from "../call/job.js";
import { boundTo } from "../call/job-for.js";
import type { Settings } from "../call/options.js";
import { outputFor } from "../call/output.js";
import { resolveOptions } from "../call/resolve-options.js";
import type { Stub } from "../call/stub.js";
import type { Wrapper } from "../call/wrapper.js";
import { Place } from "../codec/place.js";
import { AbortError, endsCall, SetupError } from "../core/errors.js";
import { resolveLimits } from "../core/limits.js";
import { withDefaults } from "../providers/shared/options.js";
import { mayGiveProbabilities } from "../providers/shared/probabilities.js";
import { agreement, comparable, mostAgreed } from "./agreement.js";
import { type Answer, Asker } from "./asker.js";
import { type Assessed, assessedStub, type Measurement } from "./assessed.js";
import type { Calibration } from "./calibration.js";
import { callSetup } from "./call-setup.js";
import { isProviderFailure, Refusals } from "./requests.js";

export interface AssessOptions {
  /** Always compares this many samples. Default: one request if the model gives token probabilities, and otherwise 5 samples. */
  samples?: number;
  /** From `calibrate`. It turns scores into probabilities, and decides `isSure`. */
  calibration?: Calibration;
}

const DEFAULT_SAMPLES = 5;

/** A stub with the same parameters, which gives the value and how far to trust it. */
export function assess<Args extends unknown[], T>(
  stub: (...args: Args) => Promise<T>,
  { samples, calibration }: AssessOptions = {},
): Wrapper<Args, Assessed<T>> {
  if (samples !== undefined && !(Number.isInteger(samples) && samples >= 2))
    throw new SetupError(`The option samples must be a whole number of at least 2, not ${samples}.`);
  const refusals = new Refusals();
  return assessedStub(stub, {
    calibration,
    setup: async (part, fromCaller) => ({
      ...(await callSetup(part, fromCaller)),
      samples: String(samples ?? "default"),
    }),
    async measure(args, part, run, fromCaller) {
      const { name } = part.definition;
      if (changesResult(part))
        throw new SetupError(`assess: ${name} is assessed already, or has a stage that is. Assess the plain stub.`);
      const { settings } = resolveOptions(part.configured, part.definition, fromCaller);
      const asker = new Asker(part, args, run, refusals);
      const fromSamples = async (first: Answer[]): Promise<Measurement> => {
        const count = samples ?? DEFAULT_SAMPLES;
        const { answers, failures } = await sample(asker, first, count);
        const measurement = compare(answers, count, part, args, settings);
        // An outage lowers the score of a good answer. Calibrated on such scores, true disagreement would pass for sure.
        return failures.some(isProviderFailure) ? { ...measurement, canBeSure: false } : measurement;
      };
      if (samples || part.parts || !(await mayUseProbabilities(part, settings))) return fromSamples([]);
      const answer = await asker.withProbabilities();
      const { scores, hadTokens, isRandom, isFallback } = answer;
      if (scores) return { ...scores, ...given(answer), canBeSure: !isFallback, setup: { method: "probabilities" } };
      const measurement = await fromSamples(isRandom ? [answer] : []);
      // Where only this reply could not be measured, the calibration is for the other method.
      return hadTokens || isFallback ? { ...measurement, canBeSure: false } : measurement;
    },
  });
}

function changesResult({ definition, parts = [] }: Stub): boolean {
  return parts.some((part) => part.definition.output !== definition.output || changesResult(part));
}

/** It depends on the options alone, and not on earlier replies, so that a call makes the same requests in every run. */
async function mayUseProbabilities({ definition }: Stub, settings: Settings): Promise<boolean> {
  const model = await chooseModel({ name: definition.name, settings } as Job);
  const hasTools = Boolean(definition.tools?.().length || settings.tools?.length);
  const usesReturnTool = model.mode === "tool" || (model.mode === "native" && model.formatExcludesTools && hasTools);
  // A tool's arguments have none.
  if (usesReturnTool && definition.answer === "value") return false;
  return mayGiveProbabilities(model.provider, model.name, withDefaults(settings, model));
}

/** Asks until there are `count` samples, of which one at least must not fail. */
async function sample(
  asker: Asker,
  first: Answer[],
  count: number,
): Promise<{ answers: Answer[]; failures: unknown[] }> {
  const failures: unknown[] = [];
  const numbers = [...Array(count).keys()].slice(first.length);
  const asked = numbers.map((number) =>
    asker.sample(number).catch((error: unknown) => {
      if (endsCall(error) || error instanceof AbortError) throw error;
      failures[number] = error;
    }),
  );
  const answers = [...first, ...(await Promise.all(asked))].filter((answer) => answer !== undefined);
  if (answers.length === 0) throw failures[0];
  return { answers, failures };
}

/** A sample that failed agrees with none. */
function compare(
  answers: Answer[],
  count: number,
  { definition }: Stub,
  args: unknown[],
  settings: Settings,
): Measurement {
  const output = outputFor(boundTo(definition, args), args);
  const place = Place.of(output);
  const { maxDepth } = resolveLimits(settings.limits);
  const values = answers.map(({ result }) => comparable(output, result.value, maxDepth));
  const best = mostAgreed(values, place);
  const fields = agreement(values[best], values.toSpliced(best, 1), count, place);
  return {
    ...given(answers[best] as Answer),
    score: fields.$ as number,
    fields,
    canBeSure: !answers.some(({ isFallback }) => isFallback),
    setup: { method: `${count} samples` },
  };
}

function given({ result: { value, messages, provider, model } }: Answer): Pick<Measurement, "value" | "transcript"> {
  return { value, transcript: { messages, provider, model } };
}
