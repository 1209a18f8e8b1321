// Builds dist/: CommonJS for Node, and ES modules for bundlers. Types are checked by `npm run typecheck`.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const tsc = createRequire(import.meta.url).resolve("typescript/lib/tsc.js");

rmSync("dist", { recursive: true, force: true });
for (const project of ["tsconfig.json", "tsconfig.module.json"]) {
  execFileSync(process.execPath, [tsc, "-p", project, "--noCheck"], { stdio: "inherit" });
}
writeFileSync("dist/module/package.json", '{ "type": "module", "sideEffects": false }\n');
chmodSync("dist/transformer/cli/main.js", 0o755);
