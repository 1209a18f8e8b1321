import { expect, test } from "vitest";
import { binomialAtMost, rateInterval } from "../../src/confidence/binomial.js";
import { probabilityOf } from "../../src/confidence/calibration.js";
import { casesNeeded, fitCalibration, widestCut } from "../../src/confidence/fit.js";
import { seededRandom } from "../../src/core/random.js";

const fit = (cases, maxError) => fitCalibration(cases, { stub: "test", setup: { type: "" }, maxError });

/** Inputs fall evenly on `levels` scores. `errorAt` gives the chance of an error, from 0 at the surest to 1 at the least sure. */
function simulate(count, levels, errorAt, maxError, trials) {
  const random = seededRandom(count + levels);
  const rates = Array.from({ length: levels }, (_, level) => errorAt((level + 0.5) / levels));
  return Array.from({ length: trials }, () => {
    const [counts, errors] = [new Int32Array(levels), new Int32Array(levels)];
    for (let drawn = 0; drawn < count; drawn++) {
      const at = random() * levels;
      const level = Math.floor(at);
      counts[level]++;
      if (at - level < rates[level]) errors[level]++;
    }
    const cuts = [];
    for (let level = 0, seen = 0, wrong = 0, expected = 0; level < levels; level++) {
      [seen, wrong, expected] = [seen + counts[level], wrong + errors[level], expected + rates[level]];
      const isBroken = expected > (level + 1) * maxError;
      if (counts[level] > 0) cuts.push({ count: seen, errors: wrong, share: (level + 1) / levels, isBroken });
    }
    return widestCut(cuts, maxError) ?? { share: 0, isBroken: false };
  });
}

/** In each, the error is barely over 0.1 at as many cuts as can be. */
const SHAPES = {
  "everywhere the same": () => 0.1001,
  "a perfect start": (at) => (at < 0.2 ? 0 : at < 0.4 ? 0.2002 : 0.1001),
  "worst at the surest": (at) => (at < 0.2 ? 0.2002 : at < 0.4 ? 0 : 0.1001),
};

test.each([
  [50, 5, 20_000],
  [61, 100, 10_000],
  [300, 5, 12_000],
  [300, 100, 5000],
  [5000, 5, 3000],
  [5000, 100, 1000],
])("the promise fails one time in twenty at most: %i cases on %i scores", (count, levels, trials) => {
  for (const errorAt of Object.values(SHAPES)) {
    const broken = simulate(count, levels, errorAt, 0.1, trials).filter(({ isBroken }) => isBroken).length;
    // No more than a true rate of 5% gives by chance.
    expect(rateInterval(broken, trials)[0]).toBeLessThanOrEqual(0.05);
  }
});

test("where there is no slack, it fails just that often", () => {
  // All 29 are right with a chance of 4.7%.
  const broken = simulate(29, 1, () => 0.1001, 0.1, 20_000).filter(({ isBroken }) => isBroken).length;
  expect(broken / 20_000).toBeCloseTo(0.047, 2);
});

test("equal scores are not parted, even if the right answers come first", () => {
  const cases = Array.from({ length: 300 }, (_, at) => ({ score: 0.5, isRight: at < 250 }));
  expect(fit(cases, 0.1).cut).toBeNull();
});

test("the cut is wide for a good model, and there is one for a weak model with few cases", () => {
  // 91% are right, and 89% could be sure at best.
  const good = simulate(1500, 1000, (at) => 0.002 + 0.62 * at ** 6, 0.05, 20);
  expect(good.reduce((sum, { share }) => sum + share, 0) / 20).toBeGreaterThan(0.85);
  // 60% are right.
  const weak = simulate(300, 1000, (at) => 0.03 + 0.74 * at, 0.25, 40);
  expect(weak.filter(({ share }) => share > 0).length).toBeGreaterThan(28);
});

test("one error among the surest answers does not end the search", () => {
  const cases = Array.from({ length: 300 }, (_, at) => ({ score: 1 - at / 1000, isRight: at > 0 }));
  expect(fit(cases, 0.05).sureShare).toBe(1);
});

test("the fewest cases are enough if all are right, and so is any larger number", () => {
  const right = (length) => Array.from({ length }, (_, at) => ({ score: 1 - at / 1000, isRight: true }));
  for (const maxError of [0.02, 0.05, 0.5]) {
    const least = casesNeeded(maxError);
    expect(fit(right(least - 1), maxError)).toMatchObject({ cut: null, casesNeeded: least });
    for (let count = least; count < 3 * least; count += 3) expect(fit(right(count), maxError).sureShare).toBe(1);
  }
  expect(fit([], 0.05)).toMatchObject({ cut: null, casesNeeded: 59, curve: [], estimates: [] });
});

test("it says how many cases would do, unless no number would", () => {
  const oneIn = (every) => Array.from({ length: 100 }, (_, at) => ({ score: 1, isRight: at % every > 0 }));
  expect(fit(oneIn(34), 0.05).casesNeeded).toBeGreaterThan(200);
  expect(fit(oneIn(10), 0.05)).not.toHaveProperty("casesNeeded");
});

test("probabilities rise with the score, are near the truth, and are never 1", () => {
  const random = seededRandom(1);
  const cases = Array.from({ length: 3000 }, random).map((score) => ({ score, isRight: random() < score ** 2 }));
  const calibration = fit(cases, 0.1);
  const probabilities = Array.from({ length: 101 }, (_, at) => probabilityOf(calibration, at / 100));
  expect(probabilities).toEqual(probabilities.toSorted((a, b) => a - b));
  for (const [at, probability] of probabilities.entries())
    expect(Math.abs(probability - (at / 100) ** 2)).toBeLessThan(0.1);
  expect(calibration.estimates).toHaveLength(100);
  expect(probabilityOf(fit([{ score: 1, isRight: true }], 0.1), 1)).toBeCloseTo(2 / 3);
});

test("the binomial distribution is exact, also where its first terms are tiny", () => {
  expect(binomialAtMost(2, 10, 0.5)).toBeCloseTo(56 / 1024, 12);
  expect(binomialAtMost(5000, 10_001, 0.5)).toBeCloseTo(0.5, 8);
  expect(rateInterval(1, 10)).toEqual([expect.closeTo(0.002529, 5), expect.closeTo(0.445016, 5)]);
});
