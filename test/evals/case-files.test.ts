import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { compile, ROOT } from "../support/compile.js";
import { evals } from "./support.js";

const { readCases } = createRequire(import.meta.url)(join(ROOT, "dist/transformer/cases/read.js"));

// `input` stands in for the form that the commands generate for a stub.
const built = compile(`
  interface Bill { total: number; paid: boolean; shop?: { name: string; zip?: string }; tags: string[]; note: string | null }
  /** @prompt {text} {sentOn} */
  export declare function bill(text: string, sentOn?: Date): Promise<Bill>;
  interface Input { text: string; sentOn?: Date }
  /** @prompt Never called. */
  export declare function input(): Promise<Input>;
  /** @prompt {text} */
  export declare function ticket(text: string): Promise<{ id: string; reason: string }>;
  /** @prompt {text} */
  export declare function cite(text: string): Promise<{ word: string & import("declaim").Quote<"text"> }>;`);
const { bill, cite, input, ticket } = await built.load();
const { stubOf } = createRequire(import.meta.url)(join(ROOT, "dist/src/call/stub.js"));
const form = { input: stubOf(input).definition.output, toArguments: ({ text, sentOn }) => [text, sentOn] };
const slots = ["text", "sentOn"].map((key) => ({ kind: "one", key }));

function read(kind, content, notes = [], fn = bill, ignored = []) {
  const cases = join(built.folder, `bill.${kind}`);
  writeFileSync(cases, content);
  return readCases({ cases, slots }, { fn, form }, (note) => notes.push(note), ignored);
}

const expected = { total: 3.5, paid: true, shop: { name: "Café", zip: "01234" }, tags: [], note: null };
const CASE = { id: "a", args: ['Tea, "hot"\nto go', new Date("2026-05-01")], expected };
const [text] = CASE.args;
const sentOn = "2026-05-01T00:00:00Z";
const QUOTED = '"Tea, ""hot""\r\nto go"';

test.each([
  ["jsonl", JSON.stringify({ id: "a", args: [text, sentOn], expected })],
  ["jsonl", `\ufeff// By name\r\n\r\n${JSON.stringify({ id: "a", args: { text, sentOn }, expected })}\r\n`],
  ["jsonl", JSON.stringify({ id: "a", text, sentOn, ...expected })],
  ["csv", `id,text,sentOn,total,paid,shop.name,shop.zip,tags,note\na,${QUOTED},${sentOn},3.5,true,Café,01234,[],null`],
  [
    "csv",
    `\ufeffBills\r\n\r\nID;Text;Sent on;Total;Paid;Shop.Name;Shop.Zip;Tags;Note;\r\n;;\r\na; ${QUOTED};${sentOn};3,5;TRUE;Café;01234;;;\r\n`,
  ],
  ["csv", `id\ttext\tsent_on\texpected\na\t${QUOTED}\t${sentOn}\t${JSON.stringify(expected)}\n`],
])("reads %s: %j", (kind, content) => {
  expect(read(kind, content)).toEqual([{ ...CASE, source: expect.stringMatching(/bill\.\w+:\d$/) }]);
});

const HEADER = "text,total,paid,tags,note";

test.each([
  ["1,250.75", 1250.75],
  ["1.250,75", 1250.75],
  ["-1\u00a0250", -1250],
  ["1.250.000", 1250000],
  ["1.250", 1.25],
  ["0,125", 0.125],
])("reads the number %s", (cell, total) => {
  expect(read("csv", `${HEADER}\nx,"${cell}",true,,`)[0].expected.total).toBe(total);
});

test.each([
  ["csv", "id,text,reason\n7,a,x\n7,b,x", [undefined, undefined]],
  ["csv", "id,text,reason\n7,a,x", ["7"]],
  ["csv", "id,text,expected.id,reason\nfirst,a,7,x", ["first"]],
  ["jsonl", '{"id":"first","text":"a","expected":{"id":"7","reason":"x"}}', ["first"]],
])("a field called id is that field, in %s: %j", (kind, content, ids) => {
  const cases = read(kind, content, [], ticket);
  expect(cases.map(({ id, expected }) => [id, expected.id])).toEqual(ids.map((id) => [id, "7"]));
});

test("a case's quote may be part of a word", () => {
  expect(read("csv", "text,word\nBook a table,Boo", [], cite)[0].expected).toEqual({ word: "Boo" });
});

test("an ignored field needs no column", () => {
  expect(read("csv", "text,id\na,7", [], ticket, ["reason"])[0].expected.id).toBe("7");
  expect(() => read("csv", "text,id\na,7", [], ticket)).toThrow(/reason/);
});

