// npm run bench -- [row...] [--no-peers] [--write]
import { writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, type } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chart } from "./chart.mjs";
import { ROOT, reset, versionOf } from "./prepare.mjs";
import { fillPage, verdicts } from "./report.mjs";
import { build } from "./rows/builds.mjs";
import { bulk } from "./rows/bulk.mjs";
import { call, load, parse } from "./rows/calls.mjs";
import { chat } from "./rows/chat.mjs";
import { commands } from "./rows/commands.mjs";
import { confidence } from "./rows/confidence.mjs";
import { documents } from "./rows/documents.mjs";
import { editor } from "./rows/editor.mjs";
import { evals } from "./rows/evals.mjs";
import { learned } from "./rows/learned.mjs";
import { mcp } from "./rows/mcp.mjs";
import { bundle, bundledStart, start } from "./rows/programs.mjs";
import { quotes } from "./rows/quotes.mjs";
import { schemas } from "./rows/schemas.mjs";
import { burst, paced, patches, scale } from "./rows/streaming.mjs";
import { startServer } from "./server.mjs";

const ROWS = {
  burst,
  scale,
  paced,
  patches,
  parse,
  call,
  load,
  start,
  bundledStart,
  bundle,
  build,
  editor,
  schemas,
  mcp,
  quotes,
  documents,
  confidence,
  learned,
  chat,
  bulk,
  evals,
  commands,
};
/** These need a real model, so they run only when they are named. */
const MODEL_ROWS = { local: async (options) => (await import("./rows/local.mjs")).local(options) };
const ALL_ROWS = { ...ROWS, ...MODEL_ROWS };
const PACKAGES = ["ai", "openai", "zod", "typia", "@boundaryml/baml", "ajv", "@cfworker/json-schema", "typescript"];

const { values: flags, positionals } = parseArgs({
  options: { "no-peers": { type: "boolean" }, write: { type: "boolean" } },
  allowPositionals: true,
});
const isPartial = positionals.some((name) => !Object.hasOwn(MODEL_ROWS, name)) || flags["no-peers"];
if (positionals.some((name) => !Object.hasOwn(ALL_ROWS, name)) || (flags.write && isPartial)) {
  console.error(`The rows are ${Object.keys(ALL_ROWS).join(", ")}. --write takes a full run, or local alone.`);
  process.exit(2);
}

reset();
const server = await startServer();
const [sections, targets, loads] = [{}, [], []];
let picture;
for (const name of positionals.length > 0 ? positionals : Object.keys(ROWS)) {
  const row = await ALL_ROWS[name]({ server, peers: (libraries) => (flags["no-peers"] ? [] : libraries) });
  sections[name] = row.text;
  targets.push(...row.targets);
  picture ??= row.chart;
  loads.push(loadavg()[0]);
  console.log(`${row.text}\n`);
}
server.close();

sections.targets = verdicts(targets);
sections.machine = [
  `${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${type()}, Node ${process.versions.node}.`,
  `The load average after each row was between ${Math.min(...loads).toFixed(1)} and ${Math.max(...loads).toFixed(1)}, the benchmark's own work included.`,
  `${PACKAGES.map((name) => `\`${name}\` ${versionOf(name)}`).join(", ")}.`,
].join("\n");
console.log(`${sections.targets}\n\n${sections.machine}`);

if (flags.write && positionals.length > 0) {
  fillPage("bench/README.md", { local: `${sections.local}\n\n${sections.targets}` });
} else if (flags.write) {
  fillPage("bench/README.md", sections);
  writeFileSync(join(ROOT, "docs/performance.svg"), chart(...picture));
}
