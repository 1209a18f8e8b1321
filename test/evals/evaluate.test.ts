import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compile, declaim, ROOT } from "../support/compile.js";
import { evals, lastText, STUBS, testing, topicCases } from "./support.js";

const { configure, ContextLengthError, ProviderError } = declaim;
const { compare, describeComparison, describeReport, evaluate, nearest } = evals;
const { reply, responder, scripted, withModel, withRecording } = testing;
const built = compile(STUBS);
const stubs = await built.load();

const answering = (stub, respond, options = {}) => configure(stub, { model: responder(respond), ...options });
const rightTopic = (request) => ["tea", "bus", "rain"][lastText(request)[5]];
const failure = (status, message = "Failed.") => new ProviderError(message, { provider: "test", status });

describe("the score from a type", () => {
  const [tea, jam] = [
    { name: "tea", count: 1 },
    { name: "jam", count: 2 },
  ];
  test.each([
    ["dates, through their serializer", { on: new Date(5) }, { on: new Date(5) }, 1],
    ["null and absent", { city: null }, {}, 1],
    ["a wrong value", { city: "Oslo" }, { city: "oslo" }, 1 / 2],
    ["a missing value", { city: "Oslo" }, {}, 2 / 3],
    ["an invented value", {}, { city: "Oslo" }, 2 / 3],
    ["sets", { tags: new Set(["a", "b"]) }, { tags: new Set(["c", "a"]) }, 2 / 3],
    ["lists in another order", { items: [tea, jam] }, { items: [jam, tea] }, 1],
    ["items that nearly match", { items: [tea, jam] }, { items: [{ ...jam, count: 3 }, tea] }, 4 / 5],
    ["a repeated item", { items: [tea] }, { items: [tea, tea] }, 6 / 8],
    ["tuples, by position", { span: [1, 2] }, { span: [2, 1] }, 1 / 3],
    ["records, by key", { stock: { a: 1, constructor: 2 } }, { stock: { a: 1, b: 2 } }, 2 / 3],
  ])("%s", async (_, expected, actual, score) => {
    const stub = answering(stubs.order, () => ({ kind: "sale", ...actual }));
    const report = await evaluate(stub, [{ args: ["x"], expected: { kind: "sale", ...expected } }]);
    expect(report.score).toBeCloseTo(score);
  });

  const shapesReport = (expected, actual, options = {}) =>
    evaluate(
      answering(stubs.shapes, () => actual),
      [{ args: ["x"], expected }],
      options,
    );
  const prices = (entries) => ({ prices: new Map(Object.entries(entries)) });

  test.each([
    [
      "a mirrored matrix",
      {
        grid: [
          [1, 2],
          [3, 4],
        ],
      },
      {
        grid: [
          [2, 1],
          [4, 3],
        ],
      },
      0,
    ],
    ["a table upside down", { table: [["a"], ["b"]] }, { table: [["b"], ["a"]] }, 0],
    ["a mirrored table", { table: [["a", "b"]] }, { table: [["b", "a"]] }, 0],
    ["numbers in reverse", { ranking: [1, 2, 3] }, { ranking: [3, 2, 1] }, 1 / 3],
    ["a set of numbers", { ids: new Set([1, 2]) }, { ids: new Set([2, 1]) }, 1],
    ["a map with every value wrong", prices({ a: 1, b: 2 }), prices({ a: 2, b: 1 }), 0],
    ["a map with every key wrong", prices({ a: 1 }), prices({ b: 1 }), 0],
    ["a map in another order", prices({ a: 1, b: 2 }), prices({ b: 2, a: 1 }), 1],
    ["another empty member", { state: { approved: {} } }, { state: { rejected: {} } }, 0],
    ["the same empty member", { state: { approved: {} } }, { state: { approved: {} } }, 1],
    ["another member that holds null", { outcome: { passed: null } }, { outcome: { failed: null } }, 0],
    ["another key of an empty list", { groups: { a: [] } }, { groups: { b: [] } }, 0],
    ["an invented empty row", { table: [] }, { table: [[]] }, 0],
    ["an empty record and none", { groups: {} }, {}, 1],
  ])("%s", async (_, expected, actual, score) => {
    expect(await shapesReport(expected, actual)).toMatchObject({ score: expect.closeTo(score), reordered: 0 });
  });

  test("another order of strings is counted, and scored with ordered", async () => {
    const ids = new Set([1, 2]);
    const run = (options) =>
      shapesReport({ names: ["a", "b"], ids }, { names: ["b", "a"], ids: new Set([2, 1]) }, options);
    expect(describeReport(await run())).toMatch(/: 1\.00 .*\n1 case differed only in the order/);
    expect(await run({ ordered: true })).toMatchObject({ score: 0.5, reordered: 0 });
    expect(await run({ ordered: ["names"] })).toMatchObject({ score: 0.5, reordered: 0 });
    expect(await run({ ordered: ["rows"] })).toMatchObject({ score: 1, reordered: 1 });
  });

  test("ignore leaves a field out, and is no gain against a report without it", async () => {
    const run = (options) =>
      shapesReport({ rows: [{ name: "a", reason: "x" }] }, { rows: [{ name: "a", reason: "y" }] }, options);
    const report = await run({ ignore: ["$.rows[*].reason"] });
    expect([report.score, Object.keys(report.fields)]).toEqual([1, ["rows[].name"]]);
    expect(compare(await run(), report)).toMatchObject({ difference: 0, fields: [] });
    await expect(run({ ignore: ["reason"] })).rejects.toThrow(/ignore names "reason", which is no field/);
    await expect(run({ ignore: "rows" })).rejects.toThrow(/takes a list of fields/);
    await expect(run({ ignore: ["$"] })).rejects.toThrow(/leaves nothing/);
  });

  test("the answers in a release's report are scored by today's rules", async () => {
    const baseline = JSON.parse(readFileSync(new URL("../data/evals/report-1-shapes.json", import.meta.url), "utf8"));
    const expected = { ranking: [1, 2], ...prices({ a: 1 }) };
    const same = await shapesReport(expected, { ranking: [2, 1], ...prices({ a: 2 }) });
    expect([baseline.score, same.score]).toEqual([0.75, 0]);
    expect(compare(baseline, same)).toMatchObject({ paired: 1, difference: 0, regressions: [] });
    expect(compare(baseline, await shapesReport(expected, expected)).difference).toBe(1);
  });

  test("a failed case is shown by its arguments and its source", async () => {
    const cases = [{ args: ["The tap", { page: 2 }], expected: true, source: "a.csv:7" }];
    const report = await evaluate(
      answering(stubs.wordy, () => false),
      cases,
    );
    expect(describeReport(report)).toContain('0.00 a.csv:7: The tap | {"page":2}');
  });

  test("the report has fields, confusions and differences, and survives JSON", async () => {
    const model = scripted({ kind: "sale", city: "Rome", items: [{ ...tea, count: 2 }] }, { kind: "sale" });
    const cases = [
      { id: "first", args: ["x"], expected: { kind: "sale", items: [tea] } },
      { args: ["y"], expected: { kind: "refund" } },
    ];
    const report = await withModel(model, () => evaluate(stubs.order, cases, { concurrency: 1 }));
    expect(JSON.parse(JSON.stringify(report))).toStrictEqual(report);
    expect(Object.keys(report.fields)).toEqual(["kind", "items[].name", "items[].count", "city"]);
    expect(report.fields.kind.confusion).toContainEqual({ expected: "refund", actual: "sale", count: 1 });
    expect(report.cases[0].runs[0].differences).toEqual([
      { path: "items[0].count", expected: 1, actual: 2 },
      { path: "city", actual: "Rome" },
    ]);
    expect(describeReport(report)).toMatch(/refund +· +1\n[\s\S]*first: x\n.*\n +city: expected nothing, got "Rome"/);
  });

  test("text, streams and choices are scored too", async () => {
    const score = async (stub, answer, args, expected) =>
      (
        await evaluate(
          answering(stub, () => answer),
          [{ args, expected }],
        )
      ).score;
    expect(await score(stubs.say, "Hello\n", ["x"], "Hello")).toBe(1);
    expect(await score(stubs.numbers, [1, 3], ["x"], [1, 2])).toBe(0.5);
    expect(await score(stubs.pick, "a", ["x", ["a", "b"]], "b")).toBe(0);
  });
});

