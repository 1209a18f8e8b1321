// webSearch() on both providers. The requests and replies are typed by the providers' own SDKs.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Anthropic } from "@anthropic-ai/sdk";
import type { OpenAI } from "openai";
import { beforeAll, describe, expect, test } from "vitest";
import { MarkFilter } from "../../src/providers/openai-responses/citation-marks.js";
import { all } from "../stream/support.js";
import type { RequestBody } from "../support/chat-server.js";
import { compile, load } from "../support/compile.js";
import { type Handler, outputMessage, sendEvents, sendJson, serve } from "./support/wire.js";

const SOURCE = `
export * from "declaim";
export { anthropic } from "declaim/anthropic";
export { bulk } from "declaim/bulk";
export { ollama, openai } from "declaim/openai";
export { reply, scripted, withModel, withRecording } from "declaim/testing";
import { type TextStream, webSearch } from "declaim";

const search = webSearch();

/** @prompt Tell me of {topic}. */
export declare function tell(topic: string): TextStream;

/**
 * @prompt Sum up {topic}.
 * @tools search
 */
export declare function sumUp(topic: string): Promise<{ summary: string }>;

/**
 * @prompt List facts on {topic}.
 * @tools search
 */
export declare function facts(topic: string): AsyncIterable<string>;

/** Notes a fact. */
export function note(fact: string): string {
  return "Noted: " + fact;
}

/**
 * @prompt Study {topic}.
 * @tools search, note
 */
export declare function study(topic: string): Promise<string>;
`;

let app: RequestBody;
beforeAll(async () => {
  app = await load(SOURCE);
});

const [WREN, ROBIN] = ["https://birds.example/wren", "https://birds.example/robin"];
const MARK = "\ue200cite\ue202turn0search0\ue202turn0search1\ue201";
const OPTIONS = { maxUses: 2, allowedDomains: ["birds.example"], userLocation: { country: "DE" } };
const newFile = (name) => join(mkdtempSync(join(tmpdir(), "declaim-search-")), name);

const SEARCH_CALL = {
  type: "web_search_call",
  id: "ws_1",
  status: "completed",
  action: { type: "search", query: "wren", sources: [WREN, ROBIN].map((url) => ({ type: "url" as const, url })) },
} satisfies OpenAI.Responses.ResponseFunctionWebSearch;
const ANNOTATION = {
  type: "url_citation",
  url: WREN,
  title: "Wren",
  start_index: 0,
  end_index: 4,
} satisfies OpenAI.Responses.ResponseOutputText.URLCitation;
const annotated = (text) =>
  outputMessage(text, { content: [{ type: "output_text", text, annotations: [ANNOTATION] }] });

/** A response, which is streamed a character at a time if the request asks for that. */
function response(output, more = {}): Handler {
  const whole = { status: "completed", output, ...more };
  const events = output.flatMap((item, output_index) => {
    const type = item.arguments ? "response.function_call_arguments.delta" : "response.output_text.delta";
    return [
      { type: "response.output_item.added", output_index, item: { ...item, content: [], action: undefined } },
      ...[...(item.arguments ?? item.content?.[0].text ?? "")].map((delta) => ({ type, output_index, delta })),
      { type: "response.output_item.done", output_index, item },
    ];
  });
  const streamed = sendEvents([...events, { type: "response.completed", response: whole }]);
  return (to, body) => (body.stream ? streamed : sendJson(whole))(to, body);
}

