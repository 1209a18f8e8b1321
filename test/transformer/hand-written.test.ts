import { expect, test } from "vitest";
import { compile, declaim } from "../support/compile.js";

const ROWS = "{ columns: string[]; data: number[][]; title?: string }";
const strings = { type: "array", items: { type: "string" } };
const cells = (cell) => ({ type: "array", items: { type: "array", items: cell } });
const rows = (changes = {}, properties = {}) => ({
  type: "object",
  properties: { columns: strings, data: cells({ type: "number" }), ...properties },
  required: ["columns", "data"],
  ...changes,
});

const source = (parameters, wire = ROWS) => `
  import { registerType, schemaOf } from "declaim";
  type Wire = ${wire};
  export class Held { constructor(private wire: Wire) {} get data() { return this.wire; } }
  export const held = registerType<Held, Wire>({
    name: "held",
    parameters: ${typeof parameters === "string" ? parameters : JSON.stringify(parameters)},
    parse: (wire) => new Held(wire),
    serialize: (held) => held.data,
  });
  export const root = schemaOf<Held>(), inside = schemaOf<{ list: Held[] }>();`;

const MISMATCHES = {
  "a required key that is no property": [rows({ required: ["index", "columns", "data"] }), /"index" is required/],
  "cells said to be strings": [
    rows({}, { data: cells({ type: "string" }) }),
    /\$\.data\[\]\[\], the schema says string.*number/,
  ],
  "cells said to be only some of their kinds": [
    rows(),
    /the schema says number/,
    "{ columns: string[]; data: (number | null)[][] }",
  ],
  "a property that the type lacks": [rows({}, { index: strings }), /no property "index"/],
  "a required property left optional": [rows({ required: ["data"] }), /requires "columns"/],
  "a value outside the enum": [{ type: "string", enum: ["a", "c"] }, /"c" is not a value/, '"a" | "b"'],
  "a rule that cannot be enforced": [rows({ allOf: [] }), /"allOf"/],
  "a reference to nothing": [rows({}, { columns: { $ref: "#/$defs/gone" } }), /leads to no schema/],
};

const CONSTRAINED = rows(
  { description: "As written." },
  { columns: { ...strings, minItems: 1 }, data: cells({ type: "integer", maximum: 9 }), title: { enum: ["x", "y"] } },
);
const TREE = {
  type: "object",
  properties: { size: { $ref: "#/definitions/size" }, children: { type: "array", items: { $ref: "#" } } },
  required: ["size", "children"],
  definitions: { size: { oneOf: [{ type: "number", minimum: 0 }, { type: "null" }] } },
};

const fileOf = (title) => `${title.replace(/\W+/g, "-")}.ts`;
const build = compile(
  {
    ...Object.fromEntries(
      Object.entries(MISMATCHES).map(([title, [schema, , wire]]) => [fileOf(title), source(schema, wire)]),
    ),
    "constrained.ts": source(CONSTRAINED),
    "tree.ts": `import tree from "./tree.json";${source("tree", "{ size: number | null; children: Wire[] }")}`,
    "tree.json": JSON.stringify(TREE),
  },
  { type: "commonjs", compilerOptions: { resolveJsonModule: true } },
);

test.each(Object.entries(MISMATCHES))("the build refuses %s", (title, [, message]) => {
  const [error] = build.errors.filter(({ file }) => file === fileOf(title));
  expect(error).toMatchObject({ name: "parameters-mismatch", message: expect.stringMatching(message) });
});

test("a hand-written schema replaces the generated one, and its constraints are enforced", async () => {
  expect(build.errors.filter(({ file }) => file === "constrained.ts")).toEqual([]);
  const { root, inside } = await build.load("constrained.js");
  expect(root.parameters).toEqual(CONSTRAINED);
  expect(inside.parameters.properties.list.items).toEqual(CONSTRAINED);
  const valid = { columns: ["a"], data: [[9]], title: "x" };
  expect(root.parse(JSON.stringify(valid)).data).toEqual(valid);
  for (const spoiled of [{ columns: [] }, { data: [[1.5]] }, { data: [[10]] }, { title: "z" }]) {
    expect(() => root.parse(JSON.stringify({ ...valid, ...spoiled }))).toThrow(declaim.ParseError);
  }
});

test("it may come from a JSON file, and its references hold wherever it is nested", async () => {
  expect(build.errors.filter(({ file }) => file === "tree.ts")).toEqual([]);
  const { inside } = await build.load("tree.js");
  const { default: Ajv } = await import("ajv/dist/2020.js");
  const validate = new Ajv().compile(inside.parameters);
  const tree = (size) => ({ list: [{ size: null, children: [{ size, children: [] }] }] });
  expect([validate(tree(1)), validate(tree(-1))]).toEqual([true, false]);
  expect(inside.parse(JSON.stringify(tree(1))).list[0].data).toEqual(tree(1).list[0]);
  expect(() => inside.parse(JSON.stringify(tree(-1)))).toThrow(/children\[0\]\.size/);
});
