import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compile, declaim } from "../support/compile.js";
import { MAJORITY } from "../support/majority.js";
import { evals, lastText, STUBS, testing, topicCases } from "./support.js";

const { configure, inspect } = declaim;
const { compare, evaluate, tune, tuned } = evals;
const { responder, scripted } = testing;
const built = compile({ "main.ts": STUBS, "majority.ts": MAJORITY });
const stubs = await built.load();
const onPlan = () => {};

/** It copies the answer of its first example. */
const copier = () =>
  responder(
    ({ messages }) => JSON.parse(messages.find(({ role }) => role === "assistant")?.content ?? "{}").value ?? "tea",
  );

test("finds the examples that help, tests them on unseen cases, and writes a file that gives the same prompts", async () => {
  const [model, out] = [copier(), join(built.folder, "evals/dated.tuned.json")];
  const cases = topicCases(60).map((one) => ({ ...one, args: [...one.args, new Date(0)] }));
  const plans = [];
  const options = { budget: 200, out, onPlan: (plan) => plans.push({ ...plan, sent: model.requests.length }) };
  const result = await tune(configure(stubs.dated, { model }), cases, options);
  expect(result).toMatchObject({
    comparison: { verdict: "better" },
    report: { score: 1 },
    winner: expect.stringMatching(/nearest/),
  });
  expect(plans).toMatchObject([{ calls: model.requests.length, sent: 0, testCases: 24, searchCases: 36 }]);

  const tested = model.requests.slice(-48).map(lastText);
  const searched = model.requests.slice(0, -48).flatMap(({ messages }) => messages.map(({ content }) => content));
  expect(searched.filter((text) => tested.includes(text))).toEqual([]);
  const render = (stub) => inspect(stub).render("about1 new", new Date(1));
  expect(render(tuned(stubs.dated, out))).toEqual(render(configure(stubs.dated, result.options)));
});

test("a composed stub is evaluated, cached and tuned like any other", async () => {
  const { majority } = await built.load("majority.js");
  const [cache, out] = [join(built.folder, "majority.replies.json"), join(built.folder, "majority.tuned.json")];
  const voting = configure(majority(stubs.topic), { model: scripted("bus", "tea", "tea") });
  expect((await evaluate(voting, topicCases(1), { cache })).score).toBe(1);
  expect((await evaluate(voting, topicCases(1), { cache, replay: true })).score).toBe(1);

  const stub = configure(majority(stubs.topic), { model: copier() });
  const { comparison, report } = await tune(stub, topicCases(60), { budget: 200, out, onPlan });
  expect([comparison.verdict, report.score]).toEqual(["better", 1]);
  expect([await stub("about1 new"), await tuned(stub, out)("about1 new")]).toEqual(["tea", "bus"]);
});

test("an example's quote is a passage of its own text, and not of the call's", async () => {
  const out = join(built.folder, "mention.json");
  const wordAt = (request) => lastText(request).split(" ")[request.messages.length > 1 ? 1 : 0];
  const model = responder((request) => ({ word: wordAt(request) }));
  const cases = topicCases(20).map(({ args }) => ({ args, expected: { word: args[0].split(" ")[1] } }));
  const { report } = await tune(configure(stubs.mention, { model }), cases, { budget: 60, out, onPlan });
  expect(report.score).toBe(1);
  expect(await configure(tuned(stubs.mention, out), { model })("quite new")).toEqual({ word: "new" });
});

test("a stored example's quote may be part of a word", () => {
  const tuning = {
    format: "declaim-tuning",
    version: 1,
    examples: [{ args: ["Book a table"], expected: { word: "Boo" } }],
  };
  expect(inspect(tuned(stubs.mention, tuning)).render("x")[1].content).toBe('{"word":"Boo"}');
});

test("of choices that score the same, the likeliest wins, and not the one with the fewest examples", async () => {
  const { winner } = await tune(configure(stubs.topic, { model: copier() }), topicCases(60), { budget: 200, onPlan });
  expect(winner).toBe("the 8 nearest of 36 cases");
});

test("offers nothing that is not better", async () => {
  const out = join(built.folder, "none.json");
  const result = await tune(configure(stubs.topic, { model: responder(() => "tea") }), topicCases(40), {
    budget: 100,
    out,
    onPlan,
  });
  expect([result.options, result.comparison.verdict, existsSync(out)]).toEqual([{}, "unclear", false]);
});

