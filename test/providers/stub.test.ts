import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import type { RequestBody } from "../support/chat-server.js";
import { load } from "../support/compile.js";
import { APIS } from "./support/apis.js";
import { OLLAMA } from "./support/ollama.js";
import { CHAT, MESSAGES, type Protocol, RESPONSES, sendTurn, type Turn } from "./support/simulated.js";
import { type Handler, refusing, SSE, sendEvents, sendJson, serve, sse } from "./support/wire.js";

const SOURCE = `
import type { tags } from "declaim";
export { configure, fallback, ProviderError, run, TruncatedError } from "declaim";
export * from "declaim/anthropic";
export * from "declaim/openai";

interface Stock {
  counts: Record<string, number>;
  total: number & tags.Minimum<0>;
}

export const counted: string[] = [];

/** How many of an item there are. */
export function count(item: string): number {
  counted.push(item);
  return item.length;
}

export const example: Stock = { counts: { plums: 5 }, total: 5 };

/**
 * @user Take stock of the plums.
 * @assistant {example}
 * @prompt Take stock of the {items}.
 * @tools count
 */
export declare function takeStock(items: string): Promise<Stock>;
`;

const STOCK = { counts: { figs: 4, apples: 6 }, total: 10 };

let app: RequestBody;
beforeAll(async () => {
  app = await load(SOURCE);
});
beforeEach(() => {
  app.counted.length = 0;
});

const counting = (...items: string[]): Turn => ({
  text: "Counting.",
  calls: items.map((item) => ({ name: "count", arguments: JSON.stringify({ item }) })),
});

