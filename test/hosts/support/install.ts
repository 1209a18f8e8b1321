import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { inject } from "vitest";
import { run } from "./process.js";
import { OPENAI } from "./versions.js";

export const ROOT = join(import.meta.dirname, "../../..");

/** A folder in which npm has installed this run's tarball and these packages. Workers that ask for the same share it. */
export async function sharedInstall(packages: string[]): Promise<string> {
  const all = [OPENAI, ...packages].sort();
  const key = createHash("sha1").update(all.join(" ")).digest("hex").slice(0, 8);
  const folder = join(inject("installsFolder"), key);
  const claim = join(inject("runFolder"), `install-${key}`);
  // Only one caller can make the folder; the others wait for what it leaves there.
  if (mkdirSync(claim, { recursive: true })) {
    await install(folder, all).catch((error) => writeFileSync(join(claim, "failure"), String(error)));
    writeFileSync(join(claim, "done"), "");
  }
  while (!existsSync(join(claim, "done"))) await setTimeout(100);
  if (existsSync(join(claim, "failure"))) throw new Error(readFileSync(join(claim, "failure"), "utf8"));
  return folder;
}

async function install(folder: string, packages: string[]): Promise<void> {
  const wholeMark = join(folder, "whole");
  // Of an earlier run's install, keep the other packages, unless it was cut short.
  const stale = existsSync(wholeMark) ? [wholeMark, join(folder, "node_modules/declaim")] : [folder];
  for (const path of stale) rmSync(path, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "private": true }');
  const flags = ["--ignore-scripts", "--prefer-offline", "--no-package-lock", "--save-exact", "--fetch-retries=5"];
  await run(folder, ["npm", "install", ...flags, inject("tarball"), ...packages]);
  writeFileSync(wholeMark, "");
}
