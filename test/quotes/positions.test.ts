// `Passage`: a quote with its own position.
import { createRequire } from "node:module";
import { asyncLocalStorage } from "@temporalio/activity";
import fc from "fast-check";
import { expect, test } from "vitest";
import { matches } from "../providers/local/gbnf.js";
import { all, given, speaking } from "../stream/support.js";
import { compile, declaim, load } from "../support/compile.js";
import { testing } from "../testing/fixture.js";

const require = createRequire(import.meta.url);
const { readStream } = require("../../dist/src/entries/client.js");
const { evaluate } = require("../../dist/src/entries/evals.js");
const { quotedIn } = require("../../dist/src/schema/quoted.js");
const { Chat, configure, inspect } = declaim;
const { scripted } = testing;

const app = await load(`
  import { type Passage, registerType } from "declaim";
  import { schemaOf } from "declaim/client";
  import { activities } from "declaim/temporal";
  type Said = Passage<"text">;
  /** @prompt {text} */
  export declare function names(text: string): Promise<Said[]>;
  /** @prompt {text} */
  export declare function one(text: string): Promise<Said>;
  /** @prompt {text} */
  export declare function each(text: string): AsyncIterable<Said>;
  interface Who { who: Said; days: number }
  /** @prompt {text} */
  export declare function who(text: string): Promise<Who>;
  export const schema = schemaOf<Who>();
  export const worker = activities({ who });

  export class Cite { constructor(readonly at: number, readonly said: Said) {} twice() { return this.at * 2; } }
  export const cite = registerType<Cite, Said>({ name: "cite", parse: (said) => new Cite(said.start, said), serialize: ({ said }) => said });
  interface Mention extends Passage<"text"> { kind: "person" | "place" }
  interface Tree { said?: Said | null; under: Tree[] }
  /** @prompt {question} {text} */
  export declare function deep(question: string, text: string): Promise<{
    asked: Passage<"question">; tree: Tree; pair: [Said, number]; map: Map<string, Mention>; cite: Cite;
    either: (Said | { text: string; note: string } | number)[];
  }>;`);

const TEXT = "Rosa paid. Rosa left.";
const [FIRST, SECOND] = [0, 11].map((start) => ({ text: "Rosa", start, end: start + 4 }));
const BOTH = [
  { text: "Rosa", after: "paid." },
  { text: "Rosa", before: "paid." },
];
const parse = (text: string, json: unknown) => inspect(app.one).outputFor(text).parse(JSON.stringify(json));
const answering = (stub: unknown, ...replies: unknown[]) => {
  const model = scripted(...replies.map((json) => testing.reply({ text: JSON.stringify(json) })));
  return [configure(stub, { model }), model];
};

