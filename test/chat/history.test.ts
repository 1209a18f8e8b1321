import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { OLLAMA } from "../providers/support/ollama.js";
import { prefixCheck } from "../providers/support/refusals.js";
import { CHAT, MESSAGES, RESPONSES } from "../providers/support/simulated.js";
import { sendJson, serve } from "../providers/support/wire.js";
import { declaim, load, providers, ROOT } from "../support/compile.js";
import { testing } from "../testing/fixture.js";

const { anthropic } = createRequire(import.meta.url)(join(ROOT, "dist/src/entries/anthropic.js"));
const { Chat, ContextLengthError, defineTool, schemaFrom } = declaim;
const { reply, responder, toolCall } = testing;

const app = await load(
  `
  import type { Message } from "declaim";
  /**
   * @system Be kind.
   * @history {earlier}
   * @prompt {question}
   */
  export declare function ask(question: string, earlier: Message[]): Promise<string>;
  /**
   * @user {first}
   * @assistant Noted.
   * @history {earlier}
   * @user {second}
   * @prompt Compare them.
   */
  export declare function compare(first: string, second: string, earlier?: Message[]): Promise<string>;
  /** @prompt Sum up {text} */
  export declare function sumUp(text: string): Promise<string>;
`,
);

const lookUp = (result: string) =>
  defineTool({
    name: "lookUp",
    description: "Looks up.",
    input: schemaFrom({ type: "object", properties: {} }),
    run: () => result,
  });
const question = (turn: number) => `Question ${turn}. ${"Tell me more about it. ".repeat(4)}`;
const lengthOf = ({ messages }) => JSON.stringify(messages).length;

describe.each([
  ["Chat Completions", CHAT, providers.compatible, "m"],
  ["Responses", RESPONSES, providers.openai, "gpt-5"],
  ["Anthropic", MESSAGES, anthropic, "claude-opus-5-5"],
  ["Ollama", OLLAMA, providers.ollama, "m"],
])("on %s", (_, protocol, create, name) => {
  test("a chat of 1,000 turns goes on in a small context, and its start seldom changes", async () => {
    const [signatures, faults, starts] = [prefixCheck(), [], new Set()];
    let [count, usesTool] = [0, false];
    const server = await serve((response, body) => {
      server.requests.length = 0;
      // Two characters a token, which is far from the first estimate.
      const tokens = JSON.stringify(protocol.history(body)).length >> 1;
      faults.push(...protocol.faults(body), ...(protocol === MESSAGES ? signatures.faults(body) : []));
      if (tokens > 3000) faults.push(`${tokens} tokens`);
      starts.add(/Question \d+/.exec(JSON.stringify(body))[0]);
      if (protocol === MESSAGES) signatures.sign(`state${count}`, body);
      const turn = usesTool ? { calls: [{ name: "lookUp", arguments: "{}" }] } : { text: "Yes." };
      usesTool = false;
      const whole = JSON.stringify(protocol.write(turn, `state${count++}`).whole);
      sendJson(whole.replace(/("(?:input_tokens|prompt_tokens|prompt_eval_count)"):\d+/, `$1:${tokens}`))(
        response,
        body,
      );
    });
    const model = create(name, { baseURL: server.baseURL, apiKey: "dummy" });
    const options = { model, maxTokens: 100, tools: [lookUp("Found.")], history: { maxTokens: 3000 } };
    let chat = new Chat(options).addSystemMessage("Be kind.");
    for (let turn = 0; turn < 1000; turn++) {
      usesTool = turn % 10 === 3;
      if (turn % 250 === 0) chat = Chat.fromJSON(JSON.stringify(chat), options);
      chat = await chat.addUserMessage(question(turn)).complete();
    }
    expect([faults, chat.messages.length]).toEqual([[], 2201]);
    expect(starts.size).toBeLessThan(200);
  });
});

/** A model with room for this many characters. It reports no usage. */
function modelWith(room: number, answer: (request) => unknown = () => "Yes.") {
  return responder((request) =>
    lengthOf(request) > room ? new ContextLengthError("Too long.", { provider: "test" }) : answer(request),
  );
}

async function talk(chat, turns: number, from = 0) {
  for (let turn = from; turn < from + turns; turn++) chat = await chat.addUserMessage(question(turn)).complete();
  return chat;
}

test("with no history nothing is dropped, and the error names the option", async () => {
  const model = modelWith(1000);
  await expect(talk(new Chat({ model }), 20)).rejects.toThrow("set the option history");
  expect(model.requests.at(-1).messages[0].content).toBe(question(0));
});

