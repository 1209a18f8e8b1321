import { mkdirSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inject } from "vitest";
import { sharedInstall } from "./install.js";
import { attempt, type Environment, run, start } from "./process.js";

/** Each file's text by its path. Anything but a string is written as JSON. */
export type Files = Record<string, string | object>;

export type Project = ReturnType<typeof emptyProject>;

/** A folder with nothing installed. It is removed after the run, unless `KEEP_PROJECTS` is set. */
export function emptyProject(files: Files = {}, prefix = "project") {
  const folder = mkdtempSync(join(inject("runFolder"), `${prefix}-`));
  const write = (more: Files) => {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      // In one step, so that no watcher reads half a file.
      writeFileSync(`${folder}.tmp`, typeof content === "string" ? content : JSON.stringify(content, null, 2));
      renameSync(`${folder}.tmp`, join(folder, path));
    }
  };
  write(files);
  return {
    folder,
    write,
    read: (path: string) => readFileSync(join(folder, path), "utf8"),
    run: (command: string | string[], environment?: Environment) => run(folder, command, environment),
    attempt: (command: string | string[], environment?: Environment) => attempt(folder, command, environment),
    start: (command: string | string[], environment?: Environment) => start(folder, command, environment),
  };
}

/**
 * A project that has declaim, from the tarball, and these packages. Each new list of packages costs an install.
 * `files["package.json"]`, an object, is laid over `{ type: "module", dependencies }`.
 */
export async function installedProject(packages: string[], files: Files = {}, prefix?: string): Promise<Project> {
  const installed = await sharedInstall(packages);
  const { dependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  const manifest = {
    name: "fixture",
    private: true,
    type: "module",
    dependencies: { ...dependencies, declaim: `file:${inject("tarball")}` },
    ...(files["package.json"] as object),
  };
  const project = emptyProject({}, prefix);
  // Hard links: a real node_modules at next to no cost. Replace its files, but never edit one in place.
  await project.run(["cp", "-RPl", join(installed, "node_modules"), "."]);
  project.write({ ...files, "package.json": manifest });
  return project;
}
