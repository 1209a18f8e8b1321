import { expect, test } from "vitest";
import { compile, node } from "../support/compile.js";

const FILES = {
  "main.ts": `#!/usr/bin/env node
    import { inspect } from "declaim";
    import { lookUp, motto, type Tag } from "./shared.js";
    import type Unit from "./unit.js";

    function isShort(order: Order): boolean { return order.tags.length < 9; }

    /**
     * @tools {@link lookUp}
     * @check {@link isShort}
     * @prompt {@link motto} {@link limit}
     */
    declare function ask(): Promise<Order>;

    export class Order { tags: Tag[] = []; unit?: Unit; size() { return this.tags.length; } }
    export const { limit } = { limit: 3 };

    const { output, render, tools } = inspect(ask);
    const order = output.parse('{"tags":["a"],"unit":{"name":"kg"}}');
    console.log(render()[0]!.content, tools[0]!.name, order.size(), order.tags[0]!.text, order.unit!.show());`,
  "shared.ts": `import type { TypeCodec } from "declaim";
    export const motto = "Go";
    export async function lookUp(word: string): Promise<number> { return word.length; }
    export interface Tag { text: string }
    const tag: TypeCodec<Tag, string> = { name: "tag", parse: (text) => ({ text }), serialize: ({ text }) => text };
    export { tag as "the tag" };`,
  "unit.ts": "export default class { name = ''; show() { return this.name; } }",
};

const SETTINGS = {
  "strict checks on unused names": { noUnusedLocals: true, noUnusedParameters: true, exactOptionalPropertyTypes: true },
  "verbatim modules": { verbatimModuleSyntax: true, isolatedModules: true, removeComments: true },
  "preserved modules": { module: "preserve", moduleResolution: "bundler" },
  "an old target": { target: "es2015", useDefineForClassFields: false, type: "commonjs" },
  "plain CommonJS": { module: "commonjs", moduleResolution: undefined, type: "commonjs", newLine: "crlf" },
};

test.each(Object.entries(SETTINGS))("stubs work under %s", (_, { type, ...compilerOptions }) => {
  const { folder, errors } = compile(FILES, { type, compilerOptions });
  expect(errors).toEqual([]);
  expect(node(folder, "out/main.js").output).toBe("Go 3 lookUp 1 a kg\n");
});

test("a registration is imported by the name of its output, whatever the kind of its file", () => {
  const registration = (name) => `import { registerType } from "declaim";
    export interface ${name} { text: string }
    export const codec = registerType({ name: "${name}", parse: (text: string): ${name} => ({ text }), serialize: ({ text }) => text });`;
  const { folder, errors } = compile(
    {
      "src/deep/main.mts": `import { schemaOf } from "declaim";
        import type { A } from "@/a.mjs"; import type { B } from "@/é b/b.cjs"; import type { C } from "@/c.js";
        console.log(JSON.stringify(schemaOf<[A, B, C]>().parse('["a","b","c"]')));`,
      "src/a.mts": registration("A"),
      "src/é b/b.cts": registration("B"),
      "src/c.tsx": registration("C"),
    },
    { compilerOptions: { jsx: "react-jsx", paths: { "@/*": ["./src/*"] } } },
  );
  expect(errors).toEqual([]);
  expect(node(folder, "out/src/deep/main.mjs").output).toBe('[{"text":"a"},{"text":"b"},{"text":"c"}]\n');
});
