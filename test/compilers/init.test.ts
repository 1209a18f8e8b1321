import { readdirSync } from "node:fs";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { CLI, node } from "../support/compile.js";
import { ENTRY, LIGHT, STUB, workspace } from "./workspace.js";

const EDITOR = { name: "declaim/editor" };

/** Runs it twice: the second run must change nothing. */
function init(version, files) {
  const project = workspace(version, { "package.json": {}, ...files });
  const { output } = project.command("init");
  const configs = () => ["package.json", "tsconfig.json"].map(project.read);
  const before = configs();
  expect(project.command("init").output).toContain("Nothing to change.");
  expect(configs()).toEqual(before);
  return { ...project, output, json: (path: string) => parse(project.read(path).trim()) };
}

test("in an empty folder, the commands that it prints build and call the first stub", () => {
  const { folder, output, json } = init(7, {});
  expect(json("package.json").scripts).toEqual({ build: "declaim build" });
  expect(output).toContain("npm run build");
  expect(node(folder, CLI, "build")).toMatchObject({ status: 0, output: "" });
  const [, call] = /node -e '(.*)'/.exec(output) ?? [];
  expect(node(folder, "-e", call).stderr).toContain("No model is configured");
});

test("comments, tabs, CRLF, a byte order mark and inherited plugins stay", () => {
  const lines = [
    "\ufeff{",
    '\t"extends": "./base.json", // shared',
    '\t"compilerOptions": {',
    '\t\t"strict": false, // for now',
    "\t},",
    "}",
    "",
  ];
  const { read, json, command } = init(6, {
    "base.json": { compilerOptions: { ...LIGHT, plugins: [{ name: "other" }] } },
    "tsconfig.json": lines.join("\r\n"),
    "package.json": {
      scripts: { build: "tsc --noEmit && tsc", watch: "tsc -w" },
      devDependencies: { "ts-patch": "3" },
    },
    "node_modules/ts-patch/package.json": { version: "3.3.0" },
    "lib/old.ts": "",
  });
  const after = read("tsconfig.json").split("\r\n");
  expect(after).toEqual(expect.arrayContaining(lines));
  expect(after.filter((line) => /^ |\n/.test(line))).toEqual([]);
  expect(json("tsconfig.json").compilerOptions).toMatchObject({
    strictNullChecks: true,
    plugins: [{ name: "other" }, ENTRY, EDITOR],
  });
  expect(json("package.json").scripts).toEqual({ build: "tsc --noEmit && tspc", watch: "tspc -w" });
  expect(read("lib/first-stub.ts")).toContain("@prompt");
  expect(command("check")).toEqual({ status: 0, output: "Checked 1 stub: 0 errors, 0 warnings." });
});

test("it completes an entry, and adds no stub beside another", () => {
  const plugins = [{ transform: "declaim/transformer" }];
  const { json, folder } = init(6, { "tsconfig.json": { compilerOptions: { ...LIGHT, plugins } }, "main.ts": STUB });
  expect(json("tsconfig.json").compilerOptions.plugins).toEqual([ENTRY, EDITOR]);
  expect(readdirSync(folder)).not.toContain("first-stub.ts");
});

test.each([
  ["a list of files", { files: ["app/main.ts"] }],
  ["an include of one file", { include: ["app/main.ts"] }],
  ["an inherited list", { extends: "./base.json" }],
  ["a pattern with no match yet", { include: ["code/**/*.ts"] }],
])("the first stub joins %s", (_name, config) => {
  const files = { "base.json": { files: ["app/main.ts"] }, "app/main.ts": "" };
  const { command } = init(7, { "tsconfig.json": { compilerOptions: LIGHT, ...config }, ...files });
  expect(command("check").output).toBe("Checked 1 stub: 0 errors, 0 warnings.");
});

test("in Vite's template, it adds the plugin and leaves the scripts alone", () => {
  const scripts = { dev: "vite", build: "tsc -b && vite build" };
  const { output, json, read } = init(7, {
    "package.json": { scripts },
    "pnpm-lock.yaml": "",
    "tsconfig.json": { files: [], references: [{ path: "./tsconfig.app.json" }] },
    "tsconfig.app.json": { compilerOptions: { ...LIGHT, noEmit: true }, include: ["src"] },
    "vite.config.ts": "export default {};",
    "src/main.ts": "",
  });
  expect(output).toMatch(/TypeScript 7.*, Vite\..*vite\.config\.ts: added declaim\/vite.*Next:\s+pnpm run dev$/s);
  expect(json("package.json")).toEqual({ scripts });
  expect(read("src/first-stub.ts")).toContain("@prompt");
});

const withConfig = (version, name, text, scripts = {}) =>
  init(version, {
    "tsconfig.json": { compilerOptions: LIGHT, include: ["src"] },
    "src/a.ts": STUB,
    "package.json": { scripts },
    [name]: text,
  });

