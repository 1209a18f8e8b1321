import { expect, test } from "vitest";
import { CLI, node } from "../support/compile.js";
import { LIGHT, STUB, workspace } from "./workspace.js";

const SOURCE = `import { schemaOf } from "declaim";
${STUB}const declaim_hole_0 = "é😀";
const schema = schemaOf<{ n: number }>(); throw new Error(declaim_hole_0 + schema.parse('{"n":7}').n);
`.replaceAll("\n", "\r\n");

test.each([
  ["commonjs", "--sourceMap --emitBOM"],
  ["module", "--inlineSourceMap --inlineSources --removeComments"],
])("on TypeScript 7, a stack trace leads to the source as written (%s, %s)", (type, flags) => {
  const { folder, read } = workspace(7, {
    "package.json": { type },
    "tsconfig.json": { compilerOptions: { ...LIGHT, lib: ["es2023", "webworker"], outDir: "out" } },
    "main.ts": `\ufeff${SOURCE}`,
  });
  expect(node(folder, CLI, "build", ...flags.split(" "))).toMatchObject({ status: 0, output: "" });
  expect(node(folder, "--enable-source-maps", "out/main.js").stderr).toMatch(/Error: é😀7\n.*main\.ts:5:49\)?\n/);
  const [, inline] = /base64,(.*)/.exec(read("out/main.js")) ?? [];
  const { sources, sourcesContent } = JSON.parse(
    inline ? Buffer.from(inline, "base64").toString() : read("out/main.js.map"),
  );
  expect([sources, sourcesContent]).toEqual([["../main.ts"], inline && [SOURCE]]);
});

test("a flag that the compiler doesn't know is refused", () => {
  const { folder } = workspace(7, { "tsconfig.json": {}, "main.ts": STUB });
  expect(node(folder, CLI, "build", "--outDri", "x")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/outDri/),
  });
});
