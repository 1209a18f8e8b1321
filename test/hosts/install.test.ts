import { expect, test } from "vitest";
import { installedProject, TS_PATCH, TYPESCRIPT_6 } from "./support/index.js";

test("the tarball builds a stub with tspc", async () => {
  const plugins = [{ transform: "declaim/transformer", transformProgram: true }];
  const project = await installedProject([TYPESCRIPT_6, TS_PATCH], {
    "tsconfig.json": { compilerOptions: { module: "nodenext", skipLibCheck: true, plugins } },
    "main.ts": `import { inspect } from "declaim";
      /** @prompt Name a city. */
      declare function city(): Promise<{ name: string }>;
      console.log(JSON.stringify(inspect(city).output.parameters));`,
  });
  await project.run("tspc");
  const [schema] = await project.start("node main.js").waitFor(/\{.*\}\n/);
  expect(JSON.parse(schema).properties).toEqual({ name: { type: "string" } });
});
