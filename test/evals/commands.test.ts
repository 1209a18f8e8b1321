import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, project, ROOT, write } from "../support/compile.js";
import { MAJORITY } from "../support/majority.js";

const example = (path) => readFileSync(join(ROOT, "examples/accuracy", path), "utf8");

/** Its model knows the answers if SKILL is "perfect", or once it is shown examples. */
const SETUP = `import { readFileSync } from "node:fs";
import { ProviderError, setDefaults } from "declaim";
import { reply, responder } from "declaim/testing";
const rows = readFileSync("evals/triage.csv", "utf8").split("\\n").map((row) => row.replaceAll('"', "").split(","));
let calls = 0;
const model = responder(({ messages }) => {
  const [trade, urgency, room] = rows.find((row) => row.slice(0, -3).join() === messages.at(-1)?.content)!.slice(-3);
  if (process.env.SKILL === "down" && calls++ >= 3) return new ProviderError("Down.", { provider: "test", status: 500 });
  if (process.env.SKILL === "perfect" || messages.length > 3) return { trade, urgency, room: room || undefined };
  return process.env.SKILL === "none" ? reply("?") : { trade, urgency: "routine" };
});
const priced: typeof model = { ...model, provider: "openai", name: "gpt-5",
  generate: async (request) => ({ ...(await model.generate(request)), usage: { inputTokens: 8000, outputTokens: 0 } }) };
setDefaults({ retries: 0, model: process.env.PRICED ? priced : model });`;

const folder = project({
  "triage.ts": `${example("src/triage.ts")}\nif (process.env.SKILL === "perfect") void triage("A script's own call.");`,
  "setup.ts": SETUP,
  "majority.ts": MAJORITY,
  "surely.ts": `import { majority } from "./majority.js";
    import * as stubs from "./triage.js";
    export const surely = majority(stubs.triage);`,
  "score.ts": "export const sameTrade = (a: { trade: string }, b: { trade: string }) => a.trade === b.trade;",
  "index.ts": 'export { sameTrade } from "./score.js";',
  "evals/triage.csv": example("evals/triage.csv"),
});

function declaim(command, env = {}) {
  return new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...command.split(" ")], { cwd: folder, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    ),
  );
}

test("eval writes a baseline, replays it with no model, and fails on a drop", { timeout: 180_000 }, async () => {
  const first = await declaim("eval --setup setup.ts --cache --out evals/baseline.json", {
    SKILL: "perfect",
    PRICED: "1",
  });
  expect(first.output).toContain("320,000 tokens in, 0 out, $0.40, ");
  expect(first).toMatchObject({ code: 0, output: expect.stringMatching(/triage: 1\.00 .* 40 cases, 40 wholly right/) });
  const replayed = await declaim("eval --replay --baseline evals/baseline.json");
  expect(replayed).toMatchObject({ code: 0, output: expect.stringContaining("No clear change: 0.00") });
  expect(replayed.output).not.toContain("$");
  const worse = await declaim("eval triage --setup setup.ts --baseline evals/baseline.json");
  expect(worse).toMatchObject({
    code: 1,
    output: expect.stringMatching(/Worse: -.*\n {2}room: 1.00 to 0.00\n {2}urgency/),
  });
  expect(worse.output).toMatch(/^ {2}0\.\d\d evals.triage\.csv:\d+: \w/m);

  const before = readFileSync(join(folder, "evals/baseline.json"), "utf8");
  const down = await declaim("eval --setup setup.ts --baseline evals/baseline.json --out evals/baseline.json", {
    SKILL: "down",
  });
  expect(down).toMatchObject({ code: 2, output: expect.stringContaining("Too few calls were scored: 3 of 40") });
  expect(readFileSync(join(folder, "evals/baseline.json"), "utf8")).toBe(before);
});

test("eval takes a plain function as its score, and fields to ignore", { timeout: 180_000 }, async () => {
  const { code, output } = await declaim(
    "eval --setup setup.ts --score sameTrade --ignore room --min urgency=0.98 --min 1",
  );
  expect(output).toMatch(/^triage: 1\.00[\s\S]*urgency is 0\.\d+, under the minimum[\s\S]*score is 1, which meets/);
  expect([code, output.includes("room")]).toEqual([1, false]);
});

test("tune shows its plan, and writes a file that eval can use", { timeout: 180_000 }, async () => {
  const { output } = await declaim("tune --setup setup.ts --budget 100", { SKILL: "none", PRICED: "1" });
  expect(output).toContain(`The calls cost $${(Number(/after (\d+) calls/.exec(output)?.[1]) / 100).toFixed(2)}.`);
  expect(output).toMatch(/Tuning with up to \d+ calls/);
  expect(output).toMatch(/Better: \+1\.00[\s\S]*tuned\(triage, "evals\/triage\.tuned\.json"\)/);
  expect((await declaim("eval --tuned --setup setup.ts", { SKILL: "none" })).output).toContain("triage: 1.00");
});

test("tune and eval find a stub that wraps another, and report under its name", { timeout: 180_000 }, async () => {
  const flags = "surely --cases evals/triage.csv --setup setup.ts";
  expect((await declaim(`tune ${flags} --budget 300`, { SKILL: "none" })).output).toMatch(/Better: .*tuned\(surely, /s);
  const { code, output } = await declaim(`eval ${flags} --tuned --out surely.json`, { SKILL: "none" });
  expect([code, output]).toEqual([0, expect.stringMatching(/^surely: 1\.00/m)]);
  expect(JSON.parse(readFileSync(join(folder, "surely.json"), "utf8")).stub).toBe("surely");
});

test("a bad case ends the command, with its file and line", { timeout: 180_000 }, async () => {
  write(folder, { "bad.jsonl": '\n{"message":"x","expected":{"trade":"roofing","urgency":"soon"}}\n' });
  expect(await declaim("eval triage --cases bad.jsonl")).toMatchObject({
    code: 2,
    output: expect.stringMatching(/bad\.jsonl:2: .*\n- \$\.expected\.trade: .*roofing/),
  });
});