test.each([0, 1])("offers nothing if outages hit a quarter of the test's run %i", async (run) => {
  const respond = (request) => (request.messages.length > 1 ? ["tea", "bus", "rain"][lastText(request)[5]] : "tea");
  let start = 0;
  const model = responder((request) => {
    const at = model.requests.length - start;
    return at > 6 && at <= 12
      ? new declaim.ProviderError("Down.", { provider: "test", status: 500 })
      : respond(request);
  });
  const onPlan = ({ calls }) => {
    start = calls - 24 * (2 - run);
  };
  const result = await tune(configure(stubs.topic, { model }), topicCases(60), { budget: 200, concurrency: 1, onPlan });
  expect([result.options, result.comparison.verdict]).toEqual([{}, "none"]);
});

test("a teacher writes instructions from failures of the search, which add to the stub's own", async () => {
  const knows = (request) => request.messages[0].content === "Be brief.\n\nRead the digit.";
  const model = responder((request) => (knows(request) ? ["tea", "bus", "rain"][lastText(request)[5]] : "tea"));
  const teacher = responder(() => " Read the digit.\n");
  const stub = configure(stubs.topic, { model, instructions: "Be brief." });
  const out = join(built.folder, "taught.json");
  const { options, report } = await tune(stub, topicCases(60), { budget: 300, teacher, out, onPlan });
  expect([options.instructions, report.score]).toEqual(["Be brief.\n\nRead the digit.", 1]);
  const shown = JSON.parse(lastText(teacher.requests[0])).cases;
  expect(shown[0]).toMatchObject({ given: "tea", expected: expect.stringMatching(/bus|rain/) });
  expect(shown.filter(({ prompt }) => report.cases.some(({ input }) => input === prompt))).toEqual([]);
  const again = await evaluate(tuned(stub, out), topicCases(60));
  expect([again.taught, again.cases.length]).toEqual([shown.length, 60 - shown.length]);
  expect(shown.filter(({ prompt }) => again.cases.some(({ input }) => input === prompt))).toEqual([]);
});

test.each([15, 16, 40, 200].flatMap((count) => [30, 31, 77, 400].map((budget) => [count, budget])))(
  "%i cases stay within a budget of %i",
  async (count, budget) => {
    for (const teacher of [undefined, responder(() => "Try harder.")]) {
      const model = responder(() => "tea");
      const { calls } = await tune(configure(stubs.topic, { model }), topicCases(count), { budget, teacher, onPlan });
      expect(calls).toBe(model.requests.length + (teacher?.requests.length ?? 0));
      expect(calls).toBeLessThanOrEqual(budget);
    }
  },
);

test("replaces no file but a tuning", async () => {
  const options = { budget: 99, out: join(built.folder, "package.json") };
  await expect(tune(configure(stubs.topic, { model: scripted() }), topicCases(20), options)).rejects.toThrow(
    /will not replace it/,
  );
});

test("refuses too few cases or calls", async () => {
  const stub = configure(stubs.topic, { model: scripted() });
  const retyped = topicCases(9).map((one) => ({ ...one, args: [`${one.args[0].toUpperCase()} `] }));
  await expect(tune(stub, [...topicCases(9), ...retyped], { budget: 99 })).rejects.toThrow(/needs 15 .* has 9/);
  await expect(tune(stub, topicCases(20), { budget: 10 })).rejects.toThrow(/budget .* at least 30/);
});

const stored = (name) => JSON.parse(readFileSync(new URL(`../data/evals/${name}`, import.meta.url), "utf8"));

test("a tuning of version 1 opens, unless the stub has changed", () => {
  const tuning = stored("tuning-1.json");
  expect(
    inspect(tuned(stubs.dated, tuning))
      .render("wet", new Date(0))
      .map(({ content }) => content),
  ).toEqual([
    "Weather is rain.",
    "wet day 2026-05-01T00:00:00.000Z",
    '{"value":"rain"}',
    "wet 1970-01-01T00:00:00.000Z",
  ]);
  expect(() => tuned(stubs.order, tuning)).toThrow(/example 1 does not fit order, so tune it again/);
  expect(() => tuned(stubs.dated, { ...tuning, version: 2 })).toThrow(/has version 2/);
});

test("a report of version 1 pairs with a new one", async () => {
  const report = await evaluate(configure(stubs.topic, { model: responder(() => "bus") }), topicCases(2));
  expect(compare(stored("report-1.json"), report)).toMatchObject({ paired: 2, difference: 0 });
});
