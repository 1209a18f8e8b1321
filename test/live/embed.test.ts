import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildProject, CLI, node, project, ROOT } from "../support/compile.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

test("the docs' embed, from @huggingface/transformers, serves declaim learn and learned", () => {
  const folder = project({
    "embedder/package.json": "{}",
    "embedder/embed.mjs": /^\/\/ embed\.mjs\n.*?(?=^```)/ms.exec(read("docs/learned.md"))[0],
    "evals/command.csv": read("examples/learned/evals/command.csv"),
    "command.ts": read("examples/learned/src/command.ts"),
    "ask.mjs": `import { readFileSync } from "node:fs";
      import { learned } from "declaim/confidence";
      import { embed } from "./embedder/embed.mjs";
      import { command } from "./out/command.js";
      const small = learned(command, JSON.parse(readFileSync("evals/command.learned.json", "utf8")), { embed });
      const texts = ["please dim the lights in the garage", "switch off the songs", "what is the capital of Peru"];
      console.log(JSON.stringify(await Promise.all(texts.map((text) => small(text)))));`,
  });
  execSync("npm install --ignore-scripts --no-audit --no-fund @huggingface/transformers@4.3.2", {
    cwd: join(folder, "embedder"),
  });
  const { output } = node(folder, CLI, "learn", "command", "--max-error", "0.1", "--setup", "embedder/embed.mjs");
  expect(output).toMatch(/^Sure: .*file, { embed }/ms);
  expect(buildProject(folder)).toEqual([]);
  // No case has the word "songs".
  expect(JSON.parse(node(folder, "ask.mjs").stdout)).toMatchObject([
    { value: { device: "lights", change: "down", room: "garage" }, isSure: true },
    { value: { device: "music", change: "off" } },
    { isSure: false },
  ]);
});
