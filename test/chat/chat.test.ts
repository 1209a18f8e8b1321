import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect, promisify } from "node:util";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { calls, deferred, failure, MONEY, PNG, serve } from "../calls/support.js";
import { CHAT, MESSAGES, RESPONSES, sendTurn, type Turn } from "../providers/support/simulated.js";
import { refusing, serve as serveWire } from "../providers/support/wire.js";
import { compile, declaim } from "../support/compile.js";

const { Chat } = declaim;

const files = {
  "money.ts": MONEY,
  "main.ts": `
    import { Chat, schemaOf, type ToolContext, tool } from "declaim";
    import { Money } from "./money.js";
    export { Money };
    export { anthropic } from "declaim/anthropic";
    export { compatible, openai } from "declaim/openai";
    export const ran: unknown[] = [];
    export function refund(order: string, amount: Money, note?: string): { refunded: Money } {
      ran.push([order, amount.cents, note]);
      return { refunded: amount };
    }
    function whoAmI({ context }: ToolContext<string>) { return context; }
    export const tools = [tool(refund), tool(whoAmI)];
    export const bill = schemaOf<{ total: Money; tips: Record<string, number>; note?: string }>();

    export async function types(chat: Chat) {
      (await chat.submit()).value satisfies string;
      (await chat.complete(bill, { retries: 0 })).value.total satisfies Money;
      chat.pendingCallsOf(refund)[0]?.args[1] satisfies Money | undefined;
      // @ts-expect-error
      chat.value satisfies string;
      // @ts-expect-error
      chat.messages.push({ role: "user", content: "x" });
      chat = await chat.addUserMessage("x").submit(bill);
    }`,
  "resume.ts": `
    import { Chat } from "declaim";
    import { compatible } from "declaim/openai";
    import { ran, tools } from "./main.js";
    const [saved, baseURL] = process.argv.slice(2);
    const model = compatible("test", { baseURL, apiKey: "dummy" });
    const chat = await (await Chat.fromJSON(saved, { model, tools }).runCalls()).submit();
    console.log(JSON.stringify({ ran, text: chat.value, usage: chat.usage }));`,
};

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let fixture: any;
let folder: string;
beforeAll(async () => {
  const built = compile(files);
  expect(built.errors).toEqual([]);
  folder = built.folder;
  fixture = await built.load();
});
beforeEach(() => void fixture.ran.splice(0));

const refund = (order: string): [string, object] => ["refund", { order, amount: { usd: "2.00" } }];
const contents = (messages: readonly { content: unknown }[]) => messages.map(({ content }) => content);

async function start(...args: Parameters<typeof serve>) {
  const server = await serve(...args);
  return { server, chat: new Chat({ model: server.model, tools: fixture.tools }).addUserMessage("Help.") };
}

describe("messages", () => {
  test("are added, submitted and branched, and no chat ever changes", async () => {
    const server = await serve(["Hello.", "Left.", "Right."]);
    const empty = new Chat({ model: server.model });
    const root = await empty.addSystemMessage("Be brief.").addUserMessage("Hi.").submit();
    const left = await root.addUserMessage("Go left.").submit();
    const right = await root.addUserMessage("Go right.").submit({ temperature: 1 });
    expect([empty.messages, root.value, left.text]).toEqual([[], "Hello.", "Left."]);
    expect(contents(right.messages)).toEqual(["Be brief.", "Hi.", "Hello.", "Go right.", "Right."]);
    expect(contents(server.requests[2].messages)).toEqual(contents(right.messages).slice(0, -1));
    expect([root.usage.inputTokens, right.usage.inputTokens, server.requests[2].temperature]).toEqual([10, 20, 1]);
  });

  test("are copied on the way in, and frozen", () => {
    const message = { role: "user" as const, content: "Before." };
    const chat = new Chat({ messages: [message] });
    message.content = "After.";
    expect(() => Object.assign(chat.messages[0] ?? {}, message)).toThrow(TypeError);
    expect(contents(chat.messages)).toEqual(["Before."]);
  });

  test("can hold attachments", () => {
    const [message] = new Chat().addUserMessage("What is this?", declaim.image(PNG)).messages;
    expect(message?.content).toMatchObject([{ text: "What is this?" }, { mediaType: "image/png" }]);
  });

  test("that no provider would take are refused", async () => {
    expect(() => new Chat({ messages: [{ role: "user" } as never] })).toThrow("$.messages[0]");
    expect(() => new Chat().addMessages({ role: "tool", toolCallId: "x", name: "a", content: "" })).toThrow('id "x"');
    await expect(new Chat().submit()).rejects.toThrow("The chat is empty");
  });

  test("a stub's messages can be continued", async () => {
    const { chat } = await start(["One.", "Two."]);
    const { messages } = await chat.submit();
    expect(new Chat({ messages }).addUserMessage("More.").messages).toHaveLength(3);
  });
});

