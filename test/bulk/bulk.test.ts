import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, copyFileSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { describeProgress } from "../../src/call/progress.js";
import { deferred } from "../calls/support.js";
import { completion, sendJson, serve } from "../providers/support/wire.js";
import { declaim, providers, ROOT } from "../support/compile.js";
import { temporaryFolder } from "../support/dataframe-example.js";
import { testing } from "../testing/fixture.js";
import { answerTo, bulk, inputsOf, loadStubs, numbered, outcomeOf } from "./support.js";

const { configure, ProviderError } = declaim;
const { reply, responder, toolCall } = testing;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let app: any;
let journal: string;
beforeAll(async () => {
  app = await loadStubs();
});
beforeEach(() => {
  journal = join(temporaryFolder(), "job.jsonl");
});

const refusal = (status, message = "no") => new ProviderError(message, { provider: "scripted", status });
const USAGE = { inputTokens: 3, outputTokens: 2 };

/** Runs `read` on a model that answers well, unless `otherwise` gives another step. */
async function job(inputs, otherwise = {}, options = {}, more = {}) {
  const model = responder(
    ({ messages: [{ content }] }) => otherwise[content] ?? reply({ text: answerTo(content), usage: USAGE }),
  );
  const outcome = await outcomeOf(bulk(configure(app.read, { model, ...options }), inputs, { journal, ...more }));
  return { ...outcome, asked: model.requests.map(({ messages }) => messages[0].content) };
}

