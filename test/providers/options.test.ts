// Portable options, usage and attachments, in each provider's terms.
import { describe, expect, test } from "vitest";
import { fromAiSdk } from "../../src/entries/ai-sdk.js";
import { anthropic } from "../../src/entries/anthropic.js";
import * as presets from "../../src/entries/openai.js";
import { anthropicFaults, chatFaults, responsesFaults } from "./support/refusals.js";
import { CHAT, MESSAGES, RESPONSES } from "./support/simulated.js";
import { ask, chunk, collect, completion, sse, streaming, WEATHER } from "./support/wire.js";

const FAULTS = { anthropic: anthropicFaults, openai: responsesFaults };

/** The body for `provider:name`, which that provider must take. */
function body(model: string, request) {
  const [provider, name] = model.split(":");
  const sent = JSON.parse(JSON.stringify({ anthropic, ...presets }[provider](name).wire.body(ask(request), false)));
  expect((FAULTS[provider] ?? chatFaults)(sent, provider)).toEqual([]);
  return sent;
}

/** What a model of the AI SDK is called with, and the reply to its result. */
async function viaAiSdk(model: string, request, result = {}) {
  const [specificationVersion, provider, modelId] = model.split(":");
  let call = {};
  const doGenerate = async (options) => {
    call = options;
    return { content: [], finishReason: "stop", ...result };
  };
  const reply = await fromAiSdk({ specificationVersion, provider, modelId, doGenerate }).generate(ask(request));
  return { ...call, reply };
}

const user = (content) => ({ role: "user", content });
const system = (content) => ({ role: "system", content });
const assistant = (content) => ({ role: "assistant", content });

describe("reasoning", () => {
  const adaptive = { type: "adaptive", display: "summarized" };

  test.each([
    ["openai:gpt-6.1-terra", "none", { reasoning: { effort: "none" }, temperature: 0 }],
    ["openai:gpt-6.2-sol", "none", { reasoning: { effort: "low" } }],
    ["openai:gpt-9-new", "none", { reasoning: { effort: "low" } }],
    ["openai:gpt-5.4-pro", "low", { reasoning: { effort: "medium" } }],
    ["openai:gpt-4.1", "high", { temperature: 0 }],
    ["compatible:gpt-5.5", "high", { reasoning_effort: "high" }],
    ["compatible:openai/gpt-5.5", "low", { reasoning_effort: "low", temperature: 0 }],
    ["compatible:any", "low", { reasoning_effort: "low", temperature: 0 }],
    ["anthropic:claude-sonnet-5-6", "medium", { thinking: adaptive, output_config: { effort: "medium" } }],
    ["anthropic:claude-opus-5-5", "none", { output_config: { effort: "low" } }],
    ["anthropic:claude-sonnet-5-6", "none", { output_config: { effort: "low" } }],
    ["anthropic:claude-sonnet-5-5", "none", { thinking: { type: "between_tools" } }],
    ["anthropic:claude-opus-4-6", "none", { thinking: { type: "disabled" }, temperature: 0 }],
    ["anthropic:claude-haiku-4-5", "low", { thinking: { type: "enabled", budget_tokens: 2048 } }],
    ["gemini:gemini-3-pro", "none", { reasoning_effort: "low", temperature: 0 }],
    ["mistral:mistral-small-latest", "low", { reasoning_effort: "high", temperature: 0 }],
    ["mistral:mistral-large-latest", "low", { temperature: 0 }],
    ["xai:grok-4", "high", { temperature: 0 }],
    ["groq:openai/gpt-oss-20b", "none", { reasoning_effort: "low", temperature: 0 }],
    ["groq:llama-3.3-70b", "high", { temperature: 0 }],
    ["vllm:qwen3", "none", { chat_template_kwargs: { enable_thinking: false }, temperature: 0 }],
    ["deepseek:deepseek-v4", "none", { thinking: { type: "disabled" }, temperature: 0 }],
    ["openrouter:anthropic/claude-opus-5.5", "none", { reasoning: { effort: "low" } }],
  ])("%s at %s", (model, reasoning, expected) => {
    const {
      model: _,
      messages,
      input,
      store,
      include,
      max_tokens,
      plugins,
      prompt_cache_options,
      ...fields
    } = body(model, { reasoning, temperature: 0 });
    expect(fields).toEqual(expected);
  });

  test("the provider's own field wins", () => {
    const providerOptions = { reasoning: { effort: "xhigh" } };
    expect(body("openai:gpt-6-luna", { reasoning: "low", providerOptions }).reasoning).toEqual({ effort: "xhigh" });
  });

  test("a thinking budget fits maxTokens, and the text asks for a call that it cannot force", () => {
    const request = { reasoning: "high", maxTokens: 4000, tools: [WEATHER], toolChoice: "required" };
    expect(body("anthropic:claude-haiku-4-5", request)).toMatchObject({
      thinking: { budget_tokens: 2000 },
      system: "Answer by calling a tool.",
    });
    expect(() => body("anthropic:claude-haiku-4-5", { ...request, maxTokens: 500 })).toThrow("Raise maxTokens");
  });

  test("the AI SDK gets it as a setting, or before version 4 as provider options", async () => {
    const sent = (model) => viaAiSdk(model, { reasoning: "low" });
    expect((await sent("v4:google.generative-ai:gemini-3-pro")).reasoning).toBe("low");
    expect((await sent("v3:azure.responses:gpt-5.5")).providerOptions).toEqual({ openai: { reasoningEffort: "low" } });
    expect((await sent("v3:google.generative-ai:gemini-2.5-pro")).providerOptions.google).toEqual({
      thinkingConfig: { thinkingBudget: 1024 },
    });
    expect((await sent("v3:anthropic.messages:claude-opus-5")).providerOptions.anthropic).toMatchObject({
      effort: "low",
    });
  });

  const thinking = { type: "content_block_delta", delta: { thinking: "Hm" } };
  const summary = { type: "response.reasoning_summary_text.delta", delta: "Hm" };
  test.each([
    [presets.compatible, [chunk({ reasoning: "Hm", reasoning_content: "Hm" }), chunk({ reasoning: "Hm" })]],
    [presets.compatible, [chunk({ content: "<think>HmHm</think>" })]],
    [presets.openai, [{ type: "response.output_item.added", item: { type: "reasoning" } }, summary, summary]],
    [anthropic, [{ type: "content_block_start", content_block: { type: "thinking" } }, thinking, thinking]],
  ])("is given as it streams, and in the reply (%#)", async (create, events) => {
    let heard = "";
    const reply = await collect(create("m", streaming(sse(events))), ask({ onReasoning: (text) => (heard += text) }));
    expect([heard, reply.reasoning, reply.streamed.text]).toEqual(["HmHm", "HmHm", ""]);
  });
});

