import { describe, expect, test } from "vitest";
import { declaim, load } from "../support/compile.js";

const SOURCE = String.raw`
import { greeting as imported, type Unused } from "./values.js";
import * as values from "./values.js";
import fallback from "./values.js";
import required = require("./required.cjs");
import assigned = require("./assigned.cjs");
import aliased = values.greeting;

export const tone = "warm";
export let counter = 0;
export const bump = () => { counter++; };
const settings = { limits: { words: 50 } };
interface User { name: string; address?: { city: string }; born: Date }
enum Size { Small = "s", Large = "l" }

/** @prompt Hello, {name}! */
export declare function oneLine(name: string): Promise<string>;

/**
 * Plans a meal.
 * For two.
 *
 * @prompt Cook {dish}.
 *
 *   - indented
 * * starred
 * @chef says hello, and write to @chef or a@b.c
 * \@user is text, and so is *\/
 * @param dish Not a part of the prompt.
 * @system Be {tone}.
 * @async
 * @exception {Error} Nor is this.
 * @user First
 * @assistant Second
 */
export declare function layout(dish: string): Promise<string>;

/**
  @prompt
  No stars:
    * one
  and {x}
*/
export declare function noStars(x: number): Promise<string>;

/** @prompt Like {"a": {"b": 1}}, {}, { a }, {a: 1}, {1}, {age:number} and \{a}: {a} */
export declare function braces(a: string): Promise<string>;

/** @prompt {user.name} of {user.address.city}, {user.born}; {user} */
export declare function paths(user: User): Promise<string>;

/**
 * @prompt {items:bullets}
 * {items:numbered}
 * {items:json} {title:json} {@link title} {@link items:json}
 * {set:bullets}
 */
export declare function formats(items: string[], title: string, set: Set<{ n: bigint }>): Promise<string>;

/** @prompt {tone} {counter} {settings.limits.words} {imported} {values.greeting} {fallback} {Size.Large} */
export declare function moduleValues(): Promise<string>;

/** @prompt {required.word} {assigned} {aliased} */
export declare function importAliases(): Promise<string>;

/** @prompt {tone} {args} {prompt} */
export declare function shadowing(tone: string, args: number, prompt: boolean): Promise<string>;

/** @prompt {a}|{b}|{first}|{maybe}|{rest}|{rest.1} */
export declare function parameters({ a, b }: { a: number; b: number }, [first]: string[], maybe?: string, ...rest: number[]): Promise<string>;

/** @prompt ${"`${process.exit(1)}`"} "quoted" 'single' \n \u0041 C:\dir </script> ${"\u2028"} {größe} 😀 */
export declare function hostile(größe: string): Promise<string>;
`;

const VALUES = `export const greeting = "hi"; export type Unused = 1; export default "bye";`;

const variants = {
  "an ES module": [SOURCE, "module"],
  "CommonJS, saved with a BOM, CRLF and trailing spaces": [`\ufeff${SOURCE.replaceAll("\n", "  \r\n")}`, "commonjs"],
} as const;

describe.each(Object.entries(variants))("in %s", async (_, [source, type]) => {
  const stubs = await load(
    {
      "main.ts": source,
      "values.ts": VALUES,
      "required.cts": 'export const word = "one";',
      "assigned.cts": 'export = "two";',
    },
    { type },
  );
  const render = (name, ...args) => declaim.inspect(stubs[name]).render(...args);
  const prompt = (name, ...args) => render(name, ...args).at(-1).content;

  test("a placeholder takes its argument", () => {
    expect(render("oneLine", "Ada")).toEqual([{ role: "user", content: "Hello, Ada!" }]);
  });

  test("an argument is inserted verbatim, and never read as a template", () => {
    const text = "{name} {tone} $& $1 \\{x} \n";
    expect(prompt("oneLine", text)).toBe(`Hello, ${text}!`);
  });

  test("an argument that is not of its type is refused", () => {
    expect(() => prompt("oneLine", undefined)).toThrow(declaim.SerializeError);
  });

  test("messages keep their order and layout, and the prompt comes last", () => {
    expect(declaim.inspect(stubs.layout).description).toBe("Plans a meal.\nFor two.");
    expect(render("layout", "soup")).toEqual([
      { role: "system", content: "Be warm." },
      { role: "user", content: "First" },
      { role: "assistant", content: "Second" },
      {
        role: "user",
        content:
          "Cook soup.\n\n  - indented\n* starred\n@chef says hello, and write to @chef or a@b.c\n@user is text, and so is */",
      },
    ]);
  });

  test("a comment needs no stars down its side", () => {
    expect(prompt("noStars", 1)).toBe("No stars:\n  * one\nand 1");
  });

  test("other braces are text", () => {
    expect(prompt("braces", "x")).toBe('Like {"a": {"b": 1}}, {}, { a }, {a: 1}, {1}, {age:number} and {a}: x');
  });

  test("paths lead through objects, and objects are serialized by their declared type", () => {
    const user = { name: "Ada", born: new Date(0), password: "undeclared" };
    const born = "1970-01-01T00:00:00.000Z";
    expect(prompt("paths", user)).toBe(`Ada of , ${born}; {"name":"Ada","born":"${born}"}`);
    expect(prompt("paths", { ...user, address: { city: "London" } })).toMatch(/^Ada of London,/);
  });

  test("formatters", () => {
    expect(prompt("formats", ["a", "b"], "T", new Set([{ n: 1n }]))).toBe(
      '- a\n- b\n1. a\n2. b\n["a","b"] "T" T ["a","b"]\n- {"n":"1"}',
    );
  });

  test("values of the module, imported or not, are read at each call", () => {
    expect(prompt("moduleValues")).toBe("warm 0 50 hi hi bye l");
    stubs.bump();
    expect(prompt("moduleValues")).toBe("warm 1 50 hi hi bye l");
  });

  test("names from import = are found, though only a comment uses them", () => {
    expect(prompt("importAliases")).toBe("one two hi");
  });

  test("a parameter wins over the module, whatever its name", () => {
    expect(prompt("shadowing", "cold", 2, true)).toBe("cold 2 true");
  });

  test("destructured, optional and rest parameters", () => {
    expect(prompt("parameters", { a: 1, b: 2 }, ["x"], undefined, 7, 8)).toBe("1|2|x||[7,8]|8");
  });

  test("text stays text in the generated code", () => {
    expect(prompt("hostile", "XL")).toBe(
      "`${process.exit(1)}` \"quoted\" 'single' \\n \\u0041 C:\\dir </script> \u2028 XL 😀",
    );
  });
});
