import { TYPESCRIPT_FILE } from "./compile.js";
import type { Options } from "./options.js";

export const LOADER = require.resolve("./loader.js");

export interface LoaderOptions extends Options {
  /** Where another process keeps the listings up to date. */
  listings?: string;
}

/** Goes last among the rules, since loaders run from the last to the first. */
export function webpackRule(options: Options): object {
  const use = [{ loader: LOADER, options: { ...options } }];
  return { test: TYPESCRIPT_FILE, exclude: /[\\/]node_modules[\\/]/, enforce: "pre", use };
}
