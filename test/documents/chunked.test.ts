import { createRequire } from "node:module";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { split } from "../../src/documents/split.js";
import { declaim, project } from "../support/compile.js";
import { testing } from "../testing/fixture.js";
import { app, BY_PAGE, documents, merged, modelOf, pagesOf } from "./fixture.js";

const require = createRequire(import.meta.url);
const { chunked, MergeError } = documents;
const { configure, run, SetupError } = declaim;
const failure = (promise: Promise<unknown>) => promise.then(() => expect.unreachable()).catch((error) => error);
const PAGES = [{ rooms: ["hall"] }, { rent: 900, rooms: ["den"] }];
const LEASE = { rent: 900, landlord: null, rooms: ["hall", "den"] };

describe("splitting", () => {
  const pieces = (text: string, size: number, overlap = 0) =>
    split(text, { start: 0, end: text.length }, size, overlap).map(({ start, end }) => text.slice(start, end));

  test.each([
    ["One.\r\n\r\nTwo.\r\nThree.", 16, ["One.\r\n\r\n", "Two.\r\nThree."]],
    ["One\nTwo. Three four", 15, ["One\n", "Two. Three four"]],
    ["It is. The main-\ntenance", 20, ["It is. ", "The main-\ntenance"]],
    ["pay 1 250,00 now", 10, ["pay ", "1 250,00 ", "now"]],
    ["今日は晴れです。明日は雨です。", 10, ["今日は晴れです。", "明日は雨です。"]],
    ["👨‍👩‍👧🇫🇷🇩🇪", 6, ["👨‍👩‍👧", "🇫🇷", "🇩🇪"]],
  ])("%j, in chunks of %i", (text, size, expected) => expect(pieces(text, size)).toEqual(expected));

  test("loses nothing, and cuts no character", () => {
    const part = fc.constantFrom("word", " ", "\n", "\r\n", ". A", "e\u0301", "😀", "🇫🇷", "ภาษาไทย", "東京。", "-\n");
    fc.assert(
      fc.property(
        fc.array(part, { size: "medium" }),
        fc.integer({ min: 8, max: 40 }),
        fc.nat(7),
        (parts, size, overlap) => {
          const text = parts.join("");
          const edges = [...[...new Intl.Segmenter().segment(text)].map(({ index }) => index), text.length];
          let covered = 0;
          for (const { start, end } of split(text, { start: 0, end: text.length }, size, overlap)) {
            expect([edges.includes(start), edges.includes(end), end - start <= size, end > covered]).not.toContain(
              false,
            );
            expect([text.slice(covered, start).trim(), covered - start <= overlap]).toEqual(["", true]);
            covered = end;
          }
          expect(text.slice(covered).trim()).toBe("");
        },
      ),
    );
  });
});

