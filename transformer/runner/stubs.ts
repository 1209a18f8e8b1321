// The stubs that a command can run: those that are declared, and those that wrap one.
import { join } from "node:path";
import { casesFilesIn, EVALS_FOLDER } from "../cases/find.js";
import { isError } from "../plan/diagnostics.js";
import type { StubPlan, StubSite } from "../plan/plan.js";
import { describeDiagnostic, shownPath } from "../project/describe.js";
import type { OpenProject } from "../project/open-project.js";
import { formatDiagnostic } from "../project/print.js";
import type { ProjectReader } from "../read/project.js";
import { didYouMean } from "../read/spelling.js";
import { spanOf, textOf } from "../read/syntax.js";
import { findWrappers } from "../read/wrappers.js";
import { UsageError } from "../support/usage-error.js";
import type { StubPlace } from "./modules.js";

export interface FoundStub {
  project: OpenProject;
  place: StubPlace;
  site: StubSite;
  /** Its own or, for a wrapper, that of the declared stub at the bottom. */
  plan: StubPlan;
}

const known = new WeakMap<ProjectReader, FoundStub[]>();

/** The declared ones come first. */
export function stubsOf(project: OpenProject): FoundStub[] {
  const { reader } = project;
  const found = known.get(reader) ?? readStubs(project);
  known.set(reader, found);
  return found;
}

function readStubs(project: OpenProject): FoundStub[] {
  const { reader } = project;
  const declared = reader
    .allPlans()
    .flatMap(({ fileName: file, stubs }) =>
      stubs.map((plan) => ({ project, place: { file, name: plan.name }, site: plan, plan })),
    );
  const names = declared.map(({ plan }) => plan.name);
  const wrappers = findWrappers(reader.compiler, names).flatMap(({ declaration, ...place }) => {
    const plan = reader.planOf(place.wraps.file)?.stubs.find(({ name }) => name === place.wraps.name);
    const site = { name: place.name, span: spanOf(declaration), isExported: true, signature: textOf(declaration) };
    return plan ? { project, place, site, plan } : [];
  });
  return [...declared, ...wrappers];
}

/** By its name alone, as a command line and a file of cases give it. A declared stub wins over a wrapper. */
export function findStub(projects: readonly OpenProject[], name: string): FoundStub {
  refuseBroken(projects, name);
  const all = projects.flatMap(stubsOf);
  const named = all.filter(({ place }) => place.name === name);
  const declared = named.filter(({ place }) => !place.wraps);
  const [found, ...others] = declared.length > 0 ? declared : named;
  if (!found) {
    for (const { reader } of projects) {
      const broken = reader.allPlans().flatMap(({ brokenStubs }) => brokenStubs.map((stub) => stub.name));
      const wrapper = findWrappers(reader.compiler, broken).find((one) => one.name === name);
      if (wrapper) refuseBroken(projects, wrapper.wraps.name);
    }
    const advice =
      didYouMean(
        name,
        all.map(({ place }) => place.name),
      ) || " One that wraps another must be an exported const.";
    throw new UsageError(`There is no stub named "${name}".${advice}`);
  }
  const other = others.find(({ place }) => place.file !== found.place.file);
  if (other) throw nameClash(found, other);
  return found;
}

function refuseBroken(projects: readonly OpenProject[], name: string): void {
  for (const { reader } of projects) {
    const broken = reader.allPlans().find(({ brokenStubs }) => brokenStubs.some((stub) => stub.name === name));
    const errors = broken?.diagnostics.filter(isError).map((one) => formatDiagnostic(describeDiagnostic(reader, one)));
    if (errors) throw new UsageError([`${name} has build errors.`, ...errors].join("\n"));
  }
}

export function nameClash({ place: first }: FoundStub, { place: second }: FoundStub): UsageError {
  return new UsageError(
    `${shownPath(first.file)} and ${shownPath(second.file)} both have a stub ${first.name}. Rename one.`,
  );
}

/** A stub's file of cases, which may be yet to be made. `root` is the folder of `tsconfig.json`. */
export function casesFileOf(root: string, name: string): { file: string; hasCases: boolean } {
  const folder = join(root, EVALS_FOLDER);
  const [only, other] = (casesFilesIn(folder).get(name) ?? []).map(shownPath);
  if (other) throw new UsageError(`${name} has both ${only} and ${other}. Keep one.`);
  return { file: only ?? shownPath(join(folder, `${name}.jsonl`)), hasCases: only !== undefined };
}
