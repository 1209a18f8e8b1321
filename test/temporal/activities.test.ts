// The worker's side, in an activity's context with no server. test/hosts/temporal.test.ts has the workflow's side.
import { createRequire } from "node:module";
import { join } from "node:path";
import { ApplicationFailure, asyncLocalStorage, CancelledFailure } from "@temporalio/activity";
import { beforeAll, expect, test, vi } from "vitest";
import { MONEY } from "../calls/support.js";
import { compile, declaim, load, ROOT } from "../support/compile.js";
import { MAJORITY } from "../support/majority.js";

const require = createRequire(import.meta.url);
const { responder, reply, toolCall, withModel } = require(join(ROOT, "dist/src/entries/testing.js"));

let main: Awaited<ReturnType<typeof load>>;
beforeAll(async () => {
  main = await load({
    "money.ts": MONEY,
    "majority.ts": MAJORITY,
    "stubs.ts": `
      import type { Attachment } from "declaim";
      import type { Money } from "./money.js";
      /** @prompt Since {since} */
      export declare function read(since: Date): Promise<{ price: Money; at: Date }>;
      /** @prompt See {photo} */
      export declare function see(photo: Attachment): Promise<string>;`,
    "main.ts": `
      import { configure, tool } from "declaim";
      import { activities } from "declaim/temporal";
      import { majority } from "./majority.js";
      import * as stubs from "./stubs.js";
      export const seen: unknown[][] = [];
      function pay(): void { seen.push(["paid"]); }
      export const all = activities({
        ...stubs,
        buy: configure(stubs.read, { tools: [tool(pay, { needsApproval: true })] }),
        surely: majority(stubs.read),
        wrapped: async () => (await stubs.read(new Date(0))).at,
        optional(first: Date | null = null, second?: bigint, ...rest: Set<Date>[]) { seen.push([first, second, ...rest]); },
        spread: (first: URL, ...others: Parameters<typeof stubs.read>) => void seen.push([first, ...others]),
        object: ({ at }: { at: Date }) => void seen.push([at]),
        either: (late: boolean): string | Date => (late ? new Date(0) : "1970-01-01T00:00:00.000Z"),
        broken(): void { throw new RangeError("mine"); },
      });
      export const untyped = () => activities(all as {});`,
  });
});

function inActivity(run, { info = {}, signal = new AbortController().signal, heartbeat = () => {} } = {}) {
  return asyncLocalStorage.run({ info: { attempt: 1, ...info }, cancellationSignal: signal, heartbeat } as never, run);
}

const EPOCH = new Date(0).toJSON();
const failureOf = (respond, info?, run = () => main.all.read(EPOCH)) =>
  withModel(responder(respond), () => inActivity(run, { info })).catch((error) => error);
const refusing =
  (status, more = {}) =>
  () => {
    throw Object.assign(new declaim.ProviderError(`Status ${status}`, { provider: "test", status }), more);
  };

test("a stub gets real arguments, and its result leaves as JSON", async () => {
  const model = responder(() => reply(`{"price":{"usd":"0.05"},"at":"${EPOCH}"}`));
  expect(await withModel(model, () => inActivity(() => main.all.read(EPOCH)))).toEqual({
    price: { usd: "0.05" },
    at: EPOCH,
  });
  expect(model.requests[0].messages.at(-1).content).toContain(EPOCH);
});

test("a composed stub is an activity too", async () => {
  const prices = ["0.05", "0.05", "0.05"];
  const model = responder(() => reply(`{"price":{"usd":"${prices.pop()}"},"at":"${EPOCH}"}`));
  const result = await withModel(model, () => inActivity(() => main.all.surely(EPOCH)));
  expect([result, prices]).toEqual([{ price: { usd: "0.05" }, at: EPOCH }, []]);
  const failure = await failureOf(refusing(401), {}, () => main.all.surely(EPOCH));
  expect(failure).toMatchObject({ type: "ProviderError", details: [{ affectsAllInputs: true }] });
});

