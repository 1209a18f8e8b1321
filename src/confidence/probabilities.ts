// Confidence from one reply, by the probabilities of its tokens.
import type { OpenCall } from "../call/job.js";
import { foldKey } from "../codec/decode/keys.js";
import { encodeValue, NEUTRAL } from "../codec/encode/encode.js";
import { Place } from "../codec/place.js";
import { type DialectName, WIRE_FORMS } from "../core/dialect.js";
import { isObject } from "../core/json.js";
import { resolveLimits } from "../core/limits.js";
import type { ModelReply } from "../core/model.js";
import { FieldScores } from "./field-scores.js";
import { findSpans, type Span } from "./spans.js";
import { Tokens } from "./tokens.js";

export interface Scores {
  score: number;
  fields: Record<string, number>;
}

/** Gives nothing if the accepted reply has no tokens, or they cannot be traced to its value. */
export function scoreReply(
  { job, state }: OpenCall,
  reply: ModelReply,
  value: unknown,
  dialect: DialectName,
): Scores | undefined {
  const { content: text, toolCalls } = reply.message;
  const tokens = toolCalls?.length ? undefined : Tokens.of(reply.tokens, text);
  if (!tokens) return undefined;
  const probability = Math.exp(tokens.logprobs.reduce((sum, logprob) => sum + logprob, 0));
  // A corrected reply copies the one before it, and so looks surer than it is. Each invalid one counts as a failed sample does.
  const score = probability / (1 + state.attempts.length);
  const { output, settings } = job;
  const { maxDepth } = resolveLimits(settings.limits);
  const json = output && encodeValue(output.encode, value, { ...NEUTRAL, maxDepth });
  if (!output || typeof json !== "object" || json === null) return { score, fields: { $: score } };
  const whole = findSpans(text, maxDepth);
  const span = whole && unwrapped(whole, json, output.wrapped);
  if (!span) return undefined;
  const scores = new FieldScores(text, tokens, WIRE_FORMS[dialect]);
  scores.fields.$ = score;
  scores.addInside(json, span, Place.of(output), "$");
  return { score, fields: scores.fields };
}

/** The span of the value itself, without the wrappers that its type has or that the model added. */
function unwrapped(span: Span, json: object, wrapped: boolean): Span | undefined {
  const { kind, children } = span;
  const inner = wrapped ? children.find(({ key }) => key === "value") : undefined;
  const keys = new Set(isObject(json) ? Object.keys(json).map(foldKey) : []);
  const isOwn = (child: Span): boolean => child !== inner && child.key !== undefined && keys.has(foldKey(child.key));
  if (children.some(isOwn)) return span;
  if (inner) return inner;
  const [only, other] = children;
  const isWrapper = only && !other && only.children.length > 0 && (kind === "object" || isObject(json));
  if (isWrapper) return unwrapped(only, json, wrapped);
  // An object may be left with none of the keys that were written, if all of them were null.
  return (kind === "array") === Array.isArray(json) ? span : undefined;
}