describe("cache", () => {
  const first = [system("Rules"), system("More"), user("Example"), assistant("Answer"), user("Input")];
  const request = (messages) => ({
    messages,
    tools: [WEATHER, { ...WEATHER, name: "time" }],
    cache: { fixedMessages: 4 },
  });
  /** The text or name of everything that carries the mark. */
  const marked = (sent, mark = "cache_control") => {
    const found = [];
    JSON.stringify(sent, (_, value) => {
      if (value?.[mark]) found.push(value.text ?? value.name ?? value.role);
      return value;
    });
    return found.sort();
  };

  test("Claude's breakpoints follow the tools, the system text, the examples and a growing conversation", () => {
    const fixed = ["Answer", "Rules\n\nMore", "time"];
    expect(marked(body("anthropic:claude-opus-5", request(first)))).toEqual(fixed);
    const grown = request([...first, assistant("Reply"), user("Again")]);
    expect(marked(body("anthropic:claude-opus-5", grown))).toEqual(["Again", ...fixed]);
    expect(marked(body("anthropic:claude-opus-5", { ...grown, cache: undefined }))).toEqual([]);
  });

  test("they are placed through OpenRouter and the AI SDK too", async () => {
    expect(marked(body("openrouter:anthropic/claude-opus-5", request(first)))).toEqual(["Answer", "Rules\n\nMore"]);
    const { prompt } = await viaAiSdk("v3:anthropic.messages:claude-opus-5", request(first));
    expect(marked(prompt, "providerOptions")).toEqual(["assistant", "system"]);
  });

  test("OpenAI gets a breakpoint only for the models that take one", () => {
    const mark = "prompt_cache_breakpoint";
    expect(marked(body("openai:gpt-6.1-terra", request(first)), mark)).toEqual(["Example"]);
    expect(marked(body("openai:gpt-5.5", request(first)), mark)).toEqual([]);
  });
});

