import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { evals, lastText, testing } from "../evals/support.js";
import { compile, declaim, ROOT } from "../support/compile.js";
import { confidence, range, sentence, TOPICS, topicCases, topicOf } from "./fixture.js";

const { folder, errors, load } = compile({
  "main.ts": `import { type LearnedFile } from "declaim/confidence";
    import type { Quote } from "declaim";
    import file from "./learned-1.json" with { type: "json" };
    export const stored: LearnedFile = file;
    /** @prompt {text} */
    export declare function topic(text: string): Promise<"tea" | "bus" | "rain">;
    /** @prompt Tell me its topic: {text} */
    export declare function reworded(text: string): Promise<"tea" | "bus" | "rain">;
    export const rules = { text: "Be fair.\\n" };
    /** @prompt {rules.text} {text} */
    export declare function ruled(text: string): Promise<"tea" | "bus" | "rain">;
    /** @prompt {text} */
    export declare function explained(text: string): Promise<Explained>;
    /** Snow counts as rain. */
    type Explained = "tea" | "bus" | "rain";
    /** @prompt {text} */
    export declare function reordered(text: string): Promise<"rain" | "bus" | "tea">;
    /** @prompt {text} {order} */
    export declare function trip(text: string, order: { isPaid: boolean; total: number }):
      Promise<{ topic: "tea" | "bus" | "rain"; flags: ("paid" | "large")[]; to?: string & Quote<"text"> }>;`,
  "learned-1.json": readFileSync(join(ROOT, "test/data/evals/learned-1.json"), "utf8"),
});
const { topic, reworded, rules, ruled, explained, reordered, trip, stored } = await load();
const { learn, describeReport } = evals;
const { learned, cascade } = confidence;
const { configure, run, ProviderError, SetupError } = declaim;

const options = { maxError: 0.1 };
const cases = topicCases(210);
const result = await learn(topic, cases, options);
const heldOut = ({ report }) => report.cases.map(({ input }) => input);

describe("the promise", () => {
  test("covers inputs like the cases, which need no model", async () => {
    expect(result.report).toMatchObject({ score: 1, cases: { length: 70 } });
    expect(result.sureShare).toBeGreaterThan(0.9);
    expect(result.summary).toMatch(
      /^Learned topic from 140 cases\.\nScore: 1\.00 .*\nSure: .*\n.* at most 10% .* wrong/,
    );
    const { value, requests } = await run(learned(topic, result.learned), "where is the driver by the door today");
    expect(value).toMatchObject({ value: "bus", isSure: true });
    expect(requests).toEqual([]);
  });

  test.each([
    "return of the kettle swallows",
    "qzx vrm",
    "",
    "wo ist der Regenschirm",
    "傘はどこですか",
    "where is the",
    "today",
  ])("does not cover %j, which a cascade passes on", async (text) => {
    const small = learned(topic, result.learned);
    expect(await small(text)).toMatchObject({ isSure: false, confidence: 0, fields: { $: 0 } });
    const both = cascade(small, configure(topic, { model: testing.scripted("rain") }));
    expect(await run(both, text)).toMatchObject({ value: "rain", answeredBy: 1 });
  });

  test("with too few cases, it trains on all, and scores a model that did not see the scored ones", async () => {
    // Each case has a word of its own and a label by chance, so only a model that saw it can know it.
    const word = (at) => ((at + 7) ** 5 % 9973).toString(36).repeat(2);
    const random = range(60, (at) => ({ args: [word(at)], expected: TOPICS[at % 3] }));
    const few = await learn(topic, random);
    expect(few.report.score).toBeLessThan(0.8);
    expect(few.sureShare).toBe(0);
    expect(few.summary).toMatch(/from 60 cases.*Nothing is sure.* about [\d,]+ more cases/s);
    const small = learned(topic, few.learned);
    for (const { args, expected } of random)
      expect(await small(...args)).toMatchObject({ value: expected, isSure: false });
  });

  test("as many more cases as it asks for are enough", async () => {
    const { summary } = await learn(topic, cases.slice(0, 60), options);
    const more = Number(/about (\d+) more/.exec(summary)[1]);
    expect((await learn(topic, cases.slice(0, 60 + more), options)).sureShare).toBeGreaterThan(0);
  });

  test("15% of many cases are held out", async () => {
    const many = range(1000, (at) => ({ args: [`${sentence(at)} ${at}`], expected: TOPICS[at % 3] }));
    expect((await learn(topic, many, options)).report.cases).toHaveLength(150);
  });

  test("copies stay on one side, and count once", async () => {
    const copies = cases.map(({ args, expected }) => ({ args: [` ${args[0].toUpperCase()}!`], expected }));
    const { report, learned: file, summary } = await learn(topic, [...cases, ...copies], options);
    expect(report.cases.filter(({ sameAs }) => sameAs)).toHaveLength(70);
    expect(summary).toContain("from 280 cases");
    expect(file.calibration.cases).toBe(70);
  });

  test("cases that are only for training are never held out, and never give a held-out case away", async () => {
    const picked = range(40, (at) => ({ args: [`the samovar ${at}`], expected: "tea" }));
    const withPicked = await learn(topic, cases, { ...options, trainOnly: [...picked, ...cases] });
    expect(heldOut(withPicked)).toEqual(heldOut(result));
    expect(withPicked.summary).toContain(`from ${2 * 140 + 40} cases`);
    expect((await learned(topic, withPicked.learned)("samovar")).value).toBe("tea");
  });
});

