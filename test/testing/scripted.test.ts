import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { failure, serve } from "../calls/support.js";
import { declaim } from "../support/compile.js";
import { collect, loadStubs, testing } from "./fixture.js";

const { reply, responder, scripted, toolCall, withModel } = testing;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let app: any;
beforeAll(async () => {
  app = await loadStubs();
});
afterEach(() => void vi.useRealTimers());

test("tool calls, raw text and typed values go through the real loop", async () => {
  const value = { price: new app.Money(250), until: new Date(0) };
  const model = scripted(toolCall("stock", { item: "oolong" }), reply("{}"), value);
  const quote = await withModel(model, () => app.quote("oolong"));
  expect([quote.price.cents, quote.until]).toEqual([250, new Date(0)]);
  expect(model.requests.map(({ messages }) => messages.at(-1)?.content)).toEqual([
    "Quote for:\noolong\nBe fair.",
    "6",
    expect.stringContaining("$.price"),
  ]);
});

test("errors, refusals and cut-off replies are the call's", async () => {
  const down = new declaim.ProviderError("Down.", { provider: "test", status: 503 });
  await withModel(scripted(down, reply({ stop: "refused" }), reply({ text: "Once", stop: "truncated" })), async () => {
    expect(await failure(app.say("a"))).toBe(down);
    expect(await failure(app.say("a"))).toBeInstanceOf(declaim.RefusalError);
    expect(await failure(app.say("a"))).toMatchObject({ name: "TruncatedError", text: "Once" });
  });
});

test("a fault in the script fails the test, even from a stub that runs as a tool", async () => {
  const asks = toolCall("say", { text: "inner" });
  await expect(withModel(scripted(asks), app.outer)).rejects.toThrow('no reply for request 2, which ends with "inner"');
  await expect(withModel(scripted(asks, { a: 1 }), app.outer)).rejects.toThrow("wants text or a tool call");
  await expect(withModel(scripted({ until: 1 }), () => app.quote("a"))).rejects.toThrow(/request 1 is wrong.*until/s);
});

test("withModel overrides configure, withOptions, tags, fallbacks and a chat's model", async () => {
  const server = await serve([]);
  const real = declaim.fallback(server.model, server.named("other"));
  const answers = await withModel(scripted("a", "b", "c", "d"), async () => [
    await declaim.configure(app.say, { model: real })("x"),
    await declaim.withOptions({ model: real }, () => app.say("x")),
    await app.tagged(),
    (await new declaim.Chat({ model: real }).addUserMessage("x").submit()).value,
  ]);
  expect([answers, server.requests]).toEqual([["a", "b", "c", "d"], []]);
});

test("concurrent scopes keep apart, and a responder serves calls in any order", async () => {
  const echo = (mark: string) => responder(({ messages }) => `${messages[0]?.content}${mark}`);
  const batch = (mark: string) => withModel(echo(mark), () => Promise.all(["a", "b"].map((text) => app.say(text))));
  expect(await Promise.all([batch("!"), batch("?")])).toEqual([
    ["a!", "b!"],
    ["a?", "b?"],
  ]);
});

test("text streams in the pieces that are given, under fake timers too", async () => {
  vi.useFakeTimers();
  const model = scripted(reply({ text: ["Once ", "upon"] }));
  expect(await withModel(model, () => collect(app.story()))).toEqual(["Once ", "upon"]);
});

test("a list streams as items, and an error can come part of the way", async () => {
  const broken = reply({ text: '{"value":[{"usd":"1.00"},{"us', error: new Error("Reset.") });
  await withModel(scripted([new app.Money(1), new app.Money(2)], broken), async () => {
    expect(await collect(app.prices())).toMatchObject([{ cents: 1 }, { cents: 2 }]);
    const stream = app.prices()[Symbol.asyncIterator]();
    expect((await stream.next()).value.cents).toBe(100);
    await expect(stream.next()).rejects.toThrow("Reset.");
  });
});
