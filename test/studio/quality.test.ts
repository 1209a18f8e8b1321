import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { piecesOf, spansOf } from "../../transformer/studio/page/quote-pieces.js";
import { writablePath } from "../../transformer/studio/project-files.js";
import { chatServer } from "../support/chat-server.js";
import { CLI, node, project, write } from "../support/compile.js";
import { MAJORITY } from "../support/majority.js";
import { call, startStudio } from "./client.js";
import { DESK_FILES, SHOP_KEY, variablesFor } from "./fixture.js";

const WRAPPERS = {
  "src/majority.ts": MAJORITY,
  "src/wrappers.ts": `import { configure } from "declaim";
    import { compatible } from "declaim/openai";
    import { settle, sheet } from "./desk.js";
    import { majority } from "./majority.js";
    export const surely = majority(sheet);
    export const jointly = majority(settle);
    const spread = <Args extends unknown[], T>(stub: (...args: Args) => T) => stub as (...args: Args) => T;
    export const quick = spread(configure(sheet, { model: compatible("quick") }));`,
  "src/outer.ts": `import { surely } from "./wrappers.js";
    export const cached = ((fn: typeof surely) => (message: string) => fn(message))(surely);`,
};

const BILL = `/** @prompt {text} */
  export declare function bill(text: string): Promise<{ euros: number; payer: string | null; tags: string[]; note?: string | null }>;`;

const folder = project({ ...DESK_FILES, ...WRAPPERS, "src/bill.ts": BILL, "elsewhere/kept.txt": "kept" });
const model = await chatServer();
const studio = await startStudio(folder, variablesFor(model.url), "src/desk.ts");
const { trial, post, evals, runInTurns } = studio;
afterAll(() => Promise.all([studio.close(), model.close()]));

const at = (path) => join(folder, path);
const read = (path) => readFileSync(at(path), "utf8");
const save = (stub, input, expected) => trial("saveCase", stub, input, { expected: JSON.stringify(expected) });
const TAP = { trade: "plumbing", euros: 1.234, room: "kitchen" };
beforeEach(() => {
  for (const path of ["evals", "test", "refunds.log"]) rmSync(at(path), { recursive: true, force: true });
});