test("a judge may be a stub, and its score must be in range", async () => {
  const [stub, cases] = [answering(stubs.say, () => "Hi"), [{ args: ["x"], expected: "Hello" }]];
  const score = answering(stubs.judge, (request) => lastText(request) === "Is Hi the same as Hello?");
  expect((await evaluate(stub, cases, { score })).score).toBe(1);
  await expect(evaluate(stub, cases, { score: () => 7 })).rejects.toThrow(/score gave 7 .* from 0 to 1/);
});

test("an invalid reply scores zero, and an outage has no score", async () => {
  const model = scripted("tea", reply("?"), failure(503), failure(400, "The prompt is too long."));
  const report = await evaluate(configure(stubs.topic, { model, retries: 0 }), topicCases(4), { concurrency: 1 });
  expect(report.cases.map(({ score }) => score)).toEqual([1, 0, null, 0]);
  expect(report).toMatchObject({ score: 1 / 3, invalid: 2, outages: 1 });
});

test("a 429 is sent again, and only requests that reach the model wait for their turn", async () => {
  const cache = join(built.folder, "paced.json");
  const stub = configure(stubs.topic, { model: scripted(failure(429), "tea", "bus") });
  expect(await evaluate(stub, topicCases(2), { cache, concurrency: 1 })).toMatchObject({ score: 1, outages: 0 });
  // At this rate, a second turn would come after the test's time limit.
  expect((await evaluate(stub, topicCases(2), { cache, perMinute: 0.01 })).score).toBe(1);
  const model = responder(rightTopic);
  const controller = new AbortController();
  const options = { perMinute: 0.01, signal: controller.signal, onProgress: () => controller.abort() };
  await expect(evaluate(configure(stubs.topic, { model }), topicCases(3), options)).rejects.toThrow("aborted");
  expect(model.requests).toHaveLength(1);
});

