import { createRequire } from "node:module";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { declaim, load, providers, ROOT } from "../support/compile.js";
import { temporaryFolder } from "../support/dataframe-example.js";
import { collect, testing } from "../testing/fixture.js";
import { deferred, failure, serve } from "./support.js";

const entry = (name: string) => createRequire(import.meta.url)(join(ROOT, `dist/src/entries/${name}.js`));
const { costOf, dollarBudget } = entry("cost");
const { Chat, configure, fallback, ProviderError, run, setDefaults, tokenBudget, withOptions } = declaim;
const { reply, responder, scripted, withRecording } = testing;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let app: any;
beforeAll(async () => {
  app = await load(`
    import type { TextStream } from "declaim";
    /** @prompt Say {what}. */
    export declare function say(what: string): Promise<string>;
    /** @prompt Ask.
     * @tools say */
    export declare function outer(): Promise<string>;
    /** @prompt Is {text} polite? */
    export declare function judge(text: string): Promise<boolean>;
    /** @prompt Greet.
     * @check judge */
    export declare function greet(): Promise<string>;
    /** @prompt Tell. */
    export declare function story(): TextStream;`);
});

const TOKENS = { inputTokens: 10, outputTokens: 5 };
const NOTHING = { inputTokens: 0, outputTokens: 0 };
const says = (text, usage = TOKENS, more = {}) => reply({ text, usage, ...more });
const callsSay = reply({ calls: [{ name: "say", args: { what: "x" } }], usage: TOKENS });

/** A budget that keeps what it is asked and told. `limitFor` gets the request's number. */
function watched(limitFor: (number: number) => number | undefined = () => undefined) {
  const [asked, settled] = [[], []] as [object[], object[]];
  const reserve = (request) => ({
    maxTokens: limitFor(asked.push(request)),
    settle: (usage) => void settled.push(usage),
  });
  return { asked, settled, reserve };
}

/** Writes up to 100 tokens, and counts how many requests are open at once. */
function wordy() {
  const load = { open: 0, most: 0 };
  const model = responder(async ({ maxTokens }) => {
    load.most = Math.max(load.most, ++load.open);
    await setImmediate();
    load.open--;
    const usage = { inputTokens: 6, outputTokens: Math.min(maxTokens, 100) };
    return says("ok", usage, { stop: maxTokens < 100 ? "truncated" : "complete" });
  });
  return { model, load };
}

