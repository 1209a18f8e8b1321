import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { writeJson } from "../../src/codec/decode/json-text.js";
import { declaim, load } from "../support/compile.js";
import { all, call, drain, given, lines, speaking } from "./support.js";

const messy = JSON.parse(readFileSync(new URL("../data/messy-replies.json", import.meta.url), "utf8"));

const app = await load({
  "dataframe.ts": readFileSync(new URL("../../examples/dataframe/src/dataframe.ts", import.meta.url), "utf8"),
  "main.ts": `
import type { ColumnTable } from "arquero";
import { registerType, type tags, type TextStream, type ToolCall } from "declaim";

export class Money { constructor(readonly cents: number) {} format() { return this.cents / 100; } }
export const parsed: number[] = [];
export const money = registerType<Money, { cents: number }>({
  name: "money",
  parse: ({ cents }) => (parsed.push(cents), new Money(cents)),
  serialize: ({ cents }) => ({ cents }),
});

type Shape = { kind: "circle"; label: string } | { kind: "box"; sides: number[] };
interface Tree { name: string; children: Tree[] }
interface Everything {
  title: string;
  when: Date;
  big: bigint;
  note?: { text: string } | null;
  tip?: string;
  maybe: string | undefined;
  shapes: Shape[];
  either: { a: string } | { b: string };
  oneOrMore: string | { text: string }[];
  counts: Record<string, { n: number[] }>;
  pair: [Date, { text: string }, ...string[]];
  map: Map<string, number>;
  set: Set<string>;
  prices: Money[];
  any: unknown;
  tree: Tree;
}
/** @prompt Go. */ export declare function everything(): Promise<Everything>;
/** @prompt Go. */ export declare function status(): Promise<{ n: number; s: "error" | "ok" }>;
/** @prompt Go. */ export declare function words(): Promise<string[]>;
/** @prompt Go. */ export declare function prices(): Promise<{ prices: Money[]; end: string }>;
/** @prompt Go. */ export declare function frame(): Promise<ColumnTable>;
/** @prompt Go. */ export declare function glossary(): Promise<Record<string, { n: number }>>;
/** @prompt Go. */ export declare function poem(): Promise<string>;
/** @prompt Go. */ export declare function chat(): TextStream;
/** @prompt Go. */
export declare function bounded(): Promise<{ code: string & tags.MinLength<3>; ns: (number & tags.Minimum<0>)[] & tags.MinItems<2> }>;
export function book(at: Date): string { return "Booked."; }
/**
 * @prompt Go.
 * @tools book
 */
export declare function choose(): Promise<ToolCall | { say: string }>;
${Object.entries(messy.types)
  .map(
    ([name, type]) =>
      `type ${name} = ${type};\n/** @prompt Go. */ export declare function get${name}(): Promise<${name}>;`,
  )
  .join("\n")}
`,
});

const partials = (stub, ...replies) => all(declaim.stream(given(stub, ...replies)));

test("a number or an enum appears only when whole", async () => {
  expect(await partials(app.status, ['{"n":1', '000,"s":"err', 'or"}'])).toStrictEqual([
    { n: 1000 },
    { n: 1000, s: "error" },
  ]);
});

test("a string grows, and never shows half an escape or half a character", async () => {
  const seen = await partials(app.words, [...String.raw`{"value":["a\n\ud83d\ude00`, "\ud83d", '\ude00"]}']);
  expect(seen).toEqual([[], [""], ["a"], ["a\n"], ["a\n😀"], ["a\n😀😀"]]);
});

test("plain text grows", async () => {
  expect(await partials(app.poem, ["Ro", "ses \ud83c", "\udf39"])).toEqual(["Ro", "Roses ", "Roses 🌹"]);
});

test("a custom type appears when whole, and is parsed once for all partials", async () => {
  app.parsed.length = 0;
  const seen = await partials(app.prices, [...'{"prices":[{"cents":150},{"cents":25}],"end":"yes"}']);
  expect([...new Set(seen.map(({ prices }) => prices.map((price) => price.format()).join()))]).toEqual([
    "",
    "1.5",
    "1.5,0.25",
  ]);
  expect(app.parsed).toEqual([150, 25, 150, 25]);
});

