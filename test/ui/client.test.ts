import { createRequire } from "node:module";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import { failure, MONEY } from "../calls/support.js";
import { all, drain, given, lines } from "../stream/support.js";
import { declaim, load, ROOT } from "../support/compile.js";

const { readItems, readStream } = createRequire(import.meta.url)("../../dist/src/entries/client.js");
const { stream } = declaim;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let app: any;
beforeAll(async () => {
  const main = `
    import type { ItemStream, OneOf, tags } from "declaim";
    import type { Money } from "./money.js";
    import { schemaOf } from "declaim/client";
    interface Line { text: string & tags.MinLength<3>; at: Date }
    interface Invoice { title: string; note?: string; lines: Line[] }
    /** @prompt Write. */
    export declare function invoice(): Promise<Invoice>;
    /** @prompt Write. */
    export declare function list(): ItemStream<Line>;
    interface Rich { price: Money; due: Map<string, Date>; kind: string & OneOf<"kinds">; lines: Line[] }
    /** @prompt Choose from {kinds}. */
    export declare function rich(kinds: string[]): Promise<Rich>;
    export const schemas = { invoice: schemaOf<Invoice>(), line: schemaOf<Line>(), other: schemaOf<{ n: number }>(), rich: schemaOf<Rich>() };`;
  app = await load({ "main.ts": main, "money.ts": MONEY });
});

const LINE = { text: "Thé 😀", at: new Date(0) };
const INVOICE = { title: "March", lines: [LINE, { ...LINE, text: "Milk" }] };
const pieces = (value) => JSON.stringify(value).match(/.{1,4}/gs);
const respond = (format, ...replies) => stream(given(app.invoice, ...replies.map(pieces))).toResponse({ format });
const listed = (format) => given(app.list, pieces({ value: INVOICE.lines }))().toResponse({ format });

describe.each([undefined, "patches"])("in the format %s", (format) => {
  test("partial values are typed, wait for no constraint, and start again on a retry", async () => {
    const invalid = { title: "Draft", note: "n", lines: [{ ...LINE, text: "x" }] };
    const read = readStream(respond(format, invalid, INVOICE), app.schemas.invoice);
    const seen = await all(read);
    expect(seen).toContainEqual({ title: "March", lines: [{ text: "T" }] });
    expect([seen.some(({ title }) => title === "Draft"), seen.at(-1), await read.result]).toEqual([
      true,
      INVOICE,
      INVOICE,
    ]);
  });

  test("a body that is cut anywhere is an error, and one that comes byte by byte is not", async () => {
    const bytes = new Uint8Array(await respond(format, INVOICE).arrayBuffer());
    for (let end = 0; end < bytes.length; end++) {
      const { name } = await failure(readStream(new Response(bytes.slice(0, end)), app.schemas.invoice).result);
      expect(name).toBe("TruncatedError");
    }
    const body = ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte)));
    expect(await readStream(new Response(body), app.schemas.invoice).result).toEqual(INVOICE);
  });

  test("maps and registered types are restored, and a branch that is whole stays the same object", async () => {
    const reply = { price: { usd: "0.05" }, due: { a: LINE.at }, kind: "y", lines: INVOICE.lines };
    const source = stream(given(app.rich, pieces(reply)), ["x", "y"]);
    const read = readStream(source.toResponse({ format }), app.schemas.rich);
    const seen = (await all(read)).filter(({ lines }) => lines?.length === 2);
    expect(await read.result).toStrictEqual(await source.result);
    expect([seen.length > 2, seen[0].price.cents, seen[0].due]).toEqual([true, 5, new Map([["a", LINE.at]])]);
    for (const pick of [(one) => one.price, (one) => one.due, (one) => one.lines[0]])
      expect(new Set(seen.map(pick)).size).toBe(1);
  });

  test("items are typed", async () => {
    expect(await all(readItems(listed(format), app.schemas.line))).toEqual(INVOICE.lines);
  });

  test("the server's error has its name, and a reader that leaves stops the model", async () => {
    const { error } = await drain(readStream(respond(format, { title: 1 }), app.schemas.invoice));
    expect([error.name, error.message]).toEqual(["ParseError", "The model's reply was not valid."]);
    const source = stream(given(app.invoice, pieces(INVOICE)));
    for await (const _ of readStream(source.toResponse({ format }), app.schemas.invoice)) break;
    expect((await failure(source.done)).name).toBe("AbortError");
  });
});

test.each([undefined, "patches"])("items in the format %s are known to be cut, even between lines", async (format) => {
  const whole = (await listed(format).text()).split(/(?<=\n)/);
  for (const count of whole.keys()) {
    const response = new Response(whole.slice(0, count).join(""));
    expect((await drain(readItems(response, app.schemas.line))).error.name).toBe("TruncatedError");
  }
});

test("patches hold only what changed, and no key that the type lacks", async () => {
  const reply = ['{"secret":"s","title":"M', "ar", 'ch","lines":[', "]}"];
  expect(await lines(stream(given(app.invoice, reply)).toResponse({ format: "patches" }))).toEqual([
    { format: "declaim-patches", version: 1 },
    { patch: [[0, [], "=", { title: "M" }]] },
    { patch: [[0, ["title"], "+", "ar"]] },
    { patch: ["ch", [0, ["lines"], "=", []]] },
    { result: { title: "March", lines: [] } },
  ]);
});

test("patches are at most 15 times the value, and grow with it", async () => {
  const sizes = [];
  for (const length of [20, 200]) {
    const value = { title: "March", lines: Array.from({ length }, (_, at) => ({ ...LINE, text: `Line ${at}` })) };
    sizes.push((await respond("patches", value).text()).length);
    expect(sizes.at(-1)).toBeLessThan(JSON.stringify(value).length * 15);
  }
  expect(sizes[1]).toBeLessThan(sizes[0] * 12);
});

test.each([
  [() => new Response("Sign in.", { status: 401 }), "answered 401: Sign in."],
  [() => new Response("<!doctype html>\n"), "not from toResponse"],
  [() => new Response('{"format":"declaim-patches","version":2}\n'), "version 2"],
  [() => listed("patches"), "readItems"],
  [() => respond("patches", INVOICE), "$.n: expected number"],
])("a response of another kind is refused: %#", async (response, reason) => {
  await expect(readStream(response(), app.schemas.other).result).rejects.toThrow(reason);
});

describe("the format json", () => {
  const invalid = { title: "Draft", lines: [{ ...LINE, text: "x" }] };

  test("writes again the keys that a retry changed", async () => {
    expect(await respond("json", invalid, INVOICE).json()).toEqual(JSON.parse(JSON.stringify(INVOICE)));
  });

  test("fails if the answer lacks a key that was sent", async () => {
    await expect(respond("json", { note: "n", ...invalid }, INVOICE).text()).rejects.toThrow("reply was not valid");
  });

  test("gives items as one list", async () => {
    expect(await listed("json").text()).toBe(JSON.stringify(INVOICE.lines));
  });
});

test("the client adds at most 12 KB to a page, and loads no provider", async () => {
  const { outputFiles, metafile } = await build({
    entryPoints: [join(ROOT, "dist/module/entries/client.js")],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    metafile: true,
  });
  const [{ inputs }] = Object.values(metafile.outputs);
  const used = Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0);
  expect(used.filter((path) => /\/(providers|call|reply|openai)\//.test(path))).toEqual([]);
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(12 * 1024);
});
