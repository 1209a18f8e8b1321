// The whole path of a learned stub: the local model labels texts, a small model learns them, and a cascade uses both.
import { run } from "declaim";
import { cascade, learned } from "declaim/confidence";
import { learn } from "declaim/evals";
import { round, table } from "../report.mjs";
import { AT_ONCE, answersTo } from "./confidence.mjs";
import { localStub } from "./declaim.mjs";
import { f1, tally } from "./score.mjs";

/** A small model is a poor teacher of many labels, so the task is cut down to the first few that occur. */
const LABELS = 4;
const MAX_ERROR = 0.1;

function narrowed(task) {
  const labels = [...new Set(task.train.map(({ expected }) => expected.label))].slice(0, LABELS);
  const [train, test] = [task.train, task.test].map((all) =>
    all.filter(({ expected }) => labels.includes(expected.label)),
  );
  const fixedExamples = labels.map((label) => train.find(({ expected }) => expected.label === label));
  return { ...task, name: `${task.name}-${LABELS}`, labels: labels.toSorted(), train, test, fixedExamples };
}

async function timed(stub, cases) {
  const startedAt = performance.now();
  const results = await answersTo(cases, ({ text }) => run(stub, text));
  return { results, seconds: (performance.now() - startedAt) / 1000 };
}

/** `keeping` is `model` with its replies kept, which would spoil a timing. With `isTraining`, it stops after learning. */
export async function measureCascade(whole, { model, keeping }, isTraining) {
  const task = narrowed(whole);
  const texts = task.train.filter((one) => !task.fixedExamples.includes(one)).map(({ text }) => ({ args: [text] }));
  const teacher = await localStub(task, "quoted", keeping, task.fixedExamples);
  const { learned: file, summary } = await learn(teacher, texts, { maxError: MAX_ERROR, concurrency: AT_ONCE });
  console.error(summary);
  if (isTraining) return "";

  const stub = await localStub(task, "quoted", model, task.fixedExamples);
  // So that neither row pays for loading the model, or for reading the examples.
  await timed(stub, task.train.slice(0, AT_ONCE));
  const alone = await timed(stub, task.test);
  const both = await timed(cascade(learned(stub, file), stub), task.test);
  const row = (name, { results, seconds }) => [
    name,
    f1(task.test.map((one, at) => tally(one, results[at]?.value))).toFixed(2),
    results.filter((result) => result?.answeredBy !== 0).length,
    `${round(seconds)} s`,
  ];
  const sure = task.test.flatMap((_, at) => (both.results[at]?.answeredBy === 0 ? at : []));
  const differing = sure.filter((at) => both.results[at].value.label !== alone.results[at]?.value.label);
  return `${table([
    [`${whole.name}, ${LABELS} labels, ${task.test.length} cases`, "F1", "Calls of the model", "Time"],
    row("The model alone", alone),
    row("Learned, and then the model", both),
  ])}

The model labelled ${texts.length} texts. At \`maxError: ${MAX_ERROR}\`, ${sure.length} test answers were sure, and ${differing.length} of those differ from the model's.`;
}