test("a prompt that is too long scores zero, also the judge's", async () => {
  const tooLong = () => new ContextLengthError("Too long.", { provider: "test" });
  expect(await evaluate(answering(stubs.topic, tooLong), topicCases(12))).toMatchObject({ score: 0, invalid: 12 });
  const score = answering(stubs.judge, tooLong);
  const judged = await evaluate(answering(stubs.topic, rightTopic), topicCases(2), { score });
  expect(judged).toMatchObject({ score: 0, invalid: 2, outages: 0 });
});

test("many outages count against the score, and leave no verdict", async () => {
  const run = (answered) => {
    const respond = (request) => (Number(lastText(request).slice(11)) < answered ? rightTopic(request) : failure(500));
    return evaluate(answering(stubs.topic, respond), topicCases(100));
  };
  const [whole, most, few] = [await run(100), await run(90), await run(3)];
  expect(most).toMatchObject({ score: 1, isIncomplete: false, outages: 10 });
  expect(few).toMatchObject({ score: 0.03, isIncomplete: true, interval: [expect.closeTo(0, 1), 1] });
  expect(few.fields.value.recall).toBe(0.03);
  expect(describeReport(few)).toMatch(/on 3 of 100 cases.*\nToo few calls were scored: 3 of 100/);
  expect(compare(whole, most).verdict).toBe("unclear");
  expect(describeComparison(compare(whole, few))).toMatch(/^No verdict. Too few calls/);
  expect(describeComparison(compare(few, whole))).toMatch(/^No verdict. Only 3 of 100/);
  expect(describeReport({ ...whole, score: 0.999 })).toMatch(/^topic: 0\.99/);
});

test.each([
  [90, { score: 0.9, isIncomplete: false, invalid: 10 }],
  [5, { score: 0.05, isIncomplete: true, outages: 95 }],
  [0, { score: 0, isIncomplete: true, outages: 100 }],
])("a provider that rejects every request after the first %i gives %j", async (answered, expected) => {
  const respond = (request) => (Number(lastText(request).slice(11)) < answered ? rightTopic(request) : failure(400));
  expect(await evaluate(answering(stubs.topic, respond), topicCases(100))).toMatchObject(expected);
});

test.each([
  [401, 1],
  [503, 10],
])("status %i for every call stops the run", async (status, requests) => {
  const model = responder(() => failure(status));
  await expect(evaluate(configure(stubs.topic, { model }), topicCases(50), { concurrency: 1 })).rejects.toMatchObject({
    status,
  });
  expect(model.requests).toHaveLength(requests);
});

test("a signal ends the run", async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await expect(evaluate(answering(stubs.topic, rightTopic), topicCases(50), options)).rejects.toThrow(/aborted/);
});

test.each([
  [[], /one case or more/],
  [[{ args: "x", expected: "tea" }], /Case 1 .* must be \{ args, expected \}/],
  [[...topicCases(1), { args: ["x"], expected: "milk" }], /Case 2 [\s\S]*milk/],
  [topicCases(2).map((one) => ({ ...one, id: "a" })), /Case 2 \("a"\).*earlier case has that id/],
])("bad cases are refused before any call: %j", async (cases, reason) => {
  await expect(evaluate(configure(stubs.topic, { model: scripted() }), cases)).rejects.toThrow(reason);
});

