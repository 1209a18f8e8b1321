import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { standIn } from "../providers/local/stand-in.js";
import { APIS } from "../providers/support/apis.js";
import { CHAT, MESSAGES, RESPONSES, sendTurn } from "../providers/support/simulated.js";
import { SSE, sendJson, serve, sse, streaming } from "../providers/support/wire.js";
import { declaim, load } from "../support/compile.js";
import { all, call, drain, given, lines, speaking } from "./support.js";

const app = await load(`
import type { ItemStream, tags, TextStream, ToolCall, ToolContext } from "declaim";
export * from "declaim/ai-sdk";
export * from "declaim/anthropic";
export * from "declaim/openai";

interface Hero { name: string; age: number & tags.Minimum<0>; tip?: string }
export const looked: string[] = [];
export function look(name: string, _?: ToolContext): string { looked.push(name); return "Found."; }

/** @prompt Go. */ export declare function story(): TextStream;
/** @prompt Go {n}. */ export declare function heroes(n?: number): ItemStream<Hero>;
/** @prompt Go. */ export declare function words(): AsyncIterable<string>;
/** @prompt Go. */ export declare function numbers(): AsyncIterable<number>;
/** @prompt Go. */ export declare function rich(): ItemStream<{ id: bigint; seen: Map<string, Date> }>;
${[
  ["research", "TextStream"],
  ["researched", "AsyncIterable<Hero>"],
  ["team", "Promise<Hero[]>"],
  ["parts", "ItemStream<TextStream | ToolCall>"],
  ["calls", "AsyncIterable<ToolCall>"],
]
  .map(([name, type]) => `/**\n * @prompt Go.\n * @tools look\n */\nexport declare function ${name}(): ${type};`)
  .join("\n")}
`);

const [ADA, BOB, CY] = [
  { name: "Ada", age: 36 },
  { name: "Bob", age: 7 },
  { name: "Cy", age: 1 },
];
const list = (...items) => JSON.stringify({ value: items });
const LOOK = call("look", '{"name":"Ada"}');
const failure = () => new declaim.ProviderError("Down.", { provider: "test" });
const flatten = async (parts) => {
  const seen = [];
  for await (const part of parts) seen.push("run" in part ? part.args[0] : await all(part));
  return seen;
};

describe("a TextStream", () => {
  test("gives text as it comes, in whole characters", async () => {
    const story = given(app.story, ["Once", " \ud83c", "\udf39"])();
    expect(await all(story)).toEqual(["Once", " ", "🌹"]);
    expect(await story.text()).toBe("Once 🌹");
    expect(await story.done).toEqual({
      requests: [{ provider: "test", model: "test", usage: { inputTokens: 10, outputTokens: 5 } }],
      sources: [],
      provider: "test",
      model: "test",
      usage: { inputTokens: 10, outputTokens: 5 },
      messages: [{ role: "user", content: "Go." }, expect.objectContaining({ content: "Once 🌹" })],
    });
    expect(() => story[Symbol.asyncIterator]()).toThrow("A stream can be read once");
  });

  test("parts what is said before a tool call from the answer", async () => {
    expect(await given(app.research, ["Looking.", LOOK], ["She is 36."])().text()).toBe("Looking.\n\nShe is 36.");
  });

  test("takes its options when it is called", async () => {
    const story = declaim.withOptions({ model: speaking([["first"]]) }, app.story);
    expect(await declaim.withOptions({ model: speaking([["second"]]) }, () => all(story))).toEqual(["first"]);
  });

  test("goes to a fallback only while nothing has been given", async () => {
    const story = (...pieces) =>
      declaim.configure(app.story, { model: declaim.fallback(speaking([pieces]), speaking([["b"]])) })();
    expect(await all(story(failure()))).toEqual(["b"]);
    expect(await drain(story("a", failure()))).toEqual({ values: ["a"], error: failure() });
  });
});

