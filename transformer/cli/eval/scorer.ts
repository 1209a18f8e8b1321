// Finds the stub or the function that `--score` names.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { shownPath } from "../../project/describe.js";
import type { OpenProject } from "../../project/open-project.js";
import { followAlias } from "../../read/queries.js";
import { didYouMean } from "../../read/spelling.js";
import { findStub } from "../../runner/stubs.js";
import { UsageError } from "../../support/usage-error.js";
import type { Scorer } from "./worker.js";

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
  if (stubs.includes(written)) return { ...findStub([project], written).place, isStub: true };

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