test("each mention of a name has its own position", async () => {
  const [names, model] = answering(app.names, { value: BOTH });
  expect(await names(TEXT)).toEqual([FIRST, SECOND]);
  expect(JSON.stringify(model.requests[0].format)).not.toMatch(/start|"end"|comment|stub's/);
});

test.each([{}, { before: "" }, { before: "Nobody" }, { before: "paid.", after: "paid." }])(
  "a passage that could be in two places is sent back, with the ways to say each: %j",
  async (context) => {
    const [one, model] = answering(app.one, { text: "Rosa", ...context }, BOTH[1]);
    expect(await one(TEXT)).toEqual(SECOND);
    expect(model.requests[1].messages.at(-1).content).toContain('{"after":"paid. Rosa"} or {"before":"Rosa paid."}');
  },
);

test("has the text's own spelling, and is checked as a quote is", () => {
  expect(parse("😀 main-\ntenance", { text: "maintenance" })).toEqual({ text: "main-\ntenance", start: 3, end: 16 });
  expect(() => parse(TEXT, { text: "Ros" })).toThrow("whole words");
  expect(() => parse(TEXT, {})).toThrow("$.text: expected string");
  expect(() => parse(TEXT, { text: "Rosa", start: 1, end: 5 })).toThrow("no start and end");
  expect(() => inspect(app.one).outputFor(TEXT).parse('{"text":"paid","text":"left"}')).toThrow(declaim.ParseError);
});

test("stands at any depth, and beside other members of a union", async () => {
  const [deep] = answering(app.deep, {
    asked: { text: "Who" },
    tree: { under: [{ said: BOTH[1], under: [] }] },
    pair: [BOTH[0], 1],
    map: [{ key: "a", value: { ...BOTH[1], kind: "person" } }],
    cite: BOTH[1],
    either: [BOTH[0], { text: "paid", note: "n" }, 2],
  });
  expect(await deep("Who?", TEXT)).toEqual({
    asked: { text: "Who", start: 0, end: 3 },
    tree: { under: [{ said: SECOND, under: [] }] },
    pair: [FIRST, 1],
    map: new Map([["a", { ...SECOND, kind: "person" }]]),
    cite: new app.Cite(11, SECOND),
    either: [FIRST, { text: "paid", note: "n" }, 2],
  });
});

test.each(["neutral", "openai", "anthropic", "llamacpp", "local"])("is read in the dialect %s", (dialect) => {
  const absent = /openai|local/.test(dialect) ? { before: null, after: null } : {};
  const text = JSON.stringify({ value: BOTH.map((one) => ({ ...absent, ...one })) });
  expect(inspect(app.names).outputFor(TEXT).parse(text, { dialect })).toEqual([FIRST, SECOND]);
});

test("the grammar allows only words of the text", () => {
  const { parameters } = inspect(app.one).outputFor(TEXT);
  const grammar = quotedIn(parameters).grammarOf(parameters);
  const replies = [...BOTH, { text: "Ann" }, { text: "Rosa", before: "ate" }];
  expect(replies.map((json) => matches(grammar, JSON.stringify(json)))).toEqual([true, true, false, false]);
});

test("an example shows each place in words that lead back to it", () => {
  const words = fc.array(fc.constantFrom("a", "b", "a b", "—", "-", "\n", "東", "😀", "1", "x".repeat(20)), {
    maxLength: 60,
  });
  fc.assert(
    fc.property(words, fc.constantFrom(" ", ""), (pieces, gap) => {
      const text = `a ${pieces.join(gap)}`;
      const expected = ["a", "東"].flatMap((word) =>
        declaim.quotePositions(text, word).map((at: object) => ({ text: word, ...at })),
      );
      const [, shown] = inspect(configure(app.names, { examples: [{ args: [text], expected }] })).render("Other.");
      expect(shown.content).not.toContain("start");
      expect(inspect(app.names).outputFor(text).parse(shown.content)).toEqual(expected);
    }),
  );
});

test("a score counts a passage once, and only in its place", async () => {
  const score = async (options: object) => {
    const [names] = answering(app.names, { value: [BOTH[0], { text: "left" }] });
    const expected = [SECOND, { text: "left", start: 16, end: 20 }];
    return (await evaluate(names, [{ args: [TEXT], expected }], options)).score;
  };
  expect([await score({}), await score({ ignore: ["[].start"] })]).toEqual([0.5, 1]);
});

const REPLY = ['{"who":{"text":"Ro', 'sa",', '"before":"paid."', "},", '"days":2}'];

test("a stream, and the page that reads it, get a passage once it has its place", async () => {
  const response = declaim.stream(given(app.who, REPLY), TEXT).toResponse({ format: "patches" });
  const values = await all(readStream(response, app.schema));
  expect(values.filter((value) => value.who)).toEqual([{ who: SECOND }, { who: SECOND, days: 2 }]);
  expect(await all(given(app.each, [...JSON.stringify({ value: BOTH })])(TEXT))).toEqual([FIRST, SECOND]);
});

test("an activity's payload and a saved chat keep the position", async () => {
  const context = { info: { attempt: 1 }, cancellationSignal: new AbortController().signal, heartbeat() {} };
  const run = () => asyncLocalStorage.run(context as never, () => app.worker.who(TEXT));
  expect(await declaim.withOptions({ model: speaking([REPLY]) }, run)).toEqual({ who: SECOND, days: 2 });
  const output = inspect(app.who).outputFor(TEXT);
  const chat = await new Chat({ model: speaking([REPLY]) }).addUserMessage(TEXT).submit(output);
  const saved = JSON.parse(JSON.stringify(chat));
  expect(Chat.fromJSON(saved).valueAs(output)).toEqual({ who: SECOND, days: 2 });
});

test("a passage that cannot be checked fails the build", () => {
  const { errors } = compile(`
    import type { Passage } from "declaim";
    /** @prompt {text} */
    export declare function a(text: string): Promise<Passage<"txt">>;
    /** @prompt {text} */
    export declare function b(text: string): Promise<Omit<Passage<"text">, "end">>;
    /** @prompt {text} */
    export declare function c(text: string): Promise<Passage<"text"> & { before: string }>;`);
  expect(errors.map(({ name }) => name)).toEqual(Array(3).fill("bad-quote"));
});
