// What is certain to keep a project's stubs from being compiled, or compiled rightly.
import { dirname } from "node:path";
import { CATALOGUE, type ProblemName } from "../../plan/diagnostics.js";
import { type DiagnosticReport, shownPath } from "../../project/describe.js";
import type { OpenProject } from "../../project/open-project.js";
import { compilerProblem, findPackage, installedCompiler, isNative } from "../../support/installed.js";
import { ENTRY_TEXT, isTransformerEntry, isWholeEntry } from "./plugin-entry.js";
import { buildsOf, type Manifest, mayPatchTsc, readManifest, type Solution, writesJavaScript } from "./scripts.js";

function errorAt(path: string, name: ProblemName, message: string): DiagnosticReport {
  return { file: shownPath(path), line: 1, column: 1, severity: "error", code: CATALOGUE[name], name, message };
}

/** With no compiler that declaim can use, nothing else can be checked. */
export function checkCompiler(configPath: string): DiagnosticReport | undefined {
  const problem = compilerProblem(findPackage("typescript", dirname(configPath)));
  return problem === undefined ? undefined : errorAt(configPath, "wrong-toolchain", problem);
}

export function checkSetUp(solution: Solution): DiagnosticReport[] {
  const { configPath, projects } = solution;
  // Of several projects, one may hold only a bundler's config.
  const withWork = projects.filter(({ reader }) => reader.allPlans().length > 0);
  const reports = (withWork.length > 0 ? withWork : projects.slice(0, 1)).flatMap((project) => {
    // In a workspace, a package may have its own build script.
    const manifests = [configPath, project.configPath].map((path) => readManifest(dirname(path)));
    return [...checkConfig(project), ...checkScripts(project, solution, manifests)];
  });
  return [...new Map(reports.map((report) => [report.file + report.message, report])).values()];
}

function* checkConfig({ configPath, plugins, reader }: OpenProject): Iterable<DiagnosticReport> {
  const entry = plugins.find(isTransformerEntry);
  if (entry && !isWholeEntry(entry) && !isNative(installedCompiler(dirname(configPath))))
    yield errorAt(configPath, "incomplete-plugin", `The plugin entry must be ${ENTRY_TEXT}.`);
  if (!reader.compiler.strictNullChecks) {
    const fix = 'Set "strict": true in compilerOptions.';
    yield errorAt(configPath, "no-strict-null-checks", `Types lose their null without strictNullChecks. ${fix}`);
  }
}

function* checkScripts(project: OpenProject, solution: Solution, manifests: Manifest[]): Iterable<DiagnosticReport> {
  const { configPath, plugins } = project;
  const compiler = installedCompiler(dirname(configPath));
  const mayBePatched = !isNative(compiler) && manifests.some(mayPatchTsc);
  const other = plugins.find((one) => one?.transform && !isTransformerEntry(one));
  for (const manifest of manifests) {
    for (const build of buildsOf(manifest)) {
      const { script, program } = build;
      const inScript = (fault: string): DiagnosticReport =>
        errorAt(manifest.path, "wrong-toolchain", `The script "${script}" ${fault}`);
      // Anywhere else, plain tsc may only check types, before another tool builds.
      const isFinal = script === "build" && build.isLast;

      if (program === "tspc" && isNative(compiler)) {
        const fix = "Remove ts-patch, and build with declaim build; or install typescript@6.";
        yield inScript(`runs tspc, and ts-patch cannot patch TypeScript ${compiler.version}. ${fix}`);
      } else if (!writesJavaScript(build, project, solution)) {
        const hasOnlyReferences = build.configPath === solution.configPath && configPath !== solution.configPath;
        if (isFinal && hasOnlyReferences && !build.withReferences)
          yield inScript("builds nothing, as its tsconfig.json has only references. Add -b.");
      } else if (program === "tsc" && isFinal && !mayBePatched) {
        const instead = isNative(compiler) ? "declaim build" : "tspc or declaim build";
        yield inScript(
          `runs plain tsc, which leaves stubs out. Use ${instead}, or add --noEmit if it only checks types.`,
        );
      } else if (program === "tspc" && !findPackage("ts-patch", manifest.folder)) {
        yield inScript("needs ts-patch, which is not installed. Install it, or use declaim build.");
      } else if (program === "tspc" && !plugins.some(isTransformerEntry)) {
        const fix = `Add to compilerOptions: "plugins": [${ENTRY_TEXT}].`;
        yield errorAt(configPath, "missing-plugin", `No transformer compiles the stubs. ${fix}`);
      } else if (program === "declaim build" && other && !mayBePatched) {
        const fault = `runs declaim build, which runs no other transformer, such as ${other.transform}. Build with tspc.`;
        yield { ...inScript(fault), severity: "warning" };
      }
    }
  }
}