test("text that is added to a spreadsheet is no formula", async () => {
  const file = join(built.folder, "formula.csv");
  writeFileSync(file, "text;id;reason\r\nx;y;z");
  await evals.addCase(file, ticket, { args: ["=1+1"], expected: { id: "@a", reason: "a-b" } });
  expect(readFileSync(file, "utf8")).toBe('text;id;reason\r\nx;y;z\r\n" =1+1";" @a";a-b\r\n');
});

const casesIn = (cases) => readCases({ cases, slots }, { fn: bill, form }, () => {});

test.each(["jsonl", "csv"])("addCase makes a %s file, and adds only what is new and fits", async (kind) => {
  const file = join(built.folder, `new/bill.${kind}`);
  const others = ["007", "[1]", "null"].map((text) => ({ args: [text], expected }));
  await Promise.all([CASE, ...others].map((one) => evals.addCase(file, bill, one)));
  const refusals = [
    [{ ...CASE, id: "b" }, /has these arguments already/],
    [{ ...CASE, args: ["b"] }, /has the id "a" already/],
    [{ args: ["c"], expected: { ...expected, total: "lots" } }, /total/],
    [{ args: [new (class Money {})()], expected }, /cannot write args.text/],
  ];
  for (const [one, reason] of refusals) await expect(evals.addCase(file, bill, one)).rejects.toThrow(reason);
  const found = casesIn(file).map(({ id, args, expected }) => ({ id, args: args.filter(Boolean), expected }));
  expect(found).toHaveLength(4);
  expect(found).toEqual(expect.arrayContaining([CASE, ...others]));
});

test("processes that add cases at once lose none, and add none twice", async () => {
  const file = join(built.folder, "shared.csv");
  const script = `const { addCase } = require("declaim/evals");
    import(${JSON.stringify(pathToFileURL(join(built.folder, "out/main.js")))}).then(({ bill }) => {
      for (let n = 0; n < 20; n++)
        addCase(${JSON.stringify(file)}, bill, { args: ["a" + n], expected: ${JSON.stringify(expected)} })
          .then(() => console.log(n), (error) => /already/.test(error.message) || console.log(error));
    });`;
  const run = () => promisify(execFile)(process.execPath, ["-e", script], { cwd: built.folder });
  const outputs = await Promise.all([run(), run()]);
  expect(outputs.flatMap(({ stdout }) => stdout.match(/.+/g) ?? [])).toHaveLength(20);
  expect(casesIn(file)).toHaveLength(20);
});

test("says which columns it ignores", () => {
  const notes = [];
  read("csv", `${HEADER},checked by\nx,1,true,,,me`, notes);
  expect(notes).toEqual([expect.stringContaining('ignoring "checked by"')]);
});

test.each([
  ["csv", `${HEADER}\n"a\nb",1,true,,\n\nc,lots,true,,`, /csv:5: .*\n.*total.*lots/],
  ["csv", `${HEADER}\na, b,1,true,,x`, /csv:2: A cell is in no named column/],
  ["csv", `${HEADER}\na,1`, /csv:2: This row has 2 of the header's 5 cells/],
  ["csv", `${HEADER}\na,1,true,,\n"b,1,true,,`, /csv:3: The quotes/],
  ["csv", `${HEADER}\na,"1,234",true,,`, /csv:2: 1,234 has two readings/],
  ["csv", `${HEADER}\na,1,true,x y,`, /csv:2: expected.tags must be written as JSON/],
  ["csv", `${HEADER},shopp\na,1,true,,,`, /Did you mean "shop"/],
  ["csv", `${HEADER},Total\na,1,true,,,2`, /"Total" gives a value that an earlier name gives too/],
  ["csv", `${HEADER},sentOn\na,1,true,,,01/02/2026`, /csv:2: .*\n.*sentOn/],
  ["csv", `id,${HEADER}\n1,a,1,true,,\n1,b,1,true,,`, /csv:3: Line 2 has the id "1" too/],
  ["csv", "a,1,true", /csv:1: There is no header.*parameters \(text, sentOn\)/],
  ["csv", HEADER, /has no cases/],
  ["csv", Buffer.from(`${HEADER}\nCafé,1,true,,`, "latin1"), /is not UTF-8/],
  ["jsonl", '[\n{"text":"a"}]', /jsonl:1: This is a JSON array/],
  ["jsonl", '{"text":"a"}', /jsonl:1: There is no answer/],
  ["jsonl", '\n{"text":"a",', /jsonl:2: This line is not a JSON object/],
  ["jsonl", '{"text":"a","text":"b"}', /jsonl:1: This line cannot be read exactly/],
  [
    "jsonl",
    JSON.stringify({ text, expected: { ...expected, shop: { name: "a", zap: "1" } } }),
    /no expected.shop.zap. Did you mean "zip"/,
  ],
  ["jsonl", JSON.stringify({ args: [text, sentOn, 1], expected }), /3 arguments, and the stub takes 2/],
])("refuses %s: %j", (kind, content, reason) => {
  expect(() => read(kind, content)).toThrow(reason);
});
