import { cpSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { buildProject, compile, project, write } from "../support/compile.js";

const codec = (type, fields) => `registerType<${type}, string>({
  ${fields},
  parse: (text) => new ${type}(text),
  serialize: (value) => value.toString(),
})`;
const opaque = (name) =>
  `export class ${name} { constructor(private text: string) {} toString() { return this.text; } }`;

const library = compile(
  {
    "index.ts": `export * from "./types.js"; export { color as colorType } from "./color.js";
      import "./extra.js"; import "./internal.js"; import "./more/size.js"; import "./more/hidden/key.js";`,
    "types.ts": ["Color", "Font", "Secret", "Size", "Key"].map(opaque).join("\n"),
    "more/size.ts": `import { registerType } from "declaim"; import { Size } from "../types.js";
      export const size = ${codec("Size", 'name: "size"')};`,
    "more/hidden/key.ts": `import { registerType } from "declaim"; import { Key } from "../../types.js";
      export const key = ${codec("Key", 'name: "key"')};`,
    "color.ts": `import { registerType } from "declaim"; import { Color } from "./types.js";
      export const color = ${codec("Color", 'name: "css-color", description: "Like */ #fff.", parameters: { type: "string", maxLength: 7 }')};`,
    "extra.ts": `import { registerType } from "declaim"; import { Font } from "./types.js";
      export const font = ${codec("Font", 'name: "font"')};`,
    "internal.ts": `import { registerType } from "declaim"; import { Secret } from "./types.js";
      export const secret = ${codec("Secret", 'name: "secret"')};`,
  },
  { compilerOptions: { declaration: true, declarationMap: true, removeComments: true } },
);

function consumer(files) {
  const folder = project(files);
  const exports = {
    ".": "./index.js",
    "./fonts": { types: "./extra.d.ts", default: "./extra.js" },
    "./codecs/*": "./more/*.js",
    "./codecs/hidden/*": null,
  };
  cpSync(join(library.folder, "out"), join(folder, "node_modules/paint"), { recursive: true });
  write(folder, { "node_modules/paint/package.json": JSON.stringify({ name: "paint", type: "module", exports }) });
  return { errors: buildProject(folder), load: () => import(pathToFileURL(join(folder, "out/main.js")).href) };
}

const USES = `import { schemaOf } from "declaim"; import type { Color, Font, Size } from "paint";
  export const color = schemaOf<Color>(), font = schemaOf<Font>(), size = schemaOf<Size>();`;

test("a package's registrations apply, with their literals, through its public entries", async () => {
  const { errors, load } = consumer(USES);
  expect([...library.errors, ...errors]).toEqual([]);
  const { color, font, size } = await load();
  expect(color).toMatchObject({ name: "css-color", description: "Like */ #fff." });
  expect(color.parameters.properties.value).toMatchObject({ type: "string", maxLength: 7 });
  expect(color.parse('{"value":"#fff"}').constructor.name).toBe("Color");
  expect(font.parse('{"value":"serif"}').constructor.name).toBe("Font");
  expect(size.parse('{"value":"A4"}').constructor.name).toBe("Size");
});

test("the project's registration beats a package's", async () => {
  const own = `import { registerType } from "declaim"; import { Color } from "paint";
    export const mine = ${codec("Color", 'name: "mine"')};`;
  const { errors, load } = consumer({ "main.ts": USES, "own.ts": own });
  expect(errors).toEqual([]);
  expect((await load()).color.name).toBe("mine");
});

test("one that no public specifier reaches fails the build where it is used", () => {
  const { errors } = consumer(
    `import { schemaOf } from "declaim"; import type { Key, Secret } from "paint"; schemaOf<Secret>(); schemaOf<Key>();`,
  );
  expect(errors).toMatchObject(["Secret", "Key"].map((at) => ({ name: "unreachable-registration", at })));
});
