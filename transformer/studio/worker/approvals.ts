// A call that stops for approval waits for the page, and goes on as a `Chat` would.
import { isDeepStrictEqual } from "node:util";
import {
  ApprovalError,
  Chat,
  type Job,
  type Message,
  noUsage,
  type OpenCall,
  pauses,
} from "../../../src/entries/internal.js";
import type { Emit } from "./attempt.js";

/** One run's requests for approval. */
export class Approvals {
  private readonly waiting = new Map<string, (isApproved: boolean) => void>();
  /** The page shows one request at a time, and the parts of a composed stub may ask at once. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly emit: Emit,
    private readonly signal: AbortSignal,
  ) {}

  /** A second decision on one call is ignored. */
  decide(call: string, isApproved: boolean): void {
    if (!this.waiting.has(call)) return;
    this.emit({ type: "decided", call, isApproved });
    this.waiting.get(call)?.(isApproved);
    this.waiting.delete(call);
  }

  /** Runs a job with `attempt`, and again after each pause for approval. */
  async finish<T>(job: Job, attempt: (job: Job) => Promise<T>): Promise<T> {
    let call: OpenCall | undefined;
    const onStep = (open: OpenCall): void => {
      call = open;
      job.onStep?.(open);
    };
    for (let { resumes } = job; ; ) {
      try {
        return await attempt({ ...job, onStep, resumes });
      } catch (error) {
        resumes = await this.resolve(error, job, call?.opening);
      }
    }
  }

  /**
   * The messages with which a job goes on after `error`, once the page has decided and the approved calls have run.
   * Throws any error but a pause of the job's own conversation, which starts with `opening`.
   */
  private async resolve(
    error: unknown,
    job: Job,
    opening: readonly Message[] | undefined,
  ): Promise<readonly Message[]> {
    if (!(error instanceof ApprovalError)) throw error;
    const messages = pauses.get(error)?.messages;
    // A stub that the user's own function called cannot be resumed.
    if (!messages || !isDeepStrictEqual(error.messages.slice(0, -messages.length), opening)) throw error;

    const asking = this.turn.then(() => this.ask(error.calls));
    this.turn = asking;
    const approved = await asking;
    const idsOf = (wanted: boolean): string[] =>
      error.calls.filter((_, at) => approved[at] === wanted).map(({ id }) => id);
    const transcript = {
      value: undefined,
      messages,
      usage: noUsage(),
      requests: [],
      sources: [],
      provider: "",
      model: "",
    };
    const declined = { role: "tool", content: "Declined.", isError: true } as const;
    for (const call of error.calls.filter((_, at) => !approved[at]))
      job.settings.harness?.onResult?.(call, { ...declined, toolCallId: call.id, name: call.name });
    const chat = await Chat.afterCall(job, transcript).declineCalls(idsOf(false)).runCalls(idsOf(true));
    return chat.messages;
  }

  private ask(calls: ApprovalError["calls"]): Promise<boolean[]> {
    this.signal.throwIfAborted();
    const decisions = calls.map(({ id }) => this.decisionOn(id));
    this.emit({ type: "approval", calls: calls.map(({ dialect: _, ...call }) => call) });
    return Promise.all(decisions);
  }

  private decisionOn(call: string): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.waiting.set(call, resolve);
      this.signal.addEventListener("abort", () => reject(this.signal.reason));
    });
  }
}
