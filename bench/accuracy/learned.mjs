// `learn` and `learned` on whole test sets, beside NLP.js. No language model is called.
import { ParseError } from "declaim";
import { learned } from "declaim/confidence";
import { learn } from "declaim/evals";
import { versionOf } from "../prepare.mjs";
import { round, table } from "../report.mjs";
import { asCases, compiledStub } from "./declaim.mjs";
import { EMBEDDING_MODEL, keptEmbed } from "./learned-embed.mjs";
import { trainPeer } from "./learned-peer.mjs";
import { f1, tally } from "./score.mjs";

const MAX_ERROR = 0.05;
const TIMED_CALLS = 6000;
/** Without `embed`, and with it. */
const F1_TARGETS = { GetWeather: [0.78, 0.92], PlayMusic: [0.83, 0.87], Restaurants: [0.94], banking77: [0.91, 0.93] };

async function timed(work) {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return [result, (user + system) / 1e6];
}

async function answerAll(answer, cases) {
  const answers = [];
  for (const { text } of cases) answers.push(await answer(text));
  return answers;
}

/** After as many calls to warm up. A number makes each text new, as NLP.js keeps the tokens of those it has seen. */
async function callsPerSecond(answer, test) {
  const cases = Array.from({ length: 2 * TIMED_CALLS }, (_, at) => ({ text: `${test[at % test.length].text} ${at}` }));
  await answerAll(answer, cases.slice(0, TIMED_CALLS));
  const [, seconds] = await timed(() => answerAll(answer, cases.slice(TIMED_CALLS)));
  return TIMED_CALLS / seconds;
}

const shareSure = (answers) => answers.filter(({ isSure }) => isSure).length / answers.length;

async function measureOwn(task, offTopic, embed) {
  const stub = await compiledStub(task, "quoted");
  const learnFrom = (cases) => timed(() => learn(stub, asCases(cases), { maxError: MAX_ERROR, embed }));
  const [{ learned: file }, seconds] = await learnFrom(task.train);
  const small = learned(stub, file, { embed });
  const answer = (text) =>
    small(text).catch((error) => (error instanceof ParseError ? { isSure: false } : Promise.reject(error)));
  const answers = await answerAll(answer, task.test);
  const tallies = task.test.map((one, at) => tally(one, answers[at].value));
  const sure = tallies.filter((_, at) => answers[at].isSure);
  const wrong = sure.filter(({ right, given, expected }) => right < Math.max(given, expected));
  const figures = {
    f1: f1(tallies),
    sure: shareSure(answers),
    wrong: wrong.length / sure.length,
    offTopic: shareSure(await answerAll(answer, offTopic)),
    megabytes: Buffer.byteLength(JSON.stringify(file)) / 1e6,
  };
  if (embed) return figures;
  const [, tenth] = await learnFrom(task.train.slice(0, task.train.length / 10));
  return { ...figures, seconds, growth: seconds / tenth, rate: await callsPerSecond(answer, task.test) };
}

async function measurePeer(task) {
  const [answer, seconds] = await timed(() => trainPeer(task));
  const answers = await answerAll(answer, task.test);
  const tallies = task.test.map((one, at) => tally(one, answers[at]));
  return { f1: f1(tallies), seconds, rate: await callsPerSecond(answer, task.test) };
}

/** With `isTraining`, a fifth of the training cases stands in for the test cases. */
export async function measureLearned(tasks, allTasks, isTraining) {
  const divided = ({ train, wholeTest, ...task }) =>
    isTraining
      ? { ...task, train: train.filter((_, at) => at % 5), test: train.filter((_, at) => at % 5 === 0) }
      : { ...task, train, test: wholeTest };
  const embed = keptEmbed();
  const results = [];
  for (const task of tasks.map(divided)) {
    console.error(task.name);
    const others = allTasks.filter(({ name }) => name !== task.name).map(divided);
    // As many of each, or the largest set would decide.
    const each = Math.min(...others.map(({ test }) => test.length));
    const isSnips = ({ name }) => task.name === "banking77" && ["GetWeather", "PlayMusic"].includes(name);
    const offTopic = (others.some(isSnips) ? others.filter(isSnips) : others).flatMap(({ test }) =>
      test.slice(0, each),
    );
    const [plain, embedded] = [await measureOwn(task, offTopic), await measureOwn(task, offTopic, embed)];
    results.push({ task, plain, embedded, peer: await measurePeer(task) });
  }
  return results;
}

