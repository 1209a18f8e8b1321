import { createRequire } from "node:module";
import { join } from "node:path";
import { ROOT } from "../support/compile.js";

const require = createRequire(import.meta.url);

/** The built package, which is the copy that compiled fixtures use. */
export const evals: typeof import("../../src/entries/evals.js") = require(join(ROOT, "dist/src/entries/evals.js"));
export const testing: typeof import("../../src/entries/testing.js") = require(
  join(ROOT, "dist/src/entries/testing.js"),
);

export const STUBS = `
import type { OneOf, Quote, TextStream } from "declaim";
export interface Order {
  kind: "sale" | "refund";
  city?: string | null;
  on?: Date;
  tags?: Set<string>;
  items?: { name: string; count: number }[];
  span?: [number, number];
  stock?: Record<string, number>;
}
/** @prompt {text} */
export declare function order(text: string): Promise<Order>;
/** @prompt {text} */
export declare function topic(text: string): Promise<"tea" | "bus" | "rain">;
/** @prompt {text} {on} */
export declare function dated(text: string, on: Date): Promise<"tea" | "bus" | "rain">;
/** @prompt {text} */
export declare function pick(text: string, labels: string[]): Promise<string & OneOf<"labels">>;
/** @prompt {text} */
export declare function mention(text: string): Promise<{ word: string & Quote<"text"> }>;
/** @prompt {text} */
export declare function say(text: string): TextStream;
/** @prompt {text} */
export declare function numbers(text: string): AsyncIterable<number>;
export interface Shapes {
  grid?: number[][];
  table?: string[][];
  ranking?: number[];
  names?: string[];
  ids?: Set<number>;
  prices?: Map<string, number>;
  groups?: Record<string, string[]>;
  state?: { approved: Record<string, never> } | { rejected: Record<string, never> };
  outcome?: { passed: null } | { failed: null };
  rows?: { name: string; reason: string }[];
}
/** @prompt {text} */
export declare function shapes(text: string): Promise<Shapes>;
/** @prompt ${"Read this with care. ".repeat(20)}{text} {details} */
export declare function wordy(text: string, details: { page: number }): Promise<boolean>;
/**
 * @user about0 case0
 * @assistant {TEA}
 * @prompt {text}
 */
export declare function primed(text: string): Promise<"tea" | "bus" | "rain">;
const TEA = "tea";
/** @prompt Is {actual} the same as {expected}? */
export declare function judge(actual: string, expected: string): Promise<boolean>;
`;

const TOPICS = ["tea", "bus", "rain"];

export const topicCases = (count: number) =>
  Array.from({ length: count }, (_, at) => ({ args: [`about${at % 3} case${at}`], expected: TOPICS[at % 3] }));

export const lastText = ({ messages }): string => messages.at(-1).content;
