import { expect, test } from "vitest";
import { nullType, number, object, string, typeTable } from "./table.js";
import { issuesOf } from "./wire.js";

const FORMATS = {
  byte: ["AP8=", "a b"],
  regex: ["a+", "("],
  uuid: ["123e4567-e89b-12d3-a456-426614174000", "123"],
  email: ["ada@example.com", "ada"],
  hostname: ["example.com", "a b"],
  "idn-email": ["adä@example.com", "ada"],
  "idn-hostname": ["exämple.com", "a b"],
  iri: ["https://example.com/ä", "a b"],
  "iri-reference": ["/ä", "a b"],
  ipv4: ["192.0.2.1", "256.0.0.1"],
  ipv6: ["2001:db8::1", "1::2::3"],
  uri: ["urn:isbn:1", "a b"],
  "uri-reference": ["../a", "a b"],
  "uri-template": ["/{id}", "/{id"],
  url: ["https://example.com", "example"],
  "date-time": ["2026-01-31T09:30:00Z", "2026-02-30T09:30:00Z"],
  date: ["2024-02-29", "2026-02-29"],
  time: ["09:30:00Z", "25:00:00Z"],
  duration: ["P1DT2H", "1 day"],
  "json-pointer": ["/a/0", "a"],
  "relative-json-pointer": ["1/a", "/a"],
};

const RANGES = { int8: [-128, 127], uint8: [0, 255], int16: [-32768, 32767], uint32: [0, 2 ** 32 - 1] };

const STRAYS = `
  interface EndsLine {
    a: number; /** @minimum 0 */
    b: number;
  }
  interface EndsLineWithNoSemicolon {
    a: number /** @minimum 0 */
    b: number
  }
  interface EndsLines {
    a: number; /** The total.
      @minimum 0 */
    b: number;
  }
  interface BelowLast {
    a: number;
    /** @minimum 0 */
  }
  type Earlier = number; /** @minimum 0 */
  type Later = number;
  const trailing = {
    a: 1, /** @minimum 0 */
    b: 2,
  };
`;

/** A type whose one property has a doc comment. */
const documented = (comment, type, keywords, same, bad) => ({
  type: `{ /** ${comment} */ a: ${type} }`,
  schema: keywords && object({ a: keywords }),
  same: same.map((a) => ({ a })),
  bad: bad.map((a) => ({ a })),
});

