// The scripts of package.json. A script can do anything, so only a few plain forms are read, and the rest is left alone.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "jsonc-parser";
import { configPathOf, type OpenProject } from "../../project/open-project.js";
import { nearestFolderWith } from "../../support/nearest.js";

export interface Manifest {
  folder: string;
  path: string;
  scripts: Record<string, string>;
  dependencies: string[];
}

export interface Command {
  script: string;
  /** Where the program's name starts in the script. */
  offset: number;
  program: string;
  args: string[];
  /** Nothing follows it in the script. */
  isLast: boolean;
}

/** A command that compiles a project, with no flag that could keep it from writing JavaScript. */
export interface Build extends Command {
  configPath: string;
  withReferences: boolean;
  isWatching: boolean;
}

/** The projects that a `tsconfig.json` stands for: itself or, if it has only references, those. */
export interface Solution {
  configPath: string;
  projects: OpenProject[];
}

/** Words with no meaning to a shell, up to `&&`, `;` or the end. Variables and `npx` may come before the program. */
const PLAIN_COMMAND =
  /(\s*(?:(?:\w+=\w*|cross-env|npx)\s+)*)(declaim build\b|[\w-]+)((?:\s+(?:[\w.,/*:=@-]+|"[\w.,/*:=@-]+"))*)\s*(&&|;|$)/gy;

const SWITCH = { type: "boolean" } as const;
const BUILD_FLAGS = {
  project: { type: "string", short: "p" },
  build: { ...SWITCH, short: "b" },
  watch: { ...SWITCH, short: "w" },
  outDir: { type: "string" },
  declaration: SWITCH,
  incremental: SWITCH,
  preserveWatchOutput: SWITCH,
  pretty: SWITCH,
  sourceMap: SWITCH,
} as const;

/** The nearest package.json. If there is none, one that is empty. */
export function readManifest(from: string): Manifest {
  const folder = nearestFolderWith("package.json", from) ?? from;
  const path = join(folder, "package.json");
  const json = existsSync(path) ? parse(readFileSync(path, "utf8").trim()) : undefined;
  const dependencies = Object.keys({ ...json?.dependencies, ...json?.devDependencies });
  return { folder, path, scripts: json?.scripts ?? {}, dependencies };
}

/** The commands with which each script starts, up to one that is not plain or that changes the folder. */
export function commandsOf({ scripts }: Manifest): Command[] {
  return Object.entries(scripts).flatMap(([script, line]) => {
    const commands: Command[] = [];
    for (const match of String(line).matchAll(PLAIN_COMMAND)) {
      const [, before = "", program = "", rest = "", separator] = match;
      if (program === "cd" || program === "pushd") break;
      const args = rest.match(/[^\s"]+/g) ?? [];
      commands.push({ script, offset: match.index + before.length, program, args, isLast: !separator });
    }
    return commands;
  });
}

export function buildsOf(manifest: Manifest): Build[] {
  return commandsOf(manifest).flatMap((command) => {
    if (!["tsc", "tspc", "declaim build"].includes(command.program)) return [];
    const { values, positionals } = parseArgs({ args: command.args, options: BUILD_FLAGS, strict: false });
    const hasOtherFlag = Object.keys(values).some((flag) => !Object.hasOwn(BUILD_FLAGS, flag));
    if (hasOtherFlag || positionals.length > (values.build ? 1 : 0)) return [];
    const configPath = configPathOf(resolve(manifest.folder, String(values.project ?? positionals[0] ?? ".")));
    return { ...command, configPath, withReferences: values.build === true, isWatching: values.watch === true };
  });
}

export function writesJavaScript(build: Build, project: OpenProject, solution: Solution): boolean {
  const { noEmit, emitDeclarationOnly } = project.config.options;
  const isBuilt =
    build.configPath === project.configPath || (build.withReferences && build.configPath === solution.configPath);
  return isBuilt && !noEmit && !emitDeclarationOnly;
}

/** After `ts-patch install`, plain `tsc` runs transformers. */
export function mayPatchTsc({ scripts }: Manifest): boolean {
  return Object.values(scripts).some((line) => String(line).includes("ts-patch"));
}
