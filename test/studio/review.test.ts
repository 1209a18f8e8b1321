import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { chatServer } from "../support/chat-server.js";
import { project, ROOT, write } from "../support/compile.js";
import { startStudio } from "./client.js";
import { SHOP_KEY, variablesFor } from "./fixture.js";

const load = (path) => createRequire(import.meta.url)(join(ROOT, "dist", path));
const { Columns, Place } = load("src/entries/internal.js");
const { tableRows } = load("transformer/cases/job-input.js");
const { Table } = load("transformer/cases/job-table.js");
const placeOf = (properties, required) => Place.of({ parameters: { type: "object", properties, required } });

const folder = project({
  "src/desk.ts": `import type { Passage } from "declaim";
    import { assess } from "declaim/confidence";
    import { chunked } from "declaim/documents";
    /** @prompt {message} */
    export declare function triage(message: string): Promise<{ trade: "plumbing" | "electrical"; room?: "hall" | "attic" }>;
    export const assessed = assess(triage, { samples: 2 });
    /** @prompt {text} */
    export declare function find(text: string): Promise<{ towns: Passage<"text">[] }>;
    /** @prompt {subject} {stars} {tags} {lang} */
    export declare function rate(subject: string, stars: number, tags: string[], lang?: string): Promise<{ code: string | number; isNew: boolean; lang: string }>;
    export const findAll = chunked(find, { argument: "text", chunkSize: 300, overlap: 0, concurrency: 1 });`,
});
const model = await chatServer();
const studio = await startStudio(folder, variablesFor(model.url), "src/desk.ts");
const { trial, post } = studio;
afterAll(() => Promise.all([studio.close(), model.close()]));

const at = (path) => join(folder, path);
const read = (path) => readFileSync(at(path), "utf8");
const [SAMPLE, TRAINING] = ["evals/triage.jsonl", "evals/triage.train.jsonl"];
const linesOf = (path) => (existsSync(at(path)) ? read(path).trim().split("\n") : []);
const casesIn = (path) => linesOf(path).map((line) => JSON.parse(line));
const PLUMBING = { trade: "plumbing" };
beforeEach(() => rmSync(at("evals"), { recursive: true, force: true }));

describe("wrappers", () => {
  test("a chunked stub tells of its chunks, and its passages have their place in the whole text", async () => {
    const text = `${"Nothing here. ".repeat(20)}\n\nThen we came to Rome, where we stayed for a week.`;
    model.reply('{"towns":[]}', '{"towns":[{"text":"Rome"}]}');
    const { events, quotes } = await trial("run", "findAll", { text });
    expect(events.flatMap(({ type, done, total }) => (type === "chunks" ? `${done}/${total}` : []))).toEqual([
      "0/2",
      "1/2",
      "2/2",
    ]);
    expect((await trial("preview", "findAll", { text })).note.text).toContain("a plain call of find");
    expect(quotes.texts[0].quotes).toEqual([{ path: "$.towns[0]", quote: "Rome", start: text.indexOf("Rome") }]);
  });

  test("a PDF gives its text and its pages, or says why not", async () => {
    const pick = async (name) =>
      (await post("/document", { name, data: readFileSync(`test/documents/pdf/${name}`, "base64") }))[0];
    expect(await pick("columns-and-scan.pdf")).toMatchObject({
      pages: [
        { number: 1, start: 0 },
        { number: 3, start: 36 },
      ],
      pagesWithoutText: [2],
    });
    expect((await pick("locked.pdf")).problem).toContain("encrypted");
  });

  test("an assessed result is its plain value, which saves as a case", async () => {
    model.reply(JSON.stringify(PLUMBING), JSON.stringify(PLUMBING));
    const { result } = await trial("run", "assessed", { message: "Drips" });
    expect(result).toMatchObject({
      value: PLUMBING,
      assessment: { isSure: false, fields: { "$.trade": expect.any(Number) } },
    });
    const { saved } = await trial(
      "saveCase",
      "assessed",
      { message: "Drips" },
      { expected: JSON.stringify(result.value) },
    );
    expect(casesIn(saved.file)).toEqual([{ args: { message: "Drips" }, expected: PLUMBING }]);
  });
});

