// The source of format-1.js, its build by release 7b573f6. That file must run unchanged while `CODE_FORMAT` is 1.
import { type FunctionSchema, type Message, type OneOf, type Quote, registerType, schemaOf, type TextStream, type ToolCall, type ToolContext, type tags, tool } from "declaim";

export class Money {
  #cents: number;
  constructor(cents: number) { this.#cents = cents; }
  get cents() { return this.#cents; }
}
export const money = registerType<Money, { cents: number }>({
  name: "money",
  parse: ({ cents }) => new Money(cents),
  serialize: ({ cents }) => ({ cents }),
});
export class Point {
  label?: string;
  constructor(readonly x: number) {}
}

interface Everything {
  text: string & tags.Format<"email">;
  count: number & tags.Type<"uint8">;
  flag: boolean;
  level: "low" | "high";
  size: `${number}px`;
  big: bigint;
  at: Date;
  link: URL;
  bytes: Uint8Array;
  any: unknown;
  pair: [string, number?];
  set: Set<number>;
  map: Map<string, Money>;
  record: Record<string, number>;
  open: { known: string; [key: string]: string };
  mixed: ({ kind: "a" } | { kind: "b"; n: number } | number | undefined)[];
  point: Point | Money;
  constructor: string;
  /** @default 3 */
  limit?: number;
  note?: string | null;
  next?: Everything;
}
export const everything = schemaOf<Everything>();

/** Prices a thing. */
function price({ item }: { item: string }, { context }: ToolContext<number>): Money {
  return new Money(item.length * context);
}
function isCheap(quote: { total: Money }): void {
  if (quote.total.cents > 99) throw new Error("Too dear.");
}
const example = { total: new Money(1), shop: "a" };

/**
 * @system Be brief.
 * @user One
 * @assistant {example}
 * @history {earlier}
 * @prompt {shops:bullets} {shops:numbered} {shops:json} {example.shop} {photo:image}
 * @tools price
 * @check isCheap
 * @retries 1
 */
export declare function quote(shops: string[], earlier: Message[], photo: string): Promise<{ total: Money; shop: string & OneOf<"shops"> }>;

/**
 * @prompt Go.
 * @tools price
 * @model ollama:llama3.2
 */
export declare function choose(): Promise<ToolCall<{ price: typeof price }>>;

/** @prompt Go. */
export declare function words(): TextStream;

/** @prompt Go. */
export declare function prices(): AsyncIterable<Money>;

/**
 * @prompt Go.
 * @tools price
 */
export declare function parts(): AsyncIterable<TextStream | ToolCall>;

export const priceTool = tool(price);
export const numbers = schemaOf<number[]>();

/** @prompt {#if hints}{#each hints as hint}{hint}. {/each}{/if}{text} */
export declare function find<T>(text: string, hints: string[], more: FunctionSchema<T>): Promise<{ said: string & Quote<"text">; more?: T }>;
