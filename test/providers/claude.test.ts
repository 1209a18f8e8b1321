// What Claude needs rewritten, as a program meets it.
import { beforeAll, describe, expect, test } from "vitest";
import { guardOptionalProperties } from "../../src/providers/anthropic/optional-properties.js";
import { keyRenamer, renameParameters, wireNames } from "../../src/providers/anthropic/parameter-names.js";
import type { RequestBody } from "../support/chat-server.js";
import { load } from "../support/compile.js";
import { anthropicFaults, chatFaults, prefixCheck } from "./support/refusals.js";
import { CHAT, MESSAGES, sendTurn, type Turn } from "./support/simulated.js";
import { anthropicSchemaFaults } from "./support/strict-schemas.js";
import { ask, collect, refusing, sendJson, serve, sse, streaming, WEATHER } from "./support/wire.js";

const SOURCE = `
export { configure, run, schemaFrom, stream } from "declaim";
export { anthropic } from "declaim/anthropic";
export { openrouter } from "declaim/openai";
import type { FunctionSchema } from "declaim";

/** @prompt Who is {text}? */
export declare function contact(text: string): Promise<{ email?: string; name: string; note?: string }>;

/** @prompt Read {text} */
export declare function read<T>(text: string, fields: FunctionSchema<T>): Promise<T>;

interface Line {
  /** @default 1 */
  count?: number;
  code: { note?: string; id: number } | { note?: string; id: string };
}

/** @prompt List {text} */
export declare function lines(text: string): AsyncIterable<Line>;

/** The capital. */
export function capital(país: string): string {
  return país + " City";
}

/**
 * @prompt Where is {text}?
 * @tools capital
 */
export declare function place(text: string): Promise<{ 名前: string; "post code": { 名前: number } }>;
`;

let app: RequestBody;
beforeAll(async () => {
  app = await load(SOURCE);
});

const NAME = "claude-sonnet-5-5";
const claude = (...turns: Turn[]) =>
  serve(
    ...turns.map((turn, at) =>
      refusing(
        anthropicFaults,
        sendTurn(MESSAGES, at, () => turn),
      ),
    ),
  );

describe("an optional property", () => {
  test.each([
    [NAME, ["email", "name"]],
    ["claude-sonnet-5-6", ["email", "name", "note"]],
    ["claude-opus-9", ["email", "name", "note"]],
  ])("that %s could skip is required and nullable, in its place", async (name, required) => {
    const { baseURL, requests } = await claude({ text: '{"email":null,"name":"Ada","note":null}' });
    const contact = app.configure(app.contact, { model: app.anthropic(name, { baseURL }) });
    expect(await contact("Ada")).toStrictEqual({ name: "Ada" });
    const { schema } = requests[0].body.output_config.format;
    expect([Object.keys(schema.properties), schema.required]).toEqual([["email", "name", "note"], required]);
    expect(schema.properties.email).toEqual({ anyOf: [{ type: "string" }, { type: "null" }] });
  });

  test("is absent from a stream's values, and from a value of a schema given at run time", async () => {
    const { baseURL } = await claude({ text: '{"email":null,"name":"Ada"}' });
    const model = app.anthropic(NAME, { baseURL });
    const partials = [];
    for await (const partial of app.stream(app.configure(app.contact, { model }), "Ada")) partials.push(partial);
    expect(partials.at(-1)).toStrictEqual({ name: "Ada" });
    const properties = { email: { type: "string" }, name: { type: "string" } };
    const fields = app.schemaFrom({ type: "object", properties, required: ["name"], additionalProperties: false });
    expect(await app.configure(app.read, { model })("Ada", fields)).toStrictEqual({ name: "Ada" });
  });

  test("gets its default, and does not change which member of a union is read", async () => {
    const written = ["5", 5].map((id) => ({ count: null, code: { note: null, id } }));
    const { baseURL } = await claude({ text: JSON.stringify({ value: written }) });
    const lines = [];
    for await (const line of app.configure(app.lines, { model: app.anthropic(NAME, { baseURL }) })("it"))
      lines.push(line);
    expect(lines).toStrictEqual(["5", 5].map((id) => ({ count: 1, code: { id } })));
  });

  const text = { type: "string" };
  const object = (properties, required) => ({ type: "object", properties, required, additionalProperties: false });

  test("moves behind the required ones where null has a meaning", () => {
    const nullable = object({ a: { anyOf: [text, { type: "null" }] }, b: text }, ["b"]);
    const members = [object({ a: text, b: text }, ["b"]), object({ a: { type: "null" }, b: text }, ["a", "b"])];
    const [first, second] = guardOptionalProperties([nullable, object({ of: { anyOf: members } }, ["of"])], false);
    for (const { properties, required } of [first, second.properties.of.anyOf[0]]) {
      expect([Object.keys(properties), required]).toEqual([["b", "a"], ["b"]]);
    }
  });

  test("moves there too once the request's unions are used up, counting each use of a definition", () => {
    const Many = object({ ...Object.fromEntries([..."abcde"].map((key) => [key, text])), z: text }, ["z"]);
    const use = { $ref: "#/$defs/Many" };
    const root = { ...object({ one: use, two: use }, ["one", "two"]), $defs: { Many } };
    const guarded = guardOptionalProperties([root, root], false);
    expect(anthropicSchemaFaults(guarded)).toEqual([]);
    expect(guarded.map(({ $defs }) => Object.keys($defs.Many.properties).join(""))).toEqual(["abcdez", "abczde"]);
    expect(Many.required).toEqual(["z"]);
  });
});

