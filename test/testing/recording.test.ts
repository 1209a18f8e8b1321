import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { calls, failure, PNG, serve } from "../calls/support.js";
import { declaim, providers, ROOT } from "../support/compile.js";
import { temporaryFolder } from "../support/dataframe-example.js";
import { collect, loadStubs, testing } from "./fixture.js";

const { ReplayError, responder, scripted, withRecording } = testing;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let app: any;
let file: string;
beforeAll(async () => {
  app = await loadStubs();
});
beforeEach(() => {
  file = join(temporaryFolder(), "new/tea.json");
});
afterEach(() => void vi.unstubAllEnvs());

const QUOTE = [
  calls(["stock", { item: "oolong" }]),
  '{"price":{"usd":"2.50"},"until":"2026-01-01T00:00:00Z","note":null}',
];
const record = <T>(model: object, callback: () => T) =>
  declaim.withOptions({ model: model as never }, () => withRecording(file, callback, { record: true }));
const replay = <T>(callback: () => T) => withRecording(file, callback);
const saved = () => JSON.parse(readFileSync(file, "utf8")).exchanges;

describe("replay", () => {
  test("takes a reply's tool results in any order, but not for other calls", async () => {
    const toolCalls = ["a", "b"].map((id) => ({ id, name: "refund", arguments: "{}" }));
    const ask = async (...results: string[][]) => {
      const answers = results.map(([toolCallId, content]) => ({ role: "tool", name: "refund", toolCallId, content }));
      const messages = [{ role: "user", content: "Go." }, { role: "assistant", content: "", toolCalls }, ...answers];
      return (await new declaim.Chat({ messages }).submit()).text;
    };
    await record(scripted("Done."), () => ask(["b", "Declined"], ["a", "Paid"]));
    expect(await replay(() => ask(["a", "Paid"], ["b", "Declined"]))).toBe("Done.");
    await expect(replay(() => ask(["a", "Declined"], ["b", "Paid"]))).rejects.toThrow(ReplayError);
  });

  test("gives what was recorded, tools and strict mode included, with no model", async () => {
    const server = await serve(QUOTE, { dialect: "openai" });
    const recorded = await record(server.model, () => declaim.run(app.quote, "oolong"));
    const replayed = await replay(() => declaim.run(app.quote, "oolong"));
    expect(replayed).toEqual(recorded);
    expect([replayed.value, server.requests.length]).toMatchObject([{ price: { cents: 250 } }, 2]);
  });

  // Users commit such files: this one is never edited.
  test("reads a file of version 1", async () => {
    const version1 = new URL("../data/recording-v1.json", import.meta.url);
    const quote = await withRecording(version1, () => app.quote("oolong"));
    expect([quote.price.cents, quote.until, "note" in quote]).toEqual([250, new Date("2026-01-01"), false]);
    expect(await withRecording(version1, () => app.say("What is this?", PNG))).toBe("A leaf.");
  });

  test("fails with a diff from the closest request, and asks no model", async () => {
    const server = await serve([...QUOTE, ...QUOTE, "spare"], { dialect: "openai" });
    await record(server.model, async () => [await app.quote("black tea"), await app.quote("green tea, loose")]);
    const error = await failure(replay(() => server.use(app.quote)("green tea, bagged")));
    expect(error).toBeInstanceOf(ReplayError);
    expect(error.message).toContain("DECLAIM_RECORD=1");
    expect(error.message).toContain("   Quote for:\n-  green tea, loose\n+  green tea, bagged\n   Be fair.");
    expect(server.requests).toHaveLength(4);
  });

  test("notices a changed option, image or model", async () => {
    const server = await serve(["A leaf."]);
    await record(server.model, () => app.say("x", PNG));
    const changed = (options: object, photo = PNG) => replay(() => declaim.configure(app.say, options)("x", photo));
    await expect(changed({ temperature: 1 })).rejects.toThrow("+temperature: 1");
    await expect(changed({}, PNG.slice(0, -1))).rejects.toThrow(/\+.*sha256/);
    await expect(changed({ model: server.named("newer") })).rejects.toThrow("+model: compatible:newer");
    expect(await changed({ model: server.model })).toBe("A leaf.");
  });

  test("with no file says how to record, and makes none", async () => {
    await expect(replay(() => app.say("x"))).rejects.toThrow(/missing or empty.*DECLAIM_RECORD/);
    await expect(replay(app.tagged)).rejects.toThrow(ReplayError);
    expect(existsSync(dirname(file))).toBe(false);
  });

  test("a miss in a stub that runs as a tool fails the call", async () => {
    const server = await serve([calls(["say", { text: "inner" }]), "a", "b"]);
    await record(server.model, app.outer);
    writeFileSync(file, readFileSync(file, "utf8").replace('"content": "inner"', '"content": "older"'));
    await expect(replay(app.outer)).rejects.toThrow("lacks this request of say");
  });

  test("gives a repeated request its replies in order, and then the last", async () => {
    await record(scripted("a", "b"), async () => [await app.say("x"), await app.say("x")]);
    expect(await replay(async () => [await app.say("x"), await app.say("x"), await app.say("x")])).toEqual([..."abb"]);
  });

  test("streams, and a stream that was left early is recorded whole", async () => {
    const text = "Once upon a time, and ever after.";
    await record((await serve([text])).model, async () => {
      for await (const _ of app.story()) break;
    });
    const pieces = await replay(() => collect(app.story()));
    expect([pieces.join(""), pieces.length > 1]).toEqual([text, true]);
  });

  test("a fine-tuned model's recording replays with no model set", async () => {
    const { dialect, provider, name, mode } = providers.openai("ft:gpt-4.1:shop::1", { apiKey: "dummy" });
    const schema = declaim.schemaFrom({
      type: "object",
      properties: { n: { type: "number", minimum: 1 } },
      required: ["n"],
      additionalProperties: false,
    });
    const count = async () => (await new declaim.Chat().addUserMessage("Count.").submit(schema)).value;
    await record({ ...scripted({ n: 2 }), dialect, provider, name, mode }, count);
    expect(JSON.stringify(saved()[0].request)).not.toContain('"minimum":');
    expect(await replay(count)).toEqual({ n: 2 });
  });

  test("a folder is no recording", () => {
    mkdirSync(file, { recursive: true });
    expect(() => replay(() => {})).toThrow("is a folder");
  });

  test("nor is a path that leads through a file", () => {
    expect(() => withRecording(join(import.meta.filename, "tea.json"), () => {})).toThrow(
      "a part of its path is a file",
    );
  });

  test("follows a fallback, and tells two models apart", async () => {
    const [down, up] = [await serve([]), await serve(["From b.", "From c."], { mode: "prompt" })];
    const model = declaim.fallback(down.named("a"), up.named("b"));
    await record(model, () => app.say("x"));
    await record(up.named("c"), () => app.say("x"));
    const ask = (model: object) => replay(() => declaim.configure(app.say, { model: model as never })("x"));
    expect([await ask(model), await ask(up.named("c")), down.requests.length]).toEqual(["From b.", "From c.", 1]);
  });
});