const caller = { type: "direct" } as const;
const USE = {
  type: "server_tool_use",
  id: "srvtoolu_1",
  name: "web_search",
  input: { query: "wren" },
  caller,
} satisfies Anthropic.ServerToolUseBlock;
const page = (url, title) => ({
  type: "web_search_result" as const,
  url,
  title,
  encrypted_content: "e",
  page_age: null,
});
const RESULT = {
  type: "web_search_tool_result",
  tool_use_id: USE.id,
  content: [page(WREN, "Wren"), page(ROBIN, "Robin")],
  caller,
} satisfies Anthropic.WebSearchToolResultBlock;
const CITATION = {
  type: "web_search_result_location",
  url: WREN,
  title: "Wren",
  cited_text: "A small bird.",
  encrypted_index: "i",
} satisfies Anthropic.CitationsWebSearchResultLocation;
const text = (text) => ({ type: "text", text });
const cited = (text) => ({ type: "text", text, citations: [CITATION] });
const CITED = { url: WREN, title: "Wren", citedText: "A small bird." };
const FOUND = [
  { url: WREN, title: "Wren" },
  { url: ROBIN, title: "Robin" },
];

function message(content, stop_reason = "end_turn"): Handler {
  const usage = { server_tool_use: { web_search_requests: content.filter((block) => block === RESULT).length } };
  const events = content.flatMap(({ text, citations = [], input, ...block }, index) => [
    { type: "content_block_start", index, content_block: { ...block, ...(input && { input: {} }) } },
    ...[
      ...(input ? [{ partial_json: JSON.stringify(input) }] : []),
      ...citations.map((citation) => ({ type: "citations_delta", citation })),
      ...[...(text ?? "")].map((text) => ({ type: "text_delta", text })),
    ].map((delta) => ({ type: "content_block_delta", index, delta })),
  ]);
  const streamed = sendEvents([...events, { type: "message_delta", delta: { stop_reason }, usage }]);
  return (to, body) => (body.stream ? streamed : sendJson({ content, stop_reason, usage }))(to, body);
}

async function provider(name: "openai" | "anthropic", ...handlers: Handler[]) {
  const { baseURL, requests } = await serve(...handlers);
  const model = app[name](name === "openai" ? "gpt-6.1-terra" : "claude-sonnet-5-5", { baseURL, apiKey: "test" });
  return { model, requests, on: (stub, options = {}) => app.configure(stub, { model, ...options }) };
}

describe("OpenAI", () => {
  test("is sent its own tool, and gives the pages that a text cites", async () => {
    const { on, requests } = await provider("openai", response([SEARCH_CALL, annotated(`Small. ${MARK}`)]));
    const stream = on(app.tell, { tools: [app.webSearch(OPTIONS)] })("wrens");
    expect((await all(stream)).join("")).toBe("Small.");
    const { sources, usage } = await stream.done;
    expect([sources, usage.webSearches]).toEqual([[{ url: WREN, title: "Wren" }], 1]);
    const { tools, include, max_tool_calls } = requests[0].body;
    const location = { type: "approximate", country: "DE" } as const;
    expect({ tools, include, max_tool_calls }).toEqual({
      tools: [{ type: "web_search", filters: { allowed_domains: ["birds.example"] }, user_location: location }],
      include: ["reasoning.encrypted_content", "web_search_call.action.sources"],
      max_tool_calls: 2,
    } satisfies OpenAI.Responses.ResponseCreateParams);
  });

  test.each([MARK, "\\ue200cite\\uE202turn0search0\\ue201"])("keeps %j out of a value", async (mark) => {
    const { on } = await provider("openai", response([SEARCH_CALL, outputMessage(`{"summary":"Small. ${mark}"}`)]));
    const { value, sources } = await app.run(on(app.sumUp), "wrens");
    expect([value, sources]).toEqual([{ summary: "Small." }, [{ url: WREN }, { url: ROBIN }]]);
    const partials = await all(app.stream(on(app.sumUp), "wrens"));
    expect(partials.at(-1)).toEqual(value);
    expect(partials.filter(({ summary = "" }) => !"Small.".startsWith(summary))).toEqual([]);
  });

  test.each([
    [`A ${MARK}wren${MARK} ${MARK}, é ${MARK}${MARK} b \\`, false, "A wren, é b \\"],
    ['"a \ue200cite\ue202turn0search0"', true, '"a"'],
    ['"\\\\ue200 \\ue203 \\u00e9\\n"', true, '"\\\\ue200 \\ue203 \\u00e9\\n"'],
    ["Write \\ue200 for it. ", false, "Write \\ue200 for it. "],
  ])("%j is cleaned alike, wherever it is cut", (given, isJson, clean) => {
    for (let cut = 0; cut <= given.length; cut++) {
      const filter = new MarkFilter(isJson);
      expect(filter.add(given.slice(0, cut), false) + filter.add(given.slice(cut), true)).toBe(clean);
    }
  });

  test("leaves such characters alone in a call with no search", async () => {
    const { on } = await provider("openai", response([outputMessage("\ue200icon")]));
    expect(await on(app.tell)("fonts").text()).toBe("\ue200icon");
  });

  test("searches beside a function, and gets its items back as they were", async () => {
    const call = {
      type: "function_call",
      id: "fc_1",
      call_id: "c1",
      name: "note",
      arguments: `{"fact":"Small${MARK}"}`,
    };
    const opened = { ...SEARCH_CALL, id: "ws_2", action: { type: "open_page", url: "javascript:void 0" } };
    const before = [
      { type: "reasoning", id: "rs_1", encrypted_content: "e" },
      SEARCH_CALL,
      opened,
      annotated(`Hm${MARK}`),
    ];
    const last = response([outputMessage("Done.")], { tool_usage: { web_search: { num_requests: 3 } } });
    const { on, requests } = await provider("openai", response([...before, call]), last);
    const { value, usage, sources } = await app.run(on(app.study), "wrens");
    expect([value, usage.webSearches, sources]).toEqual(["Done.", 4, [FOUND[0]]]);
    expect(requests[1].body.input.slice(1, 5)).toEqual(before);
    expect(requests[1].body.input.at(-1).output).toBe("Noted: Small");
  });
});

