import { SourceMap } from "node:module";
import { afterAll, describe, expect, test } from "vitest";
import { chatServer } from "../support/chat-server.js";
import { compile, declaim, node, providers } from "../support/compile.js";

const server = await chatServer();
afterAll(() => server.close());
const model = providers.compatible("test-model", { baseURL: server.url, apiKey: "dummy" });

const MAIN = `import { inspect, schemaOf as schema } from "declaim";
import * as all from "declaim";
import type { Recipe } from "./types.js";

export const early = inspect(recipe).name;
export const callHidden = (text: string) => hidden(text);

/** @prompt Write a recipe for {dish}. */
export declare function recipe(dish: string): Promise<Recipe>;

/** @prompt Is {text} a question? */
declare function hidden(text: string): Promise<boolean>;

/** @prompt Say something. */
declare function listed(): Promise<string>;
export { listed, listed as renamed };
export default listed;

// These are names that generated code would like to have.
export const $declaim = 1, $parseRecipe = 2, $recipe = 3, $input = 4;

export const schemas = [schema<Recipe>(), all.schemaOf<Recipe[]>( /* none */ )];
export function fail(): never {
  throw new Error("here");
}
declare function ambient(x: number): void;
`;

const TYPES = `/** A dish. */
export interface Recipe { /** Short. */ title: string; serves: number; tip?: string }`;

describe.each(["module", "commonjs"] as const)("stubs in a %s project", async (type) => {
  const files = { "main.ts": MAIN, "types.ts": TYPES };
  const build = compile(files, { type, compilerOptions: { declaration: true, sourceMap: true } });
  const main = await build.load();
  const call = (name, ...args) => declaim.withOptions({ model, retries: 0 }, () => main[name](...args));

  test("a stub sends its prompt and schema, and gives a typed value", async () => {
    expect(build.errors).toEqual([]);
    server.reply('{"title":"Soup","serves":2,"extra":true}');
    expect(await call("recipe", "soup")).toStrictEqual({ title: "Soup", serves: 2 });
    const { messages, response_format } = server.requests.at(-1);
    expect(messages.at(-1)).toEqual({ role: "user", content: "Write a recipe for soup." });
    expect(response_format.json_schema).toMatchObject({ name: "Recipe", description: "A dish." });
    expect(response_format.json_schema.schema.properties.title).toEqual({ type: "string", description: "Short." });
  });

  test("an invalid reply is a ParseError with each issue's path and the text", async () => {
    const text = '{"title":3,"serves":"many"}';
    server.reply(text);
    const error = await call("recipe", "soup").catch((error) => error);
    expect(error).toBeInstanceOf(declaim.ParseError);
    expect(error).toMatchObject({ text, issues: [{ path: "$.title" }, { path: "$.serves", received: '"many"' }] });
  });

  test("a stub works above its declaration, unexported, and exported in a list", async () => {
    expect(main.early).toBe("recipe");
    server.reply('{"value":true}', "one", "two");
    expect(await call("callHidden", "why")).toBe(true);
    expect([await call("listed"), await call("renamed")]).toEqual(["one", "two"]);
    expect(type === "module" ? main.default : (main.default.default ?? main.default)).toBe(main.listed);
  });

  test("with no model, the error says what to set", async () => {
    const error = await main.recipe("soup").catch((error) => error);
    expect(error).toBeInstanceOf(declaim.SetupError);
    expect(error.message).toMatch(/DECLAIM_MODEL.*setDefaults/s);
  });

  test("generated names keep clear of the file's own", () => {
    expect([main.$declaim, main.$parseRecipe, main.$recipe, main.$input]).toEqual([1, 2, 3, 4]);
  });

  test("schemaOf is compiled under any name", () => {
    const [one, many] = main.schemas;
    expect(one.parameters).toEqual(declaim.inspect(main.recipe).output.parameters);
    expect(many.serialize([{ title: "a", serves: 1 }])).toBe('{"value":[{"title":"a","serves":1}]}');
  });

  test("declarations show the stub as it was written, and nothing generated", () => {
    const declarations = build.read("main.d.ts");
    expect(declarations).toContain("export declare function recipe(dish: string): Promise<Recipe>;");
    expect(declarations).not.toMatch(/declaim\/runtime|\$define/);
  });

  test("source maps lead back to the stub and to the code after it", () => {
    const lines = build.read("main.js").split("\n");
    const map = new SourceMap(JSON.parse(build.read("main.js.map")));
    const sourceOf = (text) => {
      const line = lines.findIndex((one) => one.includes(text));
      return MAIN.split("\n")[map.findEntry(line, lines[line].indexOf(text)).originalLine];
    };
    expect(sourceOf('new Error("here")')).toContain('throw new Error("here")');
    expect(sourceOf("function recipe(")).toContain("declare function recipe(");
  });

  test("a type that several stubs use is emitted once, with no eval", () => {
    const code = build.read("main.js");
    expect(code.match(/r\.number\(json\.serves/g)).toHaveLength(1);
    expect(code).not.toMatch(/\beval\b|new Function/);
  });

  test("a file with no import or export can hold a stub, and import cycles do no harm", () => {
    const { folder, errors } = compile(
      {
        "script.ts": `"use strict";
          /** @prompt Hi. */ declare function alone(): Promise<string>;
          alone().catch((error) => console.log(error.name));`,
        "stub.ts": `import { inspect } from "declaim"; import { type Id, prefix } from "./codec.js";
          /** @prompt {prefix} {id} */ export declare function ask(id: Id): Promise<Id>;
          export const show = () => inspect(ask).render({ n: 1 })[0]?.content;`,
        "codec.ts": `import { configure, registerType } from "declaim"; import { ask, show } from "./stub.js";
          export interface Id { n: number }
          export const prefix = "id", quick = configure(ask, { retries: 0 });
          export const id = registerType<Id, string>({ name: "id", parse: (s) => ({ n: +s }), serialize: ({ n }) => "#" + n });
          setTimeout(() => console.log(show()));`,
      },
      { type, compilerOptions: { moduleDetection: type === "module" ? "auto" : "legacy" } },
    );
    expect(errors).toEqual([]);
    expect(node(folder, "out/script.js").output).toBe("SetupError\n");
    expect(node(folder, "out/stub.js").output).toBe("id #1\n");
    expect(node(folder, "out/codec.js").output).toBe("id #1\n");
  });
});

test("without the transformer, schemaOf and tool throw a SetupError", () => {
  expect(() => declaim.schemaOf()).toThrow(declaim.SetupError);
  expect(() => declaim.tool(() => 1)).toThrow(/declaim check/);
});