const { exports } = await typeTable(
  `${STRAYS}
  type Even = tags.TagBase<{ target: "number"; kind: "even"; value: undefined; validate: "$input % 2 === 0" }>;
  type Postfix<V extends string> = tags.TagBase<{
    target: "string"; kind: "postfix"; value: V; validate: \`$input.endsWith("\${V}")\`; schema: { "x-postfix": V };
  }>;
  type Broken = tags.TagBase<{ target: "number"; kind: "broken"; value: undefined; validate: "$input >" }>;
  type Throws = tags.TagBase<{ target: "string"; kind: "json"; value: undefined; validate: "JSON.parse($input) !== 0" }>;
  /** Out of a hundred.
   * @minimum 0
   * @maximum 100 */
  type Percent = number;
  /** An ISO 4217 code. */
  type Currency = string;
  /** A place. */
  interface Place { city: string }
  /** The mood. */
  type Mood = "up" | "down";
  type Box<T> = { item: T };
  interface Page<T> { items?: T[]; best?: T | null; next?: Page<T>; boxed?: { box: Box<T> }; odd?: Page<T | null> }
  interface Marks extends Page<Percent> {}
  type Boxed = Box<Percent>;
  interface Graded<T = Percent> { item: T }
  interface Adult { /** In years. @minimum 18 */ age: number; share: Percent }
  export const defaults = schemaOf<{
    /** @default 3 */ count?: number;
    /** @default low */ level?: "low" | "high";
    /** @default [] */ tags?: string[];
    /** @default "2026-01-31T09:30:00Z" */ at?: Date;
    /** @default the current folder */ folder?: string;
    on?: boolean & tags.Default<true>;
    big?: bigint & tags.Default<5n>;
  }>();
  export const requiredDefault = schemaOf<{ /** @default 3 */ count: number }>();
  export const trip = schemaOf<{ /** Where it starts. */ from: Place; /** Where it ends. */ to: Place }>();
  export const place = schemaOf<Place>();
  `,
  [
    ...Object.entries(FORMATS).map(([format, [good, bad]]) => ({
      type: `string & tags.Format<"${format}">`,
      schema: { ...string, format },
      same: [good],
      bad: [bad],
    })),
    ...Object.entries(RANGES).map(([name, [least, most]]) => ({
      type: `number & tags.Type<"${name}">`,
      same: [least, most],
      bad: [least - 1, most + 1, 0.5],
    })),
    { type: 'number & tags.Type<"int32">', schema: { type: "integer" }, same: [-1], bad: [2 ** 31, 1.5] },
    { type: 'number & tags.Type<"int64">', same: [2 ** 53 - 1], bad: [1.5, 2 ** 53 + 2] },
    { type: 'number & tags.Type<"float">', same: [1.5], bad: [1e39] },
    { type: 'bigint & tags.Type<"uint64">', pairs: [["5", 5n]], bad: ["-1", String(2n ** 64n)] },
    {
      type: "number & tags.Minimum<-1> & tags.ExclusiveMaximum<1.5>",
      schema: { ...number, minimum: -1, exclusiveMaximum: 1.5 },
      same: [-1, 1.4],
      bad: [-1.1, 1.5, "2"],
    },
    { type: "number & tags.ExclusiveMinimum<0> & tags.Maximum<1e21>", same: [1e21], bad: [0, 2e21] },
    { type: "number & tags.MultipleOf<5>", schema: { ...number, multipleOf: 5 }, same: [0, -10], bad: [7] },
    { type: "bigint & tags.Minimum<1n> & tags.MultipleOf<2n>", pairs: [["2", 2n]], bad: ["0", "3"] },
    {
      type: "bigint & tags.Maximum<9007199254740993n>",
      pairs: [["9007199254740993", 9007199254740993n]],
      bad: ["9007199254740994"],
    },
    {
      type: "string & tags.MinLength<1> & tags.MaxLength<2>",
      schema: { ...string, minLength: 1, maxLength: 2 },
      same: ["a", "😀😀"],
      bad: ["", "abc"],
    },
    {
      type: 'string & tags.Pattern<"^a/\\\\d\\"$">',
      schema: { ...string, pattern: '^a/\\d"$' },
      same: ['a/1"'],
      bad: ["a"],
    },
    { type: 'string & tags.Pattern<"^\\\\p{Lu}+$">', same: ["É"], bad: ["é"] },
    { type: 'string & tags.Pattern<"^[$]predicates.$|^\\\\$predicates.$">', same: ["$predicates!"], bad: ["a"] },
    {
      type: "number[] & tags.MinItems<2> & tags.MaxItems<3> & tags.UniqueItems",
      schema: { type: "array", items: number, minItems: 2, maxItems: 3, uniqueItems: true },
      same: [[1, 2]],
      bad: [[1], [1, 1], [1, 2, 3, 4]],
    },
    {
      type: "Place[] & tags.UniqueItems",
      same: [[{ city: "a" }, { city: "b" }]],
      bad: [[{ city: "a" }, { city: "a" }]],
    },
    { type: "number[] & tags.UniqueItems<false>", schema: { type: "array", items: number }, same: [[1, 1]] },
    { type: "[string, ...string[]] & tags.MaxItems<2>", same: [["a", "b"]], bad: [["a", "b", "c"]] },
    { type: "(string & tags.MinLength<1>)[] & tags.MinItems<1>", same: [["a"]], bad: [[], [""]] },
    { type: "(number & tags.Minimum<1>) | null", schema: { anyOf: [{ ...number, minimum: 1 }, nullType] }, bad: [0] },
    { type: "number & (tags.Maximum<0> | tags.Minimum<10>)", same: [0, 10], bad: [5] },
    { type: 'string & (tags.Format<"ipv4"> | tags.Format<"ipv6">)', same: ["::1", "192.0.2.1"], bad: ["a"] },
    { type: 'Record<string & tags.Format<"date">, number>', same: [{ "2026-01-31": 1 }], bad: [{ a: 1 }] },
    {
      type: 'string & tags.Exclude<["a", "b"]>',
      schema: { ...string, not: { enum: ["a", "b"] } },
      same: ["c"],
      bad: ["a"],
    },
    { type: "bigint & tags.Exclude<[1n]>", pairs: [["2", 2n]], bad: ["1"] },
    { type: 'string & tags.ContentMediaType<"text/html">', schema: { ...string, contentMediaType: "text/html" } },
    { type: 'string & tags.Example<"a">', schema: { ...string, examples: ["a"] } },
    { type: 'string & tags.Examples<{ one: "a"; two: "b" }>', schema: { ...string, examples: ["a", "b"] } },
    { type: 'Place & tags.Example<{ city: "Oslo" }>', same: [{ city: "a" }] },
    { type: 'string & tags.JsonSchemaPlugin<{ "x-unit": "m"; maxLength: 1 }>', same: ["a"], bad: ["ab"] },
    { type: "string & tags.Sequence<1>", same: ["a"] },
    { type: 'tags.Constant<1, { title: "One" }> | tags.Constant<2, { description: "Two" }>', same: [1, 2], bad: [3] },
    { type: "number & Even", schema: { ...number, description: "even" }, same: [2], bad: [1] },
    { type: 'string & Postfix<"!">', schema: { ...string, "x-postfix": "!" }, same: ["a!"], bad: ["a"] },
    { type: "string & Throws", same: ["1"], bad: ["{"] },
    { type: "number & Broken", error: ["bad-constraint", "not a JavaScript expression"] },
    { type: "string & tags.Minimum<1>", error: ["bad-constraint", "is for number"] },
    { type: 'string & tags.Pattern<"(">', error: ["bad-constraint", "regular expression"] },

    documented(
      "Guests. @minimum 1 @maximum 9",
      "number",
      { ...number, minimum: 1, maximum: 9, description: "Guests." },
      [1],
      [0, 10],
    ),
    documented(
      "@exclusiveMinimum 0",
      "number | null",
      { anyOf: [{ ...number, exclusiveMinimum: 0 }, nullType] },
      [null],
      [0],
    ),
    documented("@integer", "number", { type: "integer" }, [1], [1.5]),
    documented("@type uint32", "number", { type: "integer", minimum: 0 }, [1], [-1]),
    documented("@format email", "string", { ...string, format: "email" }, ["a@example.com"], ["a"]),
    documented("@format email", "string[]", { type: "array", items: { ...string, format: "email" } }, [[]], [["a"]]),
    documented("@pattern ^[a-z] [0-9]$", "string", { ...string, pattern: "^[a-z] [0-9]$" }, ["a 1"], ["a"]),
    documented("@pattern /^a+$/", "string", { ...string, pattern: "^a+$" }, ["aa"], ["b"]),
    documented("@minItems 1 @uniqueItems", "string[]", undefined, [["a"]], [[], ["a", "a"]]),
    documented("@maxProperties 1", "Record<string, number>", undefined, [{ a: 1 }], [{ a: 1, b: 2 }]),
    documented('@example "Oslo" @example Bergen', "string", { ...string, examples: ["Oslo", "Bergen"] }, [], []),
    documented(
      "Write to @chef, see {@link Place}.",
      "string",
      { ...string, description: "Write to @chef, see Place." },
      [],
      [],
    ),
    documented(
      "@maximum 50",
      "Percent",
      { ...number, minimum: 0, maximum: 50, description: "Out of a hundred." },
      [50],
      [-1, 51],
    ),
    documented("@maximum 5", "bigint", undefined, [], ["6"]),
    { type: "{ /** @minimum one */ a: number }", error: ["bad-constraint", "takes a number"] },
    { type: "{ /** @minimum 1 */ a: string }", error: ["bad-constraint", "does not apply"] },
    { type: "{ /** @minimun 1 */ a: number }", error: ["bad-constraint", "Did you mean @minimum"] },
    { type: "{ /** @format e-mail */ a: string }", error: ["bad-constraint", 'Did you mean "email"'] },
    ...[
      "{ a: number /** @minimum 0 */ }",
      "{ a: number /** @minimum 0 */; b: number }",
      "{ a: number /** @minimum 0 */, b: number }",
      "{ a: number; /** @minimum 0 */ }",
      "{ a: /** @minimum 0 */ number }",
      "{ readonly /** @minimum 0 */ a: number }",
      "{ /** @minimum 0 */ /** The total. */ a: number }",
      "{ a: Array</** @minimum 0 */ number> }",
      "{ a: [/** @minimum 0 */ x: number] }",
      '{ a: { /** @minimum 0 */ [K in "x"]: number } }',
      "{ [key: string]: number /** @minimum 0 */ }",
      "EndsLine",
      "EndsLineWithNoSemicolon",
      'Pick<EndsLines, "a">',
      'Pick<EndsLines, "b">',
      "BelowLast",
      "Earlier",
      "Later",
      "typeof trailing",
    ].map((type) => ({ type, error: ["bad-constraint", "@minimum, near $.v"] })),
    { type: "{ a?: number /** @default 1 */ }", error: ["bad-constraint", "@default, near $.v.a"] },
    { type: '{ a: /** @default */ "x" | /** Other. */ "y" }', same: [{ a: "y" }] },
    { type: 'Pick<EndsLine, "b">', same: [{ b: -1 }] },
    { type: "{ a: number; /** @minimum 0 */ b: number }", same: [{ a: -1, b: 0 }], bad: [{ a: 0, b: -1 }] },
    { type: "{ a: number /** Mail me@minimum.example. @see b */ }", same: [{ a: -1 }] },
    { type: '{ a: "/** @minimum 0 */" | 1 }', same: [{ a: 1 }] },
    { type: "{ /** @minimum 1 @default 0 */ a?: number }", same: [{ a: 1 }], bad: [{}] },

    { type: "Currency", schema: { ...string, description: "An ISO 4217 code." } },
    { type: "Currency[]", schema: { type: "array", items: { ...string, description: "An ISO 4217 code." } } },
    { type: "Currency | null", schema: { anyOf: [{ ...string, description: "An ISO 4217 code." }, nullType] } },
    { type: "{ a?: Mood }", schema: object({ a: { ...string, enum: ["up", "down"], description: "The mood." } }, []) },
    documented(
      "What it costs in.",
      "Currency",
      { ...string, description: "What it costs in.\nAn ISO 4217 code." },
      [],
      [],
    ),
    { type: "Percent", same: [0, 100], bad: [101] },
    { type: "Record<string, Percent>", bad: [{ a: 101 }] },
    { type: 'Record<"a" | "b", Percent>', same: [{ a: 1, b: 2 }], bad: [{ a: 1, b: 101 }] },
    { type: "[string, Percent?]", bad: [["a", 101]] },
    { type: "Partial<{ a: Percent }>", bad: [{ a: 101 }] },
    { type: "Box<Percent>", same: [{ item: 1 }], bad: [{ item: 101 }] },
    {
      type: "{ a: Box<Percent>; b: Box<number> }",
      same: [{ a: { item: 1 }, b: { item: 101 } }],
      bad: [{ a: { item: 101 }, b: { item: 1 } }],
    },
    ...["Page<Percent>", "Marks", "Partial<Page<Percent>>"].map((type) => ({
      type,
      same: [{ items: [1], best: null, next: { best: 1 }, odd: { items: [null] } }],
      bad: [{ items: [101] }, { best: 101 }, { next: { best: 101 } }, { boxed: { box: { item: 101 } } }],
    })),
    { type: "Page<number>", same: [{ items: [101], boxed: { box: { item: 101 } } }] },
    {
      type: "{ id: number | (string & tags.MaxLength<3>); note?: string } | { id: string & tags.MinLength<4> }",
      same: [{ id: "abc" }, { id: "abcd" }],
    },
    { type: "Graded", bad: [{ item: 101 }] },
    { type: "Graded<number>", same: [{ item: 101 }] },
    { type: "Boxed", bad: [{ item: 101 }] },
    { type: "Box<Box<Percent[]>>", bad: [{ item: { item: [101] } }] },
    { type: 'Partial<Record<"a", Percent>>', bad: [{ a: 101 }] },
    {
      type: "{ [K in keyof Adult]: number }",
      schema: object({ age: { ...number, description: "In years." }, share: number }),
    },
    {
      type: "{ [K in keyof Adult]: Adult[K] | null }",
      same: [{ age: null, share: 1 }],
      bad: [
        { age: 1, share: 1 },
        { age: 18, share: 101 },
      ],
    },
    { type: "{ [K in keyof Adult]: { found: Adult[K] } }", same: [{ age: { found: 18 }, share: { found: 1 } }] },
    { type: "Percent & tags.MultipleOf<5>", same: [5], bad: [105, 7] },
    { type: '{ a: Percent }["a"]', bad: [101] },
    { type: "NonNullable<Percent | null>", bad: [101] },
  ],
);

