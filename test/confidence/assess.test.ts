import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/server";
import { asyncLocalStorage } from "@temporalio/activity";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { dialectNamed } from "../../src/schema/dialects.js";
import { clientOf } from "../mcp/support.js";
import { declaim, project, providers } from "../support/compile.js";
import { testing } from "../testing/fixture.js";
import { app, doubting, doubts, entry, sampling } from "./assess-fixture.js";

const { assess } = entry("confidence");
const { configure, run, fallback, ProviderError, SetupError } = declaim;
const { scripted, responder, reply, toolCall } = testing;

const on = (model, stub, options?, more?) => configure(assess(stub, options), { model, ...more });
const read = (stub, marked: string, dialect = "neutral") =>
  on({ ...scripted(doubting(marked)), dialect: dialectNamed(dialect as never) }, stub)("Rosa signed.");

describe("probabilities", () => {
  test("one request gives the value, and a confidence for each path", async () => {
    const marked = '{"shop":"A","note":"n","lines":[{"name":"tea","price":«4»}]}';
    const model = scripted(doubting(marked));
    const { value, confidence, fields, isSure } = await on(model, app.bill, {}, { temperature: 0 })("");
    expect(value).toEqual({ shop: "A", note: "n", lines: [{ name: "tea", price: 4 }] });
    expect(confidence).toBeCloseTo(0.5, 10);
    expect(fields).toEqual({
      $: confidence,
      "$.shop": 1,
      "$.note": 1,
      "$.lines": 0.5,
      "$.lines[0]": 0.5,
      "$.lines[0].name": 1,
      "$.lines[0].price": 0.5,
    });
    expect([isSure, model.requests]).toMatchObject([false, [{ probabilities: true, temperature: 0 }]]);
  });

  const LINE = { "$.lines": 0.5, "$.lines[0]": 0.5 };
  test.each([
    ["a token in two values", "names", '{"value":["«a","b»","c"]}', { "$[0]": 0.5, "$[1]": 0.5 }],
    ["part of a character", "names", '{"value":["a","«»é"]}', { "$[1]": 0.5 }],
    ["one more item", "names", '{"value":["a"«,»"b"]}', { "$[1]": 0.5 }],
    ["the end of a list", "bill", '{"shop":"A","lines":[«]»}', { "$.lines": 0.5 }],
    ["a property left out before another", "bill", '{"shop":"A","«lines»":[]}', { "$.note": 0.5 }],
    ["a property left out at the end", "bill", '{"lines":[],"shop":"A"«}»', { "$.note": 0.5 }],
    ["an optional key", "bill", '{"shop":"A","«note»":"n","lines":[]}', { "$.note": 0.5 }],
    ["a required key", "bill", '{"«shop»":"A","lines":[]}', {}],
    [
      "the end of a number",
      "bill",
      '{"shop":"A","lines":[{"name":"a","price":1«}»]}',
      { ...LINE, "$.lines[0].price": 0.5 },
    ],
    ["escapes", "bill", '{"sh\\u006fp":"\\",\\\\«x»\\\\","note":"]}","lines":[]}', { "$.shop": 0.5 }],
    ["a fence", "bill", '«```»json\n{\n  "shop" : "«A»" ,\n  "lines": [ ]\n}\n```', { "$.shop": 0.5 }],
    ["a repair", "bill", '{shop: \'«A»\', //\n note: "say "hi" now"\n lines: [],}', { "$.shop": 0.5 }],
    ["reasoning", "names", '<think>«{"value":["a"]}»</think>\n{"value":["a"]}', {}],
    ["a draft", "names", '<draft>{"value":["«a»","b"]}</draft>\n{"value":["a","«b»"]}', { "$[1]": 0.5 }],
    ["no wrapper", "names", '["a","«b»"]', { "$[1]": 0.5 }],
    ["another wrapper", "bill", '{"result":{"shop":"«A»","lines":[]}}', { "$.shop": 0.5 }],
    ["a list of one", "bill", '[{"shop":"«A»","lines":[]}]', { "$.shop": 0.5 }],
    [
      "a passage",
      "people",
      '{"who":{"text":"«Rosa»"}}',
      { "$.who": 0.5, "$.who.text": 0.5, "$.who.start": 0.5, "$.who.end": 0.5 },
    ],
    [
      "a set that drops a repeat",
      "numbers",
      '{"list":[],"set":[1,«1»,2]}',
      { "$.set": 0.5, "$.set[0]": 0.5, "$.set[1]": 0.5 },
    ],
  ])("%s", async (_, name, marked, expected) => expect(doubts(await read(app[name], marked))).toEqual(expected));

  const REST = '"map":[{"key":"k","value":«3»}],"paper":{"kind":"bill","total":1}';
  const AS_OBJECTS = '"pair":{"0":"a","1":«1»,"rest":[true,«false»]}';
  const ENTRIES = '"byKey":[{"key":"x","value":1},{"key":"«a b»","value":2}]';
  test.each([
    [
      "neutral",
      `{"First_Name":"«A»","pair":["a",«1»,true,«false»],"byKey":{"x":1,"«a b»":2},"maybe":{"value":«7»},${REST}}`,
    ],
    ["llamacpp", `{"firstName":"«A»",${AS_OBJECTS},"byKey":{"x":1,"«a b»":2},"maybe":{"value":«7»},${REST}}`],
    ["anthropic", `{"firstName":"«A»",${AS_OBJECTS},${ENTRIES},"maybe":{"value":«7»},${REST}}`],
    ["openai", `{"firstName":"«A»",${AS_OBJECTS},${ENTRIES},"maybe":{"value":{"value":«7»}},"currency":null,${REST}}`],
  ])("the %s dialect gives the value's own paths", async (dialect, marked) => {
    const assessed = await read(app.shapes, marked, dialect);
    const halves = [
      "firstName",
      "pair[1]",
      "pair[3]",
      "byKey",
      'byKey["a b"]',
      "maybe",
      "maybe.value",
      "map",
      "map[0]",
      "map[0].value",
    ];
    expect(doubts(assessed)).toEqual({
      ...Object.fromEntries(halves.map((path) => [`$.${path}`, 0.5])),
      "$.pair": 0.25,
    });
    expect(
      Object.keys(assessed.fields)
        .filter((path) => /paper\.|currency/.test(path))
        .sort(),
    ).toEqual(["$.currency", "$.paper.kind", "$.paper.total"]);
  });

  test("null for an absent property is a choice", async () =>
    expect(doubts(await read(app.bill, '{"shop":"A","note":«null»,"lines":[]}', "openai"))).toEqual({ "$.note": 0.5 }));

  test("a text has one path, and the token that ends it counts", async () => {
    const model = scripted(
      reply({
        text: "end",
        tokens: [
          ["end", 1],
          ["<|im_end|>", 0.25],
        ],
      }),
    );
    expect(await on(model, app.say)("")).toEqual({
      value: "end",
      confidence: 0.25,
      fields: { $: 0.25 },
      isSure: false,
    });
  });

  test("any value, in any layout, has its doubt at the right path", () => {
    const line = fc.record({
      name: fc.string({ unit: "binary" }).filter((name) => !/[«»\p{Cc}]/u.test(name)),
      price: fc.nat(),
    });
    return fc.assert(
      fc.asyncProperty(fc.array(line, { minLength: 1 }), fc.nat(), fc.nat(2), async (lines, pick, indent) => {
        const at = pick % lines.length;
        const marked = JSON.stringify({ shop: "A", lines: lines.with(at, { name: "«x»", price: 1 }) }, null, indent);
        const path = `$.lines[${at}]`;
        expect(doubts(await read(app.bill, marked))).toEqual({ "$.lines": 0.5, [path]: 0.5, [`${path}.name`]: 0.5 });
      }),
      { numRuns: 40 },
    );
  });

  test("a token of probability 0 leaves the other fields as they are", async () => {
    const model = scripted(
      reply({
        tokens: [
          ['{"value":[', 1],
          ['"a"', 0],
          [',"b"]}', 0.5],
        ],
      }),
    );
    const assessed = await on(model, app.names)("");
    expect([assessed.confidence, doubts(assessed)]).toEqual([0, { "$[0]": 0, "$[1]": 0.5 }]);
  });

  test("a retried answer has the accepted reply's fields, and is less sure", async () => {
    const assessed = await on(scripted(doubting('{"value":[«{}»]}'), doubting('{"value":["a"]}')), app.names)("");
    expect([assessed.confidence, assessed.fields["$[0]"]]).toEqual([0.5, 1]);
  });

  test("a schema that is given at run time may transform the value", async () => {
    const schema = declaim.schemaFrom(
      z.object({
        at: z.string().transform((text) => new Date(text)),
        tags: z.string().transform((text) => text.split(",")),
      }),
    );
    const assessed = await on(scripted(doubting('{"at":"2020","tags":"«a»,b"}')), app.generic)("", schema);
    expect(doubts(assessed)).toEqual({ "$.tags": 0.5, "$.tags[0]": 0.5, "$.tags[1]": 0.5 });
  });

  test.each([
    ["other text", reply({ text: '{"value":["a"]}', tokens: [["?", 1]] })],
    ["JSON in a string", doubting(JSON.stringify('{"value":["a"]}'))],
    ["no numbers", reply({ tokens: [['{"value":["a"]}', Number.NaN]] })],
  ])("tokens of %s lead to samples", async (_, first) => {
    const model = scripted(first, ["a"], ["a"], ["b"], ["c"]);
    expect(await on(model, app.names)("")).toMatchObject({ value: ["a"], confidence: 0.6 });
  });
});