describe("fields", () => {
  test("a required field may be on one page of nine, but must be on one", async () => {
    const pages = [{}, { rent: null }, {}, {}, { rent: 900 }, { landlord: null }, {}, {}, { rent: 900 }];
    expect(await merged(app.lease, pages)).toEqual({ rent: 900, landlord: null, rooms: [] });
    expect(await failure(merged(app.lease, [{}, {}]))).toMatchObject({ name: "MergeError", path: "$.rent" });
  });

  test("pages that differ are an error, unless a rule decides", async () => {
    const pages = [{ rent: 1, pets: true, landlord: "" }, { landlord: "Ann" }, { pets: false }];
    const error = await failure(merged(app.lease, pages, { "$.landlord": "first" }));
    expect(error).toBeInstanceOf(MergeError);
    expect(error).toMatchObject({ path: "$.pets", values: [true, false], usage: { inputTokens: 3 } });
    expect(error.message).toContain('{ "$.pets": "first" }');
    const rules = { "$.pets": "last", "$.landlord": "first" };
    expect(await merged(app.lease, pages, rules)).toMatchObject({ pets: false, landlord: "Ann" });
  });

  test.each([
    [{ date: "2027-01-01T01:00:00+01:00" }, { date: "2027-01-01T00:00:00Z" }, { date: new Date("2027-01-01") }],
    [
      { big: "7", pair: [1, 2] },
      { big: "7", pair: [1, 2] },
      { big: 7n, pair: [1, 2] },
    ],
    [{ tags: [{ tag: "a" }] }, { tags: [{ tag: "a" }, { tag: "b" }] }, { tags: new Set([{ tag: "a" }, { tag: "b" }]) }],
    [
      { byName: [{ key: "a", value: [1] }] },
      { byName: [{ key: "a", value: [1] }] },
      { byName: new Map([["a", [1, 1]]]) },
    ],
    [
      { entries: [{ key: "a", value: 1 }] },
      { entries: [{ key: "a", value: 2 }] },
      { entries: [1, 2].map((value) => ({ key: "a", value })) },
    ],
    [
      { record: { x: { a: 1 }, y: { a: 2 } } },
      { record: { x: { b: [2] } } },
      { record: { x: { a: 1, b: [2] }, y: { a: 2, b: [] } } },
    ],
    [{ address: { street: "A" } }, { address: { city: "B" } }, { address: { street: "A", city: "B" } }],
    [{ address: {} }, { address: { city: null } }, {}],
    [{}, { currency: "USD" }, { currency: "USD" }],
    [{ two: [1] }, { two: [2] }, { two: [1, 2] }],
    [{ said: "Rosa" }, { where: { text: "page" } }, { said: "Rosa", where: { text: "page", start: 46, end: 50 } }],
    [{ where: { text: "Rosa" } }, { where: { text: "Rosa" } }, { where: { text: "Rosa", start: 0, end: 4 } }],
  ])("%j and %j merge by their type", async (first, second, expected) => {
    expect(await merged(app.all, [first, second])).toEqual({ currency: "EUR", ...expected });
  });

  test.each([
    [{ pair: [1, 2] }, { pair: [1, 3] }, "$.pair"],
    [{ total: { cents: 1 } }, { total: { cents: 2 } }, "$.total.cents"],
    [{ where: { text: "Rosa" } }, { where: { text: "page" } }, "$.where"],
    [{ two: [1, 2] }, { two: [3, 4] }, "$.two"],
    [{ address: { street: "A" } }, {}, "$.address.city"],
  ])("%j and %j do not", async (first, second, path) => {
    expect(await failure(merged(app.all, [first, second]))).toMatchObject({ name: "MergeError", path });
  });

  test.each([
    { prices: [{}] },
    { pair: [1, null] },
    { parties: [{ sites: [] }] },
    { said: "page 0" },
    { where: {} },
    { Adress: {} },
    { big: "7", people: [{ name: "Ann" }] },
  ])("a chunk's answer is still checked: %j", async (answer) => {
    expect(await failure(merged(app.all, [{}, answer]))).toBeInstanceOf(declaim.ParseError);
  });

  test("a union merges within one member", async () => {
    const papers = (...values: unknown[]) =>
      merged(
        app.paper,
        values.map((value) => ({ value })),
      );
    const lease = { kind: "lease", rent: 1 };
    expect(await papers(lease, null, { kind: "lease", deposit: 2 })).toEqual({ ...lease, deposit: 2 });
    for (const other of [{ kind: "bill", rent: 1 }, { to: "Ann" }])
      expect(await failure(papers(lease, other))).toMatchObject({ path: "$", values: [lease, other] });
  });

  test("an empty object counts as left out, and a later chunk may say which member of a union it is", async () => {
    const maybe = (...values: unknown[]) =>
      merged(
        app.maybe,
        values.map((value) => ({ value })),
      );
    expect(await maybe({}, null)).toBe(null);
    expect(await maybe({ by: {} }, { rent: 1 })).toEqual({ rent: 1 });
    const by = { name: "Ann", vat: "7" };
    expect(await maybe({ by: { name: "Ann" } }, { rent: 1, by: { vat: "7" } })).toEqual({ rent: 1, by });
  });

  test("a class is built once, from the merged data", async () => {
    const sheet = await merged(app.sheet, [{ lines: [{ name: "a" }] }, { title: "T", lines: [{ name: "b" }] }]);
    expect(sheet).toStrictEqual(new app.Sheet("T", [new app.Line("#a"), new app.Line("#b")]));
  });

  test("a rule gets values of the declared type, and may change them", async () => {
    const sum = (all: { add(other: unknown): unknown }[]) => all.reduce((one, other) => one.add(other) as never);
    const pages = [1, 2].map((cents) => ({ total: { cents }, prices: [{ cents }] }));
    const rules = { "$.total": sum, "$.prices": (lists: never[][]) => [sum(lists.flat())] };
    const { total, prices } = await merged(app.all, pages, rules);
    expect([total.cents, prices[0].cents]).toEqual([3, 3]);
    expect(await failure(merged(app.all, pages, { "$.total": () => 3 }))).toMatchObject({ path: "$.total" });
  });

  test("items with one key are one item", async () => {
    const ann = (role: string | undefined, site: string) => ({ name: "Ann", role, sites: [site] });
    const pages = [
      { parties: [ann(undefined, "a"), { name: "Bo", sites: [] }] },
      { parties: [ann("x", "b"), ann("y", "c")] },
    ];
    const byName = { "$.parties": { key: "name" } };
    const error = await failure(merged(app.all, pages, byName));
    expect([error.path, error.message]).toEqual(["$.parties[0].role", expect.stringContaining("$.parties[*].role")]);
    expect((await merged(app.all, pages, { ...byName, "$.parties[*].role": "last" })).parties).toEqual([
      { name: "Ann", role: "y", sites: ["a", "b", "c"] },
      { name: "Bo", sites: [] },
    ]);
  });

  test("a recursive type is open outside its lists, and whole inside them", async () => {
    const { text, model } = pagesOf([{ parent: { heading: "P" } }, { heading: "H" }]);
    const outline = await configure(chunked(app.outline, BY_PAGE), { model })(text);
    expect(outline).toEqual({ heading: "H", parent: { heading: "P", sections: [] }, sections: [] });
    const isValid = new Ajv2020().compile(model.requests[0]?.format?.parameters as object);
    expect([isValid({ parent: { parent: {} } }), isValid({ sections: [{ heading: "A" }] })]).toEqual([true, false]);
  });

  test("a dialect that writes every key has null for what is left out", async () => {
    const none = { rent: null, pets: null, landlord: null, rooms: null };
    const { text, model } = pagesOf([
      { ...none, landlord: "Ann" },
      { ...none, rent: 9 },
    ]);
    const strict = configure(chunked(app.lease, BY_PAGE), { model: { ...model, dialect: declaim.openaiDialect } });
    expect(await strict(text)).toEqual({ rent: 9, landlord: "Ann", rooms: [] });
    const { strict: isStrict, parameters } = model.requests[0]?.format ?? {};
    expect([isStrict, new Ajv2020().validate(parameters as object, { ...none, landlord: "Ann" })]).toEqual([
      true,
      true,
    ]);
  });

  test("other arguments stay whole, with their choices and positions", async () => {
    const { text, model } = pagesOf([{ labels: ["a"] }, { labels: ["b"], topic: { text: "rent" } }]);
    const label = configure(chunked(app.label, BY_PAGE), { model });
    const expected = { labels: ["a", "b"], topic: { text: "rent", start: 4, end: 8 } };
    expect(await label(["a", "b"], { topic: "the rent", text })).toEqual(expected);
  });

  test("a schema given at run time validates and transforms the merged value, once", async () => {
    const schema = z.object({ rent: z.number().transform((euros) => euros * 100), rooms: z.array(z.string()).min(2) });
    expect(await merged(app.generic, PAGES, {}, declaim.schemaFrom(schema))).toEqual({
      rent: 90_000,
      rooms: LEASE.rooms,
    });
    const plain = declaim.schemaFrom({ type: "object", properties: { rent: { type: "number" } }, required: ["rent"] });
    expect(await merged(app.generic, [{}, { rent: 1 }], {}, plain)).toEqual({ rent: 1 });
  });

  test("@check runs on the merged value alone", async () => {
    expect(await merged(app.checked, PAGES)).toEqual(LEASE);
    expect((await failure(merged(app.checked, [{}, PAGES[1]]))).message).toContain("Too few rooms.");
  });
});

