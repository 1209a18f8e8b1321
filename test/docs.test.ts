import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { compile, ROOT } from "./support/compile.js";

const DOCS = readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => `docs/${name}`);
const PAGES = ["README.md", "CHANGELOG.md", "bench/README.md", "examples/README.md", ...DOCS].filter((name) =>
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

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const prose = read(page).replace(/^```[\s\S]*?^```$|`[^`\n]*`/gm, "");
  const links = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    const headings = anchor ? [...read(target).matchAll(/^#+ (.*)/gm)] : [];
    return (
      anchor &&
      !headings.some(
        ([, title]) =>
          title
            .toLowerCase()
            .replace(/[^\w -]/g, "")
            .replaceAll(" ", "-") === anchor,
      )
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
