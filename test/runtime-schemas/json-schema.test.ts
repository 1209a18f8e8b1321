import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { declaim, node, ROOT } from "../support/compile.js";
import { DIALECTS, issuesOf, isValid, NUMBER, object, STRING, schemaFrom, validate } from "./support.js";

const DRAFT_4 = "http://json-schema.org/draft-04/schema#";
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema";
const PERSON = object({ name: STRING, age: NUMBER });

describe("what the model is sent", () => {
  test("a plain schema is kept, and its title and description name it", () => {
    const schema = schemaFrom({ ...PERSON, $schema: DRAFT_7, title: "A person", description: "Who?", "x-ui": {} });
    expect(schema).toMatchObject({ name: "A_person", description: "Who?" });
    expect(schema.parameters).toEqual({ ...PERSON, description: "Who?" });
    expect(schemaFrom(PERSON).name).toBe("result");
    expect(schemaFrom(PERSON, { name: "who", description: "A" })).toMatchObject({ name: "who", description: "A" });
  });

  test("anything but an object is wrapped, except for other libraries", () => {
    const schema = schemaFrom({ type: "array", items: STRING });
    expect(schema.parameters.properties).toEqual({ value: { type: "array", items: STRING } });
    expect(schema.parse('{"value":["a"]}')).toEqual(["a"]);
    expect(schema["~standard"].jsonSchema.input({ target: "draft-07" })).toEqual({ type: "array", items: STRING });
  });

  test("allOf is merged, and labelled constants become an enum", () => {
    const size = { oneOf: [{ const: "s", title: "Small" }, { const: "l" }] };
    const older = object({ age: { type: "integer", minimum: 18 }, size });
    const schema = schemaFrom({ allOf: [{ $ref: "#/$defs/person" }, older], $defs: { person: PERSON } });
    expect(schema.parameters).toEqual(
      object({
        name: STRING,
        age: { type: "integer", minimum: 18 },
        size: { type: "string", enum: ["s", "l"], description: '"s": Small' },
      }),
    );
  });

  test("a condition is stated and enforced, and its keys can be written in strict mode", () => {
    const condition = JSON.parse(
      '{ "if": { "properties": { "land": { "const": "US" } } }, "then": { "properties": { "zip": { "type": "string" } }, "required": ["zip"] } }',
    );
    const schema = schemaFrom(object({ land: STRING }, condition));
    const { schema: sent, strict } = declaim.openaiDialect.lower(schema.parameters);
    expect(strict).toBe(true);
    expect(sent.required).toEqual(["land", "zip"]);
    expect(sent.description).toContain('if: {"properties":{"land":{"const":"US"}}}');
    expect(issuesOf(schema, { land: "US", zip: null }, { dialect: "openai" })).toEqual(["$.zip: a value"]);
    expect(schema.parse('{"land":"NO","zip":null}', { dialect: "openai" })).toEqual({ land: "NO" });
  });

  test("a later change to the source has no effect", () => {
    const source = object({ size: { enum: ["s"] } });
    const schema = schemaFrom(source);
    (source.properties.size as { enum: string[] }).enum.push("l");
    expect(isValid(schema, { size: "l" })).toBe(false);
  });
});

describe("dialects", () => {
  const tagged = (kind: string, more: Record<string, unknown>) => object({ kind: { const: kind }, ...more });
  const tree = { type: "object", properties: { name: STRING, kids: { type: "array", items: { $ref: "#" } } } };
  const CASES: [string, object, ...unknown[]][] = [
    ["optional and nullable", { properties: { a: STRING, b: { type: ["string", "null"] } } }, {}, { a: "x", b: null }],
    ["record", { type: "object", additionalProperties: NUMBER }, {}, { value: 1, b: 2 }],
    ["any object", { type: "object" }, { a: [1] }, { key: "k", value: 1 }],
    ["patterns", object({ m: { patternProperties: { "^x": NUMBER }, additionalProperties: false } }), { m: { x1: 1 } }],
    ["tuple", { items: [STRING, { type: ["number", "null"] }], additionalItems: false }, ["a"], ["a", null]],
    ["tuple with a rest", { prefixItems: [STRING], items: NUMBER, minItems: 1 }, ["a", 1, 2]],
    ["tagged union", { oneOf: [tagged("a", { n: NUMBER }), tagged("b", { s: STRING })] }, { kind: "b", s: "x" }],
    ["union with anything", object({ u: { anyOf: [{ properties: { a: STRING } }, {}] } }), { u: {} }, { u: 1 }],
    ["mixed enum", object({ e: { enum: [1, "1", null, [1], { a: 1 }] } }), { e: "1" }, { e: null }, { e: { a: 1 } }],
    ["recursion", tree, { kids: [{ name: "a", kids: [{}] }] }],
    ["recursive list", { type: "array", items: { $ref: "#" } }, [[], [[]]]],
  ];

  test.each(CASES)("%s: what is written fits what is sent, and is read back", (_, source, ...values) => {
    const schema = schemaFrom(source);
    for (const value of values) {
      for (const dialect of DIALECTS)
        expect(schema.parse(schema.serialize(value, { dialect }), { dialect })).toEqual(value);
      for (const dialect of [declaim.openaiDialect, declaim.anthropicDialect, declaim.llamacppDialect]) {
        const written = JSON.parse(schema.serialize(value, { dialect: dialect.name }));
        expect(ajv.validate(dialect.lower(schema.parameters).schema, written), dialect.name).toBe(true);
      }
    }
  });
  const ajv = new Ajv({ strict: false });

  test("a value of another type is not written", () => {
    expect(() => schemaFrom(PERSON).serialize({ name: 1, age: 2 })).toThrow("$.name: expected string");
  });
});

