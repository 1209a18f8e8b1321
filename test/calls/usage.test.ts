import { beforeAll, describe, expect, test } from "vitest";
import { declaim, load } from "../support/compile.js";
import { collect, testing } from "../testing/fixture.js";
import { failure } from "./support.js";

const { configure, fallback, ProviderError, run, setDefaults, withOptions } = declaim;
const { reply, scripted, toolCall } = testing;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let app: any;
beforeAll(async () => {
  app = await load(`
    import type { TextStream } from "declaim";
    /** @prompt Count {what}. */
    export declare function count(what: string): Promise<{ n: number }>;
    /** @prompt Ask.
     * @tools count */
    export declare function outer(): Promise<string>;
    /** @prompt Is {text} polite? */
    export declare function judge(text: string): Promise<boolean>;
    /** @prompt Greet.
     * @check judge */
    export declare function greet(): Promise<string>;
    function buggy(value: string): boolean { return (value as any).no.such; }
    /** @prompt Go.
     * @check buggy
     * @retries 1 */
    export declare function checked(): Promise<string>;
    /** @prompt Tell. */
    export declare function story(): TextStream;
    const example = { n: 1 };
    /** @system Count.
     * @user One
     * @assistant {example}
     * @prompt {what}
     * @reasoning low
     * @cache */
    export declare function shown(what: string): Promise<{ n: number }>;`);
});

const TOKENS = { inputTokens: 10, outputTokens: 5 };
const says = (text, usage = TOKENS, more = {}) => reply({ text, usage, ...more });
const outage = () => new ProviderError("down", { provider: "scripted", status: 503 });

describe("usage", () => {
  test("sums cached and reasoning tokens, and leaves out those that nobody reported", async () => {
    const model = scripted(
      says("{}", { ...TOKENS, cacheReadTokens: 4, reasoningTokens: 2 }),
      says('{"n":1}', { ...TOKENS, cacheReadTokens: 8 }),
    );
    const { usage } = await run(configure(app.count, { model }), "x");
    expect(usage).toStrictEqual({ inputTokens: 20, outputTokens: 10, cacheReadTokens: 12, reasoningTokens: 2 });
  });

  test("run and done name the model that answered", async () => {
    const pair = (answer) => fallback(scripted(outage()), { ...scripted(answer), provider: "other", name: "spare" });
    const answered = { provider: "other", model: "spare" };
    expect(await run(configure(app.count, { model: pair({ n: 1 }) }), "x")).toMatchObject(answered);
    expect(await configure(app.story, { model: pair("Once") })().done).toMatchObject(answered);
  });

  test.each([
    ["ParseError", says("{}"), 20],
    ["TruncatedError", says("{", TOKENS, { stop: "truncated" }), 20],
    ["RefusalError", says("No", TOKENS, { stop: "refused" }), 20],
    ["LimitError", says("x".repeat(99)), 20],
    ["ProviderError", outage(), 10],
    ["TypeError", new TypeError("a bug in a model"), 10],
  ])("a %s has the call's usage and messages", async (name, last, inputTokens) => {
    const options = { model: scripted(says("{}"), last), retries: 1, limits: { maxLength: 50 } };
    const error = await failure(configure(app.count, options)("sheep"));
    expect([error.name, error.usage.inputTokens]).toEqual([name, inputTokens]);
    expect(error.messages.slice(0, 2).map(({ content }) => content)).toEqual(["Count sheep.", "{}"]);
    expect(JSON.stringify(error)).not.toContain("sheep");
  });

  test("so has an abort, even while a model pays it no heed", async () => {
    const controller = new AbortController();
    const model = scripted(says("{}"), () => new Promise(() => controller.abort()));
    const error = await failure(configure(app.count, { model, signal: controller.signal })("x"));
    expect([error.name, error.usage, error.messages.length]).toEqual([
      "AbortError",
      { inputTokens: expect.toSatisfy((count) => count > 10), outputTokens: 5, isEstimate: true },
      3,
    ]);
  });

  test.each([
    [429, true],
    [503, true],
    [undefined, true],
    [401, false],
    [400, false],
  ])("status %s is retryable: %s", (status, retryable) => {
    expect(new ProviderError("", { provider: "p", status }).retryable).toBe(retryable);
  });
});

describe("onResponse", () => {
  test("every scope's handler gets each reply once, in nested calls too", async () => {
    const seen = [];
    const handler = (scope) => (response) => seen.push(`${scope} ${response.stub} ${response.usage.inputTokens}`);
    const model = scripted(toolCall("count", { what: "x" }), says('{"n":1}'), "One.");
    setDefaults({ onResponse: handler("default") });
    try {
      await withOptions({ onResponse: handler("tenant") }, configure(app.outer, { model, onResponse: handler("own") }));
    } finally {
      setDefaults({ onResponse: undefined });
    }
    const replies = ["outer 0", "count 10", "outer 0"];
    expect(seen).toEqual(replies.flatMap((one) => ["default", "tenant", "own"].map((scope) => `${scope} ${one}`)));
  });

  test("what it throws ends the call", async () => {
    const onResponse = async ({ provider, model, milliseconds }) => {
      throw new Error(`${provider}:${model} is over budget: ${milliseconds >= 0}`);
    };
    const error = await failure(configure(app.count, { model: scripted(says("{}")), onResponse })("x"));
    expect([error.message, error.usage]).toEqual(["scripted:scripted is over budget: true", TOKENS]);
  });
});