describe("saving a case", () => {
  test("it makes the file that declaim eval reads", async () => {
    const input = { message: 'C:\\\\new\ffolder "tap"\n', on: "2026-05-01T00:00:00.000Z" };
    expect(await evals("triage")).toEqual({ file: "evals/triage.jsonl", hasCases: false, runs: [] });
    expect((await save("triage", input, TAP)).saved).toMatchObject({ file: "evals/triage.jsonl", line: 1 });
    expect(JSON.parse(read("evals/triage.jsonl"))).toEqual({ args: input, expected: TAP });
    await save("story", { topic: "x" }, "Once.");
    await save("dishes", { place: "x" }, [{ since: input.on }]);
    await save("$größe", { args: "a", expected: "b" }, { size: 1 });
    const answers = ['{"size":1}', JSON.stringify({ value: [{ since: input.on }] }), "Once.", JSON.stringify(TAP)];
    write(folder, {
      "answers.ts": `import { setDefaults } from "declaim";
        import { reply, scripted } from "declaim/testing";
        setDefaults({ model: scripted(${answers.map((text) => `reply(${JSON.stringify(text)})`)}) });`,
    });
    const { output } = node(folder, CLI, "eval", "$größe", "dishes", "story", "triage", "--setup", "answers.ts");
    expect(output.match(/^\S+: 1\.00 .* on 1 case/gm), output).toHaveLength(4);
  });

  test.each([
    [
      "jsonl",
      '// Mine\n{"message":"Sparks","trade":"electrical","euros":2}',
      '\n{"args":{"message":" A \\"tap\\"; drips\\n"},"expected":{"trade":"plumbing","euros":1.234,"room":"kitchen"}}\n',
    ],
    ["csv", "message,trade,euros,room\nSparks,electrical,2,\n", '"A ""tap""; drips",plumbing,1.234,kitchen\n'],
    [
      "CSV",
      "\ufeffRepairs\r\nID;Room;Euros;Notes;Trade;Input\r\na;;2,5;;electrical;Sparks",
      '\r\n;kitchen;1,2340;;plumbing;"A ""tap""; drips"\r\n',
    ],
    [
      "csv",
      "message\texpected\n",
      '"A ""tap""; drips"\t"{""trade"":""plumbing"",""euros"":1.234,""room"":""kitchen""}"\n',
    ],
  ])("it joins a .%s file in that file's own form", async (kind, before, added) => {
    const [file, input] = [`evals/sheet.${kind}`, { message: ' A "tap"; drips\n' }];
    write(folder, { [file]: before });
    expect((await save("sheet", input, TAP)).events).toMatchObject([{ type: "saved", file }]);
    expect((await save("sheet", input, { ...TAP, euros: 2 })).failure.message).toMatch(/Line \d has these arguments/);
    expect(read(file)).toBe(before + added);
  });

  test.each([
    ["a;2,5;;;", "b;12,5;;;null"],
    ["a;2.5;null;[];", "b;12.5;null;[];null"],
  ])("after the row %s, it is written as %s", async (row, added) => {
    write(folder, { "evals/bill.csv": `text;euros;payer;tags;note\n${row}\n` });
    await save("src/bill.ts:bill", { text: "b" }, { euros: 12.5, payer: null, tags: [], note: null });
    expect(read("evals/bill.csv").split("\n")[2]).toBe(added);
  });

  test.each([
    ["a field with no column", { "sheet.csv": "message,trade,euros\n" }, /no column for expected\.room/],
    ["a file with no header", { "sheet.csv": "Sparks,electrical\n" }, /no header/],
    ["a quote that is left open", { "sheet.csv": 'message,trade,euros,room\n"Sparks,electrical,2,\n' }, /do not pair/],
    ["a JSON array", { "sheet.jsonl": "[\n{}\n]" }, /JSON array/],
    ["another encoding", { "sheet.csv": Buffer.from("caf\xe9", "latin1") }, /not UTF-8/],
    ["two files", { "sheet.csv": "", "sheet.jsonl": "" }, /has both/],
  ])("%s is named, and nothing is written", async (_, files, message) => {
    write(at("evals"), files);
    expect((await save("sheet", { message: "Drips" }, TAP)).failure.message).toMatch(message);
    for (const [name, text] of Object.entries(files))
      expect(readFileSync(at(`evals/${name}`))).toEqual(Buffer.from(text));
  });

  test.each([
    ["triage", { message: "x" }, { ...TAP, trade: "roofing" }, /expected\.trade/],
    ["triage", { message: "x" }, { ...TAP, rooom: "hall" }, /no expected\.rooom/],
    ["triage", { message: 1, on: "soon" }, TAP, /arguments do not fit/],
    ["triage", { message: SHOP_KEY }, TAP, /holds the value of SHOP_API_KEY/],
    ["cite", { mail: "Rome", note: "" }, { city: "Oslo", topic: "", places: [], findings: [] }, /a passage/],
    ["plan", {}, "", /returns tool calls/],
    ["twin", {}, "", /both have a stub twin/],
    ["src/desk.ts:../../elsewhere/x", {}, "", /not in the project/],
  ])("a case that %s cannot have is refused", async (stub, input, expected, message) => {
    expect((await save(stub, input, expected)).failure.message).toMatch(message);
    expect(existsSync(at("evals"))).toBe(false);
  });
});

