import { AbortError } from "./errors.js";

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new AbortError(signal.reason);
}

const followers = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

/** One listener serves every call on a signal: a shared one would otherwise draw Node's warning of a leak. */
function abortFollowers(this: AbortSignal): void {
  for (const abort of followers.get(this) ?? []) abort(this.reason);
}

/** Marks a signal that `withSignal` made, until it is lent to a request. */
const UNUSED = Symbol();
type OwnSignal = AbortSignal & { [UNUSED]?: boolean };

/** Runs `work` with one signal that follows all of these, and leaves nothing attached to them. */
export async function withSignal<T>(
  signals: readonly AbortSignal[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (const signal of signals) throwIfAborted(signal);
  const controller = new AbortController();
  let abort!: (reason: unknown) => void;
  try {
    return await new Promise<T>((resolve, reject) => {
      abort = (reason) => {
        // An abort ends the call even if a tool or a model ignores it.
        reject(new AbortError(reason));
        controller.abort(reason);
      };
      for (const signal of signals) {
        const others = followers.get(signal) ?? new Set();
        if (others.size === 0) signal.addEventListener("abort", abortFollowers);
        followers.set(signal, others.add(abort));
      }
      (controller.signal as OwnSignal)[UNUSED] = true;
      work(controller.signal).then(resolve, reject);
    });
  } finally {
    for (const signal of signals) {
      const others = followers.get(signal);
      others?.delete(abort);
      if (!others?.size) signal.removeEventListener("abort", abortFollowers);
    }
  }
}

/**
 * Gives `work` a signal to pass to an SDK, which never removes its listeners. A signal is slow to make, so a call's first
 * request gets the call's own, which lives no longer than the call.
 */
export function withOptionalSignal<T>(
  signal: OwnSignal | undefined,
  work: (signal?: AbortSignal) => Promise<T>,
): Promise<T> {
  if (signal && (signal.aborted || !signal[UNUSED])) return withSignal([signal], work);
  if (signal) signal[UNUSED] = false;
  return work(signal);
}