/** Answers as the request asks: through the return tool if there is one, and with a record in the schema's form. */
function answering(protocol: Protocol, total: number): (body: RequestBody) => Turn {
  return (body) => {
    const wantsEntries = /"key\\?":\{\\?"type/.test(JSON.stringify(body));
    const counts = wantsEntries ? Object.entries(STOCK.counts).map(([key, value]) => ({ key, value })) : STOCK.counts;
    const text = JSON.stringify({ counts, total });
    const name = protocol.toolNames(body).find((name) => name !== "count");
    return name ? { calls: [{ name, arguments: text }] } : { text };
  };
}

function turns(protocol: Protocol, script: ((body: RequestBody) => Turn)[], provider?: string): Handler[] {
  const faults = (body: RequestBody) => protocol.faults(body, provider);
  return script.map((turn, number) => refusing(faults, sendTurn(protocol, number, turn)));
}

const streamed = (model: RequestBody) => ({
  ...model,
  generate: (request: object) => model.generate(request, () => {}),
});
const takeStock = (model: object) =>
  app.run(app.configure(app.takeStock, { model, temperature: 0 }), "figs and apples");

/** A provider, a model, its protocol, and whether it wants back the reasoning fields of a message. */
const MODELS: [string, string, Protocol, boolean][] = [
  ["openai", "gpt-5", RESPONSES, true],
  ["anthropic", "claude-opus-4-6", MESSAGES, true],
  ["anthropic", "claude-opus-5-5", MESSAGES, true],
  ["compatible", "gpt-6.1-terra", CHAT, true],
  ["ollama", "qwen3", OLLAMA, true],
  ["llamacpp", "qwen3", CHAT, true],
  ["vllm", "qwen3", CHAT, true],
  ["gemini", "gemini-3-pro", CHAT, false],
  ["mistral", "mistral-large", CHAT, false],
  ["xai", "grok-4", CHAT, false],
  ["groq", "openai/gpt-oss-120b", CHAT, true],
  ["openrouter", "anthropic/claude-opus-5.5", CHAT, true],
  ["deepseek", "deepseek-v4", CHAT, true],
];

describe.each(MODELS)("%s:%s", (provider, name, protocol, wantsReasoning) => {
  const modes = ["deepseek", "groq"].includes(provider) ? ["tool", "prompt"] : ["native", "tool", "prompt"];

  test.each(modes)("runs tools and corrects an answer in %s mode", async (mode) => {
    for (const wrap of [(model: object) => model, streamed]) {
      const script = [() => counting("figs", "apples"), answering(protocol, -1), answering(protocol, 10)];
      const { baseURL, requests } = await serve(...turns(protocol, script, provider));
      const result = await takeStock(wrap(app[provider](name, { baseURL, mode })));
      expect(result).toMatchObject({ value: STOCK, usage: { inputTokens: 30, outputTokens: 15 } });
      expect(app.counted.splice(0)).toEqual(["figs", "apples"]);
      const [first, second, third] = requests.map(({ body }) => protocol.history(body));
      expect(second.slice(0, first.length)).toEqual(first);
      expect(third.slice(0, second.length)).toEqual(second);
      expect(JSON.stringify(third.at(-1))).toContain("$.total");
      expect([...new Set(JSON.stringify(third).match(/state\d/g))]).toEqual(wantsReasoning ? ["state0", "state1"] : []);
    }
  });
});

describe.each([
  { provider: "compatible", protocol: CHAT, error: APIS[0].error, next: "anthropic", nextProtocol: MESSAGES },
  { provider: "openai", protocol: RESPONSES, error: APIS[1].error, next: "compatible", nextProtocol: CHAT },
  { provider: "anthropic", protocol: MESSAGES, error: APIS[2].error, next: "openai", nextProtocol: RESPONSES },
])("with $provider, no tool runs twice", ({ provider, protocol, error, next, nextProtocol }) => {
  const NAME = "gpt-5";
  const SOON = { "retry-after-ms": "1" };
  const script = (protocol: Protocol) => [() => counting("figs"), () => counting("apples"), answering(protocol, 10)];
  /** A stream that holds a whole call, and lacks only its ending. */
  const unfinished = protocol.write(counting("apples"), "state9").events.slice(0, protocol === RESPONSES ? -1 : -2);

  /** A model whose second request meets the fault. */
  const meeting = async (fault: Handler) => {
    const [first, ...rest] = turns(protocol, script(protocol));
    const { baseURL } = await serve(first, fault, ...rest);
    return streamed(app[provider](NAME, { baseURL, timeout: 750 }));
  };

  test.each<[string, Handler]>([
    ["a 429", sendJson(error("slow down"), 429, { "retry-after": "0.01" })],
    ["a 500", sendJson(error("oops"), 500, SOON)],
    ["an HTML error page", sendJson("<title>Bad gateway</title>", 502, { "content-type": "text/html", ...SOON })],
    ["a reset", (response) => response.socket?.resetAndDestroy()],
  ])("when %s is retried", async (_, fault) => {
    expect((await takeStock(await meeting(fault))).value).toEqual(STOCK);
    expect(app.counted).toEqual(["figs", "apples"]);
  });

  test.each<[string, Handler, string]>([
    ["an error", sendEvents([...unfinished, error("overloaded")]), "ProviderError"],
    [
      "a reset",
      (response) => response.writeHead(200, SSE).write(sse(unfinished), () => response.destroy()),
      "ProviderError",
    ],
    ["a stall", (response) => response.writeHead(200, SSE).write(sse(unfinished)), "ProviderError"],
    ["an early close", sendEvents(unfinished), "TruncatedError"],
  ])("when %s in a stream ends the call", async (_, fault, expected) => {
    await expect(takeStock(await meeting(fault))).rejects.toThrow(app[expected]);
    expect(app.counted).toEqual(["figs"]);
  });

  test("when another provider takes over", async () => {
    const { baseURL, requests } = await serve(...turns(nextProtocol, script(nextProtocol)).slice(1));
    const failing = await meeting(sendEvents([...unfinished, error("overloaded")]));
    expect((await takeStock(app.fallback(failing, app[next](NAME, { baseURL })))).value).toEqual(STOCK);
    expect(app.counted).toEqual(["figs", "apples"]);
    expect(JSON.stringify(requests[0].body)).not.toMatch(/state\d/);
  });
});