describe("replies", () => {
  const { cases } = JSON.parse(readFileSync(join(ROOT, "test/data/messy-replies.json"), "utf8"));
  const typesWith = (more: object): Record<string, object> => ({
    Person: { ...PERSON, ...more },
    Task: object(
      {
        title: STRING,
        priority: { enum: ["low", "medium", "high"] },
        done: { type: "boolean" },
        note: { type: ["string", "null"] },
      },
      more,
    ),
    Price: object({ amount: NUMBER }, more),
    Tags: object({ tags: { type: "array", items: STRING } }, more),
    Team: object({ members: { type: "array", items: { ...PERSON, ...more } } }, more),
  });

  test("untidy ones are read as for a compiled type", () => {
    const [closed, open] = [typesWith({ additionalProperties: false }), typesWith({})];
    for (const { id, type, input, expected } of cases) {
      const [strict, loose] = [schemaFrom(closed[type] as object), schemaFrom(open[type] as object)];
      if (expected === undefined) {
        for (const schema of [strict, loose]) expect(issuesOf(schema, input), id).not.toEqual([]);
      } else {
        expect(strict.parse(input, { prose: "ignore" }), id).toEqual(expected);
        expect(loose.parse(input, { prose: "ignore" }), id).toMatchObject(expected);
      }
    }
  });

  test("every issue has its path", () => {
    const line = object({ sku: { type: "string", pattern: "^[A-Z]+$" }, count: { type: "integer", minimum: 1 } });
    const schema = schemaFrom(object({ "e-mail": { type: "string", format: "email" }, lines: { items: line } }));
    const reply = { "e-mail": "no", lines: [{ sku: "a", count: 1.5 }, { sku: "A" }] };
    expect(issuesOf(schema, reply)).toEqual([
      '$["e-mail"]: a string in the format email',
      "$.lines[0].sku: a string that matches ^[A-Z]+$",
      "$.lines[0].count: an integer",
      "$.lines[1].count: number",
    ]);
    expect(validate(schema, reply).issues?.map(({ path }) => path)).toEqual([
      ["e-mail"],
      ["lines", 0, "sku"],
      ["lines", 0, "count"],
      ["lines", 1, "count"],
    ]);
    const nested = schemaFrom(object({ list: { items: { not: { const: 3 } } } }));
    expect(issuesOf(nested, { list: [1, 3] })).toEqual(['$.list[1]: a value that does not fit {"const":3}']);
  });

  test("other keys are kept if they are allowed, and left out if not", () => {
    const reply = { name: "A", age: 1, pet: "cat" };
    const closed = schemaFrom({ ...PERSON, additionalProperties: false });
    expect(schemaFrom(PERSON).parse(JSON.stringify(reply))).toEqual(reply);
    expect(closed.parse(JSON.stringify(reply))).toEqual({ name: "A", age: 1 });
    expect(validate(closed, reply).issues).toEqual([
      { message: 'Expected no such key, received "cat"', path: ["pet"] },
    ]);
  });

  test("with optional keys alone, another spelling or a wrapper is not taken for other keys", () => {
    const schema = schemaFrom({ type: "object", properties: { firstName: STRING } });
    expect(schema.parse('{"first_name":"A"}')).toEqual({ firstName: "A" });
    expect(schema.parse('{"result":{"firstName":"A"}}')).toEqual({ firstName: "A" });
    expect(issuesOf(schema, { rejected: { firstName: "A" } })).toEqual(["$: an object with the keys firstName"]);
  });

  test("what is valid is not repaired", () => {
    const schema = schemaFrom(object({ n: { minimum: 1 }, u: { anyOf: [PERSON, object({ name: STRING })] } }));
    const reply = { n: "5", u: { name: "A", age: "old" } };
    expect(schema.parse(JSON.stringify(reply))).toEqual(reply);
  });

  test("oneOf refuses a value that fits two", () => {
    const schema = schemaFrom({ oneOf: [{ type: "integer" }, { type: "number", minimum: 2 }] });
    expect(schema.parse('{"value":1}')).toBe(1);
    expect(() => schema.parse('{"value":3}')).toThrow(/exactly one of .* received one that fits 2/);
  });

  test("the limits hold", () => {
    const deep = `{"a":${"[".repeat(300)}${"]".repeat(300)}}`;
    expect(() => schemaFrom({ type: "object" }).parse(deep)).toThrow("deeper than 256");
    expect(() => schemaFrom(PERSON).parse("{}", { limits: { maxLength: 1 } })).toThrow("longer than 1");
    const cycle: unknown[] = [];
    cycle.push(cycle);
    expect(validate(schemaFrom({ items: { $ref: "#" } }), cycle).issues?.[0]?.message).toContain("no deeper than 256");
  });
});