describe("overlaps", () => {
  const receipt = (prompt: string) => ({
    value: [...prompt.matchAll(/(\w+) (\d\.00)/g)].map(([, name, price]) => ({ name, price: Number(price) })),
  });

  test("real repeats stay, and an item that two chunks saw counts once", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.constantFrom("Bun 2.00", "Jam 3.00"), { minLength: 4 }),
        fc.nat(26),
        async (lines, overlap) => {
          const text = lines.join("\n");
          const read = configure(chunked(app.receipt, { argument: "text", chunkSize: 27, overlap }), {
            model: modelOf(receipt),
          });
          expect(await read(text)).toEqual(receipt(text).value);
        },
      ),
      { examples: [[["Bun 2.00", "Bun 2.00", "Jam 3.00", "Tea 1.00"], 9]] },
    ));

  const places = (text: string) => [...text.matchAll(/New(?:\sYork)?|York|Rosa/g)];
  const nameAll = (prompt: string) => ({
    value: places(prompt).map(({ 0: text, index }) => ({
      name: { text, before: prompt.slice(0, index), after: prompt.slice(index + text.length) },
      note: String(prompt.length),
    })),
  });

  test.each([48, 60, 100])(
    "each mention comes back once, whole and in its place, in chunks of %i",
    async (chunkSize) => {
      const text = Array.from({ length: 30 }, (_, at) => `York ${at}. Rosa${" x".repeat(at % 3)} New`).join("\n");
      const found = await configure(chunked(app.names, { argument: "text", chunkSize, overlap: 24 }), {
        model: modelOf(nameAll),
      })(text);
      expect(found.map(({ name }: { name: unknown }) => name)).toEqual(
        places(text).map(({ 0: text, index }) => ({ text, start: index, end: index + text.length })),
      );
    },
  );

  test.each([
    [["Bo pays water."], ["pays water"], ["Bo pays water."]],
    [["Bo pays water."], ["Bo pays", "water"], ["Bo pays", "water"]],
    [["bit.\nBo pays"], ["Bo pays water"], ["bit.\nBo pays"]],
    [["Bo pays water"], ["Bo pays water", "pays"], ["Bo pays water", "pays"]],
    [["Bo"], ["water"], ["Bo", "water"]],
    [
      ["bit.\nBo pays", "pays"],
      ["pays", "pays water.\nAl"],
      ["bit.\nBo pays", "pays", "pays water.\nAl"],
    ],
  ])("%j and %j in an overlap are %j", async (first, second, expected) => {
    const text = "These words fill up a bit.\nBo pays water.\nAl mends the roof.";
    const model = modelOf((prompt) => ({
      value: (prompt.startsWith("These") ? first : second).map((text) => ({ name: { text } })),
    }));
    const found = await configure(chunked(app.names, { argument: "text", chunkSize: 45, overlap: 16 }), { model })(
      text,
    );
    expect(found.map(({ name }: { name: { text: string } }) => name.text)).toEqual(expected);
  });

  test("chunks overlap by default only if items have positions", async () => {
    const text = "Some words here.\n".repeat(20);
    const lengthSent = async (stub: unknown) => {
      const model = modelOf(() => ({ value: [] }));
      await configure(chunked(stub, { argument: "text", chunkSize: 100 }), { model })(text);
      return model.requests.reduce((sum, { messages }) => sum + (messages.at(-1)?.content.length ?? 0), 0);
    };
    expect([(await lengthSent(app.receipt)) > text.length, (await lengthSent(app.names)) > text.length]).toEqual([
      false,
      true,
    ]);
  });
});

