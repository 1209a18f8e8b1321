// A wrapper of stubs, used wherever a stub can be. Bulk jobs, evals, Temporal and the commands try it in their own tests.
import { expect, test, vi } from "vitest";
import { drain } from "../stream/support.js";
import { declaim, load } from "../support/compile.js";
import { MAJORITY } from "../support/majority.js";
import { testing } from "../testing/fixture.js";

const { configure, run, withOptions } = declaim;
const { reply, responder, scripted, toolCall } = testing;

const app = await load({
  "majority.ts": MAJORITY,
  "main.ts": `
    import type { TextStream } from "declaim";
    import { majority } from "./majority.js";
    export { majority };
    /**
     * Counts the words.
     * @prompt Count {text}
     */
    export declare function count(text: string): Promise<number>;
    /** @prompt Is {answer} polite? */
    declare function isPolite(answer: string): Promise<boolean>;
    export const surely = majority(count);
    const surelyPolite = majority(isPolite);
    /**
     * @prompt Help.
     * @tools surely
     */
    export declare function help(): Promise<string>;
    /**
     * @prompt Greet.
     * @check surelyPolite
     */
    export declare function greet(): Promise<string>;
    /** @prompt A story. */
    export declare function story(): TextStream;`,
});

const usage = { inputTokens: 10, outputTokens: 1 };
const says = (...values: unknown[]) => values.map((value) => reply({ text: JSON.stringify({ value }), usage }));

test("is called like a stub, and run gives the sum of its parts' usage", async () => {
  expect(await withOptions({ model: scripted(1, 2, 2) }, () => app.surely("a b"))).toBe(2);
  const result = await run(configure(app.surely, { model: scripted(...says(2, 1, 2)) }), "a b");
  expect(result).toMatchObject({ value: 2, votes: 2, usage: { inputTokens: 30 }, provider: scripted().provider });
});

test("wraps a wrapper, and configure reaches every part", async () => {
  const [inner, outer] = [scripted(), responder(() => says(2)[0])];
  const onResponse = vi.fn();
  const nested = app.majority(app.majority(configure(app.count, { model: inner, temperature: 1 })));
  const { usage } = await run(configure(nested, { model: outer, onResponse }), "a b");
  expect([usage.inputTokens, onResponse.mock.calls.length]).toEqual([90, 9]);
  expect(outer.requests.map(({ temperature }) => temperature)).toEqual(Array(9).fill(1));
});

test("works in map, as a tool and as a check", async () => {
  const mapped = await declaim.map(configure(app.surely, { model: scripted(1, 2, 2) }), ["a b"]);
  expect(mapped).toMatchObject([{ ok: true, value: 2 }]);

  const model = scripted(toolCall("surely", { text: "a b" }), ...says(1, 2, 2), "Two.");
  expect(await run(configure(app.help, { model }))).toMatchObject({ value: "Two.", usage: { inputTokens: 30 } });
  expect(model.requests.at(-1).messages.at(-1).content).toBe("2");

  const checked = scripted<unknown>("Go away.", true, false, false, "Hello.", false, true, true);
  expect(await configure(app.greet, { model: checked })()).toBe("Hello.");
});

test("a part's failure ends the call, aborts the other parts, and has the usage so far", async () => {
  const model = scripted(
    says(1)[0],
    () => new Promise(setImmediate).then(() => new declaim.ProviderError("Down.", { provider: "test" })),
    ({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject)),
  );
  const error = await configure(app.surely, { model })("a").catch((error) => error);
  expect([error.name, error.usage.inputTokens, model.requests[2].signal.aborted]).toEqual(["ProviderError", 10, true]);
});

test("a signal cancels it", async () => {
  const model = scripted();
  await expect(configure(app.surely, { model, signal: AbortSignal.abort() })("a")).rejects.toThrow(declaim.AbortError);
  expect(model.requests).toEqual([]);
});

test("has its first part's contracts", () => {
  const { name, output, render } = declaim.inspect(app.surely);
  expect([name, output.parse('{"value":2}'), render("a")]).toEqual([
    "count",
    2,
    [{ role: "user", content: "Count a" }],
  ]);
});

test("says what cannot work", async () => {
  for (const stream of [declaim.stream(app.surely, "a"), declaim.events(app.surely, "a")])
    expect((await drain(stream)).error).toMatchObject({
      name: "SetupError",
      message: expect.stringMatching(/composed/),
    });
  expect(() => app.majority(app.story)()).toThrow("story does not");
});
