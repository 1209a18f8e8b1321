import { messageOf } from "../../src/entries/internal.js";
import type { OpenProject } from "../project/open-project.js";
import { buildWithStubs } from "../runner/build.js";
import { Runner, type RunnerOptions } from "../runner/runner.js";
import type { Decision, Failure, TrialEvent } from "./protocol.js";
import type { ResolvedTrial } from "./worker/attempt.js";
import type { StudioListeners, StudioWorker } from "./worker/main.js";

/** How long a stopped run may take to end by itself, when ending the process would end other runs too. */
const GRACE_MS = 1000;

interface OpenTrial {
  /** The page's name for it. */
  name: string;
  /** A run, an eval or learning, which has a Stop button in place of a time limit. */
  isRun: boolean;
  send(event: TrialEvent): void;
}

/** Runs trials in one process, which has the project as it was at the start. It keeps modules, and a local model, loaded. */
export class TrialRunner {
  /** It takes no more trials, and ends with its last run. */
  isRetired = false;
  readonly runner: Runner<StudioWorker>;
  private readonly open = new Map<number, OpenTrial>();
  private count = 0;
  private crash: Failure | undefined;

  constructor(
    readonly project: OpenProject,
    { env, setup }: Pick<RunnerOptions, "env" | "setup">,
    loaded: StudioListeners["loaded"],
  ) {
    const listeners: StudioListeners = {
      loaded,
      event: (id, event) => this.open.get(id)?.send(event),
      crashed: (failure) => {
        this.crash = failure;
        this.runner.end();
      },
    };
    this.runner = new Runner(require.resolve("./worker/main.js"), {
      build: buildWithStubs(project),
      env,
      setup,
      listeners,
    });
  }

  async attempt(resolved: ResolvedTrial, send: OpenTrial["send"], signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const { runner } = this;
    const id = ++this.count;
    const isRun = ["run", "eval", "learn"].includes(resolved.trial.action);
    let timer: NodeJS.Timeout | undefined;
    const stop = (): void => {
      runner.call("stop", id).catch(() => {});
      // A tool may ignore its signal.
      this.isRetired = true;
      const reason = "A run was stopped by ending the stub's process.";
      timer = setTimeout(() => runner.end(reason), this.countRuns() > 1 ? GRACE_MS : 0);
    };
    if (isRun) signal.addEventListener("abort", stop);
    this.open.set(id, { name: resolved.trial.id, isRun, send });
    try {
      const call = runner.call("attempt", id, resolved);
      const { hasLoaded } = await (isRun ? call : runner.withTimeLimit(call));
      // Node would remember that a module failed to load.
      if (!hasLoaded) this.isRetired = true;
    } catch (error) {
      send({ type: "failure", ...(this.crash ?? { name: "Ended:", message: messageOf(error) }) });
    }
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
    this.open.delete(id);
    if (this.isRetired && this.open.size === 0) runner.end();
  }

  decide({ id: name, call, isApproved }: Decision): void {
    for (const [id, open] of this.open)
      if (open.name === name) this.runner.call("decide", id, call, isApproved).catch(() => {});
  }

  retire(): void {
    this.isRetired = true;
    if (this.countRuns() === 0) this.runner.end("The project changed.");
  }

  private countRuns(): number {
    return [...this.open.values()].filter(({ isRun }) => isRun).length;
  }
}
