// npm run bench:accuracy -- DATA [--task NAME] [--row NAME] [--cases N] [--budget N] [--model FILE] [--orders | --nearest] [--write]
// npm run bench:accuracy -- DATA --confidence | --cascade [--task NAME] [--model FILE] [--threads N] [--training | --write]
// npm run bench:accuracy -- DATA --learned [--task NAME] [--training | --write]
// npm run bench:accuracy -- DATA --documents stand-in|local [--python FILE] [--model FILE] [--characters N] [--write]
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildServer, startServer } from "../../examples/dataframe/scripts/model/server.mjs";
import { obtainModel } from "../../examples/dataframe/scripts/model/sources.mjs";
import { installLlamaCpp } from "../../examples/dataframe/scripts/prepare.mjs";
import { linkDeclaim, ROOT, versionOf } from "../prepare.mjs";
import { fillPage } from "../report.mjs";
import { keptModel } from "./kept.mjs";
import { startProxy } from "./proxy.mjs";
import { tally } from "./score.mjs";
import { findDocuments, findTasks } from "./tasks.mjs";

const CALLS_AT_ONCE = 4;
/** Tokens for each call. Ax's optimiser sends over 3,000. */
const CONTEXT = 8192;
const HELD_OUT = 50;

// No key or address of the user's reaches a library.
for (const name of Object.keys(process.env)) {
  if (/^(DECLAIM|OPENAI|ANTHROPIC|LLAMA|LLAMACPP|AI_GATEWAY|BOUNDARY|OTEL)_/.test(name)) delete process.env[name];
}
Object.assign(process.env, { BAML_LOG: "off", DO_NOT_TRACK: "1" });

const { values: flags, positionals } = parseArgs({
  options: {
    task: { type: "string", multiple: true },
    row: { type: "string", multiple: true },
    cases: { type: "string" },
    budget: { type: "string" },
    model: { type: "string" },
    documents: { type: "string" },
    python: { type: "string" },
    characters: { type: "string" },
    nearest: { type: "boolean" },
    confidence: { type: "boolean" },
    cascade: { type: "boolean" },
    learned: { type: "boolean" },
    training: { type: "boolean" },
    threads: { type: "string" },
    orders: { type: "boolean" },
    write: { type: "boolean" },
  },
  allowPositionals: true,
});
// npm runs a script from the top of the repository.
const pathOf = (given) => resolve(process.env.INIT_CWD ?? ".", given);

async function modelFile() {
  const file = flags.model ? pathOf(flags.model) : await obtainModel();
  if (!file) throw new Error("No model could be downloaded.");
  return file;
}

if (flags.documents) {
  linkDeclaim();
  const { withLocalModel, withStandIn } = await import("./documents.mjs");
  const documents = positionals.flatMap((folder) => findDocuments(pathOf(folder)));
  if (documents.length === 0 || !["stand-in", "local"].includes(flags.documents)) {
    console.error("Name a folder that has documents.jsonl at any depth, and give --documents stand-in or local.");
    process.exit(2);
  }
  const sections =
    flags.documents === "local"
      ? {
          entities: await withLocalModel(
            documents,
            flags.model === "stand-in" ? undefined : await modelFile(),
            Number(flags.characters ?? 1800),
          ),
        }
      : { positions: await withStandIn(documents, flags.python && pathOf(flags.python)) };
  console.log(Object.values(sections).join());
  if (flags.write) fillPage("docs/accuracy-benchmark.md", sections);
  process.exit();
}

const found = positionals.flatMap((folder) => findTasks(pathOf(folder)));
const tasks = found.filter(({ name }) => flags.task?.includes(name) ?? true);
if (tasks.length === 0) {
  console.error(
    "Name a folder that has NAME.train.jsonl and NAME.test.jsonl, or train.csv and test.csv, at any depth.",
  );
  process.exit(2);
}

// These import declaim by its name.
linkDeclaim();

if (flags.learned) {
  const { describeLearned, measureLearned } = await import("./learned.mjs");
  const learned = describeLearned(await measureLearned(tasks, found, flags.training));
  console.log(learned);
  if (flags.write && !flags.training) fillPage("docs/accuracy-benchmark.md", { learned });
  process.exit();
}

const { map } = await import("declaim");
const { ROWS, SAME_EXAMPLES_ROWS } = await import("./rows.mjs");
const { ORDER_ROWS } = await import("./orders.mjs");
const { chart, describeLead, describeTargets, describeTask } = await import("./report.mjs");

