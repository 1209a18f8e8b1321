// The library reports a token's probability after the grammar's mask, but also after top-k, top-p and temperature.
import type { ReplyToken } from "../../core/model.js";
import type { EvaluateOptions, Metadata, Step, Weights } from "./library.js";

export interface WrittenToken {
  token: number;
  logprob: number;
}

/** Below this temperature, the probabilities of other tokens round to zero, and it cannot be undone. */
const LEAST_TEMPERATURE = 0.1;

/** What to ask of the library. No token is cut off, and a temperature takes the whole distribution to undo. */
export function withProbabilities(options: EvaluateOptions): [Metadata, EvaluateOptions] {
  const { temperature: wanted = 0 } = options;
  const temperature = wanted < LEAST_TEMPERATURE ? 0 : wanted;
  return [
    { confidence: true, probabilities: temperature > 0 && temperature !== 1 },
    { ...options, temperature, topK: 0, topP: 1, minP: 0, xtc: undefined },
  ];
}

export function logprobOf({ confidence = 1, probabilities }: Step, { temperature = 1 }: EvaluateOptions): number {
  if (!probabilities) return Math.log(confidence);
  let total = 0;
  for (const probability of probabilities.values()) total += probability ** temperature;
  return Math.min(0, Math.log(confidence ** temperature / total));
}

/** The tokens that spell `content`, and those that end the reply. Reasoning comes before it, and is left out. */
export function replyTokens(written: WrittenToken[], content: string, weights: Weights): ReplyToken[] | undefined {
  const ids = written.map(({ token }) => token);
  let from = 0;
  const texts = ids.map((_, index) => {
    const text = weights.detokenize(ids.slice(from, index + 1), false, ids.slice(Math.max(0, from - 3), from));
    if (text.endsWith("\uFFFD") && index < ids.length - 1) return "";
    from = index + 1;
    return text;
  });
  let offset = -texts.join("").lastIndexOf(content);
  if (offset > 0) return undefined;
  return written.flatMap(({ logprob }, index) => {
    const start = offset;
    offset += (texts[index] as string).length;
    return start < 0 && offset <= 0 ? [] : [{ text: content.slice(Math.max(0, start), offset), logprob }];
  });
}