test("the example's data frame grows row by row", async () => {
  const seen = await partials(app.frame, [...'{"columns":["name","n"],"data":[["fig",10],["plum",200],["pear",3]]}']);
  expect(seen.map((frame) => frame.array("n"))).toEqual([[], [10], [10, 200], [10, 200, 3]]);
});

test("constraints apply to whole values, and an invalid reply gives no more until its retry", async () => {
  const seen = await partials(
    app.bounded,
    ['{"code":"a', 'bc","ns":[1,', "-1,", "2]}"],
    ['{"code":"x', 'yz","ns":[1,2]}'],
  );
  expect(seen).toEqual([{ code: "a" }, { code: "abc", ns: [1] }, { code: "x" }, { code: "xyz", ns: [1, 2] }]);
});

test.each([
  ["a fence", "Here it is:\n```json\n"],
  ["reasoning", '<think>Maybe {"name":"Bob","age":1}?</think>\n'],
  ...[
    ["[THINK]", "[/THINK]"],
    ["[think]", "[/think]"],
    ["◁think▷", "◁/think▷"],
    ["<|channel|>analysis<|message|>", "<|channel|>final<|message|>"],
    ['<seed:think effort="low">Not yet </draft>', "</seed:think>"],
  ].map(([start, end]) => [start, `${start}Maybe {"name":"Bob","age":1}?${end}`]),
  ["brackets in prose", "By [1] and [the notes], in the form {name, age}: "],
  ["other JSON", 'For {"id":7}:\n'],
])("partials come after %s", async (kind, before) => {
  const stub = declaim.configure(app.getPerson, { prose: /prose|other JSON/.test(kind) ? "ignore" : undefined });
  const seen = await partials(stub, [...before, '{"name":"A', 'da","age":36}']);
  expect(seen).toEqual([{ name: "A" }, { name: "Ada", age: 36 }]);
});

test("an object inside untidy JSON is not taken for the answer", async () => {
  const seen = await partials(app.getPerson, [...'{friend: {"name": "Bob", "age": 1}, name: "Ada", age: 36}']);
  expect(seen).toEqual([{ name: "Ada", age: 36 }]);
});

test.each(messy.cases)("the untidy reply $id ends as it does unstreamed", async ({ type, input, expected }) => {
  const model = speaking([input.match(/.{1,3}/gs) ?? []]);
  const { values, error } = await drain(
    declaim.stream(declaim.configure(app[`get${type}`], { model, retries: 0, prose: "ignore" })),
  );
  if (expected === undefined) expect(error).toBeInstanceOf(declaim.ParseError);
  else expect(values.at(-1)).toEqual(expected);
});

test("a slow consumer gets the latest value", async () => {
  const stream = declaim.stream(given(app.words, ['{"value":["a', "b", "c", 'd"]}']));
  const seen = [];
  for await (const partial of stream) {
    seen.push(partial);
    await stream.done;
  }
  expect(seen).toEqual([["a"], ["abcd"]]);
});

test("the copying of a wide record stays in proportion to its text", async () => {
  const entries = Array.from({ length: 2000 }, (_, n) => `"word${n}":{"n":${n}}`);
  const pieces = entries.map((entry, index) => (index === 0 ? '{"value":{' : ",") + entry);
  const seen = await partials(app.glossary, [...pieces, "}}"]);
  const sizes = seen.map((partial) => Object.keys(partial).length);
  expect(sizes.slice(0, 128)).toEqual(Array.from({ length: 128 }, (_, index) => index + 1));
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(12 * pieces.join("").length);
  expect(sizes.at(-1)).toBe(2000);
  expect(seen.at(-1).word0).toBe(seen[0].word0);
});

