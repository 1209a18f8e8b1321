import { beforeAll, describe, expect, test } from "vitest";
import { declaim, load } from "../support/compile.js";
import { calls, failure, MONEY, PDF, PNG, serve } from "./support.js";

const main = `
import type { Attachment, Message } from "declaim";
import { Money } from "./money.js";
export { Money };
interface Bill { total: Money; note?: string }
const example: Bill = { total: new Money(350) };
/**
 * @system You read bills in {language}.
 * @user Tea, three fifty.
 * @assistant {example}
 * @history {earlier}
 * @prompt {text}
 */
export declare function bill(text: string, language: string, earlier?: readonly Message[]): Promise<Bill>;
/**
 * @user Name a colour.
 * @assistant Red, {name}.
 * @prompt Reply as {"a": {"b": 1}} to {name}, with {budget}:
 * {items:bullets}
 */
export declare function text(name: string, budget: Money, items: Money[]): Promise<string>;
/** @prompt Compare {before} with {after:image}, using {manual:pdf}. */
export declare function compare(before: Uint8Array, after: URL | string, manual: Buffer | URL): Promise<string>;
/** @prompt {files} {cover} */
export declare function sort(files: (Uint8Array | Attachment)[], cover?: Uint8Array): Promise<string>;
/** @prompt Summarize {page}. */
export declare function summarize(page: URL): Promise<string>;
`;

// biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
let fixture: any;
beforeAll(async () => {
  fixture = await load({ "main.ts": main, "money.ts": MONEY });
});
const TOTAL = '{"total":{"usd":"1.00"}}';

describe("chat prompts", () => {
  const earlier = [
    { role: "user", content: "And in euros?" },
    { role: "assistant", content: "", toolCalls: [{ id: "c1", name: "rate", arguments: "{}" }] },
    { role: "tool", toolCallId: "c1", name: "rate", content: "0.9" },
  ];

  test("messages keep their order, and history can show a tool call", async () => {
    const server = await serve([TOTAL]);
    const { value, messages } = await declaim.run(server.use(fixture.bill), "Cake, one.", "English", earlier);
    expect(value).toEqual({ total: expect.any(fixture.Money) });
    expect(server.requests[0].messages).toMatchObject([
      { role: "system", content: expect.stringMatching(/^You read bills in English\./) },
      { role: "user", content: "Tea, three fifty." },
      { role: "assistant", content: '{"total":{"usd":"3.50"}}' },
      { role: "user", content: "And in euros?" },
      { role: "assistant", tool_calls: [{ id: "c1", function: { name: "rate" } }] },
      { role: "tool", tool_call_id: "c1", content: "0.9" },
      { role: "user", content: "Cake, one." },
    ]);
    expect(JSON.parse(JSON.stringify(messages))).toEqual(messages);
  });

  test("an example is written as the model's reply would be", async () => {
    const strict = await serve(['{"total":{"usd":"1.00"},"note":null}'], { dialect: "openai" });
    await strict.use(fixture.bill)("x", "English");
    expect(strict.requests[0].messages[2].content).toBe('{"total":{"usd":"3.50"},"note":null}');
    const tool = await serve([calls(["Bill", TOTAL])], { mode: "tool" });
    await tool.use(fixture.bill)("x", "English");
    expect(tool.requests[0].messages.slice(2, 4)).toMatchObject([
      { tool_calls: [{ function: { name: "Bill", arguments: '{"total":{"usd":"3.50"}}' } }] },
      { role: "tool" },
    ]);
  });

  test("history is taken as it is when the stub is called", async () => {
    const server = await serve([TOTAL]);
    const history = [{ role: "user", content: "Before." }];
    const pending = server.use(fixture.bill)("x", "English", history);
    history.push({ role: "user", content: "After." });
    await pending;
    expect(JSON.stringify(server.requests[0].messages)).not.toContain("After.");
  });

  test("null is no history", () => {
    const { render } = declaim.inspect(fixture.bill);
    expect(render("x", "English", null)).toEqual(render("x", "English", []));
  });

  test("history that is no list of messages is refused before any request", async () => {
    const server = await serve([]);
    const error = await failure(server.use(fixture.bill)("x", "English", [{ role: "robot", content: "x" }]));
    expect([error.name, error.issues[0].path, server.requests]).toEqual(["SerializeError", "$.earlier[0]", []]);
  });

  test("JSON in a prompt and braces in an argument arrive verbatim, and custom types serialized", () => {
    const money = new fixture.Money(5);
    expect(declaim.inspect(fixture.text).render("{budget} $&", money, [money])).toEqual([
      { role: "user", content: "Name a colour." },
      { role: "assistant", content: "Red, {budget} $&." },
      { role: "user", content: 'Reply as {"a": {"b": 1}} to {budget} $&, with {"usd":"0.05"}:\n- {"usd":"0.05"}' },
    ]);
  });
});

describe("attachments", () => {
  const base64 = (bytes: Uint8Array) => Buffer.from(bytes).toString("base64");
  const content = (stub: string, ...args: unknown[]) => declaim.inspect(fixture[stub]).render(...args)[0]?.content;
  const png = { type: "image", mediaType: "image/png", data: base64(PNG) };

  test("stand where their placeholders do", async () => {
    const server = await serve(["Same."]);
    await server.use(fixture.compare)(PNG, new URL("https://example.com/b"), PDF);
    expect(server.requests[0].messages[0].content).toEqual([
      { type: "text", text: "Compare " },
      { type: "image_url", image_url: { url: `data:image/png;base64,${base64(PNG)}` } },
      { type: "text", text: " with " },
      { type: "image_url", image_url: { url: "https://example.com/b" } },
      { type: "text", text: ", using " },
      { type: "file", file: { filename: "document.pdf", file_data: `data:application/pdf;base64,${base64(PDF)}` } },
      { type: "text", text: "." },
    ]);
  });

  test("a list gives each, an absent one nothing, and no text part is blank", () => {
    const url = "https://example.com/a";
    expect(content("sort", [PNG, declaim.pdf(url), declaim.image(`data:image/png;base64,${png.data}`)])).toEqual([
      png,
      { type: "pdf", url },
      png,
    ]);
  });

  test.each([
    ["image/jpeg", "\xff\xd8\xff\xe0"],
    ["image/gif", "GIF89a"],
    ["image/webp", "RIFF\n\0\0\0WEBP"],
    ["application/pdf", "%PDF-2.0"],
  ])("bytes are known as %s", (mediaType, start) => {
    expect(content("sort", [Buffer.from(start, "latin1")])).toMatchObject([{ mediaType }]);
  });

  test("a URL with no formatter is text", () => {
    expect(content("summarize", new URL("https://example.com/a.png"))).toBe("Summarize https://example.com/a.png.");
  });

  test.each([
    ["unknown bytes", [Buffer.from("hello"), "https://example.com/a", PDF], "$.before"],
    ["a file's path", [PNG, "photos/a.png", PDF], "$.after"],
    ["an image for a PDF", [PNG, "https://example.com/a", PNG], "$.manual"],
  ])("%s is refused by name", (_, args, path) => {
    expect(() => content("compare", ...args)).toThrow(path);
  });
});