describe("a stream of items", () => {
  test("gives each item as soon as it closes", async () => {
    const model = speaking([['{"value":[{"name":"Ada",', '"age":36}', ',{"name":"Bob","age":"7"}', "]}"]]);
    const seen = [];
    for await (const hero of declaim.configure(app.heroes, { model })()) seen.push([hero, model.progress.pieces]);
    expect(seen).toEqual([
      [ADA, 2],
      [BOB, 3],
    ]);
  });

  test.each([
    ["a quote that is not escaped", "words", '{"value":["a","say "hi" now"]}', ["a", 'say "hi" now']],
    ["a citation", "numbers", 'As [1, 2] say:\n{"value":[30,400]}', [30, 400]],
    ["a citation after a fence", "numbers", `\`\`\`python\nf()\n\`\`\`\n[1] says so.\n${list(7, 8)}`, [7, 8]],
    ["a template in a sentence", "words", `I need {"value": ["...", ...]}.\n${list("a")}`, ["a"]],
    ["a bare list in a fence", "numbers", "```json\n[30, 400,]\n```", [30, 400]],
    ["JSON that turns untidy", "words", '{"value":["a", \'b\', // more\n "c"]}', ["a", "b", "c"]],
    ["a draft in reasoning", "numbers", `<think>${list(1, 2)}</think>${list(3)}`, [3]],
    ["a draft in a fence of reasoning", "numbers", `\`\`\`thinking\n${list(1, 2)}\n\`\`\`\n${list(3)}`, [3]],
    ["the same answer twice", "numbers", `${list(1, 2)}\nAgain: ${list(1, 2)}`, [1, 2]],
  ])("reads %s, where prose is ignored", async (_, stub, reply, expected) => {
    expect(await all(declaim.configure(given(app[stub], [...reply]), { prose: "ignore" })())).toEqual(expected);
  });

  test("gives no item twice on a retry, and tells the model which to keep", async () => {
    const model = speaking([[...list(ADA, { name: "Bob", age: -7 }, CY)], [...list(BOB, CY)], [...list(ADA, BOB, CY)]]);
    const seen = [];
    for await (const hero of declaim.configure(app.heroes, { model })()) {
      seen.push({ ...hero });
      hero.name = "changed by the consumer";
    }
    expect(seen).toEqual([ADA, BOB, CY]);
    expect(model.requests[1].messages.at(-1).content).toMatch(
      /\$\[1\]\.age.*The first item of the list has been used/s,
    );
  });

  test.each([
    ["the list is cut off", [[list(1, 2).slice(0, -2), { stop: "truncated" }]], "TruncatedError"],
    ["the list is left open", [[list(1, 2).slice(0, -2)]], "ParseError"],
    ["retries drop an item", [[list(1, "x")], [list(2)]], "ParseError"],
    ["a second answer differs", [[list(1), "\n", list(2)]], "ParseError"],
    ["a key is repeated", [['{"value":[1],', '"value":[2]}'], [list(2)]], "ParseError"],
    ["they were a draft in unopened reasoning", [[list(1), "</think>\n", list(2, 3)], [list(1)]], "ParseError"],
  ])("ends in an error when %s", async (_, replies, name) => {
    const numbers = given(app.numbers, ...replies)();
    expect(await drain(numbers)).toEqual({ values: [1], error: expect.any(declaim[name]) });
    await expect(numbers.done).rejects.toThrow(declaim[name]);
  });

  test.each([
    ["a misreading", '{"value":[1,000, 2,000]}'],
    ["a first answer", `${list(1)}\nSorry, I meant:\n${list(1000, 2000)}`],
    ["a first answer, before an invalid one", `${list(1)}\nSorry, I meant:\n${list(1000, "x")}`],
    ["the first use of a key", '{"value":[1],"value":[1000,"x"]}'],
  ])("never tells the model to keep an item from %s", async (_, reply) => {
    const model = speaking([[...reply], [list(1000, 2000)], [list(1, 2000)]]);
    const outcome = await drain(declaim.configure(app.numbers, { model })());
    expect(outcome).toEqual({ values: [1], error: expect.any(declaim.ParseError) });
    expect(model.requests).toHaveLength(2);
    expect(model.requests[1].messages.at(-1).content).not.toMatch(/has been used/);
  });

  test("gives nothing from an example", async () => {
    const words = given(app.words, [...`I need the text. For example: ${list("John Doe")}`], [list("Ada")])();
    expect(await all(words)).toEqual(["Ada"]);
  });

  test("ends in an error when they were a guess before a tool call", async () => {
    const { error } = await drain(given(app.researched, [list(BOB), LOOK], [list(ADA)], [list(BOB)])());
    expect(error.issues).toMatchObject([{ path: "$[0]" }]);
  });

  test("is written to a response by its declared type", async () => {
    const item = { id: "9007199254740993", seen: [{ key: "a", value: "2026-01-02T00:00:00.000Z" }] };
    const response = given(app.rich, [list(item)])().toResponse({ status: 201, headers: { "x-id": "7" } });
    expect([response.status, response.headers.get("x-id"), response.headers.get("content-type")]).toEqual([
      201,
      "7",
      "application/x-ndjson; charset=utf-8",
    ]);
    expect(await lines(response)).toEqual([{ item }, { end: true }]);
  });

  test("gives nothing after an abort, even of a reply that has come whole", async () => {
    const controller = new AbortController();
    const numbers = declaim.configure(given(app.numbers, [list(1, 2, 3)]), { signal: controller.signal })();
    await numbers.done;
    const iterator = numbers[Symbol.asyncIterator]();
    expect(await iterator.next()).toEqual({ done: false, value: 1 });
    controller.abort();
    await expect(iterator.next()).rejects.toThrow(declaim.AbortError);
    expect((await iterator.next()).done).toBe(true);
  });

  test("reports a bad argument through the stream", async () => {
    expect((await drain(given(app.heroes, [list()])("three"))).error).toBeInstanceOf(declaim.SerializeError);
  });
});