test.each([
  ["a list", structuredClone(topicCases(6)), 5],
  ["nearest", nearest(topicCases(6), 2), 2],
  ["a function", async () => topicCases(6), 5],
])("a case is never its own example, from %s", async (_, examples, count) => {
  const model = responder(rightTopic);
  await evaluate(configure(stubs.topic, { model, examples }), topicCases(6));
  expect(model.requests).toHaveLength(6);
  for (const request of model.requests) {
    expect(request.messages).toHaveLength(2 * count + 1);
    expect(request.messages.filter(({ content }) => content === lastText(request))).toHaveLength(1);
  }
});

test("nor is one that is typed another way, or written in the stub's comment", async () => {
  const model = responder(() => "tea");
  const texts = ["About0  CASE0 ", "about0 case0.", "“ａbout0 ca\u200bse0”", "about0 case-0", "about0 case0.5"];
  const examples = texts.map((text) => ({ args: [text], expected: "tea" }));
  await evaluate(configure(stubs.primed, { model, examples }), topicCases(1));
  const asked = model.requests[0].messages.filter(({ role }) => role === "user").map(({ content }) => content);
  expect(asked).toEqual(["about0 case-0", "about0 case0.5", "about0 case0"]);
});

test("letter case is ignored also where a capital has another spelling", async () => {
  const cases = ["Straße ılık izin", "STRASSE ILIK İZİN"].map((text) => ({ args: [text], expected: "tea" }));
  const report = await evaluate(
    answering(stubs.topic, () => "tea"),
    cases,
  );
  expect(report.cases[1].sameAs).toBe(report.cases[0].id);
});

test("cases that repeat one another count as one", async () => {
  const cases = Array.from({ length: 9 }, (_, at) => ({ args: [`Tea${" ".repeat(at)}`], expected: "tea" }));
  cases.push({ args: ["TEA"], expected: "bus" });
  const run = (answer) =>
    evaluate(
      answering(stubs.topic, () => answer),
      cases,
    );
  expect((await run("tea")).score).toBe(0.5);
  expect(compare(await run("rain"), await run("tea"))).toMatchObject({ verdict: "unclear", paired: 2 });
});

test("the cache resumes a run, keeps each repeat, and replays with no model", async () => {
  const cache = join(built.folder, "replies.json");
  const model = scripted("tea", "bus", failure(401), "bus", "bus");
  const options = { cache, repeats: 2, concurrency: 1 };
  const run = (more) => evaluate(configure(stubs.topic, { model }), topicCases(2), { ...options, ...more });
  await expect(run()).rejects.toThrow("Failed.");
  const seen = [];
  const report = await run({ onProgress: (progress) => seen.push(progress) });
  expect(report.cases.map(({ score }) => score)).toEqual([0.5, 1]);
  expect(seen.at(-1)).toMatchObject({ done: 4, total: 4, reused: 2 });
  expect((await evaluate(stubs.topic, topicCases(2), { ...options, replay: true })).cases).toEqual(report.cases);
  expect((await withRecording(cache, () => evaluate(stubs.topic, topicCases(2), { repeats: 2 }))).score).toBe(0.75);
  await expect(evaluate(stubs.topic, topicCases(3), { ...options, replay: true })).rejects.toThrow(testing.ReplayError);
});

