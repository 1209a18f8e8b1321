// The tools that a project shows signs of using, and that need one of declaim's plugins.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Command, commandsOf, type Manifest } from "../setup/scripts.js";

export interface Host {
  name: string;
  /** The entry of declaim that it needs, such as `vite`. */
  entry: string;
  /** What its config needs. */
  advice: string;
  /** It builds the program, so the project needs no script that compiles. */
  builds: boolean;
  /** Its config file, if it has one in the usual place. */
  file?: string;
}

interface KnownHost extends Host {
  /** Tells its config file. */
  isConfig(name: string, path: string): boolean;
  /** Tells a command that runs it. */
  isRun(command: Command): boolean;
}

const addPlugin = (entry: string): string =>
  `import declaim from "declaim/${entry}", and put declaim() first in plugins`;

const namesSource = ({ args }: Command): boolean => args.some((word) => /\.[cm]?tsx?$/.test(word));

function known(name: string, program: string, differences: Partial<KnownHost> = {}): KnownHost {
  const { entry = program } = differences;
  return {
    name,
    entry,
    advice: addPlugin(entry),
    builds: true,
    isConfig: (file) => new RegExp(`^${program}\\.config\\.([cm]?[jt]s|json)$`).test(file),
    isRun: (command) => command.program === program,
    ...differences,
  };
}

const HOSTS: KnownHost[] = [
  known("Vite", "vite"),
  known("Vitest", "vitest", { entry: "vite", builds: false }),
  known("Rollup", "rollup"),
  known("webpack", "webpack"),
  known("esbuild", "esbuild", {
    isConfig: (name, path) =>
      /\.[cm]?[jt]s$/.test(name) && /(from|require\() *["']esbuild["']/.test(readFileSync(path, "utf8")),
  }),
  known("Next.js", "next", { advice: 'import { withDeclaim } from "declaim/next", and export withDeclaim(config)' }),
  known("Jest", "jest", { builds: false, advice: 'make "declaim/jest" the transform of TypeScript files' }),
  known("NestJS", "nest", {
    isConfig: (name) => /^\.?nest-cli\.json$/.test(name),
    advice: 'use the tsc builder, and add "declaim/nest" to compilerOptions.plugins',
  }),
  known("Bun", "bun", {
    isConfig: (name) => name === "bunfig.toml",
    isRun: (command) => command.program === "bun" && (command.args[0] === "test" || namesSource(command)),
    advice: 'write preload = ["declaim/bun"] at the top, and again under [test]',
  }),
];

export function findHosts(manifest: Manifest, projectFolder: string): Host[] {
  const commands = commandsOf(manifest);
  const files = [projectFolder, manifest.folder].flatMap((folder) =>
    readdirSync(folder)
      .map((name) => ({ name, path: join(folder, name) }))
      .filter(({ path }) => statSync(path, { throwIfNoEntry: false })?.isFile()),
  );
  const hosts = HOSTS.flatMap(({ isConfig, isRun, ...host }) => {
    const file = files.find(({ name, path }) => isConfig(name, path))?.path;
    return file || commands.some(isRun) ? { ...host, file } : [];
  });
  // With no config of its own, Vitest takes Vite's.
  const hasVite = hosts.some(({ name }) => name === "Vite");
  return hosts.filter(({ name, file }) => file || !(name === "Vitest" && hasVite));
}
