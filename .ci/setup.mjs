// Lets an npm script be the first command in a clone: installs and builds whatever is missing or stale.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
const npm = (command) => execSync(`npm ${command}`, { stdio: "inherit" });

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  npm("ci --include=dev --ignore-scripts --no-audit --no-fund");
}
const builtAt = changedAt("dist/module/package.json");
if (["src", "transformer"].flatMap(filesIn).some((path) => changedAt(path) > builtAt)) npm("run build");
