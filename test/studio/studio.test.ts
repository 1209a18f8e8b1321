import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, describe, expect, test } from "vitest";
import { chatServer } from "../support/chat-server.js";
import { CLI, compile, node, project, ROOT, write } from "../support/compile.js";
import { call, startStudio } from "./client.js";
import { COMPILER_OPTIONS, FILES, MARKUP, MODEL_KEY, SHOP_KEY, TABLE, variablesFor } from "./fixture.js";

const folder = project(FILES, { compilerOptions: COMPILER_OPTIONS });
const model = await chatServer();
const studio = await startStudio(folder, variablesFor(model.url), "src/kitchen.ts");
const { url, own, open, catalog, begin, trial } = studio;
afterAll(() => Promise.all([studio.close(), model.close()]));

describe("the server's guards", () => {
  const run = JSON.stringify({ action: "run", stub: "src/kitchen.ts:ingredients", input: '{"dish":"x"}' });

  test("the page needs the token, and has a strict policy", async () => {
    expect(url.hostname).toBe("127.0.0.1");
    for (const path of ["/", "/?token=", "/?token=wrong"]) expect((await open("GET", path, {})).statusCode).toBe(403);
    const page = await open("GET", `/${url.search}`, {});
    expect(page.statusCode).toBe(200);
    const policy = page.headers["content-security-policy"];
    expect(policy).toMatch(
      /^default-src 'none'; script-src 'sha256-[^ ]+'; style-src 'sha256-.*frame-ancestors 'none'$/,
    );
    expect(policy).not.toMatch(/unsafe|http|\*/);
    expect(await text(page)).not.toContain("ingredients");
  });

  test.each([
    ["no token", { authorization: undefined }],
    ["a wrong token", { authorization: "Bearer wrong" }],
    ["no Origin", { origin: undefined }],
    ["another site's Origin", { origin: "https://site.example" }],
    ["another port's Origin", { origin: "http://127.0.0.1:1" }],
    ["a sandbox's Origin", { origin: "null" }],
    ["another Host", { host: "site.example" }],
    ["another Host, with its Origin", { host: "site.example", origin: "http://site.example" }],
  ])("a request with %s is refused", async (_, changed) => {
    const headers = JSON.parse(JSON.stringify({ ...own, ...changed }));
    for (const path of ["/catalog", "/trial", "/more", "/stop", "/decide", "/evals"]) {
      const response = await open("POST", path, headers, run);
      expect([response.statusCode, response.headers["access-control-allow-origin"]]).toEqual([403, undefined]);
    }
    expect(model.requests).toEqual([]);
  });

  test("the page is refused to another Host, and served to localhost", async () => {
    expect((await open("GET", `/${url.search}`, { host: `site.example:${url.port}` })).statusCode).toBe(403);
    expect((await open("GET", `/${url.search}`, { host: `localhost:${url.port}` })).statusCode).toBe(200);
  });

  test("it serves no files, and refuses bad bodies", async () => {
    for (const path of ["/trial", "/src/house.ts", "/../package.json"])
      expect((await open("GET", path + url.search, {})).statusCode).toBe(404);
    for (const body of ["", "{", "null", '{"action":"exec"}', '{"action":"run","input":{}}'])
      expect((await open("POST", "/trial", own, body)).statusCode).toBe(400);
    const withFile = (megabytes) => JSON.stringify({ stub: "A".repeat((megabytes * 2 ** 20 * 4) / 3) });
    expect((await open("POST", "/stop", own, withFile(32))).statusCode).toBe(200);
    expect((await open("POST", "/trial", own, withFile(33))).statusCode).toBe(413);
    expect((await trial("run", "src/house.ts:HOUSE")).failure.message).toContain("is not in the project");
  });
});

