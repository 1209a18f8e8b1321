import { createRequire } from "node:module";
import { load } from "../support/compile.js";
import { testing } from "../testing/fixture.js";

export const entry = (name: string) => createRequire(import.meta.url)(`../../dist/src/entries/${name}.js`);

const stub = (name: string, type: string) => `/** @prompt {text} */
  export declare function ${name}(text: string): Promise<${type}>;`;

export const app = await load(`
  import { configure, type FunctionSchema, type Passage, type TextStream, type tags, tool } from "declaim";
  import { assess, cascade } from "declaim/confidence";
  import { activities } from "declaim/temporal";

  interface Bill { shop: string; note?: string; lines: { name: string; price: number }[] }
  ${stub("bill", "Bill")}
  ${stub("names", "string[]")}
  ${stub("count", "number")}
  ${stub("say", "string")}
  /**
   * Finds the day.
   * @prompt {text}
   */
  export declare function due(text: string): Promise<{ at: Date }>;
  ${stub("people", '{ who: Passage<"text"> }')}
  ${stub("numbers", "{ list: number[]; set: Set<number> }")}
  ${stub(
    "shapes",
    `{
      firstName: string; pair: [string, number, ...boolean[]]; byKey: Record<string, number>; map: Map<string, number>;
      maybe?: { value: number } | null; currency?: string & tags.Default<"EUR">;
      paper: { kind: "lease"; rent: number } | { kind: "bill"; total: number };
    }`,
  )}
  /** @prompt {text} */
  export declare function generic<T>(text: string, schema: FunctionSchema<T>): Promise<T>;
  /** @prompt {text} */
  export declare function story(text: string): TextStream;

  export const paid: number[] = [];
  function pay(amount: number): void { paid.push(amount); }
  /**
   * @prompt {text}
   * @tools pay
   */
  export declare function settle(text: string): Promise<number>;

  const sureDue = assess(due);
  /**
   * @prompt Help.
   * @tools sureDue
   */
  export declare function help(): Promise<string>;
  /** @prompt Is this polite? {text} */
  declare function isPolite(text: string): Promise<boolean>;
  const cheapPolite = cascade(assess(isPolite), isPolite);
  /**
   * @prompt Greet.
   * @check cheapPolite
   */
  export declare function greet(): Promise<string>;
  const cheapDue = cascade(sureDue, due);
  export const guardedPay = tool(pay, { needsApproval: true });
  const paying = configure(count, { tools: [guardedPay] });
  const cheapPay = cascade(assess(count), paying);
  const surePay = assess(paying);
  export const payers = [tool(cheapPay), tool(surePay)];
  export const cheapServed = tool(cheapDue);
  export const served = tool(sureDue);
  export const all = activities({ sureDue, cheapDue });`);

/** One token for each character, which is certain. `«text»` is one token, with a probability of a half. */
export function tokensOf(marked: string): [string, number][] {
  return (marked.match(/«.*?»|./gsu) ?? []).map((piece) => (piece[0] === "«" ? [piece.slice(1, -1), 0.5] : [piece, 1]));
}

export const doubting = (marked: string) =>
  testing.reply({ tokens: tokensOf(marked), usage: { inputTokens: 1, outputTokens: 1 } });

/** A model with no probabilities, which gives each sample its answer. */
export const sampling = (...answers: unknown[]) =>
  testing.responder(({ sample = 0 }) => {
    const answer = answers[sample];
    if (answer instanceof Error) return answer;
    const text = typeof answer === "string" ? answer : JSON.stringify(answer);
    return testing.reply({ text, usage: { inputTokens: 1, outputTokens: 1 } });
  });

/** The paths below the root that are not certain. */
export const doubts = ({ fields }: { fields: Record<string, number> }) =>
  Object.fromEntries(
    Object.entries(fields)
      .filter(([path, value]) => path !== "$" && value !== 1)
      .map(([path, value]) => [path, Number(value.toFixed(6))]),
  );
