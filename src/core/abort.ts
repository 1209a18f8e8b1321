import { AbortError } from "./errors.js";

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new AbortError(signal.reason);
}

const followers = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

/** One listener serves every call on a signal: a shared one would otherwise draw Node's warning of a leak. */
function abortFollowers(this: AbortSignal): void {
  for (const abort of followers.get(this) ?? []) abort(this.reason);
}

/** Signals that are dropped after a few calls, so that listeners may be left on them. */
export const shortLived = new WeakSet<AbortSignal>();

/** Runs `work` with one signal that follows all of these, and leaves nothing attached to any that lasts. */
export async function withSignal<T>(
  signals: readonly AbortSignal[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (const signal of signals) throwIfAborted(signal);
  const [first] = signals as [AbortSignal];
  const controller = signals.length === 1 && shortLived.has(first) ? undefined : new AbortController();
  let abort!: (reason: unknown) => void;
  try {
    return await new Promise<T>((resolve, reject) => {
      abort = (reason) => {
        // An abort ends the call even if a tool or a model ignores it.
        reject(new AbortError(reason));
        controller?.abort(reason);
      };
      for (const signal of signals) {
        const others = followers.get(signal) ?? new Set();
        if (others.size === 0) signal.addEventListener("abort", abortFollowers);
        followers.set(signal, others.add(abort));
      }
      work(controller?.signal ?? first).then(resolve, reject);
    });
  } finally {
    for (const signal of signals) {
      const others = followers.get(signal);
      others?.delete(abort);
      if (!others?.size) signal.removeEventListener("abort", abortFollowers);
    }
  }
}

/** Like `withSignal`, at no cost where there is no signal. The SDKs never remove their listeners from the one they get. */
export function withOptionalSignal<T>(
  signal: AbortSignal | undefined,
  work: (signal?: AbortSignal) => Promise<T>,
): Promise<T> {
  return signal ? withSignal([signal], work) : work();
}
