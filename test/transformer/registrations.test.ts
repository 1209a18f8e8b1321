import { describe, expect, test } from "vitest";
import { compile, declaim, load } from "../support/compile.js";

const MONEY = `
export class Money {
  #cents: number;
  constructor(cents: number) { this.#cents = cents; }
  get cents() { return this.#cents; }
}`;

const CODECS = `
import { type ColumnTable, table } from "arquero";
import { registerType as register } from "declaim";
import { Money } from "./money.js";

const NAME = "money";
export const money = register<Money, { cents: number }>({
  name: NAME,
  description: "An amount, " + "in cents.",
  parse({ cents }) {
    if (cents < 0) throw new Error("No debts.");
    return new Money(cents);
  },
  serialize: ({ cents }) => ({ cents }),
});
export const sameMoney = money;

export default register<ColumnTable, { columns: string[]; data: number[][] }>({
  name: "frame",
  parse: ({ columns, data }) => table(Object.fromEntries(columns.map((name, i) => [name, data.map((row) => row[i])]))),
  serialize: (frame) => ({ columns: frame.columnNames(), data: frame.objects().map((row) => Object.values(row)) }),
});

export type Email = string & { readonly __brand: "Email" };
export const email = register<Email, string>({
  name: "email",
  parse(text) {
    if (!text.includes("@")) throw new Error("It needs an @.");
    return text.toLowerCase() as Email;
  },
  serialize: (email) => email,
});

export class Invoice { constructor(private readonly lines: Money[]) {} all() { return this.lines; } }
export const invoice = register<Invoice, Money[]>({ name: "invoice", parse: (lines) => new Invoice(lines), serialize: (i) => i.all() });

export interface Range { from: number; to: number }
export const range = register<Range, Range>({
  name: "range",
  parse: ({ from, to }) => ({ from: Math.min(from, to), to: Math.max(from, to) }),
  serialize: (range) => range,
});

export type Point = { x: number; y: number };
export const point = register<Point, [number, number]>({ name: "point", parse: ([x, y]) => ({ x, y }), serialize: ({ x, y }) => [x, y] });

export interface Page<T> { items: T[] }
export const words = register<Page<string>, string>({ name: "words", parse: (s) => ({ items: s.split(" ") }), serialize: (p) => p.items.join(" ") });

export class Moment<Valid extends boolean = boolean> {
  constructor(private readonly iso: string, readonly isValid: Valid) {}
  static of(iso: string): Moment<true> | Moment<false> { return new Moment(iso, true); }
  toISO() { return this.iso; }
}
export const moment = register<Moment, string>({ name: "moment", parse: Moment.of, serialize: (m) => m.toISO() });

export type Frame<Row> = ColumnTable & { readonly __row?: Row };
export const frame = <Row>() => register<Frame<Row>, { rows: Row[] }>({
  name: "frame", parse: ({ rows }) => table({ row: rows }), serialize: (frame) => ({ rows: [...frame.array("row") as Row[]] }),
});
export type Keyed<Row> = Money & { column(name: keyof Row): unknown };
export const keyed = <Row>() => register<Keyed<Row>, Row>({ name: "keyed", parse: (row) => ({ row }) as never, serialize: (one) => Object(one).row });
export type Rows<Row> = ColumnTable & { all(): Row[] };
export const rows = <Row>() => register<Rows<Row>, Row[]>({
  name: "rows", parse: (all) => Object.assign(table({}), { all: () => all }), serialize: (rows) => rows.all(),
});

export class Box<T> { constructor(private readonly inner: T) {} open() { return this.inner; } }
export const box = <T>() => register<Box<T>, { content: T }>({ name: "box", parse: ({ content }) => new Box(content), serialize: (b) => ({ content: b.open() }) });
`;

const MAIN = `
import type { ColumnTable } from "arquero";
import { schemaOf, type tags } from "declaim";
import type { Box, Email, Frame, Invoice, Keyed, Page, Point, Range, Rows } from "./codecs.js";
import { Moment } from "./codecs.js";
import { Money } from "./money.js";
export { Money };

class Discount extends Money {}
interface Span { from: number; to: number }

export const root = schemaOf<Money>();
export const nested = schemaOf<{ a: Record<string, (Money | null)[]>; b?: Map<string, [Money]> }>();
export const union = schemaOf<(Money | ColumnTable | string | { note: string })[]>();
export const brands = schemaOf<{ a: Email; b: Email & tags.MaxLength<5>; c: string & { readonly __brand: "Email" }; plain: string; other: string & { __brand: "Name" } }>();
export const invoice = schemaOf<Invoice>();
export const keys = schemaOf<Record<Email, number>>();
export const readonly = schemaOf<{ money: Readonly<Money>; date: Readonly<Date> }>();
export const byDeclaration = schemaOf<{ range: Range; span: Span; point: Point; literal: { x: number; y: number } }>();
export const byArguments = schemaOf<{ words: Page<string>; numbers: Page<number> }>();
type Prices = Frame<{ price: Money }>;
type Gaps = Frame<boolean | null>;
type Days = Rows<Date>;
export const frames = schemaOf<{ a: Frame<{ at: Date }>; b?: Prices; c: Gaps; d: Keyed<{ n: bigint }>; e: Days }>();
export const boxes = schemaOf<{ a: Box<Date>; b: Box<Box<Money>> }>();

const example = new Money(1);
/**
 * @assistant {example}
 * @prompt {price} {prices:bullets} {discount}
 */
export declare function quote(price: Money, prices: Money[], discount: Discount): Promise<Money>;
const inferred = Moment.of("2026");
/** @prompt {inferred} */
export declare function when(): Promise<Moment>;
export const discount = new Discount(3);
`;

