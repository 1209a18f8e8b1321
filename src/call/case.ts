// The types of cases, which serve as examples and in evals.
import type { AnyFunction } from "../core/types.js";

/** A stub's arguments, with the right answer to them. */
export interface Case<Args = readonly unknown[], T = unknown> {
  args: Args;
  expected: T;
  /** Names the case in reports. */
  id?: string;
}

/**
 * The default of a type parameter that is inferred from a stub. If that is written in place, as `assess(f)`, TypeScript
 * first checks the other arguments without it, and they must pass.
 */
// biome-ignore lint/suspicious/noExplicitAny: nothing else takes all of them
export type NotInferred = any;

type Cases<Args extends unknown[], T> = readonly Case<readonly [...Args], T>[];

/** Cases, or a function that picks some for a call's arguments. */
export type Examples<Args extends unknown[], T> =
  Cases<Args, T> | ((...args: Args) => Cases<Args, T> | PromiseLike<Cases<Args, T>>);

/** What the model writes for a stub that returns `R`. */
export type OutputOf<R> =
  R extends Promise<infer T>
    ? T
    : R extends { text(): Promise<string> }
      ? string
      : R extends AsyncIterable<infer Item>
        ? Item[]
        : never;

/** What the cases of a stub that returns `R` expect. For one that gives `Assessed<T>`, that is the plain `T`. */
export type ExpectedOf<R> =
  R extends Promise<{ value: infer T; confidence: number; fields: Record<string, number>; isSure: boolean }>
    ? T
    : OutputOf<R>;

/** A case for one stub, as in `CaseOf<typeof extract>`. */
export type CaseOf<F extends AnyFunction> = Case<Parameters<F>, ExpectedOf<ReturnType<F>>>;