describe("usage", () => {
  const FULL = { inputTokens: 10, outputTokens: 5, cacheReadTokens: 4, cacheWriteTokens: 3, reasoningTokens: 2 };
  const cached = { cached_tokens: 4, cache_write_tokens: 3 };
  const reasoned = { reasoning_tokens: 2 };

  test.each([
    [
      presets.compatible,
      CHAT,
      { prompt_tokens: 10, completion_tokens: 5, prompt_tokens_details: cached, completion_tokens_details: reasoned },
    ],
    [
      presets.openai,
      RESPONSES,
      { input_tokens: 10, output_tokens: 5, input_tokens_details: cached, output_tokens_details: reasoned },
    ],
    [
      anthropic,
      MESSAGES,
      {
        input_tokens: 3,
        output_tokens: 5,
        cache_read_input_tokens: 4,
        cache_creation_input_tokens: 3,
        output_tokens_details: { thinking_tokens: 2 },
      },
    ],
  ])("has cached and reasoning tokens only where they are reported (%#)", (create, protocol, usage) => {
    const { whole } = protocol.write({ text: "Yes" }, "state0");
    expect(create("m").wire.read({ ...whole, usage }, ask()).usage).toStrictEqual(FULL);
    expect(create("m").wire.read(whole, ask()).usage).toStrictEqual({ inputTokens: 10, outputTokens: 5 });
  });

  test("is read from the fields of DeepSeek, Gemini and Groq", () => {
    const usage = { prompt_tokens: 10, completion_tokens: 3, total_tokens: 15, prompt_cache_hit_tokens: 4 };
    const reply = presets.groq("m").wire.read({ ...completion({ content: "Yes" }), x_groq: { usage } }, ask());
    expect(reply.usage).toEqual({ ...FULL, cacheWriteTokens: undefined });
  });

  test("is read from the AI SDK", async () => {
    const usage = { inputTokens: { total: 10, cacheRead: 4, cacheWrite: 3 }, outputTokens: { total: 5, reasoning: 2 } };
    expect((await viaAiSdk("v3:acme:m", {}, { usage })).reply.usage).toEqual(FULL);
    const old = { inputTokens: 3, outputTokens: 5, cachedInputTokens: 4, reasoningTokens: 2 };
    const providerMetadata = { anthropic: { cacheCreationInputTokens: 3 } };
    expect((await viaAiSdk("v2:anthropic.messages:m", {}, { usage: old, providerMetadata })).reply.usage).toEqual(FULL);
  });
});

describe("the attachments of a tool's result", () => {
  const attachments = [{ type: "image", mediaType: "image/png", data: "AA==" }];
  const toolCalls = ["a", "b"].map((id) => ({ id, name: "shoot", arguments: "{}" }));
  const messages = [
    user("Look"),
    { ...assistant(""), toolCalls },
    { role: "tool", toolCallId: "a", name: "shoot", content: "Taken", attachments },
    { role: "tool", toolCallId: "b", name: "shoot", content: "No film" },
  ];
  const types = (parts) => parts.map(({ type }) => type);

  test("stay in the result where the provider takes them there", async () => {
    const [result] = body("anthropic:claude-opus-5", { messages }).messages[2].content;
    expect(types(result.content)).toEqual(["text", "image"]);
    expect(types(body("openai:gpt-5.5", { messages }).input[3].output)).toEqual(["input_text", "input_image"]);
    const { prompt } = await viaAiSdk("v3:anthropic.messages:claude-opus-5", { messages });
    expect(types(prompt[2].content[0].output.value)).toEqual(["text", "image-data"]);
  });

  test("otherwise follow the turn's results as a user message", async () => {
    for (const model of ["compatible:m", "mistral:m"]) {
      expect(body(model, { messages }).messages.at(-1)).toEqual(
        user([
          { type: "text", text: "Attached to the result of shoot:" },
          { type: "image_url", image_url: { url: "data:image/png;base64,AA==" } },
        ]),
      );
    }
    const { prompt } = await viaAiSdk("v4:acme.chat:m", { messages });
    expect([prompt.at(-1).role, types(prompt.at(-1).content)]).toEqual(["user", ["text", "file"]]);
  });
});

describe("a conversation", () => {
  const messages = [
    system("A"),
    system("B"),
    user("Q"),
    assistant(" \n"),
    user("Again"),
    assistant("Yes"),
    system("C"),
  ];

  test.each(["vllm:m", "llamacpp:m", "ollama:m", "compatible:Qwen/Qwen3-8B"])(
    "to %s suits a strict template",
    (model) => {
      expect(body(model, { messages }).messages).toEqual([
        system("A\n\nB"),
        user("Q\n\nAgain"),
        assistant("Yes"),
        user("C"),
      ]);
    },
  );

  test("to other servers keeps a later system message, and loses the empty reply", () => {
    const later = [user("Q"), user("Again"), assistant("Yes"), system("C")];
    expect(body("compatible:m", { messages }).messages).toEqual([system("A\n\nB"), ...later]);
    expect(body("openai:gpt-5.5", { messages }).input.slice(2)).toEqual(later);
  });

  test.each([
    ["https://example.com/a.PNG?size=2", "image/png"],
    ["https://example.com/photos/7", "image/jpeg"],
  ])("to the AI SDK gives the image at %s a full media type", async (url, mediaType) => {
    const { prompt } = await viaAiSdk("v4:google.generative-ai:gemini-3-pro", {
      messages: [user([{ type: "image", url }])],
    });
    expect(prompt[0].content[0].mediaType).toBe(mediaType);
  });
});

