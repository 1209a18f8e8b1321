// The binomial distribution, computed exactly.

/** The chance of at most `errors` errors in `count` trials, if each is one with the chance `rate`. */
export function binomialAtMost(errors: number, count: number, rate: number): number {
  if (errors >= count) return 1;
  const logOdds = Math.log(rate) - Math.log1p(-rate);
  // In logarithms, as the first terms are too small for a number.
  let logTerm = count * Math.log1p(-rate);
  let sum = Math.exp(logTerm);
  for (let seen = 1; seen <= errors; seen++) {
    logTerm += Math.log((count - seen + 1) / seen) + logOdds;
    sum += Math.exp(logTerm);
  }
  return Math.min(1, sum);
}

/** Clopper and Pearson's 95% interval for the rate. */
export function rateInterval(errors: number, count: number): [low: number, high: number] {
  const rateAt = (most: number, chance: number): number => {
    let [low, high] = [0, 1];
    while (high - low > 1e-7) {
      const middle = (low + high) / 2;
      if (binomialAtMost(most, count, middle) > chance) low = middle;
      else high = middle;
    }
    return low;
  };
  return [errors === 0 ? 0 : rateAt(errors - 1, 0.975), errors === count ? 1 : rateAt(errors, 0.025)];
}