describe("a parameter's name that Claude refuses", () => {
  const calling = { calls: [{ name: "capital", arguments: '{"pais":"Mexico"}' }] };

  test("travels under another, whole and streamed, and the history keeps the declared one", async () => {
    const value = { 名前: "CDMX", "post code": { 名前: 1 } };
    const answer = { calls: [{ name: "place", arguments: '{"field":"CDMX","post_code":{"名前":1}}' }] };
    const { baseURL, requests } = await claude(calling, answer, calling, answer);
    const place = app.configure(app.place, { model: app.anthropic(NAME, { baseURL, mode: "tool" }) });
    const result = await app.run(place, "it");
    expect(result.value).toEqual(value);
    expect(result.messages[1].toolCalls[0].arguments).toBe('{"país":"Mexico"}');
    const [, call, results] = requests[1].body.messages;
    expect([call.content[0].signature, call.content[1].input]).toEqual(["state0", { pais: "Mexico" }]);
    expect(results.content[0].content).toContain("Mexico City");
    const partials = [];
    for await (const partial of app.stream(place, "it")) partials.push(partial);
    expect([partials[0].名前, partials.at(-1)]).toEqual(["CDMX", value]);
  });

  test("gets one that is free, and stays as declared further down a recursive type", () => {
    const long = "x".repeat(70);
    const schema = { properties: { país: { $ref: "#" }, pais: {}, "": {}, "@": {}, [long]: {} }, required: ["país"] };
    const names = wireNames(schema);
    expect([...names.values()]).toEqual(["pais_2", "field", "field_2", "x".repeat(58)]);
    const { properties, required, $defs } = renameParameters(schema, names);
    expect([properties.pais_2.$ref, required, $defs.Root.required]).toEqual(["#/$defs/Root", ["pais_2"], ["país"]]);
  });

  test("is changed only as a key at the top, wherever the text is split", () => {
    const json = (key) => `{ ${key}: "a", "b\\"": ["a", {"a": 1, "c": "\\\\"}], "d": ",\\"a\\":", ${key}:1e999}`;
    const rename = keyRenamer(new Map([["a", 'é"']]));
    expect([...json('"\\u0061"')].map(rename).join("")).toBe(json('"é\\""'));
  });
});

