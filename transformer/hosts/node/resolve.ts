// Which TypeScript file an import means, and whether that is an ES module.
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createPathsMatcher, type PathsMatcher, parseTsconfig } from "get-tsconfig";
import type { Projects } from "../../project/projects.js";
import { nearestFolderWith } from "../../support/nearest.js";
import { TYPESCRIPT_FILE } from "../per-file/compile.js";
import type { Format } from "../per-file/transpile.js";

export function sourcePath(url: string | undefined): string | undefined {
  const path = url?.startsWith("file:") ? fileURLToPath(url) : "";
  return TYPESCRIPT_FILE.test(path) ? path : undefined;
}

/** `./a.js` and `./a` are both `./a.ts`. */
function sourcesFor(specifier: string): string[] {
  if (/\.[cm]js$/.test(specifier)) return [specifier.replace(/js$/, "ts")];
  const stem = specifier.replace(/\.jsx?$/, "");
  return [`${stem}.ts`, `${stem}.tsx`, `${specifier}/index.ts`, `${specifier}/index.tsx`];
}

export function isRelative(specifier: string): boolean {
  return /^\.\.?(\/|$)/.test(specifier);
}

/** The specifier of the TypeScript file that a relative import means, if there is one. */
export function resolveRelative(specifier: string, importer: string): string | undefined {
  return sourcesFor(specifier).find((one) => isFile(new URL(one, pathToFileURL(importer))));
}

const matchers = new Map<string, PathsMatcher | null>();

/** The path of the file that `paths` or `baseUrl` gives for a specifier, if there is one. */
export function resolveAlias(specifier: string, configPath: string): string | undefined {
  if (!matchers.has(configPath)) {
    matchers.set(configPath, createPathsMatcher({ path: configPath, config: parseTsconfig(configPath) }));
  }
  return (matchers.get(configPath)?.(specifier) ?? [])
    .flatMap((target) => [...sourcesFor(target), target, `${target}.js`, `${target}/index.js`])
    .find((path) => !/\.d\.[cm]?ts$/.test(path) && isFile(path));
}

function isFile(path: string | URL): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function formatOf(path: string, projects: Projects): Format {
  if (/\.[cm][jt]s$/.test(path)) return /\.m.s$/.test(path) ? "module" : "commonjs";
  const home = nearestFolderWith("package.json", dirname(path));
  const type = home && require(join(home, "package.json")).type;
  if (type) return type;
  // With no "type", as tsc would emit it: 1 is "commonjs", and 100 to 199 are "node16" to "nodenext".
  const module = Number(projects.homeOf(path)?.config.options.module);
  return module === 1 || (module >= 100 && module <= 199) ? "commonjs" : "module";
}
