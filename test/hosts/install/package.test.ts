import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { app, COMPILER_OPTIONS, REPORT, SOURCES } from "../support/app.js";
import { installedProject, PACKAGE_TOOLS, ROOT, TOOLS } from "../support/index.js";

test("publint and attw find nothing", async () => {
  const project = await installedProject(PACKAGE_TOOLS);
  expect(await project.run(["publint", "run", inject("tarball"), "--strict"])).not.toMatch(/Errors|Warnings/);
  expect(await project.run(["attw", inject("tarball"), "--no-definitely-typed", "--format", "ascii"])).toContain(
    "No problems",
  );
});

test("every entry loads by import and by require, and its types check, with no optional peer", async () => {
  const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const entries = Object.keys(exports)
    .filter((subpath) => !/package\.json|anthropic|register|bun|temporal|cost/.test(subpath))
    .map((subpath) => subpath.replace(".", "declaim"));
  const project = await app(7, {
    "tsconfig.json": { compilerOptions: { module: "nodenext", types: ["node"], noEmit: true }, files: ["types.ts"] },
    "types.ts": entries.map((entry) => `import type {} from "${entry}";`).join("\n"),
    "load.mjs": `import { createRequire } from "node:module";
      for (const entry of ${JSON.stringify(entries)}) {
        const [imported, required] = [await import(entry), createRequire(import.meta.url)(entry)];
        for (const name of Object.keys(required)) if (imported[name] !== required[name]) console.log(entry, name);
      }`,
  });
  expect(await project.run("node load.mjs")).toBe("");
  expect(await project.run("node node_modules/typescript/bin/tsc")).toBe("");
});

test("a library's stubs run with no transformer, and its registrations reach its users' stubs", async () => {
  const library = await app(7, {
    "package.json": {
      name: "kitchen",
      version: "1.0.0",
      type: "commonjs",
      files: ["dist"],
      exports: "./dist/index.js",
      dependencies: {},
    },
    "tsconfig.json": {
      compilerOptions: {
        ...COMPILER_OPTIONS,
        module: "nodenext",
        moduleResolution: undefined,
        declaration: true,
        rootDir: "src",
        outDir: "dist",
      },
    },
    "src/index.ts": 'export * from "./money";\nexport * from "./report";',
  });
  await library.run("declaim build");
  await library.run("npm pack");

  const user = await installedProject(TOOLS, {
    "plain.mjs": SOURCES["src/main.ts"].replace("./report", "kitchen"),
    "tsconfig.json": { compilerOptions: COMPILER_OPTIONS },
    "own.ts": `import { inspect } from "declaim";
      import type { Money } from "kitchen";
      /** @prompt Quote a price. */
      declare function quote(): Promise<Money>;
      const { output } = inspect(quote);
      console.log(output.name, String(output.parse('{"cents":150}')));`,
    "node_modules/kitchen/package.json": "",
  });
  await user.run([
    "tar",
    "-xf",
    join(library.folder, "kitchen-1.0.0.tgz"),
    "--strip-components=1",
    "-C",
    "node_modules/kitchen",
  ]);
  expect(await user.run("node plain.mjs")).toBe(`${REPORT}\n`);
  expect(await user.run("node --import declaim/register own.ts")).toBe("money $1.5\n");
});
