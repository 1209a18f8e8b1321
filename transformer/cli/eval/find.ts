// Finds the stub or the function that a name on the command line stands for.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isError } from "../../plan/diagnostics.js";
import type { StubPlan } from "../../plan/plan.js";
import { describeDiagnostic, shownPath } from "../../project/describe.js";
import type { OpenProject } from "../../project/open-project.js";
import { formatDiagnostic } from "../../project/print.js";
import { followAlias } from "../../read/queries.js";
import { didYouMean } from "../../read/spelling.js";
import { UsageError } from "../../support/usage-error.js";
import type { Scorer } from "./worker.js";

interface FoundStub {
  project: OpenProject;
  file: string;
  plan: StubPlan;
}

export function findStub(projects: readonly OpenProject[], name: string): FoundStub {
  const plans = projects.flatMap((project) => project.reader.allPlans().map((plan) => ({ project, ...plan })));
  const broken = plans.find(({ brokenStubs }) => brokenStubs.some((stub) => stub.name === name));
  if (broken) {
    const errors = broken.diagnostics.filter(isError).map((one) => describeDiagnostic(broken.project.reader, one));
    throw new UsageError([`${name} has build errors.`, ...errors.map(formatDiagnostic)].join("\n"));
  }
  const all = plans.flatMap(({ project, fileName, stubs }) => stubs.map((plan) => ({ project, file: fileName, plan })));
  const [found, ...others] = all.filter(({ plan }) => plan.name === name);
  const names = all.map(({ plan }) => plan.name);
  if (!found) throw new UsageError(`There is no stub named "${name}".${didYouMean(name, names)}`);
  const other = others.find(({ file }) => file !== found.file);
  if (other)
    throw new UsageError(`${shownPath(found.file)} and ${shownPath(other.file)} both have a stub ${name}. Rename one.`);
  return found;
}

/** `--score` names a stub, a function that the project exports, a module's default export, or `FILE#EXPORT`. */
export function findScorer(project: OpenProject, written: string): Scorer {
  if (/\.[cm]?[jt]sx?(#[^#]+)?$/.test(written)) {
    const [file = "", name = "default"] = written.split(/#(?=[^#.]+$)/);
    if (!existsSync(file)) throw new UsageError(`There is no ${file} in ${process.cwd()}.`);
    return { file: resolve(file), name, isStub: false };
  }
  const { compiler } = project.reader;
  const stubs = project.reader
    .allPlans()
    .flatMap((plan) => [...plan.stubs, ...plan.brokenStubs].map(({ name }) => name));
  if (stubs.includes(written)) return { file: findStub([project], written).file, name: written, isStub: true };

  // Not a file that only passes the export on.
  const declaresIt = (file: string): boolean => {
    const module = compiler.checker.getSymbolAtLocation(compiler.sourceFile(file));
    const symbol = module && compiler.checker.getExportsOfModule(module).find(({ name }) => name === written);
    const declarations = symbol ? compiler.declarationsOf(followAlias(compiler, symbol)) : [];
    return declarations.some((node) => node.getSourceFile().fileName === file);
  };
  const [file, other] = compiler
    .fileNames()
    .filter((name) => compiler.originOf(name) === "project" && compiler.textOf(name).includes(written))
    .filter(declaresIt);
  if (file === undefined) {
    const advice = didYouMean(written, stubs) || ` Export it, or name its file, as in --score score.ts#${written}.`;
    throw new UsageError(`The project has no stub or exported function named "${written}".${advice}`);
  }
  if (other !== undefined) {
    const [first, second] = [file, other].map(shownPath);
    throw new UsageError(`${first} and ${second} both export ${written}. Name one, as in --score ${first}#${written}.`);
  }
  return { file: resolve(file), name: written, isStub: false };
}
