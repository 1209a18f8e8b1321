import Module from "node:module";

/** Node 22 and later can keep the compiled form of modules, as `tsc` has it do. TypeScript 6 then loads much sooner. */
export function enableCompileCache(): void {
  (Module as { enableCompileCache?(): unknown }).enableCompileCache?.();
}