describe("a job", () => {
  test("reads its inputs as it needs them, and stops when its loop is left", async () => {
    let [taken, isClosed] = [0, false];
    async function* endless() {
      try {
        for (;;) yield { id: `${++taken}`, args: ["a"] };
      } finally {
        isClosed = true;
      }
    }
    let given = 0;
    for await (const _ of bulk(configure(app.echo, { model: responder(() => "ok") }), endless(), { concurrency: 3 })) {
      await setImmediate();
      if (++given === 50) break;
    }
    await setImmediate();
    expect([taken <= 57, isClosed]).toEqual([true, true]);
  });

  test("gives results as they end, within its concurrency, with the options of where it was made", async () => {
    const slow = deferred();
    let [open, most] = [0, 0];
    const model = responder(async ({ messages: [{ content }] }) => {
      most = Math.max(most, ++open);
      await (content === "n0" ? slow.promise : setImmediate());
      open--;
      return content;
    });
    const order = [];
    const progress = [];
    const made = declaim.withOptions({ model }, () =>
      bulk(app.echo, numbered(30), { concurrency: 7, onProgress: (now) => progress.push(now) }),
    );
    for await (const { value } of made) if (order.push(value) === 29) slow.resolve();
    expect([order.at(-1), most]).toEqual(["n0", 7]);
    expect(progress.at(-1)).toMatchObject({ done: 30, total: 30, failed: 0, secondsLeft: 0 });
  });

  test("an input that is not of its type fails alone", async () => {
    const { results, error } = await job([{ id: "bad", args: [7] }, ...inputsOf("a")]);
    expect([results.bad.error.name, results.a.ok, error]).toEqual(["SerializeError", true, undefined]);
  });

  test.each([
    [inputsOf("a", "b", "a", "c"), 'Input number 3 repeats the id "a"'],
    [[...inputsOf("a", "b"), { id: 3, args: [] }], "Input number 3 must be { id, args }"],
  ])("a faulty input ends it, after the results of those before", async (inputs, message) => {
    const { results, error } = await job(inputs);
    expect([Object.keys(results), error.message]).toEqual([["a", "b"], expect.stringContaining(message)]);
  });

  test.each([
    [401, "wrong key", 4],
    [404, "no such thing", 4],
    [400, "Your credit balance is too low", 4],
    [400, "Invalid schema", 12],
  ])("%i %s stops it within a few requests, and is not kept", async (status, message, most) => {
    const all = new Proxy({}, { get: () => refusal(status, message) });
    const { error, asked } = await job(numbered(200), all, {}, { concurrency: 50 });
    expect([error.status, asked.length <= most]).toEqual([status, true]);
    expect((await job(numbered(200))).asked).toHaveLength(200);
  });

  test("once the model has answered, one rejection that sounds like the account's does not end it", async () => {
    const image = refusal(400, "Error while downloading https://example.com/billing/1.png");
    const some = await job(numbered(9), { n0: image, n5: refusal(404) }, {}, { concurrency: 1 });
    expect([some.error, Object.keys(some.results).length]).toEqual([undefined, 9]);
  });

  /** The same step for each numbered input in a range. */
  const range = (from, to, step) =>
    Object.fromEntries(
      numbered(to)
        .slice(from)
        .map(({ id }) => [id, step]),
    );
  const countOk = ({ results }) => Object.values(results).filter(({ ok }) => ok).length;

  test.each([
    [400, "You have reached your specified API usage limits", 6],
    [400, "Ihr Konto ist gesperrt", 25],
    [413, "Request too large for your tier", 25],
    [503, "down", 25],
  ])("%i %s after five results stops it, and the next run finishes", async (status, message, count) => {
    const first = await job(numbered(100), range(5, 100, refusal(status, message)), {}, { concurrency: 1 });
    expect([first.error.status, first.asked.length]).toEqual([status, count]);
    const second = await job(numbered(100));
    expect([countOk(second), second.asked.length]).toEqual([100, 95]);
  });

  test("inputs that are too long for the context never stop it, and are asked again", async () => {
    const tooLong = new declaim.ContextLengthError("over the quota of 8k", { provider: "scripted", status: 400 });
    const first = await job(numbered(60), range(0, 30, tooLong));
    expect([first.error, countOk(first), first.results.n0.error]).toEqual([undefined, 30, tooLong]);
    expect((await job(numbered(60))).asked).toHaveLength(30);
  });

  test.each([
    [refusal(400), 12, [0, 48]],
    [refusal(404), 2, [0, 0, 58]],
    [reply("?"), 30, [0, 30]],
  ])("inputs that failed on an earlier run don't stop it again: %#", async (step, failing, counts) => {
    const seen = [];
    for (const _ of counts)
      seen.push(countOk(await job(numbered(60), range(0, failing, step), {}, { concurrency: 1 })));
    expect(seen).toEqual(counts);
  });

  test("it can be read once", async () => {
    const made = bulk(configure(app.echo, { model: responder(() => "ok") }), inputsOf("a"));
    await outcomeOf(made);
    expect((await outcomeOf(made)).error.message).toContain("can be read once");
  });

  test("an abort ends it, and keeps what had ended", async () => {
    const controller = new AbortController();
    const hangs = { n2: new Promise(() => {}) };
    const onProgress = ({ done }) => done === 2 && controller.abort();
    const { error } = await job(numbered(3), hangs, {}, { signal: controller.signal, onProgress });
    expect([error.name, (await job(numbered(3))).asked]).toEqual(["AbortError", ["n2"]]);
  });

  test("so does an abort of the stub's own signal", async () => {
    const { error, results } = await job(numbered(30), {}, { signal: AbortSignal.abort() });
    expect([error.name, results]).toEqual(["AbortError", {}]);
  });

  test("perMinute spaces its requests, and a 429 holds all of them back", async () => {
    const times = [];
    const handler = (response, body) => {
      const isLimited = times.push(performance.now()) === 2;
      const answer = isLimited
        ? sendJson({ error: { message: "slow down" } }, 429, { "retry-after-ms": "400" })
        : sendJson(completion({ content: "ok" }));
      return answer(response, body);
    };
    const server = await serve(handler);
    const model = providers.compatible("m", { baseURL: server.baseURL, apiKey: "dummy" });
    const startedAt = performance.now();
    const { results } = await outcomeOf(
      bulk(configure(app.echo, { model }), numbered(6), { perMinute: 600, concurrency: 2 }),
    );
    expect(Object.values(results).map(({ value }) => value)).toEqual(Array(6).fill("ok"));
    // Only least times are asserted, which no load can break: of the five that follow, at most one was already on its way.
    expect(times[3] - times[1]).toBeGreaterThan(395);
    expect(times[6] - startedAt).toBeGreaterThan(790);
  });

  test("the bar shows failures, tokens and the time left", () => {
    const usage = { inputTokens: 1_000_000, outputTokens: 200_000 };
    expect(describeProgress({ done: 2500, failed: 3, reused: 0, total: 10_000, usage, secondsLeft: 720 })).toBe(
      "█████░░░░░░░░░░░░░░░ 2,500/10,000, 3 failed, 1.2M tokens, 12 min left",
    );
  });
});