describe("a stream of text and calls", () => {
  const mixed = [
    "One",
    " moment.",
    call("look", '{"name":'),
    call("look", '"Ada"}'),
    "And",
    call("look", '{"name":"Bob"}', 1),
    "\n",
  ];

  test("keeps their order, and runs no call", async () => {
    app.looked.length = 0;
    expect(await flatten(given(app.parts, mixed)())).toEqual([["One", " moment."], "Ada", ["And"], "Bob"]);
    expect(await flatten(given(app.calls, mixed)())).toEqual(["Ada", "Bob"]);
    expect(app.looked).toEqual([]);
  });

  test("goes on after a text part is left or skipped", async () => {
    const seen = [];
    for await (const part of given(app.parts, mixed)()) {
      if ("run" in part) continue;
      for await (const _ of part) break;
      seen.push(await part.text());
    }
    expect(seen).toEqual(["One moment.", "And"]);
  });

  test("gives no call of a reply that is invalid or cut off", async () => {
    expect(await flatten(given(app.parts, [LOOK, call("look", "{}", 1)], [LOOK])())).toEqual(["Ada"]);
    expect(await drain(given(app.parts, [LOOK, { stop: "truncated" }])())).toEqual({
      values: [],
      error: expect.any(declaim.TruncatedError),
    });
  });

  test("fails its open text part too", async () => {
    const { values } = await drain(given(app.parts, ["One", failure()])());
    await expect(values[0].text()).rejects.toThrow("Down.");
  });

  test("fails its open text part when the loop is left", async () => {
    let first: { text(): Promise<string> };
    for await (first of given(app.parts, mixed)()) break;
    await expect(first.text()).rejects.toThrow(declaim.AbortError);
  });

  test("is written to a response without the tools' context", async () => {
    const parts = declaim.configure(given(app.parts, ["Hi", LOOK]), { context: { user: "private" } })();
    expect(await lines(parts.toResponse())).toEqual([
      { item: { text: "Hi" } },
      { item: { call: { id: "call_1_0", name: "look", arguments: { name: "Ada" } } } },
      { end: true },
    ]);
  });
});

