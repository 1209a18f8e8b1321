// `declaim check --live`: asks each stub's model, with the user's key, whether it takes the stub's request.
import { placeOf } from "../project/describe.js";
import type { OpenProject } from "../project/open-project.js";
import { count, printable } from "../project/print.js";
import { buildWithStubs } from "../runner/build.js";
import { checkSameDeclaim, Runner } from "../runner/runner.js";
import { type FoundStub, stubsOf } from "../runner/stubs.js";
import type { RunFlags } from "./flags.js";
import type { Finding } from "./live/probe.js";
import type { LiveCheck, LiveStub, LiveWorker } from "./live/worker.js";

/** OpenAI's Responses API takes no lower limit. */
const TOKEN_LIMIT = 16;
const CONCURRENCY = 4;

interface Check extends LiveCheck {
  runner: Runner<LiveWorker>;
  index: number;
}

type Shutdown = [model: string | undefined, finding: Finding | "unknown" | undefined];

/** Gives the exit code. */
export async function checkLive(projects: readonly OpenProject[], { env, setup }: RunFlags): Promise<number> {
  const runners: Runner<LiveWorker>[] = [];
  const stubs: LiveStub[] = [];
  const checks: Check[] = [];
  try {
    for (const project of projects) {
      // Two projects can share a file.
      const own = stubsOf(project)
        .map(liveStub)
        .filter(({ label }) => !stubs.some((seen) => seen.label === label));
      if (own.length === 0) continue;
      checkSameDeclaim(project);
      const build = buildWithStubs(project);
      const runner = new Runner<LiveWorker>(require.resolve("./live/worker.js"), { build, env, setup });
      runners.push(runner);
      stubs.push(...own);
      const loaded = await runner.withTimeLimit(runner.call("load", own));
      checks.push(...loaded.map((check, index) => ({ ...check, runner, index })));
    }
    return report(checks, await sendAll(checks, stubs));
  } finally {
    for (const runner of runners) runner.end();
  }
}

function liveStub({ project, place, site, plan }: FoundStub): LiveStub {
  const { file, line } = placeOf(project.reader, place.file, site.span.start);
  return {
    ...place,
    label: `${place.name} (${file}:${line})`,
    choices: plan.choices.map(({ written }) => written),
    isGeneric: plan.typeParameters.length > 0,
  };
}

/** Says what it is about to send, and gives each check its failure. */
async function sendAll(checks: Check[], stubs: LiveStub[]): Promise<Shutdown[]> {
  const requests = checks.filter(({ model }) => model);
  const byModel = new Map(requests.map((check) => [check.model, check]));
  const lookUps = [...byModel.values()].filter(({ canLookUp }) => canLookUp);
  const forDates = lookUps.length > 0 ? `, and ${count(lookUps.length, "request")} for a shutdown date` : "";
  const plan = `${count(requests.length, "request")} for ${TOKEN_LIMIT} tokens of reply${forDates}`;
  const models = printable([...byModel.keys()].join(", "));
  console.log(requests.length > 0 ? `\nSending ${plan}, to ${models}.` : "\nThere is no request to send.");
  for (const { label, isGeneric } of stubs)
    if (isGeneric) print("note", `${label} is generic, so the schema of its answer is left out.`);

  const queue = requests.values();
  const sendRest = async (): Promise<void> => {
    for (const check of queue) check.failure = await check.runner.call("send", check.index, TOKEN_LIMIT);
  };
  const lookUp = async ({ model, runner, index }: Check): Promise<Shutdown> => [
    model,
    await runner.call("lookUp", index),
  ];
  const [shutdowns] = await Promise.all([
    Promise.all(lookUps.map(lookUp)),
    ...Array.from({ length: CONCURRENCY }, sendRest),
  ]);
  return shutdowns;
}

function print(verdict: string, text: string): void {
  console.log(printable(`${verdict.padEnd(8)}${text.replaceAll("\n", `\n${" ".repeat(10)}`)}`));
}

function report(stubs: LiveCheck[], shutdowns: Shutdown[]): number {
  // A wrong key fails every stub in the same words, which are printed once.
  const failures = new Map<string, string[]>();
  for (const { label, model, failure } of stubs) {
    const subject = model ? `${label} on ${model}` : label;
    if (failure === undefined) print("ok", subject);
    else failures.set(failure, [...(failures.get(failure) ?? []), subject]);
  }
  for (const [failure, subjects] of failures)
    for (const [at, subject] of subjects.entries())
      print("error", at === subjects.length - 1 ? `${subject}\n${failure}` : subject);

  const failed = stubs.filter(({ failure }) => failure !== undefined).length;
  const totals = { error: failed, warning: 0 };
  for (const [model, shutdown] of shutdowns) {
    if (typeof shutdown === "object") {
      print(shutdown.severity, `${model}: ${shutdown.text}`);
      totals[shutdown.severity]++;
    } else if (shutdown && stubs.some((stub) => stub.model === model && stub.failure === undefined)) {
      print("note", `${model}: The server did not say whether it will be shut down.`);
    }
  }
  console.log(
    `Live: ${stubs.length - failed} accepted, ${count(totals.error, "error")}, ${count(totals.warning, "warning")}.`,
  );
  return totals.error > 0 ? 1 : 0;
}