describe("where the page can write", () => {
  const recordingOf = async (reply) => {
    model.reply(reply);
    return (await trial("run", "story", { topic: "x" })).recording.text;
  };
  const saveRecording = (recording) => trial("saveRecording", "story", {}, { recording });

  test("a recording never replaces another", async () => {
    const [first, second] = [await recordingOf("One."), await recordingOf("Two.")];
    const files = [];
    for (const text of [first, second, first]) files.push((await saveRecording(text)).saved.file);
    expect(files).toEqual(["story.json", "story-2.json", "story.json"].map((name) => `test/recordings/${name}`));
    expect(files.map(read)).toEqual([first, second, first]);
    expect((await saveRecording('{"scripts":{}}')).failure.message).toContain('"format"');
  });

  test.each([
    ["evals", "elsewhere", symlinkSync],
    ["evals/story.jsonl", "elsewhere/kept.txt", symlinkSync],
    ["evals/story.jsonl", "elsewhere/new.txt", symlinkSync],
    ["evals/story.jsonl", "elsewhere/kept.txt", linkSync],
    ["test", "elsewhere", symlinkSync],
    ["test/recordings", "elsewhere", symlinkSync],
    ["test/recordings/story.json", "elsewhere/new.txt", symlinkSync],
  ])("%s as a link to %s is not followed", async (path, target, link) => {
    mkdirSync(at(join(path, "..")), { recursive: true });
    link(at(target), at(path));
    const { failure } = path.startsWith("evals")
      ? await save("story", { topic: "x" }, "Once.")
      : await saveRecording(await recordingOf("One."));
    expect(failure.message).toBe(`${path} is a link, and the studio writes through none.`);
    expect([readdirSync(at("elsewhere")), read("elsewhere/kept.txt")]).toEqual([["kept.txt"], "kept"]);
  });

  test("a file in a folder's place, and a folder in a file's, are named", async () => {
    write(folder, { test: "", "evals/story.jsonl/inner": "" });
    expect((await saveRecording(await recordingOf("One."))).failure.message).toBe("test is not a folder.");
    expect((await save("story", { topic: "x" }, "")).failure.message).toBe("evals/story.jsonl is not a file.");
  });

  test.each(["..", "../a.json", "a/b.json", "a\\b.json", "/a.json", ".json", "a.ts", "a.json\0", "C:a.json", ""])(
    "the name %j is refused",
    (name) => expect(() => writablePath(folder, "cases", name)).toThrow("writes no file"),
  );
});

describe("evals", () => {
  const CASES = `message,trade,euros,notes\n${Array.from({ length: 8 }, (_, at) => `Tap ${at},plumbing,1,\n`).join("")}`;
  const byModel = (body) => JSON.stringify({ trade: body.model === "good" ? "plumbing" : "electrical", euros: 1 });

  test("two models are scored in turn, with progress, and the reports are kept", async () => {
    write(folder, { "evals/sheet.csv": CASES });
    model.reply(...Array(12).fill(byModel));
    const { events, note } = await trial("eval", "sheet", {}, { otherModel: "compatible:good", limit: 6 });
    expect(note.text).toBe('evals/sheet.csv: ignoring "notes".');
    const counts = events
      .filter(({ type }) => type === "progress")
      .map((one) => `${one.round}:${one.done}/${one.total}`);
    expect(counts).toEqual([0, 1].flatMap((round) => [0, 1, 2, 3, 4, 5, 6].map((done) => `${round}:${done}/6`)));
    const { runs } = await evals("sheet");
    expect(runs).toMatchObject([
      { number: 1, model: "compatible:stand-in", report: { score: 0.5, fields: { trade: { score: 0 } } } },
      { number: 2, model: "compatible:good", report: { score: 1 } },
    ]);
    expect(runs[0].report.cases[0].runs[0].differences).toEqual([
      { path: "trade", expected: "plumbing", actual: "electrical" },
    ]);
  });

  test("a mistake shows before any call", async () => {
    const before = model.requests.length;
    const failure = async (more) => (await trial("eval", "sheet", {}, more)).failure;
    expect((await failure()).message).toBe("sheet has no cases. Put them in evals/sheet.jsonl.");
    write(folder, { "evals/sheet.csv": CASES });
    expect((await failure({ otherModel: "gpt" })).message).toContain("provider:name");
    write(folder, { "evals/sheet.csv": `${CASES}Roof,roofing,1,\n` });
    expect(await failure()).toEqual({
      type: "failure",
      name: "SetupError",
      message: expect.stringContaining("csv:10"),
    });
    expect(model.requests).toHaveLength(before);
  });
});

describe("quotes", () => {
  test("each is found with its text, and no plain string is", async () => {
    const input = { mail: "From Rome to New York", note: "Be quick" };
    const findings = [
      { kind: "guessed", words: "Be" },
      { kind: "said", words: "quick" },
    ];
    model.reply(JSON.stringify({ city: "Rome", topic: "From", places: ["New  York"], findings }));
    const quotes = [
      { path: "$.city", quote: "Rome" },
      { path: "$.places[0]", quote: "New York" },
    ];
    expect((await trial("run", "cite", input)).quotes.texts).toEqual([
      { parameter: "mail", text: input.mail, quotes },
      { parameter: "note", text: input.note, quotes: [{ path: "$.findings[1].words", quote: "quick" }] },
    ]);
  });

  test("they may overlap and repeat", () => {
    const quotes = Object.entries({ a: "New York", b: "York 🗽", c: "absent" }).map(([path, quote]) => ({
      path,
      quote,
    }));
    const text = "To New\nYork 🗽, New York.";
    const pieces = piecesOf(text, spansOf({ text, quotes }));
    expect(pieces.map(({ text, paths }) => (paths.length > 0 ? `[${paths}:${text}]` : text)).join("")).toBe(
      "To [a:New\n][a,b:York][b: 🗽], [a:New York].",
    );
  });
});

