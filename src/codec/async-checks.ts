// Decoders are synchronous, and a library's check may not be. So a reply is decoded again once such checks have settled.
import { isBuiltIn } from "../core/built-ins.js";
import { fingerprint } from "./decode/equality.js";

interface Scope {
  /** By check and input. A result is `undefined` until it has come. */
  results: Map<unknown, Map<string, unknown>>;
  pending: Promise<unknown>[];
}

/** Set only while a decoder runs. */
let current: Scope | undefined;

export function awaitChecks<T>(read: () => T): T | Promise<T> {
  const results: Scope["results"] = new Map();
  const attempt = (): T | Promise<T> => {
    const [outer, pending]: [Scope | undefined, Promise<unknown>[]] = [current, []];
    current = { results, pending };
    try {
      const value = read();
      if (pending.length === 0) return value;
    } catch (error) {
      if (pending.length === 0) throw error;
    } finally {
      current = outer;
    }
    return Promise.all(pending).then(attempt);
  };
  return attempt();
}

/** A check's result, or `undefined` if that must be waited for. The check never throws or rejects. */
export function resultOf<R extends object>(check: (input: unknown) => R | Promise<R>, input: unknown): R | undefined {
  const scope = current;
  const known = scope?.results.get(check);
  const id = known && fingerprint(input);
  if (id !== undefined && known?.has(id)) return known.get(id) as R | undefined;
  const result = check(input);
  if (!isBuiltIn(result, Promise)) return result;
  if (!scope) return undefined;
  const [results, key] = [known ?? new Map<string, unknown>(), id ?? fingerprint(input)];
  scope.results.set(check, results.set(key, undefined));
  scope.pending.push(result.then((settled) => results.set(key, settled)));
  return undefined;
}