describe("review", () => {
  const step = (order, more = {}) => trial("review", "assessed", {}, { file: "out.csv", order, ...more });
  const next = async (order, more) => (await step(order, more)).review;
  const save = ({ order, row, trained }, answer = trained ?? row.answer, more = {}) =>
    step(order, { step: "save", row: row.key, expected: JSON.stringify(answer), ...more });
  const HEADER = "message,trade,room,confidence,isSure,error";
  const output = (...rows) => write(folder, { "out.csv": [HEADER, ...rows, ""].join("\n") });
  const taps = (count) => Array.from({ length: count }, (_, n) => `Tap ${n},plumbing,,0.${n + 1},false,`);

  test("the least sure come first, and are saved once, for training", async () => {
    output(
      "Lamp,electrical,hall,0.9,true,",
      "'=Tap,plumbing,,0.2,false,",
      "Roof,,,,,Timed out",
      "'=Tap,plumbing,,0.2,false,",
    );
    const failed = await next("unsure");
    expect(failed).toMatchObject({ total: 3, row: { line: 4, error: "Timed out" } });
    const skipped = failed.row.key;
    const first = await next("unsure", { skipped });
    expect((await save(first, { trade: "roofing" }, { skipped })).failure.message).toContain("trade");
    const { review } = await save(first, undefined, { skipped });
    expect(review).toMatchObject({ reviewed: 1, row: { answer: { room: "hall" }, confidence: 0.9, isSure: true } });
    expect((await save(first, undefined, { skipped })).note.text).toContain("Nothing was saved");
    expect([casesIn(TRAINING), casesIn(SAMPLE)]).toEqual([[{ args: { message: "=Tap" }, expected: PLUMBING }], []]);
  });

  test("the sample is the same whatever was reviewed for training, and takes those cases over", async () => {
    output(...taps(5));
    const sample = async () => {
      let state = await next("random");
      for (let count = 0; count < 3; count++) state = (await save(state)).review;
      return casesIn(SAMPLE);
    };
    const fresh = await sample();
    rmSync(at(SAMPLE));
    const corrected = { trade: "electrical" };
    for (let state = await next("unsure"); state.row; ) state = (await save(state, corrected)).review;
    expect(await sample()).toEqual(fresh.map(({ args }) => ({ args, expected: corrected })));
    expect(new Set([...linesOf(TRAINING), ...linesOf(SAMPLE)]).size).toBe(5);
    expect(linesOf(TRAINING)).toHaveLength(2);
  });

  test("undo leaves both files as they were", async () => {
    output('"Tap\n1",plumbing,,0.5,false,');
    const sheet = '\ufeffmessage;trade;room\r\n"Two\r\nlines";electrical;\r\n';
    write(folder, { "evals/triage.csv": sheet });
    await save(await next("unsure"));
    const [training, moved] = [read(TRAINING), await next("random")];
    await save(moved);
    expect([existsSync(at(TRAINING)), read("evals/triage.csv")]).toEqual([false, expect.stringContaining("Tap")]);
    await step("random", { step: "undo", row: moved.row.key, expected: JSON.stringify(moved.trained) });
    expect([read(TRAINING), read("evals/triage.csv")]).toEqual([training, sheet]);
  });

  test("an input's column is not taken for the answer's", async () => {
    const row = { message: "Tap", trade: "old", room: "old", "result.trade": "plumbing" };
    const rows = [row, { ...row, message: "Lamp", "result.room": "hall" }];
    write(folder, { "out.jsonl": rows.map((one) => `${JSON.stringify(one)}\n`).join(""), "out.jsonl.journal": "" });
    expect(await post("/outputs", {})).toEqual([["out.jsonl"]]);
    const more = { file: "out.jsonl" };
    const first = await next("unsure", more);
    const second = (await save(first, undefined, more)).review;
    expect(first.order).toBe("random");
    expect([first.row.answer, second.row.answer]).toEqual(
      expect.arrayContaining([PLUMBING, { ...PLUMBING, room: "hall" }]),
    );
  });

  test.each([
    ["in.csv", "subject;stars;tags;lang\n'=A;4,5;;\n", "'=A", ["rated.jsonl", "rated.csv"]],
    ["in.jsonl", '{"subject":"","stars":4.5,"tags":[]}', "", ["rated.csv"]],
    ["list.jsonl", '{"args":["A",4.5,[]]}', "A", ["rated.csv"]],
  ])("a job on %s is read back as it was run", async (name, text, subject, outputs) => {
    const properties = { subject: { type: "string" }, stars: { type: "number" }, tags: { type: "array" } };
    const input = placeOf({ ...properties, lang: { type: "string" } }, Object.keys(properties));
    const result = placeOf({
      code: { anyOf: [{ type: "string" }, { type: "number" }] },
      isNew: { type: "boolean" },
      lang: { type: "string" },
    });
    const slots = Object.keys(properties).map((key) => ({ kind: "one", key }));
    const answer = { code: "42", isNew: true, lang: "en" };
    write(folder, { [name]: text });
    for (const file of outputs) {
      const { value } = await tableRows({ cases: at(name), slots }, new Columns(input), file).next();
      const row = await value.read();
      const table = new Table(
        file,
        Object.keys(Object.fromEntries(row.entries)),
        result,
        false,
        false,
        new Columns(input),
      );
      // As a spreadsheet saves it.
      write(folder, { [file]: table.header + table.line(row, { json: answer }).replace(",true,", ",TRUE,") });
      const { review } = await trial("review", "rate", {}, { file });
      expect([review.row.args, review.row.answer]).toEqual([{ subject, stars: 4.5, tags: [] }, answer]);
    }
  });

  test("a job on a folder needs that folder, and a corrected passage needs no position", async () => {
    const towns = [{ text: "From", start: 0, end: 4, page: 1 }];
    write(folder, { "towns.jsonl": JSON.stringify({ file: "a.txt", towns }), "letters/a.txt": "From Rome" });
    const open = (more) => trial("review", "findAll", {}, { file: "towns.jsonl", folder: "letters", ...more });
    expect((await open({ folder: "" })).failure.name).toBe("Documents:");
    const { row } = (await open()).review;
    expect(row.answer).toEqual({ towns: [{ text: "From", start: 0, end: 4 }] });
    const expected = JSON.stringify({ towns: [{ text: "Rome", start: 0, end: 4 }] });
    const { saved } = await open({ step: "save", row: row.key, expected });
    expect(casesIn(saved.file)).toEqual([{ args: { text: "From Rome" }, expected: { towns: [{ text: "Rome" }] } }]);
  });

  test("it opens nothing outside the project, and saves no secret", async () => {
    const outside = join(project({ "out.csv": `${HEADER}\n${taps(1)}\n` }), "out.csv");
    symlinkSync(outside, at("link.csv"));
    for (const file of [outside, "link.csv", "../out.csv"])
      expect((await step("unsure", { file })).failure.message).toContain("no file in the project");
    output(`Key ${SHOP_KEY},plumbing,,0.5,false,`);
    expect((await save(await next("unsure"))).failure.message).toContain("SHOP_API_KEY");
    expect(studio.received()).not.toContain(SHOP_KEY);
  });

  test("what is learned from the page runs with no request", async () => {
    const cases = Array.from({ length: 200 }, (_, n) =>
      n % 2 ? `Tap ${n} drips,plumbing` : `Lamp ${n} is dark,electrical`,
    );
    write(folder, { "evals/triage.csv": `message,trade\n${cases.join("\n")}\n` });
    const { learned } = await trial("learn", "assessed", {}, { maxError: 0.2 });
    expect(learned.curve).toMatchObject({
      maxError: 0.2,
      estimates: expect.arrayContaining([{ share: expect.any(Number), error: 0 }]),
    });
    expect((await trial("learn", "triage")).learned).toMatchObject({ curve: learned.curve, before: learned.curve });
    write(folder, {
      "src/fast.ts": `import { cascade, learned } from "declaim/confidence";
        import { chunked } from "declaim/documents";
        import { triage } from "./desk.js";
        export const fast = cascade(learned(triage, ${read(learned.file)}), triage);
        export const long = chunked(fast, { argument: "message" });`,
    });
    const { result, request } = await trial("run", "src/fast.ts:fast", { message: "Tap 7 drips" });
    expect([result.value, result.stage, request]).toEqual([PLUMBING, { number: 1, of: 2, stub: "triage" }, undefined]);
    expect((await trial("run", "src/fast.ts:long", { message: "Tap 7 drips" })).result.stage).toEqual(result.stage);
  });
});
