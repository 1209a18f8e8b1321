// test/data/recording-v1-prose.json was recorded by a release that read prose by other rules, from the replies below.
import fs, { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { call, drain, speaking } from "../stream/support.js";
import { declaim, load, ROOT } from "../support/compile.js";
import { temporaryFolder } from "../support/dataframe-example.js";
import { testing } from "./fixture.js";

const { evaluate } = createRequire(import.meta.url)(join(ROOT, "dist/src/entries/evals.js"));
const OLD = join(ROOT, "test/data/recording-v1-prose.json");

const app = await load(`
  import type { Quote } from "declaim";
  /** @prompt Who is in {text}? */
  export declare function who(text: string): Promise<{ name: string; tags?: string[]; at?: string & Quote<"text"> }>;
  /** @prompt Is {text} true? */
  export declare function holds(text: string): Promise<boolean>;
  /** @prompt List {text}. */
  export declare function names(text: string): AsyncIterable<string>;
`);

const [ADA, BOB] = ['{"name":"Ada"}', '{"name":"Bob"}'];
const CASES = [
  { text: "prose", replies: [`The answer is ${ADA}. I am sure.`], value: { name: "Ada" } },
  { text: "a comment", replies: ['{"name":"Ada" /* first */}'], value: { name: "Ada" } },
  { text: "an example", replies: [`For example: ${BOB}`, `She is ${ADA}`], value: { name: "Ada" } },
  { text: "no JSON", replies: ["Who?", ADA], value: { name: "Ada" } },
  { text: "a\fpage", replies: ['{"name":"a\\fpage"}', '{"name":"a page"}'], value: { name: "a page" } },
  { text: "two words", replies: ['{"name":"Ada","tags":"New York"}'], value: { name: "Ada", tags: ["New York"] } },
  { text: "an error", replies: ['{"name":"Ada","error":true}'], value: { name: "Ada" } },
  { text: "Book a table", replies: ['{"name":"Ada","at":"Boo"}'], value: { name: "Ada", at: "Boo" } },
  { text: "tool mode", mode: "tool", replies: [call("who", '{"name":1}'), call("who", ADA)], value: { name: "Ada" } },
  { text: "a verdict", stub: "holds", replies: ["It is prime. So the answer is True."], value: true },
  { text: "always an example", replies: [`For example: ${BOB}`], error: "only an example or a mention" },
  { text: "two at the last", replies: ["Who?", "Eh?", `${ADA} or ${BOB}`], error: "different answers" },
  {
    text: "items",
    stub: "names",
    replies: ['They are:\n{"value":["a",1]}', 'Again:\n{"value":["a","b"]}'],
    value: ["a", "b"],
  },
];

test.each(CASES)("replays $text as it did", async ({ text, stub = "who", mode = "native", value, error }) => {
  const model = speaking([[new Error("The model was asked.")]], { mode: mode as never });
  const ask = async () => (stub === "names" ? (await drain(app.names(text))).values : app[stub](text));
  const replayed = testing.withRecording(OLD, ask, { model });
  if (error) await expect(replayed).rejects.toThrow(error);
  else expect(await replayed).toEqual(value);
});

test("a last attempt with a bare value among words stays an error", async () => {
  const file = join(temporaryFolder(), "words.json");
  writeFileSync(file, readFileSync(OLD, "utf8").replace("It is prime. So the answer is True.", "Not: true"));
  const holds = declaim.configure(app.holds, { retries: 0 });
  await expect(testing.withRecording(file, () => holds("a verdict"))).rejects.toThrow('the words "Not:"');
});

test("serves as an eval's cache, and what is added to it follows today's rules", async () => {
  const cache = join(temporaryFolder(), "cache.json");
  copyFileSync(OLD, cache);
  const cases = ["prose", "new"].map((text) => ({ args: [text], expected: { name: "Ada" } }));
  const model = speaking([[`Made up: ${BOB}`], [ADA]], { providerOptions: { seed: 1 } });
  for (const replay of [false, true]) {
    expect(await evaluate(declaim.configure(app.who, { model }), cases, { cache, replay })).toMatchObject({ score: 1 });
    expect(model.requests).toHaveLength(2);
  }
  expect(JSON.parse(readFileSync(cache, "utf8")).version).toBe(2);

  const withInstance = declaim.configure(app.who, { model, context: new Map() });
  expect(await evaluate(withInstance, cases.slice(0, 1), { cache, replay: true })).toMatchObject({ score: 1 });
});

test("a cache asks again for another context, mode or providerOptions of the model", async () => {
  const cache = join(temporaryFolder(), "cache.json");
  const asks = async (options: object, traits = {}, contextKey?: string) => {
    const model = speaking([[ADA]], traits);
    const stub = declaim.configure(app.who, { model, ...options });
    await evaluate(stub, [{ args: ["Ada"], expected: { name: "Ada" } }], { cache, contextKey });
    return model.requests.length;
  };
  for (const expected of [1, 0]) {
    expect(await asks({})).toBe(expected);
    expect(await asks({ context: { tenant: "alice" } })).toBe(expected);
    expect(await asks({ context: { tenant: "bob" } })).toBe(expected);
    expect(await asks({ context: new Map() }, {}, "carol")).toBe(expected);
    expect(await asks({}, { providerOptions: { seed: 1 } })).toBe(expected);
    expect(await asks({}, { mode: "prompt" })).toBe(expected);
  }
  await expect(asks({ context: new Map() })).rejects.toThrow("contextKey");
  expect(readFileSync(cache, "utf8")).not.toMatch(/alice|carol/);
});

test("a miss in an eval's replay says how to fill the cache", async () => {
  const cases = [{ args: ["new"], expected: { name: "Ada" } }];
  await expect(evaluate(app.who, cases, { cache: OLD, replay: true })).rejects.toThrow("run with --cache");
});

test("replies that come together share a write, and each call gets its own", async () => {
  const cache = join(temporaryFolder(), "cache.json");
  const cases = Array.from({ length: 8 }, (_, index) => ({ args: [`n${index}`], expected: { name: `n${index}` } }));
  const model = testing.responder(({ messages }) => ({ name: /n\d/.exec(String(messages.at(-1).content))?.[0] }));
  const stub = declaim.configure(app.who, { model });
  const writes = vi.spyOn(fs, "renameSync");
  expect(await evaluate(stub, cases, { cache })).toMatchObject({ score: 1 });
  expect(writes.mock.calls.length).toBeGreaterThan(0);
  expect(writes.mock.calls.length).toBeLessThan(cases.length);
  writes.mockRestore();
  expect(JSON.parse(readFileSync(cache, "utf8")).exchanges).toHaveLength(cases.length);
  expect(await evaluate(stub, cases, { cache, replay: true })).toMatchObject({ score: 1 });
});
