import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { completion } from "../providers/support/wire.js";
import { call } from "../studio/client.js";
import { DESK_FILES, SHOP_KEY, variablesFor } from "../studio/fixture.js";
import { chatServer } from "../support/chat-server.js";
import { openStudio, userOf } from "./support/studio.js";

const WAITING = ["a", "b", "c", "d", "e", "f", "g"].map((letter) => `wait_${letter}`);
const CASES = Array.from({ length: 10 }, (_, at) => `Tap ${at},plumbing,1,kitchen\n`).join("");
const FILES = {
  ...DESK_FILES,
  "src/wait.ts": WAITING.map(
    (name) => `/** @prompt Wait. */\nexport declare function ${name}(): Promise<string>;`,
  ).join("\n"),
  "sorted.csv": "message,trade,euros,confidence,isSure\nDrip,plumbing,1,0.9,true\n<b>Fuse</b>,plumbing,2,0.2,false\n",
  "evals/sheet.csv": `message,trade,euros,room\n${CASES}`,
};
const model = await chatServer();
/** Gives each of `answers` once, and then leaves requests open. */
const raw = { answers: [], open: new Set() };
const rawServer = createServer((_, response) => {
  const [status, body] = raw.answers.shift() ?? [];
  if (status)
    response.writeHead(status, { "content-type": "application/json", "retry-after": "0" }).end(JSON.stringify(body));
  else raw.open.add(response.on("close", () => raw.open.delete(response)));
});
await once(rawServer.listen(0, "127.0.0.1"), "listening");
const variables = {
  ...variablesFor(model.url),
  VLLM_BASE_URL: `http://127.0.0.1:${rawServer.address().port}/v1`,
  POSTGRES_PASSWORD: "postgres",
};
afterAll(() => Promise.all([model.close(), rawServer.close().closeAllConnections()]));
const { project, page } = await openStudio(FILES, variables);
const user = userOf(page);
const { field, panel } = user;
const button = (name) => page.getByRole("button", { name, exact: true });
const textOf = (name) => user.textOf(panel(name));
const read = (path) => readFileSync(join(project.folder, path), "utf8");

async function show(name, view = "Try", modelName = "") {
  await user.show(name, view);
  await field("Model").fill(modelName);
}

test("a double click makes one run, whose corrected answer and recording are saved", async () => {
  await show("triage");
  await field("message").fill("The postgres tap drips");
  model.reply('{"trade":"electrical","euros":3}');
  await button("Run").dblclick();
  await textOf("Result").toMatch(/valid.*electrical/s);
  expect(model.requests).toHaveLength(1);

  await field("message").fill("Typed after the run");
  await button("Save as a case…").click();
  await field("answer.trade").selectOption({ label: "plumbing" });
  for (const name of ["Prompt", "Try"]) await user.tab(name);
  await button("Save the case").dblclick();
  await textOf("Save as a case").toContain("Saved in evals/triage.jsonl, on line 1.");
  expect(JSON.parse(read("evals/triage.jsonl"))).toEqual({
    args: { message: "The postgres tap drips" },
    expected: { trade: "plumbing", euros: 3 },
  });
  await button("Save as a recording").dblclick();
  await textOf("Steps").toContain("Saved in test/recordings/triage.json.");
  expect(read("test/recordings/triage.json")).toContain("The postgres tap drips");
});

test("the page names the variable that it hid", async () => {
  await show("story");
  model.reply(`It is ${SHOP_KEY}.`);
  await button("Run").click();
  await textOf("Result").toMatch(/valid.*cannot be saved.*stands for the value of SHOP_API_KEY.*It is \[redacted\]/s);
});

test("an eval shows its progress, its score and its failures, and two have a verdict", async () => {
  await show("sheet", "Eval");
  let release: (reply: string) => void;
  const held = new Promise<string>((resolve) => {
    release = resolve;
  });
  const answer = (trade) => JSON.stringify({ trade, euros: 1, room: "kitchen" });
  model.reply(...Array(9).fill(answer("electrical")), () => held);
  await button("Run the eval").dblclick();
  await textOf("Eval").toContain("9 of 10 cases");
  release(answer("plumbing"));
  await textOf("Run 1").toMatch(/0\.70\s+95%: 0\.\d\d to 0\.\d\d\s+1 of 10 cases wholly right/);
  await textOf("Fields").toMatch(/trade\s+0\.10\s+euros\s+1\.00/);
  await textOf("Failed cases").toMatch(/9 of 10.*Tap \d.*trade: expected "plumbing", got "electrical"/s);
  const widths = await panel("Fields")
    .locator(".filled")
    .evaluateAll((bars) => bars.map(({ style }) => style.width));
  expect(widths).toEqual(["10%", "100%", "100%"]);

  await field("Second model").fill("compatible:good");
  model.reply(...Array(20).fill((body) => answer(body.model === "good" ? "plumbing" : "electrical")));
  await button("Run the eval").click();
  await textOf("Verdict").toMatch(/^Run 3 is better than run 2: \+0\.33 .* on 10 cases/);
  await textOf("Fields").toMatch(/trade\s+0\.00\s+1\.00/);
  await page.reload();
  await field("Show").selectOption("1");
  await textOf("Verdict").toContain("No clear change from run 2 to run 1");
});

test("a stopped eval closes its requests, and leaves no report", async () => {
  await show("sheet", "Eval", "vllm:raw");
  await button("Run the eval").click();
  await expect.poll(() => raw.open.size).toBe(4);
  await button("Stop").click();
  await textOf("Eval").toMatch(/Stopped.*0 of 10 cases/);
  await expect.poll(() => raw.open.size).toBe(0);
  expect(await field("Show").getByRole("option").count()).toBe(3);
});

