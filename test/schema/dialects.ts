import { describe, expect, test } from "vitest";
import { load } from "../support/compile.js";
import { nullType, number, object, string, strings } from "../types/table.js";
import { DIALECTS, expectRoundTrip, faultsOf, issuesOf } from "../types/wire.js";

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const fields = (count: number, field: string) =>
  `{ ${range(count)
    .map((index) => `p${index}${field}`)
    .join("; ")} }`;
const nest = (depth: number) => `${"{ a: ".repeat(depth)}string${" }".repeat(depth)}`;
const literals = (count: number, prefix = "v") =>
  range(count)
    .map((index) => `"${prefix}${index}"`)
    .join(" | ");

/** A type, and why each dialect that cannot take it in strict mode cannot. */
const LIMITS: [label: string, type: string, losses: Record<string, string>][] = [
  ["24 optional properties", fields(24, "?: string"), {}],
  ["25 optional properties", fields(25, "?: string"), { anthropic: "25 optional properties" }],
  ["16 nullable properties", fields(16, ": string | null"), {}],
  ["17 nullable properties", fields(17, ": string | null"), { anthropic: "17 unions" }],
  ["a type used twice", `Twice<${fields(13, "?: string")}>`, { anthropic: "26 optional properties" }],
  ["described references", fields(17, ": Trip").replace(/p\d/g, "/** A trip. */ $&"), {}],
  ["recursion", "Tree", { anthropic: "recursive" }],
  ["10 levels", nest(10), {}],
  ["11 levels", nest(11), { openai: "11 levels" }],
  ["a wrapper around 10 levels", `${nest(9)}[]`, { openai: "11 levels" }],
  ["1,000 enum values", literals(1000), {}],
  ["1,001 enum values", literals(1001), { openai: "1001 enum values" }],
  ["a long enum", literals(251, "v".repeat(60)), { openai: "enum of over 250" }],
  [
    "5,001 properties",
    `Record<\`\${${literals(50)}}\${${literals(100)}}\` | "last", string>`,
    { openai: "5001 properties" },
  ],
  ["any JSON", "{ a: unknown }", { openai: "$.a: any JSON", anthropic: "$.a: any JSON" }],
  ["named and free keys", "{ a: 1; [key: string]: 1 }", { openai: "free keys", anthropic: "free keys" }],
  [
    "members that lower alike",
    "string[] | Record<string, string>",
    { openai: "alike", anthropic: "alike", local: "alike" },
  ],
];

const TYPES = {
  tagged: '{ d: { t: "a" } | { t: "b" } }',
  outcome: "{ ok: number } | { error: string }",
  optional: "{ /** A tip. */ tip?: string; note?: string | null }",
  record: "{ v: Record<number, Record<number, string>> }",
  tuple: "{ v: [string, number?, ...boolean[]] }",
  trip: "Trip",
  tree: "Tree",
  quoted: `{ v: 'say "a"' | "b" }`,
  bounded: `{
    n: number & tags.Minimum<1>; s: string & tags.MaxLength<3>; u: URL; list: string[] & tags.MinItems<2>;
    p: string & tags.Pattern<"^(?!x)">; e: string & tags.Format<"email">;
  }`,
  ...Object.fromEntries(LIMITS.map(([, type], index) => [`limit${index}`, type])),
};

const schemas = await load(`
  import { schemaOf, type tags } from "declaim";
  interface Place { city: string }
  interface Trip { /** Where it starts. */ from: Place; /** Where it ends. */ to: Place }
  interface Tree { children: Tree[] }
  type Twice<T> = { a: T; b: T };
  ${Object.entries(TYPES)
    .map(([name, type]) => `export const ${name} = schemaOf<${type}>();`)
    .join("\n")}
`);

const sent = (name: string, dialect: string) => DIALECTS[dialect].lower(schemas[name].parameters).schema;
const written = (name: string, dialect: string, value) => {
  expectRoundTrip(schemas[name], value);
  return JSON.parse(schemas[name].serialize(value, { dialect }));
};

test.each(LIMITS.map((row, index) => [...row, schemas[`limit${index}`]]))("%s", (_, __, losses, { parameters }) => {
  const before = JSON.stringify(parameters);
  for (const name of ["openai", "anthropic", "llamacpp", "local"]) {
    const { strict, reasons, schema } = DIALECTS[name].lower(parameters);
    expect(reasons, name).toEqual(losses[name] ? [expect.stringContaining(losses[name])] : []);
    expect(strict).toBe(!losses[name]);
    if (strict) expect(faultsOf(name, schema)).toEqual([]);
    else expect(schema).toBe(parameters);
  }
  expect(JSON.stringify(parameters)).toBe(before);
});

