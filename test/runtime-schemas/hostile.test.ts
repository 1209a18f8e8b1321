import { expect, test } from "vitest";
import { declaim } from "../support/compile.js";
import { DIALECTS, issuesOf, isValid, NUMBER, object, STRING, schemaFrom } from "./support.js";

const times = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));

/** Each definition is made from a reference to the next. */
function chain(length: number, link: (next: object) => object) {
  const links = times(length, (index) => [`d${index}`, link({ $ref: `#/$defs/d${index + 1}` })]);
  return { $ref: "#/$defs/d0", $defs: { ...Object.fromEntries(links), [`d${length}`]: STRING } };
}

const nest = <T>(depth: number, leaf: T, wrap: (inner: T) => T): T => times(depth, () => 0).reduce(wrap, leaf);

const holdsItself: Record<string, unknown> = {};
holdsItself.items = holdsItself;

const either = (index: number) => ({ anyOf: [{ minLength: index }, { maxLength: index + 100 }] });

test.each<[string, () => object, string]>([
  ["nesting", () => nest<object>(100_000, {}, (items) => ({ items })), "128 levels of nesting"],
  ["a nested constant", () => ({ const: nest<unknown>(100_000, 1, (inner) => [inner]) }), "128 levels of nesting"],
  ["an object that holds itself", () => holdsItself, "128 levels of nesting"],
  ["shared objects", () => nest<object>(60, {}, (inner) => object({ a: inner, b: inner })), "20000 subschemas"],
  ["width", () => ({ anyOf: times(30_000, () => STRING) }), "20000 subschemas"],
  ["text", () => ({ description: "x".repeat(3_000_000) }), "2000000 characters"],
  ["a huge enum", () => ({ enum: times(1_000_000, (index) => index) }), "2000000 characters"],
  ["doubling references", () => chain(40, (next) => ({ allOf: [next, next] })), "once each $ref is expanded"],
  ["a chain of references", () => chain(5000, (next) => next), "512 levels of nesting through $ref"],
  ["a chain of properties", () => chain(5000, (next) => object({ next })), "512 levels of nesting through $ref"],
  ["a product of unions", () => ({ allOf: times(40, either) }), "are combined"],
  ["nested repeats", () => ({ pattern: "(a{1000}){1000}" }), "200000 characters of patterns"],
  ["many properties", () => ({ pattern: `[${"\\p{L}".repeat(5000)}]` }), "200000 characters of patterns"],
  ["nested groups", () => ({ pattern: "(".repeat(500) + ")".repeat(500) }), "128 levels of nesting"],
  ["a reference to itself", () => ({ $ref: "#" }), "cycle with no property or item"],
  ["a cycle through a union", () => ({ anyOf: [STRING, { not: { $ref: "#" } }] }), "cycle with no property or item"],
])("%s is refused", (_, make, message) => {
  expect(() => schemaFrom(make())).toThrow(message);
});

test("schemas just within the limits work in every dialect", () => {
  for (const source of [
    chain(500, (next) => ({ properties: { next } })),
    chain(60, (a) => ({ properties: { a, b: a } })),
  ]) {
    const schema = schemaFrom(source);
    for (const dialect of DIALECTS) expect(schema.parse(schema.serialize({}, { dialect }), { dialect })).toEqual({});
  }
});

test("a value that is reached by very many ways is checked in linear time", () => {
  const list = { type: "array", items: { $ref: "#" } };
  const deep = nest<unknown>(100, "x", (inner) => [inner]);
  for (const keyword of ["anyOf", "oneOf", "allOf"]) {
    const schema = schemaFrom({ [keyword]: [list, { ...list, minItems: 1 }], unevaluatedItems: false });
    expect(isValid(schema, deep)).toBe(false);
    expect(issuesOf(schema, { value: deep })).not.toEqual([]);
  }
});

test("a recursive union is followed as deep as the limit allows", () => {
  const schema = schemaFrom({ anyOf: [STRING, { allOf: [object({ a: { $ref: "#" } })] }] });
  const verdicts = ["x", 1].map((leaf) =>
    isValid(
      schema,
      nest<unknown>(250, leaf, (a) => ({ a })),
    ),
  );
  expect(verdicts).toEqual([true, false]);
});

test("__proto__ and constructor are names like any other", () => {
  const source = `{
    "properties": { "__proto__": { "$ref": "#/$defs/__proto__" }, "constructor": { "$ref": "#/$defs/__proto__" } },
    "required": ["__proto__"],
    "__proto__": { "polluted": true },
    "$defs": { "__proto__": { "properties": { "polluted": { "type": "boolean" } } } }
  }`;
  const schema = schemaFrom(JSON.parse(source));
  const text = '{"__proto__":{"polluted":true}}';
  for (const dialect of DIALECTS) {
    const value = schema.parse(schema.serialize(JSON.parse(text), { dialect }), { dialect });
    expect(JSON.stringify(value)).toBe(text);
    expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
  }
  expect(issuesOf(schema, "{}")).toEqual(["$.__proto__: object"]);
  expect(JSON.stringify(schemaFrom(object({ a: NUMBER })).parse('{"a":1,"__proto__":{"b":1}}'))).toContain("__proto__");
  expect("polluted" in {}).toBe(false);
});

test("markup stays text, and a comment is not taken for one of the build's marks", () => {
  const description = '</script> ${a} {b} `c` */ "d" $& \\';
  const schema = schemaFrom(object({ a: { ...STRING, description, $comment: "OneOf:a" } }, { title: "<b>" }));
  expect(schema.name).toBe("_b_");
  expect(declaim.openaiDialect.lower(schema.parameters).schema.properties).toEqual({ a: { ...STRING, description } });
  expect(schema.parameters.properties?.a).not.toHaveProperty("$comment");
});
