import Module from "node:module";
import { pathToFileURL } from "node:url";

/** What Node's types lack. */
interface Internals {
  _resolveFilename(request: string, parent: { filename?: string } | undefined, ...rest: unknown[]): string;
  _compile(code: string, path: string): void;
}

/** Lets `require` load TypeScript, which the hooks of `module.register` don't see. */
export function hookRequire(
  resolve: (specifier: string, parentUrl: string | undefined) => string,
  compile: (path: string) => string,
): void {
  const internals = Module as unknown as Internals;
  const { _resolveFilename: usual } = internals;
  internals._resolveFilename = (request, parent, ...rest) => {
    const parentUrl = parent?.filename ? pathToFileURL(parent.filename).href : undefined;
    return usual.call(Module, resolve(request, parentUrl), parent, ...rest);
  };
  for (const extension of [".ts", ".tsx", ".cts"]) {
    require.extensions[extension] = (module, path) => (module as unknown as Internals)._compile(compile(path), path);
  }
}
