import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { chunk, SSE, sendEvents, serve, sse } from "../providers/support/wire.js";
import { compatibleAt } from "../support/dataframe-example.js";
import { installedProject, launchBrowser, NODE_TYPES, ROOT, TOOLS, TYPESCRIPT_7 } from "./support/index.js";

const EXAMPLE = join(ROOT, "examples/chat");
const { dependencies } = JSON.parse(readFileSync(join(EXAMPLE, "package.json"), "utf8"));
const PACKAGES = [
  ...[TYPESCRIPT_7, NODE_TYPES, "arquero@8.0.3", "zod@4.6.7"],
  ...["ai", "@ai-sdk/react"].map((name) => `${name}@${dependencies[name]}`),
  ...TOOLS.filter((name) => /^(next|react|react-dom|@types\/react)@/.test(name)),
];

function exampleFiles() {
  const sources = ["app", "src"]
    .flatMap((folder) => readdirSync(join(EXAMPLE, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(EXAMPLE, join(parentPath, name)));
  const paths = [...sources, "next.config.ts", "tsconfig.json"];
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(EXAMPLE, path), "utf8")]));
}

/** A second page, beside the example's own. */
const USE_OBJECT = {
  "app/object/page.tsx": `"use client";
    import { experimental_useObject as useObject } from "@ai-sdk/react";
    import { z } from "zod";
    const schema = z.object({ name: z.string(), moons: z.number() });
    export default function Page() {
      const { object, submit, isLoading, error } = useObject({ api: "/api/object", schema });
      const state = error ? "Failed" : isLoading ? "Loading" : "Idle";
      return <main><button onClick={() => submit({})}>Ask</button> {state} {JSON.stringify(object)}</main>;
    }`,
  "app/api/object/route.ts": `import { stream } from "declaim";
    /** @prompt Name a planet. */
    declare function planet(): Promise<{ name: string; moons: number }>;
    export const POST = () => stream(planet).toResponse({ format: "json" });`,
};

const calling = (name, args) => [
  chunk(
    { tool_calls: [{ index: 0, id: `call_${name}`, function: { name, arguments: JSON.stringify(args) } }] },
    "tool_calls",
  ),
  "[DONE]",
];

test("examples/chat streams a reply, keeps a refund waiting across a reload and a restart, and fills a data frame", async () => {
  let open: import("node:http").ServerResponse;
  const starting = (content: string) => (response) => {
    open = response.writeHead(200, SSE);
    open.write(sse([chunk({ content })]));
  };
  const { baseURL, requests } = await serve(
    starting("Let me"),
    sendEvents(calling("refund", { orderId: "A7", dollars: 5000 })),
    sendEvents([chunk({ content: "It is refunded." }, "stop"), "[DONE]"]),
    starting("Well"),
    starting('{"columns":["name","moons"],"data":[["Earth",1],["Ma'),
    starting('{"name":"Ear'),
    sendEvents([chunk({ content: '{"name":"Mars","moons":2}' }, "stop"), "[DONE]"]),
    starting('{"name":"Ven'),
  );
  const project = await installedProject(PACKAGES, { ...exampleFiles(), ...USE_OBJECT });
  await project.run("next build");
  const startAt = (port) => project.start(`next start --hostname 127.0.0.1 --port ${port}`, compatibleAt(baseURL, "m"));
  const first = startAt(0);
  const [, url, port] = await first.waitFor(/(http:\/\/127\.0\.0\.1:(\d+)).*Ready/s);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const errors = [];
  const visit = async (path: string) => {
    const tab = await browser.newPage();
    tab.setDefaultTimeout(120_000);
    tab.on("pageerror", (error) => errors.push(error));
    await tab.goto(url + path, { waitUntil: "networkidle" });
    return tab;
  };
  let page = await visit("/");
  const shown = () => expect.poll(() => page.locator("main").innerText());
  const click = (name: string) => page.getByRole("button", { name }).click();

  await page.getByLabel("Message").fill("Refund order A7.");
  await click("Send");
  await shown().toContain("Let me");
  open.end(sse([chunk({ content: " look." }), ...calling("findOrder", { orderId: "A7" })]));
  await shown().toContain("Approve");
  await Promise.all([page.waitForResponse("**/stream").then((response) => response.finished()), page.reload()]);
  await shown().toMatch(/Let me look\..*Espresso machine.*Refund.*A7.*5000.*Approve.*Send/s);
  await first.stop();
  await click("Approve");
  await shown().toContain("Try again");

  const second = startAt(port);
  await second.waitFor(/Ready/);
  const approval = page.waitForRequest("**/api/chat");
  await click("Try again");
  await shown().toMatch(/Refunded \$5000.*It is refunded\./s);
  const again = await page.request.post(`${url}/api/chat`, { data: (await approval).postDataJSON() });
  const refunds = (server) => server.output().match(/Refunding/g)?.length ?? 0;
  expect([again.status(), refunds(first), refunds(second)]).toEqual([200, 0, 1]);

  await page.getByLabel("Message").fill("Thanks.");
  await click("Send");
  await shown().toContain("Well");
  await click("Stop");
  await requests[3].closed;

  page = await visit("/table");
  const rows = () => expect.poll(() => page.locator("tbody tr").allInnerTexts());
  await click("Tabulate");
  await rows().toEqual(["Earth\t1"]);
  open.write(sse([chunk({ content: 'rs",2],["Ve' })]));
  await rows().toEqual(["Earth\t1", "Mars\t2"]);
  open.end(sse([chunk({ content: 'nus",0]]}' }, "stop"), "[DONE]"]));
  await shown().toMatch(/Done\..*Venus\t0/s);

  // useObject gets the value as it grows, then a retry's value, and an error for a reply that is cut off.
  page = await visit("/object");
  await click("Ask");
  await shown().toContain('Loading {"name":"Ear"}');
  open.end(sse([chunk({ content: 'th","moons":"some"}' }, "stop"), "[DONE]"]));
  await shown().toContain('Idle {"name":"Mars","moons":2}');
  await click("Ask");
  await shown().toContain('Loading {"name":"Ven"}');
  open.end(sse([chunk({}, "length"), "[DONE]"]));
  await shown().toContain("Failed");
  expect(errors).toEqual([]);
});
