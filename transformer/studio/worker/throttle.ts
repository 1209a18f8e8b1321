const FRAME_MS = 50;

/** Events that hold all that has come so far are sent a few times a second, and not for each token. */
export function throttled(action: () => void): { soon(): void; cancel(): void } {
  let timer: NodeJS.Timeout | undefined;
  return {
    soon() {
      timer ??= setTimeout(() => {
        timer = undefined;
        action();
      }, FRAME_MS);
    },
    cancel: () => clearTimeout(timer),
  };
}
