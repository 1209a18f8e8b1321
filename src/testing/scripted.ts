import { writeJson } from "../codec/decode/json-text.js";
import { describe } from "../codec/decode/walker.js";
import { neutralDialect } from "../core/dialect.js";
import { messageOf, SetupError } from "../core/errors.js";
import type { Source } from "../core/messages.js";
import type { Model, ModelReply, ModelRequest, Usage } from "../core/model.js";
import { play } from "./play.js";

export interface ReplyParts {
  /** The text, as it is. A list gives the pieces in which it is streamed. */
  text?: string | readonly string[];
  /** In place of `text`: its tokens, each with its probability, from 0 to 1. `assess` reads them. */
  tokens?: readonly (readonly [text: string, probability: number])[];
  /** `args` are by parameter name, as the model writes them: an object of JSON, or its text. */
  calls?: readonly { name: string; args?: object | string }[];
  reasoning?: string;
  /** The pages that a web search led to. */
  sources?: Source[];
  /** Default: `"complete"`. */
  stop?: ModelReply["stop"];
  /** Thrown once the rest has been streamed. */
  error?: Error;
  /** Default: no tokens. */
  usage?: Usage;
}

/** A reply that is sent as written, and not as a value of the stub's type. */
export class RawReply {
  constructor(readonly parts: ReplyParts) {}
}

type Reaction<T> = T | RawReply | Error;

/** A value of the stub's type, a raw reply, an error to throw, or a function that gives one of these. */
export type Step<T = unknown> = Reaction<T> | ((request: ModelRequest) => Reaction<T> | Promise<Reaction<T>>);

export interface ScriptedModel extends Model {
  /** Every request so far. */
  readonly requests: readonly ModelRequest[];
}

/** A reply as the model would write it, valid or not. */
export function reply(parts: string | ReplyParts): RawReply {
  return new RawReply(typeof parts === "string" ? { text: parts } : parts);
}

/** A reply that calls one tool. */
export function toolCall(name: string, args?: object | string): RawReply {
  return reply({ calls: [{ name, args }] });
}

/** A model that takes one step for each request, in order. */
export function scripted<T = unknown>(...steps: Step<NoInfer<T>>[]): ScriptedModel {
  return scriptedBy((request, index) => {
    if (index < steps.length) return steps[index];
    const last = JSON.stringify(request.messages.at(-1)?.content);
    throw new SetupError(`The script has no reply for request ${index + 1}, which ends with ${last}.`);
  });
}

/** A model that answers every request with one function, for calls whose order is not fixed. */
export function responder<T = unknown>(
  respond: (request: ModelRequest) => Reaction<NoInfer<T>> | Promise<Reaction<NoInfer<T>>>,
): ScriptedModel {
  return scriptedBy(() => respond);
}

function scriptedBy(stepFor: (request: ModelRequest, index: number) => unknown): ScriptedModel {
  const requests: ModelRequest[] = [];
  return {
    provider: "scripted",
    name: "scripted",
    mode: "native",
    dialect: neutralDialect,
    canSearch: true,
    requests,
    async generate(request, onDelta) {
      const number = requests.push(request);
      const step = stepFor(request, number - 1);
      const outcome: unknown = typeof step === "function" ? await step(request) : step;
      if (outcome instanceof Error) throw outcome;
      const parts = outcome instanceof RawReply ? outcome.parts : { text: written(outcome, request, number) };
      const chunks = typeof parts.text === "string" ? undefined : parts.text;
      const played = await play(toReply(parts, number, request), request, onDelta, chunks);
      if (parts.error) throw parts.error;
      return played;
    },
  };
}

/** A `SetupError`, since any other from a stub that runs as a tool would go back to the model, unseen by the test. */
function written(value: unknown, { serialize }: ModelRequest, number: number): string {
  if (!serialize) {
    if (typeof value === "string") return value;
    throw new SetupError(`Request ${number} wants text or a tool call, but the script gives ${describe(value)}.`);
  }
  try {
    return serialize(value);
  } catch (cause) {
    const advice = "To send an invalid reply on purpose, use reply(text).";
    throw new SetupError(`The script's reply to request ${number} is wrong. ${messageOf(cause)}\n${advice}`, { cause });
  }
}

function toReply(
  { text, tokens, calls = [], reasoning, sources, stop = "complete", usage }: ReplyParts,
  number: number,
  { probabilities }: ModelRequest,
): ModelReply {
  const toolCalls = calls.map(({ name, args = {} }, index) => ({
    id: `call_${number}_${index + 1}`,
    name,
    arguments: typeof args === "string" ? args : writeJson(args),
  }));
  return {
    message: {
      role: "assistant",
      content: [text ?? tokens?.map(([piece]) => piece) ?? ""].flat().join(""),
      ...(toolCalls.length > 0 && { toolCalls }),
      ...(sources && { sources }),
    },
    ...(reasoning && { reasoning }),
    ...(probabilities && tokens && { tokens: tokens.map(([piece, p]) => ({ text: piece, logprob: Math.log(p) })) }),
    stop,
    usage: usage ?? { inputTokens: 0, outputTokens: 0 },
  };
}