describe("compare", () => {
  const run = (wrong, cases = topicCases(30), options = {}) => {
    const respond = (request) => (Number(lastText(request).slice(11)) < wrong ? reply("?") : rightTopic(request));
    return evaluate(answering(stubs.topic, respond, { retries: 0 }), cases, options);
  };

  test("pairs cases in any order, and names the fields", async () => {
    const [good, bad] = [await run(0), await run(9, topicCases(32).reverse())];
    expect(compare(good, bad)).toMatchObject({ verdict: "worse", difference: -0.3, paired: 30, unpaired: 2 });
    expect(compare(good, bad).fields).toEqual([
      { name: "value", before: 1, after: expect.closeTo(0.82, 2), isWorse: true },
    ]);
    expect(compare(bad, good).verdict).toBe("better");
  });

  test("repeats of a few cases are not more cases", async () => {
    const many = (wrong) => run(wrong, topicCases(30), { repeats: 10 });
    expect(compare(await many(0), await many(2))).toMatchObject({
      verdict: "unclear",
      interval: compare(await run(0), await run(2)).interval,
    });
  });

  test("a clear drop in one field is worse, whatever another gains", async () => {
    const cases = topicCases(20).map(({ args }) => ({ args, expected: { kind: "sale", city: "Oslo" } }));
    const withWrong = (wrong, count = 10, options = {}) => {
      const respond = (request) => ({ kind: "sale", city: "Oslo", ...(lastText(request).slice(11) < count && wrong) });
      return evaluate(answering(stubs.order, respond), cases, options);
    };
    const comparison = compare(await withWrong({ city: "Rome" }), await withWrong({ kind: "refund" }));
    expect(comparison).toMatchObject({ verdict: "worse", difference: 0 });
    expect(describeComparison(comparison)).toMatch(/clear drop in kind\.\n {2}kind: 1.00 to 0.50/);
    const slight = compare(await withWrong({ city: "Rome" }, 2), await withWrong({ kind: "refund" }, 2));
    expect([slight.verdict, slight.regressions.length]).toEqual(["unclear", 2]);
    // A score function may accept other words, but cannot hide wrong choices.
    const judged = (wrong) => withWrong(wrong, 10, { score: () => 1 });
    const verdictOn = async (wrong) => compare(await judged({}), await judged(wrong)).verdict;
    expect([await verdictOn({ city: "OSLO" }), await verdictOn({ kind: "refund" })]).toEqual(["unclear", "worse"]);
  });

  test("gives no verdict on edited cases, another stub or another score", async () => {
    const stub = answering(stubs.topic, () => "tea");
    const cases = topicCases(30).map((one, at) => ({ ...one, id: `${at}` }));
    const before = await evaluate(stub, cases);
    const relabelled = cases.map((one, at) => (at < 15 ? { ...one, expected: "tea" } : one));
    const reworded = cases.map((one) => ({ ...one, args: [`${one.id}`] }));
    const reasonFor = async (after) => describeComparison(compare(before, await after));
    expect(await reasonFor(evaluate(stub, relabelled))).toMatch(/^No verdict. .*labels.* edited in 10 /);
    expect(await reasonFor(evaluate(stub, reworded))).toMatch(/^No verdict. .*edited in 30 /);
    expect(await reasonFor(evaluate(stub, cases, { score: () => 1 }))).toMatch(/^No verdict. .*function score/);
    const other = evaluate(answering(stubs.primed, rightTopic), cases);
    expect(await reasonFor(other)).toMatch(/^No verdict. .*different stubs, topic and primed/);
    // The other cases still show a real change, also under other ids.
    const fixed = topicCases(30).with(0, { ...cases[0], expected: "bus" });
    expect(await reasonFor(run(0, fixed))).toMatch(/^Better.* on 29 cases\nLeft out: 1 case whose label/);
  });

  test("the command's stricter gates", async () => {
    const { checkGate } = createRequire(import.meta.url)(join(ROOT, "dist/transformer/cli/eval/gate.js"));
    const [good, slipped] = [await run(0, topicCases(100)), await run(4, topicCases(100))];
    const respond = (request) => (lastText(request).endsWith("case50") ? failure(500) : rightTopic(request));
    const oneOutage = await evaluate(answering(stubs.topic, respond), topicCases(100));
    const codeOf = (report, flags) =>
      Math.max(...checkGate([report], [good], { regressions: true, ...flags }).map(({ code }) => code));
    const min = (least, field = "value") => ({ min: [{ field, least }] });
    const gates = [{}, { regressions: false }, min(0.98), min(1), min(0.5, "valeu")];
    expect(gates.map((flags) => codeOf(good, flags))).toEqual([0, 0, 0, 0, 2]);
    expect(gates.map((flags) => codeOf(slipped, flags))).toEqual([0, 1, 1, 1, 2]);
    // Their F1 is 0.979, but only 96 answers had the right value.
    expect([codeOf(slipped, min(0.96)), codeOf(slipped, min(0.97))]).toEqual([0, 1]);
    expect(gates.map((flags) => codeOf(oneOutage, flags))).toEqual([0, 2, 0, 2, 2]);
  });

  test("refuses reports that it cannot pair or read", async () => {
    const [first, second] = [await run(0, topicCases(1)), await run(0, topicCases(2).slice(1))];
    expect(() => compare(first, second)).toThrow(/no scored case in common/);
    expect(() => compare({ ...first, version: 2 }, first)).toThrow(/has version 2/);
  });
});
