// For a host that keeps compiled files in memory, and compiles one again only when it sees that file change.
import { existsSync, readFileSync } from "node:fs";
import type { Compiled, FileCompiler } from "./compile.js";

const fingerprintOf = ({ edited, failure, warnings }: Compiled): string =>
  JSON.stringify([failure?.message ?? edited?.code, warnings]);

/** Finds the files whose generated code an edit elsewhere has changed. */
export class ChangeTracker {
  private readonly fingerprints = new Map<string, string>();

  constructor(private readonly compile: FileCompiler["compile"]) {}

  track(path: string, compiled: Compiled): void {
    this.fingerprints.set(path, fingerprintOf(compiled));
  }

  forget(path: string): void {
    this.fingerprints.delete(path);
  }

  /** Compiles each tracked file again. Gives those that came out differently, each once. */
  changedFiles(): string[] {
    return [...this.fingerprints].flatMap(([path, before]) => {
      if (!existsSync(path)) return [];
      this.track(path, this.compile(path, readFileSync(path, "utf8")));
      return this.fingerprints.get(path) === before ? [] : [path];
    });
  }
}
