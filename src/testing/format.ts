// The recording format. Users commit these files, so every later release must read each version.
import { createHash } from "node:crypto";
import { describeModel, type ModelDescription } from "../call/choose-model.js";
import { shortenResult } from "../call/shorten.js";
import { type DialectName, WIRE_FORMS } from "../core/dialect.js";
import { isObject, type JsonObject } from "../core/json.js";
import type { Message, Part } from "../core/messages.js";
import type { ModelReply, ModelRequest } from "../core/model.js";
import { readFormat, refusal } from "../core/stored-format.js";
import { isMessage } from "../prompt/check-messages.js";

const HEADER = { format: "declaim-recording", version: 2 };

/** What shaped the request, so that replay can shape it again with no model at hand. */
export type RecordedModel = Omit<ModelDescription, "dialect"> & { dialect: DialectName };

export type RecordedRequest = JsonObject & { messages: JsonObject[] };

export interface Exchange {
  /** For the reader: it is no part of the key. */
  stub: string;
  model: RecordedModel;
  /** In an eval's cache: a hash of the call's context. */
  context?: string;
  /** It comes from a file of version 1, which has other rules: see version-1.ts. */
  version?: 1;
  request: RecordedRequest;
  /** One for each time that a test made this request. */
  replies: ModelReply[];
}

export type Asked = Pick<Exchange, "model" | "request" | "context" | "version">;

/** Equal for two requests that match. A model's other traits show in the request, if they matter to it. */
export function keyOf({ model, request, context, version }: Asked): string {
  const { provider, name, dialect, mode, providerOptions } = model;
  return JSON.stringify([provider, name, dialect, request, version ?? [mode, providerOptions, context]], (_, value) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

const SECRET_NAME = /(authorization|api[-_]?key|secret|password|cookie|token)$/i;

function asJson<T>(value: T, replacer?: (name: string, value: unknown) => unknown): T {
  return JSON.parse(JSON.stringify(value, replacer));
}

function withoutSecrets(providerOptions: Record<string, unknown> = {}): JsonObject | undefined {
  const redacted = asJson(providerOptions, (name, value) =>
    typeof value === "string" && SECRET_NAME.test(name) ? "[redacted]" : value,
  );
  return Object.keys(redacted).length > 0 ? redacted : undefined;
}

export function recordedModel(model: ModelDescription): RecordedModel {
  const providerOptions = withoutSecrets(model.providerOptions);
  return asJson({ ...describeModel(model), dialect: model.dialect.name, providerOptions });
}

export function recordedRequest(request: ModelRequest): RecordedRequest {
  const { messages, format, expectsJson, tools, toolChoice, singleCall, temperature, maxTokens, reasoning } = request;
  return asJson({
    messages: messages.map(recordedMessage),
    format,
    expectsJson,
    tools: tools.length > 0 ? tools : undefined,
    toolChoice,
    singleCall,
    temperature,
    maxTokens,
    reasoning,
    probabilities: request.probabilities || undefined,
    sample: request.sample,
    providerOptions: withoutSecrets(request.providerOptions),
  });
}

export function recordedMessage(message: Message): JsonObject {
  // Provider data is long and unreadable, and the reply that it came in has it.
  if (message.role === "assistant") return { ...message, providerData: undefined };
  if (message.role === "tool") return { ...message, attachments: message.attachments?.map(recordedPart) };
  return { ...message, content: Array.isArray(message.content) ? message.content.map(recordedPart) : message.content };
}

function recordedPart(part: Part): object {
  if (!("data" in part)) return part;
  const sha256 = createHash("sha256").update(part.data, "base64").digest("hex");
  return { type: part.type, mediaType: part.mediaType, sha256 };
}

export function recordedReply({ message, reasoning, stop, stopDetail, usage, tokens, model }: ModelReply): ModelReply {
  return asJson({ message, reasoning, stop, stopDetail, usage, tokens, model });
}

export function printRecording(exchanges: readonly Exchange[]): string {
  // By stub, so that two branches of a project seldom add at the same place.
  const sorted = exchanges.toSorted((a, b) => Number(a.stub > b.stub) - Number(a.stub < b.stub));
  return `${JSON.stringify({ ...HEADER, exchanges: sorted }, null, 2)}\n`;
}

/** How a printed recording of this version starts. */
export const BEGINNING = printRecording([]).split('"exchanges"')[0] as string;

/** What follows the last exchange of a printed recording. */
export const ENDING = "\n  ]\n}\n";

/** One more exchange, to go just before the ending. */
export function printAddition(exchange: Exchange): string {
  return `,\n${JSON.stringify(exchange, null, 2)}`.replaceAll("\n", "\n    ");
}

/** Drops an addition that was cut off. Any other text stays as it is. */
export function withoutTornEnd(text: string): string {
  const close = "\n    }";
  const end = text.lastIndexOf(close) + close.length;
  return end >= close.length && /^(,|$)/.test(text.slice(end)) ? text.slice(0, end) + ENDING : text;
}

export function parseRecording(text: string, file: string): Exchange[] {
  const refuse = refusal(`The recording ${file}`);
  const json = readFormat(text, HEADER, refuse);
  if (!Array.isArray(json.exchanges)) return refuse('it has no list of "exchanges"');
  const damaged = json.exchanges.findIndex((exchange) => !isExchange(exchange));
  if (damaged >= 0) return refuse(`exchanges[${damaged}] lacks a valid model, request or reply`);
  return json.version === 1 ? json.exchanges.map(fromVersion1) : json.exchanges;
}

/** Version 1 has tools' results whole, however long they are. */
function fromVersion1(exchange: Exchange): Exchange {
  const messages = (exchange.request.messages as unknown as Message[]).map((message) => ({
    ...shortenResult(message),
  }));
  return { ...exchange, version: 1, request: { ...exchange.request, messages } };
}

function isExchange(exchange: unknown): boolean {
  if (!isObject(exchange)) return false;
  const { model, request, replies } = exchange;
  return (
    isObject(model) &&
    Object.hasOwn(WIRE_FORMS, String(model.dialect)) &&
    isObject(request) &&
    Array.isArray(request.messages) &&
    Array.isArray(replies) &&
    replies.length > 0 &&
    replies.every(isReply)
  );
}

function isReply(reply: unknown): boolean {
  return (
    isObject(reply) &&
    isMessage(reply.message) &&
    isObject(reply.usage) &&
    ["complete", "truncated", "refused", "invalid", "paused"].includes(String(reply.stop))
  );
}