describe("answers", () => {
  const BILL = '{"total":{"usd":"4.00"},"tips":{}}';

  test.each(["native", "tool", "prompt"] as const)(
    "are typed and retried in %s mode, and the chat goes on",
    async (mode) => {
      const reply = (text: string) => (mode === "tool" ? calls([fixture.bill.name, text]) : text);
      const server = await serve([reply("{}"), reply(BILL), "Bye."], { mode });
      const billed = await new Chat({ model: server.model }).addUserMessage("Bill?").submit(fixture.bill);
      expect([billed.value, billed.pendingCalls]).toEqual([{ total: expect.any(fixture.Money), tips: {} }, []]);
      expect((await billed.addUserMessage("Thanks.").submit()).value).toBe("Bye.");
      expect(JSON.stringify(server.requests[2])).not.toContain("JSON Schema");
    },
  );

  test("value is never an earlier answer", async () => {
    const { chat } = await start(["One.", calls(refund("A"))]);
    const asked = (await chat.submit()).addUserMessage("Refund.");
    expect(() => asked.value).toThrow("no new answer");
    const pending = await asked.submit();
    expect(() => pending.value).toThrow("pending tool calls (refund)");
  });

  test("a failed submit leaves a chat that can be submitted again", async () => {
    const { chat } = await start([{ content: "Cut", finish: "length" }, "Whole."]);
    await expect(chat.submit()).rejects.toThrow(declaim.TruncatedError);
    expect(contents((await chat.submit()).messages)).toEqual(["Help.", "Whole."]);
  });

  test("complete runs tools until there is one", async () => {
    const { chat } = await start([calls(refund("A")), calls(refund("B")), BILL]);
    const done = await chat.complete(fixture.bill);
    expect([fixture.ran.length, done.messages.length, done.usage.outputTokens]).toEqual([2, 6, 15]);
    expect(done.value).toMatchObject({ total: { cents: 400 } });
  });

  test("stream gives the text as it comes, and then the chat", async () => {
    const { chat } = await start([calls(refund("A")), { chunks: ["All ", "done."] }, { refusal: "No." }]);
    const stream = chat.stream();
    let text = "";
    for await (const piece of stream) text += piece;
    const done = await stream.chat;
    expect([text, done.value, done.messages.length]).toEqual(["All done.", "All done.", 4]);
    await expect(chat.stream().text()).rejects.toThrow(declaim.RefusalError);
  });
});

