// The example of docs/options.md, in several processes that share a SQLite file.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyProject, IS_NODE_20, ROOT } from "./support/index.js";

const page = readFileSync(join(ROOT, "docs/options.md"), "utf8");
const block = (start: string) => page.split(`\`\`\`${start}\n`)[1].split("```")[0];

const DATABASE = `
  import { DatabaseSync } from "node:sqlite";
  export const database = new DatabaseSync("budgets.db", { timeout: 60_000 });
  database.exec("PRAGMA synchronous = OFF");
  export const query = async (sql, values) =>
    database.prepare(sql).all(Object.fromEntries(values.map((value, at) => ["$" + (at + 1), value])));`;

const WORKER = `
  import { appendFileSync } from "node:fs";
  import { setTimeout } from "node:timers/promises";
  import { Chat } from "declaim";
  import { reply, responder } from "declaim/testing";
  import { query } from "./database.js";
  import { tenantBudget } from "./tenant-budget.ts";
  const model = responder(() => setTimeout(20, reply({ text: "ok", usage: { inputTokens: 5, outputTokens: 95 } })));
  const chat = new Chat({ model, maxTokens: 195, budget: tenantBudget(query, "acme") }).addMessages({ role: "user", content: "Hi" });
  const ask = () => chat.submit().then(({ text }) => text, ({ name }) => name);
  for (const outcome of await Promise.all(Array.from({ length: 50 }, ask))) appendFileSync("outcomes", outcome + " ");`;

test.skipIf(IS_NODE_20)("200 calls in four processes use a budget up, and never pass it", async () => {
  const project = emptyProject({
    "package.json": { type: "module" },
    "tenant-budget.ts": block("ts\n// tenant-budget.ts"),
    "database.js": DATABASE,
    "worker.js": WORKER,
  });
  mkdirSync(join(project.folder, "node_modules"));
  symlinkSync(ROOT, join(project.folder, "node_modules/declaim"), "junction");
  const { DatabaseSync } = await import("node:sqlite");
  const database = new DatabaseSync(join(project.folder, "budgets.db"));
  database.exec(`${block("sql")} INSERT INTO budgets (tenant, tokens_left) VALUES ('acme', 5000)`);

  await Promise.all([1, 2, 3, 4].map(() => project.run([process.execPath, "worker.js"])));
  const outcomes = project.read("outcomes").trim().split(" ").sort();
  expect(outcomes).toEqual([...Array(151).fill("BudgetError"), ...Array(49).fill("ok")]);
  expect(database.prepare("SELECT * FROM budgets").get()).toMatchObject({ tokens_left: 100, open_requests: 0 });
  database.close();
});
