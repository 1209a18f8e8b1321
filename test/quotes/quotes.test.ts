import { beforeAll, describe, expect, test } from "vitest";
import { calls, failure, serve } from "../calls/support.js";
import { matches } from "../providers/local/gbnf.js";
import { compile, declaim, load, providers, ROOT } from "../support/compile.js";

const LETTERS = "abcdefghijkl";
const SOURCE = `
  import { type FunctionSchema, type OneOf, type Quote, registerType, schemaOf, type tags } from "declaim";
  type Said = string & Quote<"text">;
  export interface Slots { /** Where to. */ city?: string & Quote<"text">; note?: string }
  /** @prompt {text} */
  export declare function slots(text: string): Promise<Slots>;
  /** @prompt {text} */
  export declare function one(text?: string): Promise<Said>;
  /** @prompt {text} */
  export declare function each(text: string): AsyncIterable<{ said: Said }>;

  /** @prompt {text} */
  export declare function route(text: string): Promise<{
    id: number; to?: Said; from?: Said; isPaid?: boolean; by?: Said; on?: Said | null; legs?: { to?: Said; from?: Said }[];
  }>;
  /** @prompt {text} */
  export declare function long(text: string): Promise<{ ${[...LETTERS].map((letter) => `${letter}?: Said`).join("; ")} }>;

  interface Tree { said: Said; under: Tree[] }
  interface Deep {
    tree: Tree; pair: [Said, number]; set: Set<Said>; map: Map<Said, Said | null>; record: Record<Said, number>;
    either: { kind: "a"; said: Said } | { kind: "b" }; mixed: Said | number | "none";
  }
  /** @prompt {text} */
  export declare function deep(text: string): Promise<Deep>;
  /** @prompt {question} {text} */
  export declare function two(question: string, text: string): Promise<{ asked: string & Quote<"question">; said: Said }>;
  /** @prompt {text} */
  export declare function label(text: string, names: string[]): Promise<{
    any: string & OneOf<"names">; named: string & OneOf<"names"> & Quote<"text">; said: Said;
  }>;
  /** @prompt {text} */
  export declare function generic<T>(text: string, schema: FunctionSchema<T>): Promise<{ said: Said; more: T }>;

  export class Citation { constructor(readonly words: string) {} loud() { return this.words.toUpperCase(); } }
  export const citation = registerType<Citation, { words: Said }>({
    name: "citation", parse: ({ words }) => new Citation(words), serialize: ({ words }) => ({ words }),
  });
  export type Name = string & { __brand: "Name" };
  export const name = registerType<Name, string>({ name: "name", parse: (wire) => wire as Name, serialize: (value) => value });
  /** @prompt {text} */
  export declare function typed(text: string): Promise<{
    cited: Citation; name: Name & Quote<"text">; short: Said & tags.MaxLength<5>; size: \`\${number} km\` & Quote<"text">;
  }>;
  export const schema = schemaOf<Slots>();
  /** @prompt {text} */
  export declare function who(text: string, names: string[]): Promise<{
    name: OneOf<"names"> | "Unknown"; other?: Said & OneOf<"names">; again?: Said & OneOf<"names">;
    match: { kind: "known"; name: string & OneOf<"names"> } | { kind: "new" };
  }>;
  /** @prompt Sum up {found} */
  export declare function passOn(found: Slots): Promise<string>;`;

const TEXT = "Fly to New\nYork for Joe’s party, 5 km out.";
const PASSAGE = "a passage copied exactly from the given text";

let stubs: Awaited<ReturnType<typeof load>>;
beforeAll(async () => {
  stubs = await load(SOURCE);
});

const parse = (name, reply, ...args) =>
  declaim
    .inspect(stubs[name])
    .outputFor(...args)
    .parse(JSON.stringify(reply));

function issuesOf(...args: Parameters<typeof parse>) {
  try {
    return parse(...args);
  } catch (error) {
    return error.issues.map(({ path, expected }) => `${path}: ${expected}`);
  }
}

