// The habits of single Chat Completions servers, as a program meets them.

import { beforeAll, describe, expect, test } from "vitest";
import { fromAiSdk } from "../../src/providers/ai-sdk/model.js";
import type { RequestBody } from "../support/chat-server.js";
import { load } from "../support/compile.js";
import { chatFaults } from "./support/refusals.js";
import { CHAT, sendTurn } from "./support/simulated.js";
import { ask, completion, refusing, sendEvents, sendJson, serve, WEATHER } from "./support/wire.js";

const SOURCE = `
export { configure, stream } from "declaim";
export * from "declaim/openai";

/** The stock of an item. */
export function stock(item: string): number {
  return item.length;
}

/**
 * @prompt Count the {item}.
 * @tools stock
 */
export declare function count(item: string): Promise<string>;

interface Page {
  /** @pattern ^https:// */
  url: string;
  links: Page[];
}

/** @prompt Map {site} */
export declare function map(site: string): Promise<Page>;
`;

let app: RequestBody;
beforeAll(async () => {
  app = await load(SOURCE);
});

const turn = (provider, turn) =>
  refusing(
    (body) => chatFaults(body, provider),
    sendTurn(CHAT, 0, () => turn),
  );

describe("a reply that the server rejects", () => {
  const error = {
    message: "Failed to call a function.",
    code: "tool_use_failed",
    failed_generation: "<function=stock>",
  };

  test.each([
    ["with a 400", sendJson({ error }, 400)],
    ["in a stream", sendEvents([{ error }])],
  ])("%s is shown to the model, which is asked again", async (_, rejection) => {
    const { baseURL, requests } = await serve(rejection, turn("groq", { text: "Four." }));
    expect(await app.configure(app.count, { model: app.groq("llama", { baseURL }) })("figs")).toBe("Four.");
    const [, written, feedback] = requests[1].body.messages;
    expect([written.content, feedback.content]).toEqual([
      error.failed_generation,
      expect.stringContaining(error.message),
    ]);
  });

  test("by its finish reason ends as a ParseError that names it", async () => {
    const { baseURL, requests } = await serve(
      sendJson(completion({}, "function_call_filter: MALFORMED_FUNCTION_CALL")),
    );
    const count = app.configure(app.count, { model: app.gemini("gemini-3-pro", { baseURL }), retries: 1 });
    await expect(count("figs")).rejects.toMatchObject({
      name: "ParseError",
      message: expect.stringContaining("MALFORMED"),
    });
    expect(requests).toHaveLength(2);
  });
});

test("an answer that stays in reasoning_content is an error that says so", async () => {
  const { baseURL } = await serve(sendJson(completion({ content: "", reasoning_content: "Four." })));
  for (const stub of [app.count, app.map]) {
    const call = app.configure(stub, { model: app.vllm("qwen3", { baseURL }), retries: 0 });
    await expect(call("figs")).rejects.toThrow("went into the reasoning");
  }
});

describe("compatible, with tools on a recent GPT", () => {
  const count = async (name, options = {}) => {
    const { baseURL } = await serve(turn("compatible", { text: "Four." }));
    return app.configure(app.count, { model: app.compatible(name, { baseURL }), ...options })("figs");
  };

  test("switches reasoning off where the model allows that", async () => {
    expect(await count("gpt-5.6")).toBe("Four.");
  });

  test.each([
    ["gpt-6.2-sol", {}],
    ["gpt-8", {}],
    ["gpt-5.6", { reasoning: "high" }],
  ])("on %s with %j, names openai()", async (name, options) => {
    await expect(count(name, options)).rejects.toThrow("Use openai()");
  });
});

describe("no server may drop part of a prompt", () => {
  const off = { id: "context-compression", enabled: false };

  test("OpenRouter is known by its address, and as a provider of the AI SDK", async () => {
    const pluginsAt = (baseURL) => app.compatible("m", { baseURL }).wire.body(ask(), false).plugins;
    expect(["https://openrouter.ai/api/v1", "https://example.com/v1"].map(pluginsAt)).toEqual([[off], undefined]);
    expect(app.openai("m", { baseURL: "https://openrouter.ai/api/v1" }).wire.body(ask(), false).plugins).toEqual([off]);
    const doGenerate = ({ providerOptions }) => Promise.reject(new Error(JSON.stringify(providerOptions)));
    const settings = { plugins: [{ id: "web" }] };
    const model = fromAiSdk({ specificationVersion: "v3", provider: "openrouter", modelId: "m", settings, doGenerate });
    const sent = { openrouter: { plugins: [{ id: "web" }, off] } };
    await expect(model.generate(ask())).rejects.toThrow(JSON.stringify(sent));
  });

  test.each([
    [undefined, [off]],
    [{ plugins: [{ id: "web" }] }, [{ id: "web" }, off]],
    [{ plugins: [{ id: "context-compression" }] }, [{ id: "context-compression" }]],
    [{ transforms: ["middle-out"] }, undefined],
  ])("OpenRouter with the options %j gets the plugins %j", (providerOptions, plugins) => {
    for (const name of ["x-ai/grok-4", "anthropic/claude-opus-5.5", "gryphe/mythomax-l2-13b"]) {
      expect(app.openrouter(name, { providerOptions }).wire.body(ask(), false).plugins).toEqual(plugins);
      expect(app.openrouter(name).wire.body(ask({ providerOptions }), false).plugins).toEqual(plugins);
    }
  });

  test("llama.cpp keeps all of it when a reply fills the context", () => {
    expect(app.llamacpp("m").wire.body(ask(), false).n_keep).toBe(-1);
  });
});

describe("xAI", () => {
  test("takes a recursive type, and leaves room after a pattern's prefix", async () => {
    const page = { url: "https://a.example", links: [{ url: "https://b.example", links: [] }] };
    const { baseURL, requests } = await serve(turn("xai", { text: JSON.stringify(page) }));
    expect(await app.configure(app.map, { model: app.xai("grok-4.6", { baseURL }) })("it")).toEqual(page);
    expect(requests[0].body.response_format.json_schema.schema.properties.url.pattern).toBe("^https://[\\s\\S]*$");
  });

  const sent = (schema) => {
    const tools = [{ ...WEATHER, strict: false, parameters: { type: "object", properties: { a: schema } } }];
    return app.xai("grok-4.6").wire.body(ask({ tools }), false).tools[0].function.parameters.properties.a;
  };
  const TEXTS = ["", "a", "b", "ab", "ba", "xay", "a|b", "a$", "a$x", "^a", "x\na", "\\", "a\\x"];

  test.each(["a", "^a", "a$", "^a$", "^a|b$", "^(a|b)", "a\\$", "[$^|]", "[^a]$", "a\\|b", "\\\\$", ""])(
    "the pattern %j matches whole what it matched in part",
    (pattern) => {
      const whole = new RegExp(`^(?:${sent({ type: "string", pattern }).pattern})$`);
      expect(TEXTS.filter((text) => whole.test(text))).toEqual(TEXTS.filter((text) => new RegExp(pattern).test(text)));
    },
  );

  test.each(["^\\p{L}+$", "(^a|b)c", "a(?=b)", "\\ba"])("the pattern %j is only described", (pattern) => {
    expect(sent({ type: "string", pattern })).toEqual({
      type: "string",
      description: `pattern: ${JSON.stringify(pattern)}`,
    });
  });

  test("an open object stays open, and a boolean schema is spelled out", () => {
    expect([sent({ type: "object" }), sent(true)]).toEqual([{ type: "object", additionalProperties: true }, {}]);
  });
});
