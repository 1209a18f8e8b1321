// "declaim/register": `node --import declaim/register app.ts`
import Module from "node:module";
import { pathToFileURL } from "node:url";
import { load, resolve } from "./node-hooks.js";
import { javaScriptOf, sourceSpecifier } from "./node-loader.js";

/** What Node 20's types lack. */
interface Internals {
  registerHooks?(hooks: object): void;
  _resolveFilename(request: string, parent: { filename?: string } | undefined, ...rest: unknown[]): string;
}

const internals = Module as unknown as Internals;

process.setSourceMapsEnabled(true);

// Node 22 has `registerHooks` only in its later releases, so it goes the way of Node 20.
if (internals.registerHooks && Number.parseInt(process.versions.node, 10) >= 24) {
  internals.registerHooks({ resolve, load });
} else {
  Module.register("./node-hooks.js", pathToFileURL(__filename), { data: { entry: process.argv[1] } });
  // Those hooks don't see `require`.
  for (const extension of [".ts", ".tsx", ".cts"]) {
    require.extensions[extension] = (module, path) =>
      (module as unknown as { _compile(code: string, path: string): void })._compile(
        javaScriptOf(path, "commonjs"),
        path,
      );
  }
}

// Under either kind of hooks, `require` in an imported CommonJS file asks this first.
const { _resolveFilename: resolveFilename } = internals;
internals._resolveFilename = (request, parent, ...rest) => {
  const parentUrl = parent?.filename ? pathToFileURL(parent.filename).href : undefined;
  return resolveFilename.call(Module, sourceSpecifier(request, parentUrl), parent, ...rest);
};