describe("Anthropic", () => {
  test("is sent its own tool, goes on after a pause, and tells of each source once", async () => {
    const { on, requests } = await provider(
      "anthropic",
      message([text("Let me look."), USE], "pause_turn"),
      message([RESULT, cited("Small"), cited(" birds.")]),
    );
    const stream = app.events(on(app.tell, { tools: [app.webSearch(OPTIONS)] }), "wrens");
    const events = await all<RequestBody>(stream);
    expect(events.filter(({ type }) => type === "source")).toEqual([{ type: "source", ...CITED }]);
    expect(events.at(-1)).toEqual({ type: "answer", value: "Small birds." });
    expect(await stream.done).toMatchObject({ sources: [CITED], usage: { webSearches: 1 } });
    expect(requests[1].body.messages.at(-1).content).toEqual([text("Let me look."), USE]);
    expect(requests[0].body.tools).toEqual([
      {
        type: "web_search_20250305",
        name: "web_search",
        max_uses: 2,
        allowed_domains: ["birds.example"],
        user_location: { type: "approximate", country: "DE" },
      } satisfies Anthropic.WebSearchTool20250305,
    ]);
  });

  test.each([
    [[USE, RESULT, cited("Small."), USE], [RESULT, cited("Brown.")], "Small.\n\nBrown."],
    [[USE, RESULT, cited("Small")], [cited(" birds.")], "Small birds."],
    [[USE, RESULT, cited("Small."), USE], [RESULT], "Small."],
  ])("a cited text that pauses is whole, and is kept once (%#)", async (before, after, whole) => {
    const replies = [message(before, "pause_turn"), message(after)];
    const { model, requests } = await provider("anthropic", ...replies, ...replies);
    const asked = new app.Chat({ model, tools: [app.webSearch()] }).addUserMessage("Wrens?");
    const stream = asked.stream();
    const shown = (await all(stream)).join("");
    expect([await stream.text(), shown.match(/Small/g)]).toEqual([whole, ["Small"]]);
    for (const chat of [await stream.chat, await asked.complete()])
      expect([chat.value, chat.messages.map(({ content }) => content)]).toEqual([whole, ["Wrens?", "", whole]]);
    expect(requests[1].body.messages.at(-1).content).toEqual(before);
  });

  test("the results that a chat sends again count for its budget and its history", async () => {
    const long = { ...RESULT, content: [{ ...RESULT.content[0], encrypted_content: "x".repeat(40_000) }] };
    const { model, requests } = await provider(
      "anthropic",
      message([USE, long, cited("Small.")]),
      message([text("Yes.")]),
    );
    const chat = (
      await new app.Chat({ model, tools: [app.webSearch()] }).addUserMessage("Wrens?").complete()
    ).addUserMessage("Sure?");
    await expect(chat.complete({ budget: app.tokenBudget(5000) })).rejects.toThrow(app.BudgetError);
    await chat.complete({ history: { maxTokens: 5000 } });
    expect(requests[1].body.messages).toHaveLength(1);
  });

  test("a typed stream is given no text from before a pause", async () => {
    const { on } = await provider(
      "anthropic",
      message([text('I will try {"value":["wrens"]}.'), USE, RESULT, USE], "pause_turn"),
      message([RESULT, text('{"value":["Small"]}')]),
    );
    const items = on(app.facts)("wrens");
    expect([await all(items), (await items.done).sources]).toEqual([["Small"], FOUND]);
  });

  test("a search that is called beside a function ends in the next request, and may fail", async () => {
    const call = { type: "tool_use", id: "toolu_1", name: "note", input: { fact: "Small" } };
    const failed = { ...RESULT, content: { type: "web_search_tool_result_error", error_code: "unavailable" } };
    const { on, requests } = await provider(
      "anthropic",
      message([USE, call], "tool_use"),
      message([failed, text("No.")]),
    );
    expect(await app.run(on(app.study), "wrens")).toMatchObject({ value: "No.", sources: [] });
    expect(requests[1].body.messages[1].content).toEqual([USE, call]);
  });

  test("a saved chat keeps its sources and its blocks, and each turn has its own sources", async () => {
    const blocks = [USE, RESULT, cited("Small.")];
    const { model, requests } = await provider("anthropic", message(blocks), message([text("Welcome.")]));
    const options = { model, tools: [app.webSearch()] };
    const first = await new app.Chat(options).addUserMessage("Wrens?").submit();
    const resumed = app.Chat.fromJSON(JSON.stringify(first), options).addUserMessage("Thanks.");
    expect([first.sources, resumed.sources, (await resumed.complete()).sources]).toEqual([[CITED], [CITED], []]);
    expect(requests[1].body.messages[1].content).toEqual(blocks);
  });

  test("a chat goes on after a turn that was stopped before its search ran", async () => {
    const paused = message([text("Let me look."), USE], "pause_turn");
    const { model, requests } = await provider("anthropic", paused, message([text("Fine.")]));
    const options = { model, tools: [app.webSearch()], maxSteps: 1 };
    const { messages } = await new app.Chat(options)
      .addUserMessage("Wrens?")
      .complete()
      .catch((error) => error);
    await new app.Chat({ ...options, messages }).addUserMessage("Never mind.").complete();
    expect(requests[1].body.messages[1].content).toEqual([text("Let me look.")]);
  });

  test("a journal keeps a paused turn, and tells searches apart", async () => {
    const { on, requests } = await provider(
      "anthropic",
      message([USE, RESULT, USE], "pause_turn"),
      sendJson({ error: { message: "Down." } }, 400),
      message([text('{"summary":"Small."}')]),
    );
    const journal = newFile("journal.jsonl");
    const job = async (options = {}) =>
      (await all(app.bulk(on(app.sumUp, options), [{ id: "a", args: ["wrens"] }], { journal })))[0];
    expect(await job()).toMatchObject({ ok: false });
    const result = { value: { summary: "Small." }, sources: FOUND, usage: { webSearches: 1 } };
    expect([await job({ maxSteps: 9 }), await job()]).toMatchObject([result, { ...result, isReused: true }]);
    expect(requests[2].body.messages[1].content).toEqual([USE, RESULT, USE]);
    expect(await job({ tools: [app.webSearch(OPTIONS)] })).toMatchObject({ isReused: false });
  });
});

