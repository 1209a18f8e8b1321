// A program written against release 2d97967. The JSON files are what that release recorded, saved and returned.
// None of them is ever made again.
import { Chat, configure, fallback, type Model, type OneOf, run, schemaOf, stream, type TextStream, type ToolContext, tool, withOptions } from "declaim";
import { anthropic } from "declaim/anthropic";
import { compatible, deepseek, gemini, llamacpp, mistral, ollama, openai, openrouter, vllm, xai } from "declaim/openai";

const key = { apiKey: "dummy", baseURL: "http://127.0.0.1:9/v1" };

export const models: Record<string, () => Model> = {
  native: () => compatible("model", { ...key, mode: "native" }),
  tool: () => compatible("model", { ...key, mode: "tool" }),
  prompt: () => compatible("model", { ...key, mode: "prompt" }),
  openai: () => openai("gpt-5", key),
  claude: () => anthropic("claude-sonnet-4-6", key),
  oldClaude: () => anthropic("claude-3-5-haiku-latest", key),
  deepseek: () => deepseek("deepseek-chat", key),
  gemini: () => gemini("gemini-2.5-flash", key),
  llamacpp: () => llamacpp("model", key),
  mistral: () => mistral("mistral-large-latest", key),
  ollama: () => ollama("llama3.2", key),
  openrouter: () => openrouter("openai/gpt-5", key),
  vllm: () => vllm("model", key),
  xai: () => xai("grok-4", key),
  fallback: () => fallback(openai("gpt-5", key), ollama("llama3.2", key)),
};

interface Order {
  /** What was bought. */
  item: string;
  /** @minimum 1 */
  count: number;
  at: Date;
  prices: Record<string, number>;
  note?: string;
}

const sample: Order = { item: "ink", count: 1, at: new Date(0), prices: { ink: 2 } };

/** Looks up a price. */
function price(item: string, { context }: ToolContext<number>): number {
  return item.length * context;
}

function isSmall({ count }: Order): void {
  if (count > 9) throw new Error("Order fewer than ten.");
}

/**
 * @system Read orders.
 * @system Be exact.
 * @user One ink
 * @assistant {sample}
 * @prompt {text}
 * @check isSmall
 * @temperature 0
 */
export declare function order(text: string): Promise<Order>;

/**
 * @prompt Price {item}.
 * @tools price
 */
export declare function total(item: string): Promise<{ total: number }>;

/** @prompt Sort {text} into one of {labels:bullets} */
export declare function label(text: string, labels: string[]): Promise<string & OneOf<"labels">>;

/** @prompt Greet {name}. */
export declare function greet(name: string): TextStream;

/** @prompt Count to {n}. */
export declare function count(n: number): AsyncIterable<number>;

export const totalSchema = schemaOf<{ total: number }>();
export const chatOptions = { tools: [tool(price)], context: 2 };

async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function main(model: Model | undefined) {
  return withOptions({ model }, async () => {
    const pending = await new Chat(chatOptions).addSystemMessage("Sell.").addUserMessage("Price milk.").submit(totalSchema);
    const answered = await (await pending.runCalls()).complete(totalSchema);
    return {
      retried: await run(order, "Two teas, at the third attempt"),
      partial: await stream(order, "Two teas").result,
      total: await configure(total, { context: 2 })("tea"),
      label: await label("a cat", ["animal", "plant"]),
      text: await greet("Ada").text(),
      items: await collect(count(3)),
      chats: { pending, answered },
    };
  });
}
