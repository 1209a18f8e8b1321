// 95% intervals for the mean of bounded values. A plain normal interval has no width when every case scores the same,
// and is too narrow near a bound, so each of these first adds imagined cases at both bounds.

export type Interval = [low: number, high: number];

const Z = 1.959964;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function interval(values: readonly number[], [least, most]: Interval, addedAtEach: number, z = Z): Interval {
  if (values.length === 0) return [least, most];
  const padded = [...values, ...Array(addedAtEach).fill(least), ...Array(addedAtEach).fill(most)];
  const centre = mean(padded);
  // Less two, as a variance from few cases is itself uncertain.
  const margin = z * Math.sqrt(mean(padded.map((value) => (value - centre) ** 2)) / (padded.length - 2));
  const seen = mean(values);
  return [Math.max(least, Math.min(seen, centre - margin)), Math.min(most, Math.max(seen, centre + margin))];
}

/** For scores of only 0 and 1, this is close to Agresti and Coull's interval. */
export function scoreInterval(scores: readonly number[]): Interval {
  return interval(scores, [0, 1], 2);
}

/**
 * Of each case's change in score. For scores of only 0 and 1, this is close to Bonett and Price's interval.
 * With several `tests`, each is widened so that all hold together: a bound on Bonferroni's correction.
 */
export function differenceInterval(differences: readonly number[], tests = 1): Interval {
  return interval(differences, [-1, 1], 1, Math.sqrt(Z ** 2 + 2 * Math.log(tests)));
}