describe("habits of other drafts and tools", () => {
  const beside = { properties: { a: { $ref: "#/definitions/n", maximum: 1 } }, definitions: { n: NUMBER } };
  const list = { id: "list", items: { $ref: "#/definitions/n" } };
  const labelled = { properties: { a: list }, definitions: { n: NUMBER } };
  const shadowed = { ...labelled, properties: { a: { ...list, definitions: { n: STRING } } } };
  test.each<[string, object, unknown, unknown]>([
    ["draft 4's bounds", { minimum: 1, exclusiveMinimum: true }, 2, 1],
    ["draft 4's id", { items: { $ref: "#n" }, definitions: { n: { id: "#n", type: "number" } } }, [1], ["a"]],
    ["a nested id in draft 7", { ...labelled, $schema: DRAFT_7 }, { a: [1] }, { a: ["x"] }],
    ["a nested id with no draft", labelled, { a: [1] }, { a: ["x"] }],
    ["draft 4's id as a base", { ...shadowed, $schema: DRAFT_4 }, { a: ["x"] }, { a: [1] }],
    ["draft 7's id as no base", { ...shadowed, $schema: DRAFT_7 }, { a: [1] }, { a: ["x"] }],
    [
      "a reference to draft 7's id",
      { $schema: DRAFT_7, items: { $ref: "n" }, definitions: { n: { id: "n", ...NUMBER } } },
      [1],
      ["x"],
    ],
    ["keys of a form", { ...STRING, label: "A", when: "b", container: "div", enumNames: [], "x-max": 1 }, "ab", 1],
    ["a labelled field of any type", object({ a: { name: "A", example: "string" } }), { a: 1 }, {}],
    ["draft 3's required", { properties: { a: { required: true } } }, { a: 1 }, {}],
    ["nullable", { type: "string", nullable: true }, null, 1],
    ["nullable beside a reference", { nullable: true, allOf: [{ $ref: "#/x/y" }], x: { y: STRING } }, null, 1],
    ["dependencies", { dependencies: { a: ["b"] } }, { a: 1, b: 1 }, { a: 1 }],
    ["a keyword beside $ref in draft 7", { ...beside, $schema: DRAFT_7 }, { a: 2 }, { a: "x" }],
    ["a keyword beside $ref in 2020-12", { ...beside, $schema: DRAFT_2020 }, { a: 1 }, { a: 2 }],
    ["$recursiveRef", { $recursiveAnchor: true, type: "array", items: { $recursiveRef: "#" } }, [[]], [1]],
    ["needless escapes", { pattern: "^\\p{L}\\-\\_$" }, "é-_", "1-_"],
    ["a loose character class", { pattern: "^[\\w-.]+$" }, "a-.", "a b"],
    ["a format of a string in 2020-12", { $schema: DRAFT_2020, type: "string", format: "date" }, "2026-01-31", "x"],
    ["an unknown format", { type: "string", format: "file-path" }, "x", 1],
    ["keywords as names", object({ $ref: STRING, type: STRING }), { $ref: "a", type: "b" }, { $ref: 1, type: "b" }],
    ["decimal multiples", { multipleOf: 0.01 }, 19.99, 19.999],
  ])("%s", (_, source, valid, invalid) => {
    const schema = schemaFrom(source);
    expect([isValid(schema, valid), isValid(schema, invalid)]).toEqual([true, false]);
  });

  test.each<[unknown, string]>([
    [{ items: { $ref: "https://example.com/a.json" } }, '"$ref" at #/items leads to another document'],
    [{ $ref: "#/$defs/lost" }, 'leads to "#/$defs/lost", which the schema does not have'],
    [{ $ref: "#/constructor" }, "which the schema does not have"],
    [object({ a: { type: "text" } }), '"type" at #/properties/a must be one of'],
    [{ minimum: "1" }, '"minimum" at # must be a number, but is "1"'],
    [{ pattern: "(?P<a>x)" }, '"pattern" at # must be a regular expression'],
    [{ pattern: "\\Aa\\Z" }, '"pattern" at # must be a regular expression'],
    [{ patternProperties: { "(": {} } }, '"patternProperties" at # must be keyed by a regular expression'],
    [{ properties: { a: "string" } }, '"properties" at #/properties/a must be a schema'],
    [{ enum: [new Date(0)] }, '"enum" at # must be JSON'],
    [{ divisibleBy: 2 }, '"divisibleBy" at # is not supported'],
    [beside, '"maximum" at #/properties/a stands beside a $ref'],
    [{ name: "a", strict: true, schema: PERSON }, '"schema" at # is not a keyword. Pass the JSON Schema inside it'],
    [{ name: "a", description: "A", input_schema: PERSON }, '"input_schema" at # is not a keyword. Pass'],
    [{ type: "function", function: { name: "a", parameters: PERSON } }, '"function" at # is not a keyword. Pass'],
    [{ type: "json_schema", json_schema: { schema: PERSON } }, '"json_schema" at # is not a keyword. Pass'],
    [{ age: "number" }, '"age" at # checks nothing. Pass a JSON Schema, such as'],
    [{ name: "Ada", age: 36 }, '"name" at # checks nothing'],
    [{ title: STRING, description: STRING }, '"title" at # checks nothing'],
    [{ items: { type: "array" }, total: NUMBER }, '"total" at # checks nothing'],
    [{ type: "object", age: NUMBER }, '"age" at # checks nothing'],
    [{ default: PERSON }, '"default" at # checks nothing'],
    [{ $schema: DRAFT_7, definitions: { PERSON } }, '"definitions" at # checks nothing'],
    [object({ home: { street: "string" } }), '"street" at #/properties/home checks nothing'],
    [{ ...NUMBER, minimum: 1, maximun: 5 }, '"maximun" at # is not a keyword. Did you mean "maximum"?'],
    [{ ...NUMBER, max: 5 }, 'Did you mean "maximum"?'],
    [{ items: { ...STRING, max_length: 5 } }, '"max_length" at #/items is not a keyword. Did you mean "maxLength"?'],
    [{ items: { tpye: "string" } }, 'Did you mean "type"?'],
    [{ items: { ref: "#" } }, 'Did you mean "$ref"?'],
    [{ ...PERSON, additonalPropertes: false }, 'Did you mean "additionalProperties"?'],
    [{ pattern: "(a)\\1" }, "it refers back to a group"],
    [{ pattern: "(?<=a)b(?=c)" }, "it looks both ahead and behind"],
    ['{"type":"string"}', "JSON.parse"],
    [Promise.resolve({}), "takes a JSON Schema or a Standard Schema"],
    [undefined, "but got nothing"],
  ])("%j is refused", (source, message) => {
    expect(() => schemaFrom(source as object)).toThrow(declaim.SetupError);
    expect(() => schemaFrom(source as object)).toThrow(message);
  });
});

test("each of the standard's formats, and byte, is enforced", () => {
  const formats = `byte date date-time duration email hostname idn-email idn-hostname ipv4 ipv6 iri iri-reference
    json-pointer regex relative-json-pointer time uri uri-reference uri-template uuid`.split(/\s+/);
  expect(formats.filter((format) => isValid(schemaFrom({ ...STRING, format }), "( "))).toEqual([]);
});

test("Node loads the validator at first use, and it generates no code", () => {
  const script = `
    const isLoaded = () => Object.keys(require.cache).some((file) => /json-schema|re2js/.test(file));
    const { schemaFrom } = require("declaim");
    console.log(isLoaded(), schemaFrom({ type: "integer" }).parse("1"), isLoaded());`;
  expect(node(ROOT, "--disallow-code-generation-from-strings", "-e", script).output.trim()).toBe("false 1 true");
});
