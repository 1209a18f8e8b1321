// Model-written samples of each kind of untidy reply. The rule: repair only where there is one reading.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { describeIssues } from "../../src/core/errors.js";
import { declaim, load } from "../support/compile.js";
import { issuesOf } from "../types/wire.js";
import { MISLEADING, WITH_PROSE } from "./prose.js";
import { ORDINARY, TREACHEROUS } from "./realistic.js";
import { MESSY_REASONS, REFUSED } from "./refused.js";
import { MORE_TYPES, PROSE, RECOVERED } from "./samples.js";

const { types, cases } = JSON.parse(readFileSync(new URL("../data/messy-replies.json", import.meta.url), "utf8"));

const schemas = await load(`
  import { registerType, schemaOf } from "declaim";
  class Code { constructor(readonly text: string) {} }
  export const code = registerType<Code, string>({
    name: "code",
    parse: (text) => new Code(text),
    serialize: () => { throw new Error("It is only ever read."); },
  });
  export const Codes = schemaOf<Code[]>();
  ${Object.entries({ ...types, ...MORE_TYPES })
    .map(([name, type]) => `type ${name} = ${type}; export const ${name} = schemaOf<${name}>();`)
    .join("\n")}
`);

const reasonFor = (type: string, reply: string) => describeIssues(issuesOf(schemas[type], reply));

const recoverable = cases.filter((sample) => "expected" in sample);

const IGNORE = { prose: "ignore" };
const HAS_PROSE = /^prose-(?!and-fence)|^comments$|^two-blocks/;

test.each(recoverable)("recovers $id", ({ id, type, input, expected }) => {
  expect(schemas[type].parse(input, IGNORE)).toStrictEqual(expected);
  if (HAS_PROSE.test(id)) expect(reasonFor(type, input)).toContain(PROSE);
  else expect(schemas[type].parse(input)).toStrictEqual(expected);
});

test.each(cases.filter((sample) => !("expected" in sample)))("refuses $id", ({ id, type, input }) => {
  expect(reasonFor(type, input)).toContain(MESSY_REASONS[id]);
  expect(() => schemas[type].parse(input, IGNORE)).toThrow(MESSY_REASONS[id]);
});

describe.each(Object.entries(WITH_PROSE))("sends back %s, unless prose is ignored", (_, groups) => {
  for (const [type, expected, ...replies] of groups) {
    test.each(replies)("%j", (reply) => {
      expect(reasonFor(type, reply)).toContain(PROSE);
      expect(() => schemas[type].parse(reply)).toThrow('set prose: "ignore"');
      expect(schemas[type].parse(reply, IGNORE)).toStrictEqual(expected);
    });
  }
});

test.each([
  ["Doubled", '{"n": 3}\nNo: {"n": 6}', "different answers"],
  ["Doubled", '{"n": 3}\nNo: {"doubled": {"n": 6}}', "different answers"],
  ["Doubled", '{"n": 3}\nNo: {"n": "six"}', "$.n: expected number"],
  ["Numbers", "[4]\nNo: [5]", "different answers"],
  ["Flag", "Answer: True\nHm.\nAnswer: False", "different answers"],
  ["Numbers", "I don't know [1].", "a JSON object"],
  ["Mood", "It is not positive.", '"positive" | "negative"'],
])("where prose is ignored, %s is still refused for %j", (type, reply, reason) => {
  expect(() => schemas[type].parse(reply, IGNORE)).toThrow(reason);
});

test("lists of a type that cannot be written are compared as the model wrote them", () => {
  expect(schemas.Codes.parse('["a"]\n["a"]')).toMatchObject([{ text: "a" }]);
  expect(reasonFor("Codes", '["a"]\n["b"]')).toContain("different answers");
});

test("prose has two settings", () => {
  expect(() => schemas.Count.parse("1", { prose: true })).toThrow(declaim.SetupError);
  expect(() => declaim.setDefaults({ prose: "allow" as never })).toThrow('"send-back" or "ignore"');
});

describe.each(Object.entries({ ...RECOVERED, ...ORDINARY }))("recovers %s", (_, groups) => {
  for (const [type, expected, ...replies] of groups) {
    for (const reply of replies) {
      test(JSON.stringify(reply), () => expect(schemas[type].parse(reply)).toStrictEqual(expected));
    }
  }
});

describe.each(Object.entries({ ...REFUSED, ...TREACHEROUS, ...MISLEADING }))("refuses %s", (_, groups) => {
  for (const [type, reason, ...replies] of groups) {
    for (const reply of replies) test(JSON.stringify(reply), () => expect(reasonFor(type, reply)).toContain(reason));
  }
});

test.each(recoverable)("$id, cut off anywhere, gives the same value or none", ({ type, input, expected }) => {
  for (let length = 0; length < input.length; length++) {
    let value = expected;
    try {
      value = schemas[type].parse(input.slice(0, length), IGNORE);
    } catch (error) {
      expect(error).toBeInstanceOf(declaim.ParseError);
    }
    expect(value).toStrictEqual(expected);
  }
});