describe("a composed stub", () => {
  const run = (model, inputs, more = {}) =>
    outcomeOf(bulk(configure(app.majority(app.echo), { model }), inputs, { journal, ...more }));
  const says = (text) => reply({ text, usage: USAGE });

  test("has each call journaled by itself, so a rerun pays only for those that had not ended", async () => {
    const late = setImmediate().then(() => refusal(503));
    const steps = [says("tea"), says("jam"), late];
    const first = await run(
      responder(() => steps.shift()),
      inputsOf("a"),
    );
    expect(first.results.a).toMatchObject({ error: { status: 503 }, usage: { inputTokens: 6 } });
    const paid = [];
    const second = await run(testing.scripted(says("jam")), inputsOf("a"), {
      onProgress: ({ usage }) => paid.push(usage),
    });
    expect([second.results.a, paid]).toMatchObject([
      { value: "jam", usage: { inputTokens: 9 }, isReused: false },
      [USAGE],
    ]);
    const third = await run(testing.scripted(), inputsOf("a"));
    expect(third.results.a).toMatchObject({ value: "jam", usage: { inputTokens: 9 }, isReused: true });
  });

  test("counts one failure for an input, and stops at a wrong key", async () => {
    const failing = (status) => responder(() => refusal(status));
    const { results, error } = await run(failing(503), numbered(7));
    expect([Object.keys(results).length, error]).toEqual([7, undefined]);
    expect(await run(failing(401), numbered(7))).toMatchObject({ results: {}, error: { status: 401 } });
  });

  test("can't be sent in a batch", () => {
    expect(() => bulk(app.majority(app.echo), [], { via: "batch" })).toThrow("echo is composed of other stubs");
  });
});

