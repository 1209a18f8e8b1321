// Builds dist/: CommonJS for Node, and ES modules for bundlers. Types are checked by `npm run typecheck`.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { buildSync } from "esbuild";

const tsc = createRequire(import.meta.url).resolve("typescript/lib/tsc.js");

rmSync("dist", { recursive: true, force: true });
for (const project of ["tsconfig.json", "tsconfig.module.json"]) {
  execFileSync(process.execPath, [tsc, "-p", project, "--noCheck"], { stdio: "inherit" });
}
buildSync({
  entryPoints: ["transformer/studio/page/main.tsx", "transformer/studio/page/main.css"],
  outdir: "dist/transformer/studio/page",
  bundle: true,
  minify: true,
  banner: { js: `/* Holds Preact.\n\n${readFileSync("node_modules/preact/LICENSE", "utf8").replaceAll("\r", "")}*/` },
});
writeFileSync("dist/module/package.json", '{ "type": "module", "sideEffects": false }\n');
chmodSync("dist/transformer/cli/main.js", 0o755);
