import { expect, test } from "vitest";
import { installedProject, RUNNERS } from "../support/index.js";

const sizeWith = (members: string) => ({ "src/size.ts": `export type Size = ${members};` });

const ADVISOR = `import { Injectable } from "@nestjs/common";
import { configure, inspect, tool } from "declaim";
import { toolCall, scripted } from "declaim/testing";
import type { Advice } from "./advice.js";
import { Repository } from "./repository.js";
import { shop } from "@app/shop.js";

/** @prompt Advise on {thing} at {shop}. */
declare function advise(thing: string): Promise<Advice>;

@Injectable()
export class Advisor {
  constructor(private readonly repo: Repository) {}

  async report(): Promise<string> {
    const model = scripted(toolCall("find", { name: "tea" }), { size: "small" });
    await configure(advise, { model, tools: [tool(this.repo.find)] })("tea");
    const sent = model.requests[1].messages.map(({ content }) => content);
    return JSON.stringify([sent, inspect(advise).output.parameters.properties]);
  }
}`;

/** The settings are those of `nest new`, with `paths`, and without `deleteOutDir`. */
function nestApp(type: string, plugins: string[]) {
  const compilerOptions = {
    ...{ module: "nodenext", target: "es2023", types: ["node"], strict: true, skipLibCheck: true },
    ...{ isolatedModules: true, declaration: true, removeComments: true, incremental: true, sourceMap: true },
    ...{ experimentalDecorators: true, emitDecoratorMetadata: true },
    ...{ rootDir: "src", outDir: "dist", paths: { "@app/*": ["./src/*"] } },
  };
  return installedProject(RUNNERS, {
    "package.json": { type, scripts: { build: "nest build" } },
    "nest-cli.json": { sourceRoot: "src", compilerOptions: { plugins } },
    "tsconfig.json": { compilerOptions, include: ["src"] },
    "tsconfig.build.json": { extends: "./tsconfig.json" },
    ...sizeWith('"small" | "large"'),
    "src/shop.ts": 'export const shop = "Luigi";',
    "src/advice.ts": 'import type { Size } from "./size.js";\nexport interface Advice { size: Size }',
    "src/repository.ts": `import { Injectable } from "@nestjs/common";
      @Injectable()
      export class Repository {
        private readonly stock = new Map([["tea", 7]]);
        /** Counts a thing in stock. */
        find(name: string): string { return \`\${this.stock.get(name)} in stock\`; }
      }`,
    "src/advisor.ts": ADVISOR,
    "src/main.ts": `import { Module } from "@nestjs/common";
      import { NestFactory } from "@nestjs/core";
      import { Advisor } from "./advisor.js";
      import { Repository } from "./repository.js";
      @Module({ providers: [Advisor, Repository] })
      class App {}
      NestFactory.createApplicationContext(App, { logger: ["error"] }).then((app) => app.get(Advisor).report()).then(console.log);`,
  });
}

const WORKS = /Advise on tea at Luigi.*7 in stock.*"large"/;

test("init adds the plugin; nest build then injects a tool, and follows a comment", async () => {
  const project = await nestApp("commonjs", []);
  await project.run("nest build");
  await project.run("declaim init");
  await project.run("declaim check");
  expect((await project.attempt("nest build")).output).toMatch(/tsbuildinfo was from a build without declaim\/nest/);
  await project.run("npm run build");
  expect(await project.run("node dist/main.js")).toMatch(WORKS);

  project.write({ "src/advice.ts": project.read("src/advice.ts").replace("{ size", "{ /** Of the cup. */ size") });
  await project.run("nest build");
  expect(await project.run("node dist/main.js")).toContain("Of the cup.");
});

test("nest start --watch follows a type, a warning and a mistake", async () => {
  const project = await nestApp("module", ["declaim/nest"]);
  const watcher = project.start("nest start --watch");
  await watcher.waitFor(WORKS);
  project.write({ "src/advice.ts": project.read("src/advice.ts").replace("{ size", "{ /** Of the cup. */ size") });
  await watcher.waitFor(/Of the cup/);
  project.write({ "src/advisor.ts": ADVISOR.replace("thing: string", "thing: string, size?: number") });
  await watcher.waitFor(/warning TS94401.*Found 0 errors/s);
  project.write({ "src/advisor.ts": ADVISOR.replace("{thing}", "{thng}") });
  await watcher.waitFor(/TS94009.*Found 1 error/s);
  await watcher.stop();
  expect(await project.attempt("nest build")).toMatchObject({ status: 1, output: expect.stringContaining("TS94009") });
});