describe("thinking", () => {
  /** Takes a turn after each change to the conversation, and gives the signatures that each request held. */
  async function signatures(name, changes, more = {}) {
    const check = prefixCheck();
    let count = 0;
    const { baseURL, requests } = await serve(
      refusing(name === NAME ? check.faults : anthropicFaults, (response, body) => {
        check.sign(`state${count}`, body);
        sendTurn(MESSAGES, count++, () => ({ text: "Yes" }))(response, body);
      }),
    );
    const model = app.anthropic(name, { baseURL });
    const request = ask({ messages: [{ role: "system", content: "Be kind." }], ...more });
    for (const change of [undefined, undefined, ...changes]) {
      change?.(request);
      request.messages.push({ role: "user", content: "Well?" });
      const { message } = await model.generate(request);
      // As a database might give it back.
      request.messages.push(Object.fromEntries(Object.entries(JSON.parse(JSON.stringify(message))).reverse()));
    }
    return requests.slice(2).map(
      ({ body }) =>
        JSON.stringify(body)
          .match(/(?<=state)\d/g)
          ?.join("") ?? "",
    );
  }

  const newSystem = ({ messages }) => (messages[0] = { role: "system", content: "Be brief." });

  test.each([
    ["nothing", undefined, ["01", "012"]],
    ["the system text", newSystem, ["", "2"]],
    ["the tools", (request) => (request.tools = [WEATHER]), ["", "2"]],
    ["a schema that is shown", (request) => (request.format = { ...WEATHER, strict: false }), ["", "2"]],
    ["a schema that is enforced", (request) => (request.format = WEATHER), ["01", "012"]],
    ["the second question", ({ messages }) => (messages[3] = { role: "user", content: "So?" }), ["0", "02"]],
    ["the start of the history", ({ messages }) => messages.splice(1, 2), ["", "2"]],
  ])("after a change to %s, goes back only where it is still valid", async (_, change, expected) => {
    expect(await signatures(NAME, [change, undefined])).toEqual(expected);
  });

  test("stays valid as cache breakpoints move", async () => {
    expect(await signatures(NAME, [undefined], { cache: { fixedMessages: 1 } })).toEqual(["01"]);
  });

  test("is left out where nothing says what it followed, as in an older saved chat", async () => {
    const forget = ({ messages }) => delete messages[2].providerData.anthropic.prefix;
    expect(await signatures(NAME, [forget])).toEqual([""]);
  });

  test("always goes back to an earlier model, which has no such check", async () => {
    expect(await signatures("claude-opus-4-6", [newSystem])).toEqual(["01"]);
  });
});

describe("how a reply ends", () => {
  const reply = (stop_reason, ...content) => refusing(anthropicFaults, sendJson({ stop_reason, content }));
  const text = (text, more = {}) => ({ type: "text", text, ...more });
  const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} };
  const contact = async (...handlers) => {
    const { baseURL, requests } = await serve(...handlers);
    return { requests, value: await app.configure(app.contact, { model: app.anthropic(NAME, { baseURL }) })("Ada") };
  };

  test("after failed enforcement it is discarded, and asked for again", async () => {
    const { value, requests } = await contact(
      reply("schema_enforcement_failed", text('{"name":"Bob"}')),
      reply("end_turn", text('{"name":"Ada"}')),
    );
    expect([value, JSON.stringify(requests[1].body).includes("Bob")]).toEqual([{ name: "Ada" }, false]);
  });

  test("a paused turn goes back as it is, and is continued", async () => {
    const { value, requests } = await contact(reply("pause_turn", search), reply("end_turn", text('{"name":"Ada"}')));
    expect([value, requests[1].body.messages.at(-1)]).toEqual([
      { name: "Ada" },
      { role: "assistant", content: [search] },
    ]);
  });

  test("a full context is named", async () => {
    await expect(contact(reply("model_context_window_exceeded", text("{")))).rejects.toThrow("context is full");
  });

  const cited = { citations: [{ type: "char_location" }] };
  test.each([
    [[text("Searching."), search, text("Wren.")], "Wren.", "Searching.\n\nWren."],
    [[text("Wren."), text("Wren."), text("\n")], "Wren.", "Wren.\n\nWren.\n"],
    [[text("Wren."), text("Wren.")], "Wren.", "Wren."],
    [[text("Hm."), search, text("A "), text("wren", cited), text(".")], "A wren.", "Hm.\n\nA wren."],
    [[text("Hm."), search, text("A.", cited), search, text("B.", cited)], "A.\n\nB.", "Hm.\n\nA.\n\nB."],
    [
      [search, text("A "), text("wren.", cited), search, text("No more.")],
      "A wren.\n\nNo more.",
      "A wren.\n\nNo more.",
    ],
  ])("of the blocks %j, the last answer counts", async (content, answer, streamed) => {
    const events = content.map((content_block, index) => ({ type: "content_block_start", index, content_block }));
    const ending = { type: "message_delta", delta: { stop_reason: "end_turn" } };
    const model = app.anthropic(NAME, streaming(sse([...events, ending])));
    expect(await collect(model)).toMatchObject({ message: { content: answer }, streamed: { text: streamed } });
  });

  test("cited text goes on after a pause, and its blocks go back", async () => {
    const [first, second] = [
      [search, text("A.", cited), search],
      [{ type: "web_search_tool_result", tool_use_id: search.id }, text("B.", cited), search, text("C.", cited)],
    ];
    const { baseURL, requests } = await serve(reply("pause_turn", ...first), reply("end_turn", ...second));
    const model = app.anthropic(NAME, { baseURL });
    const { messages } = ask();
    for (let count = 0; count < 2; count++) messages.push((await model.generate(ask({ messages }))).message);
    expect(messages.at(-1).content).toBe("A.\n\nB.\n\nC.");
    await model.generate(ask({ messages: [...messages, { role: "user", content: "More?" }] }));
    expect(requests[2].body.messages[1].content).toEqual([...first, ...second]);
  });

  test("cited text before the last search is no part of a typed answer", async () => {
    const { value, requests } = await contact(reply("end_turn", text("Bob.", cited), search, text('{"name":"Ada"}')));
    expect([value, requests.length]).toEqual([{ name: "Ada" }, 1]);
  });

  test.each(['{"name":"Ada"}', "Sorry."])("nor of what a typed stream is given, before %s", async (last) => {
    const content = [text("Hm."), search, text("Bob {}.", cited), search, text(last)];
    const events = content.map((content_block, index) => ({ type: "content_block_start", index, content_block }));
    const request = ask({ format: WEATHER, providerOptions: { tools: [{ name: "web_search" }] } });
    const reply = await collect(app.anthropic(NAME, streaming(sse(events))), request);
    expect([reply.message.content, reply.streamed.text]).toEqual([last, last]);
  });

  test("a compaction is kept, counted and sent back", async () => {
    const compacted = { content: "So far.", encrypted_content: "ZW5j" };
    const own = { input_tokens: 2000, output_tokens: 10 };
    const iterations = [
      { type: "compaction", input_tokens: 170_000, cache_read_input_tokens: 10_000, output_tokens: 500 },
      { type: "message", ...own },
    ];
    const events = [
      { type: "content_block_start", index: 0, content_block: { type: "compaction", content: null } },
      { type: "content_block_delta", index: 0, delta: { type: "compaction_delta", ...compacted } },
      { type: "content_block_start", index: 1, content_block: text("Wren.") },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { ...own, iterations } },
    ];
    const model = app.anthropic(NAME, streaming(sse(events)));
    const { message, usage } = await collect(model);
    expect(usage).toMatchObject({ inputTokens: 182_000, outputTokens: 510, cacheReadTokens: 10_000 });
    const { messages } = model.wire.body(ask({ messages: [...ask().messages, message, ...ask().messages] }), false);
    expect(messages[1].content).toEqual([{ type: "compaction", ...compacted }, text("Wren.")]);
    expect(model.wire.read({ stop_reason: "compaction", content: messages[1].content }, ask()).stop).toBe("paused");
  });
});

