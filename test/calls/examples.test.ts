import { execFile } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import type { Reply, RequestBody } from "../support/chat-server.js";
import { buildProject, project, ROOT } from "../support/compile.js";
import { compatibleAt } from "../support/dataframe-example.js";
import { calls, serve } from "./support.js";

/** Builds a copy of an example with its own settings, and runs it against a loopback server. */
async function runExample(name: string, replies: Reply[]) {
  const folder = project({});
  const filter = (path: string) => !/[\\/](node_modules|dist)$/.test(path);
  cpSync(join(ROOT, "examples", name), folder, { recursive: true, filter });
  expect(buildProject(folder)).toEqual([]);
  const server = await serve(replies);
  const env = compatibleAt(server.url, "test");
  const { stdout } = await promisify(execFile)(process.execPath, ["dist/main.js"], { cwd: folder, env });
  return { stdout, server };
}

test("the extractor shows its example, and checks each answer", async () => {
  const respond = ({ messages }: RequestBody) => {
    const named = messages[3].content.includes("Uber") ? "Uber" : "Ryman";
    const merchant = messages.length > 4 ? named : "Somebody";
    return JSON.stringify({ merchant, amount: 41, currency: "USD", category: "other" });
  };
  const { stdout, server } = await runExample("extractor", Array(4).fill(respond));
  expect(JSON.parse(server.requests[0].messages[2].content)).toMatchObject({ merchant: "Luigi's", amount: 84.5 });
  expect(stdout).toMatch(/41 bucks\n {2}\{"merchant":"Uber".*\n.*£18\.99\n {2}\{"merchant":"Ryman"/);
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
