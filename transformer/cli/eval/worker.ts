// The process in which `declaim eval` and `declaim tune` load a project's code, as the studio does, and call its stubs.

import { setTimeout } from "node:timers/promises";
import { type EvaluateOptions, evaluate, tune, tuned } from "../../../src/entries/evals.js";
import { configure, fieldName, messageOf, withSettings } from "../../../src/entries/internal.js";
import { columnsOf, readCases } from "../../cases/read.js";
import { installHooks, loadModule } from "../../hosts/node/install.js";
import { modelSettings } from "../../studio/worker/models.js";
import { Modules } from "../../studio/worker/modules.js";
import type { Order } from "../../studio/worker/orders.js";
import { Secrets } from "../../studio/worker/secrets.js";
import type { LoadedStub } from "../../studio/worker/stub.js";
import type { Answer, Start, StubPlace, StubResult } from "./orders.js";

const LONGEST_LOAD_MS = 60_000;

async function work({ build, setup, targets, scorer, model, task, ...flags }: Start): Promise<StubResult[]> {
  installHooks(build);
  const modules = new Modules(setup);
  const load = (place: StubPlace): Promise<LoadedStub> =>
    modules.load(place as Order, (event) => event.type === "note" && console.error(event.text));
  const stubs: LoadedStub[] = [];
  for (const target of targets) stubs.push(await load(target));
  const score =
    scorer && ((scorer.isStub ? (await load(scorer)).fn : await loadExport(scorer)) as EvaluateOptions["score"]);
  // A mistake in any file shows before a call is paid for.
  const jobs = targets.map((target, at) => {
    const loaded = stubs[at] as LoadedStub;
    const fn = configure(loaded.fn, { model: modelSettings(model ?? "").model });
    const stub = task.type === "eval" && task.isTuned ? tuned(fn, target.tuning) : fn;
    const ignore = fieldsFor(loaded, stubs, flags.ignore ?? []);
    const ordered = Array.isArray(flags.ordered) ? fieldsFor(loaded, stubs, flags.ordered) : flags.ordered;
    // A case that tune shows as an example needs its whole answer.
    const cases = readCases(target, loaded, console.error, task.type === "eval" ? ignore.map(fieldName) : []);
    const cache = flags.cache || flags.replay ? target.replies : undefined;
    return { target, stub, cases, options: { ...flags, score, ignore, ordered, cache } };
  });

  const results: StubResult[] = [];
  for (const { target, stub, cases, options } of jobs) {
    // Set-up is done, so allow model calls.
    await withSettings({ harness: {} }, async () => {
      if (task.type === "eval") {
        results.push({ report: await evaluate(stub, cases, { ...options, repeats: task.repeats }) });
        return;
      }
      const [{ budget }, teacher] = [task, modelSettings(task.teacher ?? "").model];
      const { report, winner, comparison, calls } = await tune(stub, cases, {
        ...options,
        budget,
        teacher,
        out: target.tuning,
      });
      results.push({ report, tuning: { winner, comparison, calls } });
    });
  }
  return results;
}

/** A flag's field is for the stubs that have it. One that none has is kept, for `evaluate` to refuse. */
function fieldsFor(stub: LoadedStub, all: LoadedStub[], fields: string[]): string[] {
  const has = (one: LoadedStub, field: string): boolean => columnsOf(one).output.hasField(fieldName(field));
  return fields.filter((field) => has(stub, field) || !all.some((one) => has(one, field)));
}

async function loadExport({ file, name }: StubPlace): Promise<unknown> {
  // Calls are held back while modules load, so one that awaits a stub never finishes.
  const module = await Promise.race([loadModule(file), setTimeout(LONGEST_LOAD_MS)]);
  if (!module)
    throw new Error(`${file} does not finish loading. Keep the score in a module that only declares things.`);
  const exported = typeof module === "function" && name === "default" ? module : Reflect.get(module, name);
  if (typeof exported === "function") return exported;
  throw new Error(`${file} exports no function as "${name}". Name one, as in --score FILE#NAME.`);
}

const answer = process.send?.bind(process) as (message: Answer) => void;
// The user's code would take this for a line to a process manager.
process.send = undefined;
process.once("disconnect", () => process.exit());
process.once("message", async (start: Start) => {
  const [result] = await Promise.allSettled([work(start)]);
  // A provider's error may quote the key.
  const secrets = new Secrets();
  secrets.learn(Object.entries(process.env));
  if (result.status === "rejected") return answer({ failure: secrets.redact(messageOf(result.reason)) });
  for (const run of result.value.flatMap(({ report }) => report.cases).flatMap(({ runs }) => runs))
    run.error = secrets.redact(run.error);
  answer({ results: result.value });
});