test("quotes are marked in their text", async () => {
  await show("cite");
  await field("mail").fill("We fly from Rome to <b>New York</b>, and back to Rome.");
  model.reply(JSON.stringify({ city: "Rome", topic: "fly", places: ["New York"], findings: [] }));
  await button("Run").click();
  await button("New York").click();
  expect(await panel("Quotes from mail").locator("mark").allInnerTexts()).toEqual(["Rome", "New York", "Rome"]);
  expect(await page.locator("mark.picked").innerText()).toBe("New York");
});

test("rows are reviewed by keyboard, a slip is undone, and a reload goes on", async () => {
  await show("triage");
  await user.tab("Review");
  await field("Output").fill("sorted.csv");
  await page.keyboard.press("Enter");
  await textOf("Line 3").toMatch(/not sure.*20%.*<b>Fuse<\/b>/s);
  await page.keyboard.press("Enter");
  await textOf("Line 2").toContain("Drip");
  await page.keyboard.press("u");
  await textOf("Line 3").toContain("Fuse");
  await page.keyboard.press("e");
  await page.keyboard.type("el");
  await page.keyboard.press("Enter");
  await textOf("Line 2").toContain("Drip");
  await page.reload();
  await textOf("Line 2").toContain("Drip");
  expect(JSON.parse(read("evals/triage.train.jsonl")).expected).toEqual({ trade: "electrical", euros: 2 });
});

test("a double click decides one request for approval, and not the next", async () => {
  await show("settle");
  model.reply(call("refund", { euros: 200 }, { euros: 300 }), '{"done":true}');
  await button("Run").click();
  await textOf("Result").toMatch(/needs approval.*200.*300/s);
  await button("Approve").first().dblclick({ delay: 100 });
  await textOf("Result").toMatch(/^(?!.*200).*needs approval.*300/s);
  await button("Deny").click();
  await textOf("Steps").toMatch(/200.*Refunded 200.*300.*declined.*Request 2/s);
  expect(read("refunds.log")).toBe("200\n");
});

test("after Deny by keyboard, the focus is on the next request", async () => {
  model.reply(call("refund", { euros: 400 }, { euros: 500 }), '{"done":false}');
  await button("Run").click();
  await button("Deny").first().press("Enter");
  await user.textOf(page.locator("fieldset:focus")).toContain("500");
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await textOf("Result").toMatch(/valid.*false/s);
});

test("files of cases are followed, and an eval outlasts a rename, an error and a deletion of its stub", async () => {
  const source = (name, prompt = "{text}") =>
    `/** @prompt ${prompt} */\nexport declare function ${name}(text: string): Promise<string>;`;
  const main = user.textOf.bind(null, page.getByRole("main"));
  project.write({ "src/edited.ts": source("before") });
  await show("before", "Eval", "vllm:raw");
  await field("Second model").fill("");
  await textOf("Eval").toContain("no cases yet");
  project.write({ "evals/before.csv": "text,expected\na,Hi\n", "evals/after.csv": "text,expected\na,Hi\n" });
  await textOf("Eval").not.toContain("no cases yet");
  raw.answers.push([200, completion({ content: "Hi" })]);
  await button("Run the eval").click();
  await main().toContain("Run 1");
  for (const [edit, sign] of [
    [source("after", "{txet}"), /txet.*Run 1/s],
    ["export {};", /its eval goes on/],
  ]) {
    await button("Run the eval").click();
    await expect.poll(() => raw.open.size).toBe(1);
    project.write({ "src/edited.ts": source("after") });
    await user.heading().toBe("after");
    project.write({ "src/edited.ts": edit });
    await main().toMatch(sign);
    await button("Stop").click();
    await expect.poll(() => raw.open.size).toBe(0);
    project.write({ "src/edited.ts": source("after") });
    await textOf("Eval").not.toContain("build errors");
  }
});

test("tries, cached and reasoning tokens, and missing counts are told", async () => {
  await show("wait_a", "Try", "vllm:raw");
  await field("Stream").uncheck();
  const busy = [502, { error: { message: "Bad gateway" } }];
  const details = { prompt_tokens_details: { cached_tokens: 8 }, completion_tokens_details: { reasoning_tokens: 3 } };
  const usage = { prompt_tokens: 10, completion_tokens: 5, ...details };
  raw.answers.push(
    busy,
    busy,
    busy,
    [200, completion({ content: "Hi" })],
    [200, { ...completion({ content: "Hi" }), usage }],
  );
  await button("Run").click();
  await textOf("Steps").toMatch(/tried 3 times.*Try 1 failed.*502.*Try 2 failed.*502/s);
  await textOf("Result").toContain("failed");
  await button("Run").click();
  await textOf("Result").toMatch(/valid.*no tokens reported/);
  await button("Run").click();
  await textOf("Result").toContain("10 tokens in (8 cached), 5 out (3 reasoning)");
});

test("a tool that hangs is named, and a stopped run has not failed", async () => {
  await show("hangs");
  model.reply({ toolCalls: ["quick", "stuck"].map((name) => ({ name, arguments: "{}" })) });
  await button("Run").click();
  await textOf("Result").toContain("Running the tool stuck…");
  await button("Stop").click();
  await textOf("Result").toMatch(/^(?!.*failed).*stopped/s);
});

test("with seven runs hanging, the page starts another, and a reload ends them", async () => {
  for (const name of WAITING) {
    await show(name, "Try", "vllm:raw");
    await button("Run").click();
  }
  await expect.poll(() => raw.open.size).toBe(7);
  await show("story");
  model.reply("Once.");
  await button("Run").click();
  await textOf("Result").toMatch(/valid.*Once\./s);
  await page.reload();
  await button("Run").waitFor();
  await expect.poll(() => raw.open.size).toBe(0);
});
