// Calls that begin alike read their common start once: the first reads it, and the others copy its sequence.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sequence } from "./library.js";
import type { Loaded } from "./load.js";
import { type Need, type Slot, sharedLength } from "./slots.js";

const LEAST_GAIN = 64;
/** A CPU copies a token at least this many times as fast as it reads one. A GPU reads as fast as it copies. */
const COPY_SPEED = 8;

/** Gives a slot the longest start of its prompt that an earlier call has read, or is reading. */
export async function copyStart({ llama, steps }: Loaded, slot: Slot, { prompt, signal }: Need): Promise<void> {
  const { sequence } = slot;
  const shared = (tokens: readonly number[]): number => sharedLength(tokens, prompt);
  const isWorthCopying = (tokens: readonly number[]): boolean =>
    shared(tokens) - shared(sequence.contextTokens) >= Math.max(LEAST_GAIN, tokens.length / COPY_SPEED);
  const [source] = slot.neighbours
    .filter((other) => other.lastUsed < slot.lastUsed && isWorthCopying(other.prompt ?? other.sequence.contextTokens))
    .map((other) => ({ other, wanted: shared(other.prompt ?? other.sequence.contextTokens), use: other.lastUsed }))
    .sort((a, b) => b.wanted - a.wanted || a.use - b.use);

  const attempt = async (): Promise<boolean> => {
    signal.throwIfAborted();
    if (!source || llama.gpu || sequence.needsCheckpoints) return true;
    const { other, wanted, use } = source;
    const read = other.sequence.contextTokens;
    if (other.prompt && other.lastUsed === use && shared(read) < wanted) return false;
    // Without a temporary folder, the call reads its whole prompt.
    if (isWorthCopying(read)) await copy(other.sequence, sequence).catch(() => {});
    return true;
  };
  while (!(await steps.join(0, attempt)));
}

/** The library's public API copies only through a file. */
async function copy(from: Sequence, to: Sequence): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "declaim-"));
  try {
    await from.saveStateToFile(join(folder, "sequence"));
    await to.clearHistory();
    await to.loadStateFromFile(join(folder, "sequence"), { acceptRisk: true });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
