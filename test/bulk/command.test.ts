import { execFile } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, project, ROOT, write } from "../support/compile.js";

const load = (path) => createRequire(import.meta.url)(join(ROOT, "dist", path));
const { Columns, Place } = load("src/entries/internal.js");
const { tableRows } = load("transformer/cases/job-input.js");
const { Table } = load("transformer/cases/job-table.js");

/** The model answers "slow" last, and never answers "stuck" if the test is to kill the command. */
const SETUP = `import { setTimeout } from "node:timers/promises";
import { setDefaults } from "declaim";
import { reply, responder } from "declaim/testing";
setDefaults({ retries: 0, model: responder(async ({ messages }) => {
  const text = String(messages.at(-1)?.content);
  console.log(text);
  await setTimeout(text === "slow" ? 50 : text === "stuck" && process.env.HANG ? 60_000 : 0);
  return text === "bad" ? reply("?") : { name: text, debt: -1, ...(text === "last" && { phone: "+44 20" }) };
}) });`;

const folder = project({
  "contact.ts": `/** @prompt {text} */
    export declare function contact(text: string, count?: number): Promise<{ name: string; debt: number; phone?: string }>;`,
  "setup.ts": SETUP,
});
const read = (name) => readFileSync(join(folder, name), "utf8");

function declaim(words, env = {}, onOutput = (_text, _child) => {}) {
  const args = [CLI, "run", "contact", ...words.split(" "), "--setup", "setup.ts"];
  return new Promise((resolve) => {
    const child = execFile(process.execPath, args, { cwd: folder, env }, (error, stdout, stderr) =>
      resolve({ code: error?.signal ?? error?.code ?? 0, asked: stdout.match(/.+/g) ?? [], stderr }),
    );
    child.stdout.on("data", (text) => onOutput(text, child));
  });
}

test("a job goes on after kill -9, and writes the input's rows with the type's columns", {
  timeout: 120_000,
}, async () => {
  write(folder, { "in.csv": "id,name,text\n007,a,=1+1\n008,b,=1+1\n009,c,stuck\n010,d,slow\n011,e,bad\n012,f,last\n" });
  const kill = (text, child) => text.includes("stuck") && child.kill("SIGKILL");
  const killed = await declaim("in.csv --out out.csv --concurrency 1", { HANG: "1" }, kill);
  expect(killed).toMatchObject({ code: "SIGKILL", stderr: expect.stringContaining("in.csv: 6 calls of contact.") });
  expect(existsSync(join(folder, "out.csv"))).toBe(false);

  const { code, asked } = await declaim("in.csv --out out.csv");
  expect([code, asked.sort()]).toEqual([1, ["bad", "last", "slow", "stuck"]]);
  expect(
    read("out.csv").replace(/(?<=bad,,,,)"[\s\S]+"(?=\n012)/, "WHY"),
  ).toBe(`id,name,text,result.name,debt,phone,error
007,a,'=1+1,'=1+1,-1,,
008,b,'=1+1,'=1+1,-1,,
009,c,stuck,stuck,-1,,
010,d,slow,slow,-1,,
011,e,bad,,,,WHY
012,f,last,last,-1,'+44 20,
`);
});

test("a mistake in any row shows before a call, and no file of the user's is replaced", {
  timeout: 120_000,
}, async () => {
  write(folder, { "bad.jsonl": '{"text":"a"}\n{"text":"b","count":"many"}\n', "mine.csv": "a\n" });
  symlinkSync(join(folder, "bad.jsonl"), join(folder, "link.jsonl"));
  for (const [out, reason] of [
    ["new.jsonl", /bad\.jsonl:2: .*\n.*count/],
    ["link.jsonl", /is the input/],
    ["mine.csv", /is not replaced/],
  ])
    expect(await declaim(`bad.jsonl --out ${out}`)).toEqual({
      code: 2,
      asked: [],
      stderr: expect.stringMatching(reason),
    });
});

test("a wrapper of a stub with build errors names them", () => {
  const broken = project(`import { configure } from "declaim";
    /** @prompt {txt} */
    declare function part(text: string): Promise<string>;
    export const whole = configure(part, {});`);
  const projects = load("transformer/project/open-project.js").openProjects(join(broken, "tsconfig.json"));
  expect(() => load("transformer/runner/stubs.js").findStub(projects, "whole")).toThrow(
    /part has build errors.*\n.*txt/,
  );
  for (const one of projects) one.close();
}, 60_000);

const object = (properties) => ({ type: "object", properties });
const placeOf = (properties) => Place.of({ parameters: object(properties) });
const string = { type: "string" };

async function rowsIn(name, content) {
  write(folder, { [name]: content });
  const rows = [];
  for await (const row of tableRows({ cases: join(folder, name), slots: [] }, new Columns(placeOf({ text: string }))))
    rows.push(await row.read());
  return rows;
}

test.each([
  ["a.csv", '\ufeffTitle\r\n\r\nText;test\r\n;\r\n"é\r\n\u2028b";007', "é\n\u2028b"],
  ["a.csv", "Text,test\ra,007\r", "a"],
  ["a.jsonl", '\n{"Text":"a\u2028b","test":"007"}', "a\u2028b"],
])("reads %s: %j", async (name, content, text) => {
  expect(await rowsIn(name, content)).toEqual([
    { args: { text }, entries: Object.entries({ Text: text, test: "007" }) },
  ]);
});

test.each([
  ['text\na\n"b\nc', /quotes/],
  ["name\na", /no header/],
])("refuses %j", (content, reason) => expect(rowsIn("b.csv", content)).rejects.toThrow(reason));

test("the other values of a JSON line are copied as they were written", async () => {
  const line = '{"id":12345678901234567890,"2":{"a":[1.10,"},:"]},"none":null,"text":"a"}';
  const [row] = await rowsIn("c.jsonl", line);
  const written = (out) =>
    new Table(out, ["id", "none"], placeOf({ b: string }), false).line(row, { json: { b: "c" } });
  expect([written("a.jsonl"), written("a.csv")]).toEqual([
    `${line.slice(0, -1)},"b":"c"}\n`,
    "12345678901234567890,,c,\n",
  ]);
  await expect(rowsIn("c.jsonl", '{"text":"a","text":"b"}')).rejects.toThrow("cannot be read exactly");
});

test("JSON lines keep inner values and formulas, and no column takes another's name", () => {
  const table = new Table("a.jsonl", ["shop"], placeOf({ shop: object({ name: string }), error: string }), false);
  const line = table.line({ entries: [["shop", "=1"]] }, { json: { shop: { name: "a" }, error: "b" } });
  expect(JSON.parse(line)).toEqual({ shop: "=1", "result.shop": { name: "a" }, "result.error": "b" });
});
