import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FILES, MAIN } from "../../editor/sources.js";
import { tsconfig } from "../../editor/support.js";
import { ROOT } from "../support/install.js";
import { installedProject } from "../support/project.js";
import { TYPESCRIPT_7 } from "../support/versions.js";

test("Neovim, set up as the docs say, checks, fixes and renames beside TypeScript 7's server", async () => {
  const [, setUp] = /```lua\n([\s\S]*?)```/.exec(readFileSync(join(ROOT, "docs/setup.md"), "utf8"));
  const crlf = (text: string) => text.replaceAll("\n", "\r\n");
  const files = { ...FILES, "main.ts": crlf(MAIN), "tsconfig.json": tsconfig(), "init.lua": setUp };
  const project = await installedProject([TYPESCRIPT_7], files);
  const home = Object.fromEntries(
    ["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, join(project.folder, ".nvim")]),
  );
  const script = join(import.meta.dirname, "neovim.lua");

  const output = await project.run(
    [process.env.NVIM_PATH ?? "nvim", "--headless", "-n", "-u", "init.lua", "-l", script],
    home,
  );

  expect(JSON.parse(/\{".*\}/.exec(output)[0])).toEqual({
    underlined: "{mial:json}",
    hover: expect.stringContaining("(property) title: string"),
    completions: ["title", "weight"],
    definition: "types.ts",
  });
  const renamed = MAIN.replace("{mail} 😀 {mail:json}", "{letter} 😀 {letter:json}")
    .replace("Rule[], mail", "Rule[], letter")
    .replaceAll("rule.title", "rule.label")
    .replace("explain", "clarify");
  expect(project.read("main.ts")).toBe(crlf(renamed));
  expect(project.read("use.ts")).toContain("{ label: title,");
  await project.run("declaim build --noEmit");
});
