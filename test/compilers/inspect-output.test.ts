import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { STUB, workspace } from "./workspace.js";

const FILES = {
  "tsconfig.json": "{}",
  "src/main.ts": STUB,
  "index.html": "<title>Shop</title>",
  "data/city.json": '{ "type": "object", "population": 7 }',
};

test.each([
  [{ html: "src" }, "--html takes a file, and src is a folder. Try src/stubs.html."],
  [{ html: "new/" }, "--html takes a file, and new/ is a folder. Try new/stubs.html."],
  [{ html: "src/main.ts/a/b.html" }, "src/main.ts/a/b.html cannot be written, as src/main.ts is a file."],
  [{ html: "src/main.ts" }, "src/main.ts is not a page that declaim wrote"],
  [{ html: "index.html" }, "index.html is not a page that declaim wrote"],
  [{ html: "city" }, "--html takes the name of a .html file, such as stubs.html, and not city."],
  [{ out: "src/main.ts" }, "--out takes a folder, and src/main.ts is a file."],
  [{ out: "city" }, "--out takes a folder, and city is a stub."],
  [{ out: "data", html: "stubs.html" }, "data/city.json is not a schema that declaim wrote"],
])("inspect with %j is refused, and writes nothing", (flags, message) => {
  const { folder, command, read } = workspace(7, FILES);
  const before = readdirSync(folder);
  expect(() => command("inspect", flags)).toThrow(message);
  expect(readdirSync(folder)).toEqual(before);
  expect(Object.keys(FILES).map(read)).toEqual(Object.values(FILES));
});

test("inspect replaces its own files, also after a formatter", () => {
  const { command, read, save } = workspace(7, FILES);
  const flags = { out: "./city", html: "stubs.html" };
  command("inspect", flags);
  save({
    "city/city.json": `\ufeff${JSON.stringify(JSON.parse(read("city/city.json")))}\r\n`,
    "src/main.ts": STUB.replace("name: string", "mayor: string"),
  });
  expect(command("inspect", flags).status).toBe(0);
  expect(JSON.parse(read("city/city.json")).required).toEqual(["mayor"]);
  expect(read("stubs.html")).toContain("mayor");
});
