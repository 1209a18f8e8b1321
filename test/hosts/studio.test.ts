import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { FILES, MARKUP, TABLE, variablesFor } from "../studio/fixture.js";
import { chatServer } from "../support/chat-server.js";
import { installedProject, NODE_TYPES, TYPESCRIPT_7 } from "./support/index.js";
import { openStudio, STUDIO_OPTIONS, userOf } from "./support/studio.js";

const MANY = Array.from(
  { length: 200 },
  (_, at) =>
    `/** @prompt Say {text}. */\nexport declare function stub${at}(text: string): Promise<{ field${at}: number }>;`,
).join("\n");

const model = await chatServer();
/** Sends the start of a table, and never the rest. */
const stalling = createServer((_, response) => {
  const choices = [{ index: 0, delta: { content: JSON.stringify(TABLE).replace(/"egg".*/, '"eg') } }];
  response.writeHead(200, { "content-type": "text/event-stream" }).write(`data: ${JSON.stringify({ choices })}\n\n`);
});
await once(stalling.listen(0, "127.0.0.1"), "listening");
afterAll(() => Promise.all([model.close(), stalling.close()]));
const variables = { ...variablesFor(model.url), VLLM_BASE_URL: `http://127.0.0.1:${stalling.address().port}/v1` };
const { project, page, url } = await openStudio({ ...FILES, "src/many.ts": MANY }, variables, "mon café");
const { tab, panel, field, press, textOf, heading, show } = userOf(page);

test("stubs, schemas, code and errors show with no code run", async () => {
  await show("recipe", "Schema");
  await textOf(panel("Answer: Recipe")).toMatch(/serves\s+number\s+minimum: 1.*variants\?\s+Recipe\[\]/s);
  await tab("openai");
  await textOf(panel("Answer: Recipe")).toMatch(/\bstrict.*\$\.tip: null stands for absent/s);
  await tab("neutral");
  await tab("Code");
  await textOf(page.getByRole("tabpanel")).toContain("function $parseRecipe");
  await tab("Try");
  await textOf(page.getByRole("tabpanel")).toContain("Trying a stub runs its module");
  await show("broken");
  await textOf(page.getByRole("main")).toMatch(/unknown-placeholder.*tpoic/s);
  await show("table");
  await textOf(page.getByRole("main")).toMatch(/used by\s+ingredients.*columns\s+string\[\]/s);
  expect(existsSync(join(project.folder, "loads.log"))).toBe(false);
});

test("the keyboard finds one of 200 stubs, and runs it", async () => {
  await page.keyboard.press("/");
  await page.keyboard.type("stub19");
  await page.keyboard.press("Enter");
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowUp");
  await heading().toBe("stub198");
  // Past the theme, the views and the form's switch.
  for (let count = 0; count < 4; count++) await page.keyboard.press("Tab");
  await page.keyboard.type("hello");
  model.reply('{"field198":7}');
  await page.keyboard.press("Control+Enter");
  await textOf(panel("Result")).toMatch(/valid.*field198\s+7/s);
  expect(model.requests.at(-1).messages[0].content).toBe("Say hello.");
  await field("Find a stub or type").fill("");
});

test("a form gives the messages and the request", async () => {
  await show("recipe", "Try");
  await field("dish").fill("pie");
  await field("guests").fill("many");
  await textOf(panel("What is sent")).toContain("guests: expected a number");
  await field("guests").fill("4.5");
  await field("Give avoid").check();
  await field("Add to avoid").click();
  await field("avoid[0]").selectOption({ label: "egg" });
  await field("Give like").check();
  await field("Give like.heat").check();
  await field("Kind of like.heat").selectOption({ label: '{ kind: "hob", level }' });
  await textOf(panel("What is sent")).toMatch(/pie, for 4\.5.*- egg.*"heat":\{"kind":"hob","level":"low"\}/s);
  await tab("Request");
  await textOf(panel("What is sent")).toContain(`POST ${model.url}/chat/completions`);
  await tab("Messages");

  await show("look");
  await field("photo").setInputFiles({
    name: "a.png",
    mimeType: "image/png",
    buffer: Buffer.from("\x89PNG", "latin1"),
  });
  await textOf(panel("What is sent")).toContain("image: image/png");
});

