// What each command costs before, or apart from, its real work: on a project with 10 stubs, and on one with 100.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { catalogue } from "../data.mjs";
import { interleave, timeProcess } from "../measure.mjs";
import { ROOT, tsconfig, writeFolder } from "../prepare.mjs";
import { atMost, figures } from "../report.mjs";
import { declaimSource } from "../sources.mjs";

const CLI = join(ROOT, "dist/transformer/cli/main.js");
const COMPILERS = { 6: "typescript", 7: "typescript-7" };
const STUBS_IN_A_FILE = 10;

/** A server ends by itself when it has no input, but for the studio, which is stopped once it has printed its URL. */
const UNTIL_READY = `const child = require("node:child_process").spawn(process.execPath, process.argv.slice(1), {
  stdio: ["ignore", "pipe", "ignore"],
});
child.stdout.once("data", () => child.kill());
child.on("close", (code) => (process.exitCode = code === 2 ? 1 : 0));`;

const COMMANDS = {
  "--help": [CLI, "--help"],
  inspect: [CLI, "inspect"],
  check: [CLI, "check"],
  "check --live": [CLI, "check", "--live", "--env", ".env"],
  "eval, 1 case": [CLI, "eval", "--env", ".env"],
  mcp: ["-e", UNTIL_READY, CLI, "mcp", "from0.ts"],
  studio: ["-e", UNTIL_READY, CLI, "studio"],
  lsp: ["-e", UNTIL_READY, CLI, "lsp", "--stdio"],
};

function project(version, count, url) {
  const files = {
    "package.json": '{ "type": "module" }',
    "tsconfig.json": tsconfig(),
    ".env": `DECLAIM_MODEL=compatible:bench\nOPENAI_BASE_URL=${url}\nOPENAI_API_KEY=none\n`,
    "evals/subject0.jsonl": JSON.stringify({ args: ["furniture"], expected: catalogue(100) }),
  };
  for (let first = 0; first < count; first += STUBS_IN_A_FILE)
    files[`from${first}.ts`] = declaimSource(STUBS_IN_A_FILE, first);
  const folder = writeFolder(`commands-${version}-${count}`, files);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(ROOT, "node_modules", COMPILERS[version]), join(folder, "node_modules/typescript"), "junction");
  return folder;
}

export async function commands({ server }) {
  const folders = [7, 6].flatMap((version) =>
    [10, 100].map((count) => [
      `TypeScript ${version}, ${count} stubs`,
      project(version, count, server.urlOf("whole", 100)),
    ]),
  );
  const lines = {};
  for (const [name, args] of Object.entries(COMMANDS)) {
    const samplers = folders.map(([label, folder]) => [
      label,
      async () => ({ figure: (await timeProcess(args, folder)).cpu }),
    ]);
    lines[`\`${name}\``] = await interleave(Object.fromEntries(samplers), 3);
  }
  const growth = Object.values(lines).flatMap((results) =>
    [6, 7].map((version) => {
      const [few, many] = [10, 100].map((count) => results[`TypeScript ${version}, ${count} stubs`].figure);
      return many / few;
    }),
  );
  return {
    text: figures("CPU ms", lines),
    targets: [atMost("The start of a command: CPU for ten times the stubs, at worst", Math.max(...growth), 10)],
  };
}
