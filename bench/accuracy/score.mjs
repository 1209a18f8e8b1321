// One rule for every library: a value is right if it equals the label, ignoring case.
import { seededRandom } from "../../dist/src/core/random.js";

const RESAMPLES = 2000;
const plain = (value) => String(value).trim().toLowerCase();

/** `answer` is undefined if the call failed. An empty string, like null, is no value. */
export function tally({ text, expected }, answer) {
  const given = Object.entries(answer ?? {}).filter(([, value]) => plain(value ?? "") !== "");
  return {
    right: given.filter(([slot, value]) => slot in expected && plain(value) === plain(expected[slot])).length,
    given: given.length,
    expected: Object.keys(expected).length,
    invented: given.filter(([, value]) => !plain(text).includes(plain(value))).length,
    failed: Number(answer === undefined),
  };
}

export const total = (tallies, key) => tallies.reduce((sum, one) => sum + one[key], 0);

/** Over all values. With one label for each case, and no failed call, this is accuracy. */
export const f1 = (tallies) => (2 * total(tallies, "right")) / (total(tallies, "given") + total(tallies, "expected"));

/** The chance that a right answer has a higher score than a wrong one. A tie counts half. */
export function auroc(answers) {
  const [right, wrong] = [true, false].map((is) => answers.filter(({ isRight }) => isRight === is));
  let wins = 0;
  for (const one of right) for (const other of wrong) wins += (1 + Math.sign(one.score - other.score)) / 2;
  return wins / (right.length * wrong.length);
}

/** A 95% bootstrap interval. `figureOf` gets a function that takes one resample from any list of `count` cases. */
export function bootstrap(count, figureOf) {
  const random = seededRandom(1);
  const figures = Array.from({ length: RESAMPLES }, () => {
    const picks = Array.from({ length: count }, () => Math.floor(random() * count));
    return figureOf((all) => picks.map((at) => all[at]));
  }).sort((a, b) => a - b);
  return [figures[RESAMPLES * 0.025], figures[RESAMPLES * 0.975]];
}

/** For F1 or, with `others`, for the lead over them on the same cases. */
export const interval = (tallies, others) =>
  bootstrap(tallies.length, (pick) => f1(pick(tallies)) - (others ? f1(pick(others)) : 0));
