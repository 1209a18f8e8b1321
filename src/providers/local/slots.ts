// Decides which sequence each call gets. A model starts with one sequence of the full context size. More are added only
// when calls overlap, or when a call would overwrite the start of another stub's prompt.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Sequence } from "./library.js";

const LEAST_SIZE = 1024;
/** Up to this size, a context has a sequence for every call. One with longer sequences has fewer. */
const SHORT_SIZE = 2048;
/** So few tokens are read again sooner than a sequence is spent on keeping them. */
const NEGLIGIBLE_TOKENS = 32;
const REMEMBERED_PROMPTS = 16;

export interface Slot {
  readonly sequence: Sequence;
  /** The slots of its context, in order, with itself. Only they can share a batch. */
  readonly neighbours: readonly Slot[];
  /** The prompt of the call that has it, unless it is free. */
  prompt?: readonly number[];
  /** How many of its first tokens a later call is likely to share. */
  reusable: number;
  lastUsed: number;
}

export interface Need {
  prompt: readonly number[];
  /** How many of the prompt's tokens are its system message. */
  systemTokens: number;
  /** The smallest sequence that will do. */
  size: number;
  /** The reply is moving to a longer sequence, so it goes before the calls that have not started. */
  hasStarted?: boolean;
  signal: AbortSignal;
}

/** Makes up to `count` sequences that share their batches, or none if there is no memory for them. */
export type Allocate = (size: number, count: number) => Promise<Sequence[]>;

export class Slots {
  /** The sequence of the full size, which shares a batch with no other. */
  private readonly first: Slot;
  private readonly all: Slot[];
  private waiting = new Map<Need, Waiter>();
  private readonly addedSizes = new Set<number>();
  private recentPrompts: (readonly number[])[] = [];
  private serving: Promise<void> | undefined;
  private isServeDue = false;
  private clock = 0;
  private busy = 0;
  /** The size of the longest short sequences. All short calls go to those, so as to share a batch. */
  private shortSize = 0;

  constructor(
    sequence: Sequence,
    private readonly limit: number,
    private readonly allocate: Allocate,
  ) {
    this.all = [...slotsOf([sequence])];
    this.first = this.all[0] as Slot;
  }

  get isShared(): boolean {
    return this.busy + this.waiting.size > 1;
  }

  take(need: Need): Promise<Slot> {
    return new Promise((resolve, reject) => {
      if (need.hasStarted) this.waiting = new Map([[need, { resolve, reject }], ...this.waiting]);
      else this.waiting.set(need, { resolve, reject });
      this.serveSoon();
    });
  }

  release(slot: Slot): void {
    slot.prompt = undefined;
    this.busy--;
    if (this.waiting.size > 0) this.serveSoon();
  }

  /** Waits a turn, so that calls which were made together are seen together. */
  private serveSoon(): void {
    if (this.isServeDue) return;
    this.isServeDue = true;
    this.serving = Promise.all([this.serving, nextTurn()]).then(() => this.serve());
  }

  private async serve(): Promise<void> {
    this.isServeDue = false;
    for (const [need, { resolve, reject }] of this.waiting) {
      if (this.busy >= this.limit) return;
      try {
        need.signal.throwIfAborted();
        const slot = await this.choose(need);
        if (!slot) continue;
        this.occupy(slot, need);
        resolve(slot);
      } catch (error) {
        reject(error);
      }
      this.waiting.delete(need);
    }
  }

  private async choose(need: Need): Promise<Slot | undefined> {
    const size = Math.min(Math.max(need.size, this.isShared ? this.shortSize : 0), this.first.sequence.contextSize);
    const free = this.all.filter((slot) => !slot.prompt && slot.sequence.contextSize >= size);
    const wantsBatch = this.isShared && this.limit > 1 && size <= SHORT_SIZE;
    const suitable = wantsBatch ? free.filter((slot) => slot !== this.first) : free;
    const [best] = suitable
      .map((slot) => ({ slot, shared: sharedLength(slot.sequence.contextTokens, need.prompt) }))
      .filter(({ slot, shared }) => slot.reusable - shared <= NEGLIGIBLE_TOKENS)
      .sort((a, b) => b.shared - a.shared);
    if (best) return best.slot;
    if (await this.grow(size)) return this.choose(need);
    return suitable.sort((a, b) => a.lastUsed - b.lastUsed)[0] ?? free[0];
  }

  /** Adds sequences of this size, rounded up to a power of two. Each size is tried once. */
  private async grow(needed: number): Promise<boolean> {
    const size = Math.min(Math.max(LEAST_SIZE, 2 ** Math.ceil(Math.log2(needed))), this.first.sequence.contextSize);
    if (this.limit === 1 || this.addedSizes.has(size)) return false;
    this.addedSizes.add(size);
    const sequences = await this.allocate(size, Math.ceil(this.limit * Math.min(1, SHORT_SIZE / size)));
    this.all.push(...slotsOf(sequences));
    if (sequences.length > 0 && size <= SHORT_SIZE) this.shortSize = Math.max(this.shortSize, size);
    return true;
  }

  /** A start is worth keeping if it is a system message, or had to be read again. A retry's is neither. */
  private occupy(slot: Slot, { prompt, systemTokens }: Need): void {
    this.busy++;
    slot.prompt = prompt;
    slot.lastUsed = ++this.clock;
    const held = sharedLength(slot.sequence.contextTokens, prompt);
    const seen = Math.max(0, ...this.recentPrompts.map((recent) => sharedLength(recent, prompt)));
    slot.reusable = Math.max(systemTokens, seen - held > NEGLIGIBLE_TOKENS ? seen : Math.min(slot.reusable, held));
    this.recentPrompts = [prompt, ...this.recentPrompts].slice(0, REMEMBERED_PROMPTS);
  }
}

interface Waiter {
  resolve(slot: Slot): void;
  reject(reason: unknown): void;
}

function slotsOf(sequences: Sequence[]): Slot[] {
  const neighbours: Slot[] = [];
  for (const sequence of sequences) neighbours.push({ sequence, neighbours, reusable: 0, lastUsed: 0 });
  return neighbours;
}

/** llama.cpp evaluates sequences together only if the batch lists them in order, which their priority decides. */
export function orderOf(slot: Slot): { evaluationPriority: number } {
  return { evaluationPriority: -slot.neighbours.indexOf(slot) };
}

export function sharedLength(a: readonly number[], b: readonly number[]): number {
  const different = a.findIndex((token, index) => token !== b[index]);
  return different < 0 ? a.length : different;
}