test("an absent optional property takes its default, and each call gets its own", () => {
  const value = exports.defaults.parse("{}");
  expect(value).toStrictEqual({
    count: 3,
    level: "low",
    tags: [],
    at: new Date("2026-01-31T09:30:00Z"),
    on: true,
    big: 5n,
  });
  expect(exports.defaults.parse('{"count":null}', { dialect: "openai" })).toStrictEqual(value);
  expect(exports.defaults.parse("{}").tags).not.toBe(value.tags);
  expect(exports.defaults.parse('{"count":0,"on":false}')).toMatchObject({ count: 0, on: false });
  expect(exports.defaults.parameters.properties.folder.description).toBe("default: the current folder");
});

test("a default does not stand in for a required property", () => {
  expect(issuesOf(exports.requiredDefault, "{}")).toMatchObject([{ path: "$.count", received: "nothing" }]);
});

test("a type's name and comment are the schema's", () => {
  expect(exports.place).toMatchObject({ name: "Place", description: "A place." });
  expect(exports.trip.parameters).toEqual({
    ...object({
      from: { $ref: "#/$defs/Place", description: "Where it starts." },
      to: { $ref: "#/$defs/Place", description: "Where it ends." },
    }),
    $defs: { Place: { ...object({ city: string }), description: "A place." } },
  });
});
