// What `declaim eval` and `declaim tune` share: finding the stubs and their cases, and the worker.
import { fork } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { casesFilesIn, EVALS_FOLDER } from "../../cases/find.js";
import { shownPath } from "../../project/describe.js";
import { configPathOf, type OpenProject, openProjects } from "../../project/open-project.js";
import { printable } from "../../project/print.js";
import { buildForTrials } from "../../studio/build.js";
import { findPackage } from "../../support/installed.js";
import { UsageError } from "../../support/usage-error.js";
import type { SharedFlags } from "./commands.js";
import { findScorer, findStub } from "./find.js";
import type { Answer, Start, StubResult, Target } from "./orders.js";

const OWN_FOLDER = resolve(__dirname, "../../../..");

export interface Selected extends Target {
  project: OpenProject;
}

/** The stubs with these names or, with none, all that have a file in `evals`. */
export function selectStubs(names: string[], flags: SharedFlags): Selected[] {
  const configPath = configPathOf(flags.project);
  const folder = join(dirname(configPath), EVALS_FOLDER);
  const files = casesFilesIn(folder);
  const wanted = [...new Set(names.length > 0 ? names : files.keys())];
  if (flags.cases !== undefined && names.length !== 1) throw new UsageError("--cases needs the name of one stub.");
  if (wanted.length === 0)
    throw new UsageError(`There are no cases. Put a stub's in ${shownPath(join(folder, "<stub>.jsonl"))} or .csv.`);

  const projects = openProjects(configPath);
  return wanted.map((name) => {
    const { project, file, plan } = findStub(projects, name);
    const [only, other] = (files.get(name) ?? []).map(shownPath);
    const cases = flags.cases ?? only;
    const base = shownPath(join(folder, name));
    if (cases === undefined) throw new UsageError(`${name} has no cases. Put them in ${base}.jsonl or .csv.`);
    if (other && flags.cases === undefined)
      throw new UsageError(`${name} has both ${only} and ${other}. Keep one, or name it with --cases.`);
    const { slots } = plan.input();
    return { project, file, name, slots, cases, replies: `${base}.replies.json`, tuning: `${base}.tuned.json` };
  });
}

export async function runStubs(selected: Selected[], flags: SharedFlags, task: Start["task"]): Promise<StubResult[]> {
  const { setup, model, cache, replay, concurrency, ignore, contextKey } = flags;
  const options = {
    model,
    cache,
    replay,
    concurrency,
    ignore,
    contextKey,
    ordered: flags.ordered ?? flags.orderedField,
  };
  if (flags.env !== undefined) process.loadEnvFile(flags.env);
  const results: StubResult[] = [];
  for (const project of new Set(selected.map((one) => one.project))) {
    // This copy would not know another's stubs.
    if (findPackage("declaim", dirname(project.configPath))?.folder !== OWN_FOLDER)
      throw new UsageError(`${task.type} needs the declaim that the project has installed. Run "npx declaim" there.`);
    const targets = selected.filter((one) => one.project === project).map(({ project: _, ...target }) => target);
    const scorer = flags.score === undefined ? undefined : findScorer(project, flags.score);
    const build = buildForTrials(project);
    const answer = await ask({ build, setup: setup && resolve(setup), targets, task, scorer, ...options });
    if ("failure" in answer) throw new UsageError(printable(answer.failure));
    results.push(...answer.results);
  }
  return results;
}

/** The user's code may exit, or keep a server running, so it gets a process of its own. */
function ask(start: Start): Promise<Answer> {
  const worker = fork(require.resolve("./worker.js"), { execArgv: [] });
  return new Promise<Answer>((settle) => {
    const failure = "The project's code ended the process. Keep stubs in modules that only declare things.";
    worker.once("message", settle).once("close", () => settle({ failure }));
    worker.send(start, () => {});
  }).finally(() => worker.kill("SIGKILL"));
}
