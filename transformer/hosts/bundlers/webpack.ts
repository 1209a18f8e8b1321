// "declaim/webpack"
import type { Options } from "./options.js";
import { plugin } from "./plugin.js";

/** Compiles stubs under webpack, ahead of the loader that compiles TypeScript. */
function declaim(options?: Options): { apply(compiler: unknown): void } {
  return plugin.webpack(options);
}

export = declaim;
