// What the server and its child process say to each other.
import type { Failure, Trial, TrialEvent } from "../protocol.js";
import type { Aliases } from "./aliases.js";

export interface Build {
  /** TypeScript with its generated code, and the text of its source map, by each file's path. */
  sources: Record<string, { code: string; map?: string }>;
  aliases: Aliases;
}

export interface Order {
  trial: Trial;
  file: string;
  name: string;
  /** Its tag is `@model provider:name`, so its model has no options that only code knows. */
  namesModel: boolean;
}

export type ToWorker =
  | { type: "start"; build: Build; setup: string | undefined }
  | ({ type: "order"; id: number } & Order)
  | { type: "stop"; id: number };

export type FromWorker =
  | { type: "event"; id: number; event: TrialEvent }
  /** `isSpent` if a module failed to load, which Node would remember. */
  | { type: "end"; id: number; isSpent: boolean }
  | { type: "crash"; failure: Failure };

export type Emit = (event: TrialEvent) => void;

/** The global function to which each stub's module hands its stubs, exported or not. */
export const OFFER = "declaim.studio";
