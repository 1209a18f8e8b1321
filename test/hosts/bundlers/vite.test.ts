import { afterAll, expect, test } from "vitest";
import { app, COMPILER_OPTIONS, EDITS, expectAfter, MENDED, MISTAKE, MISTAKE_REPORT, REPORT } from "../support/app.js";
import { launchBrowser } from "../support/index.js";

const config = (more = "") => ({
  "vite.config.ts": `import declaim from "declaim/vite";\nexport default { plugins: [declaim()], ${more} };`,
});

/** As in Vite's template. */
const SOLUTION = {
  "tsconfig.json": { files: [], references: [{ path: "./tsconfig.node.json" }, { path: "./tsconfig.app.json" }] },
  "tsconfig.app.json": { compilerOptions: { ...COMPILER_OPTIONS, noEmit: true }, include: ["src"] },
  "tsconfig.node.json": { compilerOptions: { noEmit: true, strict: false }, include: ["vite.config.ts"] },
};

const browser = await launchBrowser();
afterAll(() => browser.close());

test.each([6, 7] as const)("the dev server follows types, with TypeScript %i and a solution", async (typescript) => {
  const project = await app(typescript, {
    ...SOLUTION,
    ...config(),
    "index.html": '<script type="module" src="/src/main.ts"></script><p></p>',
    "src/main.ts": `import { report } from "./report";
      import "./banner";
      report().then((text) => { document.querySelector("p")!.textContent = text; });`,
    "src/banner.ts": 'document.title = "first"; import.meta.hot.accept();',
  });
  const server = project.start("vite --host 127.0.0.1 --port 0");
  const [url] = await server.waitFor(/http:\/\/127\.0\.0\.1:\d+\//);
  const page = await browser.newPage();
  await page.goto(url, { timeout: 0 });
  const shown = () => page.textContent("p");
  await expect.poll(shown).toBe(REPORT);

  const banner = { "src/banner.ts": project.read("src/banner.ts").replace("first", "second") };
  await expectAfter(project, banner, () => page.title(), "second");
  for (const [edit, sign] of EDITS) await expectAfter(project, edit, shown, sign);
  // One for each of those edits: none for the banner, and none for a dependency that was found late.
  expect(server.output().match(/reload/g), server.output()).toHaveLength(EDITS.length);
  expect(server.output()).not.toMatch(/fail|error|warn/i);

  await expectAfter(project, MISTAKE, server.output, MISTAKE_REPORT);
  await expectAfter(project, MENDED, shown, "$2.5 4 ");
});

const TESTS = {
  "test/report.test.ts": `import { test } from "vitest";
    import { report } from "../src/report";
    test("report", async () => console.log(await report()));`,
};

test("Vitest runs a test again when a type changes, and keeps no old schema on disk", async () => {
  const cache = "test: { fsModuleCache: true, experimental: { fsModuleCache: true } }";
  const project = await app(7, { ...config(cache), ...TESTS });
  expect(await project.run("vitest run")).toContain(REPORT);
  const [[edit, sign], [addition, secondSign]] = EDITS;
  project.write(edit);
  const watcher = project.start("vitest --watch");
  await watcher.waitFor(new RegExp(`${sign}.*Waiting for file changes`, "s"));
  project.write(addition);
  await watcher.waitFor(new RegExp(secondSign));
});

test("a file that no tsconfig.json includes has the project's settings and registrations, and adds none", async () => {
  const outsider = (name: string, more = "") => `import { inspect, registerType } from "declaim";
    import { test } from "vitest";
    import type { Cook } from "../src/cook";
    import type { Money } from "../src/money";
    ${more}
    /** @prompt Hire. */
    declare function hire(): Promise<{ cook: Cook; pay: Money | null }>;
    test("hire", () => console.log("${name}", JSON.stringify(inspect(hire).output.parameters)));`;
  const registration = `export const cook = registerType<Cook, { alias: string }>({
    name: "cook", parse: ({ alias }) => ({ name: alias }), serialize: ({ name }) => ({ alias: name }) });`;
  const project = await app(6, {
    ...SOLUTION,
    ...config("test: { fileParallelism: false }"),
    ...TESTS,
    // The largest runs first.
    "test/a.test.ts": outsider("registers", registration),
    "test/b.test.ts": outsider("plain"),
  });
  const output = await project.run("vitest run");
  expect(output).toMatch(/^registers .*"alias".*"cents".*"null"/m);
  expect(output).toMatch(/^plain .*"name".*"cents".*"null"/m);
  expect(output).toContain(REPORT);
});
