import { SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { declaim, load } from "../support/compile.js";
import { calls, failure, PNG, serve } from "./support.js";

const main = `
function weather(city: string) { if (city === "secret ruin") throw new TypeError(city); return { sky: "secret blue" }; }
/** @prompt Translate {text}. */
declare function translate(text: string): Promise<string>;
/** @prompt {question}{photo}
 * @tools weather, translate
 * @temperature 0.5 */
export declare function forecast(question: string, photo?: Uint8Array): Promise<{ text: string }>;
`;

const exporter = new InMemorySpanExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let forecast: any;
beforeAll(async () => {
  ({ forecast } = await load(main));
  provider.register();
});
beforeEach(() => exporter.reset());
afterAll(() => provider.shutdown());

const spans = () => exporter.getFinishedSpans();
const named = (name: string) => spans().filter((span) => span.name === name);
const recorded = () => JSON.stringify(spans().map(({ attributes, events, status }) => [attributes, events, status]));
const REPLIES = [calls(["weather", { city: "secret town" }]), '{"text":"secret answer"}'];

test("a call, its requests, its tools and their stubs nest under the program's span", async () => {
  const server = await serve([calls(["translate", { text: "a" }]), "b", '{"text":"c"}']);
  await trace.getTracer("test").startActiveSpan("handler", async (span) => {
    await server.use(forecast)("x");
    span.end();
  });
  const parentOf = (id: string | undefined) => spans().find((span) => span.spanContext().spanId === id)?.name;
  expect(spans().map(({ name, parentSpanContext }) => [name, parentOf(parentSpanContext?.spanId)])).toEqual([
    ["chat test", "invoke_agent forecast"],
    ["chat test", "invoke_agent translate"],
    ["invoke_agent translate", "execute_tool translate"],
    ["execute_tool translate", "invoke_agent forecast"],
    ["chat test", "invoke_agent forecast"],
    ["invoke_agent forecast", "handler"],
    ["handler", undefined],
  ]);
});

test("spans have the GenAI attributes, and no content", async () => {
  await (await serve(REPLIES)).use(forecast)("secret question");
  const model = { "gen_ai.provider.name": "compatible", "gen_ai.request.model": "test" };
  expect(named("chat test")[0]?.kind).toBe(SpanKind.CLIENT);
  expect(named("chat test")[0]?.attributes).toEqual({
    ...model,
    "gen_ai.operation.name": "chat",
    "gen_ai.request.temperature": 0.5,
    "gen_ai.response.id": "chatcmpl-1",
    "gen_ai.response.model": "test",
    "gen_ai.response.finish_reasons": ["tool_call"],
    "gen_ai.usage.input_tokens": 10,
    "gen_ai.usage.output_tokens": 5,
  });
  expect(named("execute_tool weather")[0]?.attributes).toEqual({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "weather",
    "gen_ai.tool.type": "function",
    "gen_ai.tool.call.id": "call_1",
  });
  expect(named("invoke_agent forecast")[0]?.attributes).toEqual({
    ...model,
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": "forecast",
    "gen_ai.output.type": "json",
    "gen_ai.usage.input_tokens": 20,
    "gen_ai.usage.output_tokens": 10,
  });
  expect(recorded()).not.toContain("secret");
});

test("traceContent adds messages and tools' data, but no attachment's bytes and no key", async () => {
  await (await serve(REPLIES)).use(forecast, { traceContent: true })("secret question", PNG);
  const attributes = named("chat test")[1]?.attributes ?? {};
  expect(JSON.parse(String(attributes["gen_ai.input.messages"])).slice(-3)).toEqual([
    { role: "user", parts: [{ type: "text", content: "secret question" }, { type: "image" }] },
    {
      role: "assistant",
      parts: [{ type: "tool_call", id: "call_1", name: "weather", arguments: '{"city":"secret town"}' }],
    },
    { role: "tool", parts: [{ type: "tool_call_response", id: "call_1", response: '{"sky":"secret blue"}' }] },
  ]);
  expect(attributes["gen_ai.output.messages"]).toContain("secret answer");
  expect(named("execute_tool weather")[0]?.attributes["gen_ai.tool.call.result"]).toBe('{"sky":"secret blue"}');
  expect(recorded()).not.toContain("dummy");
});

test("a failure marks its span with the error's type, and not its message", async () => {
  const server = await serve([calls(["weather", { city: "secret ruin" }]), '{"text":["secret"]}']);
  expect(await failure(server.use(forecast, { retries: 0 })("x"))).toBeInstanceOf(declaim.ParseError);
  const failed = spans().filter(({ status }) => status.code === SpanStatusCode.ERROR);
  expect(failed.map(({ name, attributes }) => [name, attributes["error.type"]])).toEqual([
    ["execute_tool weather", "TypeError"],
    ["invoke_agent forecast", "ParseError"],
  ]);
  expect(recorded()).not.toContain("secret");
});

test.each([
  ["anthropic.messages", "anthropic"],
  ["openai.responses", "openai"],
  ["azure.chat", "azure.ai.openai"],
  ["google.generative-ai", "gcp.gemini"],
  ["google.vertex.chat", "gcp.vertex_ai"],
  ["amazon-bedrock", "aws.bedrock"],
  ["mistral.chat", "mistral_ai"],
  ["acme.ai", "acme.ai"],
])("the provider %s is named %s", async (provider, expected) => {
  const generate = () => Promise.reject(new Error("No reply."));
  const model = { provider, name: "m", mode: "prompt", dialect: declaim.neutralDialect, generate };
  await expect(declaim.configure(forecast, { model })("x")).rejects.toThrow("No reply.");
  expect(named("chat m")[0]?.attributes["gen_ai.provider.name"]).toBe(expected);
});

test("cached tokens have the conventions' names", async () => {
  const usage = { inputTokens: 9, outputTokens: 1, cacheReadTokens: 5, cacheWriteTokens: 3 };
  const generate = async () => ({ message: { role: "assistant", content: '{"text":"a"}' }, stop: "complete", usage });
  const model = { provider: "acme", name: "m", mode: "prompt", dialect: declaim.neutralDialect, generate };
  await declaim.configure(forecast, { model })("x");
  expect(named("chat m")[0]?.attributes).toMatchObject({
    "gen_ai.usage.cache_read.input_tokens": 5,
    "gen_ai.usage.cache_write.input_tokens": 3,
  });
});