describe.each(["openai", "anthropic", "llamacpp"])("%s", (dialect) => {
  test("a union is anyOf, and is wrapped at the root", () => {
    expect(sent("tagged", dialect).properties.d).toEqual({ anyOf: ["a", "b"].map((t) => object({ t: strings(t) })) });
    expect(sent("outcome", dialect)).toEqual(
      object({ value: { anyOf: [object({ ok: number }), object({ error: string })] } }),
    );
    expect(written("outcome", dialect, { ok: 1 })).toEqual({ value: { ok: 1 } });
  });

  test("both descriptions of one type arrive, and none is beside $ref", () => {
    const { from, to } = sent("trip", dialect).properties;
    expect([from.description, to.description, from.$ref]).toEqual(["Where it starts.", "Where it ends.", undefined]);
  });

  test("what the provider is only told is enforced here", () => {
    const reply = { n: 0, s: "long", u: "here", list: ["a"], p: "x", e: "e" };
    const paths = issuesOf(schemas.bounded, reply, { dialect }).map(({ path }) => path);
    expect(paths).toEqual(Object.keys(reply).map((key) => `$.${key}`));
  });
});

test("a keyword that a provider refuses moves into the description", () => {
  const moved = (dialect: string) =>
    Object.values(sent("bounded", dialect).properties).flatMap(({ description }) => description ?? []);
  expect(moved("openai")).toEqual(["maxLength: 3", 'format: "uri"', 'pattern: "^(?!x)"']);
  expect(moved("anthropic")).toEqual(["minimum: 1", "maxLength: 3", "minItems: 2", 'pattern: "^(?!x)"']);
  expect(moved("llamacpp")).toEqual(['format: "uri"', 'pattern: "^(?!x)"', 'format: "email"']);
  expect(sent("quoted", "openai").properties.v).toEqual({ ...string, description: 'enum: ["say \\"a\\"","b"]' });
});

test("for OpenAI an absent property is null, and stays apart from a null one", () => {
  expect(sent("optional", "openai").properties.tip).toEqual({ description: "A tip.", anyOf: [string, nullType] });
  expect(written("optional", "openai", {})).toEqual({ tip: null, note: null });
  expect(written("optional", "openai", { note: null })).toEqual({ tip: null, note: { value: null } });
  expect(written("optional", "anthropic", { note: null })).toEqual({ note: null });
});

test("a record is a list of entries, which may not conflict", () => {
  const entries = [{ key: "1", value: [{ key: "2", value: "a" }] }];
  for (const dialect of ["openai", "anthropic"]) {
    expect(written("record", dialect, { v: { 1: { 2: "a" } } })).toEqual({ v: entries });
    const conflict = { v: [...entries, { key: "1", value: [] }] };
    expect(issuesOf(schemas.record, conflict, { dialect })).toMatchObject([{ path: "$.v[1]" }]);
  }
  expect(written("record", "llamacpp", { v: { 1: { 2: "a" } } })).toEqual({ v: { 1: { 2: "a" } } });
});

test("a tuple is an object, which may have no gap", () => {
  expect(written("tuple", "openai", { v: ["a"] })).toEqual({ v: { 0: "a", 1: null, rest: [] } });
  expect(written("tuple", "anthropic", { v: ["a", 1, true] })).toEqual({ v: { 0: "a", 1: 1, rest: [true] } });
  const gap = { v: { 0: "a", 1: null, rest: [true] } };
  expect(issuesOf(schemas.tuple, gap, { dialect: "openai" })).toMatchObject([{ path: "$.v[1]" }]);
});

test("a server that ignores the lowered schema is still understood", () => {
  expect(schemas.record.parse('{"v":{"1":{"2":"a"}}}', { dialect: "openai" })).toEqual({ v: { 1: { 2: "a" } } });
  expect(schemas.tuple.parse('{"v":["a",1]}', { dialect: "openai" })).toEqual({ v: ["a", 1] });
  expect(schemas.optional.parse('{"note":"a"}', { dialect: "openai" })).toEqual({ note: "a" });
});

test("llama.cpp gets no reference to the root", () => {
  expect(JSON.stringify(sent("tree", "openai"))).toContain('"$ref":"#"');
  expect(JSON.stringify(sent("tree", "llamacpp"))).not.toContain('"$ref":"#"');
});
