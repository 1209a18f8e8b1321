// What the server knows of a stub's evals: where its cases are, and the reports since the studio started.
import { join } from "node:path";
import { SetupError } from "../../src/entries/internal.js";
import { casesFilesIn, EVALS_FOLDER } from "../cases/find.js";
import type { StubPlan } from "../plan/plan.js";
import { shownPath } from "../project/describe.js";
import type { OpenProject } from "../project/open-project.js";
import type { Catalog, EvalRun } from "./protocol.js";

const MOST_RUNS = 20;

export interface FoundStub {
  project: OpenProject;
  file: string;
  plan: StubPlan;
}

/** The file that `declaim eval` reads for a stub, or would. Throws where that command would refuse. */
export function casesFileOf({ plan }: FoundStub, catalog: Catalog, root: string): { file: string; hasCases: boolean } {
  const { name } = plan;
  if (plan.calls) throw new SetupError(`${name} returns tool calls, and only a value or text can be scored.`);
  const [first, second] = catalog.stubs.filter((stub) => stub.name === name);
  if (first && second)
    throw new SetupError(
      `${first.file} and ${second.file} both have a stub ${name}, and cases go by name. Rename one.`,
    );
  const folder = join(root, EVALS_FOLDER);
  const [only, other] = (casesFilesIn(folder).get(name) ?? []).map(shownPath);
  if (other) throw new SetupError(`${name} has both ${only} and ${other}. Keep one.`);
  return { file: only ?? shownPath(join(folder, `${name}.jsonl`)), hasCases: only !== undefined };
}

/** Each stub's latest reports, which outlast a reload of the page. */
export class EvalRuns {
  private readonly byStub = new Map<string, EvalRun[]>();

  of(stub: string): EvalRun[] {
    return this.byStub.get(stub) ?? [];
  }

  add(stub: string, { model, report, revision }: Omit<EvalRun, "number">): void {
    const earlier = this.of(stub);
    const number = (earlier.at(-1)?.number ?? 0) + 1;
    this.byStub.set(stub, [...earlier, { number, model, report, revision }].slice(-MOST_RUNS));
  }
}