describe("pending calls", () => {
  test("wait until each is run or declined", async () => {
    const { chat, server } = await start([calls(refund("A"), refund("B")), "Refunded one."]);
    const asked = await chat.submit();
    const [first, second] = asked.pendingCallsOf(fixture.refund);
    expect([first?.args, fixture.ran]).toEqual([["A", expect.any(fixture.Money)], []]);
    const half = await asked.runCalls([second?.id ?? ""]);
    expect(() => half.addUserMessage("Well?")).toThrow("runCalls() or declineCalls()");
    await expect(half.submit()).rejects.toThrow("pending tool calls");
    await expect(half.runCalls([second?.id ?? ""])).rejects.toThrow("run or declined already");
    await half.declineCalls(half.pendingCalls, "Too late.").submit();
    expect(server.results()).toEqual(['{"refunded":{"usd":"2.00"}}', "The call was declined, and not run: Too late."]);
    expect(fixture.ran).toEqual([["B", 200, undefined]]);
  });

  test("an empty selection runs none", async () => {
    const asked = await (await start([calls(refund("A"))])).chat.submit();
    expect([(await asked.runCalls([])).pendingCalls.length, fixture.ran]).toEqual([1, []]);
  });

  test("run once, whichever branch asks", async () => {
    const asked = await (await start([calls(refund("A"))])).chat.submit();
    await asked.pendingCalls[0]?.run();
    const [one, other] = await Promise.all([asked.runCalls(), asked.configure({ retries: 0 }).runCalls()]);
    expect([fixture.ran.length, one.messages]).toEqual([1, other.messages]);
  });

  test("take the context of whoever runs them", async () => {
    const asked = await (await start([calls(["whoAmI"])])).chat.submit();
    expect(asked.pendingCalls).toHaveLength(1);
    await expect(asked.runCalls()).rejects.toThrow("needs a context");
    const done = await declaim.withOptions({ context: "Ada" }, () => asked.runCalls());
    expect(done.messages.at(-1)?.content).toBe("Ada");
  });

  test("an invalid one goes back to the model, and is never pending", async () => {
    const { chat } = await start([calls(["refund", { order: "A" }]), calls(refund("A"))]);
    expect((await chat.submit()).pendingCalls.map(({ id }) => id)).toEqual(["call_2"]);
  });

  test("a call that reached maxSteps can be taken up", async () => {
    const { chat } = await start([calls(refund("A"))]);
    const { messages } = await failure(chat.complete({ maxSteps: 1 }));
    await new Chat({ messages, tools: fixture.tools }).runCalls();
    expect(fixture.ran).toHaveLength(1);
  });
});

test("a chat's options win over withOptions, and a signal for one request is not kept", async () => {
  const [controller, arrived] = [new AbortController(), deferred()];
  const { chat, server } = await start(["One.", "Two.", () => new Promise(() => arrived.resolve())]);
  const first = await declaim.withOptions({ model: server.named("other"), maxTokens: 9 }, () =>
    chat.submit({ signal: controller.signal }),
  );
  expect(server.requests[0]).toMatchObject({ model: "test", max_tokens: 9 });
  controller.abort();
  expect((await first.addUserMessage("More.").submit()).value).toBe("Two.");
  const late = new AbortController();
  const pending = failure(chat.submit({ signal: late.signal }));
  await arrived.promise;
  late.abort();
  expect((await pending).name).toBe("AbortError");
});

