import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compile, ROOT } from "./support/compile.js";

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);
const read = (page) => readFileSync(join(ROOT, page), "utf8");

/** Each example is a module. One that starts with a file name in a comment can be imported by that name. */
function examplesOf(page) {
  const text = read(page);
  return [...text.matchAll(/^```ts\n([\s\S]*?)^```$/gm)].map(({ 1: code, index }) => {
    const [, name = `line-${text.slice(0, index).split("\n").length}.ts`] = /^\/\/ ([\w./-]+\.ts)\n/.exec(code) ?? [];
    return [name, code];
  });
}

test.each(PAGES.filter((page) => examplesOf(page).length > 0))("the examples of %s compile", (page) => {
  const { errors } = compile(Object.fromEntries(examplesOf(page)), {
    compilerOptions: { noEmit: true, moduleDetection: "force" },
  });
  expect(errors).toEqual([]);
});