describe("other hosts", () => {
  const BEDROCK = { awsRegion: "us-east-1" };
  const VERTEX = { region: "global", projectId: "p" };

  test.each([
    [BEDROCK, "us.anthropic.claude-opus-4-7", {}, false],
    [BEDROCK, "anthropic.claude-fable-5-2", {}, false],
    [BEDROCK, "anthropic.claude-opus-9", {}, false],
    [BEDROCK, "us.anthropic.claude-sonnet-4-5-20250929-v1:0", {}, true],
    [VERTEX, NAME, {}, false],
    [VERTEX, NAME, { mode: "native" }, true],
  ])("a client with %j, for %s and %j, is sent strict schemas: %s", (fields, name, options, isStrict) => {
    const { wire } = app.anthropic(name, { client: fields, ...options });
    const body = wire.body(ask({ format: WEATHER, tools: [WEATHER] }), false);
    const isShown = Boolean(body.system?.includes("JSON Schema"));
    expect([Boolean(body.output_config), Boolean(body.tools[0].strict), !isShown]).toEqual(Array(3).fill(isStrict));
  });

  test.each(["anthropic/claude-opus-5.5", "~anthropic/claude-sonnet-latest"])("OpenRouter routes %s", async (name) => {
    const answer = sendTurn(CHAT, 0, () => ({ text: '{"email":null,"name":"Ada"}' }));
    const { baseURL, requests } = await serve(refusing((body) => chatFaults(body, "openrouter"), answer));
    const model = app.openrouter(name, { baseURL });
    expect(await app.configure(app.contact, { model, temperature: 0 })("Ada")).toEqual({ name: "Ada" });
    expect(model.dialect.name).toBe("anthropic");
    expect(requests[0].body.response_format.json_schema.schema.required).toContain("email");
  });
});
