// What a journal holds of one call: read when the call starts, and added to as it goes.
import type { CallState, Job, OpenCall } from "../call/job.js";
import { FIRST_STATE } from "../call/steps.js";
import { type WrittenAnswer, writeAnswer } from "../call/written-answer.js";
import type { Source } from "../core/messages.js";
import type { Model } from "../core/model.js";
import { addUsage, noUsage } from "../core/usage.js";
import { isOwnFailure, storeError } from "./failures.js";
import type { Journal } from "./journal.js";
import type { CallEntry } from "./journal-format.js";
import { limitsOf } from "./key.js";

export class CallRecord {
  /** The last entry of earlier runs. */
  readonly earlier: CallEntry | undefined;
  /** What this run has paid. */
  paid = noUsage();
  wasAborted = false;
  private answer: WrittenAnswer | undefined;
  private readonly storedKey: string;
  private round: number;
  /** Where the next run would go on from. */
  private saved: { state: CallState; round: number } | undefined;

  constructor(
    private readonly journal: Journal | undefined,
    private readonly id: string,
    private readonly key: string,
    private readonly job: Job,
    private readonly model: Model,
  ) {
    this.storedKey = journal?.storedKey(key) ?? key;
    this.earlier = journal?.find(this.storedKey);
    this.round = this.earlier?.round ?? 0;
  }

  /** The id of the call's next request, if an earlier run submitted that in a batch. */
  get submittedId(): string | undefined {
    return [this.key, this.storedKey]
      .map((key) => `${key}-${this.round}`)
      .find((id) => this.journal?.submitted.has(id));
  }

  /** Names the call's next request in a batch, the same way in every run. */
  takeRequestId(): string {
    const id = this.submittedId ?? `${this.key}-${this.round}`;
    this.round++;
    return id;
  }

  /** Restores the call before its first request, and saves it before each other. */
  readonly onStep = (call: OpenCall): void => {
    const { saved, round } = this;
    this.paid = call.usage;
    if (!saved) call.state = this.journal?.stateOf(this.storedKey) ?? FIRST_STATE;
    // An invalid reply is not worth going on from, unless a batch may already hold the request that follows it.
    if (!saved || round > saved.round || call.state.steps > saved.state.steps)
      this.saved = { state: call.state, round };
    if (saved) this.saveStep();
  };

  readonly onAnswer: Job["onAnswer"] = (text, dialect, value) => {
    if (this.journal) this.answer = writeAnswer(this.job.output, { text, dialect }, value);
  };

  saveResult(found: Source[]): Promise<void> | undefined {
    const sources = found.length > 0 ? found : undefined;
    const prose = this.job.settings.prose === "ignore" ? "ignore" : undefined;
    const { answer } = this;
    const measured = this.job.measurement?.result;
    return (
      answer && this.journal?.addWithOthers({ type: "result", ...this.fields(), answer, prose, sources, measured })
    );
  }

  saveFailure(thrown: unknown): void {
    // The next run goes on from the last step, with all of its retries.
    if (this.saved && this.saved.state.added.length > 0)
      this.journal?.add({ type: "step", ...this.fields(), state: { ...this.saved.state, attempts: [] } });
    const error = storeError(thrown);
    const limits = isOwnFailure(error, Boolean(this.model.wire)) ? limitsOf(this.job) : undefined;
    this.journal?.add({ type: "failure", ...this.fields(), limits, error });
  }

  /** A batch's reply is read, and counted, again by the next run. */
  saveAbort(): void {
    this.wasAborted = true;
    if (this.saved?.round === this.round && this.paid.inputTokens + this.paid.outputTokens > 0) this.saveStep();
  }

  /** Ties a reused entry that has a short key to today's model settings, so that a change of those is noticed. */
  saveReuse(): void {
    if (this.earlier && this.storedKey !== this.key) this.journal?.add({ ...this.earlier, key: this.key });
  }

  private saveStep(): void {
    if (this.saved) this.journal?.add({ type: "step", ...this.fields(), ...this.saved });
  }

  private fields(): Pick<CallEntry, "id" | "key" | "round" | "usage"> {
    const usage = this.earlier ? addUsage({ ...this.paid }, this.earlier.usage) : this.paid;
    return { id: this.id, key: this.key, round: this.round, usage };
  }
}