describe.each([
  [
    "openai",
    (...parts) => response(parts.map((part, at) => (part ? outputMessage(part, { id: `m${at}` }) : SEARCH_CALL))),
  ],
  ["anthropic", (...parts) => message(parts.flatMap((part) => (part ? [text(part)] : [USE, RESULT])))],
] as const)("text before the last search, from %s", (name, reply) => {
  const [SEARCH, DRAFT, ANSWER] = [null, '{"summary":"Large."}', '{"summary":"Small."}'];

  test.each(["I am not sure yet.", DRAFT])("is no part of a typed answer: %s", async (before) => {
    const { on, requests } = await provider(name, reply(before, SEARCH, ANSWER));
    const values = [await on(app.sumUp)("wrens"), await app.stream(on(app.sumUp), "wrens").result];
    expect([values, requests.length]).toEqual([Array(2).fill({ summary: "Small." }), 2]);
  });

  test("is no answer though nothing follows, and a chat keeps the sources past the retry", async () => {
    const { model } = await provider(name, reply(DRAFT, SEARCH), reply(ANSWER));
    const chat = new app.Chat({ model, tools: [app.webSearch()] }).addUserMessage("Wrens?");
    const { value, sources } = await chat.complete(app.inspect(app.sumUp).output);
    expect([value, sources.length]).toEqual([{ summary: "Small." }, 2]);
  });
});

