// "declaim/vite"
import type { Options } from "./options.js";
import { plugin } from "./plugin.js";

/** Compiles stubs under Vite and Vitest. */
function declaim(options?: Options): { name: string } {
  return plugin.vite(options);
}

export = declaim;
