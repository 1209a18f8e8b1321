import { affectsAllInputs, isFinalKind } from "../bulk/failures.js";
import { checkPace, type Pace, Pacer } from "../bulk/pacer.js";
import { Progress } from "../bulk/progress.js";
import type { BulkProgress } from "../bulk/types.js";
import type { OutputOf } from "../call/case.js";
import { checkWholeNumber, type Harness, toSettings } from "../call/options.js";
import { Pool } from "../call/pool.js";
import { withSettings } from "../call/scope.js";
import { type Stub, stubOf } from "../call/stub.js";
import { describe } from "../codec/decode/walker.js";
import {
  ContextLengthError,
  type DeclaimError,
  messageOf,
  ParseError,
  ProviderError,
  SetupError,
} from "../core/errors.js";
import type { Usage } from "../core/model.js";
import type { AnyFunction } from "../core/types.js";
import { addUsage, noUsage } from "../core/usage.js";
import { type AnsweredCase, type Attempt, buildReport } from "./build-report.js";
import { type CacheOptions, openCache } from "./cache.js";
import { answerJson, type CheckedCase, checkCases, type SourcedCase } from "./cases.js";
import { HoldOut } from "./hold-out.js";
import { hasTooManyOutages, type Report } from "./report.js";
import { type ScoringOptions, scoringFor } from "./scoring.js";

export interface EvaluateOptions<Args extends unknown[] = unknown[], T = unknown>
  extends CacheOptions,
    Pace,
    ScoringOptions<Args, T> {
  /** How often each case is run. Default: 1. */
  repeats?: number;
  /** Called as each call ends. With none, a terminal shows a bar. */
  onProgress?(progress: BulkProgress): unknown;
  signal?: AbortSignal;
}

/** Runs a stub on each case, and scores its answers. */
export async function evaluate<Args extends unknown[], R>(
  stub: (...args: Args) => R,
  cases: readonly SourcedCase<Readonly<NoInfer<Args>>, OutputOf<NoInfer<R>>>[],
  options: EvaluateOptions<NoInfer<Args>, OutputOf<NoInfer<R>>> = {},
): Promise<Report> {
  const found = stubOf(stub as unknown as AnyFunction);
  const { repeats = 1, onProgress } = options;
  checkWholeNumber("repeats", repeats, 1);
  const checked = new HoldOut(found).untaught(checkCases(found.definition, cases));
  if (checked.length === 0) throw new SetupError("The stub's instructions were written from all of these cases.");
  const progress = new Progress({ length: checked.length * repeats }, onProgress);
  try {
    const report = await new Evaluation(found, options as EvaluateOptions, progress).run(checked);
    return checked.length < cases.length ? { ...report, taught: cases.length - checked.length } : report;
  } finally {
    progress.close();
  }
}

/** With this many outages and no answer, the provider is taken to be down. */
const MOST_EARLY_OUTAGES = 10;

export class Evaluation {
  private readonly cache: ReturnType<typeof openCache>;
  private readonly pool: Pool = new Pool(() => this.pacer.capacity);
  private readonly pacer: Pacer;
  private readonly holdOut: HoldOut;
  private readonly usage = noUsage();
  private readonly outages: unknown[] = [];
  private readonly rejected: Attempt[] = [];
  private hasScore = false;

  constructor(
    private readonly stub: Stub,
    private readonly options: EvaluateOptions,
    private readonly progress: Progress,
  ) {
    checkPace(options);
    this.cache = openCache(options);
    this.pacer = new Pacer(this.pool, options);
    this.holdOut = new HoldOut(stub);
  }

  async run(cases: readonly CheckedCase[]): Promise<Report> {
    const startedAt = performance.now();
    const scoring = scoringFor(this.stub.definition, cases, this.options);
    const answered = new Array<AnsweredCase>(cases.length);
    await withSettings(toSettings({ signal: this.options.signal }), () =>
      this.pool.run(cases.entries(), async ([index, one]) => {
        answered[index] = await this.runCase(one);
      }),
    );
    if (!this.hasScore) throw this.outages[0];
    // So many are likelier the fault of the account or the request than of their cases.
    if (hasTooManyOutages(this.rejected.length, cases.length * (this.options.repeats ?? 1)))
      for (const attempt of this.rejected) attempt.score = null;
    return buildReport(this.stub.definition.name, answered, scoring, this.usage, performance.now() - startedAt);
  }

  private async runCase(one: CheckedCase): Promise<AnsweredCase> {
    const runs: Attempt[] = [];
    // In turn, as the cache keeps the replies to one request in order.
    while (runs.length < (this.options.repeats ?? 1)) {
      const usage = noUsage();
      let isReused = true;
      const harness = this.harness(() => {
        isReused = false;
      });
      const attempt = await withSettings({ harness }, () => this.runOnce(one, usage));
      addUsage(this.usage, usage);
      this.hasScore ||= attempt.score !== null;
      if (!this.hasScore && this.outages.length >= MOST_EARLY_OUTAGES) throw this.outages[0];
      runs.push(attempt);
      await this.progress.add({ ok: attempt.error === undefined, usage, isReused });
    }
    return { ...one.summary, type: one.output, runs };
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

  private async runOnce(one: CheckedCase, usage: Usage): Promise<Attempt> {
    let value: unknown;
    try {
      const result = await this.holdOut.stubFor(one).execute([...one.args]);
      addUsage(usage, result.usage);
      value = result.value;
    } catch (error) {
      addUsage(usage, (error as DeclaimError)?.usage ?? noUsage());
      if (error instanceof ParseError || isFinalKind(error)) return { score: 0, error: messageOf(error) };
      return this.providerFailure(error);
    }
    const actual = answerJson(one.output, value);
    try {
      return { score: await this.ownScore(value, one), actual };
    } catch (error) {
      return this.providerFailure(error);
    }
  }

  /**
   * Only a failure that passes with time is an outage. A rejected request scores 0, or a stub would gain by failing
   * on its hardest cases. Throws any other error, and one that would fail every case.
   */
  private providerFailure(error: unknown): Attempt {
    if (!(error instanceof ProviderError) || affectsAllInputs(error, this.hasScore)) throw error;
    const attempt: Attempt = { score: 0, error: error.message };
    if (error instanceof ContextLengthError) return attempt;
    if (error.retryable || (error.status ?? 0) >= 500) {
      this.outages.push(error);
      attempt.score = null;
    } else this.rejected.push(attempt);
    return attempt;
  }

  private async ownScore(value: unknown, { id, expected, args }: CheckedCase): Promise<number | undefined> {
    if (!this.options.score) return undefined;
    const score = await this.options.score(value, expected, ...args);
    if (typeof score === "boolean" || (typeof score === "number" && score >= 0 && score <= 1)) return Number(score);
    throw new SetupError(
      `score gave ${describe(score)} for the case ${id}. It must give a number from 0 to 1, or a boolean.`,
    );
  }
}