describe.each(["module", "commonjs"] as const)("a registration in a %s project", async (type) => {
  const main = await load({ "main.ts": MAIN, "codecs.ts": CODECS, "money.ts": MONEY }, { type });
  const { Money } = main;
  const roundTrip = (schema, json) => {
    const value = schema.parse(JSON.stringify(json));
    expect(JSON.parse(schema.serialize(value))).toEqual(json);
    return value;
  };

  test("gives its name, description and wire type to the schema", () => {
    expect(main.root).toMatchObject({ name: "money", description: "An amount, in cents." });
    expect(main.root.parameters).toMatchObject({ properties: { cents: { type: "number" } }, required: ["cents"] });
    expect(roundTrip(main.root, { cents: 5 })).toBeInstanceOf(Money);
  });

  test("applies at any depth", () => {
    const { a, b } = roundTrip(main.nested, {
      a: { k: [{ cents: 1 }, null] },
      b: [{ key: "k", value: [{ cents: 2 }] }],
    });
    expect([a.k[0].cents, b.get("k")[0].cents]).toEqual([1, 2]);
  });

  test("applies in a union", () => {
    const [money, frame, text, note] = roundTrip(main.union, {
      value: [{ cents: 1 }, { columns: ["A"], data: [[1], [2]] }, "free", { note: "n" }],
    });
    expect([money.cents, frame.numRows(), text, note]).toEqual([1, 2, "free", { note: "n" }]);
  });

  test("parse gets only valid data, and what it throws is an issue at that path", () => {
    const issues = [
      { path: "$.a.k[0]", expected: expect.stringContaining("No debts.") },
      { path: "$.a.k[1].cents", expected: "number" },
    ];
    expect(() => main.nested.parse('{"a":{"k":[{"cents":-1},{"cents":"x"}]}}')).toThrow(
      expect.objectContaining({ issues: issues.map((issue) => expect.objectContaining(issue)) }),
    );
  });

  test("matches a brand by base and brand, whatever tags are added", () => {
    const json = { a: "A@B", b: "A@B", c: "A@B", plain: "X", other: "X" };
    expect(main.brands.parse(JSON.stringify(json))).toEqual({ ...json, a: "a@b", b: "a@b", c: "a@b" });
    expect(main.brands.parameters.properties.b).toMatchObject({ type: "string", maxLength: 5 });
    for (const spoiled of [{ a: "none" }, { b: "long@address" }, { c: "none" }]) {
      expect(() => main.brands.parse(JSON.stringify({ ...json, ...spoiled }))).toThrow(declaim.ParseError);
    }
  });

  test("parses the keys of a record, and refuses two that become one", () => {
    expect(main.keys.parse('{"value":{"A@B":1}}')).toEqual({ "a@b": 1 });
    expect(() => main.keys.parse('{"value":{"A@B":1,"a@b":2}}')).toThrow(/each key once/);
  });

  test("applies under Readonly", () => {
    const { money, date } = roundTrip(main.readonly, { money: { cents: 1 }, date: "2026-01-01T00:00:00.000Z" });
    expect([money.constructor, date.constructor]).toEqual([Money, Date]);
  });

  test("may hold other registered types in its wire type", () => {
    expect(roundTrip(main.invoice, { value: [{ cents: 7 }] }).all()[0]).toBeInstanceOf(Money);
  });

  test("matches by declaration, never by structure, and not inside its own wire type", () => {
    const backwards = { from: 2, to: 1 };
    const json = { range: backwards, span: backwards, point: [1, 2], literal: { x: 1, y: 2 } };
    expect(main.byDeclaration.parse(JSON.stringify(json))).toEqual({
      ...json,
      range: { from: 1, to: 2 },
      point: { x: 1, y: 2 },
    });
  });

  test("matches by type arguments", () => {
    expect(roundTrip(main.byArguments, { words: "a b", numbers: { items: [1] } }).words).toEqual({ items: ["a", "b"] });
  });

  test("can be generic", () => {
    const { a, b } = roundTrip(main.boxes, {
      a: { content: "2026-01-01T00:00:00.000Z" },
      b: { content: { content: { cents: 4 } } },
    });
    expect([a.open().getUTCFullYear(), b.open().open().cents]).toEqual([2026, 4]);
  });

  test("can be a generic intersection, also under another name", () => {
    const at = "2026-01-01T00:00:00.000Z";
    const json = {
      a: { rows: [{ at }] },
      b: { rows: [{ price: { cents: 4 } }] },
      c: { rows: [true, null] },
      d: { n: "1" },
      e: [at],
    };
    const { a, b, d, e } = roundTrip(main.frames, json);
    expect([a.get("row", 0).at, b.get("row", 0).price.cents, d.row.n, e.all()]).toEqual([
      new Date(at),
      4,
      1n,
      [new Date(at)],
    ]);
  });

  test("refuses a primitive in place of a registered class, before serialize sees it", () => {
    expect(() => main.root.serialize("5")).toThrow(/expected Money, received "5"/);
  });

  test("writes a narrower instance of a generic class", () => {
    expect(declaim.inspect(main.when).render()).toEqual([{ role: "user", content: "2026" }]);
  });

  test("writes arguments and examples, those of a subclass too", () => {
    expect(declaim.inspect(main.quote).render(new Money(2), [new Money(9)], main.discount)).toEqual([
      { role: "assistant", content: '{"cents":1}' },
      { role: "user", content: '{"cents":2} - {"cents":9} {"cents":3}' },
    ]);
  });
});

