import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { node, project, TSPC, write } from "../support/compile.js";

const FILES = {
  "main.ts": `import { inspect } from "declaim";
    import type { Order } from "./order.js";
    import { shop } from "./shop.js";
    export const tone = "kind";
    /** @prompt Write to @chef at {shop}, and be {tone}. */
    export declare function order(): Promise<Order>;
    console.log(JSON.stringify([inspect(order).render()[0]?.content, inspect(order).output.parameters.properties]));`,
  "shop.ts": 'export const shop = "Luigi\'s";',
  "order.ts": 'import type { Item } from "./item.js"; export interface Order { item: Item }',
  "item.ts": 'type Earlier = "a" | "z"; export interface Item { /** Which. */ kind: "z" | "a" }',
};

/** With no `@types/node` to check, each run of the compiler takes a fraction of the time. */
const LIGHT = { types: [], lib: ["es2023"] };
const GLOBALS = { "globals.d.ts": "declare const console: { log(text: string): void };" };

const item = (folder) => JSON.parse(node(folder, "out/main.js").stdout)[1].item;

test("tspc keeps doc comments, declared order, and what only a comment uses; --incremental follows edits", () => {
  const folder = project(
    { ...FILES, ...GLOBALS },
    { type: "commonjs", compilerOptions: { ...LIGHT, incremental: true } },
  );
  expect(node(folder, TSPC)).toMatchObject({ status: 0, output: "" });
  const [prompt, properties] = JSON.parse(node(folder, "out/main.js").stdout);
  expect(prompt).toBe("Write to @chef at Luigi's, and be kind.");
  expect(properties.item.properties).toEqual({ kind: { type: "string", enum: ["z", "a"], description: "Which." } });

  write(folder, { "item.ts": "export interface Item { /** How many. */ count: number }" });
  expect(node(folder, TSPC).status).toBe(0);
  expect(item(folder).properties).toEqual({ count: { type: "number", description: "How many." } });

  write(folder, {
    "codec.ts": `import { registerType } from "declaim"; import type { Item } from "./item.js";
      export const item = registerType<Item, number>({ name: "item", parse: (count) => ({ count }), serialize: (i) => i.count });`,
  });
  expect(node(folder, TSPC).status).toBe(0);
  expect(item(folder)).toEqual({ type: "number" });
});

test("errors are reported under --noEmit and on each incremental build, and honour noEmitOnError", () => {
  const source = "/** @prompt {nmae} */ export declare function f(name: string): Promise<string>;";
  const folder = project(source, { compilerOptions: { ...LIGHT, noEmitOnError: true } });
  const incremental = ["--incremental", "--tsBuildInfoFile", "state.json"];
  for (const flags of [["--noEmit"], [], incremental, incremental]) {
    const { status, output } = node(folder, TSPC, ...flags);
    expect(status).not.toBe(0);
    expect(output).toMatch(/^main\.ts\(1,13\): error TS94009: declaim\(unknown-placeholder\): .*\{name\}\?.*\n$/);
  }
  expect(existsSync(join(folder, "out"))).toBe(false);
});

test("--watch follows a type two imports away, into an error and out of it", async () => {
  const folder = project({ ...FILES, ...GLOBALS }, { compilerOptions: LIGHT });
  const watcher = spawn(process.execPath, [TSPC, "--watch", "--preserveWatchOutput"], { cwd: folder });
  onTestFinished(() => void watcher.kill());
  let log = "";
  watcher.stdout.on("data", (data) => {
    log += data;
  });
  const after = async (files, done) => {
    log = "";
    write(folder, files);
    await vi.waitFor(() => expect(log).toMatch(done), { timeout: 50_000 });
    return readFileSync(join(folder, "out/main.js"), "utf8");
  };
  expect(await after({}, /Found 0 errors/)).toContain("Which.");
  await after({ "item.ts": "export interface Item { kind: symbol }" }, /main\.ts.*no-json-form[\s\S]*Found 1 error/);
  expect(await after({ "item.ts": "export interface Item { weight: number }" }, /Found 0 errors/)).toContain("weight");
}, 150_000);
