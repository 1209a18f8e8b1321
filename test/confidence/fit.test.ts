import { expect, test } from "vitest";
import { binomialAtMost, rateInterval } from "../../src/confidence/binomial.js";
import { probabilityOf } from "../../src/confidence/calibration.js";
import { casesNeeded, fitCalibration } from "../../src/confidence/fit.js";
import { seededRandom } from "../../src/core/random.js";

const fit = (cases, maxError) => fitCalibration(cases, { stub: "test", setup: { type: "" }, maxError });

/** Inputs fall evenly on `levels` scores. `errorAt` gives the chance of an error, from 0 at the surest to 1 at the least sure. */
function simulate(count, levels, errorAt, maxError, trials) {
  const random = seededRandom(count + levels);
  const errors = Array.from({ length: levels }, (_, level) => errorAt((level + 0.5) / levels));
  return Array.from({ length: trials }, () => {
    const cases = Array.from({ length: count }, () => {
      const level = Math.floor(random() * levels);
      return { score: 1 - level / levels, isRight: random() >= errors[level] };
    });
    const { cut } = fit(cases, maxError);
    const sure = errors.slice(0, cut === null ? 0 : Math.round((1 - cut) * levels) + 1);
    return {
      share: sure.length / levels,
      isBroken: sure.reduce((sum, error) => sum + error, 0) > sure.length * maxError,
    };
  });
}

const SHAPES = {
  "just too high everywhere": () => 0.101,
  rising: (at) => 0.4 * at,
  "just too high, after a good start": (at) => (at < 0.2 ? 0.095 : 0.112),
  "worst at the surest": (at) => (at < 0.2 ? 0.25 : 0.065),
};

test.each([
  [50, 2, 300],
  [50, 1000, 300],
  [300, 5, 200],
  [300, 1000, 100],
  [5000, 5, 20],
  [5000, 100, 20],
])("the promise fails one time in twenty at most: %i cases on %i scores", (count, levels, trials) => {
  for (const errorAt of Object.values(SHAPES)) {
    const broken = simulate(count, levels, errorAt, 0.1, trials).filter(({ isBroken }) => isBroken).length;
    // No more than a true rate of 5% gives by chance.
    expect(rateInterval(broken, trials)[0]).toBeLessThanOrEqual(0.05);
  }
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
