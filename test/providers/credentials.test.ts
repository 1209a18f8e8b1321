import { inspect } from "node:util";
import { Anthropic } from "@anthropic-ai/sdk";
import { AzureOpenAI } from "openai";
import { afterEach, describe, expect, test, vi } from "vitest";
import { ProviderError, SetupError } from "../../src/core/errors.js";
import type { Model } from "../../src/core/model.js";
import { anthropic } from "../../src/entries/anthropic.js";
import * as models from "../../src/entries/openai.js";
import { PROVIDER_ENTRIES } from "../../src/providers/names.js";
import { APIS } from "./support/apis.js";
import { ask, collect, type Handler, sendEvents, sendJson, serve } from "./support/wire.js";

afterEach(() => vi.unstubAllEnvs());

const CREATE = { ...models, anthropic };
const KEY = "sk-dummy/0123456789";

/** Provider, its variables, the URL of its requests, and whether it needs a key. */
const PROVIDERS: [keyof typeof CREATE, string, string, boolean][] = [
  ["openai", "OPENAI", "https://api.openai.com/v1/responses", true],
  ["compatible", "OPENAI", "https://api.openai.com/v1/chat/completions", true],
  ["anthropic", "ANTHROPIC", "https://api.anthropic.com/v1/messages", true],
  ["ollama", "OLLAMA", "http://localhost:11434/api/chat", false],
  ["llamacpp", "LLAMACPP", "http://localhost:8080/v1/chat/completions", false],
  ["vllm", "VLLM", "http://localhost:8000/v1/chat/completions", false],
  ["gemini", "GEMINI", "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions", true],
  ["mistral", "MISTRAL", "https://api.mistral.ai/v1/chat/completions", true],
  ["xai", "XAI", "https://api.x.ai/v1/chat/completions", true],
  ["openrouter", "OPENROUTER", "https://openrouter.ai/api/v1/chat/completions", true],
  ["deepseek", "DEEPSEEK", "https://api.deepseek.com/chat/completions", true],
];

/** What a model would send. Its `fetch` is a stand-in, so nothing leaves the process. */
async function attempt(create: (name: string, options: object) => Model, options = {}) {
  const sent = { url: "", headers: "" };
  const fetch = async (url: unknown, init: RequestInit) => {
    Object.assign(sent, { url: String(url), headers: [...new Headers(init.headers)].join("\n") });
    return new Response("Unauthorized", { status: 401 });
  };
  const error = await create("m", { ...options, fetch })
    .generate(ask())
    .catch((thrown) => thrown);
  return { ...sent, error, secrets: [...new Set(sent.headers.match(/(?<=env:)\w+/g))].sort() };
}

function fillEnvironment(): void {
  const names = ["OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"];
  for (const name of [...names, ...PROVIDERS.map(([, prefix]) => `${prefix}_API_KEY`)]) vi.stubEnv(name, `env:${name}`);
  for (const name of ["OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"]) vi.stubEnv(name, `x-extra: env:${name}`);
}

test("every provider that can be named is exported", () => {
  const named = Object.keys(PROVIDER_ENTRIES).filter((name) => PROVIDER_ENTRIES[name] === "declaim/openai");
  expect(Object.keys(models).sort()).toEqual(named.sort());
});

describe.each(PROVIDERS)("%s", (provider, variables, url, needsKey) => {
  const create = CREATE[provider];

  test("sends its own service what the environment has for it, and nothing else", async () => {
    fillEnvironment();
    const extras = { OPENAI: ["CUSTOM_HEADERS", "ORG_ID", "PROJECT_ID"], ANTHROPIC: ["CUSTOM_HEADERS"] }[variables];
    const secrets = ["API_KEY", ...(extras ?? [])].map((name) => `${variables}_${name}`);
    expect(await attempt(create)).toMatchObject({ url, secrets });
    vi.stubEnv(`${variables}_BASE_URL`, "http://127.0.0.1:9/proxy");
    expect(await attempt(create)).toMatchObject({ url: expect.stringContaining("127.0.0.1:9/proxy/"), secrets });
  });

  test("sends nothing from the environment to a baseURL given in code", async () => {
    fillEnvironment();
    const baseURL = "http://127.0.0.1:9";
    const keyless = await attempt(create, { baseURL, apiKey: undefined, organization: undefined });
    expect(keyless.secrets).toEqual([]);
    expect(keyless.headers).not.toMatch(/authorization|api-key/);
    expect(keyless.error.message).toContain(`${variables}_API_KEY is never sent to a baseURL given in code`);
    const keyed = await attempt(create, { baseURL, apiKey: KEY, defaultHeaders: { "x-team": "blue" } });
    expect(keyed.secrets).toEqual([]);
    expect(keyed.headers).toContain(KEY);
    expect(keyed.headers).toContain("x-team,blue");
  });

  test("with no key, names the variable", async () => {
    const { error } = await attempt(create);
    expect(error).toBeInstanceOf(needsKey ? SetupError : ProviderError);
    expect(error.message).toContain(`Set ${variables}_API_KEY`);
  });
});