describe("a model that charges for writing to its cache", () => {
  test.each(["openai:", "compatible:", "openrouter:openai/"])("writes nothing unasked, through %s", (prefix) => {
    const sent = (name, request) => body(prefix + name, request).prompt_cache_options;
    expect(sent("gpt-5.6", {})).toEqual({ mode: "explicit" });
    expect(sent("gpt-6.2-sol", {})).toEqual({ mode: "explicit" });
    expect(sent("gpt-5.5", {})).toBeUndefined();
    expect(sent("gpt-5.6", { cache: { fixedMessages: 0 } })).toBeUndefined();
    expect(sent("gpt-5.6", { providerOptions: { prompt_cache_key: "k" } })).toBeUndefined();
  });

  test("nor through the AI SDK", async () => {
    const { providerOptions } = await viaAiSdk("v4:openai.responses:gpt-5.6", {
      providerOptions: { openai: { store: false } },
    });
    expect(providerOptions).toEqual({ openai: { store: false, promptCacheOptions: { mode: "explicit" } } });
  });
});

describe.each(["openai:gpt-5.5", "anthropic:claude-opus-4-6", "compatible:m", "xai:grok-4", "aiSdk"])("%s", (model) => {
  const sent = async (request) =>
    JSON.stringify(model === "aiSdk" ? await viaAiSdk("v3:acme.chat:m", request) : body(model, request));

  test("gets U+FFFD for half of a character, wherever it stands", async () => {
    const [high, low] = ["😀"[0], "😀"[1]];
    const call = { id: "c1", name: "weather", arguments: JSON.stringify({ city: `d${high}`, [`e${low}`]: "😀" }) };
    const messages = [
      system(`a${high}`),
      user([{ type: "text", text: `b${low}😀` }]),
      { role: "assistant", content: `c${high}`, toolCalls: [call] },
      { role: "tool", toolCallId: "c1", name: "weather", content: `f${high}` },
    ];
    const given = structuredClone(messages);
    const text = await sent({ messages, tools: [{ ...WEATHER, description: `g${high}` }] });
    expect(text).not.toMatch(/\\ud[89a-f]/);
    expect(
      text
        .match(/.\uFFFD/g)
        ?.sort()
        .join(""),
    ).toBe([..."abcdefg"].map((at) => `${at}\uFFFD`).join(""));
    expect(text.match(/😀/g)).toHaveLength(2);
    expect(messages).toEqual(given);
  });

  const withPattern = (pattern, strict) => ({
    ...WEATHER,
    strict,
    parameters: { ...WEATHER.parameters, properties: { city: { type: "string", pattern } } },
  });

  test("gets a pattern that only some engines read as a description, strict or not", async () => {
    for (const pattern of ["^\\p{L}+$", "^[\\P{N}]$", "^(?!x).$", "^(?<y>a)$", "^\\u{1F600}$", "^[\\w-.]$", "^[^]$"]) {
      const tool = withPattern(pattern, false);
      const text = await sent({ tools: [tool], format: withPattern(pattern, true) });
      expect(text).not.toContain('"pattern"');
      expect(text).toContain(JSON.stringify(`pattern: ${JSON.stringify(pattern)}`));
      expect(tool.parameters.properties.city.pattern).toBe(pattern);
    }
    const keyed = { ...WEATHER, strict: false, parameters: { type: "object", patternProperties: { "\\p{L}": {} } } };
    expect(await sent({ tools: [keyed] })).not.toContain('"patternProperties"');
  });

  test("gets other patterns as they are", async () => {
    for (const pattern of ["^\\d{3}-\\d+$", "^[\\w.-]+@(?:a|b)\\.c$", "^\\\\q\\(\\?$", "^[a-z]-\\s\\u00e9$"])
      expect(await sent({ tools: [withPattern(pattern, false)] })).toContain(`"pattern":${JSON.stringify(pattern)}`);
  });
});

test("through the AI SDK, Claude's cited sentences are one answer, and its compacted history is none", async () => {
  const text = (text, anthropic) => ({ type: "text", text, providerMetadata: anthropic && { anthropic } });
  const search = { type: "tool-call", toolCallId: "s", toolName: "web_search", providerExecuted: true };
  const cited = { citations: [{}] };
  const answer = async (...content) =>
    (await viaAiSdk("v4:anthropic.messages:claude-opus-4-6", {}, { content })).reply.message.content;
  expect(await answer(text("Hm."), search, text("One.", cited), search, text("Two.", cited))).toBe("One.\n\nTwo.");
  const content = [text("One.", cited), search, text("{}")];
  const typed = await viaAiSdk("v4:anthropic.messages:claude-opus-4-6", { format: WEATHER }, { content });
  expect(typed.reply.message.content).toBe("{}");
  expect(await answer(text("Summary.", { type: "compaction" }), text("Wren."))).toBe("Wren.");
});
