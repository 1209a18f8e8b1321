import { describe, expect, test } from "vitest";
import { LimitError, ProviderError } from "../../src/core/errors.js";
import type { Message } from "../../src/core/messages.js";
import type { Model, ModelRequest } from "../../src/core/model.js";
import { compatible, deepseek, gemini, mistral, openrouter } from "../../src/entries/openai.js";
import { ask, chunk, collect, completion, sendJson, serve, sse, streaming, WEATHER } from "./support/wire.js";

type Create = typeof compatible;

function replay(deltas: object[], create: Create = compatible, name = "m", finish = "stop"): Model {
  return create(name, streaming(sse([...deltas.map((delta) => chunk(delta)), chunk({}, finish), "[DONE]"])));
}

async function sent(create: Create, request: Partial<ModelRequest>, name = "m") {
  const { baseURL, requests } = await serve(sendJson(completion({ content: "" })));
  await create(name, { baseURL }).generate(ask(request));
  return requests[0].body;
}

const part = (index?: number, id?: string, name?: string, text?: unknown) => ({
  tool_calls: [{ index, id, function: { name, arguments: text } }],
});
const _ = undefined;

describe("tool calls in a stream", () => {
  test.each<[string, object[], string[]]>([
    [
      "interleaved",
      [part(0, "a", "f", "{"), part(1, "b", "g", "{"), part(0, _, _, "}"), part(1, _, _, "}")],
      ["f{}", "g{}"],
    ],
    ["no index", [part(_, "a", "f", '{"n"'), part(_, _, _, ":1}"), part(_, "b", "f", "{}")], ['f{"n":1}', "f{}"]],
    [
      "empty arguments, then the real ones with no id",
      [part(0, "a", "f", "{}"), part(0, _, "f", '{"n":1}')],
      ['f{"n":1}'],
    ],
    ["a name with Kimi's counter", [part(0, "a", "functions.f:0", "{}")], ["f{}"]],
    ["a first index of 1", [part(1, "a", "f", "{"), part(1, _, _, "}")], ["f{}"]],
    [
      "one index, told by id",
      [part(0, "a", "f", "{"), part(0, "", _, "}"), part(0, "b", "f", "{"), part(0, "", _, "}")],
      ["f{}", "f{}"],
    ],
    ["one index and empty ids", [part(0, "", "f", '{"n":1}'), part(0, "", "f", '{"n":1}')], ['f{"n":1}', 'f{"n":1}']],
    ["one id, told by index", [part(0, "a", "f", "{"), part(1, "a", "f", "{}"), part(0, "a", _, "}")], ["f{}", "f{}"]],
    ["a late name", [part(0, "a", _, '{"n"'), part(0, _, "f", ":1}")], ['f{"n":1}']],
    [
      "the name in every delta",
      [part(0, "a", "f", '{"n":'), part(0, "a", "f", "{}"), part(0, _, "f", "}")],
      ['f{"n":{}}'],
    ],
    ["a new id in every delta", [part(0, "a", "f", "{"), part(0, "b", _, "}")], ["f{}"]],
    ["empty deltas after the call", [part(0, "a", "f", "{}"), part(0, "a", "f", ""), part(1, "", "", "")], ["f{}"]],
    ["the call sent twice", [part(0, "a", "f", "{}"), part(0, "a", "f", "{}")], ["f{}"]],
    ["the call sent again, whole", [part(0, "a", "f", "{"), part(0, _, _, "}"), part(0, "a", "f", "{}")], ["f{}"]],
    ["empty arguments, then the real ones", [part(0, "a", "f", "{}"), part(0, "a", "f", '{"n":1}')], ['f{"n":1}']],
    [
      "empty arguments, then pieces",
      [part(0, "a", "f", "{}"), part(0, _, _, '{"n"'), part(0, _, _, ":1}")],
      ['f{"n":1}'],
    ],
    ["the real arguments, then empty ones", [part(0, "a", "f", '{"n":1}'), part(0, "a", "f", "{}")], ['f{"n":1}']],
    ["two calls with no id, one empty", [part(0, "", "f", "{}"), part(0, "", "f", '{"n":1}')], ["f{}", 'f{"n":1}']],
    [
      "template tokens in the name",
      [part(0, "a", "f<|channel|>commentary", "{"), part(0, "a", "functions.f", "}")],
      ["f{}"],
    ],
    ["no arguments", [part(0, "a", "f", ""), part(0, "b", "g")], ["f{}", "g{}"]],
    ["arguments as an object", [part(0, "a", "f", { n: 1 })], ['f{"n":1}']],
  ])("%s", async (_, deltas, expected) => {
    const { message, streamed, stop } = await collect(replay(deltas));
    const calls = message.toolCalls ?? [];
    expect(calls.map((call) => call.name + call.arguments)).toEqual(expected);
    expect(streamed.calls.map((call) => call.name + call.arguments)).toEqual(expected);
    expect(new Set(calls.map((call) => call.id).filter(Boolean)).size).toBe(expected.length);
    expect(stop).toBe("complete");
  });
});

