// What the loopback tests of ollama() assume, tried on a real server.
import { beforeAll, describe, expect, inject, test } from "vitest";
import { object } from "../providers/local/grammar-cases.js";
import { declaim, load, providers } from "../support/compile.js";
import { ask } from "./ask.js";

const { ollamaURL: baseURL } = inject("live");

const SOURCE = `
/**
 * @prompt {invoice}
 *
 * What is the total of this invoice?
 */
export declare function readInvoice(invoice: string): Promise<{ total: number }>;

export const asked: string[] = [];

/** The weather in a city. */
export function weather(city: string): string {
  asked.push(city);
  return "It is snowing in " + city + ".";
}

/**
 * @user What is the weather in Rome?
 * @assistant <tool_call>{"name": "weather", "arguments": {"city":"Rome"}}</tool_call>
 * @user It is sunny in Rome.
 * @assistant It is sunny in Rome.
 * @prompt What is the weather in {city}?
 * @tools weather
 */
export declare function forecast(city: string): Promise<string>;
`;

const TOTAL = "INVOICE\nTotal due: 4711 euros\n";
const LONG_INVOICE = TOTAL + "Goods are delivered to the address of the customer, and are paid in full.\n".repeat(36);
const COUNT = "Count from 1 to 1000, with commas between the numbers.";

describe.runIf(baseURL)("Ollama", () => {
  const ollama = (options = {}) => providers.ollama("live", { baseURL, ...options });
  const on = (stub, model = ollama(), more = {}) =>
    declaim.configure(stub, { model, temperature: 0, maxTokens: 40, ...more });
  let app: Awaited<ReturnType<typeof load>>;
  beforeAll(async () => {
    app = await load(SOURCE);
  });

  test("gives a value and its usage, also at an address that ends in /v1", async () => {
    const { value, usage } = await declaim.run(on(app.readInvoice, ollama({ baseURL: `${baseURL}/v1` })), TOTAL);
    expect(value).toEqual({ total: 4711 });
    expect(Math.min(usage.inputTokens, usage.outputTokens)).toBeGreaterThan(3);
  });

  test("streams text", async () => {
    const deltas = [];
    const request = ask("What is the capital of France?", { temperature: 0, maxTokens: 20 });
    const { message } = await ollama().generate(request, ({ text }) => deltas.push(text));
    expect(message.content).toContain("Paris");
    expect(deltas.length).toBeGreaterThan(1);
    expect(deltas.join("")).toBe(message.content);
  });

  test.each(["whole", "streamed"])("calls a tool, and reads its result: %s", async (how) => {
    const plain = ollama();
    const model = how === "whole" ? plain : { ...plain, generate: (request) => plain.generate(request, () => {}) };
    expect(await on(app.forecast, model)("Paris")).toContain("snowing");
    expect(app.asked.splice(0)).toEqual(["Paris"]);
  });

  test("takes a level of reasoning for a model that doesn't think", async () => {
    expect(await on(app.readInvoice, ollama(), { reasoning: "low" })(TOTAL)).toEqual({ total: 4711 });
  });

  test("answers the next request after an abort", async () => {
    const controller = new AbortController();
    const aborted = ollama().generate(ask(COUNT, { signal: controller.signal }), () => controller.abort());
    await expect(aborted).rejects.toThrow(declaim.AbortError);
    expect(await on(app.readInvoice)(TOTAL)).toEqual({ total: 4711 });
  });

  test("refuses an invoice that is longer than the context, and reads it in a larger one", async () => {
    await expect(on(app.readInvoice)(LONG_INVOICE)).rejects.toThrow(declaim.ContextLengthError);
    await expect(ollama().generate(ask(LONG_INVOICE), () => {})).rejects.toThrow(declaim.ContextLengthError);
    expect(await on(app.readInvoice, ollama({ contextSize: 1024 }))(LONG_INVOICE)).toEqual({ total: 4711 });
  });

  test("refuses a conversation whose earlier messages don't fit", async () => {
    const messages = [LONG_INVOICE, "I have read it.", "What is the total?"].map((content, at) => ({
      role: at === 1 ? "assistant" : "user",
      content,
    }));
    await expect(ollama().generate(ask("", { messages, maxTokens: 5 }))).rejects.toThrow(declaim.ContextLengthError);
  });

  test.each(["compatible", "openai"])(
    "%s() at /v1 takes a short prompt, and refuses one that was cut",
    async (name) => {
      const model = providers[name]("live", { baseURL: `${baseURL}/v1` });
      expect(await on(app.readInvoice, model)(TOTAL)).toEqual({ total: 4711 });
      await expect(on(app.readInvoice, model)(LONG_INVOICE)).rejects.toThrow("Use ollama()");
    },
  );

  test("ends a reply at maxTokens", async () => {
    const reply = await ollama().generate(ask(COUNT, { temperature: 0, maxTokens: 4 }));
    expect(reply).toMatchObject({ stop: "truncated", stopDetail: "length", usage: { outputTokens: 4 } });
  });

  test("ends a reply that fills the context, and doesn't drop the prompt to go on", async () => {
    const parameters = object({ numbers: { type: "array", items: { type: "number" }, minItems: 500 } });
    const request = ask(`${"word ".repeat(200)}${COUNT}`, { format: { name: "all", parameters }, maxTokens: 150 });
    const { stop, stopDetail, usage } = await ollama({ contextSize: 256 }).generate(request);
    expect([stop, stopDetail]).toEqual(["truncated", "contextSize"]);
    expect(usage.inputTokens + usage.outputTokens).toBeLessThanOrEqual(257);
  });
});