describe("calls", () => {
  test("a short text makes the stub's own request", async () => {
    const model = modelOf(() => LEASE);
    for (const stub of [app.lease, chunked(app.lease, { argument: "text" })])
      await configure(stub, { model })("Short.");
    const [own, other] = model.requests.map(({ messages, format }) => ({ messages, format }));
    expect(other).toEqual(own);
  });

  test.each([
    new declaim.ContextLengthError("Too long.", { provider: "test" }),
    testing.reply({ text: '{"value":[', stop: "truncated" }),
  ])("a chunk that is too long is split again, but not for ever", async (tooLong) => {
    const text = Array.from({ length: 200 }, (_, at) => `Line ${at}.`).join("\n");
    const lines = (prompt: string) =>
      prompt
        .trim()
        .split("\n")
        .map((name) => ({ name, price: 1 }));
    const progress: unknown[] = [];
    const read = chunked(app.receipt, { argument: "text", onProgress: (now: unknown) => progress.push(now) });
    const model = modelOf((prompt) => (prompt.length > 500 ? tooLong : { value: lines(prompt) }));
    expect(await configure(read, { model })(text)).toEqual(lines(text));
    expect(progress.at(-1)).toEqual({ done: progress.length, total: progress.length });
    const never = modelOf(() => tooLong);
    expect((await failure(configure(read, { model: never })(text))).name).toMatch(/ContextLength|Truncated/);
    expect(never.requests.length).toBeLessThan(15);
  });

  test("each chunk sees the examples, with passages as a model writes them", async () => {
    const { text, model } = pagesOf([{ value: [] }, { value: [] }]);
    const examples = [{ args: ["Al met Al."], expected: [{ name: { text: "Al", start: 7, end: 9 } }] }];
    await configure(chunked(app.names, BY_PAGE), { model, examples })(text);
    expect(model.requests[1]?.messages[1]?.content).toBe('{"value":[{"name":{"text":"Al","before":"Al met"}}]}');
  });

  test("a chunk that fails is the call's error", async () => {
    const error = new declaim.ProviderError("Down.", { provider: "test" });
    expect(await failure(merged(app.lease, [{ rent: 1 }, error, {}]))).toBe(error);
  });

  test.each([
    ["count", {}, "merge: { $:"],
    ["summary", {}, "merge: { $:"],
    ["lease", { argument: "txt" }, "It has: text."],
    ["lease", { merge: { "$.rnt": "first" } }, '"$.rnt"'],
    ["lease", { merge: { "$.rent": "sum" } }, "must be"],
    ["all", { merge: { "$.parties[*].role": "last" } }, "never apply"],
    ["all", { merge: { "$.parties": { key: "id" } } }, "must be"],
  ])("%s with %j is refused before any request", async (name, options, message) => {
    const stub = configure(chunked(app[name], { argument: "text", ...options }), { model: testing.scripted() });
    const error = await failure(stub("Short."));
    expect([error instanceof SetupError, error.message]).toEqual([true, expect.stringContaining(message)]);
  });

  test("a rule for the whole result may be a stub, and its usage counts", async () => {
    const model = modelOf((prompt) => /page \d/.exec(prompt)?.[0].slice(5) ?? prompt);
    const summary = configure(chunked(app.summary, { ...BY_PAGE, merge: { $: app.joinUp } }), { model });
    const { value, usage } = await run(summary, pagesOf([0, 1]).text);
    expect([value.replace(/\s/g, ""), usage.inputTokens]).toEqual(['Join["0","1"]', 3]);
    expect(await merged(app.count, [{ value: null }, { value: 2 }], { $: "first" })).toBe(2);
  });

  test("works in map, evaluate and @tools, and around another wrapper", async () => {
    const { text, model } = pagesOf(PAGES);
    const lease = configure(chunked(app.lease, BY_PAGE), { model });
    expect(await declaim.map(lease, [text])).toMatchObject([{ value: LEASE }]);
    const { evaluate } = require("../../dist/src/entries/evals.js");
    expect((await evaluate(lease, [{ args: [text], expected: LEASE }])).score).toBe(1);
    expect(await configure(chunked(app.majority(app.lease), BY_PAGE), { model })(text)).toEqual(LEASE);
    const agent = testing.scripted(testing.toolCall("readLease", { text }), ...PAGES, "Done.");
    await configure(app.help, { model: agent })();
    expect(JSON.parse(agent.requests[3]?.messages.at(-1)?.content as string)).toEqual(LEASE);
  });

  test("chunks that differ score 0 in an eval, and Temporal stops trying", async () => {
    const { text, model } = pagesOf([{ rent: 1 }, { rent: 2 }]);
    const lease = configure(chunked(app.lease, BY_PAGE), { model });
    const { evaluate } = require("../../dist/src/entries/evals.js");
    expect(await evaluate(lease, [{ args: [text], expected: LEASE }])).toMatchObject({ score: 0, invalid: 1 });
    const { toFailure } = require("../../dist/src/temporal/failures.js");
    const error = await failure(lease(text));
    expect([1, 3].map((attempt) => toFailure(error, { attempt }).nonRetryable)).toEqual([false, true]);
  });

  test("the sources and requests are those of all chunks", async () => {
    const model = modelOf((prompt) =>
      testing.reply({ text: '{"rent":1}', sources: [{ url: `https://example.com/${/\d/.exec(prompt)}` }] }),
    );
    const { sources, requests } = await run(configure(chunked(app.lease, BY_PAGE), { model }), pagesOf([0, 1]).text);
    expect([sources.map(({ url }: { url: string }) => url.at(-1)).sort(), requests.length]).toEqual([["0", "1"], 2]);
  });

  test("addCase refuses a text whose passages a CSV cell would move", async () => {
    const { addCase } = require("../../dist/src/entries/evals.js");
    const file = join(project(""), "names.csv");
    const add = (text: string) =>
      addCase(file, chunked(app.names, BY_PAGE), {
        args: [text],
        expected: [{ name: { text: "Rosa", start: 4, end: 8 } }],
      });
    await expect(add("Hi\r\nRosa")).rejects.toThrow("would move a passage");
    await add("Hi,\nRosa");
  });

  test("bulk journals each chunk, with its positions", async () => {
    const { bulk } = require("../../dist/src/entries/bulk.js");
    const journal = join(project(""), "journal.jsonl");
    const page = { value: [{ name: { text: "Rosa" } }] };
    const job = async (answers: unknown[]) => {
      const { text, model } = pagesOf(answers);
      const results: { value?: { name: { start: number } }[] }[] = [];
      const names = configure(chunked(app.names, { ...BY_PAGE, concurrency: 1 }), { model });
      for await (const result of bulk(names, [{ id: "a", args: [text] }], { journal })) results.push(result);
      return [model.requests.length, results[0]?.value?.map(({ name }) => name.start)];
    };
    await expect(job([page, page, new SetupError("Stopped.")])).rejects.toThrow("Stopped.");
    expect(await job([page, page, page])).toEqual([1, [0, 34, 68]]);
  });
});
