import { expect, test } from "vitest";
import { typeTable } from "./table.js";

const ODD = [
  ...["", " ", "a b", "a-b", "0", "-1", "é", "😀", "class", "constructor", "toString", "hasOwnProperty", "__proto__"],
  ...['"', "'", "`", "\\", "${globalThis.escaped = 1}", '"+(globalThis.escaped = 1)+"', "*/", "//", "\n", "\u2028"],
  ...["$ref", "$defs", "$input", "$predicates.x", "$&", "</script>", "properties", "json", "r", "at", "__@a", "#a"],
];
const quoted = (text: string) => JSON.stringify(text).replace("\u2028", "\\u2028");
const keys = (mark: string, type: string) => `{ ${ODD.map((key) => `${quoted(key)}${mark}: ${type}`).join("; ")} }`;
const all = (value) => Object.fromEntries(ODD.map((key) => [key, value]));

const { exports } = await typeTable(
  `
  import type { Item as Other } from "./other.js";
  interface Item { a: string }
  interface Page<T> { items: T[] }
  interface Größe { n: number }
  interface 名前 { n: string }
  interface __proto__ { n: boolean }
  interface ${"Long".repeat(20)} { n: null }
  /** Ends *\\/ with "quotes", \`\${globalThis.escaped = 1}\` and a \\u backslash \\ */
  interface Commented { a: string }
  type Twice<T> = [T, T];
  const $parseItem = 1, $declaim = 2;
  export const named = schemaOf<{
    a: Twice<Item>; b: Twice<Other>; c: Twice<Page<Item>>; d: Twice<Page<Other>>; e: Twice<Größe>; f: Twice<名前>;
    g: Twice<__proto__>; h: Twice<${"Long".repeat(20)}>;
  }>();
  export const roots = [schemaOf<Page<Item>>(), schemaOf<Größe>(), schemaOf<名前>(), schemaOf<${"Long".repeat(20)}>()];
  export const commented = schemaOf<Commented>();
  export const keyed = schemaOf<${keys("?", "number")}>();
  `,
  [
    { type: ODD.map(quoted).join(" | "), schema: { type: "string", enum: ODD }, same: ODD, bad: ["other"] },
    {
      type: ODD.map((tag, index) => `{ "a b": ${quoted(tag)}; n: ${index} }`).join(" | "),
      same: ODD.map((tag, n) => ({ "a b": tag, n })),
    },
    { type: "`/\\n\\u2028'\"${number}\\`\\${a}`", same: ["/\n\u2028'\"1`${a}"], bad: ["1"] },
    { type: 'string & tags.Exclude<["$predicates.x", "\\u2028"]>', same: ["a"], bad: ["$predicates.x", "\u2028"] },
  ],
  { "other.ts": "export interface Item { b: number }" },
);

test("odd keys are read and written as they are", () => {
  expect(Object.keys(exports.keyed.parameters.properties).sort()).toEqual([...ODD].sort());
  for (const dialect of ["neutral", "openai"]) {
    for (const value of [all(1), {}]) {
      const parsed = exports.keyed.parse(exports.keyed.serialize(value, { dialect }), { dialect });
      expect(Object.entries(parsed)).toEqual(Object.entries(value));
      expect(Object.getPrototypeOf(parsed)).toBe(Object.prototype);
    }
  }
  expect(globalThis.escaped).toBeUndefined();
});

test("definitions and roots have safe names, each its own", () => {
  const long = "Long".repeat(20);
  expect(Object.keys(exports.named.parameters.$defs)).toEqual([
    ...["Item", "Item_2", "Page_Item", "Page_Item_2", "Gro_e", "Type", "__proto___2", long.slice(0, 58)],
  ]);
  expect(exports.roots.map(({ name }) => name)).toEqual(["Page_Item", "Gro_e", "result", long.slice(0, 64)]);
});

test("a comment stays text", () => {
  expect(exports.commented.description).toBe(
    'Ends */ with "quotes", `${globalThis.escaped = 1}` and a \\u backslash \\',
  );
});
