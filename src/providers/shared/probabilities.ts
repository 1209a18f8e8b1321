// Which models are asked for the probabilities of their tokens, and how OpenAI's APIs and their copies give them.
import type { ModelReply, ModelRequest } from "../../core/model.js";
import { effortOf, modelTraits } from "./model-traits.js";

export interface Logprob {
  token: string;
  logprob: number;
  bytes?: number[] | null;
}

/** False where they are known to be refused or left out. */
export function mayGiveProbabilities(
  provider: string,
  name: string,
  { reasoning, providerOptions: options }: Pick<ModelRequest, "reasoning" | "providerOptions">,
): boolean {
  if (/^(anthropic|gemini|mistral|groq|xai)\b/.test(provider) || /(^|\/)(claude|gemini)-/.test(name)) return false;
  const traits = modelTraits(name);
  const effort = Object(options?.reasoning).effort ?? options?.reasoning_effort ?? effortOf(traits, reasoning);
  return !traits.isOpenAIReasoner || effort === "none";
}

/** Only `bytes` are exact where a token holds part of a character. */
export function withTokens(reply: ModelReply, logprobs: readonly Logprob[]): ModelReply {
  if (logprobs.length === 0) return reply;
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const tokens = logprobs.map(({ token, logprob, bytes }) => ({
    text: bytes?.some((byte) => byte > 127) ? decoder.decode(new Uint8Array(bytes), { stream: true }) : token,
    logprob,
  }));
  return { ...reply, tokens };
}
