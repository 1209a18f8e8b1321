import { join } from "node:path";
import { timeProcess } from "../measure.mjs";
import { BENCH, modulesOf, writeFolder } from "../prepare.mjs";
import { atMost } from "../report.mjs";

export async function evals() {
  const { subjects } = await modulesOf("declaim");
  const folder = writeFolder("evals", { "keep.txt": "" });
  const job = async (task) =>
    JSON.parse((await timeProcess([join(BENCH, "evals-job.mjs"), subjects, JSON.stringify(task)])).stdout);
  const cachedJob = (count) => job({ count, cache: join(folder, `${count}.json`) });

  const [usual, large] = [await job({ count: 10_000 }), await job({ count: 100_000 })];
  const [fewWritten, written, read] = [await cachedJob(1000), await cachedJob(10_000), await cachedJob(10_000)];
  const seconds = (figure) => `${figure.toFixed(1)} s`;
  const growth = (what, small, big) => atMost(`${what} for ten times the cases`, big / small, 12);
  return {
    text: [
      `On 10,000 cases, \`evaluate\` took ${seconds(usual.evaluating)} of CPU time, and \`compare\` ${seconds(usual.comparing)}.`,
      `On 100,000 they took ${seconds(large.evaluating)} and ${seconds(large.comparing)}, in ${Math.round(large.megabytes)} MB.`,
      `With a cache, 10,000 cases took ${seconds(written.evaluating)} the first time, and ${seconds(read.evaluating)} the next.`,
    ].join("\n"),
    targets: [
      growth("`evaluate`: CPU", usual.evaluating, large.evaluating),
      growth("`evaluate`: memory", usual.megabytes, large.megabytes),
      growth("`evaluate`, filling a cache: CPU", fewWritten.evaluating, written.evaluating),
      growth("`compare`: CPU", usual.comparing, large.comparing),
      atMost("`evaluate`, with a full cache: requests", read.requests, 0, ""),
    ],
  };
}
