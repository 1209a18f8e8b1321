import {
  AbortError,
  ApprovalError,
  BudgetError,
  ContextLengthError,
  DeclaimError,
  LimitError,
  ParseError,
  ProviderError,
  RefusalError,
  SetupError,
  StepLimitError,
  TruncatedError,
} from "../core/errors.js";
import type { StreamResponseInit } from "../core/types.js";
import { PATCHES_START } from "./patches.js";

/** An error's own message may hold a key, an address, a prompt or a path, so a client gets one of these. */
const PUBLIC_MESSAGES: [abstract new (...args: never[]) => DeclaimError, string][] = [
  [ParseError, "The model's reply was not valid."],
  [TruncatedError, "The model's reply was cut off."],
  [RefusalError, "The model declined to answer."],
  [ContextLengthError, "The conversation is too long for the model."],
  [ProviderError, "The request to the model failed."],
  [StepLimitError, "The model took too many steps."],
  [LimitError, "The model's reply was too large."],
  [BudgetError, "The usage limit has been reached."],
  [ApprovalError, "A tool call needs approval."],
  [AbortError, "The call was aborted."],
];

export function publicError(error: unknown): { name: string; message: string } {
  const [, message = "The call failed."] = PUBLIC_MESSAGES.find(([kind]) => error instanceof kind) ?? [];
  return { name: error instanceof DeclaimError ? error.name : "Error", message };
}

/** Writes the pieces of a body, and throws if the stream fails. */
type Write<T> = (values: AsyncIterable<T>) => AsyncIterable<string>;

export function respond<T>(
  stream: AsyncIterable<T>,
  write: Write<T>,
  type: string,
  { format, ...init }: StreamResponseInit = {},
  ownHeaders: Record<string, string> = {},
): Response {
  if (![undefined, "patches", "json"].includes(format))
    throw new SetupError(`The format of a response is "patches" or "json", not "${format}".`);
  const values = stream[Symbol.asyncIterator]();
  const pieces = write({ [Symbol.asyncIterator]: () => values })[Symbol.asyncIterator]();
  const encoder = new TextEncoder();
  let isCancelled = false;
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await pieces.next();
        if (isCancelled) return;
        if (done) controller.close();
        else controller.enqueue(encoder.encode(value));
      },
      async cancel() {
        isCancelled = true;
        await values.return?.();
      },
    },
    // Nothing is read ahead, so a slow client gets the latest partial value.
    { highWaterMark: 0 },
  );
  const headers = new Headers(init.headers);
  const usual = {
    "content-type": `${type}; charset=utf-8`,
    // Compression would hold the pieces back, and a browser must not take a model's text for a page.
    "cache-control": "no-cache, no-transform",
    "x-content-type-options": "nosniff",
    ...ownHeaders,
  };
  for (const [name, value] of Object.entries(usual)) if (!headers.has(name)) headers.set(name, value);
  return new Response(body, { ...init, headers });
}

/** Plain text has no way to tell of an error, so the body itself fails. In any other format, each piece is an item. */
export function textResponse(stream: AsyncIterable<string>, init?: StreamResponseInit): Response {
  return init?.format
    ? itemsResponse(stream, (text) => text, init)
    : respond(stream, (text) => text, "text/plain", init);
}

export function linesResponse<T>(
  stream: AsyncIterable<T>,
  toLines: (values: AsyncIterable<T>) => AsyncIterable<object>,
  init?: StreamResponseInit,
): Response {
  const isPatches = init?.format === "patches";
  async function* write(values: AsyncIterable<T>): AsyncIterable<string> {
    if (isPatches) yield `${JSON.stringify(PATCHES_START)}\n`;
    try {
      for await (const line of toLines(values)) yield `${JSON.stringify(line)}\n`;
    } catch (error) {
      yield `${JSON.stringify({ error: publicError(error) })}\n`;
    }
  }
  return respond(stream, write, "application/x-ndjson", init);
}

/** JSON cannot tell of an error either. A server may log why a body failed, and a client in the same process gets it. */
export function jsonResponse<T>(stream: AsyncIterable<T>, toText: Write<T>, init: StreamResponseInit): Response {
  async function* write(values: AsyncIterable<T>): AsyncIterable<string> {
    try {
      for await (const text of toText(values)) if (text) yield text;
    } catch (error) {
      const { name, message } = publicError(error);
      throw Object.assign(new DeclaimError(message), { name });
    }
  }
  return respond(stream, write, "text/plain", init);
}

/** `toItems` gives JSON data. */
export function itemsResponse<T>(
  stream: AsyncIterable<T>,
  toItems: (values: AsyncIterable<T>) => AsyncIterable<unknown>,
  init?: StreamResponseInit,
): Response {
  async function* toLines(values: AsyncIterable<T>): AsyncIterable<object> {
    for await (const item of toItems(values)) yield { item };
    // Without it, a body that is cut between two lines would look whole.
    yield { end: true };
  }
  async function* toText(values: AsyncIterable<T>): AsyncIterable<string> {
    let count = 0;
    for await (const item of toItems(values)) yield (count++ === 0 ? "[" : ",") + JSON.stringify(item);
    yield count === 0 ? "[]" : "]";
  }
  return init?.format === "json" ? jsonResponse(stream, toText, init) : linesResponse(stream, toLines, init);
}
