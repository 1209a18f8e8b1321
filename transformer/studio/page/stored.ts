import { useState } from "preact/hooks";

const memory = new Map<string, unknown>();

/** State that outlasts its component and, where the browser lets it, a reload of the tab. */
export function useStored<T>(key: string, initial: T): [T, (value: T) => void] {
  const [, redraw] = useState({});
  if (!memory.has(key)) memory.set(key, JSON.parse(withStorage((storage) => storage.getItem(key)) ?? "null"));
  const set = (value: T): void => {
    memory.set(key, value);
    withStorage((storage) => storage.setItem(key, JSON.stringify(value)));
    redraw({});
  };
  return [(memory.get(key) as T | null) ?? initial, set];
}

/** Storage can be switched off, or too small for a file. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
