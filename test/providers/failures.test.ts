import { APICallError } from "@ai-sdk/provider";
import { describe, expect, test } from "vitest";
import { ContextLengthError, ProviderError } from "../../src/core/errors.js";
import type { Model } from "../../src/core/model.js";
import { fromAiSdk } from "../../src/entries/ai-sdk.js";
import { compatible } from "../../src/entries/openai.js";
import { providerError } from "../../src/providers/shared/failure.js";
import { APIS } from "./support/apis.js";
import { ask, collect, sse, streaming } from "./support/wire.js";

const said = (message: string, more = {}) => ({ error: { message, ...more } });

/** Each way in which the body of an error can arrive. */
function failuresOf(body: object, status: number): Promise<ProviderError[]> {
  const text = JSON.stringify(body);
  const fetch = async () => new Response(text, { status });
  const event = { type: "error", ...[body].flat()[0] };
  const failed = { statusCode: status, responseBody: text, url: "", requestBodyValues: {} };
  const aiSdk: Model = fromAiSdk(
    {
      specificationVersion: "v3",
      provider: "acme.chat",
      modelId: "m",
      doGenerate: () => Promise.reject(new APICallError({ message: "Bad Request", ...failed })),
      doStream: async () => ({ stream: ReadableStream.from([{ type: "error", error: event }]) }),
    },
    { maxRetries: 0 },
  );
  const calls = APIS.flatMap(({ create }) => [
    create("m", { ...streaming(""), fetch, maxRetries: 0 }).generate(ask()),
    collect(create("m", { ...streaming(sse([event])), maxRetries: 0 })),
  ]);
  return Promise.all([...calls, aiSdk.generate(ask()), collect(aiSdk)].map((call) => call.catch((error) => error)));
}

describe("a prompt that is too long is a ContextLengthError", () => {
  const llamacpp = said("request (700 tokens) exceeds the available context size (512 tokens), try increasing it");
  test.each<[string, object]>([
    ["OpenAI's code", said("Too much.", { code: "context_length_exceeded" })],
    ["OpenAI chat", said("Input tokens exceed the configured limit of 272000 tokens.")],
    ["Responses", said("Your input exceeds the context window of this model.")],
    ["Anthropic", said("prompt is too long: 210000 tokens > 200000 maximum", { type: "invalid_request_error" })],
    ["an older Claude", said("input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000")],
    ["Bedrock", { error: "Input is too long for requested model." }],
    ["Gemini", [said("The input token count (9) exceeds the maximum number of tokens allowed (8).", { code: 400 })]],
    ["Mistral", said("Prompt contains 9 tokens, too large for model with 8 maximum context length", { code: 3051 })],
    ["Groq", said("Please reduce the length of the messages or completion.")],
    ["xAI", { error: "This model's maximum prompt length is 131072 but the request contains 140000 tokens." }],
    ["vLLM", said("This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.")],
    ["OpenRouter", said("Provider returned error", { metadata: { raw: "prompt is too long: 9 tokens > 8 maximum" } })],
    ["llama.cpp's type", said("Too much.", { type: "exceed_context_size_error", n_ctx: 512 })],
    ["Ollama, from llama.cpp", { error: JSON.stringify(llamacpp) }],
    ["Ollama", { error: "the prompt is longer than the context length currently available to the model" }],
    ["Ollama 0.24", { error: "the input length exceeds the context length" }],
  ])("%s", async (_, body) => {
    for (const failure of await failuresOf(body, 400)) {
      expect(failure).toBeInstanceOf(ContextLengthError);
      expect(failure.retryable).toBe(false);
    }
  });

  test("in a batch's results", () => {
    const source = { provider: "anthropic", secrets: { holders: [] } };
    const result = { type: "invalid_request_error", message: "prompt is too long: 9 tokens > 8 maximum", status: 400 };
    expect(providerError(result, source)).toBeInstanceOf(ContextLengthError);
    const { wire } = compatible("m", streaming(""));
    expect(() => wire?.read(said("No.", { code: "context_length_exceeded" }), ask())).toThrow(ContextLengthError);
  });

  test.each<[number, object]>([
    [
      413,
      said("Request too large on tokens per minute (TPM): reduce your message size", { code: "rate_limit_exceeded" }),
    ],
    [429, said("Tokens per minute: reduce the length of the messages.", { code: "rate_limit_exceeded" })],
    [400, said("max_tokens is too large: 100000. This model supports at most 16384 completion tokens.")],
    [400, said("Invalid model: m", { code: 3051 })],
  ])("but not a %i of %j", async (status, body) => {
    for (const failure of await failuresOf(body, status)) expect(failure.name).toBe("ProviderError");
  });
});

const quota = (quotaId: string) => [
  said("You exceeded your current quota, please check your plan and billing details.", {
    code: 429,
    details: [{ violations: [{ quotaId }] }, { retryDelay: "41.5s" }],
  }),
];

test.each<[number, object]>([
  [400, said("You have reached your specified workspace API usage limits.", { type: "invalid_request_error" })],
  [429, said("You have reached your API usage limits.", { type: "rate_limit_error" })],
  [429, said("No.", { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } })],
  [429, said("You exceeded your current quota.", { code: "insufficient_quota" })],
  [429, [said("Your project has exceeded its monthly spending cap.", { code: 429 })]],
  [429, quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")],
])("a spending limit is not retryable: %i, %j", async (status, body) => {
  for (const failure of await failuresOf(body, status)) {
    expect(failure).toBeInstanceOf(ProviderError);
    expect(failure.retryable).toBe(false);
  }
});

test.each<[number, object]>([
  [41_500, quota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier")],
  [62_500, said("Rate limit reached. Please try again in 1m2.5s.", { code: "rate_limit_exceeded" })],
  [900, said("Rate limit reached. Please try again in 900ms.", { code: "rate_limit_exceeded" })],
  [7000, said("Please retry after 7 seconds.", { code: "429" })],
])("a wait of %i ms that is asked for in the body is the wait", async (retryAfterMs, body) => {
  for (const failure of await failuresOf(body, 429)) expect(failure).toMatchObject({ retryable: true, retryAfterMs });
});