test("a model that gives no deltas still streams", async () => {
  const silent = (stub, ...pieces) => {
    const model = speaking([pieces]);
    return declaim.configure(stub, { model: { ...model, generate: (request) => model.generate(request) } });
  };
  expect(await all(silent(app.story, "a", "b")())).toEqual(["ab"]);
  expect(await all(silent(app.numbers, list(1, 2))())).toEqual([1, 2]);
  expect(await flatten(silent(app.parts, "a", LOOK)())).toEqual([["a"], "Ada"]);
  expect(await all(declaim.stream(silent(app.team, list(ADA))))).toEqual([[ADA]]);
});

test("an in-process model streams", async () => {
  const { local, seen } = standIn(list("a", "b"), "Hi");
  const words = [];
  for await (const word of declaim.configure(app.words, { model: local() })()) words.push([word, seen.written]);
  expect(words).toEqual([
    ["a", '{"value":["a",'.length],
    ["b", '{"value":["a","b"]'.length],
  ]);
  expect(await all(declaim.configure(app.story, { model: local() })())).toEqual(["H", "i"]);
});

test("a model of the AI SDK streams", async () => {
  async function* parts() {
    yield { type: "text-start", id: "0" };
    for (const delta of ['{"value":[{"name":"A', 'da","age":36}]}']) {
      yield { type: "text-delta", id: "0", delta };
      await setTimeout(1);
    }
    yield { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } };
  }
  const doStream = async () => ({ stream: ReadableStream.from(parts()) });
  const model = app.fromAiSdk(
    { specificationVersion: "v3", provider: "acme", modelId: "m", doGenerate() {}, doStream },
    { mode: "prompt" },
  );
  expect(await all(declaim.stream(declaim.configure(app.team, { model })))).toEqual([[{ name: "A" }], [ADA]]);
});

test("a damaged reply gives the items that it gives unstreamed, or an error", () => {
  const FRAGMENTS = [..."\"',:[]{}\n\\ x1", "```", "<think>", "</think>\n", "// ", "/*", list("z")];
  const { output } = declaim.inspect(app.words);
  const edits = fc.array(fc.tuple(fc.nat(40), fc.nat(1), fc.constantFrom(...FRAGMENTS)), { maxLength: 3 });
  return fc.assert(
    fc.asyncProperty(edits, async (edits) => {
      const reply = edits.reduce(
        (text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut),
        `So:\n${list("a b", "c", "d")}\n`,
      );
      const words = declaim.configure(given(app.words, reply.match(/.{1,3}/gs)), { retries: 0 })();
      const { values, error } = await drain(words);
      if (!error) return void expect(values).toEqual(output.parse(reply));
      expect(error).toBeInstanceOf(declaim.ParseError);
      // Only a later answer can make a reply valid whose first items were others.
      if (!reply.includes("</think>") && !reply.includes('"z"')) expect(() => output.parse(reply)).toThrow();
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 200), seed: 1 },
  );
});