describe("middleware", () => {
  test("wraps each request, the outer scope's first, and can change it", async () => {
    const order = [];
    const layer = (name) => async (request, next, call) => {
      order.push(`${name} ${call.stub} ${call.model.name}`);
      return next({ ...request, temperature: order.length });
    };
    const model = scripted({ n: 1 });
    await withOptions({ middleware: [layer("a")] }, () =>
      configure(app.count, { model, middleware: [layer("b")] })("x"),
    );
    expect([order, model.requests[0].temperature]).toEqual([["a count scripted", "b count scripted"], 2]);
  });

  test("can answer by itself, in a stream too, and its reply is still validated", async () => {
    const fixed = (content) => ({
      model: scripted(),
      middleware: [async () => ({ message: { role: "assistant", content }, stop: "complete", usage: TOKENS })],
    });
    expect(await collect(configure(app.story, fixed("Once"))())).toEqual(["Once"]);
    expect(await run(configure(app.count, fixed('{"n":2}')), "x")).toMatchObject({ value: { n: 2 }, usage: TOKENS });
    await expect(configure(app.count, fixed('{"n":"many"}'))("x")).rejects.toThrow("$.n: expected number");
  });

  test("each request that it sends is counted", async () => {
    const middleware = [async (request, next) => next(request).then(() => next(request))];
    const model = scripted(says('{"n":1}'), says('{"n":2}'));
    const result = await run(configure(app.count, { model, middleware }), "x");
    expect(result).toMatchObject({ value: { n: 2 }, usage: { inputTokens: 20 } });
  });

  test("cannot replace text that has been streamed, unless it holds the deltas back", async () => {
    const redacting = (handlers) => ({
      model: scripted("The secret."),
      middleware: [
        async (request, next) => ({ ...(await next(request, handlers)), message: { role: "assistant", content: "…" } }),
      ],
    });
    await expect(configure(app.story, redacting(undefined))().text()).rejects.toThrow("replaced a reply");
    expect(await collect(configure(app.story, redacting({}))())).toEqual(["…"]);
  });

  test("one that returns nothing is named", async () => {
    const middleware = [async (request, next) => void (await next(request))];
    await expect(configure(app.count, { model: scripted({ n: 1 }), middleware })("x")).rejects.toThrow("must return");
  });
});

describe("checks", () => {
  test("a stub as a check takes the call's model, and its tokens count", async () => {
    const model = scripted(says("Oi"), says("false"), says("Hello"), says("true"));
    expect(await run(configure(app.greet, { model }))).toMatchObject({ value: "Hello", usage: { inputTokens: 40 } });
  });

  test("what a check threw is the cause of the final error", async () => {
    const error = await failure(configure(app.checked, { model: scripted("a", "b") })());
    expect([error.name, error.cause.name]).toEqual(["ParseError", "TypeError"]);
    expect(error.cause.stack).toContain("buggy");
  });
});

describe("the provider's own verdicts", () => {
  test("a reply that it rejected is asked for again, with the reason if there is text to mend", async () => {
    const invalid = (text) => says(text, TOKENS, { stop: "invalid" });
    const model = scripted(invalid(""), invalid("<function="), { n: 1 });
    expect(await configure(app.count, { model })("x")).toEqual({ n: 1 });
    expect(model.requests.map(({ messages }) => messages.length)).toEqual([1, 1, 3]);
  });

  test("a paused reply is sent back to go on, within maxSteps", async () => {
    const paused = says("Searching.", TOKENS, { stop: "paused" });
    const model = scripted(paused, { n: 1 });
    expect(await configure(app.count, { model })("x")).toEqual({ n: 1 });
    expect(model.requests[1].messages.at(-1)).toEqual({ role: "assistant", content: "Searching." });
    await expect(configure(app.count, { model: scripted(paused, paused), maxSteps: 2 })("x")).rejects.toThrow(
      "2 steps",
    );
  });
});

test("reasoning and cache reach the request, with the length of the prompt's fixed start", async () => {
  const model = scripted({ n: 1 }, { n: 1 }, "Yes");
  await configure(app.shown, { model })("x");
  await configure(app.shown, { model, reasoning: "none", cache: false })("x");
  const chat = new declaim.Chat({ model, cache: true }).addSystemMessage("s").addUserMessage("u");
  await chat.addAssistantMessage("a").addUserMessage("u").submit();
  expect(model.requests.map(({ reasoning, cache }) => [reasoning, cache?.fixedMessages])).toEqual([
    ["low", 3],
    ["none", undefined],
    [undefined, 1],
  ]);
  expect(() => configure(app.shown, { reasoning: "max" })).toThrow("none, low, medium or high");
});
