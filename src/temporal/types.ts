import type { Issue } from "../core/errors.js";
import type { Message, RequestedCall } from "../core/messages.js";
import type { Usage } from "../core/model.js";
import type { AnyFunction } from "../core/types.js";

/**
 * A function as an activity. Its own signature is that of the JSON, which is what Temporal's `proxyActivities` would give.
 * `proxyStubs` gives the signature of `F`.
 */
export interface Activity<F extends AnyFunction> {
  (...args: ArgumentsAsJson<Parameters<F>>): Promise<AsJson<Awaited<ReturnType<F>>>>;
  /** Never set: it is how the build knows the types on the workflow's side. */
  readonly "declaim.activity"?: F;
}

export type Activities<Functions extends Record<keyof Functions, AnyFunction>> = {
  [Name in keyof Functions]: Activity<Functions[Name]>;
};

type ArgumentsAsJson<Args extends readonly unknown[]> = { [Index in keyof Args]: AsJson<Args[Index]> };

/** Plain data stays as it is. What has methods, such as a `Date`, is `unknown`. */
type AsJson<T> = T extends string | number | boolean | null | undefined
  ? T
  : T extends readonly (infer Item)[]
    ? Item[] extends T
      ? AsJson<Item>[]
      : { [Index in keyof T]: AsJson<T[Index]> }
    : T extends object
      ? [Extract<T[keyof T], AnyFunction>] extends [never]
        ? { [Key in keyof T]: AsJson<T[Key]> }
        : unknown
      : unknown;

/** `details[0]` of the `ApplicationFailure` that one of declaim's errors becomes. */
export interface FailureDetails {
  /** Of the call that failed, in the last attempt. */
  usage: Usage;
  /** As after a wrong key, a missing model, a spent quota or a `SetupError`. */
  affectsAllInputs: boolean;
  /** The failure is known to be this input's own. Any other may pass in a later run, even if Temporal did not try again. */
  isFinal: boolean;
  provider?: string;
  status?: number;
  issues?: Issue[];
  /** Of an `ApprovalError`: the calls that wait, and the conversation to give a `Chat`. */
  calls?: RequestedCall[];
  messages?: Message[];
}
