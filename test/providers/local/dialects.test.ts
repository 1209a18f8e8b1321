import { expect, test } from "vitest";
import { llamacppDialect } from "../../../src/schema/llamacpp.js";

const around = (a, more = {}) => ({ type: "object", properties: { a }, required: ["a"], ...more });
const sent = (schema) => llamacppDialect.lower(around(schema)).schema.properties.a;

test("any JSON lists its types, wherever it is", () => {
  const any = { type: ["string", "number", "boolean", "null", "array", "object"] };
  expect(sent({})).toEqual(any);
  expect(sent({ type: "array" }).items).toEqual(any);
  expect(sent({ type: "object", additionalProperties: {} }).additionalProperties).toEqual(any);
});

test("a reference to the root goes to a definition with a free name", () => {
  const neutral = around({ type: "array", items: { $ref: "#" } }, { $defs: { Root: { type: "null" } } });
  const { $defs, ...root } = llamacppDialect.lower(neutral).schema;
  expect(root.properties.a.items).toEqual({ $ref: "#/$defs/Root0" });
  expect($defs).toEqual({ Root: { type: "null" }, Root0: root });
  expect(neutral.properties.a.items).toEqual({ $ref: "#" });
});

test("only whole bounds of a safe size are sent", () => {
  expect(sent({ type: "integer", minimum: -3, exclusiveMaximum: 2.5, maximum: 2 ** 64 })).toEqual({
    type: "integer",
    minimum: -3,
    description: "exclusiveMaximum: 2.5; maximum: 18446744073709552000",
  });
});

test("only patterns that make a sound grammar are sent", () => {
  const sound = ["^[A-Z]{2}-[0-9]{1,4}$", "^[a-z0-9._-]+@x\\.org$", "^(ab)+c?$"];
  const unsound = [
    "[a-z]",
    "^\\d+$",
    "^[a-z\\.]+$",
    "^[^a]$",
    "^[ -~]+$",
    '^a"$',
    "^a{1,5000}$",
    "^(a{1,99}){99}$",
    "^.$",
  ];
  expect([...sound, ...unsound].filter((pattern) => sent({ type: "string", pattern }).pattern)).toEqual(sound);
});
