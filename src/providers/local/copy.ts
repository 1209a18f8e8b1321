// Calls that begin alike read their common start once: the first reads it, and the others copy its sequence.
import { randomUUID } from "node:crypto";
import { closeSync, openSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sequence } from "./library.js";
import type { Loaded } from "./load.js";
import { type Need, type Slot, sharedLength } from "./slots.js";

const LEAST_GAIN = 64;
/** A CPU copies a token at least this many times as fast as it reads one. A GPU reads as fast as it copies. */
const COPY_SPEED = 8;

/** Copies take turns, as each file is as large as its sequence, and the temporary folder may be in memory. */
let lastCopy: Promise<void> = Promise.resolve();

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
    if (!source || llama.gpu || sequence.needsCheckpoints || process.platform === "win32") return true;
    const { other, wanted, use } = source;
    const read = other.sequence.contextTokens;
    if (other.prompt && other.lastUsed === use && shared(read) < wanted) return false;
    if (!isWorthCopying(read)) return true;
    // Without a temporary folder, the call reads its whole prompt.
    lastCopy = lastCopy.then(() => copy(other.sequence, sequence)).catch(() => {});
    await lastCopy;
    return true;
  };
  while (!(await steps.join(0, attempt)));
}

/**
 * The library's public API copies only through a file. The file loses its name while it is empty, so even a killed
 * process leaves no prompt on disk. Windows has no path to such a file.
 */
async function copy(from: Sequence, to: Sequence): Promise<void> {
  const path = join(tmpdir(), `declaim-${randomUUID()}`);
  // Two descriptors, as on macOS a file that is opened through one shares its position.
  const descriptors = [openSync(path, "wx", 0o600)];
  try {
    descriptors.push(openSync(path, "r"));
    unlinkSync(path);
    await from.saveStateToFile(`/dev/fd/${descriptors[0]}`);
    await to.clearHistory();
    await to.loadStateFromFile(`/dev/fd/${descriptors[1]}`, { acceptRisk: true });
  } finally {
    for (const descriptor of descriptors) closeSync(descriptor);
  }
}
