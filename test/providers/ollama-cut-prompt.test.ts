// Ollama's copies of other providers' APIs. The replies have the fields that Ollama 0.24 sends.
import { describe, expect, test } from "vitest";
import { anthropic } from "../../src/entries/anthropic.js";
import { compatible, openai } from "../../src/entries/openai.js";
import { fromAiSdk } from "../../src/providers/ai-sdk/model.js";
import { ask, chunk, completion, outputMessage, SSE, sse } from "./support/wire.js";

const chat = (prompt_tokens) => ({
  ...completion({ content: "1000" }),
  model: "m",
  system_fingerprint: "fp_ollama",
  usage: { prompt_tokens, completion_tokens: 4 },
});
const response = (input_tokens) => ({
  id: "resp_597383",
  model: "m",
  status: "completed",
  frequency_penalty: 0,
  output: [outputMessage("1000")],
  usage: { input_tokens, output_tokens: 4 },
});
const message = (input_tokens) => ({
  id: "msg_0faf652be07cbdd8eccb3bbd",
  model: "m",
  content: [{ type: "text", text: "1000" }],
  stop_reason: "end_turn",
  usage: { input_tokens, output_tokens: 4 },
});

/** Options for a server that gives `reply`, and says its context size if it has one. */
function server(reply, context_length?: number) {
  const fetch = async (url) => {
    if (String(url) !== "http://127.0.0.1:9/api/ps")
      return Array.isArray(reply) ? new Response(sse(reply), { headers: SSE }) : Response.json(reply);
    const models = [
      { name: "other:latest", context_length: 1e6 },
      { name: "m:latest", context_length },
    ];
    return Response.json({ models }, { status: context_length ? 200 : 404 });
  };
  return { baseURL: "http://127.0.0.1:9/v1", apiKey: "dummy-key", fetch };
}

const REFUSED = { name: "ContextLengthError", message: expect.stringContaining("Use ollama()") };
const TAKEN = { message: { content: "1000" }, stop: "complete" };
const conversation = (first) => [first, "I have read it.", "What is the total?"];
const outcome = (model, texts = ["Hello"], onDelta?) => {
  const messages = texts.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
  return model.generate(ask({ messages }), onDelta).catch((error) => error);
};

describe.each([
  ["compatible", compatible, chat],
  ["openai", openai, response],
  ["anthropic", anthropic, message],
])("%s", (_, model, reply) => {
  test.each([
    ["a prompt cut to the context", 4096, 4096, undefined, REFUSED],
    ["a prompt cut to half of it", 2050, 4096, undefined, REFUSED],
    ["a dropped message", 20, 4096, conversation("発".repeat(1400)), REFUSED],
    ["a long prompt in a context of unknown size", 512, undefined, undefined, REFUSED],
    ["a prompt of under half the context", 2000, 4096, undefined, TAKEN],
    ["a conversation that fits", 500, 4096, conversation("word ".repeat(400)), TAKEN],
    ["a short prompt in a context of unknown size", 200, undefined, undefined, TAKEN],
  ])("%s", async (_, tokens, size, texts, expected) => {
    expect(await outcome(model("m", server(reply(tokens), size)), texts)).toMatchObject(expected);
  });

  test("another server's reply is not doubted", async () => {
    const other = { ...reply(4096), id: "msg_01XFDUDYJgAACzvnptvVoYEL", system_fingerprint: "fp_other" };
    expect(await outcome(model("m", server(other, 4096)))).toMatchObject(TAKEN);
  });
});

test("a stream with no usage is judged by the bytes of its prompt", async () => {
  const events = [{ ...chunk({ content: "1000" }, "stop"), model: "m", system_fingerprint: "fp_ollama" }];
  const model = compatible("m", server(events, 4096));
  expect(await outcome(model, ["word ".repeat(900)], () => {})).toMatchObject(REFUSED);
  expect(await outcome(model, ["word ".repeat(200)], () => {})).toMatchObject(TAKEN);
});

test("a response that reached the token limit is truncated, though Ollama calls it completed", async () => {
  const stopAt = async (max_output_tokens) =>
    (await outcome(openai("m", server({ ...response(10), max_output_tokens })))).stop;
  expect([await stopAt(4), await stopAt(5)]).toEqual(["truncated", "complete"]);
});

test.each([
  ["ollama.chat", 4096, REFUSED],
  ["ollama.chat", 200, TAKEN],
  ["google", 4096, TAKEN],
])("the AI SDK's provider %s, after %i tokens", async (provider, inputTokens, expected) => {
  const result = { content: [{ type: "text", text: "1000" }], finishReason: "stop", usage: { inputTokens } };
  const model = fromAiSdk({ specificationVersion: "v2", provider, modelId: "m", doGenerate: async () => result });
  expect(await outcome(model)).toMatchObject(expected);
});