test("a model with less room than maxTokens is answered with a deeper cut", async () => {
  const chat = await talk(new Chat({ model: modelWith(1000), history: { maxTokens: 5000 } }), 40);
  expect(chat.messages).toHaveLength(80);
  await expect(chat.addUserMessage("a".repeat(2000)).complete()).rejects.toThrow(ContextLengthError);
});

describe("a summary", () => {
  const numbersIn = (messages) => JSON.stringify(messages).match(/(?<=Question |#)\d+/g) ?? [];
  const summarize = async (messages) =>
    numbersIn(messages)
      .map((number) => `#${number}`)
      .join("");
  const upTo = (count: number) => Array.from({ length: count }, (_, at) => String(at));

  test("stands for every dropped turn, and is saved with the chat", async () => {
    const [model, spy] = [modelWith(Infinity), vi.fn(summarize)];
    const options = { model, history: { maxTokens: 500, summarize: spy } };
    let chat = new Chat(options).addSystemMessage("Be kind.");
    for (let turn = 0; turn < 40; turn++) chat = await talk(Chat.fromJSON(JSON.stringify(chat), options), 1, turn);
    const { messages } = model.requests.at(-1);
    expect([messages[0].content, numbersIn(messages)]).toEqual(["Be kind.", upTo(40)]);
    expect([messages.length < 30, spy.mock.calls.length < 9]).toEqual([true, true]);
  });

  test("that fails once loses nothing, and the next turn tries again", async () => {
    const [model, spy] = [modelWith(Infinity), vi.fn(summarize).mockRejectedValueOnce(new Error("429"))];
    await talk(new Chat({ model, history: { maxTokens: 500, summarize: spy } }), 20);
    expect(model.requests.map(({ messages }) => numbersIn(messages))).toEqual(upTo(20).map((last) => upTo(+last + 1)));
    expect(model.requests.at(-1).messages[0].content).toContain("#0#1");
  });

  test("that keeps failing fails the turn", async () => {
    const history = { maxTokens: 500, summarize: () => Promise.reject(new Error("429")) };
    await expect(talk(new Chat({ model: modelWith(Infinity), history }), 20)).rejects.toThrow("429");
  });

  test("that is empty loses nothing", async () => {
    const [model, spy] = [modelWith(Infinity), vi.fn(summarize).mockResolvedValueOnce(" ")];
    await talk(new Chat({ model, history: { maxTokens: 500, summarize: spy } }), 20);
    expect(numbersIn(model.requests.at(-1).messages)).toEqual(upTo(20));
  });

  test("that fails does not hand the chat to a fallback", async () => {
    const { messages } = await talk(new Chat({ model: modelWith(Infinity) }), 20);
    const [outage, other] = [new declaim.ProviderError("Down.", { provider: "test" }), modelWith(Infinity)];
    const history = { maxTokens: 500, summarize: vi.fn(summarize).mockRejectedValueOnce(outage) };
    const chat = new Chat({ model: declaim.fallback(modelWith(Infinity), other), messages, history });
    await expect(talk(chat, 1)).rejects.toBe(outage);
  });

  test.each([
    ["text", "x".repeat(9000), "of its 9000 characters"],
    ["picture", { type: "image", mediaType: "image/png", data: "A".repeat(9000) }, "[image]"],
  ])("of a %s that is too long for its model is made from less, and the chat goes on", async (_, content, note) => {
    const model = modelWith(3000);
    const sumUp = declaim.configure(app.sumUp, { model });
    const history = { maxTokens: 600, summarize: (dropped) => sumUp(JSON.stringify(dropped)) };
    const chat = await talk(new Chat({ model, history }).addUserMessage(content), 1);
    expect([chat.text, model.requests.at(-2).messages[0].content]).toEqual(["Yes.", expect.stringContaining(note)]);
  });

  test("of a long chat that was never cut is made in parts, and counts in usage", async () => {
    const { messages } = await talk(new Chat({ model: modelWith(Infinity) }), 60);
    const model = modelWith(3000, () => reply({ text: "Short.", usage: { inputTokens: 0, outputTokens: 1 } }));
    const sumUp = declaim.configure(app.sumUp, { model });
    const history = { maxTokens: 500, summarize: (dropped) => sumUp(dropped.map(({ content }) => content).join()) };
    const chat = await talk(new Chat({ model, messages, history }), 1, 60);
    expect([model.requests.length > 4, chat.usage.outputTokens]).toEqual([true, model.requests.length]);
  });

  test("is made again once the messages before it are edited", async () => {
    const options = { model: modelWith(Infinity), history: { maxTokens: 500, summarize } };
    const saved = (await talk(new Chat(options), 20)).toJSON();
    await talk(Chat.fromJSON({ ...saved, messages: saved.messages.slice(2) }, options), 1, 20);
    expect(numbersIn(options.model.requests.at(-1).messages)).toEqual(upTo(21).slice(1));
  });

  test("does not keep what was struck out of an early message", async () => {
    const options = { model: modelWith(Infinity), history: { maxTokens: 500, summarize } };
    const saved = JSON.stringify(await talk(new Chat(options), 20));
    await talk(Chat.fromJSON(saved.replace("Question 0", "Struck out"), options), 1, 20);
    expect(numbersIn(options.model.requests.at(-1).messages)).toEqual(upTo(21).slice(1));
  });
});

test("a saved cut opens, and a later system message stays", async () => {
  const model = modelWith(Infinity);
  const saved = readFileSync(join(ROOT, "test/data/chat-v1-history.json"), "utf8");
  const chat = await talk(Chat.fromJSON(saved, { model, history: { maxTokens: 500 } }), 1);
  const sent = () => model.requests.at(-1).messages.map(({ content }) => content);
  expect(sent().slice(0, 3)).toEqual(["Be kind.", expect.stringContaining("Ada wants tea."), "What did I order?"]);
  await talk(chat.addSystemMessage("Be brief."), 30);
  expect(sent().slice(0, 2)).toEqual(["Be kind.", "Be brief."]);
});

test("a picture's bytes don't count as text", async () => {
  const model = modelWith(Infinity);
  const picture = { type: "image", mediaType: "image/png", data: "A".repeat(400_000) } as const;
  await talk(await new Chat({ model, history: { maxTokens: 4000 } }).addUserMessage(picture).complete(), 1);
  expect(model.requests.at(-1).messages).toHaveLength(3);
});

test("a stub keeps its system text and its question", async () => {
  const { messages } = await talk(new Chat({ model: modelWith(Infinity) }), 30);
  const model = modelWith(1500);
  const result = await declaim.run(
    declaim.configure(app.ask, { model, history: { maxTokens: 300 } }),
    "And?",
    messages,
  );
  const sent = model.requests.at(-1).messages;
  expect([sent[0].content, sent[1].role, sent.at(-1).content, result.messages.length]).toEqual([
    "Be kind.",
    "user",
    "And?",
    63,
  ]);
});

test("a stub's own messages stay, however long", async () => {
  const { messages } = await talk(new Chat({ model: modelWith(Infinity) }), 5);
  const [model, first, second] = [modelWith(Infinity), "a".repeat(900), "b".repeat(900)];
  const compare = declaim.configure(app.compare, { model, history: { maxTokens: 500 } });
  for (const earlier of [messages, undefined]) {
    await compare(first, second, earlier);
    expect(model.requests.at(-1).messages.map(({ content }) => content)).toEqual([
      first,
      "Noted.",
      second,
      "Compare them.",
    ]);
  }
});

test("the pages that a search read are not taken for the size of the chat", async () => {
  const model = modelWith(Infinity, () =>
    reply({ text: "Yes.", usage: { inputTokens: 9000, outputTokens: 1, webSearches: 1 } }),
  );
  await talk(new Chat({ model, history: { maxTokens: 1000 } }), 15);
  expect(model.requests.at(-1).messages).toHaveLength(29);
});

describe("a tool's long result", () => {
  const useTool = ({ messages }) => (messages.at(-1).role === "user" ? toolCall("lookUp") : "Done.");
  const tools = [lookUp("x".repeat(60_000))];

  test.each([
    [undefined, "the last 10000 of its 60000"],
    [{ maxToolResult: 100 }, "the last 59900 of its 60000"],
  ])("is shortened for the model, with the limits %j", async (limits, note) => {
    const model = modelWith(Infinity, useTool);
    const chat = await talk(new Chat({ model, tools, limits }), 1);
    expect(model.requests[1].messages.at(-1).content).toContain(note);
    expect(chat.messages[2].content).toHaveLength(60_000);
  });

  test("counts at the length that is sent, so a cut is still deep", async () => {
    const model = modelWith(Infinity, useTool);
    await talk(new Chat({ model, tools, limits: { maxToolResult: 100 }, history: { maxTokens: 2000 } }), 40);
    expect(new Set(model.requests.map(({ messages }) => messages[0].content)).size).toBeLessThan(6);
  });

  test("is shortened further if history has no room for it, and the chat goes on", async () => {
    const model = modelWith(40_000, useTool);
    const chat = await talk(new Chat({ model, tools, history: { maxTokens: 9000 } }), 3);
    expect([chat.text, model.requests.at(-1).messages.at(-1).content]).toEqual([
      "Done.",
      expect.stringContaining("of its 60000"),
    ]);
  });
});
