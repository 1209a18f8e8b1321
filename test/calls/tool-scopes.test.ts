// What holds wherever a call's tools and options come from: its guards, its context, and one id for each call.
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { declaim, load } from "../support/compile.js";
import { testing } from "../testing/fixture.js";
import { deferred, failure } from "./support.js";

const { Chat, configure, defineTool, events, run, schemaFrom, setDefaults, withOptions } = declaim;
const { scripted, toolCall } = testing;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let app: any;
beforeAll(async () => {
  app = await load(`
    import { type ToolCall, type ToolContext, tool } from "declaim";
    export const refunds: number[] = [];
    function refund(dollars: number): void { refunds.push(dollars); }
    const payBack = refund;
    export const guarded = tool(refund, { needsApproval: (dollars) => dollars > 100 });
    export const lax = tool(refund, { needsApproval: (dollars) => dollars > 1000 });
    export const open = tool(refund, { needsApproval: false });
    export const plain = tool(refund);
    export const alias = tool(payBack);
    /** @prompt Help. */
    export declare function help(): Promise<string>;
    /** @prompt Help.
     * @tools guarded */
    export declare function careful(): Promise<string>;
    /** @prompt Help.
     * @tools refund */
    export declare function careless(): Promise<string>;
    /** @prompt Help.
     * @tools guarded, careless */
    export declare function manager(): Promise<string>;

    export const hooks = { work: async (): Promise<unknown> => undefined };
    async function work(): Promise<void> { await hooks.work(); }
    /** @prompt Go.
     * @tools work */
    export declare function agent(): Promise<string>;
    /** @prompt Go.
     * @tools work */
    export declare function planner(): Promise<ToolCall>;
    /** @prompt Go.
     * @check work */
    export declare function checked(): Promise<string>;
    export const seen: ToolContext[] = [];
    function orders(given: ToolContext): void { seen.push(given); }
    /** @prompt Look.
     * @tools orders */
    export declare function lookUp(): Promise<string>;`);
});
afterEach(() => {
  setDefaults({ tools: undefined, context: undefined, model: undefined });
  app.refunds.length = 0;
  app.seen.length = 0;
});

const named = (name, run, more = {}) => defineTool({ name, input: schemaFrom({ type: "object" }), run, ...more });
const ask = (options) => new Chat(options).addUserMessage("Go.");
const refunding = (dollars, name = "refund") => setDefaults({ model: scripted(toolCall(name, { dollars }), "Done") });
const withTools = (stub, ...tools) => configure(stub, { tools });
function byDefault(tool, stub) {
  setDefaults({ tools: [tool] });
  return stub();
}

describe("a guard", () => {
  test.each<[string, () => Promise<unknown>, string?]>([
    ["a tag, under a default", () => byDefault(app.plain, app.careful)],
    ["a tag, under a laxer default", () => byDefault(app.lax, app.careful)],
    ["a tag, under withOptions", () => withOptions({ tools: [app.plain] }, app.careful)],
    ["a tag, under configure", () => withTools(app.careful, app.plain)()],
    ["a tag, for another name", () => withTools(app.careful, app.alias)(), "payBack"],
    ["a default", () => byDefault(app.guarded, withTools(app.help, app.plain))],
    ["an earlier default", () => byDefault(app.guarded, () => byDefault(app.plain, app.help))],
    ["a default whose list is replaced", () => byDefault(app.guarded, withTools(app.careless))],
    ["withOptions", () => withOptions({ tools: [app.guarded] }, () => withOptions({ tools: [app.plain] }, app.help))],
    ["configure", () => withTools(withTools(withTools(app.help, app.guarded)), app.plain)()],
    ["a chat", () => ask({ tools: [app.guarded] }).complete({ tools: [app.plain] })],
  ])("of %s holds", async (_, call, name) => {
    refunding(500, name);
    expect((await failure(call())).name).toBe("ApprovalError");
    refunding(50, name);
    await call();
    expect(app.refunds).toEqual([50]);
  });

  test("holds in the stubs that the call runs, and in the chat that goes on from it", async () => {
    setDefaults({ model: scripted(toolCall("careless", {}), toolCall("refund", { dollars: 500 })) });
    expect((await failure(app.manager())).calls).toMatchObject([{ name: "refund" }]);
    setDefaults({ model: scripted("Hello") });
    const chat = await events(app.careful).chat;
    const model = scripted(toolCall("refund", { dollars: 500 }));
    const error = await failure(chat.addUserMessage("Go.").complete({ model, tools: [app.plain] }));
    expect([error.name, app.refunds]).toEqual(["ApprovalError", []]);
  });

  test("holds every call of another function of its name", async () => {
    refunding(50);
    expect((await failure(withTools(app.careful, named("refund", vi.fn()))())).name).toBe("ApprovalError");
  });

  test.each(["open", "lax"])("gives way to a tool that has its own: %s", async (name) => {
    refunding(500);
    await withTools(app.careful, app[name])();
    expect(app.refunds).toEqual([500]);
  });
});