test("the deltas of one read give one partial", async () => {
  const model = speaking([['{"value":["abc', 'def"]}']]);
  const generate = (request, onDelta) =>
    model.generate(request, ({ text }) => [...text].map((text) => onDelta({ type: "text", text })));
  expect(await all(declaim.stream(declaim.configure(app.words, { model: { ...model, generate } })))).toEqual([
    ["abc"],
    ["abcdef"],
  ]);
});

test("a cut-off reply ends in an error, which need not be heeded everywhere", async () => {
  const stream = declaim.stream(given(app.words, ['{"value":["a",', { stop: "truncated" }]));
  expect(await drain(stream)).toEqual({ values: [["a"]], error: expect.any(declaim.TruncatedError) });
  await setTimeout(1);
  await expect(stream.result).rejects.toThrow(declaim.TruncatedError);
});

test("a reply that is nested too deeply is refused", async () => {
  const model = speaking([[...'{"tree":', ...Array(50).fill('{"children":[')]]);
  const stream = declaim.stream(declaim.configure(app.everything, { model, limits: { maxDepth: 8 } }));
  expect((await drain(stream)).error).toBeInstanceOf(declaim.LimitError);
});

test("a stub that streams already is refused", async () => {
  await expect(declaim.stream(app.chat).result).rejects.toThrow("chat returns a stream already");
});

test("a tool call that is handed over is the result", async () => {
  const stub = () => given(app.choose, [call("book", '{"at":"2026-01-02T03:04:05Z"}')]);
  expect((await declaim.stream(stub()).result).args).toEqual([new Date("2026-01-02T03:04:05Z")]);
  expect(await lines(declaim.stream(stub()).toResponse())).toEqual([
    { result: { call: { id: "call_1_0", name: "book", arguments: { at: "2026-01-02T03:04:05.000Z" } } } },
  ]);
});

