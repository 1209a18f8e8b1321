import { beforeAll, expect, test } from "vitest";
import { compile, declaim, load } from "../support/compile.js";
import { calls, failure, MONEY, serve } from "./support.js";

const main = `
import { Chat, type ToolCall, type ToolContext, tool } from "declaim";
import { Money } from "./money.js";
export { Money };
export const refunded: string[] = [];
async function refund(order: string, amount: Money, note = "none") { refunded.push(order); return { left: amount, note }; }
function search({ query }: { query: string }, { context }: ToolContext<string>, ...tags: string[]) { return [query, context, ...tags]; }
type Action = ToolCall<{ refund: typeof refund; search: typeof search }>;

/** @prompt Go.
 * @tools refund, search */
export declare function one(): Promise<Action>;
/** @prompt Go.
 * @tools refund, search */
export declare function many(): Promise<Action[]>;
/** @prompt Go.
 * @tools refund, search */
export declare function orText(): Promise<ToolCall | string>;
/** @prompt Go.
 * @tools refund, search */
export declare function orValue(): Promise<ToolCall | ToolCall[] | { total: Money }>;

export async function narrows(action: Action): Promise<number | string[]> {
  if (action.name === "search") return action.run();
  // @ts-expect-error
  action.args[0] satisfies number;
  return action.args[1].cents + (await action.run()).left.cents;
}
/** @prompt Go. */
export declare function toolless(): Promise<ToolCall>;
export async function oneVariable(): Promise<string> {
  let chat = await new Chat().addUserMessage("Go.").submit();
  chat = await chat.declineCalls([]).runCalls();
  chat = chat.addUserMessage("Again.");
  return (await chat.submit()).value;
}
export const extra = tool(function extra() {});
`;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let fixture: any;
beforeAll(async () => {
  fixture = await load({ "main.ts": main, "money.ts": MONEY });
});

const refund: [string, object] = ["refund", { order: "A1", amount: { usd: "2.00" } }];
const search: [string, object] = ["search", { query: "tea", tags: ["a", "b"] }];

test("a stub that can only give calls, and has no tools, is refused before any request", async () => {
  const server = await serve([]);
  const error = await failure(server.use(fixture.toolless)());
  expect([error.name, server.requests]).toEqual(["SetupError", []]);
});

test("a call is handed over decoded and unrun, and runs once", async () => {
  const server = await serve([calls(refund)]);
  const call = await server.use(fixture.one)();
  expect(server.requests[0]).toMatchObject({ tool_choice: "required", parallel_tool_calls: false });
  expect([call.name, call.args, fixture.refunded]).toEqual(["refund", ["A1", expect.any(fixture.Money)], []]);
  expect(await Promise.all([fixture.narrows(call), fixture.narrows(call)])).toEqual([400, 400]);
  expect(fixture.refunded.splice(0)).toEqual(["A1"]);
});

test("a list holds every call of the turn, with the context of the call that made it", async () => {
  const server = await serve([calls(search, refund)]);
  const [first, second] = await server.use(fixture.many, { context: "Ada" })();
  expect(await declaim.withOptions({ context: "Bob" }, () => first.run())).toEqual(["tea", "Ada", "a", "b"]);
  expect(second.name).toBe("refund");
});

test.each([
  ["text", "Let me think.", "expected a tool call"],
  ["two calls", calls(refund, refund), "expected one tool call"],
  ["bad arguments", calls(["refund", { order: 1.5 }]), "$.amount"],
  ["an unknown tool", calls(["delete"]), 'unknown tool "delete"'],
])("%s goes back to the model where one call is wanted", async (_, bad, feedback) => {
  const server = await serve([bad, calls(refund)]);
  expect((await server.use(fixture.one)()).name).toBe("refund");
  expect(server.requests[1].messages.at(-1).content).toContain(feedback);
  expect(fixture.refunded).toEqual([]);
});

test("calls that stay invalid end in a ParseError", async () => {
  const server = await serve(Array(3).fill(calls(search, ["refund", {}])));
  const error = await failure(server.use(fixture.many)());
  expect([error.name, error.attempts.length]).toEqual(["ParseError", 3]);
});

