import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildProject, CLI, node, project, ROOT, write } from "../support/compile.js";

const example = (path) => readFileSync(join(ROOT, "examples/learned", path), "utf8");
const rows = example("evals/command.csv").trim().split("\n").slice(1);

const SETUP = `import { appendFileSync, readFileSync } from "node:fs";
import { setDefaults } from "declaim";
import { responder } from "declaim/testing";
const rows = readFileSync("all.csv", "utf8").split("\\n").map((row) => row.replaceAll('"', "").split(","));
setDefaults({ model: responder(({ messages }) => {
  appendFileSync("calls.txt", ".");
  const [device, change, room] = rows.find((row) => row.slice(0, -3).join() === messages.at(-1).content).slice(-3);
  return { device, change, room: room || undefined };
}) });
export const embed = await Promise.resolve((texts) => texts.map((text) => [1, text.length]));`;

const folder = project({
  "src/command.ts": example("src/command.ts"),
  "src/main.ts": example("src/main.ts"),
  "evals/command.csv": example("evals/command.csv"),
  "all.csv": example("evals/command.csv"),
  // Its ending says that it is an ES module, whatever its package says.
  "tools/package.json": '{ "type": "commonjs" }',
  "tools/setup.mjs": SETUP,
});
const learn = (flags) => node(folder, CLI, "learn", "command", ...flags.split(" "));

test("the example learns with no model, and answers only what it is sure of", { timeout: 90_000 }, () => {
  const { status, output } = learn("--max-error 0.05");
  expect(output).toMatch(
    /^Learned command from \d+ cases\.\nScore: .*\nSure: \d.* saves about [\d,]+ of every 1,000 calls/,
  );
  expect(output).toContain('import file from "../evals/command.learned.json" with { type: "json" };');
  expect(output).toContain('import { command } from "./command.js";\n  export const fastCommand = cascade(');
  expect(status).toBe(0);
  expect(buildProject(folder)).toEqual([]);
  const answers = node(folder, "out/src/main.js").output;
  expect(answers).toContain('{"device":"lights","change":"down","room":"garage"}');
  expect(answers).toMatch(/Peru\n {2}not sure.*\nmach das Licht aus\n {2}not sure/);
});

test("it labels the rows with no answer, trains on picked cases too, and takes embed from the setup", {
  timeout: 90_000,
}, () => {
  rmSync(join(folder, "evals"), { recursive: true });
  const blank = rows.slice(10, 40).map((row) => row.replace(/(,[^,]*){3}$/, ",,,"));
  write(folder, {
    "evals/command.csv": ["request,device,change,room", ...rows.slice(0, 10), ...blank].join("\n"),
    "evals/command.train.jsonl": '{"request": "kill the radio", "device": "music", "change": "off"}',
  });
  const { output } = learn("--setup tools/setup.mjs");
  expect(output).toMatch(/from 41 cases.*Agreement with the model.* on 8 held-out.*more cases.*file, { embed }\)/s);
  expect(output).toContain("takes up to 30 calls");
  expect(readFileSync(join(folder, "calls.txt"), "utf8")).toHaveLength(30);
  expect(existsSync(join(folder, "evals/command.learned.json.journal"))).toBe(true);
});
