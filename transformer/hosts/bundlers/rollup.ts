// "declaim/rollup"
import type { Options } from "./options.js";
import { plugin } from "./plugin.js";

/** Compiles stubs under Rollup, beside the plugin that compiles the rest of the TypeScript. */
function declaim(options?: Options): { name: string } {
  return plugin.rollup(options);
}

export = declaim;
