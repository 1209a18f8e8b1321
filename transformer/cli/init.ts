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
import { findHosts, type Host } from "./init/hosts.js";
import { setValue, valueAt } from "./init/json.js";
import { addEditorEntry, addHostPlugins, addTransformerEntry, type Note } from "./init/plugins.js";
import { checkSetUp } from "./setup/check.js";
import {
  buildsOf,
  type Manifest,
  mayPatchTsc,
  readManifest,
  type Solution,
  writesJavaScript,
} from "./setup/scripts.js";

export function init(flags: ProjectFlags): number {
  const configPath = configPathOf(flags.project);
  const folder = dirname(configPath);
  if (!configPath.endsWith(".json") || !existsSync(folder))
    throw new UsageError(`There is no folder ${flags.project}.`);
  const changes: string[] = [];
  const note: Note = (path, change) => void changes.push(`${shownPath(path)}: ${change}`);
  const hosts = findHosts(readManifest(folder), folder);
  const compiler = findPackage("typescript", folder);
  const problem = compilerProblem(compiler);
  const isNew = !existsSync(configPath);
  if (problem && !isNew) throw new UsageError(`${problem}\nThen run declaim init again.`);

  let next: string[];
  const sources = isNew ? createConfig(configPath, hosts, note) : folder;
  if (problem) {
    const stub = writeFirstStub(sources);
    if (stub) note(stub, "added a first stub");
    next = [`${problem}\n  Then run declaim init again.`];
  } else {
    const solution = { configPath, projects: openProjects(configPath) };
    try {
      next = setUp(solution, hosts, note);
    } finally {
      for (const project of solution.projects) project.close();
    }
  }
  const seen = [compiler ? `TypeScript ${compiler.version}` : "no compiler", ...hosts.map(({ name }) => name)];
  const done = changes.length > 0 ? changes.map((change) => `  ${change}`) : ["  Nothing to change."];
  const steps = next.map((step) => `  ${step}`);
  console.log(printable([`Found ${seen.join(", ")}.`, ...done, "", "Next:", ...steps].join("\n")));
  return 0;
}

function isBundled(hosts: Host[]): boolean {
  return hosts.some(({ builds }) => builds);
}

/** Gives the folder of the sources. */
function createConfig(configPath: string, hosts: Host[], note: Note): string {
  const folder = dirname(configPath);
  const isFlat = readdirSync(folder).some((name) => /(?<!\.d|\.config)\.[cm]?tsx?$/.test(name));
  const rootDir = isFlat ? "." : "src";
  const compilerOptions = {
    target: "es2022",
    module: isBundled(hosts) ? "preserve" : "nodenext",
    types: findPackage("@types/node", folder) && ["node"],
    strict: true,
    skipLibCheck: true,
    ...(isBundled(hosts) ? { noEmit: true } : { rootDir, outDir: "dist", sourceMap: true }),
  };
  writeFileSync(configPath, `${JSON.stringify({ compilerOptions, include: [rootDir] }, undefined, 2)}\n`);
  note(configPath, "created");
  return join(folder, rootDir);
}

/** Gives the steps that are left to the user. */
function setUp(solution: Solution, hosts: Host[], note: Note): string[] {
  const { configPath, projects } = solution;
  const isClassic = !isNative(installedCompiler(dirname(configPath)));
  const manifest = readManifest(dirname(configPath));
  const hasTspc = isClassic && manifest.dependencies.includes("ts-patch");
  const withStubs = projects.filter(hasStubs);
  const targets = withStubs.length > 0 ? withStubs : projects.slice(0, 1);
  for (const project of targets) {
    if (hasTspc || (isClassic && !isBundled(hosts))) addTransformerEntry(project, note);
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
  const left = main ? addHostPlugins(main, hosts, manifest.folder, note) : [];

  const compile = hasTspc ? "tspc" : "declaim build";
  const flags = [
    ...(main?.configPath !== configPath || main.references.length > 0 ? ["-b"] : []),
    ...(configPath === join(manifest.folder, "tsconfig.json") ? [] : ["-p", JSON.stringify(shownPath(configPath))]),
  ];
  const build = [compile, ...flags].join(" ").replace("-b -p", "-b");
  if (!isBundled(hosts)) left.push(...editScripts({ configPath, projects: targets }, manifest, compile, build, note));

  const edited = readManifest(manifest.folder);
  const script = isBundled(hosts)
    ? ["dev", "build"].find((name) => name in edited.scripts)
    : buildsOf(edited).find((one) => main && writesJavaScript(one, main, solution) && !one.isWatching)?.script;
  const output = stub && main && !isBundled(hosts) && outputOf(stub, main.config.options);
  const specifier = output && `./${shownPath(output)}`;
  return [
    ...left,
    ...checkSetUp(solution).map(({ file, message }) => `${file}: ${message}`),
    script
      ? `${packageManager(manifest.folder)} run ${script}`
      : isBundled(hosts)
        ? "npx declaim check"
        : `npx ${build}`,
    // Only a path that no shell would read as more than text.
    ...(specifier && /^[\p{L}\p{N} ./_-]+$/u.test(specifier)
      ? [
          "Then, with your provider's key set:",
          `DECLAIM_MODEL=openai:${SUGGESTED_OPENAI_MODEL} node -e 'import("${specifier}").then((m) => m.recipe("lasagna")).then(console.log)'`,
        ]
      : []),
  ];
}

/** Gives the steps that are left to the user. */
function editScripts(solution: Solution, manifest: Manifest, compile: string, build: string, note: Note): string[] {
  const { path, scripts } = manifest;
  if (!existsSync(path)) return [];
  const builds = buildsOf(manifest).filter((one) =>
    solution.projects.some((project) => writesJavaScript(one, project, solution)),
  );
  const isTscPatched = compile === "tspc" && mayPatchTsc(manifest);
  // From the last, so that an edit moves none of those to come.
  for (const { script, offset, program } of builds.toReversed()) {
    if (program === compile || program === "declaim build" || isTscPatched) continue;
    const line = String(valueAt(path, ["scripts", script]));
    setValue(path, ["scripts", script], line.slice(0, offset) + compile + line.slice(offset + program.length));
    note(path, `the script "${script}" runs ${compile} in place of ${program}`);
  }
  if (builds.length === 0 && !("build" in scripts) && solution.projects.some(({ config }) => !config.options.noEmit)) {
    setValue(path, ["scripts", "build"], build);
    note(path, `added the script "build": ${build}`);
  }
  return Object.entries(readManifest(manifest.folder).scripts).flatMap(([script, line]) => {
    const start = `If the script "${script}"`;
    if (/\btsc\b(?! --noEmit)/.test(line) && !isTscPatched)
      return `${start} has tsc write this project's JavaScript, put ${compile} in its place.`;
    const runsSources = /\b(tsx|ts-node)\s/.test(line) && !line.includes("declaim/register");
    return runsSources ? `${start} runs a stub, run it with node or tsx, and --import declaim/register.` : [];
  });
}

function packageManager(folder: string): string {
  const locks = { pnpm: "pnpm-lock.yaml", yarn: "yarn.lock", bun: "bun.lock" };
  return Object.entries(locks).find(([, lock]) => nearestFolderWith(lock, folder))?.[0] ?? "npm";
}
