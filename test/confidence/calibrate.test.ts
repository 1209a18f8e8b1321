import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { evals, lastText, testing } from "../evals/support.js";
import { declaim, load, ROOT } from "../support/compile.js";

const require = createRequire(import.meta.url);
const dist = (path) => require(join(ROOT, "dist/src", path));
const { assess, calibrate, cascade } = dist("entries/confidence.js");
const { assessedStub } = dist("confidence/assessed.js");
const { chunked } = dist("entries/documents.js");
const { callSetup } = dist("confidence/call-setup.js");
const { configure, inspect, run, withOptions, ProviderError, SetupError } = declaim;
const { compare, describeReport, evaluate, nearest, tune } = evals;
const { reply, responder } = testing;

const STUBS = `
import type { OneOf, Passage } from "declaim";
export const house = { rules: "Be brief." };
/** @system {house.rules}
 * @prompt {text} */
export declare function topic(text: string): Promise<"tea" | "bus">;
/** @system {house.rules}
 * @prompt {text}{#if text}{/if} */
export declare function reworded(text: string): Promise<"tea" | "bus">;
/** @system {house.rules}
 * @prompt {text} */
export declare function wider(text: string): Promise<"tea" | "bus" | "rain">;
/** @system {text}
 * @prompt Go. */
export declare function inSystem(text: string): Promise<"tea" | "bus">;
/** Looks a word up. */
function lookUp(word: string): string { return word; }
/** @prompt {text}
 * @tools lookUp */
export declare function withTools(text: string): Promise<"tea" | "bus">;
export interface Tree { on: Date; label: string & OneOf<"labels">; at?: Passage<"text">; children: Tree[]; reason?: string }
/** @prompt {text} */
export declare function tree(text: string, labels: string[]): Promise<Tree>;
/**
 * @prompt Read this:
 *
 * {text}
 */
export declare function lines(text: string): Promise<"tea" | "bus">;
`;
const TYPED = `
import { configure, run } from "declaim";
import { assess, calibrate, cascade } from "declaim/confidence";
import { evaluate } from "declaim/evals";
import { topic, tree, wider } from "./stubs.js";
export async function typed() {
  const cases = [{ args: ["x"] as [string], expected: "tea" as const }];
  const assessed = assess(topic);
  const value: "tea" | "bus" = await cascade(assessed, assessed, topic)("x");
  const stage: number | undefined = (await run(cascade(assessed, wider), "x")).answeredBy;
  await evaluate(configure(assessed, { examples: cases }), cases, { score: (actual) => actual === "tea" });
  await calibrate(assessed, [{ args: ["x"], expected: "tea" }], { maxError: 0.1, after: [assessed] });
  const score = (actual: "tea" | "bus") => actual === "tea";
  await calibrate(assess(topic), cases, { maxError: 0.1, after: [assessed] });
  await evaluate(assess(topic), cases, { score });
  await configure(assess(topic), { examples: cases })("x");
  await evaluate(cascade(assessed, cascade(assessed, topic)), cases, { score });
  // @ts-expect-error: no such answer, also for a stub that is made in place
  configure(assess(topic), { examples: [{ args: ["x"], expected: "rain" }] });
  // @ts-expect-error: an earlier stage must be assessed
  cascade(topic, topic);
  // @ts-expect-error: its answers must fit the last stub's type
  cascade(assess(wider), topic);
  // @ts-expect-error: and so must its parameters
  cascade(assess(tree), topic);
  // @ts-expect-error: no such answer
  await calibrate(assessed, [{ args: ["x"], expected: "rain" }], { maxError: 0.1 });
}`;
const stubs = await load({
  "main.ts": 'export * from "./stubs.js"; export * as elsewhere from "./elsewhere.js";',
  "stubs.ts": STUBS,
  "elsewhere.ts": STUBS.replaceAll("\n", "\r\n  "),
  "typed.ts": TYPED,
});

/** An input, such as "0.9 wrong 7", says what its score is and how the weak model answers it. */
const scored = (stub, calibration?, method = "given") =>
  assessedStub(stub, {
    calibration,
    setup: callSetup,
    async measure(args, part, runPart) {
      const { value } = await runPart(part, args);
      const score = Number.parseFloat(args[0]);
      return { value, score, fields: { $: score }, setup: { method }, canBeSure: !args[0].includes("fallback") };
    },
  });

