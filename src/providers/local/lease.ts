import { ContextLengthError } from "../../core/errors.js";
import { copyStart } from "./copy.js";
import type { Chat, EvaluateOptions, GenerateOptions, Sequence, Step, Turn } from "./library.js";
import type { Loaded } from "./load.js";
import { logprobOf, type WrittenToken, withProbabilities } from "./probabilities.js";
import { type Need, orderOf, type Slot } from "./slots.js";

/**
 * One call's hold on a sequence. The library's chat class applies the template and finds reasoning and stop words, but
 * has no hook between tokens. So it is given a proxy of the sequence, whose evaluation goes through this class.
 */
export class Lease {
  readonly written: WrittenToken[] = [];
  private slot: Slot | undefined;

  constructor(
    private readonly loaded: Loaded,
    private readonly need: Need,
    private readonly wantsProbabilities: boolean,
  ) {}

  /** Waits for a sequence, writes the reply, and gives the reason why it ended. */
  async generate(turns: Turn[], options: GenerateOptions): Promise<string> {
    const { library, chatWrapper } = this.loaded;
    let chat: Chat | undefined;
    try {
      await this.take(this.need);
      chat = new library.LlamaChat({ contextSequence: this.proxy(), chatWrapper });
      return (await chat.generateResponse(turns, options)).metadata.stopReason;
    } finally {
      chat?.dispose();
      this.release();
    }
  }

  private get held(): Sequence {
    return (this.slot as Slot).sequence;
  }

  /** `copyStart` also waits for the step that is running, in which this slot may be filling a gap. */
  private async take(need: Need): Promise<void> {
    this.slot = await this.loaded.slots.take(need);
    await copyStart(this.loaded, this.slot, need);
  }

  private release(): void {
    if (this.slot) this.loaded.slots.release(this.slot);
    this.slot = undefined;
  }

  /** It always has the full size, as a reply that outgrows a short sequence moves to a longer one. */
  private proxy(): Sequence {
    const { context } = this.loaded;
    const own = { context, contextSize: context.contextSize, evaluate: this.evaluate.bind(this) };
    return new Proxy(this.held, {
      get: (first, key) => {
        const owner = Object.hasOwn(own, key) ? own : (this.slot?.sequence ?? first);
        const value: unknown = Reflect.get(owner, key);
        return typeof value === "function" ? value.bind(owner) : value;
      },
    });
  }

  private async *evaluate(
    tokens: number[],
    sampling: EvaluateOptions,
  ): AsyncGenerator<number, void, number | number[]> {
    const [metadata, options] = this.wantsProbabilities ? withProbabilities(sampling) : [{}, sampling];
    let iterator: ReturnType<Sequence["evaluateWithMetadata"]> | undefined;
    let unread = tokens;

    const advance = async (allowed: number): Promise<Step | undefined> => {
      this.need.signal.throwIfAborted();
      const order = orderOf(this.slot as Slot);
      const part = unread.slice(0, allowed);
      unread = unread.slice(allowed);
      if (unread.length > 0) {
        await this.held.evaluateWithoutGeneratingNewTokens(part, order);
        return undefined;
      }
      iterator ??= this.held.evaluateWithMetadata(part, metadata, { ...options, ...order });
      const { value } = await iterator.next(part);
      if (!value) throw new Error("The model gave no token.");
      return value;
    };

    try {
      for (;;) {
        // A full sequence would drop its first tokens.
        if (this.held.nextTokenIndex + unread.length >= this.held.contextSize) {
          await iterator?.return();
          iterator = undefined;
          unread = await this.move(unread);
        }
        const step = await this.loaded.steps.join(unread.length, advance, this.slot);
        if (!step) continue;
        this.written.push({ token: step.token, logprob: logprobOf(step, options) });
        unread = [(yield step.token) ?? step.token].flat();
      }
    } finally {
      await iterator?.return();
    }
  }

  /** Moves to a longer sequence, and gives the tokens that must be read there. */
  private async move(unread: number[]): Promise<number[]> {
    const prompt = [...this.held.contextTokens, ...unread];
    if (prompt.length >= this.loaded.context.contextSize) throw contextError(NO_ROOM, this.loaded);
    this.release();
    await this.take({ ...this.need, prompt, size: 2 * prompt.length, hasStarted: true });
    await this.held.adaptStateToTokens(prompt.slice(0, -1), false);
    return prompt.slice(this.held.nextTokenIndex);
  }
}

export const NO_ROOM = "The prompt and the reply so far leave no room";

export function contextError(problem: string, { context }: Loaded): ContextLengthError {
  return new ContextLengthError(
    `${problem} in a context of ${context.contextSize}. Shorten the prompt, or raise the contextSize option of local().`,
    { provider: "local" },
  );
}
