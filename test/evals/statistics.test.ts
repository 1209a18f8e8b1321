import { expect, test } from "vitest";
import { seededRandom } from "../../src/core/random.js";
import { differenceInterval, mean, scoreInterval } from "../../src/evals/statistics.js";

const TRIALS = 2000;
const SIZES = [3, 5, 10, 20, 50, 200];

/** Each draws a case, as a function that gives its score in one run, and has its true mean. */
const KINDS = {
  "a coin": [0.5, (random) => () => Number(random() < 0.5)],
  "mostly right": [0.9, (random) => () => Number(random() < 0.9)],
  "nearly always right": [0.99, (random) => () => Number(random() < 0.99)],
  "partial credit": [0.5, (random) => random],
  "near 1, with rare zeros": [0.95 * 0.95, (random) => () => (random() < 0.05 ? 0 : 0.9 + random() / 10)],
  "easy and hard cases, 5 repeats": [
    2 / 3,
    (random) => {
      const chance = Math.sqrt(random());
      return () => mean(Array.from({ length: 5 }, () => Number(random() < chance)));
    },
  ],
};

const share = (happens) => mean(Array.from({ length: TRIALS }, () => Number(happens())));

test.each(Object.entries(KINDS))("%s: the interval covers the true score", (_, [truth, draw]) => {
  const random = seededRandom(1);
  const coverages = SIZES.map((size) =>
    share(() => {
      const [low, high] = scoreInterval(Array.from({ length: size }, () => draw(random)()));
      return low <= truth && truth <= high;
    }),
  );
  expect(Math.min(...coverages)).toBeGreaterThan(0.93);
  expect(mean(coverages)).toBeGreaterThan(0.95);
});

test.each(Object.entries(KINDS))("%s: noise gives a verdict about one time in twenty at most", (_, [, draw]) => {
  const random = seededRandom(2);
  const rates = SIZES.map((size) =>
    share(() => {
      const runs = Array.from({ length: size }, () => draw(random));
      const [low, high] = differenceInterval(runs.map((run) => run() - run()));
      return low > 0 || high < 0;
    }),
  );
  expect(Math.max(...rates)).toBeLessThan(0.06);
  expect(mean(rates)).toBeLessThan(0.05);
});

test("a drop in 12% of 100 cases is nearly always found, and the interval covers it", () => {
  const random = seededRandom(3);
  const drawn = () => differenceInterval(Array.from({ length: 100 }, () => -Number(random() < 0.12)));
  expect(share(() => drawn()[1] < 0)).toBeGreaterThan(0.95);
  expect(share(() => drawn().reduce((low, high) => Number(low <= -0.12 && high >= -0.12)))).toBeGreaterThan(0.93);
});

test.each([3, 20])("noise in %i fields fails a gate no more often than noise in one", (fields) => {
  const random = seededRandom(4);
  const noise = () => Array.from({ length: 40 }, () => Number(random() < 0.7) - Number(random() < 0.7));
  const hasDrop = () => Array.from({ length: fields }, noise).some((one) => differenceInterval(one, fields)[1] < 0);
  expect(share(hasDrop)).toBeLessThan(0.035);
});

test("perfect scores leave doubt, the more the fewer they are", () => {
  expect(scoreInterval(Array(10).fill(1))).toEqual([expect.closeTo(0.66, 2), 1]);
  expect(scoreInterval(Array(100).fill(1))).toEqual([expect.closeTo(0.95, 2), 1]);
});
