import { createParser } from "eventsource-parser";
import { parsed } from "../../codec/decode/json-text.js";
import { LimitError } from "../../core/errors.js";
import { isObject, type JsonObject } from "../../core/json.js";
import type { ModelReply } from "../../core/model.js";
import { refuseCutPrompt } from "../ollama/cut-prompt.js";
import { cutOff, describeErrorBody } from "../shared/failure.js";
import type { ReplyBuilder } from "../shared/reply-builder.js";
import { timerDelay } from "../shared/retry.js";
import { optionsOf, type SdkClient, type SdkResource } from "./connection.js";
import { untimedDispatcher } from "./dispatcher.js";

/** Translates one API's responses. What it throws becomes a `ProviderError`. */
export interface ReplyReader {
  readonly reply: ReplyBuilder;
  /** Takes an event of a stream, and its JSON text. Returns whether it was the last. */
  readEvent(event: object, source: string): boolean;
  /** Whether an event says nothing, and only keeps the connection open. */
  isEmpty?(event: object): boolean;
  /** Takes a response that was not streamed, and its JSON text. */
  readWhole(body: object, source: string): void;
  finish(): ModelReply;
}

/** How long a finished stream may take to close. A connection can be used again only if it does. */
const CLOSING_MS = 100;

const KEEP_ALIVE = /^(ping|keep.?alive|heartbeat)$/i;

/** Sends a request once, through the SDK, which holds the credentials. */
export function sendRequest(
  client: SdkClient,
  resource: SdkResource,
  body: JsonObject,
  signal: AbortSignal | undefined,
  needsTimeout = false,
): Promise<Response> {
  const { fetch, fetchOptions: given, workloadIdentity, credential } = optionsOf(client);
  // A user's own client has no `guardFetch` to add the dispatcher. One that signs in by certificate refuses any.
  const hasTransport = fetch || given?.dispatcher || workloadIdentity || credential;
  const fetchOptions = hasTransport ? undefined : { dispatcher: untimedDispatcher(), timeout: false };
  const timeout = timerDelay(client.timeout);
  // The SDK makes a header of a request's own timeout, so the client's stands if it is valid.
  const isValid = timeout > 0 && timeout === client.timeout;
  const options = { signal, maxRetries: 0, fetchOptions };
  return resource.create(body as never, isValid && !needsTimeout ? options : { timeout, ...options }).asResponse();
}

/** Reads a response without the SDK, for speed and within limits. */
export async function readResponse(
  client: SdkClient,
  response: Response,
  reader: ReplyReader,
  signal: AbortSignal | undefined,
): Promise<ModelReply> {
  if (!response.body) throw new Error("the response has no body");
  const isStream = /event-stream/i.test(response.headers.get("content-type") ?? "");
  const sink = isStream ? eventSink(reader, signal) : wholeSink(reader);
  const { timeout } = client;
  const { streamIdleTimeout } = optionsOf(client);
  const patience = isStream && streamIdleTimeout ? Math.min(timeout, streamIdleTimeout) : timeout;
  await pump(response.body, sink, reader.reply, timerDelay(patience), signal);
  if (reader.reply.isFromOllama) await refuseCutPrompt(reader.reply, client, signal);
  return reader.finish();
}

interface Sink {
  /** How often something has come. Comments, pings and padding keep a connection open, but are no sign of life. */
  events: number;
  finished: boolean;
  write(text: string): void;
  end(): void;
}

async function pump(
  body: ReadableStream<Uint8Array>,
  sink: Sink,
  reply: ReplyBuilder,
  timeout: number,
  signal: AbortSignal | undefined,
): Promise<void> {
  const source = body.getReader();
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let isFirst = true;
  const close = (): void => void source.cancel().catch(() => {});
  // Room for a reply that is escaped and repeated, as in the last events of the Responses API.
  const maxUnused = 8 * reply.maxLength + 8_000_000;
  let unused = 0;
  let lastEventAt = performance.now();
  let stalled = false;
  let ended = false;
  // One timer that looks at the clock is cheaper than a new one for each read.
  const watch = (): void => {
    const remaining = lastEventAt + timeout - performance.now();
    stalled = remaining <= 0;
    if (stalled) close();
    else timer = setTimeout(watch, remaining);
  };
  let timer = setTimeout(watch, timeout);
  signal?.addEventListener("abort", close);
  try {
    while (!sink.finished) {
      signal?.throwIfAborted();
      const { done, value } = await source.read().catch(throwCutOff);
      if (stalled) throwCutOff(new Error(`the response stalled, and timed out after ${timeout} ms`));
      if (done) {
        signal?.throwIfAborted();
        ended = true;
        return sink.end();
      }
      const { events } = sink;
      const { progress } = reply;
      // Decoding is much quicker with no `stream`, which only a read that may end inside a character needs.
      const text = decoder.decode(value, { stream: !(Number(value.at(-1)) < 0x80) });
      sink.write(isFirst && text[0] === "\uFEFF" ? text.slice(1) : text);
      isFirst &&= !text;
      if (sink.events !== events) lastEventAt = performance.now();
      unused = reply.progress === progress ? unused + value.length : 0;
      if (unused > maxUnused) throw new LimitError("maxLength", reply.maxLength);
    }
    clearTimeout(timer);
    timer = setTimeout(close, CLOSING_MS);
    await source.read().catch(() => {});
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", close);
    if (!ended) close();
  }
}

function throwCutOff(error: unknown): never {
  throw cutOff(error);
}

function wholeSink(reader: ReplyReader): Sink {
  let text = "";
  return {
    events: 0,
    finished: false,
    write(more) {
      text += more;
      if (more.trim()) this.events++;
    },
    end: () => reader.readWhole(parseObject(text), text),
  };
}

function eventSink(reader: ReplyReader, signal: AbortSignal | undefined): Sink {
  let closed = false;
  const parser = createParser({
    onEvent({ event: name, data }) {
      if (sink.finished || !data || signal?.aborted || KEEP_ALIVE.test(name ?? data)) return;
      // An event that the end of the body cut short leaves the reply truncated.
      if (closed && !parsed(data)) return;
      sink.finished = data.startsWith("[DONE]");
      if (sink.finished) return;
      const event: { type?: string } = parseObject(data);
      const { progress } = reader.reply;
      sink.finished = reader.readEvent(event, data);
      if (reader.reply.progress > progress || !(KEEP_ALIVE.test(event.type ?? "") || reader.isEmpty?.(event)))
        sink.events++;
    },
  });
  const sink: Sink = {
    events: 0,
    finished: false,
    write: parser.feed,
    end() {
      closed = true;
      // Some servers leave out the blank line after their last event.
      parser.feed("\n\n");
    },
  };
  return sink;
}

export function parseObject(text: string): object {
  // The parser's own message quotes a fragment, which could be part of a key.
  const value = parsed(text)?.json;
  if (isObject(value)) return value;
  throw new Error(`expected a JSON object, received ${describeErrorBody(text).message}`);
}
