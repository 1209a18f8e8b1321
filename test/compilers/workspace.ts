import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { ROOT, write } from "../support/compile.js";

export const built = (path: string) => createRequire(import.meta.url)(join(ROOT, `dist/transformer/${path}.js`));

export const STUB = "/** @prompt Name a city. */\nexport declare function city(): Promise<{ name: string }>;\n";
export const ENTRY = { transform: "declaim/transformer", transformProgram: true };
export const LIGHT = { strict: true, lib: ["es5"], types: [], module: "nodenext", skipLibCheck: true };

const COMPILERS = { 6: "typescript", 7: "typescript-7" };

/** A folder outside the repository, with only declaim and a compiler. Anything but a string is written as JSON. */
export function workspace(version: 6 | 7 | undefined, files: Record<string, string | object>) {
  const folder = mkdtempSync(join(realpathSync(tmpdir()), "declaim é "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const save = (more: typeof files) => {
    for (const [path, content] of Object.entries(more)) {
      write(folder, { [path]: typeof content === "string" ? content : JSON.stringify(content, undefined, 2) });
    }
  };
  save(files);
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  const link = (name: string, target: string) => symlinkSync(target, join(folder, "node_modules", name), "junction");
  link("declaim", ROOT);
  if (version) link("typescript", join(ROOT, "node_modules", COMPILERS[version]));
  return {
    folder,
    save,
    read: (path: string) => readFileSync(join(folder, path), "utf8"),
    /** Runs a command in this process, which spares loading the compiler again. */
    command(name: "init" | "check" | "inspect", given = {}) {
      const log = vi.spyOn(console, "log").mockImplementation(() => {});
      const [run, flags, before] = [built(`cli/${name}`)[name], { project: ".", ...given }, process.cwd()];
      process.chdir(folder);
      try {
        return { status: name === "inspect" ? run([], flags) : run(flags), output: log.mock.calls.join("\n") };
      } finally {
        log.mockRestore();
        process.chdir(before);
      }
    },
  };
}
