import { execFile } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import type { Reply, RequestBody } from "../support/chat-server.js";
import { buildProject, CLI, project, ROOT } from "../support/compile.js";
import { compatibleAt } from "../support/dataframe-example.js";
import { calls, serve } from "./support.js";

/** Builds a copy of an example with its own settings, and runs it against a loopback server. */
async function runExample(name: string, replies: Reply[], args = ["dist/main.js"]) {
  const folder = project({});
  const filter = (path: string) => !/[\\/](node_modules|dist|leases\.csv.*)$/.test(path);
  cpSync(join(ROOT, "examples", name), folder, { recursive: true, filter });
  if (args[0] !== CLI) expect(buildProject(folder)).toEqual([]);
  const server = await serve(replies);
  const env = compatibleAt(server.url, "test");
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder, env });
  return { stdout, server, folder };
}

test("the extractor makes a table of its PDFs, with the page of each fact", async () => {
  const respond = ({ messages }: RequestBody) => {
    const [tenant, perMonth, source, pets] = JSON.stringify(messages).includes("Elm Street")
      ? ["Rosa Marin", 1250, "$1,250", { text: "One cat may live in the flat." }]
      : ["Tom Okafor", 980, "$980"];
    return JSON.stringify({ tenant: { text: tenant }, rent: { perMonth, source: { text: source } }, pets });
  };
  const { scripts } = JSON.parse(readFileSync(join(ROOT, "examples/extractor/package.json"), "utf8"));
  const { folder } = await runExample("extractor", [respond, respond], [CLI, ...scripts.start.split(" ").slice(1)]);
  const rows = parse(readFileSync(join(folder, "leases.csv")), { columns: true });
  expect(rows).toMatchObject([
    { file: "elm-street.pdf", "tenant.page": "1", "rent.perMonth": "1250", "rent.source.page": "2", "pets.page": "3" },
    { file: "mill-lane.pdf", "tenant.text": "Tom Okafor", "rent.source.page": "1", "pets.text": "", error: "" },
  ]);
});

test("the agent reaches only its own customer's orders", async () => {
  const { stdout } = await runExample("agent", [
    calls(["listOrders"]),
    calls(["refund", { orderId: "B1" }], ["refund", { orderId: "A1" }]),
    '{"reply":"Sorry about the lid.","refundedOrders":["A1"]}',
  ]);
  expect(stdout).not.toMatch(/kettle|"customer"/);
  expect(stdout).toContain('This customer has no order B1.\nrefund: {"refundedDollars":32}');
  expect(stdout).toContain("Sorry about the lid.\nRefunded: A1\nTokens: 30 in, 15 out");
});

test("the vision example sends its image", async () => {
  const { stdout, server } = await runExample("vision", ['{"kind":"chart","altText":"Three bars.","mainColours":[]}']);
  const data = readFileSync(join(ROOT, "examples/vision/bars.png"), "base64");
  expect(server.requests[0].messages.at(-1).content[1].image_url.url).toBe(`data:image/png;base64,${data}`);
  expect(stdout).toContain("altText: 'Three bars.'");
});
