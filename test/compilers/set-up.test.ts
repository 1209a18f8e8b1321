import { expect, test } from "vitest";
import { ENTRY, LIGHT, STUB, workspace } from "./workspace.js";

const TS_PATCH = { "node_modules/ts-patch/package.json": { version: "3.3.0" } };
const SOLUTION = {
  "tsconfig.json": { files: [], references: [{ path: "./tsconfig.node.json" }, { path: "./tsconfig.app.json" }] },
  "tsconfig.app.json": { compilerOptions: { ...LIGHT, noEmit: true }, include: ["src"] },
  "tsconfig.node.json": { compilerOptions: { ...LIGHT, strict: false }, files: ["tool.ts"] },
  "tool.ts": "",
};

function check(version, { build, options = {}, files = {}, manifest = {} }) {
  return workspace(version, {
    "package.json": { scripts: build && { build }, ...manifest },
    "tsconfig.json": { compilerOptions: { ...LIGHT, ...options }, include: ["src"] },
    "src/main.ts": STUB,
    ...files,
  }).command("check");
}

test("reads the build scripts of a workspace's packages", () => {
  const { status, output } = workspace(7, {
    "package.json": { scripts: { build: "npm run build -ws" } },
    "tsconfig.json": { files: [], references: [{ path: "core" }] },
    "core/package.json": { scripts: { build: "tsc" } },
    "core/tsconfig.json": { compilerOptions: { ...LIGHT, composite: true } },
    "core/main.ts": STUB,
  }).command("check");
  expect([status, output]).toEqual([1, expect.stringMatching(/^core\/package\.json.*runs plain tsc/)]);
});

const compiler = (version: string) => ({ files: { "node_modules/typescript/package.json": { version } } });

test.each([
  ["no compiler", undefined, {}, /not installed.*npm install --save-dev typescript/],
  ["TypeScript 5.8", undefined, compiler("5.8.3"), /5\.8\.3 is too old.*typescript@6/],
  ["TypeScript 7.0", undefined, compiler("7.0.2"), /7\.0\.2 is too old.*typescript@latest/],
  ["tspc with 7", 7, { build: "rimraf out && tspc" }, /"build" runs tspc.*cannot patch.*declaim build/],
  ["plain tsc", 7, { build: "cross-env CI=1 npx tsc -p ./tsconfig.json" }, /runs plain tsc.*declaim build/],
  ["plain tsc, with the entry", 6, { build: "tsc", options: { plugins: [ENTRY] } }, /runs plain tsc.*tspc/],
  ["tspc with no entry", 6, { build: "tspc", files: TS_PATCH }, /missing-plugin.*"transformProgram": true/],
  ["tspc with no ts-patch", 6, { build: "tspc", options: { plugins: [ENTRY] } }, /needs ts-patch/],
  ["references without -b", 7, { build: "declaim build", files: SOLUTION }, /Add -b/],
])("check names the fix for %s", (_name, version, project, fix) => {
  const { status, output } = check(version, project);
  expect(output).toMatch(fix);
  expect(output).toMatch(/: 1 error, 0 warnings\.$/);
  expect(status).toBe(1);
});

test.each([
  ["a build that is not in a script", 6, {}],
  [
    "a package that exports its sources, and emits only declarations",
    6,
    { build: "tsc", options: { declaration: true, emitDeclarationOnly: true }, manifest: { exports: "./src/main.ts" } },
  ],
  ["a package that exports its sources, and emits nothing", 6, { build: "tsc", options: { noEmit: true } }],
  ["tsc in another folder", 7, { build: "cd tools && tsc" }],
  ["tsc in quotes", 7, { build: 'echo "then && tsc"' }],
  ["tsc in a script that may only check types", 7, { manifest: { scripts: { types: "tsc" } } }],
  ["declaim build with no entry", 6, { build: "declaim build" }],
  ["tsc that only checks", 7, { build: "tsc --noEmit; declaim build" }],
  ["tsc for declarations", 7, { build: "declaim build && tsc --emitDeclarationOnly" }],
  ["tsc for another project", 7, { build: "tsc -p scripts && declaim build" }],
  ["a patched tsc", 6, { build: "ts-patch install && tsc", options: { plugins: [ENTRY] }, files: TS_PATCH }],
  ["tsc before a bundler", 6, { build: "tsc && tsup" }],
  ["Vite's template", 7, { build: "tsc -b && vite build", files: SOLUTION }],
  [
    "a config from a package",
    7,
    { build: "vite build", files: { "vite.config.ts": 'export { default } from "base";' } },
  ],
])("check finds nothing wrong with %s", (_name, version, project) => {
  expect(check(version, project)).toEqual({ status: 0, output: "Checked 1 stub: 0 errors, 0 warnings." });
});

test("another transformer beside declaim build is a warning", () => {
  const { status, output } = check(6, { build: "declaim build", options: { plugins: [{ transform: "other" }] } });
  expect([status, output]).toEqual([0, expect.stringMatching(/warning TS94304: .*such as other\. Build with tspc/)]);
});
