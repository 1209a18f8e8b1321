import { onTestFinished } from "vitest";
import { type ChatReply, chatServer, type Reply, type RequestBody } from "../support/chat-server.js";
import { declaim, providers } from "../support/compile.js";

type ModelOptions = Parameters<typeof providers.compatible>[1];

/** A loopback server for one test, and a model that asks it. */
export async function serve(replies: Reply[], options: ModelOptions = {}) {
  const server = await chatServer(...replies);
  onTestFinished(server.close);
  const named = (name: string) =>
    providers.compatible(name, { baseURL: server.url, apiKey: "dummy", dialect: "neutral", maxRetries: 0, ...options });
  const model = named("test");
  return {
    ...server,
    model,
    named,
    // biome-ignore lint/suspicious/noExplicitAny: compiled fixtures have no types here
    use: (stub: any, more: object = {}): any => declaim.configure(stub, { model, ...more }),
    /** What the tools gave, as the last request has it. */
    results: (): string[] => resultsIn(server.requests.at(-1)),
  };
}

export function resultsIn(body: RequestBody): string[] {
  return body.messages.filter(({ role }: RequestBody) => role === "tool").map(({ content }: RequestBody) => content);
}

/** A reply that makes these calls. */
export function calls(...list: [name: string, args?: object | string][]): ChatReply {
  const text = (args: object | string) => (typeof args === "string" ? args : JSON.stringify(args));
  return { toolCalls: list.map(([name, args = {}]) => ({ name, arguments: text(args) })) };
}

// biome-ignore lint/suspicious/noExplicitAny: tests read any field of the error
export function failure(promise: Promise<unknown>): Promise<any> {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, but got ${JSON.stringify(value)}.`)),
    (error) => error,
  );
}

export function deferred<T = void>() {
  let resolve!: (value: T) => void;
  const promise = new Promise<T>((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

/** A class with no JSON form of its own, and its registration. */
export const MONEY = `
  import { registerType } from "declaim";
  export class Money {
    #cents: number;
    constructor(cents: number) { this.#cents = cents; }
    get cents() { return this.#cents; }
  }
  export const money = registerType<Money, { usd: string }>({
    name: "money",
    parse: ({ usd }) => {
      if (!/^\\d+\\.\\d\\d$/.test(usd)) throw new Error("write dollars as 0.00");
      return new Money(Number(usd.replace(".", "")));
    },
    serialize: ({ cents }) => ({ usd: (cents / 100).toFixed(2) }),
  });`;

export const PNG = Uint8Array.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 1, 2, 3]);
export const PDF = Buffer.from("%PDF-1.7 tiny");