describe("runs that wait", () => {
  const isApproval = ({ type }) => type === "approval";
  const lastResults = (count) =>
    model.requests
      .at(-1)
      .messages.slice(-count)
      .map(({ content }) => content);

  test("only the calls that the page approves are run", async () => {
    model.reply(call("refund", { euros: 5 }, { euros: 200 }, { euros: 300 }), '{"done":true}');
    const until = await runInTurns("a", "settle");
    const { calls } = (await until(isApproval)).approval;
    expect(calls.map((one) => one.arguments)).toEqual(['{"euros":200}', '{"euros":300}']);
    await post("/decide", { id: "another", call: calls[0].id, isApproved: true });
    await post("/decide", { id: "a", call: calls[0].id, isApproved: false });
    await post("/decide", { id: "a", call: calls[0].id, isApproved: true });
    expect(read("refunds.log")).toBe("5\n");
    await post("/decide", { id: "a", call: calls[1].id, isApproved: true });
    const { result, request } = await until();
    expect([result.value, read("refunds.log")]).toEqual([{ done: true }, "5\n300\n"]);
    expect(lastResults(3)).toEqual(["Refunded 5", "The call was declined, and not run.", "Refunded 300"]);
    expect(request).toMatchObject({ conversation: 1, added: { length: 3 } });
  });

  test("a stub that is a tool can ask too, more than once", async () => {
    model.reply(call("settle", {}), call("refund", { euros: 200 }), call("refund", { euros: 300 }));
    model.reply('{"done":true}', "Settled.");
    const until = await runInTurns("b", "manage");
    for (const _ of [200, 300])
      await post("/decide", { id: "b", call: (await until(isApproval)).approval.calls[0].id, isApproved: true });
    expect([(await until()).result.value, read("refunds.log")]).toEqual(["Settled.", "200\n300\n"]);
  });

  test("each result is told for its own call, also inside a stub that then pauses", async () => {
    const resultsIn = ({ events }) =>
      events
        .filter(({ type }) => type === "toolResult")
        .map(({ step, message }) => [step, message.toolCallId, message.content]);
    model.reply(
      call("settle", {}),
      call("refund", { euros: 5 }, { euros: 200 }, { euros: 300 }),
      '{"done":true}',
      "Settled.",
    );
    const until = await runInTurns("r", "manage");
    const paused = await until(isApproval);
    const [small, first, second] = paused.reply.message.toolCalls.map(({ id }) => id);
    expect(resultsIn(paused)).toEqual([[2, small, "Refunded 5"]]);
    for (const [at, { id }] of paused.approval.calls.entries())
      await post("/decide", { id: "r", call: id, isApproved: at === 0 });
    const resumed = await until(({ type }) => type === "request");
    expect(resultsIn(resumed)).toEqual([
      [2, second, "Declined."],
      [2, first, "Refunded 200"],
    ]);
    expect(resumed.request).toMatchObject({
      after: 2,
      conversation: paused.request.conversation,
      added: { length: 3 },
    });
    expect(resultsIn(await until())).toMatchObject([[1, expect.any(String), '{"done":true}']]);
  });

  test("a tool's result is told though the run then fails", async () => {
    const toolCalls = [
      { name: "refund", arguments: '{"euros":5}' },
      { name: "delegate", arguments: "{}" },
    ];
    model.reply({ toolCalls }, call("refund", { euros: 300 }));
    const { failure, toolResult } = await trial("run", "talk");
    expect([failure.name, toolResult.step, toolResult.message.content]).toEqual(["ApprovalError", 1, "Refunded 5"]);
  });

  test("of two stubs that run at once, the invalid one's issue follows its own reply", async () => {
    model.reply(call("settle", {}, {}), '{"done":"maybe"}', '{"done":true}', '{"done":false}', "Settled.");
    const { events } = await trial("run", "manage");
    const invalid = events.find(({ type, message }) => type === "reply" && message.content.includes("maybe"));
    const retry = events.find(({ added }) => added?.[0].content.includes("$.done"));
    expect(retry.after).toBe(invalid.step);
  });

  test("a stream goes on too, but not a stub that the user's own function called", async () => {
    model.reply(call("refund", { euros: 200 }), "Refunded.");
    const until = await runInTurns("c", "talk");
    await post("/decide", { id: "c", call: (await until(isApproval)).approval.calls[0].id, isApproved: true });
    expect((await until()).result.value).toBe("Refunded.");
    model.reply(call("delegate", {}), call("refund", { euros: 300 }));
    const { failure, approval } = await trial("run", "talk");
    expect([failure.name, approval, read("refunds.log")]).toEqual(["ApprovalError", undefined, "200\n"]);
  });

  test("the tool or the check that hangs is named, and Stop ends the run", async () => {
    const toolCalls = ["quick", "stuck"].map((name) => ({ name, arguments: "{}" }));
    for (const [reply, what] of [
      [{ toolCalls }, "the tool stuck"],
      ["Done.", "the check"],
    ]) {
      model.reply(reply);
      const until = await runInTurns(what, "hangs");
      expect((await until(({ on }) => on?.join() === what)).working.on).toEqual([what]);
      await post("/stop", { id: what });
      expect((await studio.open("POST", "/more", studio.own, JSON.stringify({ id: what }))).statusCode).toBe(404);
    }
  });
});