describe("samples", () => {
  const tea = { name: "tea", price: 4 };
  const jam = { name: "jam", price: 2 };

  test("the sample that agrees most is returned whole, with its own messages and the usage of all", async () => {
    const model = sampling(
      { shop: "B", note: "n", lines: [jam, tea] },
      { shop: "A", lines: [tea, jam] },
      { shop: "A", lines: [jam, { ...tea, price: 5 }] },
      { shop: "A", lines: [{ name: "egg", price: 1 }, tea, jam] },
    );
    const { value, usage, messages } = await run(on(model, app.bill, { samples: 4 }), "");
    expect(value).toMatchObject({ value: { shop: "A", lines: [tea, jam] }, confidence: 0.25 });
    expect(doubts(value)).toEqual({
      "$.shop": 0.75,
      "$.note": 0.75,
      "$.lines": 0.5,
      "$.lines[0]": 0.75,
      "$.lines[0].price": 0.75,
    });
    expect([usage.inputTokens, JSON.parse(messages.at(-1).content)]).toEqual([4, value.value]);
    expect(model.requests.map(({ sample, probabilities }) => probabilities ?? sample)).toEqual([0, 1, 2, 3]);
  });

  test("order counts in a list of numbers, and not in a set", async () => {
    const model = sampling({ list: [1, 2], set: [1, 2] }, { list: [2, 1], set: [2, 1] });
    expect(doubts(await on(model, app.numbers, { samples: 2 })(""))).toEqual({
      "$.list": 0.5,
      "$.list[0]": 0.5,
      "$.list[1]": 0.5,
    });
  });

  test.each([
    ["may give probabilities", {}, {}, [undefined, 1, 2, 3, 4]],
    ["may give them, and is greedy", {}, { temperature: 0 }, [undefined, 0, 1, 2, 3, 4]],
    ["is known to give none", { provider: "anthropic" }, { temperature: 0 }, [0, 1, 2, 3, 4]],
    ["answers through a tool", { mode: "tool" }, {}, [0, 1, 2, 3, 4]],
  ])("a model that %s", async (_, traits, options, numbers) => {
    const model = { ...sampling(...[1, 1, 1, 1, 2].map((value) => ({ value }))), ...traits };
    expect(await on(model, app.count, {}, options)("")).toMatchObject({ value: 1, confidence: 0.8 });
    expect(model.requests.map(({ sample }) => sample)).toEqual(numbers);
  });

  test("a sample that fails agrees with none, and some errors end the call", async () => {
    const down = new ProviderError("Down.", { provider: "test" });
    const count = (...answers: unknown[]) => on(sampling(...answers), app.count, { samples: answers.length })("");
    expect(await count(down, "Hm.", "1", "1")).toMatchObject({ value: 1, confidence: 0.5 });
    await expect(count(down, "Hm.")).rejects.toThrow("Down.");
    await expect(count("1", new SetupError("No key."))).rejects.toThrow("No key.");
  });

  test("a cache that keeps samples apart works, and one that does not is refused", async () => {
    const cachedBy = (keyOf) => {
      const [replies, model] = [new Map(), sampling("1", "1", "2")];
      const cache = async (request, next) =>
        replies.get(keyOf(request)) ?? replies.set(keyOf(request), await next()).get(keyOf(request));
      return on(model, app.count, { samples: 3 }, { middleware: [cache] });
    };
    const right = cachedBy(JSON.stringify);
    expect([await right(""), await right("")]).toMatchObject([{ confidence: 2 / 3 }, { confidence: 2 / 3 }]);
    const wrong = cachedBy(({ messages }) => JSON.stringify(messages));
    await expect(wrong("").then(() => wrong(""))).rejects.toThrow("Add request.sample to its cache's key");
  });

  test("no tool runs twice", async () => {
    const settle = (answer, options?) => on(scripted(toolCall("pay", { amount: 1 }), answer), app.settle, options)("");
    await expect(settle(1, { samples: 2 })).rejects.toThrow("settle has tools");
    expect(app.paid).toEqual([]);
    await expect(settle(1)).rejects.toThrow("settle has tools");
    expect([(await settle(doubting('{"value":1}'))).confidence, app.paid]).toEqual([1, [1, 1]]);
  });

  test("a chunked stub is sampled as a whole", async () => {
    const model = responder(({ sample, messages }) => [sample === 4 ? "x" : String(messages[0]?.content).trim()]);
    const names = entry("documents").chunked(app.names, { argument: "text", chunkSize: 8, overlap: 0 });
    expect(await on(model, names)("Rosa.\n\nOmar.")).toMatchObject({ value: ["Rosa.", "Omar."], confidence: 0.8 });
    expect(model.requests.length).toBe(10);
  });
});

