import { nullType, number, object, string, strings, typeTable } from "./table.js";

const DAY = "2026-01-31T09:30:00.000Z";
const tuple = (prefixItems, minItems = prefixItems.length) => ({
  type: "array",
  prefixItems,
  minItems,
  items: false,
  maxItems: prefixItems.length,
});

await typeTable(
  `
  declare const brand: unique symbol;
  type UserId = string & { readonly __brand: "UserId" };
  type Cents = number & { readonly [brand]: "Cents" };
  interface Names extends Array<string> {}
  interface Scores { [player: string]: number }
  `,
  [
    { type: "string", schema: string, same: ["", "é\n\u2028😀", "36", "null", '{"value":"x"}'], bad: [1, null, {}] },
    { type: "number", schema: number, same: [0, -1.5, 1e300], bad: [null, true, "", "NaN", "0x10", [1]] },
    { type: "boolean", schema: { type: "boolean" }, same: [true, false], bad: [0, 1, "yes", null] },
    { type: "null", schema: nullType, same: [null], bad: [0, ""] },
    { type: "true", schema: { type: "boolean", enum: [true] }, same: [true], bad: [false] },
    { type: "-1 | 0.5 | 2", schema: { type: "number", enum: [-1, 0.5, 2] }, same: [-1, 0.5], bad: [1] },
    { type: "unknown", schema: {}, same: [null, 1, "a", [1, { a: null }], { value: 1 }, {}] },
    { type: "Record<string, unknown>", same: [{}, { value: { a: [1] } }], bad: [1, "a"] },
    {
      type: "bigint",
      schema: { type: "string", pattern: "^-?(0|[1-9][0-9]*)$" },
      pairs: [["-9007199254740993", -9007199254740993n]],
      bad: ["1.5", "", "1e3", 1.5, 2 ** 53],
    },
    { type: "2n | 1n", pairs: [["2", 2n]], bad: ["3"] },
    {
      type: "Date",
      schema: { type: "string", format: "date-time" },
      pairs: [
        [DAY, new Date(DAY)],
        ["0042-02-28T00:00:00.000Z", new Date("0042-02-28T00:00:00.000Z")],
      ],
      bad: ["2026-02-30T00:00:00Z", "2026-02-29T00:00:00Z", "2026-01-31T24:00:00Z", "2026-01-31T09:30:00", 0, "1/2/26"],
    },
    {
      type: "URL",
      schema: { type: "string", format: "uri" },
      pairs: [["https://example.com/a?b=c", new URL("https://example.com/a?b=c")]],
      bad: ["example.com", "/a", "Note: see below", "https:none"],
    },
    {
      type: "Uint8Array",
      schema: { type: "string", contentEncoding: "base64" },
      pairs: [
        ["AP8=", new Uint8Array([0, 255])],
        ["", new Uint8Array()],
      ],
      bad: ["AP8", "a b=", [0]],
    },

    { type: "string[]", schema: { type: "array", items: string }, same: [[], ["a"]], bad: [[1], ["a", null], null] },
    { type: "ReadonlyArray<readonly number[]>", same: [[[1], []]], bad: [[1, 2]] },
    { type: "Names", schema: { type: "array", items: string }, same: [["a"]] },
    {
      type: "(number | undefined)[]",
      pairs: [
        [
          [1, null],
          [1, undefined],
        ],
      ],
    },
    {
      type: "[string, number]",
      schema: tuple([string, number]),
      same: [["a", 1]],
      bad: [["a"], ["a", 1, 2], [1, "a"]],
    },
    { type: "readonly [x: number, y?: number]", schema: tuple([number, number], 1), same: [[1], [1, 2]], bad: [[]] },
    { type: "[(string | null)?, number?]", same: [[], [null], ["a"], [null, 1]], bad: [[1]] },
    {
      type: "[string, ...number[]]",
      schema: { type: "array", prefixItems: [string], minItems: 1, items: number },
      same: [["a"], ["a", 1, 2]],
      bad: [[], ["a", "b"]],
    },
    { type: "[string?, ...number[]]", same: [[], ["a"], ["a", 1]], bad: [[1]] },
    { type: "[...string[], number]", same: [[1], ["a", "b", 1]], bad: [[], ["a"], [1, 1]] },
    {
      type: "[boolean, ...string[], number]",
      same: [
        [true, 1],
        [true, "a", 1],
      ],
      bad: [[true], [true, "a"]],
    },
    { type: "[]", same: [[]], bad: [[1]] },
    { type: "[unknown, unknown?]", same: [[1], [1, null], [null, { value: 1 }]] },

    {
      type: "Record<string, number>",
      schema: { type: "object", additionalProperties: number },
      same: [{}, { a: 1, "": 2, constructor: 3 }, { value: 1 }, JSON.parse('{"__proto__":1}')],
      bad: [{ a: "b" }, null],
    },
    { type: "Scores", schema: { type: "object", additionalProperties: number }, same: [{ a: 1 }] },
    { type: "Record<string, Record<string, string>>", same: [{ value: { value: "a" } }, { value: {} }] },
    {
      type: "Record<number, Record<number, string>>",
      same: [{ 1: { 2: "a" }, "-0.5": {} }],
      bad: [{ a: {} }, { "01": {} }, { "": {} }, { Infinity: {} }],
    },
    { type: 'Record<"b" | "a", number>', schema: object({ b: number, a: number }), bad: [{ a: 1 }] },
    { type: 'Partial<Record<"b" | "a", number>>', schema: object({ b: number, a: number }, []), same: [{}, { a: 1 }] },
    { type: "Record<`x-${string}`, number>", same: [{ "x-a": 1 }], bad: [{ y: 1 }] },
    { type: "Record<UserId, number>", same: [{ u: 1 }] },
    { type: "Partial<Record<string, number>>", same: [{ u: 1 }] },
    { type: "Record<string, never>", same: [{}] },
    {
      type: "{ total: number; [key: string]: number }",
      schema: { ...object({ total: number }), additionalProperties: number },
      same: [{ total: 1, a: 2 }],
      bad: [{ a: 2 }, { total: 1, a: "b" }],
    },
    { type: "{ name?: string; [key: string]: unknown }", same: [{ Name: "a" }, { other: { name: "a" } }] },
    {
      type: "Map<string, Date>",
      schema: { type: "array", items: object({ key: string, value: { type: "string", format: "date-time" } }) },
      pairs: [[[{ key: "a", value: DAY }], new Map([["a", new Date(DAY)]])]],
      bad: [[{ key: "a" }]],
    },
    {
      type: "ReadonlyMap<{ x: number }, number>",
      pairs: [[[{ key: { x: 1 }, value: 2 }], new Map([[{ x: 1 }, 2]])]],
      bad: [[1, 2].map((value) => ({ key: { x: 1 }, value }))],
    },
    {
      type: "Set<string>",
      schema: { type: "array", items: string, uniqueItems: true },
      pairs: [[["b", "a"], new Set(["b", "a"])]],
      bad: [[1]],
    },
    { type: "ReadonlySet<{ a: bigint }>", pairs: [[[{ a: "1" }], new Set([{ a: 1n }])]] },

    { type: "`${number}px`", same: ["1px", "-0.5px"], bad: ["px", "1em", "1px\n"] },
    { type: "`${string}@${string}.${string}`", same: ["a@b.c", "@.", "a.b@c\n.d"], bad: ["a.b@c"] },
    { type: "`${string}-${number}${string}5`", same: ["a-b-15", "-1.5"], bad: ["a-5"] },
    { type: "`id-${bigint}`", same: ["id-12"], bad: ["id-1.5"] },
    { type: "`a/b[${string}]-(c)*`", same: ["a/b[]-(c)*"], bad: ["a/b[]-c"] },
    { type: '`${"up" | "down"}-${2 | 1}`', schema: strings("down-1", "down-2", "up-1", "up-2") },
    { type: "Uppercase<string>", same: ["AB1"], bad: ["Ab", "é"] },
    { type: "Capitalize<string>", same: ["Ab", ""], bad: ["ab"] },
    { type: "UserId", schema: string, same: ["u"], bad: [1] },
    { type: "Cents", schema: number, same: [5] },
    { type: '"a" | (string & {})', same: ["a", "A", "b"] },
    { type: 'string[] & { __brand: "Path" }', same: [["a"]] },
    { type: 'Date & { __brand: "Day" }', pairs: [[DAY, new Date(DAY)]] },

    { type: "any", error: ["any-type"] },
    { type: "{ a: { b: any[] } }", error: ["any-type", "$.v.a.b[]"] },
    { type: "object", error: ["no-json-form", "Record<string, unknown>"] },
    { type: "symbol", error: ["no-json-form"] },
    { type: "() => void", error: ["no-json-form", "function"] },
    { type: "Promise<string>", error: ["no-json-form", "resolves"] },
    { type: "RegExp", error: ["no-json-form", "registerType<RegExp"] },
    { type: "Error", error: ["no-json-form", "registerType<Error"] },
    { type: "Buffer", error: ["no-json-form", "Uint8Array"] },
    { type: "Float32Array", error: ["no-json-form", "registerType"] },
    { type: "WeakMap<object, string>", error: ["no-json-form"] },
  ],
);