test.each([
  [
    "vite.config.ts",
    "\ufeffimport react from '@vitejs/plugin-react' // é\r\n\r\n// plugins: []\r\nexport default defineConfig(() => ({\r\n  css: { postcss: { plugins: [] } },\r\n  plugins: [\r\n    react(),\r\n  ],\r\n}))\r\n",
    "\ufeffimport react from '@vitejs/plugin-react' // é\r\nimport declaim from 'declaim/vite'\r\n\r\n// plugins: []\r\nexport default defineConfig(() => ({\r\n  css: { postcss: { plugins: [] } },\r\n  plugins: [\r\n    declaim(),\r\n    react(),\r\n  ],\r\n}))\r\n",
  ],
  [
    "webpack.config.cjs",
    '"use strict";\nmodule.exports = {\n  module: { rules: [{ test: /["{]\\.ts$/ }] },\n};',
    '"use strict";\nconst declaim = require("declaim/webpack");\nmodule.exports = {\n  plugins: [declaim()],\n  module: { rules: [{ test: /["{]\\.ts$/ }] },\n};',
  ],
  [
    "rollup.config.mjs",
    "export default { plugins: [ts()] };",
    'import declaim from "declaim/rollup";\nexport default { plugins: [declaim(), ts()] };',
  ],
  [
    "next.config.mjs",
    '/** @type {import("next").NextConfig} */\nconst config = {};\nexport default config;',
    'import { withDeclaim } from "declaim/next";\n/** @type {import("next").NextConfig} */\nconst config = {};\nexport default withDeclaim(config);',
  ],
  [
    "build.mjs",
    '#!/usr/bin/env node\nimport * as esbuild from "esbuild"; await esbuild.build({ bundle: true });',
    '#!/usr/bin/env node\nimport * as esbuild from "esbuild";\nimport declaim from "declaim/esbuild";\n await esbuild.build({ plugins: [declaim()], bundle: true });',
  ],
])("it adds the plugin to %s", (name, before, after) => {
  for (const version of name.startsWith("vite") ? [6, 7] : [7]) {
    const { read, command } = withConfig(
      version,
      name,
      before,
      name === "build.mjs" ? { build: "node build.mjs" } : {},
    );
    expect(read(name)).toBe(after);
    expect(command("check").output).toBe("Checked 1 stub: 0 errors, 0 warnings.");
  }
});

test.each([
  ["a spread", "export default { ...shared };"],
  ["plugins from a variable", "export default { plugins };"],
  ["a merged config", "export default mergeConfig(base, {});"],
  ["a config that is changed later", "const config = {};\nconfig.plugins = [];\nexport default config;"],
  ["two results", "export default ({ mode }) => { if (mode) return {}; return { plugins: [] }; };"],
  ["a name that is taken", "const declaim = 1;\nexport default {};"],
])("it leaves a config with %s, and names the lines to add", (_name, text) => {
  const { read, output } = withConfig(7, "vite.config.ts", text);
  expect(read("vite.config.ts")).toBe(text);
  expect(output).toMatch(/Next:.*vite\.config\.ts: .*"declaim\/vite"/s);
});

test("it sets up NestJS and Bun", () => {
  const nest = { compilerOptions: { plugins: ["@nestjs/swagger"] } };
  const { json, command } = withConfig(7, "nest-cli.json", nest, { build: "nest build", test: "bun test" });
  expect(json("nest-cli.json").compilerOptions.plugins).toEqual(["@nestjs/swagger", "declaim/nest"]);
  expect(command("check").output).toBe("Checked 1 stub: 0 errors, 0 warnings.");
});

test.each([
  ['tsc -p "./tsconfig.json"&&echo tsc', 'declaim build -p "./tsconfig.json"&&echo tsc'],
  ["rimraf out/*; cross-env CI=1 npx tsc -w", "rimraf out/*; cross-env CI=1 npx declaim build -w"],
  ["tsc && tsc --outDir cjs", "declaim build && declaim build --outDir cjs"],
])("it replaces the compiler in the script %s", (before, after) => {
  expect(withConfig(7, "README", "", { build: before }).json("package.json").scripts.build).toBe(after);
});

test.each([
  ['concurrently "tsc -w" "node --watch out"', /"build" has tsc write.*put declaim build in its place/],
  ["cd tools && tsc", /"build" has tsc write/],
  ["tsx watch src/a.ts", /--import declaim\/register/],
  ["jest", /Unless Jest has.*"declaim\/jest"/],
])("it leaves the script %s, and says what it may need", (build, advice) => {
  const { json, output } = withConfig(7, "README", "", { build });
  expect(json("package.json").scripts).toEqual({ build });
  expect(output).toMatch(advice);
});

test("it leaves a Nest project whose builder runs no plugin", () => {
  const nest = { compilerOptions: { builder: { type: "swc" } } };
  const { json, output } = withConfig(7, "nest-cli.json", nest);
  expect(json("nest-cli.json")).toEqual(nest);
  expect(output).toContain("use the tsc builder");
});

test("with no compiler, the next command installs one", () => {
  expect(workspace(undefined, {}).command("init").output).toMatch(/created.*Next:.*install --save-dev typescript/s);
});

test("a broken tsconfig.json is left as it is", () => {
  const text = '{ "compilerOptions": { "strict": true "lib": [] } }';
  const { command, read } = workspace(7, { "tsconfig.json": text });
  expect(() => command("init")).toThrow(/tsconfig\.json.*',' expected/);
  expect(read("tsconfig.json")).toBe(text);
});