describe("providers", () => {
  const PIECES = [Buffer.from('{"value":["a","'), Buffer.from([0xc3]), Buffer.from([0xa9]), Buffer.from('"]}')];
  const TEXT = Buffer.concat(PIECES).toString();
  const LOGPROBS = PIECES.map((bytes, at) => ({
    token: bytes.toString(),
    bytes: [...bytes],
    logprob: at === 1 ? Math.log(0.5) : 0,
  }));
  const chat = (logprobs) => ({ choices: [{ message: { content: TEXT }, finish_reason: "stop", logprobs }] });
  const answer = (url: string, body) => {
    if (url.endsWith("/api/chat"))
      return { message: { content: TEXT }, done: true, done_reason: "stop", logprobs: body.logprobs && LOGPROBS };
    if (!url.endsWith("/responses")) return chat(body.logprobs ? { content: LOGPROBS } : null);
    const logprobs = body.include?.includes("message.output_text.logprobs") ? LOGPROBS : [];
    return {
      status: "completed",
      output: [{ type: "message", content: [{ type: "output_text", text: TEXT, logprobs }] }],
    };
  };
  function served(provider: string, name: string, respond = answer, options = {}) {
    const bodies: Record<string, never>[] = [];
    const fetch = async (url, init) => {
      bodies.push(JSON.parse(init.body));
      const given = respond(String(url), bodies.at(-1));
      return given instanceof Response ? given : Response.json(given);
    };
    return {
      bodies,
      model: providers[provider](name, { apiKey: "test", baseURL: "http://127.0.0.1:1/v1", fetch, ...options }),
    };
  }
  const refusing = (field: string, message: string) => (url, body) =>
    field in body ? Response.json({ error: { message } }, { status: 400 }) : answer(url, body);

  test.each([
    ["openai", "gpt-4.1"],
    ["openai", "gpt-5.4", "none"],
    ["compatible", "gpt-4.1"],
    ["openrouter", "qwen/qwen3"],
    ["llamacpp", "m"],
    ["vllm", "m"],
    ["ollama", "m"],
    ["deepseek", "m"],
  ])("%s gives them for %s", async (provider, name, reasoning?) => {
    const { model, bodies } = served(provider, name);
    expect([doubts(await on(model, app.names, {}, { reasoning })("")), bodies.length]).toEqual([{ "$[1]": 0.5 }, 1]);
    await configure(app.names, { model })("");
    expect(JSON.stringify(bodies[1])).not.toContain("logprobs");
  });

  test.each([
    ["openai", "gpt-5.4"],
    ["compatible", "o3"],
    ["openrouter", "google/gemini-3-pro"],
    ["gemini", "m"],
    ["mistral", "m"],
    ["groq", "m"],
    ["xai", "m"],
  ])("%s is not asked for those of %s", async (provider, name) => {
    const { model, bodies } = served(provider, name);
    await on(model, app.names)("");
    await model.generate({ messages: [], tools: [], maxLength: 100, probabilities: true });
    expect([bodies.length, JSON.stringify(bodies).includes("logprobs")]).toEqual([6, false]);
  });

  test.each([
    [
      "vllm",
      [
        ...LOGPROBS.map((one) => ({ choices: [{ delta: {}, logprobs: { content: [one] } }] })),
        { choices: [{ delta: { content: TEXT }, finish_reason: "stop" }] },
      ],
    ],
    [
      "openai",
      [
        { type: "response.output_text.delta", delta: TEXT, logprobs: LOGPROBS },
        { type: "response.completed", response: {} },
      ],
    ],
  ])("%s streams them", async (provider, events) => {
    const text = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    const { model } = served(
      provider,
      "m",
      () => new Response(text, { headers: { "content-type": "text/event-stream" } }) as never,
    );
    const { tokens } = await model.generate({ messages: [], tools: [], maxLength: 100, probabilities: true }, () => {});
    expect(tokens.map(({ text }) => text)).toEqual(['{"value":["a","', "", "é", '"]}']);
  });

  test("null probabilities lead to samples", async () => {
    const { model, bodies } = served("vllm", "m", () => chat({ content: null }));
    await on(model, app.names)("");
    expect(bodies.length).toBe(5);
  });

  test("a server that refuses the flag is asked without it, and the recording replays", async () => {
    const { model, bodies } = served("compatible", "m", refusing("logprobs", "Unknown field logprobs."));
    const names = on(model, app.names);
    const file = join(project(""), "recording.json");
    const first = await testing.withRecording(file, () => names(""), { record: true });
    await names("");
    expect(await testing.withRecording(file, () => names(""), { record: false })).toEqual(first);
    expect([bodies.length, bodies.filter((body) => body.logprobs).length]).toEqual([11, 1]);
  });

  test("a server that refuses a temperature samples at its own", async () => {
    const { model } = served("compatible", "m", refusing("temperature", "Unsupported parameter: temperature."));
    expect(await on(model, app.names, { samples: 2 })("")).toMatchObject({ confidence: 1 });
  });

  test("no option makes samples greedy, or gives them one seed", async () => {
    const { model, bodies } = served("ollama", "m", answer, {
      providerOptions: { options: { temperature: 0, top_k: 1, num_ctx: 9 } },
    });
    await on(model, app.names, { samples: 2 }, { temperature: 0, providerOptions: { seed: 7, top_p: 0.01 } })("");
    expect(bodies.map(({ options }) => options)).toEqual([7, 8].map((seed) => ({ temperature: 1, num_ctx: 9, seed })));
  });
});