const usage = { inputTokens: 10, outputTokens: 1 };
function weakModel() {
  return responder(({ messages }) => {
    const text = messages.at(-1).content;
    if (text.includes("down")) return new ProviderError("Down.", { provider: "test", status: 500 });
    return reply({
      text: text.includes("invalid") ? "?" : `{"value":"${text.includes("wrong") ? "bus" : "tea"}"}`,
      usage,
    });
  });
}
const weak = (options = {}, stub = stubs.topic) => configure(stub, { model: weakModel(), retries: 0, ...options });
const strongModel = () => ({ ...responder(() => reply({ text: '{"value":"tea"}', usage })), name: "strong" });
const strong = (stub = stubs.topic) => configure(stub, { model: strongModel() });
const casesOf = (count, text) =>
  Array.from({ length: count }, (_, at) => ({ args: [`${text} ${at}`], expected: "tea" }));
const CASES = [...casesOf(100, "0.9 easy"), ...casesOf(50, "0.5 hard"), ...casesOf(50, "0.5 wrong")];
const maxError = 0.05;
const calibration = await calibrate(scored(weak()), CASES, { maxError });

describe("calibrate", () => {
  test("finds the cut, and turns scores into probabilities", async () => {
    expect(calibration).toMatchObject({ cut: 0.9, cases: 200, sureShare: 0.5, maxError });
    expect(calibration.estimates).toEqual([
      { share: 0.5, error: 0 },
      { share: 1, error: 0.25 },
    ]);
    const stub = scored(weak(), JSON.parse(JSON.stringify(calibration)));
    expect(await stub("1 new")).toEqual({ value: "tea", confidence: 0.990196, fields: { $: 0.990196 }, isSure: true });
    expect(await stub("0.5 new")).toMatchObject({ confidence: 0.5, isSure: false });
    expect(await stub("1 fallback")).toMatchObject({ isSure: false });
    expect(await scored(weak())("1 new")).toMatchObject({ confidence: 1, isSure: false });
  });

  test("the file of version 1 still fits this build of its stub", async () => {
    const stored = JSON.parse(readFileSync(join(ROOT, "test/data/calibration-v1.json"), "utf8"));
    expect(await scored(weak(), stored)("0.9 new")).toMatchObject({ confidence: 0.990196, isSure: true });
  });

  test("it holds for the same stub with other line ends and indentation", async () => {
    const made = await calibrate(scored(weak({}, stubs.lines)), CASES.slice(0, 59), { maxError });
    expect((await scored(weak({}, stubs.elsewhere.lines), made)("1")).isSure).toBe(true);
  });

  test("copies count once, and too few cases say how many are needed", async () => {
    const copies = casesOf(20, "0.9 easy").flatMap((one) => [
      one,
      one,
      { ...one, args: [`${one.args[0].toUpperCase()}!`] },
    ]);
    const few = await calibrate(scored(weak()), copies, { maxError });
    expect(few).toMatchObject({ cut: null, cases: 20, casesNeeded: 59 });
    expect((await scored(weak(), few)("1 new")).isSure).toBe(false);
    expect((await calibrate(scored(weak({}, stubs.inSystem)), casesOf(59, "0.9"), { maxError })).cut).toBe(0.9);
  });

  test("no case is shown its own answer, here or in an eval", async () => {
    const model = responder(({ messages }) =>
      messages.filter((one) => one.content === lastText({ messages })).length > 1 ? "tea" : "bus",
    );
    for (const examples of [CASES.slice(0, 3), nearest(CASES, 2)]) {
      const stub = weak({ model, examples });
      const made = await calibrate(scored(stub), CASES.slice(0, 3), { maxError });
      expect(made.estimates).toEqual([{ share: 1, error: 1 }]);
      expect((await evaluate(scored(stub, made), CASES.slice(0, 3))).score).toBe(0);
    }
  });

  test("a failed call is not sure, a few outages are left out, and many end it", async () => {
    const cases = [...casesOf(80, "0.9"), ...casesOf(10, "1 invalid"), ...casesOf(10, "1 wrong fallback")];
    const progress = [];
    const onProgress = ({ done }) => progress.push(done);
    const made = await calibrate(scored(weak()), [...cases, ...casesOf(5, "1 down")], { maxError, onProgress });
    expect([made.cases, made.sureShare, progress.at(-1)]).toEqual([100, 0.8, 105]);
    await expect(calibrate(scored(weak()), [...cases, ...casesOf(30, "1 down")], { maxError })).rejects.toThrow(
      "30 of 130 calls failed at the provider",
    );
  });

  test("an answer is right only if all of it is, by the rules of scoring", async () => {
    const node = (reason) => ({ on: new Date(0), label: "a", children: [], reason });
    const stub = scored(configure(stubs.tree, { model: responder(() => node("given")) }));
    const errorWith = async (options) =>
      (await calibrate(stub, [{ args: ["1", ["a"]], expected: node("expected") }], { maxError, ...options }))
        .estimates[0].error;
    expect(await errorWith({})).toBe(1);
    expect(await errorWith({ ignore: ["reason"] })).toBe(0);
    expect(await errorWith({ score: (a, b) => a.label === b.label })).toBe(0);
  });

  test.each([
    ["model (was scripted:scripted, is scripted:other)", (model) => weak({ model: { ...model, name: "other" } })],
    ["prompt", (model) => weak({ model }, stubs.reworded)],
    ["type", (model) => weak({ model }, stubs.wider)],
    ["instructions", (model) => weak({ model, instructions: "Guess." })],
    ["examples", (model) => weak({ model, examples: CASES.slice(0, 1) })],
    ["examples", (model) => weak({ model, examples: nearest(CASES, 2) })],
    ["settings", (model) => weak({ model, temperature: 1 })],
    ["settings", (model) => weak({ model, maxTokens: 9 })],
    ["settings", (model) => chunked(weak({ model }), { argument: "text", merge: { $: "first" } })],
  ])("names a change of %s before any request", async (change, make) => {
    const model = weakModel();
    const stale = scored(make(model), calibration);
    await expect(stale("1")).rejects.toThrow(`has changed since it was calibrated: ${change}. Calibrate it again.`);
    expect(model.requests).toHaveLength(0);
    expect((await calibrate(stale, CASES.slice(0, 1), { maxError })).cases).toBe(1);
  });

  test("names a change of method, of a scope's options, and of a constant in the prompt", async () => {
    await expect(scored(weak(), calibration, "other")("1")).rejects.toThrow("method (was given, is other)");
    const stub = scored(weak(), calibration);
    await expect(withOptions({ instructions: "Guess." }, () => stub("1"))).rejects.toThrow(SetupError);
    stubs.house.rules = "Be long.";
    await expect(stub("1").finally(() => Object.assign(stubs.house, { rules: "Be brief." }))).rejects.toThrow(
      ": prompt.",
    );
  });

  test("names a change in how a text is chunked", async () => {
    const base = { argument: "text", merge: { $: "first" } };
    const made = await calibrate(scored(chunked(weak(), base)), CASES.slice(0, 59), { maxError });
    const ask = (change) => scored(chunked(weak(), { ...base, ...change }), made)("1");
    expect((await ask({ concurrency: 1, chunkSize: 8000 })).isSure).toBe(true);
    for (const change of [{ chunkSize: 500 }, { overlap: 9 }, { merge: { $: "last" } }, { merge: { $: () => "tea" } }])
      await expect(ask(change)).rejects.toThrow(": settings.");
    await expect(scored(weak(), made)("1")).rejects.toThrow(": settings.");
  });

  test("an outage in one sample does not teach that disagreement is harmless", async () => {
    const down = new ProviderError("Down.", { provider: "test", status: 500 });
    const model = responder(({ sample, messages }) =>
      sample > 0 ? "tea" : messages.at(-1).content.includes("hard") ? "bus" : down,
    );
    const made = await calibrate(assess(weak({ model }), { samples: 3 }), CASES.slice(0, 59), { maxError });
    expect((await assess(weak({ model }), { samples: 3, calibration: made })("hard")).isSure).toBe(false);
  });

  test("names a change of samples, and of the model behind a name", async () => {
    const base = weakModel();
    const served = (file, options) => {
      const model = { ...base, generate: async (request) => ({ ...(await base.generate(request)), model: file }) };
      return assess(weak({ model }), { samples: 2, ...options });
    };
    const calibration = await calibrate(served("/here/a.gguf"), CASES.slice(0, 59), { maxError });
    expect((await served("C:\\there\\a.gguf", { calibration })("1")).isSure).toBe(true);
    await expect(served("/here/b.gguf", { calibration })("1")).rejects.toThrow("model (was a.gguf, is b.gguf)");
    await expect(served("a.gguf", { calibration, samples: 3 })("1")).rejects.toThrow("samples (was 2, is 3)");
  });

  test.each([
    [{ version: 2 }, "it has version 2"],
    [{ format: "declaim-report" }, 'its "format" is not'],
    [{ cut: "0.9" }, 'its "cut" is damaged'],
    [{ cut: undefined }, 'its "cut" is damaged'],
    [{ curve: [null] }, 'its "curve" is damaged'],
    [{ setup: {} }, 'its "setup" is damaged'],
  ])("a damaged file is an error: %j", async (damage, why) => {
    await expect(scored(weak(), { ...calibration, ...damage })("1")).rejects.toThrow(
      `The calibration of topic cannot be read: ${why}`,
    );
  });

  test("wrong arguments are errors before any request", async () => {
    await expect(calibrate(weak(), CASES, { maxError })).rejects.toThrow("calibrate(assess(topic)");
    const learned = assessedStub(weak(), { callsNoModel: true });
    await expect(calibrate(learned, CASES, { maxError })).rejects.toThrow("topic is learned");
    for (const options of [undefined, { maxError: 5 }, { maxError: 0 }])
      await expect(calibrate(scored(weak()), CASES, options)).rejects.toThrow("maxError must be");
    await expect(calibrate(scored(weak()), [{ args: ["1"], expected: "x" }], { maxError })).rejects.toThrow(
      "Case 1 does not fit",
    );
  });
});

