// Takes samples of several contenders in turn, so that a change in the machine's load falls on all alike.
import { execFile, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { BENCH, ENVIRONMENT, modulesOf } from "./prepare.mjs";

/** A sample that takes longer is stopped, and reported as over the cap. */
export const CAP_SECONDS = 120;

/** A contender that has used this much of a row's time sits out its later rounds. */
const BUDGET_MS = 15_000;

/**
 * Gives each contender's sample with the median figure, and how many it had; `undefined` if it went over the cap.
 * Those in `compared` decide a target, and take every round.
 */
export async function interleave(samplers, rounds, compared = Object.keys(samplers)) {
  const records = Object.entries(samplers).map(([name, sample]) => ({ name, sample, samples: [], spent: 0 }));
  for (let round = 0; round < rounds; round++) {
    for (const record of round % 2 === 0 ? records : records.toReversed()) {
      if (record.spent > BUDGET_MS && !compared.includes(record.name)) continue;
      const start = performance.now();
      const sample = await record.sample();
      if (sample) record.samples.push(sample);
      record.spent += performance.now() - start;
    }
  }
  const median = (samples) => samples.toSorted((a, b) => a.figure - b.figure)[samples.length >> 1];
  return Object.fromEntries(
    records.map(({ name, samples }) => [name, samples[0] && { ...median(samples), samples: samples.length }]),
  );
}

/** Starts a worker for each library, and gives `use` a function for each that runs a task in it. */
export async function withWorkers(libraries, use) {
  const children = [];
  const workers = {};
  try {
    for (const library of libraries) {
      const { contender, subjects } = await modulesOf(library);
      const child = fork(join(BENCH, "worker.mjs"), [contender, subjects], {
        env: ENVIRONMENT,
        execArgv: ["--expose-gc"],
      });
      children.push(child);
      const exited = once(child, "exit").then(() => {
        if (!child.killed) throw new Error(`The worker for ${library} failed.`);
        return [];
      });
      const answer = async () => (await Promise.race([once(child, "message"), exited]))[0];
      await answer();
      workers[library] = async (task) => {
        if (child.killed) return undefined;
        child.send(task);
        const cap = setTimeout(() => child.kill(), CAP_SECONDS * 1000);
        return answer().finally(() => clearTimeout(cap));
      };
    }
    return await use(workers);
  } finally {
    for (const child of children) child.kill();
  }
}

/** Runs one task in every worker, after `warmUp` has let each compile its code. */
export async function compare(workers, task, { rounds, compared, warmUp = task, warmUps = 3 }) {
  const doing = (given) => Object.fromEntries(Object.entries(workers).map(([name, run]) => [name, () => run(given)]));
  await interleave(doing(warmUp), warmUps, compared);
  return interleave(doing(task), rounds, compared);
}

/** Runs a script under Node. `figure` is its wall time in ms, and `cpu` that of it and all that it starts. */
export async function timeProcess(args, cwd) {
  const start = performance.now();
  const command = ["-c", '"$@" && times >&2', "bash", process.execPath, ...args];
  const { stdout, stderr } = await promisify(execFile)("bash", command, { cwd, env: ENVIRONMENT });
  const figure = performance.now() - start;
  const times = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return {
    figure,
    cpu: times.reduce((sum, [, minutes, seconds]) => sum + minutes * 60_000 + seconds * 1000, 0),
    stdout,
  };
}