describe("tokenBudget", () => {
  test("ten calls at once with no maxTokens share it, and are all answered", async () => {
    const [{ model, load }, budget] = [wordy(), tokenBudget(5000)];
    const say = configure(app.say, { model, budget });
    expect(await Promise.all(Array.from({ length: 10 }, () => say("x")))).toEqual(Array(10).fill("ok"));
    expect([model.requests[0].maxTokens, load.most, budget.spent]).toEqual([1250, 3, 1060]);
    await say("x");
    expect(model.requests.at(-1).maxTokens).toBe(5000 - 1060 - 6);
  });

  test("calls share a small one inside a large one too", async () => {
    const { model, load } = wordy();
    const say = configure(app.say, { model, budget: tokenBudget(5000) });
    await withOptions({ budget: tokenBudget(1e6) }, () => Promise.all([say("x"), say("x")]));
    expect([model.requests.map(({ maxTokens }) => maxTokens), load.most]).toEqual([[2494, 2494], 2]);
  });

  test.each([
    "max_tokens is too large: 16384. This model supports at most 4096 completion tokens.",
    "This model's maximum context length is 4200 tokens. However, you requested 16390 (6 in the messages, 16384 in the completion).",
  ])("a limit that only the budget asked for is lowered if the model refuses it: %s", async (message) => {
    const limits = [];
    const fetch = async (_, { body }) => {
      limits.push(JSON.parse(body).max_tokens);
      if (limits.at(-1) > 4096) return Response.json({ error: { message } }, { status: 400 });
      const choices = [{ message: { content: "ok" }, finish_reason: "stop" }];
      return Response.json({ choices, usage: { prompt_tokens: 10, completion_tokens: 5 } });
    };
    const model = providers.compatible("m", { baseURL: "http://127.0.0.1/v1", apiKey: "dummy", fetch });
    const budget = tokenBudget(1e6);
    expect([await configure(app.say, { model, budget })("x"), budget.spent]).toEqual(["ok", 15]);
    await failure(configure(app.say, { model, budget, maxTokens: 9000 })("x"));
    expect(limits).toEqual([16_384, 8192, 4096, 9000]);
  });

  test.each([undefined, 200])(
    "200 calls at once with maxTokens %s stay within it, and use it up",
    async (maxTokens) => {
      const [{ model, load }, budget] = [wordy(), tokenBudget(5000)];
      const say = configure(app.say, { model, budget, maxTokens });
      const results = await Promise.all(Array.from({ length: 200 }, () => say("x").catch(({ name }) => name)));
      expect(results).toEqual([...Array(47).fill("ok"), ...Array(153).fill("BudgetError")]);
      expect([model.requests.length, budget.spent, load.most]).toEqual([47, 4982, maxTokens ? 24 : 3]);
    },
  );

  test("a large budget sends a limit that models accept", async () => {
    const { model } = wordy();
    for (const name of ["gpt-4o", "claude-3-5-haiku-latest"])
      await configure(app.say, { model: { ...model, name }, budget: tokenBudget(1e9) })("x");
    expect(model.requests.map(({ maxTokens }) => maxTokens)).toEqual([16_384, 8192]);
  });

  test("a reply that its limit cuts off is a BudgetError, and is counted; the call's own limit is not", async () => {
    const [{ model }, budget] = [wordy(), tokenBudget(56)];
    const error = await failure(configure(app.say, { model, budget })("x"));
    expect([error.name, error.usage, budget.spent]).toEqual(["BudgetError", { inputTokens: 6, outputTokens: 50 }, 56]);
    const own = configure(app.say, { model, budget: tokenBudget(1000), maxTokens: 50 });
    expect((await failure(own("x"))).name).toBe("TruncatedError");
  });

  test("a spent one refuses a chat's next message before it is sent", async () => {
    const model = scripted(says("Hello", { inputTokens: 10, outputTokens: 90 }));
    const chat = await new Chat({ model, budget: tokenBudget(100) })
      .addMessages({ role: "user", content: "Hi" })
      .submit();
    const error = await failure(chat.addMessages({ role: "user", content: "More" }).submit());
    expect([error.name, model.requests.length]).toEqual(["BudgetError", 1]);
    expect(error.message).toContain("100 tokens of 100 tokens is spent");
  });

  test("two that are nested in opposite orders don't wait for each other", async () => {
    const [{ model }, a, b] = [wordy(), tokenBudget(1000), tokenBudget(1000)];
    const within = (outer, budget) => withOptions({ budget: outer }, () => configure(app.say, { model, budget })("x"));
    await Promise.all([within(a, b), within(b, a), within(a, a)]);
    expect([a.spent, b.spent]).toEqual([318, 212]);
  });

  test("an abort frees a waiting request, and an open one whose model ignores it", async () => {
    const [budget, open, waiting] = [tokenBudget(1000), new AbortController(), new AbortController()];
    const stuck = responder(() => new Promise(() => {}));
    const [first, second] = [open, waiting].map(({ signal }) =>
      failure(configure(app.say, { model: stuck, budget, signal })("x")),
    );
    const third = configure(app.say, { model: scripted(says("ok")), budget })("x");
    await setImmediate();
    waiting.abort();
    expect((await second).usage).toEqual(NOTHING);
    open.abort();
    expect((await first).usage).toEqual({ inputTokens: 6, outputTokens: 0, isEstimate: true });
    expect([await third, stuck.requests.length, budget.spent]).toEqual(["ok", 1, 21]);
  });

  test("a server that reports no usage is not free", async () => {
    const budget = tokenBudget(1000);
    await configure(app.say, { model: scripted("x".repeat(400)), budget })("x");
    expect(budget.spent).toBe(106);
  });

  test.each([Number.NaN, -1, "5", undefined])("%s is no amount", (amount) => {
    expect(() => tokenBudget(amount)).toThrow("A budget must be a number");
  });
});

