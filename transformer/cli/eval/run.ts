// What `declaim eval` and `declaim tune` share: finding the stubs and their cases, and the worker.
import { fork } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { casesFilesIn, EVALS_FOLDER } from "../../cases/find.js";
import { isError } from "../../plan/diagnostics.js";
import type { StubPlan } from "../../plan/plan.js";
import { describeDiagnostic, shownPath } from "../../project/describe.js";
import { configPathOf, type OpenProject, openProjects } from "../../project/open-project.js";
import { formatDiagnostic, printable } from "../../project/print.js";
import { didYouMean } from "../../read/spelling.js";
import { buildForTrials } from "../../studio/build.js";
import { findPackage } from "../../support/installed.js";
import { UsageError } from "../../support/usage-error.js";
import type { SharedFlags } from "./commands.js";
import type { Answer, Outcome, Start, Target } from "./orders.js";

const OWN_FOLDER = resolve(__dirname, "../../../..");

interface Found {
  project: OpenProject;
  file: string;
  plan: StubPlan;
}

export interface Selected extends Target {
  project: OpenProject;
  judge: Start["judge"];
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
    const judge =
      flags.score === undefined ? undefined : { file: findStub([project], flags.score).file, name: flags.score };
    const { slots } = plan.input();
    return { project, file, name, slots, cases, replies: `${base}.replies.json`, tuning: `${base}.tuned.json`, judge };
  });
}

function findStub(projects: readonly OpenProject[], name: string): Found {
  const plans = projects.flatMap((project) => project.reader.allPlans().map((plan) => ({ project, ...plan })));
  const broken = plans.find(({ brokenStubs }) => brokenStubs.some((stub) => stub.name === name));
  if (broken) {
    const errors = broken.diagnostics.filter(isError).map((one) => describeDiagnostic(broken.project.reader, one));
    throw new UsageError([`${name} has build errors.`, ...errors.map(formatDiagnostic)].join("\n"));
  }
  const all = plans.flatMap(({ project, fileName, stubs }) => stubs.map((plan) => ({ project, file: fileName, plan })));
  const [found, ...others] = all.filter(({ plan }) => plan.name === name);
  if (!found)
    throw new UsageError(
      `There is no stub named "${name}".${didYouMean(
        name,
        all.map(({ plan }) => plan.name),
      )}`,
    );
  const other = others.find(({ file }) => file !== found.file);
  if (other)
    throw new UsageError(`${shownPath(found.file)} and ${shownPath(other.file)} both have a stub ${name}. Rename one.`);
  return found;
}

export async function runStubs(selected: Selected[], flags: SharedFlags, task: Start["task"]): Promise<Outcome[]> {
  const { setup, model, cache, replay, concurrency } = flags;
  if (flags.env !== undefined) process.loadEnvFile(flags.env);
  const outcomes: Outcome[] = [];
  for (const project of new Set(selected.map((one) => one.project))) {
    // This copy would not know another's stubs.
    if (findPackage("declaim", dirname(project.configPath))?.folder !== OWN_FOLDER)
      throw new UsageError(`${task.type} needs the declaim that the project has installed. Run "npx declaim" there.`);
    const targets = selected.filter((one) => one.project === project).map(({ project: _, ...target }) => target);
    const options = { setup: setup && resolve(setup), judge: targets[0]?.judge, model, cache, replay, concurrency };
    const answer = await ask({ build: buildForTrials(project), targets, task, ...options });
    if ("failure" in answer) throw new UsageError(printable(answer.failure));
    outcomes.push(...answer.outcomes);
  }
  return outcomes;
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