describe("a stub that is called by", () => {
  const WORK = toolCall("work", {});
  const work = () => app.hooks.work();
  const asyncSchema = () => schemaFrom(z.object({}).refine(() => work().then(() => true)));
  const chatWith = (more, options) => ask({ ...options, tools: [named("work", () => {}, more)] }).complete();
  const ways = {
    "a tool": [(options) => run(configure(app.agent, options)), WORK, "Done"],
    "a check": [(options) => run(configure(app.checked, options)), "Done"],
    "a predicate": [(options) => chatWith({ needsApproval: () => work().then(() => false) }, options), WORK, "Done"],
    "a tool's schema": [(options) => chatWith({ input: asyncSchema() }, options), WORK, "Done"],
    "an answer's schema": [(options) => ask(options).complete(asyncSchema()), {}],
    runCalls: [async (options) => (await ask({ ...options, tools: [named("work", work)] }).submit()).runCalls(), WORK],
  };
  /** Each reply uses one token. */
  const counted = (model) => ({
    ...model,
    generate: async (request) => ({ ...(await model.generate(request)), usage: { inputTokens: 1, outputTokens: 0 } }),
  });
  function arrange(...replies) {
    setDefaults({ context: "bob", model: counted(scripted(toolCall("orders", {}), "None")) });
    // Once, as zod starts an asynchronous check twice.
    let started: Promise<unknown> | undefined;
    app.hooks.work = () => (started ??= new Promise(setImmediate).then(() => app.lookUp()));
    return { context: "alice", model: counted(scripted(...replies)), onResponse: vi.fn() };
  }

  test.each(Object.keys(ways))("%s has the call's context and handlers, and adds to its usage", async (way) => {
    const [call, ...replies] = ways[way];
    const options = arrange(...replies);
    const { usage } = await call(options);
    expect(app.seen).toMatchObject([{ context: "alice" }]);
    expect([usage.inputTokens, options.onResponse.mock.calls.length]).toEqual([replies.length + 2, replies.length + 2]);
  });

  test("a picker of examples has the call's context, and adds to its usage", async () => {
    const { usage } = await run(configure(app.help, { ...arrange("Done"), examples: () => work().then(() => []) }));
    expect([app.seen, usage]).toMatchObject([[{ context: "alice" }], { inputTokens: 3 }]);
  });

  test("a middleware has the call's context", async () => {
    const middleware = [(_, next) => work().then(() => next())];
    await configure(app.help, { ...arrange("Done"), middleware })();
    expect(app.seen).toMatchObject([{ context: "alice" }]);
  });

  test("a call that was handed over has the context of the stub that made it", async () => {
    const call = await configure(app.planner, arrange(WORK))();
    await withOptions({ context: "carol" }, call.run);
    expect(app.seen).toMatchObject([{ context: "alice" }]);
  });

  test("a tool is aborted with the call", async () => {
    const [controller, inner] = [new AbortController(), deferred<Error>()];
    const options = { ...arrange(WORK), signal: controller.signal };
    app.hooks.work = async () => {
      controller.abort();
      inner.resolve(await failure(app.lookUp()));
    };
    await failure(configure(app.agent, options)());
    expect((await inner.promise).name).toBe("AbortError");
  });
});

test("with no AsyncLocalStorage, a tool's stub gets the call's context or an error, and never the default", async () => {
  vi.resetModules();
  const { resolveOptions } = await import("../../src/call/resolve-options.js");
  const scope = await import("../../src/call/scope.js");
  const missing = vi.spyOn(process, "getBuiltinModule").mockReturnValue(undefined);
  const contextNow = () => resolveOptions(undefined).settings.context;
  scope.setDefaults({ context: "bob" });
  const finished = scope.workFor({ context: "alice" }, async () => {
    expect(contextNow()).toBe("alice");
    await null;
    expect(contextNow).toThrow("configure(stub, { context })");
    expect(resolveOptions({ context: "alice" }).settings.context).toBe("alice");
  });
  missing.mockRestore();
  await finished;
  expect(contextNow()).toBe("bob");
});

describe("a model that repeats an id", () => {
  const calling = (...ids) => ids.map((id, at) => ({ id, name: "refund", arguments: `{"dollars":${200 + at}}` }));
  const modelOf = (toolCalls, providerData?) => ({
    ...scripted(),
    generate: async () => ({
      message: { role: "assistant", content: "", toolCalls, providerData },
      stop: "complete",
      usage: { inputTokens: 0, outputTokens: 0 },
    }),
  });

  test("gets one run for one approval, and ids that differ from turn to turn", async () => {
    const first = await ask({ tools: [app.guarded], model: modelOf(calling("c0", "c0", "c1", "")) }).submit();
    const second = await (await first.runCalls(["c0"])).declineCalls().submit();
    expect(app.refunds).toEqual([200]);
    const ids = second.messages.flatMap(({ toolCalls = [] }) => toolCalls.map(({ id }) => id));
    expect(new Set(ids.filter(Boolean)).size).toBe(8);
  });

  test.each([
    ["hides the history", (request, next) => next({ ...request, messages: [] })],
    ["answers for it", (request, _, { model }) => model.generate(request)],
  ])("gets new ids when a middleware %s", async (_, layer) => {
    const first = await ask({ tools: [app.plain], model: modelOf(calling("c0")), middleware: [layer] }).submit();
    expect((await first.declineCalls().submit()).pendingCalls).toMatchObject([{ id: "c1" }]);
  });

  test("keeps the state that it tied to a call", async () => {
    const model = modelOf(calling("c0"), { own: [{ id: "c0", signature: "s" }] });
    const chat = await (await ask({ tools: [app.plain], model }).submit()).declineCalls().submit();
    const { toolCalls, providerData } = chat.messages.at(-1);
    expect([toolCalls[0].id, providerData.own]).toEqual(["c1", [{ id: "c1", signature: "s" }]]);
  });

  test("in given messages cannot be approved by it", async () => {
    const chat = ask({ tools: [app.guarded] }).addMessages({
      role: "assistant",
      content: "",
      toolCalls: calling("a", "a"),
    });
    await expect(chat.runCalls(["a"])).rejects.toThrow("the same id");
    expect(app.refunds).toEqual([]);
  });
});
