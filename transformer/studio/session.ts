// The open projects behind the server: follows their edits, and hands trials to a process that runs its code.
import { join } from "node:path";
import { messageOf, SetupError } from "../../src/entries/internal.js";
import { casesFilesIn, EVALS_FOLDER } from "../cases/find.js";
import { shownPath } from "../project/describe.js";
import type { OpenProject } from "../project/open-project.js";
import { watch } from "../project/watch.js";
import { checkSameDeclaim, variablesWith } from "../runner/runner.js";
import { casesFileOf, type FoundStub, findStub, nameClash, stubsOf } from "../runner/stubs.js";
import { stampOf } from "../support/stamp.js";
import { readCatalog, stubId } from "./catalog.js";
import { addRun, EvalRuns } from "./eval-runs.js";
import { outputsIn, saveRecording } from "./project-files.js";
import type { Catalog, Decision, Evals, Trial, TrialEvent } from "./protocol.js";
import { Renames } from "./renames.js";
import type { Backend } from "./server.js";
import { TrialRunner } from "./trial-runner.js";
import type { ResolvedTrial } from "./worker/attempt.js";

export interface SessionPaths {
  /** The folder of `tsconfig.json`. */
  root: string;
  setup: string | undefined;
  env: string | undefined;
}

export class Session implements Backend {
  private catalog: Catalog;
  private revision = 0;
  /** Of the files that a run depends on, whether or not the compiler reads them. */
  private stamps = new Map<string, string>();
  private runners: TrialRunner[] = [];
  private readonly evalRuns = new EvalRuns();
  private readonly renames = new Renames();

  constructor(
    private readonly projects: readonly OpenProject[],
    private readonly paths: SessionPaths,
  ) {
    this.catalog = this.read();
  }

  follow(send: (catalog: Catalog) => void, signal: AbortSignal): Promise<void> {
    let sent: Catalog | undefined;
    let sentFiles = "";
    const check = (): boolean => {
      this.refresh();
      // The same catalog again makes the page ask for its cases, and leaves its runs current.
      const files = [...casesFilesIn(join(this.paths.root, EVALS_FOLDER)).values()].join();
      if (this.catalog === sent && files === sentFiles) return false;
      [sent, sentFiles] = [this.catalog, files];
      send(sent);
      return true;
    };
    return watch(check, { signal });
  }

  async attempt(trial: Trial, send: (event: TrialEvent) => void, signal: AbortSignal): Promise<void> {
    this.refresh();
    const { revision } = this;
    const runs = this.evalRuns.of(trial.stub);
    const keep = (event: TrialEvent): void => {
      if (event.type === "report") addRun(runs, { ...event, revision });
      send(event);
    };
    try {
      const asked = this.find(trial.stub);
      // The declared stub is what `declaim learn` takes, so a review's cases are its own.
      const { wraps } = asked.place;
      const found = wraps && ["review", "learn"].includes(trial.action) ? this.find(stubId(wraps)) : asked;
      if (trial.action !== "saveRecording")
        return await this.runnerFor(found.project).attempt(this.resolve(trial, found), keep, signal);
      send({ type: "saved", file: shownPath(saveRecording(this.paths.root, found.place.name, trial.recording)) });
    } catch (error) {
      send({ type: "failure", name: "SetupError", message: messageOf(error) });
    }
  }

  decide(decision: Decision): void {
    for (const runner of this.runners) runner.decide(decision);
  }

  evalsOf(stub: string): Evals {
    const runs = this.evalRuns.of(stub);
    try {
      return { ...this.casesOf(this.find(stub)), runs };
    } catch (error) {
      return { hasCases: false, problem: messageOf(error), runs };
    }
  }

  outputs(): string[] {
    return outputsIn(this.paths.root);
  }

  close(): void {
    for (const { runner } of this.runners) runner.end("The studio was stopped.");
    for (const project of this.projects) project.close();
  }

  private find(id: string): FoundStub {
    if (this.catalog.failure) throw new SetupError(this.catalog.failure);
    const found = this.projects.flatMap(stubsOf).find(({ place }) => stubId(place) === id);
    if (found) return found;
    throw new SetupError(`${id} is not in the project, or has build errors.`);
  }

  /** The file that `declaim eval` reads for a stub, or would. Throws where that command would refuse. */
  private casesOf(found: FoundStub): { file: string; hasCases: boolean } {
    const { name, file } = found.place;
    if (found.plan.calls) throw new SetupError(`${name} returns tool calls, and only a value or text can be scored.`);
    const owner = findStub(this.projects, name);
    if (owner.place.file !== file) throw nameClash(owner, found);
    return casesFileOf(this.paths.root, name);
  }

  private resolve(trial: Trial, found: FoundStub): ResolvedTrial {
    const { name } = found.place;
    const resolved = { trial, ...found.place };
    if (!["eval", "saveCase", "review", "learn"].includes(trial.action)) return resolved;
    const { root } = this.paths;
    const { file, hasCases } = this.casesOf(found);
    if (trial.action === "eval" && !hasCases) throw new SetupError(`${name} has no cases. Put them in ${file}.`);
    if (trial.action === "learn" && !hasCases)
      throw new SetupError(`There are no cases in ${file} to measure the error on. Review a random sample first.`);
    return { ...resolved, source: { root, cases: file, slots: found.plan.input().slots } };
  }

  private runnerFor(project: OpenProject): TrialRunner {
    checkSameDeclaim(project);
    this.runners = this.runners.filter(({ runner }) => !runner.hasEnded);
    const known = this.runners.find((runner) => runner.project === project && !runner.isRetired);
    if (known) return known;
    const runner = new TrialRunner(project, this.paths, ({ path, stamp }) => this.stamps.set(path, stamp));
    this.runners.push(runner);
    return runner;
  }

  private refresh(): void {
    try {
      const isEdited = [...this.stamps].some(([path, stamp]) => stampOf(path) !== stamp);
      const isChanged = this.projects.map((project) => project.update(isEdited)).includes(true);
      if (!isChanged && !this.catalog.failure) return;
      for (const runner of this.runners) runner.retire();
      this.catalog = this.read();
    } catch (error) {
      const failure = messageOf(error);
      if (failure !== this.catalog.failure) this.catalog = { ...this.catalog, failure, revision: ++this.revision };
    }
  }

  private read(): Catalog {
    const { setup, env } = this.paths;
    // The next process says which other files it loads.
    this.stamps = new Map([setup, env].flatMap((path) => (path ? [[path, stampOf(path)]] : [])));
    const defaultModel = variablesWith(env).DECLAIM_MODEL?.trim() || undefined;
    const catalog = readCatalog(this.projects);
    for (const [old, id] of this.renames.find(catalog.stubs)) this.evalRuns.rename(old, id);
    for (const stub of catalog.stubs) if (!stub.details) stub.lastDetails = this.renames.known.get(stub.id)?.details;
    return { ...catalog, defaultModel, revision: ++this.revision };
  }
}