describe("stubs that wrap others", () => {
  const idOf = (name) => `src/wrappers.ts:${name}`;
  const repair = (euros) => JSON.stringify({ trade: "plumbing", euros });
  const INPUT = { message: "Drips" };

  test("they are listed, and a plain function says that it is no stub", async () => {
    const { stubs } = await studio.catalog();
    const wrappers = stubs.filter(({ description }) => description?.startsWith("It wraps"));
    expect(wrappers.map(({ name }) => name).sort()).toEqual(["cached", "jointly", "quick", "surely"]);
    expect((await trial("run", "src/outer.ts:cached", INPUT)).failure.message).toContain("not a stub");
  });

  test("a composed one runs whole, and has messages but no one request", async () => {
    model.reply(repair(1), repair(2), repair(2));
    const { result, events } = await trial("run", idOf("surely"), INPUT);
    expect(result.value).toEqual({ trade: "plumbing", euros: 2 });
    expect(events.filter(({ type }) => type === "reply")).toHaveLength(3);
    const { messages, failure } = await trial("preview", idOf("surely"), INPUT);
    expect([messages.messages[0].content, failure.message]).toEqual(["Drips", expect.stringContaining("composed")]);
  });

  test("a configured one has its own model, unless the box names another", async () => {
    expect((await trial("preview", idOf("quick"), INPUT)).preview.model).toBe("compatible:quick");
    model.reply(repair(1));
    const { request } = await trial("run", idOf("quick"), INPUT, { model: "compatible:box" });
    expect(request.model).toBe("compatible:box");
  });

  test("it has cases and reports under its own name", async () => {
    expect((await save(idOf("surely"), INPUT, JSON.parse(repair(2)))).saved.file).toBe("evals/surely.jsonl");
    model.reply(repair(1), repair(2), repair(2));
    const { report } = await trial("eval", idOf("surely"));
    expect(report).toMatchObject({ model: "compatible:stand-in", report: { stub: "surely", score: 1 } });
  });

  test("its parts ask for approval one at a time", async () => {
    model.reply(...[200, 300, 400].map((euros) => call("refund", { euros })), ...Array(3).fill('{"done":true}'));
    const until = await runInTurns("w", idOf("jointly"));
    for (const _ of [1, 2, 3]) {
      const [asked] = (await until(({ type }) => type === "approval")).approval.calls;
      await post("/decide", { id: "w", call: asked.id, isApproved: asked.arguments.includes("300") });
    }
    expect([(await until()).result.value, read("refunds.log")]).toEqual([{ done: true }, "300\n"]);
  });
});
