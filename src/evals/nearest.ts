// Picks the cases that are most like a call's arguments.
import type { Case } from "../call/case.js";
import { checkWholeNumber } from "../call/options.js";
import { isBuiltIn } from "../core/built-ins.js";
import { SetupError } from "../core/errors.js";
import { type Picker, pickers } from "../scoring/hold-out.js";
import { rankByEmbeddings } from "./rank-embeddings.js";
import { rankByWords } from "./rank-words.js";

/** Gives one vector for each text. */
export type Embed = (texts: string[]) => readonly ArrayLike<number>[] | PromiseLike<readonly ArrayLike<number>[]>;

export interface NearestOptions {
  /** Compares by cosine, in place of shared words. The cases are embedded once, at the first call. */
  embed: Embed;
}

/** A function for the option `examples`. It gives the `count` cases most like its arguments, the closest first. */
export function nearest<C extends Case>(cases: readonly C[], count: number): (...args: readonly unknown[]) => C[];
export function nearest<C extends Case>(
  cases: readonly C[],
  count: number,
  options: NearestOptions,
): (...args: readonly unknown[]) => Promise<C[]>;
export function nearest(cases: readonly Case[], count: number, options?: NearestOptions): unknown {
  checkWholeNumber("count", count ?? Number.NaN, 1);
  if (!Array.isArray(cases) || !cases.every((one) => Array.isArray(one?.args)))
    throw new SetupError("nearest takes a list of cases, each { args, expected }.");
  if (options !== undefined && typeof options.embed !== "function")
    throw new SetupError("The third argument of nearest is { embed }, with a function from texts to vectors.");
  const all: Case[] = [...cases];
  const texts = all.map(({ args }) => textIn(args));
  const rank = options ? rankByEmbeddings(texts, options.embed) : rankByWords(texts);

  const pick: Picker["pick"] = (args, isAllowed = () => true) => {
    const take = (ranked: Iterable<number>): Case[] => {
      const taken = new Set<Case>();
      // Unrelated cases fill the rest, as they still show the form of an answer.
      for (const indexes of [ranked, all.keys()]) {
        for (const index of indexes) {
          if (taken.size === count) break;
          if (isAllowed(all[index] as Case)) taken.add(all[index] as Case);
        }
      }
      return [...taken];
    };
    const ranked = rank(textIn(args), (index) => isAllowed(all[index] as Case));
    return ranked instanceof Promise ? ranked.then(take) : take(ranked);
  };
  const picker = (...args: readonly unknown[]): unknown => pick(args);
  pickers.set(picker, { pick, data: [all.map(({ args, expected }) => [args, expected]), count, Boolean(options)] });
  return picker;
}

/** The strings, numbers and booleans in a value, at any depth. */
function textIn(value: unknown, seen = new Set<unknown>()): string {
  if (["string", "number", "bigint", "boolean"].includes(typeof value) || isBuiltIn(value, URL)) return String(value);
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || seen.has(value)) return "";
  if ("mediaType" in value && "data" in value) return "";
  seen.add(value);
  const inner = isBuiltIn(value, Map) || isBuiltIn(value, Set) ? [...value] : Object.values(value);
  return inner
    .map((item) => textIn(item, seen))
    .filter(Boolean)
    .join("\n");
}
