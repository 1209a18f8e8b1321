// What `declaim eval` and `declaim tune` say to the process that runs the user's code.
import type { Comparison, Report } from "../../../src/entries/internal.js";
import type { CasesFile } from "../../cases/read.js";
import type { Build } from "../../studio/worker/orders.js";

export interface StubPlace {
  file: string;
  name: string;
}

export interface Target extends StubPlace, CasesFile {
  /** The paths of its other files. */
  replies: string;
  tuning: string;
}

export interface Scorer extends StubPlace {
  /** Otherwise `name` is an export of `file`. */
  isStub: boolean;
}

export interface Start {
  build: Build;
  setup?: string;
  targets: Target[];
  scorer?: Scorer;
  ignore?: string[];
  ordered?: boolean | string[];
  contextKey?: string;
  model?: string;
  concurrency?: number;
  cache?: boolean;
  replay?: boolean;
  task: { type: "eval"; repeats?: number; isTuned?: boolean } | { type: "tune"; budget: number; teacher?: string };
}

export interface StubResult {
  report: Report;
  tuning?: { winner: string; comparison: Comparison; calls: number };
}

export type Answer = { results: StubResult[] } | { failure: string };
