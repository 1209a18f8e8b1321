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

test("the process exits by itself", () => {
  const script = `require("declaim/local")
    .local(process.argv[1], ${JSON.stringify({ threads })})
    .generate(${JSON.stringify(ask(count, { maxTokens: 2 }))})
    .then((reply) => console.log(reply.stop))`;
  expect(execFileSync(process.execPath, ["-e", script, gguf], { encoding: "utf8", timeout: 120_000 })).toBe(
    "truncated\n",
  );
});
