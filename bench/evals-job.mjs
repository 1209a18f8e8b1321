// One eval, in a process of its own. It prints the CPU time of each step, and its memory.
import { equal } from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { configure, neutralDialect } from "declaim";
import { compare, evaluate } from "declaim/evals";
import { catalogue } from "./data.mjs";

const { subject0 } = await import(pathToFileURL(process.argv[2]));
const { count, cache } = JSON.parse(process.argv[3]);
const expected = catalogue(1);
const replies = [expected, { ...expected, title: "Other" }].map((answer) => JSON.stringify(answer));
const cases = Array.from({ length: count }, (_, index) => ({ args: [`topic ${index}`], expected }));
let requests = 0;

/** One answer in five has a wrong title. */
async function generate() {
  const content = replies[Number(requests++ % 5 === 0)];
  return { message: { role: "assistant", content }, stop: "complete", usage: { inputTokens: 1, outputTokens: 1 } };
}
const model = { provider: "bench", name: "bench", mode: "native", dialect: neutralDialect, generate };

async function timed(work) {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return [result, (user + system) / 1e6];
}

const [report, evaluating] = await timed(() => evaluate(configure(subject0, { model }), cases, { cache }));
const [{ paired }, comparing] = await timed(() => compare(report, report));
equal(paired, count);
console.log(JSON.stringify({ evaluating, comparing, megabytes: process.resourceUsage().maxRSS / 1000, requests }));