describe("without running code", () => {
  test("the catalog has stubs, types and build errors", async () => {
    const { stubs, types, defaultModel } = await catalog();
    const named = Object.fromEntries(stubs.map((stub) => [stub.name, stub]));
    expect(named.ingredients).toMatchObject({ file: "src/kitchen.ts", line: 22, details: { types: [types[0].id] } });
    expect(named.broken.details).toBeUndefined();
    expect(named.broken.problems.map(({ name }) => name)).toContain("unknown-placeholder");
    expect(named.markup.problems).toEqual([]);
    expect(named.hidden.details.formNotes).toEqual(["_log cannot be made from JSON, so it is passed as plain data."]);
    const [answer] = named.recipe.details.dialects.find(({ name }) => name === "openai").schemas;
    expect(answer).toMatchObject({ strict: true, parameters: { required: expect.arrayContaining(["tip"]) } });
    expect(defaultModel).toBe("compatible:stand-in");
    expect(existsSync(join(folder, "loads.log"))).toBe(false);
  });

  test("inspect --html writes the named stubs, with their text escaped", () => {
    expect(node(folder, CLI, "inspect", "markup", "--html", "out/stubs.html").stdout).toBe("Wrote out/stubs.html.\n");
    const html = readFileSync(join(folder, "out/stubs.html"), "utf8");
    const { catalog } = JSON.parse(/id="data">(.*?)<\/script>/s.exec(html)[1]);
    expect(catalog).toMatchObject({ stubs: [{ name: "markup", description: MARKUP }], types: [], problems: [] });
    expect(html).toContain("connect-src 'none'");
    expect(html).not.toContain(folder);
    expect(existsSync(join(folder, "loads.log"))).toBe(false);
  });
});

