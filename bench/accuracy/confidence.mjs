// How well confidence tells right answers from wrong ones, and whether the promise of `isSure` holds on test cases.
import { configure, map, ParseError, TruncatedError } from "declaim";
import { assess, calibrate } from "declaim/confidence";
import { table } from "../report.mjs";
import { asCases, localStub } from "./declaim.mjs";
import { auroc, bootstrap, tally } from "./score.mjs";

const CALIBRATION_CASES = 200;
const SAMPLED_CASES = 50;
const RATED_EXAMPLES = 8;
const MAX_ERRORS = [0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7];
export const AT_ONCE = 8;

/** A reply that could not be used is a wrong answer. Any other failure stops the run. */
export async function answersTo(cases, ask) {
  const results = await map(ask, cases, { concurrency: AT_ONCE });
  const failure = results.find(
    ({ ok, error }) => !(ok || error instanceof ParseError || error instanceof TruncatedError),
  );
  if (failure) throw failure.error;
  return results.map(({ value }) => value);
}

async function scored(assessed, cases) {
  const answers = await answersTo(cases, ({ text }) => assessed(text));
  return cases.map((one, at) => {
    const { value, confidence = 0, isSure = false } = answers[at] ?? {};
    const { right, given, expected, failed } = tally(one, value);
    return { ...one, value, score: confidence, isSure, isRight: !failed && right === given && right === expected };
  });
}

/** The model rates its own answers in a second call, after seeing as many right ones as wrong ones rated. */
async function statedBy(rate, training, tested) {
  const [right, wrong] = [true, false].map((is) => training.filter(({ value, isRight }) => value && isRight === is));
  const examples = right
    .slice(0, RATED_EXAMPLES / 2)
    .flatMap((one, at) => [one, wrong[at]])
    .map(({ text, value, isRight }, at) => ({
      args: [text, JSON.stringify(value)],
      expected: { percent: isRight ? 95 - 2.5 * at : 5 * at },
    }));
  const shown = configure(rate, { examples });
  const ratings = await answersTo(tested, ({ text, value }) => value && shown(text, JSON.stringify(value)));
  return tested.map((one, at) => ({ ...one, score: ratings[at]?.percent ?? 0 }));
}

async function strictest(assessed, cases) {
  for (const maxError of MAX_ERRORS) {
    const calibration = await calibrate(assessed, asCases(cases), { maxError });
    if (calibration.cut !== null) return calibration;
  }
  return undefined;
}

/** With `isTraining`, it stops before the test cases, so that settings can be chosen without them. */
export async function measureConfidence(task, model, isTraining) {
  const step = (what) => console.error(`${task.name}: ${what}`);
  const stub = await localStub(task, "quoted", model, task.fixedExamples);
  const cases = task.train.slice(task.fixedExamples.length).slice(0, CALIBRATION_CASES);
  step("training cases");
  const training = await scored(assess(stub), cases);
  step(`${share(training, "isRight")} right, with an AUROC of ${withInterval(training)}`);
  if (isTraining) return undefined;

  const calibration = await strictest(assess(stub), cases);
  step("test cases");
  const probabilities = await scored(assess(stub), task.test);
  const sure = (await scored(assess(stub, { calibration }), task.test)).filter(({ isSure }) => isSure);
  step("stated confidence");
  const stated = await statedBy(await localStub(task, "rate", model), training, probabilities);
  step("samples");
  const samples = await scored(assess(stub, { samples: 5 }), task.test.slice(0, SAMPLED_CASES));
  return { task, calibration, probabilities, sure, stated, samples };
}

const percent = (part) => `${Math.round(100 * part)}%`;
const share = (answers, key) => percent(answers.filter((one) => one[key]).length / answers.length);
const ranged = (figure, bounds) => `${figure.toFixed(2)} (${bounds.map((one) => one.toFixed(2)).join(" to ")})`;
const withInterval = (answers) =>
  ranged(
    auroc(answers),
    bootstrap(answers.length, (pick) => auroc(pick(answers))),
  );
const verdict = (isMet) => (isMet ? "met" : "**missed**");

export function describeConfidence(results) {
  const row = (name, cell) => [name, ...results.map(cell)];
  return table([
    row("", ({ task }) => `${task.name}, ${task.test.length} cases`),
    row("Wholly right answers", ({ probabilities }) => share(probabilities, "isRight")),
    row(
      "AUROC from probabilities; target 0.85",
      ({ probabilities }) => `${withInterval(probabilities)}, ${verdict(auroc(probabilities) >= 0.85)}`,
    ),
    row(
      "AUROC of stated confidence; target below that",
      ({ probabilities, stated }) => `${withInterval(stated)}, ${verdict(auroc(stated) < auroc(probabilities))}`,
    ),
    row(`AUROC from five samples, on ${SAMPLED_CASES} cases`, ({ samples }) => withInterval(samples)),
    row("Wholly right answers of those", ({ samples }) => share(samples, "isRight")),
    row("Smallest `maxError` that leaves some sure", ({ calibration }) =>
      calibration ? `${calibration.maxError}, from ${calibration.cases} cases` : `None up to ${MAX_ERRORS.at(-1)}`,
    ),
    row("Sure test answers that are wrong", ({ calibration, sure }) => {
      const wrong = sure.filter(({ isRight }) => !isRight).length;
      if (sure.length === 0) return "None is sure";
      return `${wrong} of ${sure.length} (${percent(wrong / sure.length)}), ${verdict(wrong <= sure.length * calibration.maxError)}`;
    }),
  ]);
}
