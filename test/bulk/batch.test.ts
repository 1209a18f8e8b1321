import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { declaim, providers, ROOT } from "../support/compile.js";
import { temporaryFolder } from "../support/dataframe-example.js";
import { batchServer } from "./batch-server.js";
import { answerTo, anthropic, bulk, inputsOf, loadStubs, numbered, outcomeOf } from "./support.js";

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let app: any;
let journal: string;
beforeAll(async () => {
  app = await loadStubs();
});
beforeEach(() => {
  journal = join(temporaryFolder(), "job.jsonl");
});

const MODELS = {
  OpenAI: ({ url }) => providers.openai("gpt-6-luna", { baseURL: `${url}/v1`, apiKey: "dummy" }),
  Anthropic: ({ url }) => anthropic("claude-sonnet-5-6", { baseURL: url, apiKey: "dummy" }),
};
const sizesAt = ({ batches }) => batches.map(({ results }) => results.length);
const textsOf = ({ results }) => Object.fromEntries(Object.values(results).map(({ id, value }) => [id, value?.text]));

describe.each(Object.keys(MODELS))("%s's batch API", (provider) => {
  const job = (server, inputs, options = {}, stub = app.read, more = {}) =>
    outcomeOf(
      bulk(declaim.configure(stub, { model: MODELS[provider](server), ...more }), inputs, {
        via: "batch",
        journal,
        ...options,
      }),
    );

  /** Runs a job until the provider has its batch number `count`. */
  async function interrupted(server, inputs, options = {}, stub = app.read, count = 1) {
    const controller = new AbortController();
    server.onSubmit = () => {
      if (server.batches.length < count) return;
      server.isHeld = true;
      controller.abort();
    };
    expect((await job(server, inputs, { signal: controller.signal, ...options }, stub)).error.name).toBe("AbortError");
    Object.assign(server, { isHeld: false, onSubmit() {} });
  }

  test("a budget lets in as many requests as fit, and stops the job without losing a paid reply", async () => {
    const server = await batchServer(answerTo);
    const asked = [];
    const tokens = declaim.tokenBudget(1000);
    let settled = 0;
    const reserve = async (request) => {
      asked.push(request.isBatch);
      const held = await tokens.reserve({ ...request, inputTokens: 0 });
      return { settle: () => held.settle({ inputTokens: 0, outputTokens: ++settled > 10 ? 100 : 50 }) };
    };
    const seen = [];
    const options = { budget: { reserve }, maxTokens: 100, onResponse: ({ isBatch }) => seen.push(isBatch) };
    const first = await job(server, numbered(30), {}, app.read, options);
    expect([first.error.name, Object.keys(first.results).length, sizesAt(server)]).toEqual([
      "BudgetError",
      15,
      [10, 5],
    ]);
    expect([asked, seen]).toEqual([Array(30).fill(true), Array(15).fill(true)]);
    expect(Object.keys((await job(server, numbered(30), {}, app.read, { maxTokens: 100 })).results)).toHaveLength(30);
    expect(sizesAt(server)).toEqual([10, 5, 15]);
  });

  test("each result goes to its id; expired and failed requests are reported, and asked again", async () => {
    const fates = { late: { expired: true }, refused: 400, broken: 500 };
    const server = await batchServer((prompt) => (server.batches.length === 0 && fates[prompt]) || answerTo(prompt));
    const inputs = inputsOf("a", "late", "refused", "broken", "b");
    const bills = [];
    const first = await job(server, inputs, {}, app.read, { onResponse: ({ usage }) => bills.push(usage.inputTokens) });
    expect(textsOf(first)).toEqual({ a: "a", b: "b", late: undefined, refused: undefined, broken: undefined });
    expect([first.results.a.value.price.cents, bills]).toEqual([250, [3, 3]]);
    expect(first.results.late.error).toMatchObject({ retryable: true, message: expect.stringContaining("expired") });
    expect(first.results.refused.error).toMatchObject({
      status: 400,
      retryable: false,
      message: expect.stringContaining("Refused"),
    });
    expect(textsOf(await job(server, inputs))).toEqual({
      a: "a",
      b: "b",
      late: "late",
      refused: "refused",
      broken: "broken",
    });
    expect(sizesAt(server)).toEqual([5, 3]);
  });

  test("invalid replies and tool calls go on in a further round, which a restart collects with no tool run twice", async () => {
    app.paid.length = 0;
    const first = { buy: { tool: "pay", input: { item: "tea" } }, sloppy: "?" };
    const server = await batchServer(
      (prompt, turns) => (turns === 1 && first[prompt]) || JSON.stringify({ text: prompt }),
    );
    const inputs = inputsOf("buy", "sloppy", "good");
    await interrupted(server, inputs, {}, app.buy, 2);
    const outcome = await job(server, inputs, {}, app.buy);
    expect(textsOf(outcome)).toEqual({ buy: "buy", sloppy: "sloppy", good: "good" });
    expect([sizesAt(server), app.paid, outcome.results.buy.usage.inputTokens]).toEqual([[3, 2], ["tea"], 6]);
    expect(server.batches.some(({ isCancelled }) => isCancelled)).toBe(false);
  });

  test("a tool that needs approval never runs, and its input's error holds the call", async () => {
    const run = vi.fn();
    const input = declaim.schemaFrom({ type: "object" });
    const tools = [declaim.defineTool({ name: "refund", input, run, needsApproval: true })];
    const server = await batchServer(() => ({ tool: "refund", input: {} }));
    const { error } = (await job(server, inputsOf("a"), {}, app.echo, { tools })).results.a;
    expect([error.name, run.mock.calls, sizesAt(server)]).toEqual(["ApprovalError", [], [1]]);
    expect(new declaim.Chat({ tools, messages: error.messages }).pendingCalls).toHaveLength(1);
  });

  test("after a crash between submitting and writing the batch's id, it is found again among others", async () => {
    const server = await batchServer(answerTo);
    await interrupted(server, numbered(3));
    writeFileSync(journal, readFileSync(journal, "utf8").replace(/.*"type":"batch".*\n/, ""));
    await job(server, inputsOf("x", "y", "z"), { journal: undefined });
    expect(textsOf(await job(server, numbered(4)))).toEqual({ n0: "n0", n1: "n1", n2: "n2", n3: "n3" });
    expect(sizesAt(server)).toEqual([3, 3, 1]);
  });

  test("a submission that never arrived is sent", async () => {
    const server = await batchServer(answerTo);
    await interrupted(server, numbered(2));
    writeFileSync(journal, readFileSync(journal, "utf8").replace(/.*"type":"batch".*\n/, ""));
    server.batches.length = 0;
    expect([textsOf(await job(server, numbered(2))), sizesAt(server)]).toEqual([{ n0: "n0", n1: "n1" }, [2]]);
  });

  test("a submission whose answer was lost is not sent twice", async () => {
    const server = Object.assign(await batchServer(answerTo), { losesAnswers: 1 });
    expect([textsOf(await job(server, inputsOf("a"))), sizesAt(server)]).toEqual([{ a: "a" }, [1]]);
  });

  test("a submission that is refused ends the job", async () => {
    const server = Object.assign(await batchServer(answerTo), { refusesWith: 401 });
    expect(await job(server, numbered(2))).toMatchObject({ error: { status: 401 }, results: {} });
  });

  test("a 404, a gateway's page or an unknown status while polling costs no second batch", async () => {
    const server = Object.assign(await batchServer(answerTo), {
      notFound: 1,
      oddPolls: ["<html></html>", { status: "queued" }],
    });
    expect([textsOf(await job(server, inputsOf("a"))), sizesAt(server)]).toEqual([{ a: "a" }, [1]]);
  });

  test("a restart without via collects the batch at once, and asks directly for the rest", async () => {
    const server = await batchServer((prompt) =>
      prompt === "n7" && server.batches.length === 0 ? { expired: true } : answerTo(prompt),
    );
    await interrupted(server, numbered(30));
    const texts = textsOf(await job(server, numbered(32), { via: undefined }));
    expect(texts).toEqual(Object.fromEntries(numbered(32).map(({ id }) => [id, id])));
    expect([sizesAt(server), server.direct.sort(), server.downloads < 3]).toEqual([[30], ["n30", "n31", "n7"], true]);
  });

  test("a spending limit inside a batch stops the job, and the next run finishes", async () => {
    const server = await batchServer((prompt) => (server.batches.length === 0 && prompt > "n1" ? 400 : prompt));
    server.reason = "You have reached your specified API usage limits.";
    expect((await job(server, numbered(40), {}, app.echo)).error.status).toBe(400);
    const { results } = await job(server, numbered(40), {}, app.echo);
    const sent = sizesAt(server).reduce((sum, size) => sum + size);
    expect([Object.values(results).filter(({ ok }) => ok).length, sent]).toEqual([40, 40 + 38]);
  });

  test("only a line feed ends a line of results", async () => {
    const text = "a\u2028b\u2029c\u0085é".repeat(20_000);
    const server = await batchServer(() => text);
    expect([(await job(server, inputsOf("a"), {}, app.echo)).results.a.value, server.downloads]).toEqual([text, 1]);
  });

  test("cancelOnAbort cancels the batch", async () => {
    const server = await batchServer(answerTo);
    await interrupted(server, numbered(2), { cancelOnAbort: true });
    expect(server.batches[0].isCancelled).toBe(true);
  });
});

