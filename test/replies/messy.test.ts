import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { declaim, load } from "../support/compile.js";

const { types, cases } = JSON.parse(readFileSync(new URL("../data/messy-replies.json", import.meta.url), "utf8"));

const schemas = await load(`
  import { schemaOf } from "declaim";
  ${Object.entries(types)
    .map(([name, type]) => `type ${name} = ${type}; export const ${name} = schemaOf<${name}>();`)
    .join("\n")}
`);

test.each(cases.filter((sample) => "expected" in sample))("recovers $id", ({ type, input, expected }) => {
  expect(schemas[type].parse(input)).toStrictEqual(expected);
});

test.each(cases.filter((sample) => !("expected" in sample)))("refuses $id", ({ type, input }) => {
  expect(() => schemas[type].parse(input)).toThrow(declaim.ParseError);
});