const STUB = (type) => `/** @prompt Go. */ export declare function f(): Promise<${type}>;`;
const register = (type, fields = 'name: "a"', wire = "string") =>
  `registerType<${type}, ${wire}>({ ${fields}, parse: () => { throw 0; }, serialize: () => { throw 0; } })`;
const CLASS = "export class A { #a = 1; }";

const MISTAKES = {
  "two of one type": [
    `${CLASS} export const a = ${register("A")}, b = ${register("A", 'name: "b"')};`,
    "duplicate-registration",
    /"a" in .*"b" in/,
  ],
  "one that is not exported": [`${CLASS} const a = ${register("A")};`, "unexported-registration", /export const/],
  "one inside a function": [
    `${CLASS} export function setUp() { ${register("A")}; }`,
    "unexported-registration",
    /top level/,
  ],
  "a name with a space": [
    `${CLASS} export const a = ${register("A", 'name: "data frame"')};`,
    "bad-registration-literal",
    /"data frame"/,
  ],
  "a computed name": [
    `${CLASS} export const a = ${register("A", "name: A.name")};`,
    "bad-registration-literal",
    /literal/,
  ],
  "a subclass": [
    `${CLASS} class B extends A {} export const a = ${register("A")}; ${STUB("{ b: B[] }")}`,
    "unregistered-subclass",
    /\$\.b\[\].*registerType<B/s,
  ],
  "a narrower instance": [
    `export class G<T> { #a?: T; get a() { return this.#a; } } export const a = ${register("G<boolean>")}; ${STUB("G<true>")}`,
    "unregistered-subclass",
    /Write G<boolean>/,
  ],
  "an intersection": [
    `${CLASS} export const a = ${register("A")}; ${STUB("A & { extra: 1 }")}`,
    "unregistered-subclass",
    /narrower/,
  ],
  "an alias of string": [`type E = string; export const a = ${register("E")};`, "unregistrable-type", /Brand it/],
  "a union": [`export const a = ${register('"x" | "y"')};`, "unregistrable-type", /unbranded/],
  "an array": [`export const a = ${register("number[]")};`, "unregistrable-type", /unbranded/],
  "a tuple": [`export const a = ${register("[number]")};`, "unregistrable-type", /unbranded/],
  "a record": [`export const a = ${register("Record<string, number>")};`, "unregistrable-type", /unbranded/],
  "a wire type with no JSON form": [
    `${CLASS} export const a = ${register("A", 'name: "a"', "{ f: () => 1 }")};`,
    "no-json-form",
    /\$\.f/,
  ],
  "a class inside its own wire type": [
    `${CLASS} export const a = ${register("A", 'name: "a"', "A[]")};`,
    "no-json-form",
    /own wire type/,
  ],
  "wire types in a circle": [
    `${CLASS} export class B { #b = 1; } export const a = ${register("A", 'name: "a"', "B")}, b = ${register("B", 'name: "b"', "A | null")};`,
    "circular-wire-type",
    /leads back/,
  ],
};

describe("the build fails for", () => {
  const fileOf = (title) => `${title.replace(/\W+/g, "-")}.ts`;
  const files = Object.entries(MISTAKES).map(([title, [source]]) => [
    fileOf(title),
    `import { registerType } from "declaim";\n${source}`,
  ]);
  const { errors } = compile(Object.fromEntries(files), { compilerOptions: { noEmit: true } });

  test.each(Object.entries(MISTAKES))("%s", (title, [, name, message]) => {
    const found = errors.filter(({ file }) => file === fileOf(title));
    expect([...new Set(found.map((error) => error.name))]).toEqual([name]);
    expect(found[0].message).toMatch(message);
  });
});