describe("the option budget", () => {
  test("those of all scopes get the requests of nested stubs, and so does run", async () => {
    const [byDefault, scoped, own] = [watched(), watched(), watched()];
    const model = scripted(callsSay, says("inner"), says("outer"));
    setDefaults({ budget: byDefault });
    const result = await withOptions({ budget: scoped }, () =>
      run(configure(app.outer, { model, budget: own })),
    ).finally(() => setDefaults({ budget: undefined }));
    expect(result.requests).toEqual(Array(3).fill({ provider: "scripted", model: "scripted", usage: TOKENS }));
    await configure(app.say, { model: scripted("a") })("x");
    for (const { settled } of [byDefault, scoped, own]) expect(settled).toEqual([TOKENS, TOKENS, TOKENS]);
  });

  test("a stub that a handler calls is within it", async () => {
    const [budget, log] = [tokenBudget(1000), configure(app.say, { model: scripted(says("noted")) })];
    await configure(app.say, { model: scripted(says("a")), budget, onResponse: () => log("x") })("x");
    expect(budget.spent).toBe(30);
  });

  test.each([
    ["outer", callsSay],
    ["greet", says("Hello")],
  ])("a refusal inside %s ends the call with the budget's own error", async (name, first) => {
    const [refusal, other, model] = [new Error("No credit."), watched(), scripted(first)];
    const budget = watched((number) => {
      if (number > 1) throw refusal;
      return undefined;
    });
    expect(await failure(withOptions({ budget: other }, () => configure(app[name], { model, budget })()))).toBe(
      refusal,
    );
    expect([model.requests.length, budget.asked.length, other.settled]).toEqual([1, 2, [TOKENS, NOTHING]]);
  });

  test("it is asked for each fallback and HTTP retry, and a retry gets its new limit", async () => {
    const limits = [];
    const fetch = async (_, { body }) => {
      limits.push(JSON.parse(body).max_tokens);
      return new Response("{}", { status: limits.length < 3 ? 503 : 401, headers: { "retry-after": "0" } });
    };
    const first = providers.compatible("first", { baseURL: "http://127.0.0.1/v1", apiKey: "dummy", fetch });
    const budget = watched((number) => (number < 3 ? 100 : 50));
    const { requests } = await run(configure(app.say, { model: fallback(first, scripted(says("ok"))), budget }), "x");
    expect([limits, budget.settled]).toEqual([
      [100, 100, 50],
      [NOTHING, NOTHING, NOTHING, TOKENS],
    ]);
    expect([budget.asked.at(-1), requests.length]).toEqual([
      { provider: "scripted", model: "scripted", inputTokens: 6 },
      1,
    ]);
  });

  test("a recording that was made under one budget replays under a spent one, for nothing", async () => {
    const [file, model, spent] = [join(temporaryFolder(), "r.json"), scripted(says("ok")), tokenBudget(0)];
    const say = (budget, record) => withRecording(file, () => configure(app.say, { budget })("x"), { model, record });
    expect([await say(tokenBudget(500), true), await say(spent, false), spent.spent]).toEqual(["ok", "ok", 0]);
  });

  test("it stops an eval, and a bulk job goes on under a new one", async () => {
    const { model } = wordy();
    const say = (tokens) => configure(app.say, { model, budget: tokenBudget(tokens) });
    const inputs = [..."abcde"].map((id) => ({ id, args: [id], expected: "ok" }));
    expect((await failure(entry("evals").evaluate(say(270), inputs))).name).toBe("BudgetError");
    const journal = join(temporaryFolder(), "job.jsonl");
    const job = (tokens) => collect(entry("bulk").bulk(say(tokens), inputs, { journal }));
    expect((await failure(job(270))).name).toBe("BudgetError");
    const results = await job(1000);
    expect([results.filter(({ ok }) => ok).length, results.filter(({ isReused }) => isReused).length]).toEqual([5, 2]);
  });
});

