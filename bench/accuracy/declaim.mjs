import { pathToFileURL } from "node:url";
import { configure } from "declaim";
import { nearest, tune } from "declaim/evals";
import { llamacpp } from "declaim/openai";
import { compiled, DECLAIM_PLUGIN } from "../prepare.mjs";

export const asCases = (cases) => cases.map(({ text, expected }) => ({ args: [text], expected }));

function sourceOf({ kind, slots, labels, instruction }) {
  const fields = (write) => `{ ${slots.map((slot) => write(JSON.stringify(slot))).join("; ")} }`;
  const label = `{ label: ${labels.map((one) => JSON.stringify(one)).join(" | ")} }`;
  const results = {
    plain: kind === "label" ? label : fields((slot) => `${slot}?: string`),
    quoted: kind === "label" ? label : fields((slot) => `${slot}?: string & Quote<"text">`),
  };
  const stub = ([name, result]) => `/**\n * @system ${instruction}\n * @prompt {text}\n */
export declare function ${name}(text: string): Promise<${result}>;`;
  const rate = `/**
 * @system An assistant was told: "${instruction}" Say how sure you are that its whole answer is right, from 0 to 100.
 * @prompt Text: {text}
 * Answer: {answer}
 */
export declare function rate(text: string, answer: string): Promise<{ percent: number }>;`;
  return ['import type { Quote } from "declaim";', ...Object.entries(results).map(stub), rate].join("\n");
}

const modules = new Map();

export async function compiledStub(task, name) {
  if (!modules.has(task)) modules.set(task, compiled(`accuracy/${task.name}/declaim`, sourceOf(task), DECLAIM_PLUGIN));
  return (await import(pathToFileURL(modules.get(task))))[name];
}

/** With the sampling that the proxy gives the other rows. */
export async function localStub(task, name, model, examples = []) {
  const options = { model, examples: asCases(examples), temperature: 0, maxTokens: 160 };
  return configure(await compiledStub(task, name), options);
}

/** `modelOptions` are for `llamacpp`. */
export async function stubFor(task, { baseURL }, name, { nearestCount, ...modelOptions } = {}) {
  return configure(await compiledStub(task, name), {
    model: llamacpp("bench", { baseURL, apiKey: "dummy", ...modelOptions }),
    examples: nearestCount && nearest(asCases(task.train), nearestCount),
  });
}

export async function tunedStub(task, run) {
  const stub = await stubFor(task, run, "quoted");
  const { options, winner, comparison } = await tune(stub, asCases(task.train), {
    budget: run.budget,
    concurrency: run.concurrency,
  });
  const found = comparison.verdict === "better" ? winner : "nothing that was clearly better";
  run.note = `${found}, on a budget of ${run.budget} calls`;
  return configure(stub, options);
}

/** A function from a text to the training cases that `nearest` picks for it. */
export function nearestCases(task, count) {
  const pick = nearest(asCases(task.train), count);
  return (text) => pick(text).map(({ args, expected }) => ({ text: args[0], expected }));
}

export function nearestLabel(task) {
  const pick = nearestCases(task, 1);
  return (text) => pick(text)[0].expected;
}
