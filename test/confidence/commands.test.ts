import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { buildProject, CLI, project, ROOT, write } from "../support/compile.js";

const example = (path) => readFileSync(join(ROOT, "examples/accuracy", path), "utf8");
const rows = example("evals/triage.csv")
  .trim()
  .split("\n")
  .slice(1)
  .map((row) => row.replaceAll('"', "").split(","));
const messages = rows.map((row) => row.slice(0, -3).join());

/** It gets every fourth case wrong and doubts its urgency, unless it is the large model. */
const server = createServer(async (request, response) => {
  const body = await json(request);
  const at = messages.indexOf(body.messages.at(-1).content);
  const [trade, urgency, room] = rows[at].slice(-3);
  const isWrong = at % 4 === 1 && body.model !== "gpt-4.1";
  const given = isWrong ? (urgency === "soon" ? "routine" : "soon") : urgency;
  const tokens = [`{"trade":"${trade}","urgency":"`, given, `","room":${JSON.stringify(room || null)}}`];
  const content = tokens.map((token) => ({ token, logprob: isWrong && token === given ? -1 : -0.01 }));
  const choice = { message: { role: "assistant", content: tokens.join("") }, finish_reason: "stop" };
  const choices = [{ index: 0, ...choice, logprobs: body.logprobs ? { content } : null }];
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ model: body.model, choices, usage: { prompt_tokens: 1000, completion_tokens: 0 } }));
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
afterAll(() => void server.close());

const folder = project(
  {
    "src/triage.ts": example("src/triage.ts"),
    "src/review.ts": example("src/review.ts"),
    "evals/triage.csv": example("evals/triage.csv"),
  },
  { compilerOptions: { rootDir: "src", outDir: "dist" } },
);
const LIVE = {
  DECLAIM_MODEL: "compatible:small",
  OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
  OPENAI_API_KEY: "dummy",
};

function node(args, env = LIVE) {
  return new Promise((resolve) =>
    execFile(process.execPath, args, { cwd: folder, env }, (error, stdout, stderr) => {
      resolve({ code: error?.code ?? 0, output: stdout + stderr });
    }),
  );
}
const declaim = (command, env?) => node([CLI, ...command.split(" ")], env);
const read = (path) => readFileSync(join(folder, path), "utf8");

test("calibrate writes a file, and prints the lines that use it", async () => {
  const { output } = await declaim("calibrate triage --max-error 0.2");
  expect(output).toContain("triage, on 40 distinct cases: 75% are sure. With 95% confidence, at most 20% of");
  write(folder, {
    "src/stages.ts": `import { configure } from "declaim";
      import { cascade } from "declaim/confidence";
      import { compatible } from "declaim/openai";
      import { triage } from "./triage.js";
      ${output.slice(output.indexOf("  import { assess }"))}
      const large = configure(triage, { model: { ...compatible("gpt-4.1"), provider: "openai" } });
      export const second = assess(large);
      export const cheap = cascade(assessedTriage, large);`,
  });
});

test("the example accepts the sure answers, and queues the others", async () => {
  expect(buildProject(folder)).toEqual([]);
  const { output } = await node(["dist/review.js", messages[1], messages[0]]);
  expect(output).toMatch(/^Accepted: The kitchen tap.*\n.*\nTo review: Water is.*\n.*Check \$\.urgency first/);
});

test("eval shows the sure answers, and a cascade's stages", async () => {
  write(folder, { "evals/assessedTriage.csv": read("evals/triage.csv"), "evals/cheap.csv": read("evals/triage.csv") });
  const { output } = await declaim("eval assessedTriage cheap --cache");
  expect(output).toMatch(/75% are sure, and 0 of those 30 are wrong: 0% \(95%: 0% to 11.6%\).*\nAUROC 1.00/);
  expect(output).toMatch(/1\. triage, small +75% +0% +40,000.*\n +2\. triage, gpt-4.1 +25% +0% +10,000 +0 +\$0\.02/);
  expect((await declaim("eval assessedTriage cheap --replay", {})).output).toMatch(/75% are sure.*cheap: 1.00/s);
});

test("a later stage is calibrated on the cases that are passed on", async () => {
  const { output } = await declaim("calibrate second --after assessedTriage");
  expect(output).toMatch(/second, on 10 distinct cases that the earlier stages pass on: nothing is sure.* 59 cases/);
});

test("run adds the confidence to each row, after its input and its answer", async () => {
  write(folder, { "in.csv": `id,message\n7,${messages[0]}\n8,${messages[1]}\n` });
  expect((await declaim("run assessedTriage in.csv --out out.csv")).code).toBe(0);
  expect(read("out.csv").split("\n")).toEqual([
    "id,message,trade,urgency,room,confidence,isSure,error",
    `7,${messages[0]},plumbing,routine,kitchen,0.96875,true,`,
    `8,${messages[1]},plumbing,soon,bathroom,0.083333,false,`,
    "",
  ]);
});