describe("a request that ends early", () => {
  test("Stop after 10,000 characters reports an estimate, with no budget too", async () => {
    const [seen, stop, shown] = [[], new AbortController(), deferred()];
    const generate = (_, onDelta) => {
      onDelta({ type: "text", text: "x".repeat(10_000) });
      shown.resolve();
      return new Promise(() => {});
    };
    const options = {
      model: { ...scripted(), generate },
      signal: stop.signal,
      onResponse: ({ usage }) => seen.push(usage),
    };
    const { done } = configure(app.story, options)();
    await shown.promise;
    stop.abort();
    const usage = { inputTokens: 6, outputTokens: 2500, isEstimate: true };
    expect([(await failure(done)).usage, seen]).toEqual([usage, [usage]]);
  });

  test("a failure midway settles with an estimate", async () => {
    const budget = watched();
    const error = new ProviderError("lost", { provider: "scripted" });
    const { usage } = await failure(
      configure(app.story, { model: scripted(reply({ text: "x".repeat(40), error })), budget })().done,
    );
    expect([usage, budget.settled]).toEqual([{ inputTokens: 6, outputTokens: 10, isEstimate: true }, [usage]]);
  });

  test("a connection that closes early is a TruncatedError under a budget too", async () => {
    const budget = tokenBudget(1000);
    const { use } = await serve([{ content: "x".repeat(400), finish: null }]);
    const { name, usage } = await failure(use(app.story, { budget })().done);
    expect([name, usage, budget.spent]).toEqual([
      "TruncatedError",
      { inputTokens: 10, outputTokens: 100, isEstimate: true },
      110,
    ]);
  });
});

describe("cost", () => {
  const sonnet = (usage, more = {}) => ({
    provider: "anthropic",
    model: "claude-sonnet-4-5",
    usage: { ...NOTHING, ...usage },
    ...more,
  });
  const OWN = { "claude-sonnet-4-5": { input: 1, output: 2, cacheRead: 0.1 } };
  const cached = { inputTokens: 100_000, cacheReadTokens: 50_000, cacheWriteTokens: 20_000, outputTokens: 10_000 };

  test.each([
    ["one long request", sonnet({ inputTokens: 240_000 }), undefined, 1.44],
    ["three short ones", { requests: Array(3).fill(sonnet({ inputTokens: 80_000 })) }, undefined, 0.72],
    ["cached tokens", sonnet(cached), undefined, 0.33],
    ["a batch", sonnet(cached, { isBatch: true }), undefined, 0.165],
    ["searches", sonnet({ webSearches: 3 }), undefined, 0.03],
    ["own prices, for a dated name", sonnet(cached, { model: "claude-sonnet-4-5-20250929" }), OWN, 0.075],
    ["own prices, in a batch with searches", sonnet({ ...cached, webSearches: 3 }, { isBatch: true }), OWN, 0.0675],
  ])("%s", (_, given, prices, dollars) => {
    expect(costOf(given, prices)).toBeCloseTo(dollars, 9);
  });

  test("an unknown model has no cost, and a faulty price is refused", () => {
    for (const other of [{ model: "constructor" }, { provider: "ollama" }, { provider: "" }])
      expect(costOf({ requests: [sonnet(TOKENS), sonnet(TOKENS, other)] })).toBeUndefined();
    for (const price of [{ input: 1 }, { input: "1", output: 1 }, { input: 1, output: 1, cached: 1 }])
      expect(() => costOf(sonnet(TOKENS), { "claude-sonnet-4-5": price })).toThrow(
        "The price of claude-sonnet-4-5 must be",
      );
  });

  test("dollarBudget limits the output to what is left, counts searches, and needs a price", async () => {
    const model = scripted(says("ok", { inputTokens: 6, outputTokens: 100, webSearches: 3 }));
    const say = (budget) => configure(app.say, { model, budget })("x");
    expect(await failure(say(dollarBudget(1)))).toMatchObject({
      name: "SetupError",
      message: expect.stringContaining("scripted:scripted"),
    });
    const budget = dollarBudget(0.04, { scripted: { input: 1, output: 10 } });
    await say(budget);
    expect(model.requests.map(({ maxTokens }) => maxTokens)).toEqual([3999]);
    expect(budget.spent).toBeCloseTo(0.031006, 9);
  });
});