test("an assessed stub has a contract, with its type's choices, passages and recursion", async () => {
  const leaf = { on: new Date(0), label: "a", children: [] };
  const value = { ...leaf, at: { text: "tea", start: 2, end: 5 }, children: [leaf] };
  const result = { value, confidence: 1, fields: { "$.on": 1 }, isSure: false };
  const { output, outputFor } = inspect(scored(stubs.tree));
  const bound = outputFor("1 tea", ["a"]);
  expect(bound.parse(bound.serialize(result))).toEqual(result);
  expect(() => outputFor("1 tea", ["b"]).parse(bound.serialize(result))).toThrow("$.value.label");
  expect(JSON.stringify(output.parameters)).not.toContain('"#"');
});

describe("cascade", () => {
  const first = scored(weak(), calibration);

  test.each([
    ["0.9 easy", 0, 1],
    ["0.5 wrong", 1, 2],
    ["1 wrong fallback", 1, 2],
    ["1 invalid", 1, 2],
    ["1 down", 1, 1],
  ])("%s is answered by stage %i", async (text, answeredBy, replies) => {
    const seen = [];
    const stub = configure(cascade(first, strong()), { onResponse: (response) => seen.push(response) });
    const result = await run(stub, text);
    expect(result).toMatchObject({ value: "tea", answeredBy, usage: { inputTokens: 10 * replies } });
    expect([result.requests.length, seen.length]).toEqual([replies, replies]);
  });

  test("an abort, a budget or a stale calibration ends the call", async () => {
    const model = strongModel();
    const last = configure(stubs.topic, { model });
    const controller = new AbortController();
    const aborting = scored(weak({ signal: controller.signal, onResponse: () => controller.abort(), retries: 1 }));
    await expect(cascade(aborting, last)("1 invalid")).rejects.toThrow(declaim.AbortError);
    const budget = { reserve: () => Promise.reject(new Error("Spent.")) };
    await expect(cascade(scored(weak({ budget })), last)("1")).rejects.toThrow("Spent.");
    await expect(cascade(scored(weak({ temperature: 1 }), calibration), last)("1")).rejects.toThrow(SetupError);
    expect(model.requests).toHaveLength(0);
  });

  test("only the last stub may have tools, or give no confidence", async () => {
    expect(await cascade(first, strong(stubs.withTools))("0.5")).toBe("tea");
    await expect(cascade(scored(weak({}, stubs.withTools)), strong())("1")).rejects.toThrow("withTools, has tools");
    await expect(cascade(weak(), strong())("1")).rejects.toThrow("gives no confidence");
    expect(() => cascade(first)).toThrow(SetupError);
  });

  test("a later stage is calibrated on what the earlier ones pass on", async () => {
    const behind = await calibrate(scored(strong()), CASES, { maxError, after: [first] });
    expect(behind).toMatchObject({ cases: 100, cut: 0.5 });
    const second = scored(strong(), behind);
    expect((await run(cascade(first, second, weak()), "0.5 wrong")).answeredBy).toBe(1);
    await expect(cascade(second, weak())("1")).rejects.toThrow("with no option after");
    await expect(cascade(first, first, weak())("1")).rejects.toThrow("as the option after");
    const moved = scored(weak(), { ...calibration, cut: 0.8 });
    await expect(cascade(moved, second, weak())("1")).rejects.toThrow("Stage 2 of the cascade");
    await expect(second("0.5")).rejects.toThrow("topic was calibrated on other inputs than reach it here");
    expect(await cascade(first, cascade(second, weak()))("0.5 wrong")).toBe("tea");
    await expect(cascade(first, cascade(first, weak()))("0.5")).rejects.toThrow("as the option after");
  });

  test("and not on what an outage of theirs lets through", async () => {
    const cases = [...CASES, ...casesOf(5, "0.9 down")];
    expect((await calibrate(scored(strong()), cases, { maxError, after: [first] })).cases).toBe(100);
  });

  test("inside chunked, no stage is sure of a chunk", async () => {
    const stub = chunked(cascade(first, strong(stubs.reworded)), {
      argument: "text",
      chunkSize: 12,
      merge: { $: "first" },
    });
    expect(await stub("1 wrong")).toBe("bus");
    expect(await run(stub, "1 wrong\n\n1 wrong")).toMatchObject({ value: "tea", usage: { inputTokens: 20 } });
    expect(await evaluate(stub, casesOf(1, "1"))).not.toHaveProperty("stages");
  });
});