describe("replies", () => {
  test("a stream that only repeats its usage has stalled", async () => {
    const { baseURL } = await serve((response) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      const timer = setInterval(() => response.write(sse([{ choices: [], usage: { prompt_tokens: 1 } }])), 20);
      response.on("close", () => clearInterval(timer));
    });
    await expect(collect(compatible("m", { baseURL, timeout: 200 }))).rejects.toThrow("timed out");
  });

  test.each([
    [["{", "}"], '{"n":1}'],
    [['{"n":null}'], '{"n":1}'],
    [['{"n":1}'], '{"m":2,"n":1}'],
  ])("the arguments %j and then %s, with one id, are one call", async (first, last) => {
    const { message } = await collect(replay([...first, last].map((text) => part(0, "a", "f", text))));
    expect(message.toolCalls).toEqual([{ id: "a", name: "f", arguments: last }]);
  });

  test("arguments that come again with more in them are one call", async () => {
    const { message } = await collect(replay([part(0, "a", "f", '{"n":1}'), part(0, "a", "f", '{"n":1,"m":2}')]));
    expect(message.toolCalls).toEqual([{ id: "a", name: "f", arguments: '{"n":1,"m":2}' }]);
  });

  test.each([
    ["length", "truncated"],
    ["model_length", "truncated"],
    ["something_new", "truncated"],
    ["content_filter", "refused"],
    ["STOP", "complete"],
  ])("the finish reason %s means %s", async (reason, stop) => {
    expect(await collect(replay([], compatible, "m", reason))).toMatchObject({ stop, stopDetail: reason });
  });

  test.each([
    ["error", false],
    ["insufficient_system_resource", true],
  ])("the finish reason %s is a ProviderError", async (reason, retryable) => {
    const thrown = await collect(replay([{ content: "Y" }], compatible, "m", reason)).catch((error) => error);
    expect(thrown).toBeInstanceOf(ProviderError);
    expect(thrown).toMatchObject({ retryable, message: expect.stringContaining(reason) });
  });

  test("a refusal is joined, and one that is no string is none", async () => {
    const refused = await collect(replay([{ refusal: "I can" }, { refusal: "not." }]));
    expect(refused).toMatchObject({ stop: "refused", stopDetail: "I cannot." });
    expect((await collect(replay([{ refusal: {}, content: "Yes" }]))).stop).toBe("complete");
  });

  test("chunks with no choices, other choices, and text beside the finish reason", async () => {
    const other = { choices: [{ index: 1, delta: { content: "No" } }] };
    const usage = { prompt_tokens: 3, completion_tokens: 1, total_tokens: 9 };
    const events = [{ id: "", choices: [] }, other, { id: "r1", ...chunk({ content: "Yes" }, "stop") }, { usage }];
    expect(await collect(compatible("m", streaming(sse(events))))).toMatchObject({
      id: "r1",
      message: { content: "Yes" },
      stop: "complete",
      usage: { inputTokens: 3, outputTokens: 6 },
    });
  });

  test.each<[unknown[], string]>([
    [[[{ type: "thinking", thinking: [] }], [{ type: "text", text: "Yes" }]], "Yes"],
    [[..."\n<think>Well…</think>\n\nYes"], "Yes"],
    [["<think>a</think> Yes <think>b</think>"], "Yes <think>b</think>"],
    [[..."<think> is a tag"], "<think> is a tag"],
    [[..." <thing>"], " <thing>"],
    [["<th"], "<th"],
  ])("content %j is %j", async (pieces, text) => {
    const { message, streamed } = await collect(replay(pieces.map((content) => ({ content }))));
    expect([message.content, streamed.text]).toEqual([text, text]);
  });

  test("reasoning has a bound of its own", async () => {
    const thinking = (length: number) => replay([{ reasoning: "x".repeat(length) }, { content: "Yes" }]);
    expect((await collect(thinking(1000), ask({ maxLength: 3 }))).message.content).toBe("Yes");
    await expect(collect(thinking(5e6), ask({ maxLength: 3 }))).rejects.toThrow(LimitError);
  });
});

