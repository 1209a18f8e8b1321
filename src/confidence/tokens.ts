import type { ReplyToken } from "../core/model.js";

/** OpenAI's word for a token that is very unlikely. It also stands for a probability of 0, so that sums stay finite. */
const LEAST_LOGPROB = -9999;

/** The tokens of a reply's text, which give the probability of any part of it in constant time. */
export class Tokens {
  private constructor(
    /** One for each token of the text, and for the one that ended it. */
    readonly logprobs: readonly number[],
    /** For each character: the sum of the logarithms before its token, and the sum with that token. */
    private readonly before: Float64Array,
    private readonly through: Float64Array,
  ) {}

  /** Leaves out the reasoning before the text. Gives nothing if the tokens do not spell the text, or one has no probability. */
  static of(tokens: readonly ReplyToken[] | undefined, text: string): Tokens | undefined {
    if (!tokens?.length || text === "") return undefined;
    let spelt = "";
    for (const token of tokens) spelt += token.text;
    let at = -spelt.lastIndexOf(text);
    if (at > 0) return undefined;
    const logprobs: number[] = [];
    const [before, through] = [new Float64Array(text.length), new Float64Array(text.length)];
    let [sum, sumBefore] = [0, 0];
    for (const { text: piece, logprob } of tokens) {
      const [start, end] = [at, at + String(piece).length];
      at = end;
      if (start < 0 && end <= 0) continue;
      if (typeof logprob !== "number" || Number.isNaN(logprob)) return undefined;
      const bounded = Math.min(0, Math.max(logprob, LEAST_LOGPROB));
      logprobs.push(bounded);
      if (start >= text.length && end > start) break;
      sum += bounded;
      // A token with no text holds part of the next character.
      if (end === start) continue;
      for (let index = Math.max(start, 0); index < end && index < text.length; index++) {
        before[index] = sumBefore;
        through[index] = sum;
      }
      sumBefore = sum;
    }
    return new Tokens(logprobs, before, through);
  }

  /** Of all the tokens that hold a character from `start` up to `end`. */
  probability(start: number, end: number): number {
    return Math.exp((this.through[end - 1] as number) - (this.before[start] as number));
  }
}
