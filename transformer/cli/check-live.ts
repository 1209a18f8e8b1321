// `declaim check --live`: asks each stub's model, with the user's key, whether it takes the stub's request.
import { type ChildProcess, fork } from "node:child_process";
import { dirname, resolve } from "node:path";
import { placeOf } from "../project/describe.js";
import type { OpenProject } from "../project/open-project.js";
import { count, printable } from "../project/print.js";
import { buildForTrials } from "../studio/build.js";
import { findPackage } from "../support/installed.js";
import { UsageError } from "../support/usage-error.js";
import { TOKEN_LIMIT } from "./check-live-probe.js";
import type { LiveStub, Plan, Results, Start } from "./check-live-worker.js";
import type { RunFlags } from "./flags.js";

const OWN_FOLDER = resolve(__dirname, "../../..");
const LOAD_SECONDS = 60;

/** Gives the exit code. */
export async function checkLive(projects: readonly OpenProject[], { env, setup }: RunFlags): Promise<number> {
  if (env !== undefined) process.loadEnvFile(env);
  const starts = startsFor(projects, setup && resolve(setup));
  // The user's code may exit, or keep a server running, so it gets a process of its own.
  const workers = starts.map(() => fork(require.resolve("./check-live-worker.js"), { execArgv: [] }));
  try {
    const plans = await Promise.all(workers.map((worker, at) => ask<Plan>(worker, starts[at] as Start, LOAD_SECONDS)));
    console.log(describePlans(plans));
    for (const { label, isGeneric } of starts.flatMap(({ stubs }) => stubs))
      if (isGeneric) print("note", `${label} is generic, so the schema of its answer is left out.`);
    return report(await Promise.all(workers.map((worker) => ask<Results>(worker, {}))));
  } finally {
    for (const worker of workers) worker.kill("SIGKILL");
  }
}

function startsFor(projects: readonly OpenProject[], setup: string | undefined): Start[] {
  // Two projects can share a file.
  const seen = new Set<string>();
  return projects.flatMap((project) => {
    const stubs = stubsOf(project).filter(({ label }) => !seen.has(label) && seen.add(label));
    if (stubs.length === 0) return [];
    // Another copy's stubs are unknown to this one, and the calls that modules make as they load would be sent.
    if (findPackage("declaim", dirname(project.configPath))?.folder !== OWN_FOLDER)
      throw new UsageError('--live needs the declaim that the project has installed. Run "npx declaim" there.');
    return { build: buildForTrials(project), setup, stubs };
  });
}

function stubsOf({ reader }: OpenProject): LiveStub[] {
  return reader.allPlans().flatMap(({ fileName, stubs }) =>
    stubs.map(({ name, span, choices, typeParameters }) => {
      const { file, line } = placeOf(reader, fileName, span.start);
      return {
        file: fileName,
        name,
        label: `${name} (${file}:${line})`,
        choices: choices.map(({ written }) => written),
        isGeneric: typeParameters.length > 0,
      };
    }),
  );
}

function ask<Answer>(worker: ChildProcess, message: object, seconds?: number): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const fail = (what: string): void =>
      reject(new UsageError(`--live loads each module that has a stub, and the project's code ${what}.`));
    const ended = (): void => fail("ended the process. Keep stubs in modules that only declare things");
    if (seconds) setTimeout(fail, seconds * 1000, `was still loading after ${seconds} seconds`).unref();
    worker.once("message", (answer) => resolve(answer as Answer)).once("close", ended);
    worker.send(message, (error) => error && ended());
  });
}

function describePlans(plans: Plan[]): string {
  const total = (key: "requests" | "lookUps"): number => plans.reduce((sum, plan) => sum + plan[key], 0);
  if (total("requests") === 0) return "\nThere is no request to send.";
  const models = [...new Set(plans.flatMap((plan) => plan.models))].join(", ");
  const lookUps = total("lookUps") > 0 ? `, and ${count(total("lookUps"), "request")} for a shutdown date` : "";
  return printable(
    `\nSending ${count(total("requests"), "request")} for ${TOKEN_LIMIT} tokens of reply${lookUps}, to ${models}.`,
  );
}

function print(verdict: string, text: string): void {
  console.log(printable(`${verdict.padEnd(8)}${text.replaceAll("\n", `\n${" ".repeat(10)}`)}`));
}

function report(results: Results[]): number {
  const stubs = results.flatMap((result) => result.stubs);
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
  const shutdowns = new Map(results.flatMap(({ models }) => models.map(({ model, shutdown }) => [model, shutdown])));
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
