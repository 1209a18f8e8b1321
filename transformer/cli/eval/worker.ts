// The worker of `declaim eval` and `declaim tune`, which loads a project's stubs and calls them.
import { type EvaluateOptions, evaluate, tune, tuned } from "../../../src/entries/evals.js";
import { type Comparison, configure, fieldName, type Report, withSettings } from "../../../src/entries/internal.js";
import { type CasesFile, columnsOf, type LoadedStub, readCases } from "../../cases/read.js";
import { withDollars } from "../../runner/dollars.js";
import { modelNamed } from "../../runner/models.js";
import { Modules, type StubPlace } from "../../runner/modules.js";
import { serve } from "../../runner/serve.js";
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
  { type: "eval"; repeats?: number; isTuned?: boolean } | { type: "tune"; budget: number; teacher?: string };

export interface StubResult {
  report: Report;
  tuning?: { winner: string; comparison: Comparison; calls: number; dollars?: number };
}

export type EvalWorker = {
  run(targets: Target[], task: Task, flags: SharedFlags, scorer: Scorer | false): Promise<StubResult[]>;
};

void serve(
  ({ setup, secrets }): EvalWorker => ({
    async run(...args) {
      const results = await run(new Modules(setup), ...args);
      // A provider's error may quote the key.
      for (const one of results.flatMap(({ report }) => report.cases).flatMap(({ runs }) => runs))
        one.error &&= secrets.redact(one.error);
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
): Promise<StubResult[]> {
  const { replay, concurrency, contextKey } = flags;
  const load = (place: StubPlace): Promise<LoadedStub> => modules.load(place, console.error);
  const stubs: LoadedStub[] = [];
  for (const target of targets) stubs.push(await load(target));
  const scoring = scorer && (scorer.isStub ? (await load(scorer)).fn : await loadExport(modules, scorer));
  const score = (scoring || undefined) as EvaluateOptions["score"];
  // A mistake in any file shows before a call is paid for.
  const jobs = targets.map((target, at) => {
    const loaded = stubs[at] as LoadedStub;
    const fn = configure(loaded.fn, { model: modelNamed(flags.model) });
    const stub = task.type === "eval" && task.isTuned ? tuned(fn, target.tuning) : fn;
    const ignore = fieldsFor(loaded, stubs, flags.ignore ?? []);
    const ordered = flags.ordered ?? (flags.orderedField && fieldsFor(loaded, stubs, flags.orderedField));
    // A case that tune shows as an example needs its whole answer.
    const cases = readCases(target, loaded, console.error, task.type === "eval" ? ignore.map(fieldName) : []);
    const cache = flags.cache || replay ? target.replies : undefined;
    return { target, stub, cases, options: { replay, concurrency, contextKey, score, ignore, ordered, cache } };
  });

  const results: StubResult[] = [];
  for (const { target, stub, cases, options } of jobs) {
    // Set-up is done, so allow model calls.
    await withSettings({ harness: {} }, async () => {
      if (task.type === "eval") {
        const [report, dollars] = await withDollars(() => evaluate(stub, cases, { ...options, repeats: task.repeats }));
        // A wrapper's report would have the name of the stub inside it.
        results.push({ report: { ...report, stub: target.name, dollars } });
        return;
      }
      const [{ budget }, teacher] = [task, modelNamed(task.teacher)];
      const [{ report, winner, comparison, calls }, dollars] = await withDollars(() =>
        tune(stub, cases, { ...options, budget, teacher, out: target.tuning }),
      );
      results.push({ report, tuning: { winner, comparison, calls, dollars } });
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
