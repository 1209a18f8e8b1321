// What the stand-in for node-llama-cpp assumes, tried on the real one.
import { execFileSync } from "node:child_process";
import { AbortError, ContextLengthError, SetupError } from "declaim";
import { local } from "declaim/local";
import { expect, inject, test } from "vitest";
import { importLlamaCpp } from "../../src/providers/local/library.js";
import { Grammar } from "../../src/schema/grammar.js";
import { grammarCases, object } from "../providers/local/grammar-cases.js";
import { ask } from "./ask.js";

const { gguf, threads } = inject("live");
const model = local(gguf, { threads });
const count = "Count from 1 to 1000, with commas between the numbers.";
const logprobOf = ({ tokens }) => tokens.reduce((sum, token) => sum + token.logprob, 0);

test("llama.cpp reads each grammar as the tests' reader does", async () => {
  const llama = await (await importLlamaCpp()).getLlama({ logLevel: "error" });
  for (const { name, schema, takes, refuses } of grammarCases) {
    const rules = new Grammar();
    const grammar = await llama.createGrammar({ grammar: rules.print(rules.json(schema)) });
    expect(
      [...takes, ...refuses].filter((text) => grammar._testText(text)),
      name,
    ).toEqual(takes);
  }
});

test("a model with no template for tools calls one", async () => {
  const tools = [{ name: "weather", parameters: object({ city: { type: "string" } }), strict: true }];
  const request = ask("What is the weather in Paris?", { tools, toolChoice: "required", singleCall: true });
  const { toolCalls } = (await model.generate(request)).message;
  expect(toolCalls).toMatchObject([{ name: "weather", arguments: expect.stringMatching(/"city": ?"paris/i) }]);
});

test("sampling is greedy unless a temperature is set, and a seed repeats it", async () => {
  const write = async (more) =>
    (await model.generate(ask("Tell a story.", { maxTokens: 12, ...more }))).message.content;
  const seeded = { temperature: 1.5, providerOptions: { seed: 1, topP: 0.9, repeatPenalty: { penalty: 1.1 } } };
  const [greedy, sampled] = [await write(), await write(seeded)];
  expect([await write(), await write(seeded)]).toEqual([greedy, sampled]);
  expect(sampled).not.toBe(greedy);
});

test("a reply cut by maxTokens is truncated, and counted", async () => {
  const reply = await model.generate(ask(count, { maxTokens: 6 }));
  expect(reply).toMatchObject({ stop: "truncated", stopDetail: "maxTokens", usage: { outputTokens: 6 } });
  expect(reply.usage.inputTokens).toBeGreaterThan(10);
});

test("a full context ends the reply, or refuses the prompt", async () => {
  const small = local(gguf, { threads, contextSize: 256 });
  const endless = { type: "array", items: { type: "number" }, minItems: 500 };
  const format = { name: "numbers", parameters: endless, strict: true };
  const reply = await small.generate(ask(`${"word ".repeat(170)}${count}`, { format }));
  expect(reply).toMatchObject({ stop: "truncated", stopDetail: "contextSize" });
  await expect(small.generate(ask("word ".repeat(300)))).rejects.toThrow(/no room for a reply in a context of 256/);
  await expect(model.generate(ask("word ".repeat(9000)))).rejects.toThrow(ContextLengthError);
});

test("after an abort and a failing reader, queued calls get their own answers", async () => {
  const controller = new AbortController();
  const error = new Error("mine");
  const results = await Promise.allSettled([
    model.generate(ask(count, { signal: controller.signal }), () => controller.abort()),
    model.generate(ask(count), () => {
      throw error;
    }),
    model.generate(ask("What is the capital of France?", { maxTokens: 20 })),
    model.generate(ask("What is the capital of Italy?", { maxTokens: 20 })),
  ]);
  expect(results.map(({ value, reason }) => value?.message.content ?? reason)).toEqual([
    expect.any(AbortError),
    error,
    expect.stringContaining("Paris"),
    expect.stringContaining("Rome"),
  ]);
});

test("a file that is no model is a SetupError", async () => {
  await expect(local("package.json").generate(ask("Hi"))).rejects.toThrow(SetupError);
});

test("eight calls at once, which share a long system message, each get their own answer", async () => {
  const system = `Answer with the name of one city. ${"Be brief, and be right. ".repeat(15)}`;
  const capitals = { France: "Paris", Italy: "Rome", Spain: "Madrid", Japan: "Tokyo" };
  const questions = [...Object.entries(capitals), ...Object.entries(capitals)];
  const format = { name: "answer", parameters: object({ city: { type: "string" } }), strict: true };
  const capital = async (writer, country) => {
    const messages = [{ role: "system", content: system }, ...ask(`What is the capital of ${country}?`).messages];
    const { message, tokens } = await writer.generate(ask("", { format, probabilities: true, messages }));
    return { city: JSON.parse(message.content).city, logprob: logprobOf({ tokens }) };
  };
  const together = await Promise.all(questions.map(([country]) => capital(model, country)));
  expect(together.map(({ city }) => city)).toEqual(questions.map(([, city]) => city));
  // The second call copied the first's state. The model with one sequence reads it all.
  const alone = local(gguf, { threads, sequences: 1, contextSize: 512 });
  const { logprob } = await capital(alone, "Italy");
  await alone.unload();
  expect(Math.abs(together[1].logprob - logprob)).toBeLessThan(0.3);
});

test("a reply that outgrows its sequence goes on in a longer one, within its grammar", async () => {
  const numbers = { type: "array", items: { enum: [1234567890] }, minItems: 55, maxItems: 55 };
  const format = { name: "numbers", parameters: numbers, strict: true };
  const fresh = local(gguf, { threads, contextSize: 2048, sequences: 2 });
  const [long] = await Promise.all([
    fresh.generate(ask(`${"word ".repeat(430)}${count}`, { format })),
    fresh.generate(ask("Hi", { maxTokens: 2 })),
  ]);
  await fresh.unload();
  expect(long.usage.inputTokens).toBeLessThan(500);
  expect(long.usage.inputTokens + long.usage.outputTokens).toBeGreaterThan(1024);
  expect(JSON.parse(long.message.content)).toEqual(Array(55).fill(1234567890));
});

test("a token's probability is the same at any temperature, and the tokens spell the reply", async () => {
  const format = { name: "side", parameters: { enum: ["heads", "tails", "日本😀"] }, strict: true };
  const toss = (more) => model.generate(ask("Toss a coin.", { format, probabilities: true, ...more }));
  const replies = [await toss(), await toss({ temperature: 0.05, providerOptions: { topK: 1 } })];
  const [greedy, sampled] = replies.map(logprobOf);
  expect(greedy).toBeLessThan(-0.01);
  expect(sampled).toBeCloseTo(greedy, 1);
  const { tokens } = await toss({ format: { ...format, parameters: { enum: ["日本😀"] } } });
  expect([tokens.map(({ text }) => text).join(""), tokens.at(-1).text]).toEqual(['"日本😀"', ""]);
});

test("samples differ, with a seed or with none, and an unloaded model loads again", async () => {
  const story = async (writer, sample) =>
    (await writer.generate(ask("Tell a story.", { maxTokens: 12, temperature: 1.5, sample }))).message.content;
  const seeded = local(gguf, { threads, seed: 1 });
  const stories = [
    await story(seeded, 0),
    await story(seeded, 1),
    ...(await Promise.all([story(model), story(model)])),
  ];
  expect(new Set(stories).size).toBe(4);
  const again = async () => {
    await seeded.unload();
    return story(seeded, 1);
  };
  expect(await again()).toBe(await again());
});

test("of twenty calls on two sequences, 17 are answered and three aborted, and the process exits by itself", () => {
  const script = `
    const model = require("declaim/local").local(process.argv[1], ${JSON.stringify({ threads, sequences: 2 })});
    const request = ${JSON.stringify(ask(count, { maxTokens: 3 }))};
    const controller = new AbortController();
    const calls = Array.from({ length: 20 }, (_, index) =>
      [0, 1, 9].includes(index)
        ? model.generate({ ...request, signal: controller.signal }, () => controller.abort())
        : model.generate(request));
    Promise.allSettled(calls).then((results) => console.log(results.filter(({ value }) => value).length))`;
  expect(execFileSync(process.execPath, ["-e", script, gguf], { encoding: "utf8", timeout: 120_000 })).toBe("17\n");
});
