// Sees the requests that models make. Only their address and body are ever passed on.
import { AsyncLocalStorage } from "node:async_hooks";
import { isObject, type Json } from "../../../src/entries/internal.js";
import type { Secrets } from "../../runner/secrets.js";
import type { SentRequest } from "../protocol.js";

type Address = string | URL | Request;

const listeners = new AsyncLocalStorage<(request: SentRequest) => void>();

export function whileFetching<T>(onRequest: (request: SentRequest) => void, work: () => T): T {
  return listeners.run(onRequest, work);
}

export function watchFetch(secrets: Secrets): void {
  const real = fetch;
  globalThis.fetch = async (address, init) => {
    secrets.learn(new Headers(init?.headers ?? (address instanceof Request ? address.headers : undefined)));
    const listener = listeners.getStore();
    const request = listener && describeRequest(address, init);
    if (request) listener(request);
    return real(address, init);
  };
}

/** Absent unless it holds a conversation: a model may also fetch a token. */
function describeRequest(address: Address, init: RequestInit | undefined): SentRequest | undefined {
  if (typeof init?.body !== "string") return undefined;
  let body: Json;
  try {
    body = shownBody(init.body);
  } catch {
    return undefined;
  }
  if (!isObject(body) || !(body.messages ?? body.input ?? body.contents)) return undefined;
  // A query, or a user name, may be a key.
  const { origin, pathname } = new URL(address instanceof Request ? address.url : address);
  return { url: origin + pathname, body };
}

export function shownBody(text: string): Json {
  return JSON.parse(text, (_, value) => (typeof value === "string" ? shortenFile(value) : value));
}

const LONG_FILE = 4096;

function shortenFile(text: string): string {
  const isFile = text.length > LONG_FILE && /^(data:[^,]*,)?[A-Za-z\d+/]+$/.test(text.slice(0, LONG_FILE));
  return isFile ? `${text.slice(0, 64)}… (${text.length} characters)` : text;
}