const gguf = await modelFile();
const folder = join(ROOT, ".scratch/accuracy", basename(gguf, ".gguf"));
mkdirSync(folder, { recursive: true });

async function localModels() {
  installLlamaCpp();
  const { local } = await import("declaim/local");
  const model = local(gguf, { threads: flags.threads && Number(flags.threads) });
  return { model, keeping: keptModel(model, join(folder, "local.jsonl")) };
}

if (flags.cascade) {
  const { measureCascade } = await import("./cascade.mjs");
  const task = tasks.find(({ kind }) => kind === "label");
  if (!task) throw new Error("--cascade needs a task with labels.");
  const cascade = await measureCascade({ ...task, test: task.wholeTest }, await localModels(), flags.training);
  console.log(cascade);
  if (flags.write && !flags.training) fillPage("docs/accuracy-benchmark.md", { cascade });
  process.exit();
}

if (flags.confidence) {
  const { describeConfidence, measureConfidence } = await import("./confidence.mjs");
  const { errorChart } = await import("./error-chart.mjs");
  const { keeping } = await localModels();
  const results = [];
  for (const task of tasks) results.push(await measureConfidence(task, keeping, flags.training));
  if (flags.training) process.exit();
  const confidence = describeConfidence(results);
  console.log(confidence);
  if (flags.write) {
    fillPage("docs/accuracy-benchmark.md", { confidence });
    writeFileSync(join(ROOT, "docs/confidence.svg"), errorChart(results));
  }
  process.exit();
}

const proxy = await startProxy(join(folder, "replies.jsonl"), async () => {
  // Each slot keeps its own prompt, so copies of them would only cost time.
  const size = ["--parallel", String(CALLS_AT_ONCE), "--ctx-size", String(CALLS_AT_ONCE * CONTEXT), "--cache-ram", "0"];
  return (await startServer(buildServer(), gguf, size)).baseURL;
});
// So that the server is stopped too.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));

function checkServer() {
  if (proxy.failure) throw proxy.failure;
}

async function measure(task, row) {
  const budget = Number(flags.budget ?? task.budget);
  const run = { baseURL: proxy.baseURL, budget, concurrency: CALLS_AT_ONCE, folder, checkServer };
  console.error(`${task.name}: ${row.name}`);
  const answer = await row.make(task, run);
  const before = proxy.promptTokens;
  const answers = await map(async ({ text }) => answer(text), task.test, {
    concurrency: CALLS_AT_ONCE,
    onProgress({ done, total }) {
      checkServer();
      if (process.stderr.isTTY) process.stderr.write(`  ${done} of ${total}\r`);
    },
  });
  const tallies = task.test.map((one, at) => tally(one, answers[at].value));
  return { ...row, note: run.note, tallies, promptTokens: proxy.promptTokens - before };
}

const compared = flags.orders ? ORDER_ROWS : flags.nearest ? SAME_EXAMPLES_ROWS : ROWS;
const results = [];
for (const whole of tasks) {
  // The choice of a default must not see the test cases.
  const { train, test } = flags.orders
    ? { train: whole.train.slice(0, -HELD_OUT), test: whole.train.slice(-HELD_OUT).reverse() }
    : whole;
  const task = { ...whole, train, test: test.slice(0, Number(flags.cases ?? Infinity)) };
  const rows = [];
  for (const row of compared[task.kind] ?? []) {
    if (flags.row?.some((name) => row.name.startsWith(name)) ?? true) rows.push(await measure(task, row));
  }
  if (rows.length === 0) continue;
  results.push({ task, rows });
  console.log(`\n${describeTask({ task, rows })}\n`);
}

if (flags.nearest) {
  const nearest = results.map((result) => `${describeTask(result)}\n\n${describeLead(result)}`.trim()).join("\n\n");
  console.log(results.map(describeLead).join("\n"));
  if (flags.write) fillPage("docs/accuracy-benchmark.md", { nearest });
}
if (flags.orders || flags.nearest) process.exit();

const tables = results.map(describeTask).join("\n\n");
const targets = describeTargets(results);
const machine = [
  `${basename(gguf)}, on ${cpus()[0].model.trim()} with ${availableParallelism()} cores.`,
  `${["ai", "@boundaryml/baml", "@ax-llm/ax"].map((name) => `\`${name}\` ${versionOf(name)}`).join(", ")}.`,
].join("\n");
console.log(`${targets}\n\n${machine}`);
if (flags.write) {
  fillPage("docs/accuracy-benchmark.md", { tables, targets, machine });
  writeFileSync(join(ROOT, "docs/accuracy.svg"), chart(results));
}
process.exit();