describe.each([
  ["compatible", CHAT, APIS[0]],
  ["openai", RESPONSES, APIS[1]],
  ["anthropic", MESSAGES, APIS[2]],
])("over loopback with %s", (provider, protocol, api) => {
  const using = (stub, options, signal?) =>
    declaim.configure(stub, { model: app[provider]("m", { apiKey: "dummy-key", ...options }), signal });
  const looking = sendTurn(protocol, 0, () => ({
    text: "Looking.",
    calls: [{ name: "look", arguments: '{"name":"Ada"}' }],
  }));
  const answering = (number, ...heroes) =>
    sendTurn(protocol, number, (body) => {
      const isNullForAbsent = JSON.stringify(body).includes('"required":["name","age","tip"]');
      const text = list(...heroes.map((hero) => (isNullForAbsent ? { ...hero, tip: null } : hero)));
      const name = protocol.toolNames(body).find((name) => name !== "look");
      return name ? { calls: [{ name, arguments: text }] } : { text };
    });

  test.each(["native", "tool", "prompt"])("items and partials survive a tool and a retry in %s mode", async (mode) => {
    const server = async () => {
      const { baseURL } = await serve(looking, answering(1, ADA, { name: "Bob", age: -1 }), answering(2, ADA, BOB));
      return { baseURL, mode };
    };
    app.looked.length = 0;
    expect(await all(using(app.researched, await server())())).toStrictEqual([ADA, BOB]);
    expect((await all(declaim.stream(using(app.team, await server())))).at(-1)).toStrictEqual([ADA, BOB]);
    expect(app.looked).toEqual(["Ada", "Ada"]);
  });

  test("text and calls come in order", async () => {
    const { baseURL } = await serve(looking);
    expect(await flatten(using(app.parts, { baseURL })())).toEqual([["Look", "ing."], "Ada"]);
  });

  test("any split of the bytes gives the same items", () => {
    const words = ["é😀", 'a "b" \\', "\u2028</think>"];
    const body = sse([...api.start, ...[...list(...words)].map(api.text), ...api.end]);
    return fc.assert(
      fc.asyncProperty(fc.infiniteStream(fc.integer({ min: 1, max: 90 })), async (sizes) => {
        expect(
          await all(
            using(
              app.words,
              streaming(body, () => sizes.next().value),
            )(),
          ),
        ).toEqual(words);
      }),
      { numRuns: 10 },
    );
  });

  describe.each([
    ["text", (configured) => configured(app.story)()],
    ["items", (configured) => configured(app.heroes)()],
    ["parts", (configured) => configured(app.parts)()],
    ["partials", (configured) => declaim.stream(configured(app.team))],
  ])("a stream of %s that is left hanging", (_, open) => {
    const hang = async (signal?) => {
      let respond: import("node:http").ServerResponse;
      const { baseURL, requests } = await serve((response) => {
        respond = response;
        response.writeHead(200, SSE).write(sse([...api.start, api.text(list(ADA).slice(0, -2))]));
      });
      const stream = open((stub) => using(stub, { baseURL }, signal));
      const expectEnd = async (error) => {
        await requests[0].closed;
        // Time for a rejection that nothing handles to be noticed.
        await setTimeout(1);
        await expect(stream.done).rejects.toThrow(error);
      };
      return { stream, expectEnd, reset: () => respond.destroy() };
    };

    test("closes at a break", async () => {
      const { stream, expectEnd } = await hang();
      for await (const _ of stream) break;
      await expectEnd(declaim.AbortError);
    });

    test("closes when its response is cancelled during a read", async () => {
      const { stream, expectEnd } = await hang();
      const reader = stream.toResponse().body.getReader();
      await reader.read();
      await Promise.all([reader.read(), reader.cancel()]);
      await expectEnd(declaim.AbortError);
    });

    test.each(["AbortError", "ProviderError"])("throws a %s from an abort or a broken connection", async (name) => {
      const controller = new AbortController();
      const { stream, expectEnd, reset } = await hang(controller.signal);
      const read = async () => {
        for await (const _ of stream) name === "AbortError" ? controller.abort() : reset();
      };
      await expect(read()).rejects.toThrow(declaim[name]);
      await expectEnd(declaim[name]);
    });
  });

  test("a response tells of a failure, but nothing of the provider", async () => {
    const { baseURL } = await serve(sendJson(api.error("Bad key dummy-key for org-7"), 401));
    expect(await lines(using(app.heroes, { baseURL })().toResponse())).toEqual([
      { error: { name: "ProviderError", message: "The request to the model failed." } },
    ]);
    await expect(using(app.story, { baseURL })().toResponse().text()).rejects.toThrow(declaim.ProviderError);
  });
});