describe("a journal", () => {
  test("gives finished results in their real types, and asks again only where that could go otherwise", async () => {
    const inputs = inputsOf("rejected", "good", "outage", "invalid", "cut", "full");
    const cut = reply({ text: "{", stop: "truncated" });
    const fillsContext = async ({ messages }, next) => ({
      ...(await next()),
      stopDetail: messages[0].content === "full" ? "model_context_window_exceeded" : "length",
    });
    const faults = { rejected: refusal(400), outage: refusal(503), invalid: reply("?"), cut, full: cut };
    await job(inputs, faults, { middleware: [fillsContext] });
    const { results, asked } = await job(inputs);
    expect(asked).toEqual(["rejected", "outage", "invalid", "full"]);
    expect(results.good).toMatchObject({
      isReused: true,
      usage: USAGE,
      value: { price: expect.any(app.Money), at: expect.any(Date) },
    });
    expect(results.cut.error).toBeInstanceOf(declaim.TruncatedError);
    expect(results.cut.error.text).toBe("{");
    expect((await job(inputs, {}, { maxTokens: 999 })).asked).toEqual(["cut"]);
  });

  test("a reply that a server ended with no reason is asked again", async () => {
    const body = completion({ content: "half" });
    body.choices[0].finish_reason = null;
    const { baseURL } = await serve(sendJson(body));
    const stub = configure(app.echo, { model: providers.compatible("m", { baseURL, apiKey: "dummy" }) });
    await outcomeOf(bulk(stub, inputsOf("a"), { journal }));
    const { results } = await outcomeOf(bulk(stub, inputsOf("a"), { journal }));
    expect(results.a).toMatchObject({ error: { name: "TruncatedError" }, isReused: false });
  });

  test("an input's usage is that of all runs, and the progress has this run's", async () => {
    const invalid = { a: reply({ text: "?", usage: USAGE }) };
    await job(inputsOf("a"), invalid);
    await job(inputsOf("a"), invalid);
    const usages = [];
    const last = await job(inputsOf("a"), {}, {}, { onProgress: ({ usage }) => usages.push(usage) });
    usages.push(last.results.a.usage, (await job(inputsOf("a"))).results.a.usage);
    expect(usages.map(({ inputTokens }) => inputTokens)).toEqual([3, 21, 21]);
  });

  test("each context has its own results, and none is stored", async () => {
    const asks = async (context, more?) => (await job(inputsOf("a"), {}, { context }, more)).asked.length;
    const client = { query() {} };
    expect([
      await asks({ tenant: "alice", plan: 1 }),
      await asks({ tenant: "bob", plan: 1 }),
      await asks(undefined),
      await asks(client, { contextKey: "alice" }),
      await asks(client, { contextKey: "bob" }),
      await asks({ plan: 1, tenant: "alice" }),
      await asks({ query() {} }, { contextKey: "bob" }),
      await asks("alice", { contextKey: "shop" }),
      await asks("bob", { contextKey: "shop" }),
    ]).toEqual([1, 1, 1, 1, 1, 0, 0, 1, 1]);
    expect(readFileSync(journal, "utf8")).not.toContain("alice");
    const { error, asked } = await job(inputsOf("a"), {}, { context: client });
    expect([error.name, error.message, asked]).toEqual(["SetupError", expect.stringContaining("contextKey"), []]);
    expect((await job(inputsOf("a"), {}, { context: client }, { journal: undefined })).results.a.ok).toBe(true);
  });

  test('what was taken under prose: "ignore" is not given under the default', async () => {
    const [inputs, ignore] = [inputsOf("a", "cut"), { prose: "ignore" }];
    const cut = { cut: reply({ text: "{", stop: "truncated" }) };
    await job(inputs, cut, ignore);
    expect((await job(inputs, cut, ignore)).asked).toEqual([]);
    expect((await job(inputs, cut)).asked).toEqual(["a", "cut"]);
    expect((await job(inputs, cut, ignore)).asked).toEqual(["cut"]);
  });

  test("a result is reused only for the same id, arguments, prompt, schema and model", async () => {
    await job([{ id: "1", args: ["a", new Set([1])] }]);
    const model = responder(() => reply(answerTo("a")));
    const isReused = async (input, stub = app.read, options = {}) =>
      Object.values((await outcomeOf(bulk(configure(stub, { model, ...options }), [input], { journal }))).results)[0]
        .isReused;
    const same = { id: "1", args: ["a", new Set([1])] };
    expect([
      await isReused({ ...same, id: "2" }),
      await isReused({ id: "1", args: ["b", new Set([1])] }),
      await isReused({ id: "1", args: ["a", new Set([2])] }),
      await isReused(same, app.echo),
      await isReused(same, app.read, { model: { ...model, name: "other" } }),
      await isReused(same, app.read, { model: declaim.fallback(model, { ...model, name: "spare" }) }),
      await isReused(same, app.read, { model: { ...model, mode: "prompt" } }),
      await isReused(same, app.read, { model: { ...model, providerOptions: { seed: 1 } } }),
      await isReused(same, app.read, {
        model: declaim.fallback({ ...model, providerOptions: { seed: 1 } }, { ...model, name: "spare" }),
      }),
      await isReused(same),
    ]).toEqual([false, false, false, false, false, false, false, false, false, true]);
  });

  test("a check runs again where an argument's state is private", async () => {
    const run = async (answer, cents) => {
      const stub = configure(app.limited, { model: responder(() => answer) });
      return (await outcomeOf(bulk(stub, [{ id: "a", args: ["a", new app.Money(cents)] }], { journal }))).results.a
        .value;
    };
    expect([await run("long", 9), await run("ok", 9), await run("ok", 2)]).toEqual(["long", "long", "ok"]);
  });

  test("a call that failed after its tool ran goes on from there", async () => {
    app.paid.length = 0;
    const run = (last) => {
      const model = responder(({ messages }) => (messages.length === 1 ? toolCall("pay", { item: "tea" }) : last));
      return outcomeOf(bulk(configure(app.buy, { model }), inputsOf("a"), { journal }));
    };
    expect((await run(refusal(500))).results.a.ok).toBe(false);
    expect([(await run({ text: "ok" })).results.a.value, app.paid]).toEqual([{ text: "ok" }, ["tea"]]);
  });

  test("a tool that needs approval never runs, and the stored error can be resumed", async () => {
    const tools = [
      declaim.defineTool({
        name: "refund",
        input: declaim.schemaFrom({ type: "object" }),
        run: expect.unreachable,
        needsApproval: true,
      }),
    ];
    await job(inputsOf("a"), { a: toolCall("refund") }, { tools });
    const { error, isReused } = (await job(inputsOf("a"), {}, { tools })).results.a;
    expect([error instanceof declaim.ApprovalError, isReused]).toEqual([true, true]);
    expect(new declaim.Chat({ tools, messages: error.messages }).pendingCalls).toHaveLength(1);
  });

  test("calls that end together are written before any of them is given, or another starts", async () => {
    const written = () => readFileSync(journal, "utf8");
    let [asked, mostUnwritten] = [0, 0];
    const model = responder(() => {
      mostUnwritten = Math.max(mostUnwritten, ++asked - (written().match(/"type":"result"/g) ?? []).length);
      return "ok";
    });
    for await (const { id } of bulk(configure(app.echo, { model }), numbered(30), { journal, concurrency: 6 }))
      expect(written()).toContain(`"id":"${id}"`);
    expect([asked, mostUnwritten]).toEqual([30, 6]);
  });

  test("a torn last line is harmless, and so are Windows' line ends", async () => {
    await job(inputsOf("é", "b"));
    writeFileSync(journal, `\ufeff${readFileSync(journal, "utf8").replaceAll("\n", "\r\n")}\r\n`);
    appendFileSync(journal, '{"type":"result","id":"c","ke');
    expect((await job(inputsOf("é", "b", "c"))).asked).toEqual(["c"]);
    expect((await job(inputsOf("é", "b", "c"))).asked).toEqual([]);
  });

  test.each([
    ["my notes", "another kind of file"],
    ['{"id":"a"}\n', "another kind of file"],
    ['{"format":"declaim-journal","version":2}\n', "version 2"],
    ['{"format":"declaim-journal","version":1}\n{"ty\n{}', "line 2 is damaged"],
  ])("a file that it cannot read is left alone: %s", async (text, message) => {
    writeFileSync(journal, text);
    expect([(await job(inputsOf("a"))).error.message, readFileSync(journal, "utf8")]).toEqual([
      expect.stringContaining(message),
      text,
    ]);
  });

  test("a file of version 1 opens", async () => {
    copyFileSync(join(ROOT, "test/data/journal-v1.jsonl"), journal);
    const { results, asked } = await job(inputsOf("good", "cut"));
    expect([asked, results.good.value.price.cents, results.cut.error.name]).toEqual([[], 250, "TruncatedError"]);
  });

  test("the first release's results are reused until the model's own settings change, and never with a context", async () => {
    copyFileSync(join(ROOT, "test/data/journal-v1.jsonl"), journal);
    const run = (more, context?) => {
      const model = { ...responder(() => reply(answerTo("new"))), ...more };
      return outcomeOf(bulk(configure(app.read, { model, context }), inputsOf("good"), { journal }));
    };
    const own = { mode: "prompt", providerOptions: { seed: 1 } };
    const texts = [await run(own), await run(own), await run({})].map(({ results }) => results.good.value.text);
    expect(texts).toEqual(["good", "good", "new"]);
    expect(await run(own, "bob")).toEqual({
      results: {},
      error: expect.objectContaining({ name: "SetupError", message: expect.stringContaining("did not record") }),
    });
  });

  test("a rejection that the first release stored as final is asked again, from its last step", async () => {
    copyFileSync(join(ROOT, "test/data/journal-v1-rejected.jsonl"), journal);
    app.paid.length = 0;
    const model = responder(({ messages }) => ({ text: messages.map(({ role }) => role).join() }));
    const { results } = await outcomeOf(bulk(configure(app.buy, { model }), numbered(3), { journal }));
    expect(results).toMatchObject({
      n0: { value: { text: "old" }, isReused: true },
      n1: { value: { text: "user,assistant,tool" }, usage: USAGE },
      n2: { value: { text: "user" } },
    });
    expect(app.paid).toEqual([]);
  });

  test("a file with full keys opens", async () => {
    copyFileSync(join(ROOT, "test/data/journal-v1-context.jsonl"), journal);
    const model = { ...responder(() => "new"), providerOptions: { seed: 1 } };
    const stub = configure(app.echo, { model, context: { tenant: "alice", plans: [1] } });
    expect((await outcomeOf(bulk(stub, numbered(2), { journal }))).results).toMatchObject({
      n0: { value: "old", isReused: true },
      n1: { value: "new", isReused: false },
    });
  });

  /** A script that runs a job of `count` inputs, and prints each id as it is asked for and as it is given. */
  function script(count: number) {
    const path = join(app.folder, "job.mjs");
    writeFileSync(
      path,
      `import { writeSync } from "node:fs";
      import { bulk } from "declaim/bulk";
      import { responder, withModel } from "declaim/testing";
      import { echo } from "./out/main.js";
      process.on("SIGXFSZ", () => {});
      const model = responder(({ messages }) => new Promise((resolve) => setTimeout(resolve, 2, messages[0].content)));
      const inputs = Array.from({ length: ${count} }, (_, n) => ({ id: "n" + n, args: ["n" + n] }));
      for await (const { id } of withModel(model, () => bulk(echo, inputs, { journal: ${JSON.stringify(journal)} })))
        writeSync(1, id + "\\n");`,
    );
    return path;
  }
  const reusedIn = async (ids) =>
    Object.values(
      (await outcomeOf(bulk(configure(app.echo, { model: responder(() => "new") }), inputsOf(...ids), { journal })))
        .results,
    ).filter(({ isReused }) => isReused).length;

  test("a second job is refused while one runs, and starts straight after kill -9 with nothing lost", async () => {
    const child = spawn(process.execPath, [script(1e6)], { stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void child.kill("SIGKILL"));
    let printed = "";
    child.stdout.on("data", (text) => (printed += text));
    await once(child.stdout, "data");
    // However loaded the machine is, the holder's lock is then fresh.
    const keepFresh = setInterval(() => utimesSync(`${journal}.lock`, new Date(), new Date()), 500);
    child.kill("SIGSTOP");
    const { error } = await job(inputsOf("a")).finally(() => clearInterval(keepFresh));
    expect(error.message).toContain("in use by another job");
    child.kill("SIGKILL");
    await once(child, "close");
    const given = printed.trim().split("\n");
    expect(await reusedIn(given)).toBe(given.length);
  });

  test.skipIf(process.platform === "win32")("one that can grow no more ends the job, and is whole", async () => {
    const limited = ["-c", 'ulimit -f 4; exec "$@"', "bash", process.execPath, script(500)];
    const { stdout, stderr } = spawnSync("bash", limited, { encoding: "utf8" });
    expect(stderr).toMatch(/cannot be written: EFBIG.*What it holds is safe/);
    const lines = readFileSync(journal, "utf8").split("\n");
    expect([lines.at(-1), await reusedIn(stdout.trim().split("\n"))]).toEqual(["", lines.length - 2]);
  });
});