describe("trials", () => {
  test("the preview is the request that a run sends, and sends nothing", async () => {
    const { messages, preview } = await trial("preview", "ingredients", { dish: "pie" });
    expect(messages.messages.map(({ content }) => content)).toEqual([
      "You cook at the Red Lion.",
      "List the ingredients of pie.",
    ]);
    expect(model.requests).toEqual([]);
    model.reply(JSON.stringify(TABLE));
    const { result, sent, reply } = await trial("run", "ingredients", { dish: "pie" });
    expect(result).toMatchObject({ value: TABLE, printed: expect.stringContaining("Table {") });
    expect(reply.tokens).toEqual([10, 5]);
    expect(preview).toEqual({
      type: "preview",
      model: "compatible:stand-in",
      url: `${model.url}/chat/completions`,
      body: model.requests[0],
    });
    expect(sent.body).toEqual(model.requests[0]);
  });

  test("another provider's request needs no key", async () => {
    const { preview } = await trial(
      "preview",
      "cost",
      { item: "tea" },
      { model: "anthropic:claude-sonnet-4-5", streams: false },
    );
    expect(preview.body).toMatchObject({ model: "claude-sonnet-4-5", tools: [{ name: "priceOf" }] });
    expect((await trial("preview", "cost", { item: "tea" }, { model: "gpt" })).failure.message).toContain(
      "provider:name",
    );
  });

  test("a stub that is not exported takes a registered type", async () => {
    const { messages } = await trial("preview", "hidden", { stock: TABLE });
    expect(messages.messages[0].content).toBe(`Sum up ${JSON.stringify(TABLE)}.`);
    const { failure } = await trial("preview", "hidden", { stock: { ...TABLE, data: [[1]] } });
    expect(failure.issues).toMatchObject([{ path: "$.stock", expected: expect.stringContaining("wrong length") }]);
  });

  test("the form fills classes, patterns and rest parameters", async () => {
    const rest = ["2001-02-03T00:00:00.000Z"];
    const input = { at: { x: 1, y: 2 }, account: { name: "Ada" }, extra: [true], big: "9007199254740993", rest };
    const { messages } = await trial("preview", "mixed", input);
    expect(messages.messages[0].content).toBe(`{"x":1,"y":2} Ada [true] 9007199254740993 ${JSON.stringify(rest)}`);
  });

  test("a number that JSON would round is refused, and the same digits in a string are not", async () => {
    const preview = (input) => trial("preview", "recipe", {}, { input });
    const digits = "12345678901234567891";
    expect((await preview(`{"dish":"pie","guests":${digits}}`)).failure.message).toContain(digits);
    expect((await preview(`{"dish":"\\" ${digits}","guests":1e21}`)).failure).toBeUndefined();
  });

  test("the form takes a JSON Schema for a generic stub's type parameter", async () => {
    const input = { seen: [1, 2], fields: { type: "integer", minimum: 1 } };
    expect((await trial("preview", "src/generic.ts:next", input)).messages.messages[0].content).toContain("12");
    const decode = (reply) => trial("decode", "src/generic.ts:next", input, { reply });
    expect((await decode('{"next":3}')).result.value).toEqual({ next: 3 });
    expect((await decode('{"next":0}')).failure.issues).toMatchObject([{ path: "$.next" }]);
  });

  test("a pasted reply gives its value or its issues, in any dialect", async () => {
    const decode = (reply, dialect = "neutral") => trial("decode", "recipe", {}, { reply, dialect });
    const whole = { title: "Pie", serves: 2, steps: [] };
    const lowered = JSON.stringify({ ...whole, tip: null, variants: null, heat: { value: null } });
    expect((await decode(`\`\`\`json\n${JSON.stringify(whole)}\n\`\`\``)).result.value).toEqual(whole);
    expect((await decode(`Some mock data: ${JSON.stringify(whole)}`)).failure.name).toBe("ParseError");
    expect((await decode(lowered, "openai")).result.value).toEqual({ ...whole, heat: null });
    const { failure } = await decode(JSON.stringify({ ...whole, serves: 0, steps: [{}] }));
    expect(failure.issues.map(({ path }) => path)).toEqual(["$.serves", "$.steps[0].text"]);
    const shelve = (reply) => trial("decode", "shelve", { text: "", shelves: ["dry"] }, { reply });
    expect([(await shelve('{"value":"dry"}')).result.value, (await shelve('{"value":"wet"}')).failure.name]).toEqual([
      "dry",
      "ParseError",
    ]);
  });

  test("each tool call and attempt is a step, and the recording replays", async () => {
    model.reply(call("priceOf", { item: "tea" }), '{"euros":"much"}', '{"euros":3}');
    const { events, result, recording } = await trial("run", "cost", { item: "tea" }, { streams: false });
    expect(result.value).toEqual({ euros: 3 });
    expect(model.requests.at(-1).stream).toBeFalsy();
    expect(events.filter(({ type }) => type === "request").map(({ added }) => added)).toMatchObject([
      [{ role: "user" }],
      [{ role: "tool", content: "3" }],
      [{ role: "user", content: expect.stringContaining("$.euros") }],
    ]);
    const built = compile(FILES["src/kitchen.ts"].match(/\/\*\* The price.*?euros: number \}>;/s)[0]);
    writeFileSync(join(built.folder, "cost.json"), recording.text);
    const { withRecording } = createRequire(import.meta.url)(join(ROOT, "dist/src/entries/testing.js"));
    const { cost } = await built.load();
    expect(await withRecording(join(built.folder, "cost.json"), () => cost("tea"))).toEqual({ euros: 3 });
  });

  test("text, items and handed calls are results too", async () => {
    const items = [{ name: "Pie", since: "1300-01-01T00:00:00.000Z" }];
    model.reply("Once upon a time.", JSON.stringify({ value: items }), call("priceOf", { item: "tea" }));
    expect((await trial("run", "story", { topic: "x" })).result.value).toBe("Once upon a time.");
    expect((await trial("run", "dishes", { place: "x" })).result.value).toEqual(items);
    expect((await trial("run", "plan", { item: "x" })).result.value).toMatchObject({
      call: { arguments: { item: "tea" } },
    });
    model.reply({ content: '{"value":[', finish: "length" });
    expect(await trial("run", "dishes", { place: "x" })).toMatchObject({ failure: { name: "TruncatedError" } });
  });

  test.each([
    ["ingredients", { dish: "pie" }, TABLE],
    ["hidden", { stock: TABLE }, "Flour."],
    ["look", { photo: { type: "image", mediaType: "image/png", data: "iVBORw==" } }, "Nothing."],
    ["mixed", { at: { x: 1, y: 2 }, account: { name: "Ada" }, extra: [true], big: "9", rest: [] }, "Fine."],
    ["shelve", { text: "Rice", shelves: ["dry"] }, "dry"],
    ["src/generic.ts:next", { seen: [1, 2], fields: { type: "integer" } }, { next: 3 }],
  ])("a case of %s is saved, and scored", async (stub, input, expected) => {
    const saving = await trial("saveCase", stub, input, { expected: JSON.stringify(expected) });
    expect(saving.events).toMatchObject([{ type: "saved", line: 1 }]);
    const isText = typeof expected === "string";
    model.reply(({ response_format }) =>
      response_format ? JSON.stringify(isText ? { value: expected } : expected) : expected,
    );
    const { report, failure } = await trial("eval", stub);
    expect([failure, report?.report.score]).toEqual([undefined, 1]);
  });

  test("a call that a script makes as it loads is not sent", async () => {
    const before = model.requests.length;
    model.reply("Hello.");
    const { note, result } = await trial("run", "src/script.ts:greet", { name: "Ada" });
    expect([note.text, result.value]).toEqual([expect.stringContaining("greet()"), "Hello."]);
    expect(model.requests.slice(before).map(({ messages }) => messages[0].content)).toEqual(["Greet Ada."]);
    const slow = await trial("preview", "src/slow.ts:slow");
    expect([slow.note, slow.messages.messages[0].content]).toEqual([undefined, "Go to Rome."]);
    expect(readFileSync(join(folder, "loads.log"), "utf8")).toBe("kitchen\n");
  });

  test("no key reaches the page from a tool, a model or a module", async () => {
    model.reply(call("misbehave", { how: "leak" }), `It said ${SHOP_KEY} and ${MODEL_KEY}.`);
    const { result, recording, note, hidden } = await trial("run", "src/faults.ts:faulty");
    expect([result.value, recording]).toEqual(["It said [redacted] and [redacted].", undefined]);
    expect(hidden.names.sort()).toEqual(["the value of OPENAI_API_KEY", "the value of SHOP_API_KEY"]);
    expect(note.text).toMatch(/SHOP_API_KEY.*cannot be saved/);
    const { failure } = await trial("run", "src/throws.ts:unloadable");
    expect(failure).toMatchObject({
      message: "cannot sign in with [redacted]",
      stack: expect.stringContaining("throws.ts:3"),
    });
    for (const key of [SHOP_KEY, MODEL_KEY]) expect(studio.received()).not.toContain(key.slice(-12));
  });

  test("a crash, an exit and an endless loop leave the studio up", async () => {
    model.reply(call("misbehave", { how: "exit" }));
    expect((await trial("run", "src/faults.ts:faulty")).failure.message).toContain("exit code 3");
    model.reply(call("misbehave", { how: "spin" }));
    const spinning = await begin("run", "src/faults.ts:faulty");
    const log = join(folder, "spinning.log");
    await expect.poll(() => readFileSync(log, "utf8"), { timeout: 50_000 }).toMatch(/\d/);
    spinning.destroy();
    await expect.poll(() => existsProcess(Number(readFileSync(log, "utf8"))), { timeout: 50_000 }).toBe(false);
    model.reply(call("misbehave", { how: "throw later" }), "");
    expect((await trial("run", "src/faults.ts:faulty")).failure).toMatchObject({
      name: "Uncaught Error",
      message: "late, with [redacted]",
    });
  });

  test("an edit reaches the catalog and the next trial, and a broken tsconfig.json is only reported", async () => {
    write(folder, {
      "src/house.ts": 'export const HOUSE = "home";',
      "src/new/one.ts": "/** @prompt Hi. */\nexport declare function added(): Promise<string>;",
    });
    expect((await catalog()).stubs.map(({ name }) => name)).toContain("added");
    expect((await trial("preview", "ingredients", { dish: "pie" })).messages.messages[0].content).toBe(
      "You cook at home.",
    );
    const config = readFileSync(join(folder, "tsconfig.json"), "utf8");
    write(folder, { "tsconfig.json": "{ oops" });
    expect((await catalog()).failure).toContain("tsconfig.json");
    write(folder, { "tsconfig.json": config });
    expect((await catalog()).failure).toBeUndefined();
  });
});

function existsProcess(id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch {
    return false;
  }
}