const fixed = (figure) => figure.toFixed(3);
const percent = (share) => (Number.isNaN(share) ? "" : `${(100 * share).toFixed(1)}%`);

/** Each is its name, the figure, how that is written, and its bound. */
function targetsOf({ task, plain, embedded, peer }) {
  const [alone, withEmbed] = F1_TARGETS[task.name] ?? [];
  const targets = [
    ["F1", plain.f1, fixed, { least: alone }],
    ["F1 with `embed`", embedded.f1, fixed, { least: withEmbed }],
    ["calls a second", plain.rate, round, { least: 5000 }],
    ["F1 against NLP.js", plain.f1, fixed, { least: peer.f1 }],
    ["calls a second against NLP.js", plain.rate, round, { least: peer.rate }],
    ["growth of the time to learn", plain.growth, round, { most: 12 }],
  ];
  if (task.name === "banking77") {
    targets.push(
      ["sure", plain.sure, percent, { least: 0.85 }],
      ["wrong, of those", plain.wrong, percent, { most: MAX_ERROR }],
      ["sure of SNIPS", plain.offTopic, percent, { most: 0.05 }],
      ["seconds to learn", plain.seconds, round, { most: 60 }],
      ["MB", Math.max(plain.megabytes, embedded.megabytes), round, { most: 5 }],
    );
  }
  return targets.flatMap(([what, figure, write, { least, most }]) => {
    const bound = least ?? most;
    if (bound === undefined) return [];
    const text = `${task.name}, ${what}: ${write(figure)}, for a target of ${write(bound)}.`;
    return { text, isMet: least === undefined ? figure <= most : figure >= least };
  });
}

export function describeLearned(results) {
  const line = (name, cell) => [name, ...results.map(cell)];
  const both = (key, write) => (result) =>
    [result.plain, result.embedded].map((one) => write(one[key]) || "-").join(" / ");
  const count = (cases) => cases.length.toLocaleString("en");
  const figures = table([
    line("", ({ task }) => task.name),
    line("Training / test cases", ({ task }) => `${count(task.train)} / ${count(task.test)}`),
    line("**F1**", ({ plain }) => fixed(plain.f1)),
    line("F1 with `embed`", ({ embedded }) => fixed(embedded.f1)),
    line("F1 of NLP.js", ({ peer }) => fixed(peer.f1)),
    line("Sure, without / with `embed`", both("sure", percent)),
    line("Wrong, of those", both("wrong", percent)),
    line("Sure of off-topic texts", both("offTopic", percent)),
    line(
      "File, in MB",
      both("megabytes", (size) => size.toFixed(1)),
    ),
    line("**Calls a second**", ({ plain }) => round(plain.rate)),
    line("Calls a second of NLP.js", ({ peer }) => round(peer.rate)),
    line("Seconds to learn", ({ plain }) => plain.seconds.toFixed(1)),
    line("That, over the time for a tenth", ({ plain }) => `${plain.growth.toFixed(1)}×`),
    line("Seconds to train NLP.js", ({ peer }) => peer.seconds.toFixed(1)),
  ]);
  const targets = results.flatMap(targetsOf);
  const missed = targets.filter(({ isMet }) => !isMet).map(({ text }) => `- **Missed:** ${text}`);
  const setup = `\`maxError\` is ${MAX_ERROR}, \`embed\` is ${EMBEDDING_MODEL}, and NLP.js is at ${versionOf("@nlpjs/basic")}.`;
  const verdict = `${targets.length - missed.length} of ${targets.length} targets are met.`;
  return [figures, `${setup} ${verdict}`, missed.join("\n")].join("\n\n").trim();
}