test("a run shows a table, its attempts and a recording", async () => {
  await show("ingredients", "Try");
  await field("dish").fill("pancakes");
  model.reply(JSON.stringify({ ...TABLE, data: [[1]] }), JSON.stringify(TABLE));
  await press("Run");
  await textOf(panel("Result")).toMatch(/valid.*20 tokens in, 10 out/s);
  const table = await panel("Result").getByRole("table").boundingBox();
  expect(table.width).toBeGreaterThan(0.7 * page.viewportSize().width);
  expect(await panel("Result").getByRole("columnheader").allInnerTexts()).toEqual(TABLE.columns);
  expect(await panel("Result").getByRole("cell").allInnerTexts()).toEqual(TABLE.data.flat().map(String));
  await textOf(panel("Steps")).toMatch(/Request 1.*wrong length.*Request 2/s);
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8")).exchanges).toHaveLength(2);
});

test("a result from the chosen model streams in, and can be stopped", async () => {
  await field("Model").fill("vllm:stalling");
  const requested = once(stalling, "request");
  await press("Run");
  const closed = once((await requested)[1], "close");
  await textOf(panel("Result")).toMatch(/running.*flour\s+200\s+milk\s+300/s);
  await press("Stop");
  await textOf(panel("Result")).toMatch(/^(?!.*flour).*Stopped/s);
  await closed;
  await field("Model").fill("");
});

test("a pasted reply shows its issues, or its value", async () => {
  await show("recipe", "Paste a reply");
  await field("A model's reply").fill('{"title":"Pie","serves":0,"steps":[]}');
  await textOf(panel("Decoded")).toMatch(/\$\.serves\s+a number of at least 1\s+0/);
  await field("A model's reply").fill('{"title":"Pie","serves":2,"steps":[{"text":"Bake"}]}');
  await textOf(panel("Decoded").getByRole("cell")).toBe("Bake");
});

test("markup in comments, prompts and replies is text", async () => {
  await show("markup", "Try");
  model.reply(JSON.stringify({ text: MARKUP }));
  await press("Run");
  await textOf(panel("Result")).toContain(MARKUP);
  await textOf(panel("What is sent")).toContain(MARKUP);
  expect(await page.locator("img").count()).toBe(0);
});

test("the page follows an edit, and the colour scheme", async () => {
  await show("stub0", "Schema");
  project.write({ "src/many.ts": MANY.replace("field0", "renamed") });
  await textOf(page.getByRole("tabpanel")).toContain("renamed");
  await show("stub198", "Try");
  await textOf(panel("Result")).toContain("from before the last edit");
  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  await page.getByLabel("Theme").selectOption("Light");
  await expect.poll(background).toBe(light);
});

test("a port that is taken is named", async () => {
  const { status, stderr } = await project.attempt(["declaim", "studio", "--port", new URL(url).port]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("EADDRINUSE")]);
});

test("the shared file has the read-only views, as text", async () => {
  await project.attempt("declaim inspect --html stubs.html");
  await page.goto(pathToFileURL(join(project.folder, "stubs.html")).href);
  await show("markup");
  expect(await page.getByRole("tab").allInnerTexts()).toEqual(["Prompt", "Schema", "Code"]);
  for (const view of ["Prompt", "Schema"]) {
    await tab(view);
    await textOf(page.getByRole("tabpanel")).toContain(MARKUP);
  }
  expect(await page.locator("img").count()).toBe(0);
});

test("TypeScript 7, CommonJS, references, --env and --setup", async () => {
  const other = await installedProject([TYPESCRIPT_7, NODE_TYPES], {
    "package.json": { type: "commonjs" },
    "tsconfig.json": { files: [], references: [{ path: "tsconfig.app.json" }] },
    "tsconfig.app.json": { compilerOptions: STUDIO_OPTIONS, include: ["src"] },
    ...Object.fromEntries(["table", "kitchen", "house"].map((name) => [`src/${name}.ts`, FILES[`src/${name}.ts`]])),
    ".env": `URL=${model.url}`,
    "setup.ts": `import { setDefaults } from "declaim";
      import { compatible } from "declaim/openai";
      setDefaults({ model: compatible("from-setup", { baseURL: process.env.URL }) });`,
  });
  const [address] = await other.start("declaim studio --env .env --setup setup.ts").waitFor(/http\S+(?=\n)/);
  await page.goto(address);
  await show("ingredients");
  model.reply(JSON.stringify(TABLE));
  await press("Run");
  await textOf(panel("Result")).toMatch(/valid.*flour/s);
  expect(model.requests.at(-1)).toMatchObject({
    model: "from-setup",
    messages: [{ content: "You cook at the Red Lion." }, {}],
  });
  await page.goto("about:blank");
});