test("a union gives whichever the model chose", async () => {
  const server = await serve([
    "Hello.",
    calls(refund),
    '{"total":{"usd":"1.00"}}',
    calls(refund),
    calls(refund, search),
  ]);
  const [orText, orValue] = [server.use(fixture.orText), server.use(fixture.orValue)];
  expect(await orText()).toBe("Hello.");
  expect((await orText()).name).toBe("refund");
  expect((await orValue()).total.cents).toBe(100);
  expect((await orValue()).name).toBe("refund");
  expect(await orValue()).toHaveLength(2);
  expect(server.requests[0].tool_choice).toBeUndefined();
});

test("an option cannot add a tool that the ToolCall type lacks", async () => {
  const server = await serve([calls(["extra"])]);
  await expect(server.use(fixture.one, { tools: [fixture.extra] })()).rejects.toThrow("ToolCall type of one lacks");
  expect((await server.use(fixture.orText, { tools: [fixture.extra] })()).name).toBe("extra");
});

test("the build refuses tools, checks and ToolCall types that cannot work", () => {
  const stubs: [tags: string, returns: string, name: string, message: string][] = [
    ["@tools a", "ToolCall<{ b: typeof b }>", "tool-call-mismatch", "Write ToolCall<{ a: typeof a }>"],
    ["@tools a, b", "ToolCall<{ a: typeof a }>[]", "tool-call-mismatch", 'lacks the tool "b"'],
    ["@tools a", "ToolCall<{ a: typeof b }>", "tool-call-mismatch", "other arguments"],
    ["@tools sum", "ToolCall<{ sum: (...n: string[]) => number }>", "tool-call-mismatch", "other arguments"],
    ["@tools a", "ToolCall<{ a: (x: string) => number }>", "tool-call-mismatch", "another result"],
    ["@tools ready", "ToolCall<{ ready: typeof a }>", "tool-call-mismatch", "Name its function"],
    ["@tools missing", "string", "unknown-placeholder", "not a value in this module"],
    ["@tools a, a", "string", "bad-tool", "Two tools"],
    ["@tools limit", "string", "bad-tool", "not a function"],
    ["@tools generic", "string", "bad-tool", "is generic"],
    ["@tools overloaded", "string", "bad-tool", "is overloaded"],
    ["@tools tagged", "string", "bad-tool", "@minimum in the function's own comment"],
    ["@tools inParam", "string", "bad-tool", "@maximum in the function's own comment"],
    ["@tools trailing", "string", "bad-constraint", "@minimum, near trailing.n"],
    ["@tools a", "/** @minimum 0 */ number", "bad-constraint", "@minimum is on no declaration"],
    ["@tools callback", "string", "no-json-form", "callback"],
    ["@tools streamed", "string", "bad-tool", "stream"],
    ["@tools hands", "string", "bad-tool", "tool calls"],
    ["@check b", "string", "bad-check", "does not fit"],
  ];
  const head = `import { type ToolCall, tool } from "declaim";
    const a = (x: string) => x, b = (x: number) => x, sum = (...n: number[]) => n.length, limit = 3, ready = tool(a);
    const generic = <T,>(x: T) => x, callback = (then: () => void) => then();
    function overloaded(x: string): string; function overloaded(x: number): number; function overloaded(x: unknown) { return x; }
    /** @minimum 0 */ function tagged(n: number) { return n; }
    /** @param n How many. @maximum 9 */ function inParam(n: number) { return n; }
    function trailing(n: number /** @minimum 0 */, other: number) { return n + other; }
    /** @prompt Go. */ declare function streamed(): AsyncIterable<number>;
    /** @prompt Go.\n @tools a */ declare function hands(): Promise<ToolCall>;`;
  const source = stubs.map(
    ([tags, type], at) => `/** @prompt Go.\n${tags} */ declare function f${at}(): Promise<${type}>;`,
  );
  const { errors } = compile([head, ...source].join("\n"));
  const first = head.split("\n").length + 2;
  expect(errors.map(({ line, name, message }) => [(line - first) / 2, name, message])).toEqual(
    stubs.map(([, , name, message], at) => [at, name, expect.stringContaining(message)]),
  );
});