test("an attachment is one after JSON", async () => {
  const model = responder(() => "A cat");
  const photo = JSON.parse(JSON.stringify(declaim.image("https://example.com/cat.png")));
  expect(await withModel(model, () => inActivity(() => main.all.see(photo)))).toBe("A cat");
  expect(model.requests[0].messages.at(-1).content).toContainEqual(photo);
});

test.each([
  ["optional", [], [null, undefined]],
  ["optional", [undefined, "7"], [null, 7n]],
  ["optional", [EPOCH, undefined, [EPOCH], []], [new Date(0), undefined, new Set([new Date(0)]), new Set()]],
  ["spread", ["https://example.com/", EPOCH], [new URL("https://example.com/"), new Date(0)]],
  ["object", [{ at: EPOCH, addedLater: 1 }], [new Date(0)]],
])("%s reads %j", async (name, json, expected) => {
  expect(await inActivity(() => main.all[name](...json))).toBeUndefined();
  expect(main.seen.pop()).toEqual(expected);
});

test.each([[["soon"]], [[]], [[EPOCH, 1]], [[null]]])("the arguments %j are refused for good", async (json) => {
  expect(
    await failureOf(
      () => "",
      {},
      () => main.all.read(...json),
    ),
  ).toMatchObject({
    type: "SerializeError",
    nonRetryable: true,
    message: expect.stringContaining("$.read.args"),
  });
});

test("a value that JSON would turn into another is refused", async () => {
  expect(await inActivity(() => main.all.either(true))).toBe(EPOCH);
  await expect(inActivity(() => main.all.either(false))).rejects.toThrow(
    "$.either.result.value: expected a value that no other",
  );
});

test.each([
  [400, true, false],
  [401, true, true],
  [404, true, true],
  [429, false, false],
  [503, false, false],
])("status %i: nonRetryable is %s", async (status, nonRetryable, affectsAllInputs) => {
  const failure = await failureOf(refusing(status));
  expect(failure).toBeInstanceOf(ApplicationFailure);
  expect(failure).toMatchObject({ type: "ProviderError", nonRetryable, details: [{ status, affectsAllInputs }] });
});

test.each([
  ["ProviderError", "You have reached your specified API usage limits", true],
  ["ProviderError", "Rejected", false],
  ["ContextLengthError", "Over this model's quota of tokens", false],
])("a 400 is not called its input's own: %s, %s", async (type, message, affectsAllInputs) => {
  const failure = await failureOf(() => new declaim[type](message, { provider: "test", status: 400 }));
  expect(failure).toMatchObject({ type, nonRetryable: true, details: [{ affectsAllInputs, isFinal: false }] });
});

test.each([
  ["length", 1, true, true],
  [undefined, 1, false, false],
  [undefined, 3, true, false],
])("a reply cut off for the reason %s, at attempt %i", async (stopDetail, attempt, nonRetryable, isFinal) => {
  const middleware = [async (_, next) => ({ ...(await next()), stop: "truncated", stopDetail })];
  const failure = await declaim.withOptions({ middleware }, () => failureOf(() => reply("{"), { attempt }));
  expect(failure).toMatchObject({ type: "TruncatedError", nonRetryable, details: [{ isFinal }] });
});

test("a retry waits as long as the provider asks, and never less than the policy says", async () => {
  const limited = refusing(429, { retryAfterMs: 5000 });
  expect((await failureOf(limited)).nextRetryDelay).toBe(5000);
  expect((await failureOf(limited, { attempt: 4 })).nextRetryDelay).toBeUndefined();
});

test.each([
  [{ attempt: 2 }, false],
  [{ attempt: 3, retryPolicy: { maximumAttempts: 0 } }, true],
  [{ attempt: 3, retryPolicy: { maximumAttempts: 5 } }, false],
])("invalid replies are not paid for without end: %j", async (info, nonRetryable) => {
  expect(await failureOf(() => reply("{}"), info)).toMatchObject({ type: "ParseError", nonRetryable });
});

