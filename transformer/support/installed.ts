// Finds the compiler that a project has installed. declaim has none of its own.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { UsageError } from "./usage-error.js";

export interface Installed {
  folder: string;
  version: string;
  major: number;
  /** Loads the package, or one of its subpaths. */
  require: NodeJS.Require;
}

export function findPackage(name: string, from: string): Installed | undefined {
  const require = createRequire(join(from, "package.json"));
  let manifest: string;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch {
    return undefined;
  }
  const { version } = require(manifest);
  return { folder: dirname(manifest), version, major: Number.parseInt(version, 10), require };
}

/** TypeScript 7 is a native program, with another API than earlier versions. */
export function isNative({ major }: Installed): boolean {
  return major >= 7;
}

/** Why declaim can't read types with this compiler, and what to do. */
export function compilerProblem(compiler: Installed | undefined): string | undefined {
  if (!compiler) return "TypeScript is not installed in this project. Run: npm install --save-dev typescript";
  const { version, major } = compiler;
  const minor = Number(version.split(".")[1]);
  if (major === 5 ? minor >= 9 : major === 7 ? minor >= 1 : major > 5) return undefined;
  return `TypeScript ${version} is too old: declaim needs 5.9, 6, or 7.1 and later. Run: npm install --save-dev typescript@${major === 7 ? "latest" : 6}`;
}

export function installedCompiler(folder: string): Installed {
  const compiler = findPackage("typescript", folder);
  const problem = compilerProblem(compiler);
  if (!compiler || problem) throw new UsageError(problem);
  return compiler;
}
