// Tools and checks read a call's context, so a journal or a cache must keep the results of different contexts apart.
import { fingerprint, isPlain } from "../codec/decode/equality.js";
import { SetupError } from "../core/errors.js";

/** Text that is equal only for equal contexts, or nothing for a call with no context. Hash it before storing it. */
export function describeContext(context: unknown, contextKey: string | undefined): string | undefined {
  if (contextKey !== undefined && (typeof contextKey !== "string" || contextKey === ""))
    throw new SetupError("The option contextKey must be a string that is not empty.");
  const key = contextKey && `key:${contextKey}`;
  if (context === undefined) return key;
  // Also beside a key, which may have been left the same for every tenant.
  if (isPlainJson(context, [])) return `json:${fingerprint(context)}${key ?? ""}`;
  if (key) return key;
  throw new SetupError(
    "The call's context is not plain JSON, so stored results could be mixed up with those of another context. " +
      "Give the option contextKey: a string that identifies this context, such as a tenant's id.",
  );
}

function isPlainJson(value: unknown, ancestors: readonly unknown[]): boolean {
  if (typeof value !== "object") return ["string", "number", "boolean", "undefined"].includes(typeof value);
  if (value === null) return true;
  if (ancestors.includes(value)) return false;
  const isList = Array.isArray(value);
  // A symbol, a hidden property or an inherited one could say whose context it is, unseen.
  if (!isList && !(isPlain(value) && Object.keys(Object.getPrototypeOf(value) ?? {}).length === 0)) return false;
  if (Reflect.ownKeys(value).length !== Object.keys(value).length + Number(isList)) return false;
  return Object.values(value).every((inner) => isPlainJson(inner, [...ancestors, value]));
}