test("what serialize writes is never in doubt", () => {
  for (const tex of ["\frac", "a\times", "\bword\b", "C:\temp", "\\frac", "a \ne b"]) {
    expect(schemas.Formula.parse(schemas.Formula.serialize({ tex }))).toEqual({ tex });
  }
  for (const amount of [2 ** 63, 1e21 / 7, Number.MAX_VALUE]) {
    expect(schemas.Price.parse(schemas.Price.serialize({ amount }))).toEqual({ amount });
  }
});

test("a union gives a value the same member, whatever it has read before", () => {
  const before = '{"id": 0, "kind": "a"}, {"id": 0, "kind": "b", "x": 1}';
  const last = (item: string) => `[${before}, ${item}]`;
  expect(schemas.Tagged.parse(last('{"id": 1, "kind": "B", "x": 2}')).at(-1)).toEqual({ id: 1, kind: "b", x: 2 });
  expect(schemas.Tagged.parse(last('{"id": 1, "kind": "a", "y": 2}')).at(-1)).toEqual({ id: 1, kind: "a", y: 2 });
  expect(reasonFor("Tagged", last('{"id": 1, "kind": "b", "x": []}'))).toContain("$[2].x: expected number");
  expect(reasonFor("Tagged", last('{"id": 1, "kind": "c"}'))).toContain('$[2].kind: expected "a"');
});

test("__proto__ is data", () => {
  for (const reply of ['{"value":{"__proto__":{"a":1}}}', "{value: {__proto__: {a: 1},},}"]) {
    const value = schemas.Anything.parse(reply);
    expect(Object.keys(value)).toEqual(["__proto__"]);
    expect(value.a).toBeUndefined();
  }
});

test("an error holds the reply and every issue", () => {
  const text = '{"members":[{"name":1,"age":2},{"name":"Bob"}]}';
  expect(() => schemas.Team.parse(text)).toThrow(expect.objectContaining({ text }));
  expect(issuesOf(schemas.Team, text)).toEqual([
    { path: "$.members[0].name", expected: "string", received: "1" },
    { path: "$.members[1].age", expected: "number", received: "nothing" },
  ]);
});

test("an issue names the cause", () => {
  expect(issuesOf(schemas.Range, '{"value": {"op": "equals", "val": 3}}')).toMatchObject([
    { received: 'an object whose "op" is "equals"' },
  ]);
  expect(issuesOf(schemas.Count, "42\n<reason>x</reason>")).toMatchObject([
    { expected: "an answer after the reasoning" },
  ]);
});

describe("limits", () => {
  const nested = (depth: number) => `{"value":${"[".repeat(depth)}${"]".repeat(depth)}}`;
  const limit = (name: string, message = /./) =>
    expect.objectContaining({ name: "LimitError", limit: name, message: expect.stringMatching(message) });

  test("a reply may be as long as maxLength, and no longer", () => {
    const text = '{"amount":1}';
    expect(schemas.Price.parse(text, { limits: { maxLength: text.length } })).toEqual({ amount: 1 });
    expect(() => schemas.Price.parse(`${text} `, { limits: { maxLength: text.length } })).toThrow(limit("maxLength"));
    expect(() => schemas.Price.parse(" ".repeat(16_000_001))).toThrow(limit("maxLength"));
  });

  test.each(["Nested", "Anything", "JsonValue"])("%s may be as deep as maxDepth, and no deeper", (type) => {
    for (const dress of [(text) => text, (text) => `Here it is: ${text.replace(/}$/, ",}")}`, JSON.stringify]) {
      if (type !== "Nested" && dress === JSON.stringify) continue;
      expect(JSON.stringify({ value: schemas[type].parse(dress(nested(256))) })).toBe(nested(256));
      for (const depth of [257, 100_000]) {
        expect(() => schemas[type].parse(dress(nested(depth)))).toThrow(limit("maxDepth", /deeper than 256 /));
      }
    }
    expect(schemas[type].parse(nested(300), { limits: { maxDepth: 300 } })).toHaveLength(1);
  });

  test("a maxDepth above what the stack holds still gives a LimitError", () => {
    const limits = { maxDepth: 1e9 };
    expect(() => schemas.JsonValue.parse(nested(100_000), { limits })).toThrow(limit("maxDepth", /stack/));
    expect(() => schemas.Nested.parse(`Here it is: ${nested(100_000)}`, { limits })).toThrow(
      limit("maxDepth", /stack/),
    );
  });

  test("a value that holds itself cannot be written", () => {
    const cycle: unknown[] = [];
    cycle.push(cycle);
    expect(() => schemas.Nested.serialize(cycle)).toThrow(limit("maxDepth"));
  });

  test("unions that are told apart only at the bottom don't take exponential time", () => {
    const chain = (leaf: string) => `{"value":${'{"next":'.repeat(200)}${leaf}${',"b":1}'.repeat(200)}}`;
    expect(schemas.Fork.serialize(schemas.Fork.parse(chain("null")))).toBe(chain("null"));
    expect(issuesOf(schemas.Fork, chain("1"))[0].path).toBe(`$${".next".repeat(200)}`);
  });
});
