import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { BuildRequest } from "../hosts/build/request.js";
import { configPathOf } from "../project/open-project.js";
import { installedCompiler, isNative } from "../support/installed.js";
import { nearestFolderWith } from "../support/nearest.js";
import { UsageError } from "../support/usage-error.js";

interface BuildFlags {
  project?: string;
  watch?: boolean;
  build?: string | true;
}

export async function build(compilerFlags: string[], { project, watch, build: solution }: BuildFlags): Promise<number> {
  const given = project ?? (solution === true ? undefined : solution);
  const configPath = configPathOf(given ?? nearestFolderWith("tsconfig.json", process.cwd()) ?? ".");
  if (!existsSync(configPath)) throw new UsageError(`There is no ${configPath}. Run: npx declaim init`);

  const compiler = installedCompiler(dirname(configPath));
  const request: BuildRequest = {
    compiler,
    configPath,
    withReferences: solution !== undefined,
    isWatching: watch === true,
    flags: compilerFlags,
  };
  if (isNative(compiler)) return (await import("../hosts/build/native.js")).buildNative(request);
  return (await import("../hosts/build/classic.js")).buildClassic(request);
}
