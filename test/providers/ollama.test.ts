import { OpenAI } from "openai";
import { describe, expect, test } from "vitest";
import { AbortError, ContextLengthError, SetupError } from "../../src/core/errors.js";
import type { JsonSchema } from "../../src/core/json.js";
import { ollama } from "../../src/entries/openai.js";
import { last, lines, NDJSON, piece, sendLines } from "./support/ollama.js";
import { ask, collect, sendJson, serve, streaming, WEATHER } from "./support/wire.js";

const sent = (request, options = {}, name = "m") =>
  JSON.parse(JSON.stringify(ollama(name, options).wire.body(ask(request), false)));
const replay = (events, size?) => ollama("m", streaming(lines(events), size));
const hello = sendJson(last({ content: "Hi" }));

describe("the address", () => {
  test.each([
    ["", "/api/chat"],
    ["/v1", "/api/chat"],
    ["/v1/", "/api/chat"],
    ["/api", "/api/chat"],
    ["/ollama/v1", "/ollama/api/chat"],
  ])("with the path %j, requests go to %s", async (given, path) => {
    const { baseURL, requests } = await serve(hello);
    const model = ollama("m", { baseURL: baseURL + given });
    await model.generate(ask());
    expect([requests[0].url, model.wire.url()]).toEqual([path, baseURL + path]);
  });

  test("a host named api is not taken for a path", () => {
    expect(ollama("m", { baseURL: "http://api" }).wire.url()).toBe("http://api/api/chat");
  });

  test("a client of one's own gives the address, the key, the headers and the retries", async () => {
    const { baseURL, requests } = await serve(sendJson({ error: "busy" }, 503, { "retry-after": "0" }), hello);
    const options = { apiKey: "dummy", defaultHeaders: { "x-team": "blue" }, maxRetries: 1 };
    const client = new OpenAI({ baseURL: `${baseURL}/v1`, ...options });
    expect((await ollama("m", { client }).generate(ask())).message.content).toBe("Hi");
    const request = { url: "/api/chat", headers: { authorization: "Bearer dummy", "x-team": "blue" } };
    expect(requests).toMatchObject([request, request]);
  });
});

describe("a request", () => {
  test("forbids cutting, and has the schema and the options", () => {
    expect(sent({ format: WEATHER, temperature: 0, maxTokens: 9 }, { contextSize: 512 })).toEqual({
      model: "m",
      messages: [{ role: "user", content: "Hello" }],
      format: WEATHER.parameters,
      options: { num_ctx: 512, num_predict: 9, temperature: 0 },
      stream: false,
      truncate: false,
      shift: false,
    });
    expect(sent({ expectsJson: true }).format).toBe("json");
  });

  test("takes providerOptions in the names of either API", () => {
    const same = { seed: 1, top_p: 0.5, temperature: 1, frequency_penalty: 0.1, presence_penalty: 0.2 };
    const providerOptions = { ...same, max_tokens: 7, stop: "END", reasoning_effort: "none", keep_alive: "1h" };
    const body = sent(
      { maxTokens: 9, providerOptions },
      { providerOptions: { options: { top_k: 3 } }, contextSize: 8 },
    );
    expect(body.options).toEqual({ ...same, num_predict: 7, stop: ["END"], top_k: 3, num_ctx: 8 });
    expect(body).toMatchObject({ think: false, keep_alive: "1h" });
    const others = { reasoning: { effort: "high" }, response_format: { type: "json_object" } };
    expect(sent({ reasoning: "low", providerOptions: others })).toMatchObject({ think: "high", format: "json" });
  });

  test("keeps an image in its place in the text", () => {
    const image = { type: "image", mediaType: "image/png", data: "AAAA" };
    const content = [{ type: "text", text: "Before" }, image, { type: "text", text: "After" }];
    expect(sent({ messages: [{ role: "user", content }] }).messages).toEqual([
      { role: "user", content: "Before" },
      { role: "user", content: "", images: ["AAAA"] },
      { role: "user", content: "After" },
    ]);
  });

  test.each([
    [{ type: "image", url: "https://example.com/a.png" }, "Pass the image's bytes"],
    [{ type: "pdf", mediaType: "application/pdf", data: "AAAA" }, "no PDF"],
  ])("with %j is refused, so that a fallback can take over", async (part, advice) => {
    const request = ask({ messages: [{ role: "user", content: [part] }] });
    await expect(replay([last()]).generate(request)).rejects.toMatchObject({
      name: "ProviderError",
      message: expect.stringContaining(advice),
    });
  });

  test.each([0, 1.5, "8k"])("a contextSize of %j is a SetupError", (contextSize) => {
    expect(() => ollama("m", { contextSize })).toThrow(SetupError);
  });
});

describe("reasoning", () => {
  test.each([
    ["qwen3", undefined, undefined],
    ["qwen3", "none", false],
    ["magistral", "none", false],
    ["gpt-oss:20b", "none", "low"],
    ["gpt-oss:20b", "high", "high"],
  ])("%s at %s is sent as %s", (name, reasoning, think) => {
    expect(sent({ reasoning }, {}, name).think).toBe(think);
  });

  test.each(['"m" does not support thinking', 'think value "low" is not supported for this model'])(
    "after the refusal %j, the level is left out",
    async (error) => {
      const { baseURL, requests } = await serve(sendJson({ error }, 400), hello);
      expect((await ollama("m", { baseURL }).generate(ask({ reasoning: "low" }))).message.content).toBe("Hi");
      expect(requests.map(({ body }) => body.think)).toEqual(["low", undefined]);
    },
  );
});