describe("as a stub", () => {
  const DUE = '{"at":"«2020»-01-01T00:00:00.000Z"}';
  const WRITTEN = { value: { at: "2020-01-01T00:00:00.000Z" }, fields: { "$.at": 0.5 }, isSure: false };
  const MODELS = [
    ["probabilities", () => responder(() => doubting('{"value":["«a»"]}')), 1],
    ["samples", () => sampling(...["a", "a", "a", "b", "c"].map((name) => [name])), 5],
  ] as const;

  test.each(MODELS)("a journal and a recording keep %s", async (_, makeModel, requests) => {
    const [folder, model] = [project(""), makeModel()];
    const names = on(model, app.names);
    const job = async (stub) => {
      for await (const result of entry("bulk").bulk(stub, [{ id: "a", args: [""] }], {
        journal: join(folder, "j.jsonl"),
      }))
        return result.value;
    };
    await job(configure(app.names, { model: scripted(["plain"]) }));
    const first = await job(names);
    expect([first.value, await job(names), model.requests.length]).toEqual([["a"], first, requests]);
    const file = join(folder, "recording.json");
    await testing.withRecording(file, () => names(""), { record: true });
    expect(await testing.withRecording(file, () => assess(app.names)(""), { record: false })).toEqual(first);
    expect(JSON.parse(readFileSync(file, "utf8")).exchanges.length).toBe(requests);
    expect(await declaim.map(names, [""])).toMatchObject([{ value: first }]);
  });

  test.each(MODELS)("the stored files with %s still open", async (method, makeModel) => {
    const data = (name: string) => join(import.meta.dirname, `../data/assessed/${method}.${name}`);
    const journal = join(project(""), "j.jsonl");
    copyFileSync(data("journal.jsonl"), journal);
    const { value, fields } = await on(makeModel(), app.names)("");
    const expected = { value, fields: { "$[0]": fields["$[0]"] } };
    const names = on(scripted(), app.names);
    const results: unknown[] = [];
    for await (const result of entry("bulk").bulk(names, [{ id: "a", args: [""] }], { journal })) results.push(result);
    expect(results).toMatchObject([{ value: expected, isReused: true }]);
    expect(await testing.withRecording(data("recording.json"), () => names(""), { record: false })).toMatchObject(
      expected,
    );
  });

  test("a fallback model's answer is never sure, even from a journal", async () => {
    const down = responder(({ messages }) =>
      messages[0]?.content === "down" ? new ProviderError("Down.", { provider: "test" }) : doubting("1"),
    );
    const count = configure(app.count, {
      model: fallback(
        down,
        responder(() => doubting("1")),
      ),
    });
    const cases = Array.from({ length: 12 }, (_, at) => ({ args: [`${at}`], expected: 1 }));
    const sure = assess(count, {
      calibration: await entry("confidence").calibrate(assess(count), cases, { maxError: 0.4 }),
    });
    const journal = join(project(""), "j.jsonl");
    for (let runs = 0; runs < 2; runs++) {
      const results = {};
      for await (const { id, value } of entry("bulk").bulk(
        sure,
        ["up", "down"].map((id) => ({ id, args: [id] })),
        { journal },
      ))
        results[id] = value.isSure;
      expect(results).toEqual({ up: true, down: false });
    }
  });

  test("it is a tool, an activity and a tool of MCP", async () => {
    const agent = scripted(toolCall("sureDue", { text: "" }), doubting(DUE), "Done.");
    await configure(app.help, { model: agent })();
    expect(JSON.parse(agent.requests[2]?.messages.at(-1)?.content as string)).toMatchObject(WRITTEN);
    expect(agent.requests[0]?.tools).toMatchObject([
      { description: "Finds the day.", parameters: { required: ["text"] } },
    ]);
    expect(agent.requests.map(({ probabilities }) => probabilities)).toEqual([undefined, true, undefined]);

    const activity = { info: { attempt: 1 }, cancellationSignal: new AbortController().signal, heartbeat() {} };
    const result = testing.withModel(scripted(doubting(DUE)), () =>
      asyncLocalStorage.run(activity as never, () => app.all.sureDue("")),
    );
    expect(await result).toMatchObject(WRITTEN);
    const cheap = testing.withModel(scripted(doubting(DUE), doubting(DUE)), () =>
      asyncLocalStorage.run(activity as never, () => app.all.cheapDue("")),
    );
    expect(await cheap).toEqual(WRITTEN.value);

    const server = new McpServer({ name: "test", version: "1" });
    entry("mcp").addTools(server, [app.served, app.cheapServed]);
    declaim.setDefaults({ model: responder(() => doubting(DUE)) });
    onTestFinished(() => declaim.setDefaults({ model: undefined }));
    const client = await clientOf(server);
    const served = await client.callTool({ name: "sureDue", arguments: { text: "" } });
    expect(served).toMatchObject({ structuredContent: WRITTEN });
    const staged = await client.callTool({ name: "cheapDue", arguments: { text: "" } });
    expect(staged).toMatchObject({ structuredContent: WRITTEN.value });
  });

  test("a cascade is a check", async () => {
    const model = scripted("Oi.", doubting("true"), false, "Hello.", doubting("true"), true);
    expect(await configure(app.greet, { model })()).toBe("Hello.");
  });

  test.each([
    ["cheapPay", [doubting("1")], /^2$/],
    ["surePay", [], /^{"value":2,/],
  ])("as a tool, %s waits for an approval and goes on", async (name, earlier, told) => {
    app.paid.length = 0;
    const steps = [toolCall(name, { text: "" }), ...earlier, toolCall("pay", { amount: 7 }), doubting("2"), "Paid."];
    const chat = await new declaim.Chat({ model: scripted(...steps), tools: app.payers })
      .addUserMessage("Pay.")
      .submit();
    const paused = await chat.runCalls();
    expect([paused.pendingCalls.map(({ args }) => args), app.paid]).toEqual([[[7]], []]);
    const done = await (await paused.runCalls()).submit();
    expect([done.messages.at(-2).content, app.paid]).toEqual([expect.stringMatching(told), [7]]);
  });

  test("what cannot work is a SetupError", async () => {
    for (const samples of [0, 1, 2.5, Infinity]) expect(() => assess(app.count, { samples })).toThrow(SetupError);
    await expect(async () => assess(app.story)("")).rejects.toThrow("Only stubs that return a promise");
    await expect(on(scripted(), assess(app.count))("")).rejects.toThrow("assessed already");
  });
});
