// One input's call: from the journal if that has it, and otherwise from the model, directly or in a batch.
import { chooseModel, describeModel } from "../call/choose-model.js";
import { describeContext } from "../call/context-key.js";
import { converse } from "../call/converse.js";
import { withPendingTurns } from "../call/examples.js";
import { guardReply } from "../call/guard-text.js";
import type { Job } from "../call/job.js";
import { jobFor } from "../call/job-for.js";
import { type Middleware, merge, type Settings } from "../call/options.js";
import type { Pool } from "../call/pool.js";
import type { Stub } from "../call/stub.js";
import type { WrittenAnswer } from "../call/written-answer.js";
import { AbortError, ProviderError, SetupError } from "../core/errors.js";
import type { Model, ModelReply, ModelRequest, Usage } from "../core/model.js";
import { noUsage } from "../core/usage.js";
import { Batches, MAX_OPEN_CALLS } from "./batch/batches.js";
import { CallRecord } from "./call-record.js";
import { isOwnFailure, storeError } from "./failures.js";
import type { Journal } from "./journal.js";
import { digestCall, digestSetup } from "./key.js";
import { Pacer } from "./pacer.js";
import { reuse } from "./reuse.js";
import { StopRule } from "./stop-rule.js";
import type { BulkInput, BulkOptions, BulkResult } from "./types.js";

export interface Finished {
  result: BulkResult<unknown>;
  /** What this run paid for it. */
  paid: Usage;
}

export class Runner {
  /** Aborts the calls in flight. */
  readonly controller = new AbortController();
  private readonly pacer: Pacer;
  private readonly pacing: Settings;
  readonly batches: Batches | undefined;
  private readonly stopRule: StopRule;
  /** Kept while the model and the context are the same objects, so that what tools write in a context changes no key. */
  private setup: { model: Model; context: unknown; digest: string; hasContext: boolean } | undefined;

  constructor(
    private readonly stub: Stub,
    private readonly options: BulkOptions,
    private readonly journal: Journal | undefined,
    private readonly pool: Pool,
  ) {
    this.pacer = new Pacer(pool, options);
    this.pacing = { middleware: [this.pacer.middleware] };
    const { concurrency } = this.pacer;
    this.batches = options.via || journal?.submitted.size ? new Batches(concurrency, journal, pool) : undefined;
    this.stopRule = new StopRule(concurrency, Boolean(journal?.hasResults));
  }

  /** The most calls that may be open now. */
  get capacity(): number {
    if (this.options.via) return MAX_OPEN_CALLS;
    return Math.min(this.pacer.capacity + (this.batches?.waiting ?? 0), MAX_OPEN_CALLS);
  }

  /** Throws what must end the job. */
  async run({ id, args }: BulkInput<readonly unknown[]>): Promise<Finished> {
    const invalidInput = (error: unknown): Finished => ({
      result: { id, ok: false, error, usage: noUsage(), isReused: false },
      paid: noUsage(),
    });
    let job: Job;
    let key = "";
    this.batches?.enter();
    try {
      try {
        job = jobFor(this.stub, [...args], { signals: [this.controller.signal] });
        if (job.pendingTurns) job = await withPendingTurns(job);
      } catch (error) {
        return invalidInput(error);
      }
      const model = await chooseModel(job);
      try {
        if (this.journal || this.batches) key = digestCall(id, args, job, model);
      } catch (error) {
        return invalidInput(error);
      }
      const record = new CallRecord(this.journal, id, this.withSetup(key, job, model));
      const result = record.earlier && (await reuse(id, record.earlier, job, model, args));
      if (!result) return await this.ask(record, job, model);
      record.saveReuse();
      return { result, paid: noUsage() };
    } finally {
      this.batches?.leave();
    }
  }

  private withSetup(shortKey: string, { settings: { context } }: Job, model: Model): string {
    const { journal } = this;
    if (!journal) return shortKey;
    if (this.setup?.model !== model || this.setup.context !== context) {
      const described = describeContext(context, this.options.contextKey);
      this.setup = { model, context, digest: digestSetup(model, described), hasContext: described !== undefined };
    }
    if (this.setup.hasContext && journal.hasShortKey(shortKey)) {
      throw new SetupError(
        `The journal ${journal.path} was written by an earlier release, which did not record a call's context. ` +
          "This call has one, and could be given another context's results. Use a new file.",
      );
    }
    return shortKey + this.setup.digest;
  }

  private async ask(record: CallRecord, job: Job, model: Model): Promise<Finished> {
    const { id, onStep } = record;
    const onAnswer: Job["onAnswer"] = (text, dialect) => {
      answer = { text, dialect };
    };
    let answer: WrittenAnswer | undefined;
    try {
      const settings = merge(job.settings, this.routeFor(record, job, model));
      const { value } = await converse({
        ...job,
        settings,
        inherited: merge(job.inherited, this.pacing),
        onStep,
        onAnswer,
      });
      this.stopRule.addSuccess();
      record.saveResult(answer as WrittenAnswer, job);
      return { result: { id, ok: true, value, usage: record.usage, isReused: false }, paid: record.paid };
    } catch (error) {
      const signals = [this.pool.stopped, ...(job.settings.signals ?? [])];
      if (error instanceof AbortError && signals.some(({ aborted }) => aborted)) {
        record.saveAbort();
        // This changes nothing if the job has stopped already.
        throw error;
      }
      record.saveFailure(error, job, isOwnFailure(storeError(error), Boolean(model.wire)));
      const verdict = this.stopRule.addFailure(error, record.earlier?.type === "failure");
      if (verdict === "fatal") throw error;
      // A batch's failures have all happened by now, so stopping would spare nothing.
      if (verdict && !this.options.via) this.pool.stop(error);
      return { result: { id, ok: false, error, usage: record.usage, isReused: false }, paid: record.paid };
    }
  }

  /** The settings that send a call's requests through a batch, or directly at the job's pace. */
  private routeFor(record: CallRecord, job: Job, model: Model): Settings {
    const { batches, pacer } = this;
    // A test's model or recording has no batch API.
    if (!batches || job.settings.harness) return this.pacing;
    // What an earlier run submitted is paid for. If it failed there, it is asked again like any earlier failure.
    const collect = async (request: ModelRequest): Promise<ModelReply | undefined> => {
      while (record.submittedId) {
        try {
          return await batches.ask(model, request, record.takeRequestId());
        } catch (error) {
          if (!(error instanceof ProviderError)) throw error;
        }
      }
      return undefined;
    };
    const generate: Model["generate"] = async (request) =>
      (await collect(request)) ?? batches.ask(model, request, record.takeRequestId());
    if (this.options.via) return { model: { ...describeModel(model), generate } };
    const collectFirst: Middleware = async (request, next) => {
      const reply = await collect(request);
      return reply ? guardReply(model, request, reply) : next();
    };
    return { middleware: [collectFirst, pacer.middleware] };
  }
}
