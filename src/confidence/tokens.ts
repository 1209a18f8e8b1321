import type { ReplyToken } from "../core/model.js";

/** OpenAI's word for a token that is very unlikely. It also stands for a probability of 0, so that sums stay finite. */
const LEAST_LOGPROB = -9999;

/** The tokens of a reply's text, which give the probability of any part of it. */
export class Tokens {
  private constructor(
    /** One for each token of the text, and for the one that ended it. */
    readonly logprobs: Float64Array,
    /** After a 0 each: where each token with text ends, and the sum of the logarithms up to there. */
    private readonly ends: Int32Array,
    private readonly sums: Float64Array,
  ) {}

  /** Leaves out the reasoning before the text. Gives nothing if the tokens do not spell the text, or one has no probability. */
  static of(tokens: readonly ReplyToken[] | undefined, text: string): Tokens | undefined {
    if (!tokens || text === "") return undefined;
    let end = -startOf(text, tokens);
    if (end > 0) return undefined;
    const logprobs = new Float64Array(tokens.length);
    const [ends, sums] = [new Int32Array(tokens.length + 1), new Float64Array(tokens.length + 1)];
    let [sum, count, withText] = [0, 0, 1];
    for (const { text: piece, logprob } of tokens) {
      const start = end;
      end += piece?.length ?? 0;
      if (start < 0 && end <= 0) continue;
      if (typeof logprob !== "number" || Number.isNaN(logprob)) return undefined;
      const bounded = Math.min(0, Math.max(logprob, LEAST_LOGPROB));
      logprobs[count++] = bounded;
      sum += bounded;
      // A token with no text holds part of the next character.
      if (end === start) continue;
      if (start >= text.length) break;
      ends[withText] = end;
      sums[withText++] = sum;
    }
    return new Tokens(logprobs.subarray(0, count), ends.subarray(0, withText), sums);
  }

  /** Of all the tokens that hold a character from `start` up to `end`. */
  probability(start: number, end: number): number {
    const before = this.sums[this.tokenAt(start) - 1] as number;
    return Math.exp((this.sums[this.tokenAt(end - 1)] as number) - before);
  }

  private tokenAt(index: number): number {
    const { ends } = this;
    let [low, high] = [1, ends.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as number) > index) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

/** Where the text starts in what the tokens spell, or -1. Mostly they spell just that, and then a mark such as `</s>`. */
function startOf(text: string, tokens: readonly ReplyToken[]): number {
  let [count, length] = [0, 0];
  for (const { text: piece } of tokens) {
    if (typeof piece !== "string" || !text.startsWith(piece, length)) break;
    length += piece.length;
    count++;
  }
  if (length === text.length && count >= tokens.length - 1) return 0;
  return tokens
    .map((token) => token.text)
    .join("")
    .lastIndexOf(text);
}
