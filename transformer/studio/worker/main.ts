// The studio's worker, which runs the page's trials.
import { inspect } from "node:util";
import { DeclaimError, ParseError, SerializeError } from "../../../src/entries/internal.js";
import { Modules } from "../../runner/modules.js";
import type { Secrets } from "../../runner/secrets.js";
import { serve, type WorkerContext } from "../../runner/serve.js";
import type { Failure, TrialEvent } from "../protocol.js";
import { Approvals } from "./approvals.js";
import type { Attempt, Emit, ResolvedTrial } from "./attempt.js";
import { decode } from "./decode.js";
import { evaluateStub } from "./evaluate.js";
import { watchFetch } from "./http.js";
import { learn } from "./learn.js";
import { type LoadedFile, watchLoads } from "./loaded-files.js";
import { preview } from "./preview.js";
import { review } from "./review.js";
import { run } from "./run.js";
import { saveCase } from "./save-case.js";

export type StudioWorker = {
  attempt(id: number, trial: ResolvedTrial): Promise<{ hasLoaded: boolean }>;
  decide(id: number, call: string, isApproved: boolean): void;
  stop(id: number): void;
};

export type StudioListeners = {
  event(id: number, event: TrialEvent): void;
  loaded(file: LoadedFile): void;
  crashed(failure: Failure): void;
};

const ACTIONS = { preview, run, decode, eval: evaluateStub, saveCase, review, learn };

void serve(({ setup, secrets, report }: WorkerContext<StudioListeners>): StudioWorker => {
  const modules = new Modules(setup);
  const running = new Map<number, { controller: AbortController; approvals: Approvals }>();
  const loadSetup: Attempt["loadSetup"] = () => (setup ? modules.exportsOf(setup) : undefined);
  watchFetch(secrets);
  watchLoads((file) => report("loaded", file));
  process.on("uncaughtException", (error) => {
    const hidden = new Set<string>();
    const { name, ...rest } = secrets.redact(failureOf(error), false, hidden);
    for (const id of hidden.size > 0 ? running.keys() : []) report("event", id, { type: "hidden", names: [...hidden] });
    console.error(`Uncaught in the stub's process: ${rest.stack ?? rest.message}`);
    report("crashed", { name: `Uncaught ${name}`, ...rest });
  });

  return {
    async attempt(id, resolved) {
      const emit = redacting(secrets, (event) => report("event", id, event));
      const controller = new AbortController();
      const { signal } = controller;
      const approvals = new Approvals(emit, signal);
      running.set(id, { controller, approvals });
      let hasLoaded = false;
      try {
        const stub = await modules.load(resolved, (text) => emit({ type: "note", text }));
        hasLoaded = true;
        const attempt = { ...resolved, stub, emit, signal, approvals, secrets, loadSetup } as Required<Attempt>;
        await ACTIONS[resolved.trial.action as keyof typeof ACTIONS](attempt);
      } catch (error) {
        emit({ type: "failure", ...failureOf(error) });
      }
      running.delete(id);
      return { hasLoaded };
    },
    decide: (id, call, isApproved) => running.get(id)?.approvals.decide(call, isApproved),
    stop: (id) => running.get(id)?.controller.abort(),
  };
});

/** Every event for the page passes through this. */
function redacting(secrets: Secrets, send: Emit): Emit {
  const hidden = new Set<string>();
  return (given) => {
    if (given.type === "recording") {
      const names = secrets.namesIn(given.text).join(" and ");
      return send(
        names ? { type: "note", text: `This run holds ${names}, so it cannot be saved as a recording.` } : given,
      );
    }
    const before = hidden.size;
    const event = secrets.redact(given, given.type === "text" || given.type === "partial", hidden);
    if (hidden.size > before) send({ type: "hidden", names: [...hidden] });
    send(event);
  };
}

function failureOf(error: unknown): Failure {
  if (!(error instanceof Error))
    return { name: "Thrown:", message: typeof error === "string" ? error : inspect(error) };
  const [name, message] = [String(error.name), String(error.message)];
  if (error instanceof ParseError || error instanceof SerializeError)
    return { name, message: message.split("\n")[0] as string, issues: error.issues };
  return { name, message, stack: error instanceof DeclaimError ? undefined : String(error.stack ?? "") };
}