test("ANTHROPIC_AUTH_TOKEN stands in for a key, and a credential in code wins over both", async () => {
  vi.stubEnv("ANTHROPIC_AUTH_TOKEN", "env:token");
  expect((await attempt(anthropic)).headers).toContain("authorization,Bearer env:token");
  vi.stubEnv("ANTHROPIC_API_KEY", "env:key");
  expect(await attempt(anthropic, { authToken: KEY })).toMatchObject({ secrets: [], error: { status: 401 } });
});

test("mistakes in the options are SetupErrors", async () => {
  const { error } = await attempt(models.ollama, { baseURL: "localhost:11434" });
  expect(error).toEqual(
    new SetupError("The baseURL of ollama() must be an http or https URL, such as http://localhost:11434."),
  );
  expect(() => models.compatible("m", { mode: "json" as never })).toThrow(SetupError);
  expect(() => models.compatible("m", { dialect: "gemini" as never })).toThrow("neutral, openai, anthropic, llamacpp");
});

describe.each(APIS)("$api keeps the key out of", ({ create, error }) => {
  const shown = (value: unknown) => inspect(value, { depth: null, showHidden: true }) + JSON.stringify(value);

  test.each<[string, Handler]>([
    ["an error's body and headers", sendJson(error(`Bad key ${KEY}`), 401, { "x-request-id": KEY, "x-echo": KEY })],
    ["an error in a stream", sendEvents([error(`Bad key ${encodeURIComponent(KEY)}`)])],
    ["a body that is no JSON", sendJson(`Bad key ${KEY}`)],
    ["the place where a long message is cut", sendJson(`Bad key ${".".repeat(1945)}${KEY}`)],
  ])("%s", async (_, handler) => {
    const { baseURL } = await serve(handler);
    for (const credential of [{ apiKey: KEY }, { apiKey: async () => KEY }, { defaultHeaders: { "api-key": KEY } }]) {
      const model = create("m", { baseURL, maxRetries: 0, ...credential });
      const thrown = await collect(model).catch((thrown) => thrown);
      expect(thrown.message).toContain("Bad key");
      expect(shown(thrown) + shown(model)).not.toContain("sk-dummy");
    }
  });

  test("the error for a key or a URL that cannot be sent", async () => {
    const { baseURL } = await serve(sendJson({}));
    const withPassword = baseURL.replace("//", "//me:sk-dummy@");
    for (const options of [{ baseURL, apiKey: `${KEY}\nmore` }, { baseURL: withPassword }]) {
      const thrown = await collect(create("m", { ...options, maxRetries: 0 })).catch((thrown) => thrown);
      expect(thrown).toBeInstanceOf(ProviderError);
      expect(shown(thrown)).not.toContain("sk-dummy");
    }
  });
});

test("a user's own client makes the requests, and its key stays out of errors", async () => {
  const { baseURL, requests } = await serve(sendJson({ error: { message: `Bad key ${KEY}` } }, 401));
  const client = new AzureOpenAI({ endpoint: baseURL, apiKey: KEY, apiVersion: "preview" });
  const claude = anthropic("m", { client: new Anthropic({ baseURL, apiKey: KEY }) });
  for (const model of [models.openai("mine", { client }), models.compatible("mine", { client }), claude]) {
    await expect(model.generate(ask())).rejects.toThrow("Bad key [redacted]");
  }
  expect(requests.map(({ url }) => url)).toEqual([
    "/openai/responses?api-version=preview",
    "/openai/deployments/mine/chat/completions?api-version=preview",
    "/v1/messages",
  ]);
});
