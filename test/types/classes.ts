import { expect, test } from "vitest";
import { declaim } from "../support/compile.js";
import { number, object, string, typeTable } from "./table.js";
import { issuesOf } from "./wire.js";

const DAY = "2026-01-31T09:30:00.000Z";
const made = (type, fields) => Object.assign(new type(), fields);

const { exports } = await typeTable(
  `
  import type { Remote } from "./remote.js";
  import type { Box, Pair } from "./box.js";
  export { Remote } from "./remote.js";
  export { Box, Pair } from "./box.js";
  export class Point { constructor(public x: number, readonly y: number) {} get length() { return Math.hypot(this.x, this.y); } }
  export class Point3 extends Point { constructor(public x: number, readonly y: number, public z: number) { super(x, y); } }
  export class Note { /** What it says. */ text = ""; static count = 0; shout() { return this.text.toUpperCase(); } }
  export class Memo extends Note { to!: string; greet = () => "Dear " + this.to; }
  export class Chain { constructor(public id: number, public next?: Chain) {} }
  export class Holder<T> { constructor(public item: T) {} }
  export class Age { constructor(public years: number) { if (years < 0) throw new Error("Nobody is that young."); } }
  export class Cat { kind = "cat" as const; lives = 9 }
  export class Dog { kind = "dog" as const; good = true }
  export class Options { size?: number = 10; name = "" }
  export class Left { constructor(public n: number) {} }
  export class Right { constructor(public n: number) {} }
  /** @minimum 1 */
  type Positive = number;
  class Secret { #key = 1; id = 1 }
  class Private { private key = 1; id = 1 }
  class Plain { cents: number; constructor(euros: number) { this.cents = euros * 100; } }
  class Derived { a = 1; double = this.a * 2 }
  class Scaled { constructor(public cents: number) { this.cents *= 100; } }
  class Stamped { id: string; constructor() { this.id = "a"; Object.freeze(this); } }
  class Setter { get a() { return 1; } set a(value: number) {} }
  abstract class Animal { name = "" }
  class Single { private constructor() {} a = 1 }
  class Failure extends Error { code = 1 }
  class Stack extends Array<number> {}
  export const age = schemaOf<{ age: Age }>();
  export const options = schemaOf<Options>();
  export const memo = schemaOf<Memo[]>();
  export const twins = schemaOf<{ v: Left | Right }>();
  /** @prompt Pick one of {colours} for {thing}. */
  export declare function pick(thing: string, colours: string[]): Promise<{ picks: (string & OneOf<"colours">)[] }>;
  `,
  [
    {
      type: "Point[]",
      schema: { type: "array", items: object({ x: number, y: number }) },
      pairs: [[[{ x: 3, y: 4 }], ({ Point }) => [new Point(3, 4)]]],
      bad: [[{ x: 3 }]],
    },
    { type: "Point3", pairs: [[{ x: 1, y: 2, z: 3 }, ({ Point3 }) => new Point3(1, 2, 3)]] },
    {
      type: "Point | Point3",
      pairs: [
        [{ x: 1, y: 2 }, ({ Point }) => new Point(1, 2)],
        [{ x: 1, y: 2, z: 3 }, ({ Point3 }) => new Point3(1, 2, 3)],
      ],
    },
    {
      type: "Note",
      schema: object({ text: { ...string, description: "What it says." } }),
      pairs: [[{ text: "a" }, ({ Note }) => made(Note, { text: "a" })]],
      bad: [{}],
    },
    { type: "Chain", pairs: [[{ id: 1, next: { id: 2 } }, ({ Chain }) => new Chain(1, new Chain(2))]] },
    { type: "Holder<Date>", pairs: [[{ item: DAY }, ({ Holder }) => new Holder(new Date(DAY))]] },
    { type: "Cat | Dog", pairs: [[{ kind: "dog", good: false }, ({ Dog }) => made(Dog, { good: false })]] },
    { type: "Remote", pairs: [[{ id: 1 }, ({ Remote }) => new Remote(1)]] },
    { type: 'Pick<Point, "x">', same: [{ x: 1 }] },

    { type: "Secret", error: ["unsafe-class", /#key.*registerType<Secret/s] },
    { type: "Private[]", error: ["unsafe-class", /key.*registerType<Private/s] },
    { type: "Plain", error: ["unsafe-class", /euros.*registerType<Plain, \{ cents: number \}>/s] },
    { type: "Derived", error: ["unsafe-class", "computed"] },
    { type: "Scaled", error: ["unsafe-class", "changes cents"] },
    { type: "Stamped", error: ["unsafe-class", "registerType<Stamped"] },
    { type: "Setter", error: ["unsafe-class"] },
    { type: "Animal", error: ["unsafe-class", "abstract"] },
    { type: "Single", error: ["unsafe-class", "not public"] },
    { type: "Failure", error: ["unsafe-class"] },
    { type: "Stack", error: ["unsafe-class"] },
    { type: "Point & { label: string }", error: ["no-json-form", "instances of a class"] },
    { type: "{ id: number; save(): void }", error: ["no-json-form", "save()"] },

    { type: "Box<number>", schema: object({ value: number }), pairs: [[{ value: 1 }, ({ Box }) => new Box(1)]] },
    { type: "Box<Date>", pairs: [[{ value: DAY }, ({ Box }) => new Box(new Date(DAY))]], bad: [{ value: "a" }] },
    { type: "Box<Box<string>>", pairs: [[{ value: { value: "a" } }, ({ Box }) => new Box(new Box("a"))]] },
    { type: "Box<Positive>", bad: [{ value: 0 }] },
    { type: "Box<number & tags.Minimum<1>>", bad: [{ value: 0 }] },
    { type: "Box<string | null> | null", pairs: [[{ value: null }, ({ Box }) => new Box(null)]], same: [null] },
    {
      type: "Box<string> | Box<number>",
      pairs: [
        [{ value: 1 }, ({ Box }) => new Box(1)],
        [{ value: "1" }, ({ Box }) => new Box("1")],
      ],
    },
    {
      type: "Pair<Box<bigint>, Point>",
      pairs: [[[{ value: "1" }, { x: 1, y: 2 }], ({ Pair, Box, Point }) => new Pair(new Box(1n), new Point(1, 2))]],
    },
    { type: "Box<() => void>", error: ["no-json-form", "function"] },
    { type: 'number & OneOf<"colours">', error: ["bad-one-of"] },
  ],
  {
    "remote.ts": "export class Remote { constructor(public id: number) {} }",
    "box.ts": `
      import { registerType } from "declaim";
      export class Box<T> { constructor(private content: T) {} open() { return this.content; } }
      export const box = <T>() =>
        registerType<Box<T>, { value: T }>({
          name: "box",
          parse: ({ value }) => new Box(value),
          serialize: (box) => ({ value: box.open() }),
        });
      export class Pair<A, B> { constructor(private a: A, private b: B) {} both(): [A, B] { return [this.a, this.b]; } }
      export function pair<A, B>() {
        return registerType<Pair<A, B>, [A, B]>({ name: "pair", parse: ([a, b]) => new Pair(a, b), serialize: (pair) => pair.both() });
      }`,
  },
);

test("what a constructor throws is an issue at its path", () => {
  expect(issuesOf(exports.age, { age: { years: -1 } })).toMatchObject([
    { path: "$.age", expected: expect.stringContaining("Nobody is that young.") },
  ]);
});

test("instances have their methods, inherited fields and defaults", () => {
  const [memo] = exports.memo.parse('{"value":[{"text":"hi","to":"Ada"}]}');
  expect([memo.shout(), memo.greet()]).toEqual(["HI", "Dear Ada"]);
  expect(exports.options.parse('{"name":"a"}')).toEqual({ size: 10, name: "a" });
});

test("a reply that fits two classes is refused", () => {
  expect(issuesOf(exports.twins, { v: { n: 1 } })).toMatchObject([{ received: expect.stringContaining("several") }]);
});

test("OneOf takes its values from each call's argument", () => {
  const schema = declaim.inspect(exports.pick).outputFor("sky", ["Blue", "grey"]);
  expect(schema.parameters.properties.picks.items).toEqual({ type: "string", enum: ["Blue", "grey"] });
  expect(schema.parse('{"picks":["grey","blue"]}')).toEqual({ picks: ["grey", "Blue"] });
  expect(issuesOf(schema, { picks: ["red"] })).toMatchObject([{ path: "$.picks[0]", expected: '"Blue" | "grey"' }]);
});