describe("a reply", () => {
  const call = (name, args = {}) => ({ function: { index: 0, name, arguments: args } });

  test.each([1, 7, 10_000])("is read from pieces of %i bytes", async (size) => {
    const pieces = [{ thinking: "Hm" }, { content: "Grüße\n" }, { content: "🙂" }];
    const calls = [[call("f", { a: 1 }), call("f", { a: 1 })], [call("g")]].map((tool_calls) => ({ tool_calls }));
    expect(await collect(replay([...[...pieces, ...calls].map(piece), last()], () => size))).toMatchObject({
      stop: "complete",
      reasoning: "Hm",
      usage: { inputTokens: 10, outputTokens: 5 },
      streamed: {
        text: "Grüße\n🙂",
        calls: [
          { name: "f", arguments: '{"a":1}' },
          { name: "f", arguments: '{"a":1}' },
          { name: "g", arguments: "{}" },
        ],
      },
    });
  });

  test("keeps a long number in a call's arguments", () => {
    const text = JSON.stringify(last({ tool_calls: [call("f", { id: 7 })] })).replace("7", "12345678901234567891");
    expect(ollama("m").wire.read(text, ask()).message.toolCalls[0].arguments).toBe('{"id":12345678901234567891}');
  });

  test.each([
    ["reaches a limit", lines([piece({ content: "4" }), last({}, "length")])],
    ["has no last line", lines([piece({ content: "4" })])],
    ["ends inside a line", lines([piece({ content: "4" }), last()]).slice(0, -9)],
  ])("that %s is truncated", async (_, text) => {
    expect(await collect(ollama("m", streaming(text)))).toMatchObject({ stop: "truncated", message: { content: "4" } });
  });

  test.each([
    [{ maxTokens: 5 }, "length"],
    [{ providerOptions: { max_tokens: 5 } }, "length"],
    [{ maxTokens: 100 }, "contextSize"],
    [{}, "contextSize"],
  ])("that is cut off after 5 tokens, with %j, gives the reason %s", async (options, stopDetail) => {
    expect(await collect(replay([last({}, "length")]), ask(options))).toMatchObject({ stop: "truncated", stopDetail });
  });

  test.each([
    ["an error", '{"error":"the runner stopped"}\n', "the runner stopped"],
    ["a broken line", '{"message":{"content":"7\n', "expected a JSON object"],
  ])("with %s in the middle fails", async (_, line, message) => {
    const text = lines([piece({ content: "4" })]) + line + lines([last()]);
    await expect(collect(ollama("m", streaming(text)))).rejects.toThrow(message);
  });

  test("that stalls times out, and an abort closes the connection", async () => {
    const { baseURL, requests } = await serve((response) =>
      response.writeHead(200, NDJSON).write(lines([piece({ content: "4" })])),
    );
    const controller = new AbortController();
    const aborted = ollama("m", { baseURL }).generate(ask({ signal: controller.signal }), () => controller.abort());
    await expect(aborted).rejects.toThrow(AbortError);
    await requests[0].closed;
    await expect(collect(ollama("m", { baseURL, timeout: 200, maxRetries: 0 }))).rejects.toThrow(/timed out/);
  });
});

describe("a prompt that is too long", () => {
  const error = "the input length exceeds the context length";
  const quoted = {
    error: { type: "exceed_context_size_error", message: "request exceeds the available context size" },
  };

  test.each([
    ["as a 400", sendJson({ error }, 400)],
    ["in llama.cpp's words", sendJson({ error: JSON.stringify(quoted) }, 400)],
    ["in a stream", sendLines([{ error }])],
  ])("reported %s is a ContextLengthError that names the option", async (_, refusal) => {
    const { baseURL, requests } = await serve(refusal);
    const thrown = await collect(ollama("m", { baseURL })).catch((thrown) => thrown);
    expect(thrown).toBeInstanceOf(ContextLengthError);
    expect(thrown.message).toContain("contextSize");
    expect(requests).toHaveLength(1);
  });
});

describe("tools", () => {
  test("what Ollama would drop from a schema is said in other words", async () => {
    const Tree: JsonSchema = { type: "object", properties: { next: { $ref: "#/$defs/Tree" } } };
    const properties: Record<string, JsonSchema> = {
      kind: { type: "string", const: "oak" },
      at: { type: "string", format: "date", description: "When" },
      tree: { $ref: "#/$defs/Tree", description: "Which" },
    };
    const tools = [
      { name: "plant", strict: true, parameters: { type: "object" as const, properties, $defs: { Tree } } },
    ];
    expect(sent({ tools }).tools[0].function.parameters).toEqual({
      type: "object",
      properties: {
        kind: { type: "string", enum: ["oak"] },
        at: { type: "string", description: 'When\nformat: "date"' },
        tree: {
          type: "object",
          description: "Which",
          properties: { next: { type: "object", description: "$ref: #/$defs/Tree" } },
        },
      },
      $defs: { Tree },
    });
  });

  test.each([
    ['{ "name": "weather", "parameters": {"id": 12345678901234567891} }', '{"id":12345678901234567891}'],
    ['{"name":"weather","arguments":{}}', "{}"],
    ['{"name":"Ada","arguments":{}}', undefined],
    ['{"name":"weather","arguments":{},"age":3}', undefined],
    ['{"name":"weather"', undefined],
  ])("%s is read as a call only if it is nothing else", async (text, called) => {
    const model = replay([...[...text].map((content) => piece({ content })), last()]);
    const { streamed } = await collect(model, ask({ tools: [WEATHER] }));
    expect(streamed).toEqual(
      called ? { text: "", calls: [{ name: "weather", arguments: called }] } : { text, calls: [] },
    );
  });
});
