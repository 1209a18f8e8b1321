import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, inject, onTestFinished, test } from "vitest";
import { chatServer } from "../../support/chat-server.js";
import {
  emptyProject,
  IS_NODE_20,
  OPENAI,
  PACKAGE_TOOLS,
  ROOT,
  run,
  TS_PATCH,
  TYPESCRIPT_6,
  TYPESCRIPT_7,
} from "../support/index.js";
import { sharedInstall } from "../support/install.js";

let repository: Promise<string> | undefined;

/** The working tree as a repository, so that what is not yet committed is tested too. */
async function gitUrl(): Promise<string> {
  const { folder } = emptyProject();
  const names = (await run(ROOT, "git ls-files -z --cached --others --exclude-standard")).split("\0");
  for (const name of names.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, name), join(folder, name));
  const commit = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q -m test";
  for (const command of ["init -q", "add -A", commit]) await run(folder, `git ${command}`);
  return `git+${pathToFileURL(folder)}#${(await run(folder, "git rev-parse HEAD")).trim()}`;
}

const RECIPE = { title: "Lasagna", serves: 4, steps: ["Layer.", "Bake."] };

/** Prints the result, and the packages that the call loaded. */
const CALL = `const { recipe } = await import("./dist/first-stub.js");
const value = await recipe("lasagna");
const paths = Object.keys((await import("node:module")).createRequire(import.meta.url).cache);
const packages = paths.map((path) => /.*node_modules.([^\\\\/]+)(.dist.transformer)?/.exec(path)?.slice(1).join("")).filter(Boolean);
console.log(JSON.stringify({ value, packages: [...new Set(packages)] }));`;

const CASES = [
  { manager: "npm", from: "tarball", tools: [TYPESCRIPT_7], type: "commonjs" },
  { manager: "pnpm", from: "tarball", tools: [TYPESCRIPT_6, TS_PATCH], type: "module" },
  { manager: "npm", from: "git", tools: [TYPESCRIPT_6, TS_PATCH], type: "commonjs" },
  { manager: "pnpm", from: "git", tools: [TYPESCRIPT_7], type: "module" },
];

// An install from git builds the package, which is slow and the same on every Node.
test.each(CASES.filter(({ from }) => from === "tarball" || IS_NODE_20))(
  "$manager installs from $from, into a $type package: init, build, call",
  async ({ manager, from, tools, type }) => {
    const project = emptyProject({
      "package.json": { type },
      "call.mjs": CALL,
    });
    const command = manager === "npm" ? "npm" : join(await sharedInstall(PACKAGE_TOOLS), "node_modules/.bin/pnpm");
    if (from === "git") repository ??= gitUrl();
    const source = from === "git" ? `declaim@${await repository}` : inject("tarball");
    // pnpm builds a package from git only if it is named, with its commit.
    if (manager === "pnpm" && from === "git")
      project.write({ "pnpm-workspace.yaml": { onlyBuiltDependencies: [source] } });
    await project.run([command, "add", source, OPENAI, ...tools], { npm_config_prefer_offline: "true" });
    await project.run("declaim init");
    await project.run([command, "run", "build"]);

    const server = await chatServer(JSON.stringify(RECIPE));
    onTestFinished(server.close);
    const environment = { DECLAIM_MODEL: "compatible:test", OPENAI_BASE_URL: server.url, OPENAI_API_KEY: "dummy" };
    const { value, packages } = JSON.parse(await project.run("node call.mjs", environment));
    expect(value).toEqual(RECIPE);
    expect(server.requests[0].messages.at(-1).content).toContain("Write a recipe for lasagna.");
    const { dependencies } = JSON.parse(project.read("node_modules/declaim/package.json"));
    const forBuilding = /^(@jridgewell|jsonc-parser|magic-string|unplugin)/;
    const allowed = ["declaim", ...Object.keys(dependencies).filter((name) => !forBuilding.test(name))];
    expect(allowed).toEqual(expect.arrayContaining(packages));
    expect(packages).toContain("declaim");
    // The tests' tarball is packed without scripts, and one of those puts the skill in place.
    if (from === "git")
      expect(project.read("node_modules/declaim/skills/declaim/SKILL.md")).toMatch(/^---\nname: declaim\n/);
  },
);
