// Keeps sequences in step. One pass over the weights serves every token of a batch, but sequences that go at their own
// pace miss each other's batches.
import { setImmediate as nextTurn } from "node:timers/promises";

interface Work {
  tokens: number;
  run(allowed: number): Promise<void>;
}

export class Steps {
  private waiting: Work[] = [];
  private isRunning = false;

  /** @param budget How many tokens the next step may hold. It bounds how long a long prompt delays the other calls. */
  constructor(private readonly budget: () => number) {}

  /** Runs `evaluate` in the next step, and tells it how many of its `tokens` fit there: at least one. */
  join<T>(tokens: number, evaluate: (allowed: number) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ tokens, run: (allowed) => evaluate(allowed).then(resolve, reject) });
      if (!this.isRunning) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    // One turn of the event loop lets each call handle its token and ask for the next.
    for (await nextTurn(); this.waiting.length > 0; await nextTurn()) {
      const step = this.waiting.splice(0).sort((a, b) => a.tokens - b.tokens);
      let left = this.budget();
      await Promise.all(
        step.map(({ tokens, run }) => {
          const allowed = Math.max(1, Math.min(tokens, left));
          left -= allowed;
          return run(allowed);
        }),
      );
    }
    this.isRunning = false;
  }
}