test("@tools webSearch is told to name what it gives", () => {
  const { errors } = compile(SOURCE.replace("@tools search, note", "@tools webSearch"));
  expect(errors).toMatchObject([{ message: expect.stringContaining("const myTool = webSearch(") }]);
});

describe("other models", () => {
  test("that cannot search are refused before any request, also as a fallback", async () => {
    const { model, requests } = await provider("openai", response([]));
    const [local, bedrock] = [app.ollama("qwen3"), app.anthropic("claude-sonnet-5-5", { client: { awsRegion: "r" } })];
    for (const lacking of [local, bedrock, app.fallback(model, local)]) {
      const error = await app
        .configure(app.sumUp, { model: lacking })("wrens")
        .catch((error) => error);
      expect([error.name, error.message]).toEqual(["SetupError", expect.stringContaining("cannot search")]);
    }
    expect(requests).toEqual([]);
  });

  test("a script stands in", async () => {
    const model = app.scripted(app.reply({ text: "Small.", sources: FOUND }));
    expect((await app.withModel(model, () => app.run(app.study, "wrens"))).sources).toEqual(FOUND);
  });

  test("a recording stands in, also one that has other models, and tells searches apart", async () => {
    const { model } = await provider("anthropic", message([USE], "pause_turn"), message([RESULT, cited("Small.")]));
    const [file, study] = [newFile("recording.json"), () => app.run(app.study, "wrens")];
    const other = { ...app.scripted("Hello."), canSearch: undefined };
    await app.withRecording(file, () => app.tell("wrens").text(), { record: true, model: other });
    await app.withRecording(file, study, { record: true, model });
    expect(await app.withRecording(file, study)).toMatchObject({ sources: [CITED], usage: { webSearches: 1 } });
    const limited = app.configure(app.study, { tools: [app.webSearch(OPTIONS)] });
    await expect(app.withRecording(file, () => limited("wrens"))).rejects.toThrow("lacks this request");
  });

  test.each([{ blockedDomains: ["a.example"] }, { allowedDomains: [] }, { maxUses: 0 }])("%j is refused", (options) => {
    expect(() => app.webSearch(options)).toThrow(app.SetupError);
  });
});