describe("a saved chat", () => {
  test("resumes in another process, with its strict-mode call and custom type", async () => {
    const strict = calls(["refund", { order: "A", amount: { usd: "2.00" }, note: null }]);
    const { chat, server } = await start([strict, "Refunded."], { dialect: "openai" });
    const saved = JSON.stringify(await chat.submit());
    const script = join(folder, "out/resume.js");
    const { stdout } = await promisify(execFile)(process.execPath, [script, saved, server.url]);
    expect(JSON.parse(stdout)).toEqual({
      ran: [["A", 200, null]],
      text: "Refunded.",
      usage: { inputTokens: 20, outputTokens: 10 },
    });
    expect([server.results(), fixture.ran]).toEqual([['{"refunded":{"usd":"2.00"}}'], []]);
  });

  test.each([
    ["openai", "gpt-5", RESPONSES],
    ["anthropic", "claude-opus-4-6", MESSAGES],
    ["compatible", "gpt-4.1", CHAT],
  ])("is accepted by %s at every turn, with its reasoning", async (provider, name, protocol) => {
    const call = (order: string) => ({ name: "refund", arguments: JSON.stringify(refund(order)[1]) });
    const bill = { name: fixture.bill.name, arguments: '{"total":{"usd":"2.00"},"tips":[],"note":null}' };
    const turns: Turn[] = [{ calls: [call("A"), call("B")] }, { calls: [bill] }, { text: "Bye." }];
    const { baseURL, requests } = await serveWire(
      ...turns.map((turn, number) =>
        refusing(
          protocol.faults,
          sendTurn(protocol, number, () => turn),
        ),
      ),
    );
    const model = fixture[provider](name, { baseURL, apiKey: "dummy", mode: "tool" });
    const resumed = (chat: object, tools = fixture.tools) => Chat.fromJSON(JSON.stringify(chat), { model, tools });
    const asked = resumed(await resumed(new Chat().addUserMessage("Help.")).submit());
    const decided = await asked.declineCalls(asked.pendingCalls.slice(1)).runCalls();
    const billed = await resumed(decided).submit(fixture.bill);
    expect((await resumed(billed, []).addUserMessage("Thanks.").submit()).value).toBe("Bye.");
    expect(JSON.stringify(requests[2]?.body)).toMatch(/state0.*state1/);
  });

  test("keeps a typed answer", async () => {
    const text = '{"total":{"usd":"4.00"},"tips":[{"key":"Bo","value":1}],"note":null}';
    const { chat } = await start([text], { dialect: "openai" });
    const resumed = Chat.fromJSON(JSON.stringify(await chat.submit(fixture.bill)));
    expect(resumed.valueAs(fixture.bill)).toStrictEqual({ total: expect.any(fixture.Money), tips: { Bo: 1 } });
    expect(() => resumed.value).toThrow("valueAs");
    expect(() => resumed.addUserMessage("More.").valueAs(fixture.bill)).toThrow("doesn't end with a typed answer");
  });

  test("keeps a text answer", async () => {
    const { chat } = await start(["Hello."]);
    expect(Chat.fromJSON(JSON.stringify(await chat.submit())).text).toBe("Hello.");
  });

  test("holds no option, and a logged chat shows none", async () => {
    const chat = (await start([])).chat.configure({ context: "secret", providerOptions: { user: "secret" } });
    expect(JSON.stringify(chat) + inspect(chat, { depth: 9 })).not.toMatch(/secret|dummy/);
  });

  // Users hold such files: this one is never edited.
  const version1 = JSON.parse(readFileSync(join(import.meta.dirname, "../data/chat-v1.json"), "utf8"));

  test("of version 1 is read and written unchanged, and its provider data goes back", async () => {
    const server = await serve(["Done."]);
    const chat = Chat.fromJSON(version1, { tools: fixture.tools, model: server.model });
    expect(JSON.parse(JSON.stringify(chat))).toEqual(version1);
    await (await chat.runCalls()).submit();
    expect(fixture.ran).toEqual([["A1", 1250, undefined]]);
    expect(server.requests[0].messages[2].reasoning_content).toBe("The order is eligible.");
  });

  test("without its tools can be declined, and not run", async () => {
    const chat = Chat.fromJSON(version1);
    await expect(chat.runCalls()).rejects.toThrow("Tools are not saved");
    expect(chat.declineCalls().pendingCalls).toEqual([]);
  });

  test.each([
    ["{", "not JSON"],
    [null, "it is null"],
    [{ messages: [] }, '"format"'],
    [{ ...version1, version: 2 }, "version 2"],
    [{ ...version1, usage: {} }, '"usage"'],
    [{ ...version1, answer: { text: "{}", dialect: "toString" } }, '"answer"'],
    [{ ...version1, messages: [{ role: "tool" }] }, "$.messages[0]"],
  ])("that is damaged is refused (%#)", (saved, message) => {
    expect(() => Chat.fromJSON(saved)).toThrow(message);
  });
});

test("a saved answer is as its serializer writes it, unless that would change it", async () => {
  const { z } = await import("zod");
  const { reply, scripted } = (await import("../testing/fixture.js")).testing;
  const saved = async (source: object, text: string) => {
    const schema = declaim.schemaFrom(source);
    const chat = await new declaim.Chat({ model: scripted(reply(text)) }).addUserMessage("Go.").submit(schema);
    return [chat.toJSON().answer.text, declaim.Chat.fromJSON(JSON.stringify(chat)).valueAs(schema)];
  };
  expect(await saved({ type: "number" }, "Here it is: {value: '2'}")).toEqual(['{"value":2}', 2]);
  expect(
    await saved(
      z.number().transform((n) => n * 2),
      '{"value": 2}',
    ),
  ).toEqual(['{"value": 2}', 4]);
});
