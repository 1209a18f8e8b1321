// "declaim/esbuild"
import type { Options } from "./options.js";
import { plugin } from "./plugin.js";

/** Compiles stubs under esbuild. */
function declaim(options?: Options): { name: string; setup(build: unknown): void | Promise<void> } {
  return plugin.esbuild(options);
}

export = declaim;
