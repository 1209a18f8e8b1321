// The worker of `declaim eval`, `tune` and `calibrate`, which loads a project's stubs and calls them.
import { type EvaluateOptions, evaluate, tune, tuned } from "../../../src/entries/evals.js";
import {
  assessorOf,
  type Comparison,
  configure,
  fieldName,
  type Report,
  stubOf,
  withSettings,
} from "../../../src/entries/internal.js";
import { type CasesFile, columnsOf, type LoadedStub, readCases } from "../../cases/read.js";
import { withDollars, withStageDollars } from "../../runner/dollars.js";
import { modelNamed } from "../../runner/models.js";
import { Modules, type StubPlace } from "../../runner/modules.js";
import { serve } from "../../runner/serve.js";
import { type Calibrated, type CalibrateTask, calibrateStub } from "./calibrate.js";
import type { SharedFlags } from "./commands.js";

export interface Target extends StubPlace, CasesFile {
  /** The paths of its other files. */
  replies: string;
  tuning: string;
}

export interface Scorer extends StubPlace {
  /** Otherwise `name` is an export of `file`. */
  isStub: boolean;
}

export type Task =
  | { type: "eval"; repeats?: number; isTuned?: boolean }
  | { type: "tune"; budget: number; teacher?: string }
  | CalibrateTask;

export type ResultOf<T extends Task> = T extends CalibrateTask ? Calibrated : StubResult;

export interface StubResult {
  report: Report;
  tuning?: { winner: string; comparison: Comparison; calls: number; dollars?: number; isAssessed: boolean };
}

export type EvalWorker = {
  run(targets: Target[], task: Task, flags: SharedFlags, scorer: Scorer | false): Promise<ResultOf<Task>[]>;
};

void serve(
  ({ setup, secrets }): EvalWorker => ({
    async run(...args) {
      const results = await run(new Modules(setup), ...args);
      const cases = results.flatMap((result) => ("report" in result ? result.report.cases : []));
      // A provider's error may quote the key.
      for (const one of cases.flatMap(({ runs }) => runs)) one.error &&= secrets.redact(one.error);
      return results;
    },
  }),
);

async function run(
  modules: Modules,
  targets: Target[],
  task: Task,
  flags: SharedFlags,
  scorer: Scorer | false,
): Promise<ResultOf<Task>[]> {
  const { replay, concurrency, perMinute, contextKey } = flags;
  const load = (place: StubPlace): Promise<LoadedStub> => modules.load(place, console.error);
  const stubs: LoadedStub[] = [];
  for (const target of targets) stubs.push(await load(target));
  const scoring = scorer && (scorer.isStub ? (await load(scorer)).fn : await loadExport(modules, scorer));
  const score = (scoring || undefined) as EvaluateOptions["score"];
  const after: LoadedStub["fn"][] = [];
  for (const place of task.type === "calibrate" ? task.after : []) after.push((await load(place)).fn);
  // A mistake in any file shows before a call is paid for.
  const jobs = targets.map((target, at) => {
    const loaded = stubs[at] as LoadedStub;
    const fn = configure(loaded.fn, { model: modelNamed(flags.model) });
    const stub = task.type !== "tune" && task.isTuned ? tuned(fn, target.tuning) : fn;
    const ignore = fieldsFor(loaded, stubs, flags.ignore ?? []);
    const ordered = flags.ordered ?? (flags.orderedField && fieldsFor(loaded, stubs, flags.orderedField));
    // A case that tune shows as an example needs its whole answer.
    const cases = readCases(target, loaded, console.error, task.type === "tune" ? [] : ignore.map(fieldName));
    const cache = flags.cache || replay ? target.replies : undefined;
    return {
      target,
      stub,
      cases,
      options: { replay, concurrency, perMinute, contextKey, score, ignore, ordered, cache },
    };
  });

  const results: ResultOf<Task>[] = [];
  for (const { target, stub, cases, options } of jobs) {
    // Set-up is done, so allow model calls.
    await withSettings({ harness: {} }, async () => {
      if (task.type === "eval") {
        const [report, dollars] = await withDollars(() => evaluate(stub, cases, { ...options, repeats: task.repeats }));
        // A wrapper's report would have the name of the stub inside it.
        results.push({ report: { ...withStageDollars(report), stub: target.name, dollars } });
        return;
      }
      if (task.type === "calibrate") {
        results.push(await calibrateStub(stub, cases, { ...options, after }, task));
        return;
      }
      const [{ budget }, teacher] = [task, modelNamed(task.teacher)];
      const [{ report, winner, comparison, calls }, dollars] = await withDollars(() =>
        tune(stub, cases, { ...options, budget, teacher, out: target.tuning }),
      );
      results.push({ report, tuning: { winner, comparison, calls, dollars, isAssessed: !!assessorOf(stubOf(stub)) } });
    });
  }
  return results;
}

/** A flag's field is for the stubs that have it. One that none has is kept, for `evaluate` to refuse. */
function fieldsFor(stub: LoadedStub, all: LoadedStub[], fields: string[]): string[] {
  const has = (one: LoadedStub, field: string): boolean => columnsOf(one).output.hasField(fieldName(field));
  return fields.filter((field) => has(stub, field) || !all.some((one) => has(one, field)));
}

async function loadExport(modules: Modules, { file, name }: StubPlace): Promise<unknown> {
  const module = await modules.exportsOf(file);
  const exported = typeof module === "function" && name === "default" ? module : Reflect.get(module, name);
  if (typeof exported === "function") return exported;
  throw new Error(`${file} exports no function as "${name}". Name one, as in --score FILE#NAME.`);
}