describe("evals", () => {
  const cases = [...casesOf(5, "0.9 easy"), ...casesOf(1, "0.9 wrong"), ...casesOf(4, "0.5 wrong")];

  test("of an assessed stub: the sure answers, their error and the AUROC", async () => {
    const report = await evaluate(scored(weak(), calibration), [...cases, cases[5]], { repeats: 2 });
    expect(report.confidence).toMatchObject({ sure: { share: 0.6, count: 6, wrong: 1 }, auroc: 0.9, maxError });
    expect(report.cases[0].runs[0]).toMatchObject({ actual: "tea", isSure: true });
    expect(describeReport(report)).toContain("60% are sure, and 1 of those 6 is wrong: 16.7% (95%: 0.4% to 64.1%)");
    expect(compare(await evaluate(weak(), cases), report)).toMatchObject({ difference: 0, paired: 10 });
  });

  test("of a cascade: each stage's share and usage, also where the last fails", async () => {
    const report = await evaluate(cascade(scored(weak(), calibration), weak()), [
      ...cases.slice(1),
      ...casesOf(1, "1 invalid"),
    ]);
    expect(report.stages).toMatchObject([
      { share: 0.5, wrong: 1, usage: { inputTokens: 100 } },
      { share: 0.4, wrong: 4, usage: { inputTokens: 50 } },
    ]);
  });

  test("tune takes the stub inside an assessed one, and the last of a cascade", async () => {
    const model = responder(({ messages }) => (messages.length > 2 ? "tea" : "bus"));
    const learner = configure(stubs.topic, { model });
    for (const stub of [scored(learner, calibration), cascade(scored(weak(), calibration), learner)]) {
      const { comparison } = await tune(stub, casesOf(40, "0.5"), { budget: 60, onPlan() {} });
      expect(comparison.verdict).toBe("better");
    }
    const file = { format: "declaim-tuning", version: 1, examples: CASES.slice(0, 1) };
    expect(await evals.tuned(cascade(scored(weak(), calibration), learner), file)("0.5")).toBe("tea");
  });
});