describe("any value, in any dialect and any chunking", () => {
  // As JSON.stringify writes them, a form feed or a backspace before a letter is sent back.
  const text = fc
    .oneof(fc.string({ unit: "binary", maxLength: 5 }), fc.constantFrom("__proto__", '"', "\\", "</think>", "12"))
    .filter((text) => writeJson(text) === JSON.stringify(text));
  const some = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 3 });
  const record = (fields, requiredKeys?) => fc.record(fields, { noNullPrototype: true, requiredKeys });
  const date = fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true });
  const number = fc.oneof(fc.integer(), fc.constantFrom(1.5e-9, 1e21));
  const leaf = record({ name: text, children: fc.constant([]) });
  const fields = {
    title: text,
    when: date,
    big: fc.bigInt(),
    note: fc.option(record({ text })),
    tip: text,
    maybe: text,
    shapes: some(
      fc.oneof(
        record({ kind: fc.constant("circle"), label: text }),
        record({ kind: fc.constant("box"), sides: some(number) }),
      ),
    ),
    either: fc.oneof(record({ a: text }), record({ b: text })),
    oneOrMore: fc.oneof(text, some(record({ text }))),
    counts: some(fc.tuple(text, record({ n: some(number) }))).map(Object.fromEntries),
    pair: fc.tuple(date, record({ text }), some(text)).map(([when, note, rest]) => [when, note, ...rest]),
    map: some(fc.tuple(text, number)).map((entries) => new Map(entries)),
    set: some(text).map((items) => new Set(items)),
    prices: some(number.map((cents) => new app.Money(cents))),
    any: fc.constantFrom(null, "x", [1, { y: [] }], { z: true }),
    tree: record({ name: text, children: some(record({ name: text, children: some(leaf) })) }),
  };
  const values = record(
    fields,
    Object.keys(fields).filter((key) => key !== "note" && key !== "tip"),
  );
  const { output } = declaim.inspect(app.everything);
  const isPlain = (value) => Array.isArray(value) || (value && Object.getPrototypeOf(value) === Object.prototype);
  const WHOLE_ONLY = ["either", "any"];

  /** `later` goes on from `earlier`, and holds the very same object wherever nothing changed. */
  function expectGrowth(earlier, later, key?: string) {
    if (earlier === later) return;
    if (typeof earlier === "string" && key !== "kind") return expect(later.startsWith(earlier)).toBe(true);
    if (!isPlain(earlier) || WHOLE_ONLY.includes(key)) return expect(later).toBe(earlier);
    expect(later).not.toStrictEqual(earlier);
    for (const name of Object.keys(earlier)) expectGrowth(earlier[name], later[name], name);
  }

  // Written in each lowered form, though `unknown` would cost this type its strict mode.
  const { contractOf, parseSettings, serializeReply } = createRequire(import.meta.url)(
    "../../dist/src/function-schema/function-schema.js",
  );
  const { readStream } = createRequire(import.meta.url)("../../dist/src/entries/client.js");
  const contract = contractOf(output);
  const streamOf = (value, name, sizes, indent = 0) => {
    const written = JSON.stringify(
      JSON.parse(serializeReply(contract, value, parseSettings(contract, { dialect: name }))),
      null,
      indent,
    );
    const pieces = [];
    for (let at = 0; at < written.length; at += pieces.at(-1).length)
      pieces.push(written.slice(at, at + sizes[pieces.length % sizes.length]));
    const dialect = { name, lower: (schema) => ({ schema, strict: true }) };
    return declaim.stream(declaim.configure(app.everything, { model: speaking([pieces], { dialect }), retries: 0 }));
  };
  const dialects = fc.constantFrom("neutral", "openai", "anthropic");
  const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });

  test.each([undefined, "patches"])(
    "is read back by a client, sharing what has not changed, in the format %s",
    (format) =>
      fc.assert(
        fc.asyncProperty(values, dialects, sizes, async (value, dialect, sizes) => {
          const read = readStream(streamOf(value, dialect, sizes).toResponse({ format }), output);
          const seen = await all(read);
          expect([await read.result, seen.at(-1)]).toStrictEqual([value, value]);
          expect(seen.length).toBeGreaterThan(2);
          for (const [index, partial] of seen.slice(1).entries()) expectGrowth(seen[index], partial);
        }),
        { numRuns: Number(process.env.FUZZ_RUNS ?? 30), seed: 2 },
      ),
  );

  test("is the text of one value in the format json", () =>
    fc.assert(
      fc.asyncProperty(values, dialects, sizes, async (value, dialect, sizes) => {
        const text = await streamOf(value, dialect, sizes).toResponse({ format: "json" }).text();
        const whole = JSON.parse(output.serialize(value));
        expect([JSON.parse(text), text.length]).toEqual([whole, JSON.stringify(whole).length]);
      }),
      { numRuns: Number(process.env.FUZZ_RUNS ?? 30), seed: 3 },
    ));

  test("grows to the same result as no chunking, sharing what has not changed", () =>
    fc.assert(
      fc.asyncProperty(values, dialects, sizes, fc.constantFrom(0, 1), async (value, dialect, sizes, indent) => {
        const stream = streamOf(value, dialect, sizes, indent);
        const seen = await all(stream);
        expect(await stream.result).toStrictEqual(value);
        expect(seen.at(-1)).toStrictEqual(value);
        // A piece that holds only keys shows nothing, so the smallest value in the largest pieces gives few.
        expect(seen.length).toBeGreaterThan(Math.max(...sizes) > 10 ? 2 : 5);
        for (const [index, partial] of seen.slice(1).entries()) expectGrowth(seen[index], partial);
      }),
      { numRuns: Number(process.env.FUZZ_RUNS ?? 60), seed: 1 },
    ));

  test("is written to a response by its declared type", () =>
    fc.assert(
      fc.asyncProperty(values, dialects, sizes, async (value, dialect, sizes) => {
        const written = await lines(streamOf(value, dialect, sizes).toResponse());
        const { result } = written.pop();
        expect(output.parse(JSON.stringify(result))).toStrictEqual(value);
        expect(written.length).toBe((await all(streamOf(value, dialect, sizes))).length);
        expect(written.at(-1)).toEqual({ partial: result });
        expect(written.some(({ partial }) => partial.maybe === null)).toBe(false);
      }),
      { numRuns: 15 },
    ));
});