describe("the file", () => {
  test("is the same for the same cases in any order", async () => {
    const [first, second] = ["a", "b"].map((name) => join(folder, "made", `${name}.json`));
    const conflicting = [...cases, { args: cases[0].args, expected: "rain" }];
    const { learned: file } = await learn(topic, conflicting, { ...options, out: first });
    await learn(topic, conflicting.toReversed(), { ...options, out: second });
    expect(readFileSync(second, "utf8")).toBe(readFileSync(first, "utf8"));
    expect(JSON.parse(readFileSync(first, "utf8"))).toEqual(file);
    expect(existsSync(`${first}.journal`)).toBe(false);
  });

  test("of version 1 has the type LearnedFile when it is imported, and gives its answers", async () => {
    expect(errors).toEqual([]);
    const args = ["I lost my umbrella at noon to New York", { isPaid: true, total: 310 }];
    const value = { topic: "rain", flags: ["paid"], to: "New York" };
    expect(await learned(trip, stored)(...args)).toMatchObject({ value, isSure: true });
    // The promise is of this score, so no release may change it.
    const raw = await learned(trip, { ...stored, calibration: { ...stored.calibration, curve: [] } })(...args);
    expect(raw.fields.$).toBeCloseTo(0.9972788, 6);
  });

  test.each([
    [{ version: 2 }, "it has version 2"],
    [{ format: "declaim-tuning" }, 'its "format" is not'],
    [{ models: {} }, "damaged"],
    [{ calibration: undefined }, "damaged"],
    [{ parts: null }, "damaged"],
    [{ checksum: undefined }, "damaged"],
    [{ parts: { ...result.learned.parts, labels: ["tea", "rain", "bus"] } }, "damaged"],
    [{ calibration: { ...result.learned.calibration, cut: 0 } }, "damaged"],
  ])("is refused with change %#", async (change, message) => {
    const call = learned(topic, { ...result.learned, ...change })("kettle");
    await expect(call).rejects.toThrow(message);
    await expect(call).rejects.toBeInstanceOf(SetupError);
  });

  test("may have its keys sorted, but must be parsed", async () => {
    const text = JSON.stringify(result.learned, (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value,
    );
    expect((await learned(topic, JSON.parse(text))(sentence(0))).isSure).toBe(true);
    await expect(learned(topic, text)(sentence(0))).rejects.toThrow("not parsed JSON");
  });

  test("replaces no other file", async () => {
    const out = join(folder, "cases.json");
    writeFileSync(out, "[1]");
    await expect(learn(topic, cases, { out })).rejects.toThrow("is not a file from learn");
  });

  test("needs the embed that it was made with", async () => {
    const embedBy = (shift) => (texts) =>
      texts.map((text) => range(5, (at) => Number((TOPICS.indexOf(topicOf(text)) + 1 + shift) % 5 === at)));
    const { learned: file } = await learn(topic, cases.slice(0, 30), { embed: embedBy(0) });
    expect(file.usesEmbed).toBe(true);
    expect((await learned(topic, file, { embed: embedBy(0) })(sentence(31))).value).toBe("bus");
    await expect(learned(topic, file)("kettle")).rejects.toThrow("was learned with embed");
    await expect(learned(topic, file, { embed: embedBy(1) })("kettle")).rejects.toThrow("Use the same model");
  });
});

describe("cases with no answer", () => {
  const texts = cases.map(({ args }) => ({ args }));
  const teacher = (fails = () => false) => {
    const model = testing.responder((request) =>
      fails(lastText(request))
        ? new ProviderError("Down.", { provider: "test", status: 400 })
        : topicOf(lastText(request)),
    );
    return { model, stub: configure(topic, { model }) };
  };

  test("are labelled once each, after the count is told, and the result is of agreement", async () => {
    const { model, stub } = teacher();
    const events = [];
    const onPlan = ({ calls }) => events.push(`${calls} planned, ${model.requests.length} made`);
    const onProgress = ({ done, total }) => events.push(`${done} of ${total}`);
    const made = await learn(stub, [...cases.slice(0, 10), ...texts, ...texts], { ...options, onPlan, onProgress });
    expect([events[0], events.at(-1), model.requests.length]).toEqual(["200 planned, 0 made", "200 of 200", 200]);
    for (const text of [made.summary, describeReport(made.report)]) {
      expect(text).toMatch(/agreement with the model/i);
      expect(text).not.toMatch(/accura|wrong|right/i);
    }
    expect((await learned(topic, made.learned)(sentence(0))).isSure).toBe(true);
    await expect(learned(reworded, made.learned)(sentence(0))).rejects.toThrow("another prompt labelled its cases");
    expect((await learned(reworded, result.learned)(sentence(0))).isSure).toBe(true);
  });

  test("their prompt includes its values and the type's doc comments, but no order or line ends", async () => {
    const labelledBy = async (stub) =>
      (await learn(configure(stub, { model: teacher().model }), texts.slice(0, 9), { onPlan() {} })).learned;
    const [plain, withRules] = [await labelledBy(topic), await labelledBy(ruled)];
    expect((await learned(reordered, plain)(sentence(0))).value).toBe("tea");
    await expect(learned(explained, plain)(sentence(0))).rejects.toThrow("another prompt");
    rules.text = "Be fair.\r\n";
    expect((await learned(ruled, withRules)(sentence(0))).value).toBe("tea");
    rules.text = "All is rain.";
    await expect(learned(ruled, withRules)(sentence(0))).rejects.toThrow("another prompt");
  });

  test("are not labelled by a learned stub", async () => {
    const small = learned(topic, result.learned);
    for (const stub of [small, cascade(small, teacher().stub)])
      await expect(learn(stub, texts)).rejects.toThrow("Learn the plain stub");
  });

  test("a run that was stopped goes on from its journal", async () => {
    const [{ model, stub }, stop, out] = [teacher(), new AbortController(), join(folder, "resumed.json")];
    const told = vi.spyOn(console, "error").mockImplementation(() => {});
    const onProgress = ({ done }) => done === 100 && stop.abort();
    await expect(learn(stub, texts, { out, onProgress, signal: stop.signal, concurrency: 1 })).rejects.toThrow(
      /abort/i,
    );
    expect(told.mock.calls[0][0]).toContain("up to 210 calls");
    expect(existsSync(out)).toBe(false);
    await learn(stub, texts, { out });
    told.mockRestore();
    expect(model.requests.length).toBeLessThanOrEqual(211);
    expect(existsSync(out)).toBe(true);
  });

  test("a few failed calls are left out, and many stop it", async () => {
    const onPlan = () => {};
    const few = await learn(teacher((text) => text === sentence(50)).stub, texts, { onPlan });
    expect(few.summary).toContain("from 209 cases.\nLeft out: 1 input whose call failed.");
    const many = learn(teacher((text) => text.includes("after work")).stub, texts, { onPlan });
    await expect(many).rejects.toThrow(/Nothing was learned, as 30 of 210 calls failed.*Down/s);
  });

  test.each([[{ maxError: 5 }], [{ embed: "model" }], [{ embed: () => [] }], [{ trainOnly: {} }]])(
    "cost nothing with the option %j",
    async (wrong) => {
      const { model, stub } = teacher();
      await expect(learn(stub, texts, wrong)).rejects.toBeInstanceOf(SetupError);
      expect(model.requests).toEqual([]);
    },
  );
});
