import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { moneyWith, printed, shop, sizeWith } from "./sources.js";

const outputOf = (project) =>
  Object.fromEntries(readdirSync(join(project.folder, "out")).map((name) => [name, project.read(`out/${name}`)]));

const BAD_STUB = "/** @prompt Name {nothing}. */\nexport declare function bad(): Promise<string>;\n";

test.each(["module", "commonjs"])("every compiler's build writes what tspc writes, as %s", async (type) => {
  const files = { "package.json": { type } };
  const outputs = await Promise.all(
    [["6", "tspc"], ["5.9"], ["6"], ["7"]].map(async ([version, command = "declaim build"]) => {
      const project = await shop(version, { declaration: true }, files);
      await project.run(command);
      // The reports hold relative paths alone.
      const inspected = type === "module" && (await project.run("declaim inspect --json"));
      return { ...outputOf(project), inspected };
    }),
  );
  expect(outputs[0]["money.d.ts"]).toContain("An amount.");
  expect(outputs[0]["main.js"]).toContain("declaim/runtime");
  for (const output of outputs.slice(1)) expect(output).toEqual(outputs[0]);
});

describe.each(["6", "7"] as const)("declaim build on TypeScript %s", (version) => {
  test("reports, holds back output and exits as tsc does", async () => {
    const project = await shop(version, {}, { "src/bad.ts": BAD_STUB });
    const outcome = async (flags: string) => {
      rmSync(join(project.folder, "out"), { recursive: true, force: true });
      const { status, stdout } = await project.attempt(`declaim build ${flags}`.trim());
      return { status, stdout, wrote: existsSync(join(project.folder, "out/main.js")) };
    };
    const ours = expect.stringMatching(/^src\/bad\.ts\(1,18\): error TS94009: declaim\(unknown-placeholder\): .*\n$/);
    expect(await outcome("")).toEqual({ status: 2, stdout: ours, wrote: true });
    expect(await outcome("--noEmit")).toEqual({ status: 2, stdout: ours, wrote: false });
    expect(await outcome("--noEmitOnError")).toEqual({ status: 1, stdout: ours, wrote: false });

    project.write({ "src/wrong.ts": "export const count: string = 1;\n" });
    expect((await outcome("--pretty")).stdout).toMatch(/bad\.ts:1:18 - error TS94009.*~{9}.*TS2322.*Found 2 errors/s);
    rmSync(join(project.folder, "src/bad.ts"));
    const { status, stdout } = await project.attempt("tsc --noEmitOnError");
    expect(await outcome("--noEmitOnError")).toEqual({ status, stdout, wrote: false });
  });

  test("--incremental follows a type two imports away, and repeats errors", async () => {
    const project = await shop(version, { incremental: true });
    await project.run("declaim build");
    project.write({ "src/size.ts": sizeWith('"small" | "huge"'), "src/bad.ts": BAD_STUB });
    for (const _ of ["first", "again"]) expect((await project.attempt("declaim build")).stdout).toContain("TS94009");
    expect((await printed(project)).schema).toContain('"huge"');
  });

  test("--watch follows edits, and files that come and go", async () => {
    const project = await shop(version);
    const watcher = project.start("declaim build --watch");
    await watcher.waitFor(/Found 0 errors\. Watching/);
    project.write({ "src/bad.ts": BAD_STUB });
    await watcher.waitFor(/TS94009.*Found 1 error\. Watching/s);
    rmSync(join(project.folder, "src/bad.ts"));
    await watcher.waitFor(/Found 0 errors/);
    project.write({ "src/money.ts": moneyWith("In cents.") });
    await expect.poll(() => project.read("out/main.js")).toContain("In cents.");
    expect((await printed(project)).cents).toBe(250);
  });
});

test("declaim build runs the transformer once after ts-patch install", async () => {
  const project = await shop("6");
  // The files are hard links into an install that other tests share.
  await project.run("cp -R node_modules/typescript own-typescript");
  rmSync(join(project.folder, "node_modules/typescript"), { recursive: true });
  await project.run("mv own-typescript node_modules/typescript");
  await project.run("ts-patch install");
  await project.run("declaim build");
  expect((await printed(project)).cents).toBe(250);
});

test("tspc with TypeScript 7 is named by check, and mended by init", async () => {
  const project = await shop("7", {}, { "package.json": { scripts: { build: "tspc" } } });
  expect(await project.attempt("declaim check")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/cannot patch/),
  });
  await project.run("declaim init");
  await project.run("declaim check");
  await project.run("npm run build");
  expect((await printed(project)).cents).toBe(250);
});