describe("requests", () => {
  test("carry the schema, the tools and the options", async () => {
    const { name, description, parameters } = WEATHER;
    const options = { toolChoice: "required", singleCall: true, temperature: 0, maxTokens: 9 } as const;
    const providerOptions = { seed: 1, max_tokens: 10 };
    expect(await sent(compatible, { format: WEATHER, tools: [WEATHER], providerOptions, ...options })).toEqual({
      model: "m",
      messages: [{ role: "user", content: "Hello" }],
      response_format: { type: "json_schema", json_schema: { name, description, schema: parameters, strict: true } },
      tools: [{ type: "function", function: WEATHER }],
      tool_choice: "required",
      parallel_tool_calls: false,
      temperature: 0,
      ...providerOptions,
    });
  });

  test("suit OpenAI's reasoning models", async () => {
    const body = await sent(compatible, { temperature: 0, maxTokens: 9 }, "o3-mini");
    expect(body).toEqual({ model: "o3-mini", messages: expect.anything(), max_completion_tokens: 9 });
  });

  test("ask for JSON mode only where it is known to exist", async () => {
    expect((await sent(deepseek, { expectsJson: true })).response_format).toEqual({ type: "json_object" });
    expect((await sent(compatible, { expectsJson: true })).response_format).toBeUndefined();
  });

  test("carry images and PDFs", async () => {
    const image = { type: "image", url: "https://example.com/a.png" } as const;
    const messages: Message[] = [
      { role: "user", content: [image, { type: "pdf", mediaType: "application/pdf", data: "AA==" }] },
    ];
    const url = "data:application/pdf;base64,AA==";
    expect((await sent(compatible, { messages })).messages[0].content).toEqual([
      { type: "image_url", image_url: { url: image.url } },
      { type: "file", file: { filename: "document.pdf", file_data: url } },
    ]);
    expect((await sent(mistral, { messages })).messages[0].content[1]).toEqual({
      type: "document_url",
      document_url: url,
    });
  });

  test("make OpenRouter choose an endpoint that takes the schema, beside the user's routing", async () => {
    const body = await sent(openrouter, { format: WEATHER, providerOptions: { provider: { sort: "price" } } });
    expect(body.provider).toEqual({ require_parameters: true, sort: "price" });
  });
});

describe("opaque state", () => {
  const saved = async (model: Model): Promise<Message[]> =>
    JSON.parse(JSON.stringify([(await collect(model)).message]));

  test("Gemini gets a signature back, even one that came in a delta of its own", async () => {
    const extra_content = { google: { thought_signature: "c2ln" } };
    const deltas = [part(_, "", "f", "{}"), { tool_calls: [{ extra_content }] }, part(_, "", "g", "{}")];
    const messages = await saved(replay(deltas, gemini));
    const calls = (await sent(gemini, { messages })).messages[0].tool_calls;
    expect(calls.map((call: { extra_content: unknown }) => call.extra_content)).toEqual([extra_content, undefined]);
    expect(JSON.stringify(await sent(compatible, { messages }))).not.toContain("c2ln");
  });

  test("reasoning_content goes back only to the model that wrote it", async () => {
    const deltas = [{ reasoning_content: "Hm" }, { reasoning_content: "m", content: "Yes" }];
    const plain = { role: "assistant", content: "Yes" };
    for (const create of [deepseek, compatible]) {
      const messages = await saved(replay(deltas, create));
      expect((await sent(create, { messages })).messages).toEqual([{ ...plain, reasoning_content: "Hmm" }]);
      expect((await sent(mistral, { messages })).messages).toEqual([plain]);
      expect((await sent(compatible, { messages }, "another")).messages).toEqual([plain]);
    }
  });

  test("Mistral gets its thinking back whole, with the signature", async () => {
    const thinking = (text: string, more = {}) => ({ type: "thinking", thinking: [{ type: "text", text }], ...more });
    const deltas = [[thinking("Hm")], [thinking("m", { signature: "c2ln" })], "Yes"].map((content) => ({ content }));
    expect((await collect(replay(deltas, mistral))).reasoning).toBe("Hmm");
    const { messages } = await sent(mistral, { messages: await saved(replay(deltas, mistral)) });
    expect(messages[0].content).toEqual([thinking("Hmm", { signature: "c2ln" }), { type: "text", text: "Yes" }]);
  });

  test("OpenRouter gets whole reasoning blocks back, and for Gemini only those of this turn", async () => {
    const text = { type: "reasoning.text", index: 0 };
    const encrypted = { type: "reasoning.encrypted", index: 1, data: "ZGF0YQ" };
    const pieces = [
      { ...text, text: "Hm", signature: "" },
      { ...text, text: "m" },
      { ...text, signature: "c2ln" },
      encrypted,
    ];
    const deltas = [...pieces.map((piece) => ({ reasoning_details: [piece] })), { content: "Yes" }];
    const blocks = [{ ...text, text: "Hmm", signature: "c2ln" }, encrypted];
    for (const [name, earlier] of [
      ["anthropic/claude-opus-4.6", blocks],
      ["google/gemini", undefined],
    ] as const) {
      const [reply] = await saved(replay(deltas, openrouter, name));
      const { messages } = await sent(openrouter, { messages: [reply, { role: "user", content: "So?" }, reply] }, name);
      expect([messages[0].reasoning_details, messages[2].reasoning_details]).toEqual([earlier, blocks]);
    }
  });
});
