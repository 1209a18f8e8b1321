// Calls a stub on cases, at the provider's pace, and tells its own failures from the provider's.
import { affectsAllInputs, isFinalKind } from "../call/fatal-errors.js";
import type { RunResult } from "../call/job.js";
import { type Harness, type Settings, toSettings } from "../call/options.js";
import { checkPace, type Pace, Pacer } from "../call/pacer.js";
import { Pool } from "../call/pool.js";
import type { BulkProgress, Progress } from "../call/progress.js";
import { currentDefaults, currentScope, workFor } from "../call/scope.js";
import type { Stub } from "../call/stub.js";
import { describe } from "../codec/decode/walker.js";
import {
  ContextLengthError,
  type DeclaimError,
  messageOf,
  ParseError,
  ProviderError,
  SetupError,
} from "../core/errors.js";
import type { Json } from "../core/json.js";
import type { Usage } from "../core/model.js";
import { addUsage, noUsage } from "../core/usage.js";
import { hasTooManyOutages } from "./answers.js";
import { answerJson, type ScorableCase } from "./cases.js";
import { HoldOut } from "./hold-out.js";
import type { ScoringOptions } from "./rules.js";

export interface RunOptions<Args extends unknown[] = unknown[], T = unknown> extends Pace, ScoringOptions<Args, T> {
  /** Called as each call ends. With none, a terminal shows a bar. */
  onProgress?(progress: BulkProgress): unknown;
  signal?: AbortSignal;
}

/** Gives the harness for one call, which calls `onAsk` for each request that it has no stored reply to. */
export type Cache = (onAsk: () => void) => Harness;

/** The stub, and what to keep of each of its calls. */
export interface Subject<Notes> {
  stub: Stub;
  cache?: Cache;
  /** With no `answer`, there is nothing to score. */
  read(result: RunResult<unknown>): { answer?: { value: unknown }; notes?: Notes };
  readFailure(error: unknown): Notes | undefined;
}

/** An answer, with the score of the `score` function if there is one, or an error. An outage has the score `null`. */
export interface Attempt<Notes = unknown> {
  score?: number | null;
  actual?: Json;
  error?: string;
  notes?: Notes;
}

/** With this many outages and no answer, the provider is taken to be down. */
const MOST_EARLY_OUTAGES = 10;

/** Keeps a test's own harness in effect. */
function noCache(): Cache {
  const outer = currentScope()?.harness ?? currentDefaults()?.harness;
  return (onAsk) => ({
    model: outer?.model?.bind(outer),
    middleware(request, next, call) {
      onAsk();
      return outer?.middleware?.(request, next, call) ?? next();
    },
  });
}

export class CaseRunner<Notes> {
  readonly usage = noUsage();
  private readonly cache: Cache;
  private readonly pool: Pool = new Pool(() => this.pacer.capacity);
  private readonly pacer: Pacer;
  private readonly holdOut: HoldOut;
  private readonly outages: unknown[] = [];
  private readonly rejected: Attempt[] = [];
  private hasScore = false;

  constructor(
    private readonly subject: Subject<Notes>,
    private readonly options: RunOptions,
    private readonly progress: Progress,
  ) {
    checkPace(options);
    this.cache = subject.cache ?? noCache();
    this.pacer = new Pacer(this.pool, options);
    this.holdOut = new HoldOut(subject.stub);
  }

  /** Gives each case's attempts. */
  async run(cases: readonly ScorableCase[], repeats = 1): Promise<Attempt<Notes>[][]> {
    const attempts = new Array<Attempt<Notes>[]>(cases.length);
    await this.pool.run(cases.entries(), async ([index, one]) => {
      const runs: Attempt<Notes>[] = [];
      // In turn, as the cache keeps the replies to one request in order.
      while (runs.length < repeats) runs.push(await this.runCase(one));
      attempts[index] = runs;
    });
    if (!this.hasScore) throw this.outages[0];
    // So many are likelier the fault of the account or the request than of their cases.
    if (hasTooManyOutages(this.rejected.length, cases.length * repeats))
      for (const attempt of this.rejected) attempt.score = null;
    return attempts;
  }

  private async runCase(one: ScorableCase): Promise<Attempt<Notes>> {
    const usage = noUsage();
    let isReused = true;
    const harness = this.harness(() => {
      isReused = false;
    });
    const settings = { ...toSettings({ signal: this.options.signal }), harness };
    const attempt = await workFor(settings, () => this.runOnce(one, settings, usage));
    addUsage(this.usage, usage);
    this.hasScore ||= attempt.score !== null;
    if (!this.hasScore && this.outages.length >= MOST_EARLY_OUTAGES) throw this.outages[0];
    await this.progress.add({ ok: attempt.error === undefined, usage, isReused });
    return attempt;
  }

  /** The cache, and behind it the pacer, so that only the requests that reach the model wait for their turn. */
  private harness(onAsk: () => void): Harness {
    const { model, middleware } = this.cache(onAsk);
    return {
      model,
      middleware: (request, next, call) => {
        const paced: typeof next = (changed = request, handlers) =>
          this.pacer.middleware(changed, (sent) => next(sent, handlers));
        return middleware?.(request, paced, call) ?? paced();
      },
    };
  }

  private async runOnce(one: ScorableCase, settings: Settings, usage: Usage): Promise<Attempt<Notes>> {
    let result: RunResult<unknown>;
    try {
      result = await this.holdOut.stubFor(one).execute([...one.args], { settings });
      addUsage(usage, result.usage);
    } catch (error) {
      addUsage(usage, (error as DeclaimError)?.usage ?? noUsage());
      const notes = this.subject.readFailure(error);
      if (error instanceof ParseError || isFinalKind(error)) return { score: 0, error: messageOf(error), notes };
      return this.providerFailure(error, notes);
    }
    const { answer, notes } = this.subject.read(result);
    if (!answer) return { notes };
    const actual = answerJson(one.output, answer.value);
    try {
      return { score: await this.ownScore(answer.value, one), actual, notes };
    } catch (error) {
      return this.providerFailure(error, this.subject.readFailure(error));
    }
  }

  /**
   * Only a failure that passes with time is an outage. A rejected request scores 0, or a stub would gain by failing
   * on its hardest cases. Throws any other error, and one that would fail every case.
   */
  private providerFailure(error: unknown, notes: Notes | undefined): Attempt<Notes> {
    if (!(error instanceof ProviderError) || affectsAllInputs(error, this.hasScore)) throw error;
    const attempt: Attempt<Notes> = { score: 0, error: error.message, notes };
    if (error instanceof ContextLengthError) return attempt;
    if (error.retryable || (error.status ?? 0) >= 500) {
      this.outages.push(error);
      attempt.score = null;
    } else this.rejected.push(attempt);
    return attempt;
  }

  private async ownScore(value: unknown, { id, expected, args }: ScorableCase): Promise<number | undefined> {
    if (!this.options.score) return undefined;
    const score = await this.options.score(value, expected, ...args);
    if (typeof score === "boolean" || (typeof score === "number" && score >= 0 && score <= 1)) return Number(score);
    throw new SetupError(
      `score gave ${describe(score)} for the case ${id}. It must give a number from 0 to 1, or a boolean.`,
    );
  }
}
