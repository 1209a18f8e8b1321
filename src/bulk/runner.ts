// Runs one input. Each call that its stub makes comes from the journal if that has it, and otherwise from the model.
import { chooseModel } from "../call/choose-model.js";
import { converse } from "../call/converse.js";
import { withPendingTurns } from "../call/examples.js";
import type { Job, RunResult } from "../call/job.js";
import { merge, type Settings } from "../call/options.js";
import { Pacer } from "../call/pacer.js";
import type { Pool } from "../call/pool.js";
import type { Stub } from "../call/stub.js";
import { AbortError } from "../core/errors.js";
import type { Model, Usage } from "../core/model.js";
import { addUsage, noUsage } from "../core/usage.js";
import { Batches, MAX_OPEN_CALLS } from "./batch/batches.js";
import { throughBatches } from "./batch/route.js";
import { CallRecord } from "./call-record.js";
import type { Journal } from "./journal.js";
import { digest, digestCall, Setups } from "./key.js";
import { reuse } from "./reuse.js";
import { Signals } from "./signals.js";
import { StopRule } from "./stop-rule.js";
import type { BulkInput, BulkOptions, BulkResult } from "./types.js";

export interface Finished {
  result: BulkResult<unknown>;
  /** What this run paid for it. */
  paid: Usage;
}

/** An input that is being run. Only a composed stub makes more than one call for it. */
interface OpenInput {
  id: string;
  records: CallRecord[];
  /** How often each call has been made. Equal calls, such as samples, each need an answer of their own. */
  counts?: Map<string, number>;
  hasAsked: boolean;
  /** The job's end cut a call short, so what a composed stub makes of the others is no result. */
  isCutShort: boolean;
}

export class Runner {
  readonly signals = new Signals();
  readonly batches: Batches | undefined;
  private readonly pacer: Pacer;
  private readonly pacing: Settings;
  private readonly stopRule: StopRule;
  private readonly setups: Setups;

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
    this.setups = new Setups(options.contextKey);
  }

  /** The most inputs that may be open now. */
  get capacity(): number {
    if (this.options.via) return MAX_OPEN_CALLS;
    return Math.min(this.pacer.capacity + (this.batches?.waiting ?? 0), MAX_OPEN_CALLS);
  }

  /** Gives nothing for an input that the job's end cut short, and throws what must end the job. */
  async run({ id, args }: BulkInput<readonly unknown[]>): Promise<Finished | undefined> {
    const input: OpenInput = { id, records: [], hasAsked: false, isCutShort: false };
    const controller = this.signals.take();
    // A composed stub's own code may call stubs too, and those are paced as well.
    const settings = merge({ signals: [controller.signal] }, this.stub.parts && this.pacing);
    const caller = { settings, converse: (job: Job, given: unknown[]) => this.call(input, job, given) };
    let [result, paid]: [BulkResult<unknown> | undefined, Usage] = [undefined, noUsage()];
    this.batches?.enter();
    try {
      const { value, usage, sources } = await this.stub.execute([...args], caller);
      paid = usage;
      if (input.hasAsked) this.stopRule.addSuccess();
      result = {
        id,
        ok: true,
        value,
        ...(sources.length > 0 && { sources }),
        usage: totalOf(input, paid),
        isReused: isReused(input),
      };
    } catch (error) {
      for (const record of input.records) addUsage(paid, record.paid);
      // The job's signal or the stub's own has aborted, and would end every other input's call too.
      if (error instanceof AbortError && (this.stub.parts || input.records[0]?.wasAborted)) throw error;
      if (!input.isCutShort && input.hasAsked) this.countFailure(input, error);
      result = { id, ok: false, error, usage: totalOf(input, paid), isReused: isReused(input) };
    } finally {
      this.signals.release(controller);
      this.batches?.leave();
    }
    return input.isCutShort ? undefined : { result, paid };
  }

  private countFailure({ records }: OpenInput, error: unknown): void {
    const failedBefore = records.some(({ earlier }) => earlier?.type === "failure");
    const verdict = this.stopRule.addFailure(error, failedBefore);
    if (verdict === "fatal") throw error;
    // A batch's failures have all happened by now, so stopping would spare nothing.
    if (verdict && !this.options.via) this.pool.stop(error);
  }

  private async call(input: OpenInput, given: Job, args: unknown[]): Promise<RunResult<unknown>> {
    const job = given.pendingTurns ? await withPendingTurns(given) : given;
    let model: Model;
    try {
      model = await chooseModel(job);
    } catch (error) {
      this.stopJob(input, error);
    }
    const record = new CallRecord(this.journal, input.id, this.keyOf(input, args, job, model), job, model);
    input.records.push(record);
    const reused = record.earlier && (await reuse(record.earlier, job, model, args));
    if (reused) {
      record.saveReuse();
      if ("error" in reused) throw reused.error;
      return {
        value: reused.value,
        usage: noUsage(),
        requests: [],
        messages: [],
        sources: reused.sources ?? [],
        provider: model.provider,
        model: model.name,
      };
    }
    input.hasAsked = true;
    try {
      const { onStep, onAnswer } = record;
      const [settings, inherited] = [
        merge(job.settings, this.route(record, job, model)),
        merge(job.inherited, this.pacing),
      ];
      const result = await converse({ onStep, onAnswer, ...job, settings, inherited });
      await record.saveResult(result.sources);
      return result;
    } catch (error) {
      const isAborted = error instanceof AbortError && job.settings.signals?.some(({ aborted }) => aborted);
      const isStopped = error instanceof AbortError && this.pool.stopped.aborted;
      if (isAborted || isStopped) record.saveAbort();
      else record.saveFailure(error);
      input.isCutShort ||= isStopped;
      throw error;
    }
  }

  private keyOf(input: OpenInput, args: unknown[], job: Job, model: Model): string {
    if (!this.journal && !this.batches) return "";
    let key = digestCall(input.id, args, job, model);
    if (this.stub.parts) {
      input.counts ??= new Map();
      const before = input.counts.get(key) ?? 0;
      input.counts.set(key, before + 1);
      if (before > 0) key = digest(`${key} ${before}`);
    }
    try {
      return this.journal ? this.setups.fullKey(key, job, model, this.journal) : key;
    } catch (error) {
      this.stopJob(input, error);
    }
  }

  private route(record: CallRecord, job: Job, model: Model): Settings {
    // A test's model or recording has no batch API.
    if (!this.batches || job.settings.harness) return this.pacing;
    return throughBatches(this.batches, record, model, this.options.via ? undefined : this.pacing);
  }

  private stopJob(input: OpenInput, error: unknown): never {
    input.isCutShort = true;
    this.pool.stop(error);
    throw error;
  }
}

const isReused = ({ records, hasAsked }: OpenInput): boolean => records.length > 0 && !hasAsked;

function totalOf({ records }: OpenInput, paid: Usage): Usage {
  const total = addUsage(noUsage(), paid);
  for (const { earlier } of records) if (earlier) addUsage(total, earlier.usage);
  return total;
}