describe("OpenAI's batches", () => {
  const job = (server, inputs, more = {}) =>
    outcomeOf(
      bulk(declaim.configure(app.echo, { model: MODELS.OpenAI(server), ...more }), inputs, { via: "batch", journal }),
    );

  test("a job that overfills the queue finishes in smaller batches, one after another", async () => {
    const server = Object.assign(await batchServer((prompt) => prompt), { queueLimit: 12 });
    const { results } = await job(server, numbered(40));
    expect(Object.values(results).filter(({ id, value }) => id === value)).toHaveLength(40);
    const sizes = server.batches.map(({ results, isRefused }) => (isRefused ? -1 : 1) * results.length);
    expect(sizes).toEqual([-40, -20, 10, -13, 7, 9, 12, 2]);
  });

  test("a request that is too large for the queue fails alone", async () => {
    const server = await batchServer((prompt) => {
      if (prompt.length > 1) server.queueLimit = 0;
      return prompt;
    });
    server.onSubmit = () => (server.queueLimit = Infinity);
    const { results } = await job(server, [{ id: "huge", args: ["x".repeat(99_000)] }, ...inputsOf("a")]);
    expect([results.huge.error.message, results.a.value]).toEqual([expect.stringContaining("token limit"), "a"]);
  });

  test("a batch is sent again only after two runs could not find it", async () => {
    const server = Object.assign(await batchServer((prompt) => prompt), { notFound: 12 });
    expect((await job(server, inputsOf("a"))).error.message).toContain("cannot find the batch batch_0");
    expect([(await job(server, inputsOf("a"))).results.a.value, sizesAt(server)]).toEqual(["a", [1, 1]]);
  });

  test("one that the first release submitted is collected, but not for a call with a context", async () => {
    copyFileSync(join(ROOT, "test/data/journal-v1-batch.jsonl"), journal);
    const [, { requests }] = readFileSync(journal, "utf8").trim().split("\n").map(JSON.parse);
    const server = await batchServer(expect.unreachable);
    server.batches.push({ id: "batch_0", at: 0, results: requests.map((id, n) => ({ id, fate: `old ${n}` })) });
    expect((await job(server, numbered(2), { context: "bob" })).error.name).toBe("SetupError");
    expect((await job(server, numbered(2))).results).toMatchObject({ n0: { value: "old 0" }, n1: { value: "old 1" } });
  });
});

test("a job past a batch's limit is split", async () => {
  const server = await batchServer((prompt) => prompt);
  const stub = declaim.configure(app.echo, { model: MODELS.OpenAI(server) });
  const { results } = await outcomeOf(bulk(stub, numbered(50_001), { via: "batch" }));
  expect([Object.values(results).filter(({ id, value }) => id === value).length, sizesAt(server)]).toEqual([
    50_001,
    [50_000, 1],
  ]);
}, 180_000);

test("a provider with no batch API is named", async () => {
  const stub = declaim.configure(app.echo, { model: providers.ollama("llama3.2", { baseURL: "http://127.0.0.1:9" }) });
  expect((await outcomeOf(bulk(stub, inputsOf("a"), { via: "batch" }))).error.message).toContain("not from ollama");
});
