import { parsed } from "../../codec/decode/json-text.js";
import { ContextLengthError, messageOf, ProviderError } from "../../core/errors.js";
import { isObject, type JsonObject } from "../../core/json.js";

/** Where the credentials are that must stay out of errors. Read on failure, as a client may renew its key. */
export interface Secrets {
  /** Clients, and options for clients. */
  holders: object[];
  sentHeaders?: unknown;
}

/** What the SDKs' errors, and ours, may say of a failure. */
export interface FailureFields {
  status?: unknown;
  statusCode?: unknown;
  code?: unknown;
  type?: unknown;
  headers?: Headers;
  responseHeaders?: Record<string, string>;
  isRetryable?: boolean;
  /** Google's list of causes: on the error, in the body that an SDK parsed, or in the body's text. */
  details?: unknown;
  error?: unknown;
  responseBody?: string;
  /** The response began and then stalled or broke. It may have been billed, so it is not sent again unasked. */
  isCutOff?: boolean;
}

/** An empty account, a spending limit, or Gemini's quota for the day. */
const SPENT_QUOTA =
  /insufficient.(quota|balance|credit)|billing_|credit.balance|(spend|spending|usage).(limit|cap)|"quotaId":\s*"\w*PerDay/i;
/** Few servers have a code for a prompt that doesn't fit, so their words are read too. */
const TOO_LONG =
  /context_length_exceeded|exceed_context_size|maximum (context|prompt|model) length|(exceeds?|longer than) (the )?(model's |available )?context (window|limit|size|length)|(prompt|input) is too long|exceeds? the (maximum number of tokens allowed|configured limit of)|reduce the length of the messages/i;
const PASSING_FAULT =
  /overload|rate.?limit|server_error|api_error|internal|unavailable|timeout|system_resource|^(408|409|429|5\d\d) /i;
const SECRET_NAME = /auth|key|token|secret|cookie/i;
const MAX_MESSAGE = 2000;
const MAX_CAUSES = 4;

function entriesOf(source: unknown): unknown[][] {
  if (typeof source !== "object" || source === null) return [];
  return Symbol.iterator in source ? [...(source as Iterable<unknown[]>)] : Object.entries(source);
}

function listSecrets({ holders, sentHeaders }: Secrets): string[] {
  // `_options` is where a user's own client keeps the headers that it was given.
  const options = holders.flatMap((holder) => [holder, (holder as JsonObject)._options]).filter(isObject);
  return [sentHeaders, ...options.flatMap((given) => [given, given.defaultHeaders, given.defaultQuery])]
    .flatMap(entriesOf)
    .flatMap(([name, value]) => (typeof value === "string" && SECRET_NAME.test(String(name)) ? [value] : []))
    .map((value) => value.replace(/^(Bearer|Basic) /i, "").trim())
    .filter((secret) => secret.length > 3)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    .sort((a, b) => b.length - a.length);
}

/** The error in a response's body, in whichever of the usual shapes. */
export function describeErrorBody(text: string): JsonObject {
  const body = parsed(text);
  if (body) return describeError(body.json);
  const title = /<title>([^<]*)</i.exec(text)?.[1];
  return { message: (title ? `an HTML page titled "${title.trim()}"` : text.trim()) || "(no body)" };
}

function describeError(body: unknown): JsonObject {
  // Gemini wraps its error in an array.
  const first = Array.isArray(body) ? body[0] : body;
  const error = (isObject(first) && first.error) || first;
  if (!isObject(error)) return { message: String(error) };
  const said = error.message ?? error.detail ?? error;
  // OpenRouter's own message says only that the provider behind it failed.
  const upstream = isObject(error.metadata) ? error.metadata.raw : undefined;
  const parts = [said, upstream].filter(Boolean);
  return {
    ...error,
    message: parts.map((part) => (typeof part === "string" ? part : JSON.stringify(part))).join(": "),
  };
}

/** An error that a server reported in a response whose status was 200. */
export function reportedError(body: unknown): Error {
  const { message, code, type, details, failed_generation } = describeError(body);
  const isRetryable = PASSING_FAULT.test(`${code} ${type}`) || /overload/i.test(String(message));
  return Object.assign(new Error(String(message)), { code, type, details, failed_generation, isRetryable });
}

export function cutOff(error: unknown): unknown {
  return Object.assign(Object(error), { isRetryable: true, isCutOff: true });
}

export function headerOf({ headers, responseHeaders }: FailureFields, name: string): string | undefined {
  return headers?.get?.(name) ?? responseHeaders?.[name];
}

export function detailsOf({ details, error, responseBody }: FailureFields): string {
  return responseBody ?? JSON.stringify(details ?? describeError(error).details ?? "");
}

/** Nothing, where the HTTP status decides. */
function isRetryable(fields: FailureFields, said: string): boolean | undefined {
  if (SPENT_QUOTA.test(said + detailsOf(fields))) return false;
  const told = headerOf(fields, "x-should-retry");
  if (told) return told === "true";
  // An SDK's error for a lost connection has a `status` with no value. One for a fault of its own has none at all.
  return fields.isRetryable ?? ("status" in fields || "statusCode" in fields ? undefined : false);
}

/** Causes are copied, not kept: an SDK's error holds headers and bodies, where a server may have echoed the key. */
export function providerError(
  error: unknown,
  source: { provider: string; secrets: Secrets; keyAdvice?: string; advice?: string },
  responseStatus?: number,
): ProviderError {
  const secrets = listSecrets(source.secrets);
  const clean = (text: string): string =>
    secrets
      .reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text)
      .slice(0, MAX_MESSAGE)
      .replace(/\/\/[^\s/@]+@/g, "//[redacted]@");
  const messages: string[] = [];
  const copy = (original: unknown, depth: number): Error => {
    const fields = isObject(original) ? original : {};
    const message = clean(messageOf(original));
    if (message && !messages.some((earlier) => earlier.includes(message))) messages.push(message);
    const hasCause = fields.cause !== undefined && depth < MAX_CAUSES;
    const copied = new Error(message, hasCause ? { cause: copy(fields.cause, depth + 1) } : undefined);
    for (const key of ["code", "type", "param", "requestID", "failed_generation"]) {
      const value = fields[key] ?? Object(fields.error)[key];
      if (value != null) Object.assign(copied, { [key]: clean(String(value)) });
    }
    return copied;
  };
  const cause = copy(error, 1);
  const fields: FailureFields = Object(error);
  const given = fields.status ?? fields.statusCode;
  const status = typeof given === "number" ? given : responseStatus;
  const lacksKey = source.keyAdvice && (status === 401 || status === 403);
  const advice = lacksKey
    ? `\nNo key was sent. ${source.keyAdvice}`
    : source.advice && status === 400
      ? `\n${source.advice}`
      : "";
  const reason = messages.map((message, at) => (at < messages.length - 1 ? message.replace(/\.$/, "") : message));
  const message = `The request to ${source.provider} failed: ${reason.join(": ")}`;
  const details = { provider: source.provider, status, cause };
  const code = fields.code ?? describeError(fields.error).code;
  const said = `${code} ${fields.type} ${reason}`;
  // A limit on the tokens in a minute says nothing of the model's context.
  if (TOO_LONG.test(said) && status !== 429 && code !== "rate_limit_exceeded")
    return new ContextLengthError(message, details);
  return new ProviderError(message + advice, { ...details, retryable: isRetryable(fields, said) });
}
