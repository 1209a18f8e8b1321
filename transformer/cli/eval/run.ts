// What `declaim eval`, `tune` and `calibrate` share: finding the stubs and their cases, and the worker.
import { dirname, join } from "node:path";
import { casesFilesIn, EVALS_FOLDER } from "../../cases/find.js";
import { shownPath } from "../../project/describe.js";
import { configPathOf, type OpenProject, openProjects } from "../../project/open-project.js";
import { buildWithStubs } from "../../runner/build.js";
import { checkSameDeclaim, Runner } from "../../runner/runner.js";
import { casesFileOf, findStub } from "../../runner/stubs.js";
import { UsageError } from "../../support/usage-error.js";
import type { SharedFlags } from "./commands.js";
import { findScorer } from "./scorer.js";
import type { EvalWorker, ResultOf, Target, Task } from "./worker.js";

export interface Selected extends Target {
  project: OpenProject;
}

/**
 * The stubs with these names or, with none, all that have a file in `evals`. With `sharesCases`, a wrapper with no cases
 * takes those of the stub inside it.
 */
export function selectStubs(names: string[], flags: SharedFlags, sharesCases = false): Selected[] {
  const configPath = configPathOf(flags.project);
  const folder = join(dirname(configPath), EVALS_FOLDER);
  const wanted = [...new Set(names.length > 0 ? names : casesFilesIn(folder).keys())];
  if (flags.cases !== undefined && names.length !== 1) throw new UsageError("--cases needs the name of one stub.");
  if (wanted.length === 0)
    throw new UsageError(`There are no cases. Put a stub's in ${shownPath(join(folder, "<stub>.jsonl"))} or .csv.`);

  const projects = openProjects(configPath);
  return wanted.map((name) => {
    const { project, place, plan } = findStub(projects, name);
    const base = shownPath(join(folder, name));
    const fileOf = (stub: string): string | undefined => {
      const { file, hasCases } = casesFileOf(dirname(configPath), stub);
      return hasCases ? file : undefined;
    };
    const cases = flags.cases ?? fileOf(name) ?? (sharesCases ? fileOf(plan.name) : undefined);
    if (cases === undefined) throw new UsageError(`${name} has no cases. Put them in ${base}.jsonl or .csv.`);
    const { slots } = plan.input();
    return { project, ...place, slots, cases, replies: `${base}.replies.json`, tuning: `${base}.tuned.json` };
  });
}

export async function runStubs<T extends Task>(
  selected: Selected[],
  flags: SharedFlags,
  task: T,
): Promise<ResultOf<T>[]> {
  const results: unknown[] = [];
  for (const project of new Set(selected.map((one) => one.project))) {
    checkSameDeclaim(project);
    const targets = selected.filter((one) => one.project === project).map(({ project: _, ...target }) => target);
    const scorer = flags.score !== undefined && findScorer(project, flags.score);
    const runner = new Runner<EvalWorker>(require.resolve("./worker.js"), { ...flags, build: buildWithStubs(project) });
    results.push(...(await runner.call("run", targets, task, flags, scorer).finally(() => runner.end())));
  }
  return results as ResultOf<T>[];
}
