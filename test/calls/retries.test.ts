import { beforeAll, describe, expect, test } from "vitest";
import { declaim, load } from "../support/compile.js";
import { calls, failure, serve } from "./support.js";

const main = `
interface Person { name: string; age: number }
/** @prompt Who? */
export declare function person(): Promise<Person>;
/** @prompt Say it. */
export declare function say(): Promise<string>;

async function isQuoted(quote: string, source: string) {
  if (!source.includes(quote)) throw new Error("Quote the source word for word.");
}
/** @prompt Quote {source}.
 * @check isQuoted
 * @retries 1 */
export declare function quote(source: string): Promise<string>;

const isAdult = ({ age }: Person) => age >= 18;
/** @prompt An adult.
 * @check isAdult */
export declare function adult(): Promise<Person>;

/** @prompt Is {text} polite? */
declare function isPolite(text: string): Promise<boolean>;
/** @prompt Reply.
 * @check isPolite */
export declare function polite(): Promise<string>;
`;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let fixture: any;
beforeAll(async () => {
  fixture = await load(main);
});
const [BROKEN, WRONG, RIGHT] = ['{"name": "Ada", "age": }', '{"name":"Ada","age":"old"}', '{"name":"Ada","age":36}'];

describe.each(["native", "tool", "prompt"] as const)("in %s mode", (mode) => {
  const reply = (text: string) => (mode === "tool" ? calls(["Person", text]) : { content: text });

  test("broken JSON and a wrong type are both fed back, and the conversation only grows", async () => {
    const server = await serve([BROKEN, WRONG, RIGHT].map(reply), { mode });
    const { value, usage } = await declaim.run(server.use(fixture.person));
    expect([value, usage]).toEqual([JSON.parse(RIGHT), { inputTokens: 30, outputTokens: 15 }]);
    const [first, second, third] = server.requests.map(({ messages }) => messages);
    expect(second.at(-1).content).toContain("valid JSON");
    expect(third.at(-1).content).toContain('$.age: expected number, received "old"');
    expect([second.slice(0, -2), third.slice(0, -2)]).toEqual([first, second]);
  });

  test("a stub with no tools refuses a call of one, and goes on", async () => {
    const server = await serve([calls(["search", "{}"]), reply(RIGHT)], { mode });
    expect(await server.use(fixture.person)()).toEqual(JSON.parse(RIGHT));
    expect(server.results()).toEqual([expect.stringMatching(/not run.*no tool call.*"search"/s)]);
  });

  test("the final error keeps every attempt", async () => {
    const server = await serve([BROKEN, WRONG, "{}", RIGHT].map(reply), { mode });
    const error = await failure(server.use(fixture.person)());
    expect(error).toBeInstanceOf(declaim.ParseError);
    expect(error.attempts.map(({ text }: { text: string }) => text)).toEqual([BROKEN, WRONG, "{}"]);
    expect(error.attempts[1].issues).toMatchObject([{ path: "$.age" }]);
    expect(error.text).toBe("{}");
  });

  test.each(["length", null])("a reply that ends on %s is truncated, even if it parses", async (finish) => {
    const server = await serve([reply(WRONG), { ...reply(RIGHT), finish }, reply(RIGHT)], { mode });
    const error = await failure(server.use(fixture.person)());
    expect(error).toBeInstanceOf(declaim.TruncatedError);
    expect([error.text, error.attempts.length, server.requests.length]).toEqual([RIGHT, 1, 2]);
  });
});

test("retries: 0 asks once", async () => {
  const server = await serve([WRONG, RIGHT]);
  expect((await failure(server.use(fixture.person, { retries: 0 })())).attempts).toHaveLength(1);
});

test.each([{ refusal: "I can't help." }, { content: RIGHT, finish: "content_filter" }])(
  "the refusal %j is not retried",
  async (refusal) => {
    const server = await serve([refusal, RIGHT]);
    expect(await failure(server.use(fixture.person)())).toBeInstanceOf(declaim.RefusalError);
    expect(server.requests).toHaveLength(1);
  },
);

test("text that was cut off is not returned", async () => {
  const server = await serve([{ content: "Once upon", finish: "length" }]);
  expect(await failure(server.use(fixture.say)())).toMatchObject({ name: "TruncatedError", text: "Once upon" });
});

test("two different calls of the return tool are not chosen between", async () => {
  const two = calls(["Person", RIGHT], ["Person", { name: "Bob", age: 1 }]);
  const server = await serve([two, calls(["Person", RIGHT], ["Person", RIGHT])], { mode: "tool" });
  expect(await server.use(fixture.person)()).toEqual(JSON.parse(RIGHT));
  expect(server.results()).toEqual(Array(2).fill(expect.stringContaining("different answers")));
});

describe("@check", () => {
  test("gets the arguments, and what it throws is fed back", async () => {
    const server = await serve(["to sleep", "to be", "a", "b"]);
    const quote = server.use(fixture.quote);
    expect(await quote("to be or not")).toBe("to be");
    expect(server.requests[1].messages.at(-1).content).toContain("Quote the source word for word.");
    expect((await failure(quote("xyz"))).attempts).toHaveLength(2);
  });

  test("fails by returning false, and sees only valid values", async () => {
    const server = await serve([WRONG, '{"name":"Kid","age":9}', RIGHT]);
    expect((await server.use(fixture.adult)()).age).toBe(36);
  });

  test("can be a stub", async () => {
    const server = await serve(["Go away.", '{"value":false}', "Hello.", '{"value":true}']);
    expect(await declaim.withOptions({ model: server.model }, fixture.polite)).toBe("Hello.");
  });

  test("does not blame the reply when its own model fails", async () => {
    const server = await serve(["Hello."]);
    const error = await failure(declaim.withOptions({ model: server.model }, fixture.polite));
    expect([error.name, server.requests.length]).toEqual(["ProviderError", 2]);
  });
});
