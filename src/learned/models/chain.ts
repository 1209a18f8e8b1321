// The probabilities of tags in a linear-chain CRF.
// Tag 0 is outside all spans, 2s + 1 begins a span of the tagger's slot s, and 2s + 2 goes on with it.
import { normalize, softmax, zeros } from "./weights.js";

export const slotOf = (tag: number): number => (tag - 1) >> 1;
export const begins = (tag: number): boolean => tag % 2 === 1;

/** The exponentials of the transitions' scores, and 0 where a tag would go on with a span that has not begun. */
export function transitionFactors(transitions: ArrayLike<number>, tags: number): Float64Array {
  const factors = new Float64Array(tags * tags);
  for (let from = 0; from < tags; from++) {
    for (let to = 0; to < tags; to++) {
      if (to === 0 || begins(to) || slotOf(from) === slotOf(to))
        factors[from * tags + to] = Math.exp(transitions[from * tags + to] as number);
    }
  }
  return factors;
}

/** Takes the scores of each token's tags, and overwrites them. The text starts after a tag 0. */
export class Chain {
  private readonly tags: number;
  /** For each token and tag: the weight of all paths from there to the end. */
  private readonly ahead: Float64Array[];
  /** For each token: the sum of those weights, after each tag of the token before. */
  private readonly totals: Float64Array[] = [];

  constructor(
    scores: Float64Array[],
    private readonly factors: Float64Array,
  ) {
    const tags = Math.sqrt(factors.length);
    this.tags = tags;
    this.ahead = scores.map(softmax);
    let later: Float64Array | undefined;
    for (const ahead of [...this.ahead].reverse()) {
      if (later) for (let tag = 0; tag < tags; tag++) (ahead[tag] as number) *= later[tag] as number;
      normalize(ahead);
      later = zeros(tags);
      for (let from = 0; from < tags; from++) {
        let sum = 0;
        for (let to = 0; to < tags; to++) sum += (factors[from * tags + to] as number) * (ahead[to] as number);
        later[from] = sum;
      }
      this.totals.push(later);
    }
    this.totals.reverse();
  }

  /** The probability of a token's tag, given the whole text and the tag before. */
  step(at: number, from: number, to: number): number {
    const weight = (this.factors[from * this.tags + to] as number) * (this.ahead[at]?.[to] as number);
    return weight / (this.totals[at]?.[from] as number);
  }

  /** The probability of each token's tags. To `pairs` it adds how often each transition is expected. */
  marginals(pairs?: Float64Array): Float64Array[] {
    const { tags } = this;
    let before: Float64Array = Float64Array.of(1);
    return this.ahead.map((_, at) => {
      const own = zeros(tags);
      for (let from = 0; from < before.length; from++) {
        const reached = before[from] as number;
        if (reached < 1e-6) continue;
        for (let to = 0; to < tags; to++) {
          const probability = reached * this.step(at, from, to);
          (own[to] as number) += probability;
          if (pairs) (pairs[from * tags + to] as number) += probability;
        }
      }
      before = own;
      return own;
    });
  }
}