describe("a call", () => {
  test("sends a quote that is no passage back, and gives the text's own spelling", async () => {
    const server = await serve(['{"city":"NYC"}', '{"city":"New York","note":"NYC"}']);
    expect(await server.use(stubs.slots, { retries: 1 })(TEXT)).toEqual({ city: "New\nYork", note: "NYC" });
    expect(server.requests[0].response_format.json_schema.schema.properties).toEqual({
      city: { type: "string", description: "Where to.\nCopied exactly from the given text." },
      note: { type: "string" },
    });
    expect(server.requests[1].messages.at(-1).content).toMatch(new RegExp(`city.*${PASSAGE}.*"NYC"`));
  });

  test("sends back a quote that cuts a word, and still opens a stored answer that has one", async () => {
    const server = await serve(['{"city":"Yor"}']);
    const error = await failure(server.use(stubs.slots, { retries: 0 })(TEXT));
    expect(error.issues[0].expected).toContain("with whole words");
    const { readAnswer } = await import(`${ROOT}/dist/src/call/written-answer.js`);
    const { contractOf } = await import(`${ROOT}/dist/src/function-schema/function-schema.js`);
    const contract = contractOf(declaim.inspect(stubs.slots).outputFor(TEXT));
    expect(readAnswer(contract, { text: '{"city":"w Yor"}', dialect: "neutral" })).toEqual({ city: "w\nYor" });
  });

  test("has its own text, beside concurrent ones", async () => {
    const server = await serve(['{"value":"Oslo"}', '{"value":"Oslo"}']);
    const one = server.use(stubs.one, { retries: 0 });
    const [found, error] = await Promise.all([one("to Oslo"), failure(one("to Rome"))]);
    expect(found).toBe("Oslo");
    expect(error.issues).toMatchObject([{ expected: PASSAGE }]);
  });

  test("shows an example's quotes, and takes none of them as an answer", async () => {
    const server = await serve(['{"city":"Oslo"}']);
    const examples = [{ args: ["to Oslo"], expected: { city: "Oslo" } }];
    const error = await failure(server.use(stubs.slots, { examples, retries: 0 })(TEXT));
    expect(server.requests[0].messages.map(({ content }) => content)).toEqual(["to Oslo", '{"city":"Oslo"}', TEXT]);
    expect(error.issues).toMatchObject([{ path: "$.city", expected: PASSAGE }]);
  });

  test("checks the return tool's arguments", async () => {
    const server = await serve([calls(["Slots", { city: "NYC" }]), calls(["Slots", { city: "York" }])], {
      mode: "tool",
    });
    expect(await server.use(stubs.slots, { retries: 1 })(TEXT)).toEqual({ city: "York" });
  });

  test("needs a string, of which an absent one has no passages", async () => {
    await expect(stubs.slots(7)).rejects.toThrow('slots: "text" is the text of a Quote, so it must be a string.');
    expect(issuesOf("one", { value: "a" })).toEqual([`$: ${PASSAGE}`]);
    expect(() => declaim.inspect(stubs.slots).output.parse('{"city":"a"}')).toThrow(/Quote<"text"> needs the stub's/);
  });

  test("writes a quote in an argument as any string", () => {
    expect(declaim.inspect(stubs.passOn).render({ city: "Oslo" })[0].content).toBe('Sum up {"city":"Oslo"}');
  });
});

describe("types", () => {
  const deep = (said) => ({
    tree: { said: "Fly", under: [{ said, under: [] }] },
    pair: [said, 1],
    set: [said],
    map: [{ key: said, value: said }],
    record: { [said]: 1 },
    either: { kind: "a", said },
    mixed: said,
  });

  test("a quote is checked at any depth", () => {
    const said = "Joe’s";
    expect(parse("deep", deep("Joe's"), TEXT)).toEqual({
      ...deep(said),
      set: new Set([said]),
      map: new Map([[said, said]]),
    });
    expect(parse("deep", { ...deep("Fly"), mixed: "none" }, TEXT).mixed).toBe("none");
    expect(issuesOf("deep", deep("Jim"), TEXT).map((issue) => issue.split(":")[0])).toEqual([
      "$.tree.under[0].said",
      "$.pair[0]",
      "$.set[0]",
      "$.map[0].key",
      "$.map[0].value",
      "$.record.Jim",
      "$.either.said",
      "$.mixed",
    ]);
  });

  test("each quote has its own parameter", () => {
    expect(issuesOf("two", { asked: "Fly", said: "Fly" }, "Who?", TEXT)).toEqual([
      "$.asked: a passage copied exactly from the given question",
    ]);
  });

  test("a choice that is a quote must be in the text, and keeps its spelling", () => {
    const names = ["Joe's", "Jim"];
    const reply = { any: "Jim", named: "Joe's", said: "party" };
    expect(parse("label", reply, TEXT, names)).toEqual(reply);
    expect(issuesOf("label", { ...reply, named: "Jim" }, TEXT, names)).toEqual([`$.named: ${PASSAGE}`]);
    expect(issuesOf("label", { ...reply, named: "party" }, TEXT, names)).toEqual([`$.named: "Joe's" | "Jim"`]);
  });

  test("registered types and constraints get the text's spelling", () => {
    const reply = { cited: { words: "New York" }, name: "Joe's", short: "party", size: "5 km" };
    const value = parse("typed", reply, TEXT);
    expect([value.cited.loud(), value.name, value.size]).toEqual(["NEW\nYORK", "Joe’s", "5 km"]);
    expect(issuesOf("typed", { cited: { words: "x" }, name: "Jim", short: "Fly to", size: "6 km" }, TEXT)).toEqual([
      `$.cited.words: ${PASSAGE}`,
      `$.name: ${PASSAGE}`,
      "$.short: a string of at most 5 characters",
      `$.size: ${PASSAGE}`,
    ]);
  });

  test("a generic stub has quotes too", () => {
    const schema = declaim.schemaFrom({ type: "number" });
    expect(parse("generic", { said: "Joe's", more: 1 }, TEXT, schema)).toEqual({ said: "Joe’s", more: 1 });
  });
});

test("schemaOf writes a quote, and checks none", async () => {
  expect(stubs.schema.serialize({ city: "Oslo" })).toBe('{"city":"Oslo"}');
  expect(() => stubs.schema.parse('{"city":"Oslo"}')).toThrow(/needs the stub's arguments/);
  await expect(stubs.generic(TEXT, stubs.schema)).rejects.toThrow(/for its type T: Quote<"text"> is checked only/);
});

describe("a OneOf beside another answer", () => {
  const reply = { name: "Unknown", match: { kind: "new" } };

  test("may have no choices", () => {
    const { parameters } = declaim.inspect(stubs.who).outputFor(TEXT, []);
    expect(Object.keys(parameters.properties)).toEqual(["name", "match"]);
    expect(parameters.properties.name).toEqual({ anyOf: [{ type: "string", enum: ["Unknown"] }] });
    expect(JSON.stringify(parameters)).not.toMatch(/\[\]|"known"/);
    expect(parse("who", reply, TEXT, [])).toEqual(reply);
    expect(issuesOf("who", { ...reply, name: "Ada" }, TEXT, [])).toEqual(['$.name: "Unknown"']);
    expect(() => parse("label", {}, TEXT, [])).toThrow(/must hold one string or more/);
  });

  test("lists its choices in an issue", () => {
    expect(issuesOf("who", { ...reply, name: "Cy" }, TEXT, ["Ada", "Bo"])).toEqual([
      '$.name: "Ada" | "Bo" | "Unknown"',
    ]);
  });
});

describe("streams", () => {
  test("a partial value has a quote only once it is whole", async () => {
    const server = await serve([{ chunks: [...'{"city":"New York","note":"ab"}'] }]);
    const partials = declaim.stream(server.use(stubs.slots), TEXT);
    const cities = new Set();
    for await (const { city } of partials) cities.add(city);
    cities.delete(undefined);
    expect([...cities]).toEqual(["New\nYork"]);
    expect(await partials.result).toEqual({ city: "New\nYork", note: "ab" });
  });

  test("an item that is no passage is never given", async () => {
    const server = await serve([{ chunks: [...'{"value":[{"said":"Joe\'s"},{"said":"Jim"}]}'] }]);
    const items = [];
    const read = async () => {
      for await (const item of server.use(stubs.each, { retries: 0 })(TEXT)) items.push(item);
    };
    expect((await failure(read())).issues).toMatchObject([{ expected: PASSAGE }]);
    expect(items).toEqual([{ said: "Joe’s" }]);
  });
});

describe("grammars", () => {
  const allowed = (grammar, ...replies) => replies.map((reply) => matches(grammar, JSON.stringify(reply)));

  async function sentToServer(stub, args, options = {}, name = "qwen3", preset = "llamacpp") {
    const server = await serve([]);
    const model = providers[preset](name, { baseURL: server.url, apiKey: "dummy", maxRetries: 0 });
    await failure(declaim.configure(stub, { model, ...options })(...args));
    return server.requests[0];
  }

  test("llama.cpp's server gets one in place of the schema", async () => {
    const { grammar, response_format, chat_template_kwargs } = await sentToServer(stubs.slots, [TEXT]);
    expect([response_format, chat_template_kwargs]).toEqual([undefined, { enable_thinking: false }]);
    expect(allowed(grammar, { city: "New York", note: "NYC" }, {}, { city: "NYC" })).toEqual([true, true, false]);
  });

  test("it combines with choices", async () => {
    const { grammar } = await sentToServer(stubs.label, [TEXT, ["York", "Jim"]]);
    const reply = { any: "Jim", named: "York", said: "party" };
    expect(allowed(grammar, reply, { ...reply, named: "Jim" }, { ...reply, said: "Jim" })).toEqual([
      true,
      false,
      false,
    ]);
  });

  test.each([
    ["a model that is asked to reason", { reasoning: "low" }, "qwen3", "llamacpp"],
    ["a model that always reasons", {}, "gpt-oss-20b", "llamacpp"],
    ["Ollama", {}, "qwen3", "ollama"],
  ])("%s gets the schema", async (_, options, name, preset) => {
    const body = await sentToServer(stubs.slots, [TEXT], options, name, preset);
    expect([body.grammar, (body.format ?? body.response_format.json_schema.schema).type]).toEqual([
      undefined,
      "object",
    ]);
  });

  test.each([
    ["native", ""],
    ["tool", "CALL Slots "],
  ])("local has one in %s mode", async (mode, opening) => {
    // The built copies, which the compiled stubs use.
    const { replyGrammar } = await import(`${ROOT}/dist/src/providers/local/protocol.js`);
    const { localDialect } = await import(`${ROOT}/dist/src/schema/llamacpp.js`);
    const generate = (request) => Promise.reject(Object.assign(new Error(), { grammar: replyGrammar(request) }));
    const model = { provider: "local", name: "test", mode, dialect: localDialect, generate };
    const { grammar } = await failure(declaim.configure(stubs.slots, { model } as object)(TEXT));
    const allows = (city) => matches(grammar, opening + JSON.stringify({ note: "NYC", city }));
    expect(["New\nYork", undefined, "NYC", ""].map(allows)).toEqual([true, true, false, false]);
  });

  const ASKED = "On Monday, from Oslo by boat to Bergen";
  const leg = { to: "Bergen", from: "Oslo" };
  const route = { id: 1, to: "Bergen", from: "Oslo", isPaid: true, by: "boat", on: "Monday", legs: [leg] };
  const examples = [{ args: [ASKED], expected: route }];
  const IN_TEXT_ORDER =
    '{"id":1,"from":"Oslo","to":"Bergen","isPaid":true,"on":"Monday","by":"boat","legs":[{"from":"Oslo","to":"Bergen"}]}';

  test("an example's quotes follow its text, in an order that the grammar allows", async () => {
    const { messages, grammar } = await sentToServer(stubs.route, [ASKED], { examples });
    expect(messages[2].content).toBe(IN_TEXT_ORDER);
    expect(matches(grammar, IN_TEXT_ORDER)).toBe(true);
  });

  test("quotes keep to their groups in a long object", async () => {
    const text = [...LETTERS].reverse().join(" ");
    const expected = Object.fromEntries([...LETTERS].map((letter) => [letter, letter]));
    const { messages, grammar } = await sentToServer(stubs.long, [text], { examples: [{ args: [text], expected }] });
    expect(Object.keys(JSON.parse(messages[2].content)).join("")).toBe("jihgfedcbalk");
    expect(matches(grammar, messages[2].content)).toBe(true);
  });

  test("a server that wants the declared order is shown that order", async () => {
    const { messages } = await sentToServer(stubs.route, [ASKED], { examples }, "qwen3", "ollama");
    expect(messages[2].content).toBe(JSON.stringify(route));
  });

  test("local shows the text's order too, and reads such a reply", async () => {
    const { toTurns } = await import(`${ROOT}/dist/src/providers/local/protocol.js`);
    const { localDialect } = await import(`${ROOT}/dist/src/schema/llamacpp.js`);
    const shown = [];
    const generate = async (request) => {
      shown.push(...toTurns(request)[2].response);
      return { message: { role: "assistant", content: IN_TEXT_ORDER }, stop: "complete", usage: {} };
    };
    const model = {
      provider: "local",
      name: "test",
      mode: "native",
      hidesSchema: true,
      dialect: localDialect,
      generate,
    };
    expect(await declaim.configure(stubs.route, { model, examples } as object)(ASKED)).toEqual(route);
    expect(shown).toEqual([IN_TEXT_ORDER]);
  });
});

test("the build names each mistake", () => {
  const { errors } = compile(`
    import { type Quote, tool } from "declaim";
    /** @prompt {text} */ export declare function a(text: string): Promise<{ q: string & Quote<"txet"> }>;
    /** @prompt {text} */ export declare function b(text: string[]): Promise<{ q: string & Quote<"text"> }>;
    /** @prompt {text} */ export declare function c(text: string): Promise<{ q?: number & Quote<"text"> }>;
    /** @prompt {text} */ export declare function d(text: string): Promise<{ q: Quote<"text"> }>;
    /** @prompt {text} */ export declare function e(text: string): Promise<{ q: string[] & Quote<"text"> }>;
    /** @prompt {text} */ export declare function f(text: string): Promise<{ q: string & Quote<string> }>;
    /** @prompt {a}{b} */ export declare function g(a: string, b: string): Promise<{ q: string & Quote<"a"> & Quote<"b"> }>;
    function cite(q: string & Quote<"text">) { return q; }
    tool(cite);`);
  const misplaced = 'bad-quote: At $.q, write string & Quote<"name of a parameter">, with one name.';
  expect(errors.map(({ name, message }) => `${name}: ${message}`)).toEqual([
    expect.stringMatching(/^bad-quote: Quote<"txet"> names no parameter of this stub\. Did you mean .*text/),
    'bad-quote: Quote<"text"> needs text to be a string, not string[].',
    ...Array(5).fill(misplaced),
    "bad-quote: Quote, at cite.q, works only in a stub's result. Write string here.",
  ]);
});
