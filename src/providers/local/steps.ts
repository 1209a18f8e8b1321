// Keeps sequences in step. One pass over the weights serves every token of a batch, but sequences that go at their own
// pace miss each other's batches.
import { setImmediate as nextTurn } from "node:timers/promises";
import { orderOf, type Slot } from "./slots.js";

/** A CPU multiplies tokens in fours, so a batch of seven takes longer than one of eight. */
const TILE = 4;

/** The models of a process take turns, or their threads would fight over its cores. */
let lastStep: Promise<void> = Promise.resolve();

interface Work {
  tokens: number;
  slot: Slot | undefined;
  run(allowed: number): Promise<void>;
}

export class Steps {
  private waiting: Work[] = [];
  private isRunning = false;

  /** @param prepare Runs before each step, and gives the most tokens that the step may hold. */
  constructor(private readonly prepare: (isAfterPause: boolean) => Promise<number>) {}

  /** Runs `evaluate` in the next step, and tells it how many of its `tokens` fit there: at least one. */
  join<T>(tokens: number, evaluate: (allowed: number) => Promise<T>, slot?: Slot): Promise<T> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ tokens, slot, run: (allowed) => evaluate(allowed).then(resolve, reject) });
      if (!this.isRunning) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    await nextTurn();
    for (let isAfterPause = true; this.waiting.length > 0; isAfterPause = false) {
      lastStep = lastStep.then(() => this.step(isAfterPause));
      await lastStep;
      // One turn of the event loop lets each call handle its token and ask for the next.
      await nextTurn();
    }
    this.isRunning = false;
  }

  private async step(isAfterPause: boolean): Promise<void> {
    let left = await this.prepare(isAfterPause);
    const step = this.waiting.splice(0).sort((a, b) => a.tokens - b.tokens);
    const results = step.map(({ tokens, run }) => {
      const allowed = Math.max(1, Math.min(tokens, left));
      left -= allowed;
      return run(allowed);
    });
    await Promise.allSettled([...results, ...gaps(step.flatMap(({ slot }) => slot ?? [])).map(fill)]);
  }
}

/** The free slots that complete a batch. llama.cpp makes a pass over the weights for each run of adjacent sequences. */
function gaps(active: Slot[]): Slot[] {
  return [...new Set(active.map((slot) => slot.neighbours))].flatMap((slots) => {
    const places = slots.flatMap((slot, place) => (active.includes(slot) ? [place] : []));
    if (places.length < TILE - 1) return [];
    const length = Math.ceil((Math.max(...places) - Math.min(...places) + 1) / TILE) * TILE;
    const start = Math.max(0, Math.min(...places, slots.length - length));
    return slots.slice(start, start + length).filter((slot) => !slot.prompt);
  });
}

/** Has a free sequence read a token, and forget it. */
async function fill(slot: Slot): Promise<void> {
  const { sequence } = slot;
  const kept = sequence.contextTokens;
  if (sequence.needsCheckpoints || kept.length + 1 >= sequence.contextSize) return;
  await sequence.evaluateWithoutGeneratingNewTokens([0], orderOf(slot));
  await sequence.adaptStateToTokens(kept, false);
}
