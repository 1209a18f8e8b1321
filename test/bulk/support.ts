import { createRequire } from "node:module";
import { join } from "node:path";
import { MONEY } from "../calls/support.js";
import { compile, ROOT } from "../support/compile.js";
import { MAJORITY } from "../support/majority.js";

const require = createRequire(import.meta.url);
export const { bulk }: typeof import("../../src/entries/bulk.js") = require(join(ROOT, "dist/src/entries/bulk.js"));
export const { anthropic } = require(join(ROOT, "dist/src/entries/anthropic.js"));

export async function loadStubs() {
  const { folder, errors, load } = compile({
    "money.ts": MONEY,
    "majority.ts": MAJORITY,
    "main.ts": `
      export { majority } from "./majority.js";
      import { Money } from "./money.js";
      export { Money };
      export const paid: string[] = [];
      function pay(item: string): string { paid.push(item); return "paid"; }
      /** @prompt {text} */
      export declare function read(text: string, _unsent?: Set<number>): Promise<{ text: string; price: Money; at: Date }>;
      function isCheap(text: string, _: string, limit: Money): boolean { return text.length <= limit.cents; }
      /** @prompt {text}
       * @check isCheap */
      export declare function limited(text: string, limit: Money): Promise<string>;
      /** @prompt {text} */
      export declare function echo(text: string): Promise<string>;
      /** @prompt {text}
       * @tools pay */
      export declare function buy(text: string): Promise<{ text: string }>;`,
  });
  if (errors.length > 0) throw new Error(JSON.stringify(errors));
  return { folder, ...(await load()) };
}

export const inputsOf = (...texts: string[]) => texts.map((text) => ({ id: text, args: [text] }));
export const numbered = (count: number) => inputsOf(...Array.from({ length: count }, (_, n) => `n${n}`));
export const answerTo = (text: string) => JSON.stringify({ text, price: { usd: "2.50" }, at: "2026-01-02T00:00:00Z" });

/** A job's results by id, and the error that ended it, if one did. */
export async function outcomeOf(job) {
  // biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
  const outcome: { results: Record<string, any>; error?: any } = { results: {} };
  try {
    for await (const result of job) {
      if (result.id in outcome.results) throw new Error(`${result.id} was given twice.`);
      outcome.results[result.id] = result;
    }
  } catch (error) {
    outcome.error = error;
  }
  return outcome;
}
