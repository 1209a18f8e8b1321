import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SUGGESTED_OPENAI_MODEL } from "../../src/core/model-names.js";
import { shownPath } from "../project/describe.js";
import { configPathOf, openProjects } from "../project/open-project.js";
import { printable } from "../project/print.js";
import { compilerProblem, findPackage, installedCompiler, isNative } from "../support/installed.js";
import { nearestFolderWith } from "../support/nearest.js";
import { UsageError } from "../support/usage-error.js";
import type { ProjectFlags } from "./flags.js";
import { addFirstStub, hasStubs, outputOf, writeFirstStub } from "./init/first-stub.js";
import { setValue, valueAt } from "./init/json.js";
import { addEditorEntry, addHostPlugins, addTransformerEntry, type Note } from "./init/plugins.js";
import { checkSetUp } from "./setup/check.js";
import { compilerOf, type Solution, writesJavaScript } from "./setup/commands.js";
import { withCompiler } from "./setup/scripts.js";
import { type Survey, survey } from "./setup/survey.js";

export function init(flags: ProjectFlags): number {
  const configPath = configPathOf(flags.project);
  const folder = dirname(configPath);
  if (!configPath.endsWith(".json") || !existsSync(folder))
    throw new UsageError(`There is no folder ${flags.project}.`);
  const changes: string[] = [];
  const note: Note = (path, change) => void changes.push(`${shownPath(path)}: ${change}`);
  const found = survey(folder);
  const compiler = findPackage("typescript", folder);
  const problem = compilerProblem(compiler);
  const isNew = !existsSync(configPath);
  if (problem && !isNew) throw new UsageError(`${problem}\nThen run declaim init again.`);

  let next: string[];
  const sources = isNew ? createConfig(configPath, found, note) : folder;
  if (problem) {
    const stub = writeFirstStub(sources);
    if (stub) note(stub, "added a first stub");
    next = [`${problem}\n  Then run declaim init again.`];
  } else {
    const solution = { configPath, projects: openProjects(configPath) };
    try {
      next = setUp(solution, found, note);
    } finally {
      for (const project of solution.projects) project.close();
    }
  }
  const seen = [
    compiler ? `TypeScript ${compiler.version}` : "no compiler",
    ...new Set(found.hosts.map(({ name }) => name)),
  ];
  const done = changes.length > 0 ? changes.map((change) => `  ${change}`) : ["  Nothing to change."];
  const steps = next.map((step) => `  ${step}`);
  console.log(printable([`Found ${seen.join(", ")}.`, ...done, "", "Next:", ...steps].join("\n")));
  return 0;
}

function isBundled({ hosts, usesPlugin }: Survey): boolean {
  return usesPlugin || hosts.some(({ isTestRunner }) => !isTestRunner);
}

/** Gives the folder of the sources. */
function createConfig(configPath: string, found: Survey, note: Note): string {
  const folder = dirname(configPath);
  const isFlat = readdirSync(folder).some((name) => /(?<!\.d|\.config)\.[cm]?tsx?$/.test(name));
  const rootDir = isFlat ? "." : "src";
  const compilerOptions = {
    target: "es2022",
    module: isBundled(found) ? "preserve" : "nodenext",
    types: findPackage("@types/node", folder) && ["node"],
    strict: true,
    skipLibCheck: true,
    ...(isBundled(found) ? { noEmit: true } : { rootDir, outDir: "dist", sourceMap: true }),
  };
  writeFileSync(configPath, `${JSON.stringify({ compilerOptions, include: [rootDir] }, undefined, 2)}\n`);
  note(configPath, "created");
  return join(folder, rootDir);
}

/** Gives the steps that are left to the user. */
function setUp(solution: Solution, found: Survey, note: Note): string[] {
  const { configPath, projects } = solution;
  const isClassic = !isNative(installedCompiler(dirname(configPath)));
  const hasTspc = isClassic && found.dependencies.includes("ts-patch");
  const withStubs = projects.filter(hasStubs);
  const targets = withStubs.length > 0 ? withStubs : projects.slice(0, 1);
  for (const project of targets) {
    if (hasTspc || (isClassic && !isBundled(found))) addTransformerEntry(project, note);
    if (isClassic) addEditorEntry(project, note);
    if (!project.reader.compiler.strictNullChecks) {
      setValue(project.configPath, ["compilerOptions", "strictNullChecks"], true);
      note(project.configPath, "turned strictNullChecks on, without which types lose their null");
    }
    project.update();
  }
  const [main] = targets;
  const stub = main && withStubs.length === 0 ? addFirstStub(main) : undefined;
  if (stub) note(stub, "added a first stub");
  if (main) addHostPlugins(main, found, note);

  const compile = hasTspc ? "tspc" : "declaim build";
  const flags = [
    ...(main?.configPath !== configPath || main.references.length > 0 ? ["-b"] : []),
    ...(configPath === join(found.folder, "tsconfig.json") ? [] : ["-p", JSON.stringify(shownPath(configPath))]),
  ];
  const build = [compile, ...flags].join(" ").replace("-b -p", "-b");
  if (!isBundled(found)) editScripts({ configPath, projects: targets }, found, compile, build, note);

  const now = survey(dirname(configPath));
  const script = isBundled(now)
    ? ["dev", "build"].find((name) => name in now.scripts)
    : now.commands.find(
        (one) => main && writesJavaScript(one, main, solution, now) && !/ (-w|--watch)\b/.test(one.text),
      )?.script;
  const output = stub && main && !isBundled(now) && outputOf(stub, main.config.options);
  const specifier = output && `./${shownPath(output)}`;
  return [
    ...checkSetUp(solution).map(({ file, message }) => `${file}: ${message}`),
    script ? `${packageManager(now.folder)} run ${script}` : isBundled(now) ? "npx declaim check" : `npx ${build}`,
    // Only a path that no shell would read as more than text.
    ...(specifier && /^[\p{L}\p{N} ./_-]+$/u.test(specifier)
      ? [
          "Then, with your provider's key set:",
          `DECLAIM_MODEL=openai:${SUGGESTED_OPENAI_MODEL} node -e 'import("${specifier}").then((m) => m.recipe("lasagna")).then(console.log)'`,
        ]
      : []),
  ];
}

function editScripts(solution: Solution, found: Survey, compile: string, build: string, note: Note): void {
  const manifest = join(found.folder, "package.json");
  if (!existsSync(manifest)) return;
  const builds = found.commands.filter((command) =>
    solution.projects.some((project) => writesJavaScript(command, project, solution, found)),
  );
  for (const command of builds) {
    const used = compilerOf(command);
    if (used === compile || used === "declaim build" || (compile === "tspc" && found.patchesTsc)) continue;
    const keys = ["scripts", command.script];
    setValue(manifest, keys, withCompiler(String(valueAt(manifest, keys)), command, compile));
    note(manifest, `the script "${command.script}" runs ${compile} in place of ${used}`);
  }
  if (builds.length > 0 || "build" in found.scripts || solution.projects.every(({ config }) => config.options.noEmit))
    return;
  setValue(manifest, ["scripts", "build"], build);
  note(manifest, `added the script "build": ${build}`);
}

function packageManager(folder: string): string {
  const locks = { pnpm: "pnpm-lock.yaml", yarn: "yarn.lock", bun: "bun.lock" };
  return Object.entries(locks).find(([, lock]) => nearestFolderWith(lock, folder))?.[0] ?? "npm";
}
