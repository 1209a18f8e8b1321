import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, node, project } from "../support/compile.js";

const LIGHT = { types: [] };

const folder = project(
  {
    "a.ts": `import { registerType } from "declaim";
      throw new Error("Inspecting must run none of this.");
      export interface Id { n: number }
      export const id = registerType<Id, string>({ name: "id", parse: (s) => ({ n: +s }), serialize: ({ n }) => String(n) });
      /**
       * @system Be brief.\u001b[2J
       * @prompt Find {names:bullets}
       */
      export declare function find(names: string[], limit: number): Promise<{ id: Id; note?: string }>;`,
    "deep/b.ts": `interface Tree { children: Tree[] }
      /** @prompt Grow. */ export declare function grow(): Promise<Tree>;
      /** @prompt \${a} {{a}} { a } \${price} {a[0]} {a?.length} */ export declare function find(a: string, price: number): Promise<string>;`,
  },
  { compilerOptions: LIGHT },
);
const declaim = (...args) => node(folder, CLI, ...args);

test("inspect prints a stub's prompt, schema and registrations, with no control characters", () => {
  const { status, stdout } = declaim("inspect", "find");
  expect(status).toBe(0);
  for (const part of [
    "a.ts:9",
    "Find {names:bullets}",
    'note: { type: "string" }',
    "registration id: Id, from a.ts",
    "\\u001b",
  ]) {
    expect(stdout).toContain(part);
  }
  expect(stdout).not.toContain("grow");
});

test("--dialect shows what is sent, and why strict mode is lost", () => {
  const [find, grow] = JSON.parse(declaim("inspect", "--json", "--dialect", "anthropic").stdout);
  expect(find).toMatchObject({ strict: true, parameters: { required: ["id"] } });
  expect(grow).toMatchObject({ strict: false, reasons: ["the type is recursive"] });
  expect(declaim("inspect", "find", "--dialect", "openai").stdout).toContain("$.note: null stands for absent");
});

test("--json gives an array, --code the generated code, and --out a file for each schema", () => {
  const reports = JSON.parse(declaim("inspect", "--json", "--code", "--out", "schemas").stdout);
  expect(reports.map(({ name, file }) => `${file} ${name}`)).toEqual(["a.ts find", "deep/b.ts grow", "deep/b.ts find"]);
  expect(reports[1].code).toContain("function $parseTree(");
  expect(readdirSync(join(folder, "schemas")).sort()).toEqual(["a.find.json", "deep.b.find.json", "grow.json"]);
  expect(JSON.parse(readFileSync(join(folder, "schemas/grow.json"), "utf8"))).toEqual(reports[1].parameters);
});

test("a mistaken name is a short error", () => {
  expect(declaim("inspect", "gorw")).toMatchObject({
    status: 2,
    output: 'declaim: No stub is named "gorw". Did you mean "grow"?\n',
  });
});

test.each([
  ["chek", "Did you mean check?"],
  ["eval --basline old.json", "Did you mean --baseline?"],
  ["inspect --out --json", "'--out <folder>' argument missing"],
  ["tune --budget 0", "It takes a whole number above 0."],
  ["studio --env absent.env", "There is no absent.env"],
  ["check find", "too many arguments"],
])("declaim %s says: %s", (line, message) => {
  const { status, stdout, stderr } = declaim(...line.split(" "));
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(/^declaim: /);
  expect(stderr).toContain(message);
});

test("each command has help of its own", () => {
  const all = declaim();
  expect(all).toMatchObject({ status: 0, stdout: expect.stringMatching(/inspect[\s\S]*eval/) });
  expect(all.stdout).not.toContain("--baseline");
  const one = declaim("eval", "--help");
  expect(one).toMatchObject({ status: 0, stdout: expect.stringContaining("--baseline") });
  expect(one.stdout).not.toContain("--html");
});

test("check warns without failing", () => {
  const { status, stdout } = declaim("check", "--dialect", "anthropic");
  expect(stdout).toMatch(/a\.ts\(9,\d+\): warning TS94401: .*never sees limit/);
  expect(stdout.match(/(?<=foreign-placeholder\): ).*?(?=\. For)/g)).toEqual([
    "${a} is sent as $…",
    "{{a}} is sent as {…}",
    "{ a } is sent as { a }",
  ]);
  expect(stdout.match(/\S+(?= is sent as it stands)/g)).toEqual(["{a[0]}"]);
  expect(stdout).toMatch(/warning TS94404: .*grow goes to anthropic without strict mode.*recursive/);
  expect(status).toBe(0);
});

test("check fails on mistakes in stubs and in the set-up, all in one run", () => {
  const plugins = [{ transform: "declaim/transformer" }];
  const source = "/** @prompt {x} */ export declare function f(): Promise<string>;";
  const { status, stdout } = node(
    project(source, { compilerOptions: { ...LIGHT, plugins, strict: false } }),
    CLI,
    "check",
  );
  expect(stdout.match(/(?<=declaim\()[\w-]+/g).sort()).toEqual([
    "incomplete-plugin",
    "no-strict-null-checks",
    "unknown-placeholder",
  ]);
  expect(status).toBe(1);
});