test("a tool that needs approval does not run, and its conversation is in the failure", async () => {
  const failure = await failureOf(
    () => toolCall("pay", {}),
    {},
    () => main.all.buy(EPOCH),
  );
  expect(failure).toMatchObject({ type: "ApprovalError", nonRetryable: true, details: [{ calls: [{ name: "pay" }] }] });
  expect(failure.details[0].messages.at(-1).role).toBe("assistant");
  expect(main.seen).toEqual([]);
});

test.each([declaim.tokenBudget(0), { reserve: () => Promise.reject(new Error("No credit.")) }])(
  "a budget's refusal is not tried again, and is not the input's own failure",
  async (budget) => {
    expect(await declaim.withOptions({ budget }, () => failureOf(() => ""))).toMatchObject({
      type: "BudgetError",
      nonRetryable: true,
      details: [{ affectsAllInputs: true, isFinal: false }],
    });
  },
);

test("the program's own errors are left as they are", async () => {
  await expect(inActivity(main.all.broken)).rejects.toEqual(new RangeError("mine"));
});

test("a stub inside a function is cancelled too, and heartbeats last as long as the call", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const [controller, heartbeat, reason] = [new AbortController(), vi.fn(), new CancelledFailure("CANCELLED")];
  const model = responder(() => {
    vi.advanceTimersByTime(1000);
    controller.abort(reason);
    return new Promise(() => {});
  });
  const context = { info: { heartbeatTimeoutMs: 1000 }, signal: controller.signal, heartbeat };
  await expect(withModel(model, () => inActivity(main.all.wrapped, context))).rejects.toBe(reason);
  vi.advanceTimersByTime(1000);
  vi.useRealTimers();
  expect(heartbeat).toHaveBeenCalledTimes(4);
});

test("what the build did not see is refused at the start", () => {
  expect(main.untyped).toThrow(/lacks \w+, so it has no serializer/);
  expect(() => require(join(ROOT, "dist/src/entries/temporal.js")).activities({})).toThrow("was not compiled");
  const { proxyStubs } = require(join(ROOT, "dist/src/entries/temporal-workflow.js"));
  expect(() => proxyStubs({})).toThrow("give workflowsPath the built JavaScript");
});

test("the build refuses what cannot cross, and Temporal's own proxy promises no Date", () => {
  const { errors } = compile(`
    import { proxyActivities } from "@temporalio/workflow";
    import type { FunctionSchema, TextStream, ToolCall } from "declaim";
    import { activities } from "declaim/temporal";
    import { proxyStubs } from "declaim/temporal/workflow";
    /** @prompt {text} */
    declare function generic<T>(text: string, fields: FunctionSchema<T>): Promise<T>;
    /** @prompt Write */
    declare function write(): TextStream;
    /** @prompt Act */
    declare function act(): Promise<string | ToolCall[]>;
    interface Tree { at: Date; name: string; children: Tree[] }
    /** @prompt {text} */
    declare function read(text: string): Promise<Tree>;
    activities({ generic, write, act, callback: (done: () => void) => done() });
    proxyStubs<{ read: typeof read }>();
    const stubs = activities({ read });
    (await proxyStubs<typeof stubs>().read("")).children[0].at.getTime();
    const [plain] = (await proxyActivities<typeof stubs>({}).read("")).children;
    plain.name.length + plain.at.getTime();`);
  expect(errors.map(({ name, message }) => `${name}: ${message}`).sort()).toEqual(
    [
      /^TS18046: 'plain.at' is of type 'unknown'/,
      /^bad-activity: The activity act returns a stream or tool calls/,
      /^bad-activity: The activity generic is generic/,
      /^bad-activity: The activity write returns a stream/,
      /^bad-activity: proxyStubs needs the type of what activities gives/,
      /^no-json-form: .* at callback\[0\]/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});