describe("recording", () => {
  test("is switched on by DECLAIM_RECORD, and asks only what the file lacks", async () => {
    vi.stubEnv("DECLAIM_RECORD", "1");
    const model = scripted("a", "b");
    await withRecording(file, () => app.say("x"), { model });
    expect(await withRecording(file, async () => [await app.say("x"), await app.say("y")], { model })).toEqual([
      ..."ab",
    ]);
    expect([saved().length, readdirSync(dirname(file))]).toEqual([2, ["tea.json"]]);
  });

  test("two tests that record one request at once both get the reply that is kept", async () => {
    const answers = await Promise.all(["a", "b"].map((text) => record(scripted(text), () => app.say("x"))));
    expect([answers, await replay(() => app.say("x"))]).toEqual([["a", "a"], "a"]);
  });

  test("writes no key", async () => {
    const key = "sk-dummy-0123456789abcdef";
    vi.stubEnv("MISTRAL_API_KEY", key);
    const server = await serve(["a", "b"], { apiKey: key });
    const withToken = (token: string) =>
      declaim.configure(app.say, { providerOptions: { mcp_servers: [{ authorization_token: token }] } })("x");
    await record(server.model, () => withToken("hunter2"));
    await expect(record(server.model, () => app.say(`My key is ${key}.`))).rejects.toThrow("MISTRAL_API_KEY");
    expect(readFileSync(file, "utf8")).not.toMatch(/sk-dummy|hunter2|127\.0\.0\.1/);
    expect(await replay(() => withToken("another"))).toBe("a");
  });

  test.each([
    ["<<<<<<< HEAD", "not JSON"],
    ['{"name":"app"}', '"format"'],
    ['{"format":"declaim-recording","version":3}', "version 3"],
    ['{"format":"declaim-recording","version":1,"exchanges":[{}]}', "exchanges[0]"],
  ])("leaves alone a file that it cannot read: %s", (text, message) => {
    mkdirSync(dirname(file));
    writeFileSync(file, text);
    expect(() => record(scripted("a"), () => app.say("x"))).toThrow(message);
    expect(readFileSync(file, "utf8")).toBe(text);
  });

  const echo = () => responder(({ messages }) => `${messages[0].content}!`);
  const texts = Array.from({ length: 40 }, (_, n) => `é${n} `.repeat(200));
  const sayAll = async (some: string[]) => {
    const answers = [];
    for (const text of some) answers.push(await app.say(text));
    return answers;
  };

  test("a large file grows in place, and stays JSON", async () => {
    await record(echo(), () => sayAll(texts.slice(0, 30)));
    const { ino } = statSync(file);
    await record(scripted("first", "second"), () => sayAll(["again", "again"]));
    await record(echo(), () => sayAll(texts));
    expect([statSync(file).ino, saved().length]).toEqual([ino, 42]);
    writeFileSync(file, readFileSync(file));
    expect(await replay(() => sayAll(["again", "again", texts[39]]))).toEqual(["first", "second", `${texts[39]}!`]);
  });

  test.each([1, 9, 600])("an addition that was killed %i bytes early loses only itself", async (missing) => {
    await record(echo(), () => sayAll(texts));
    writeFileSync(file, readFileSync(file).subarray(0, -7 - missing));
    expect(() => replay(() => {})).toThrow("not JSON");
    for (const draft of [".tmp", `.${crypto.randomUUID()}.tmp`]) writeFileSync(file + draft, "{");
    mkdirSync(`${file}.lock`);
    utimesSync(`${file}.lock`, 0, 0);
    writeFileSync(file, readFileSync(file));
    expect(await replay(() => app.say(texts[38]))).toBe(`${texts[38]}!`);
    await record(scripted(), () => app.say(texts[0]));
    expect([saved().length, readdirSync(dirname(file))]).toEqual([39, ["tea.json"]]);
  });

  /** A process that records `count` exchanges, and prints a dot after each. */
  function recorder(name: string, count: number) {
    const script = `
      const { Chat } = require("declaim"), { responder, withRecording } = require("declaim/testing");
      withRecording(${JSON.stringify(file)}, async () => {
        for (let n = 0; n < ${count}; n++) {
          await new Chat().addUserMessage("${name}" + n).submit();
          process.stdout.write(".");
        }
      }, { record: true, model: responder(() => "ok") });`;
    return spawn(process.execPath, ["-e", script], { cwd: ROOT, stdio: ["ignore", "pipe", "inherit"] });
  }

  test("processes that share a file lose none of each other's exchanges", async () => {
    const exits = await Promise.all(["a", "b", "c"].map((name) => once(recorder(name, 20), "exit")));
    expect([exits.map(([code]) => code), saved().length]).toEqual([[0, 0, 0], 60]);
  });

  test("a process that is killed leaves the file whole, and its lock is taken over", async () => {
    const child = recorder("a", Number.POSITIVE_INFINITY);
    await once(child.stdout, "data");
    child.kill("SIGKILL");
    await once(child, "exit");
    const before = saved().length;
    mkdirSync(`${file}.lock`, { recursive: true });
    utimesSync(`${file}.lock`, 0, 0);
    await record(
      responder(() => "ok"),
      () => app.say("x"),
    );
    expect([before > 0, saved().length]).toEqual([true, before + 1]);
  });
});
