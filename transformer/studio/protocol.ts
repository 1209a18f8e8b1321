// What the page, the server and the worker say to each other. All of it is JSON.
import type {
  AssistantMessage,
  Json,
  JsonSchema,
  Message,
  Report,
  RequestedCall,
  ToolMessage,
  Usage,
} from "../../src/entries/internal-browser.js";
import type { StubForms } from "./form-types.js";
import type { ErrorCurve, ReviewState } from "./review-types.js";

export interface Catalog {
  project: string;
  stubs: StubEntry[];
  types: TypeEntry[];
  /** Those that belong to no stub. */
  problems: Problem[];
  /** Goes up with each change of the project. Only a running studio has it. */
  revision?: number;
  /** `DECLAIM_MODEL`. */
  defaultModel?: string;
  /** Why the project could not be read again. The rest is then as it last was. */
  failure?: string;
}

export interface Problem {
  file: string;
  line: number;
  severity: "error" | "warning";
  name: string;
  message: string;
}

export interface Entry {
  /** Stays the same through edits. */
  id: string;
  name: string;
  file: string;
  line: number;
  signature: string;
  description?: string;
  problems: Problem[];
}

export interface StubEntry extends Entry {
  /** Absent if it has build errors. */
  details?: StubDetails;
  /** In a running studio, a stub with build errors has those from before, so that its runs and reports stay. */
  lastDetails?: StubDetails;
}

export interface StubDetails extends StubForms {
  answer: "value" | "text" | "none";
  /** Its tags, such as `model` and `retries`. */
  settings: Record<string, string>;
  templates: { role: string; text: string }[];
  dialects: DialectView[];
  code: string;
  /** The ids of the registered types that it uses. */
  types: string[];
}

export interface TypeEntry extends Entry {
  /** Empty for a generic registration, or one with errors. */
  dialects: DialectView[];
}

export interface DialectView {
  name: string;
  schemas: SchemaView[];
}

export interface SchemaView {
  role: "answer" | "tool" | "type";
  name: string;
  description?: string;
  parameters: JsonSchema;
  strict: boolean;
  reasons: string[];
  changes: string[];
}

/** The stub of a cascade that answered. A learned one has no model. */
export interface Stage {
  number: number;
  of: number;
  stub: string;
  model?: string;
}

export const ACTIONS = ["preview", "run", "decode", "eval", "saveCase", "saveRecording", "review", "learn"] as const;

/** Something that the page has done with a stub. All but `saveRecording` run the stub's module. */
export interface Trial {
  action: (typeof ACTIONS)[number];
  /** The page's own name for it, or empty. With one, its events come in turns, and it can be stopped and answered. */
  id: string;
  stub: string;
  /** The form, as JSON text. */
  input: string;
  /** `provider:name`, or empty for the stub's own. */
  model: string;
  streams: boolean;
  /** For `decode`. */
  reply: string;
  dialect: string;
  /** For `eval`: a second model or empty, and the most cases or 0 for all. */
  otherModel: string;
  limit: number;
  /** For `saveCase` and `review`: the right answer, as JSON text. */
  expected: string;
  /** For `saveRecording`: the text of a `recording` event. */
  recording: string;
  /** For `review`: the output of `declaim run` and, if that read a folder, the folder. Both are from the project's. */
  file: string;
  folder: string;
  order: string;
  /** `save`, `undo` or empty, and the key of its row. */
  step: string;
  row: string;
  /** The keys of the rows to pass over, with spaces between. */
  skipped: string;
  /** For `learn`. With 0, it stays as it was. */
  maxError: number;
}

/** The page's answer to a request for approval. `id` is the trial's. */
export interface Decision {
  id: string;
  call: string;
  isApproved: boolean;
}

/** An argument, and the values of a result that are passages of it. */
export interface QuotedText {
  parameter: string;
  text: string;
  /** Only a `Passage` has a `start`. */
  quotes: { path: string; quote: string; start?: number }[];
}

/** A file's text. Only a PDF has pages. */
export interface DocumentText {
  text: string;
  pages: { number: number; start: number }[];
  pagesWithoutText: number[];
}

export interface ModelReport {
  model: string;
  report: Report;
}

export interface EvalRun extends ModelReport {
  /** Counts the stub's evals since the studio started. */
  number: number;
  /** The catalog's, when it began. */
  revision?: number;
}

export interface Evals {
  /** The stub's file of cases, which may be yet to be made. */
  file?: string;
  hasCases: boolean;
  /** Why it can have no cases. */
  problem?: string;
  runs: EvalRun[];
}

export interface Failure {
  name: string;
  message: string;
  issues?: { path: string; expected: string; received: string }[];
  stack?: string;
}

export interface SentRequest {
  url?: string;
  body: Json;
}

/** `step` counts the requests of a run, and `at` the milliseconds since its start. */
export type TrialEvent =
  | { type: "note"; text: string }
  | { type: "messages"; messages: Message[] }
  | ({ type: "preview"; model: string; caveat?: string } & SentRequest)
  /** `after` is the step that it goes on from, and `added` has the messages since that step's reply. */
  | {
      type: "request";
      step: number;
      at: number;
      after?: number;
      conversation: number;
      stub: string;
      model: string;
      added: Message[];
    }
  /** What came of a tool call in a step's reply. */
  | { type: "toolResult"; step: number; message: ToolMessage }
  | ({ type: "sent"; step: number } & SentRequest)
  | { type: "text"; step: number; text: string }
  /** The request failed, and is sent again. */
  | { type: "retry"; step: number; reason: string; waitMs: number }
  | {
      type: "reply";
      step: number;
      at: number;
      message: AssistantMessage;
      reasoning?: string;
      tokens: [input: number, output: number];
      /** The parts of those that the provider reports. */
      tokenParts: Omit<Usage, "inputTokens" | "outputTokens">;
      dollars?: number;
      stop: string;
    }
  /** The user's code that is running now, such as "the tool priceOf". */
  | { type: "working"; on: string[] }
  | { type: "approval"; calls: RequestedCall[] }
  | { type: "decided"; call: string; isApproved: boolean }
  | { type: "unanswered"; step: number; at: number; reason: string }
  | { type: "chunks"; done: number; total: number }
  | { type: "partial"; value: Json }
  | {
      type: "result";
      /** Of an assessed stub, the plain value. */
      value: Json;
      printed?: string;
      at: number;
      assessment?: { confidence: number; fields: Record<string, number>; isSure: boolean };
      /** Of a cascade: the stub that answered, counted from 1. */
      stage?: Stage;
    }
  | { type: "recording"; text: string }
  | { type: "quotes"; texts: QuotedText[] }
  /** All that has been redacted so far, such as "the value of SHOP_API_KEY". */
  | { type: "hidden"; names: string[] }
  /** `round` counts the models of an eval, from 0. */
  | {
      type: "progress";
      round: number;
      rounds: number;
      done: number;
      failed: number;
      total: number;
      secondsLeft?: number;
    }
  | ({ type: "report" } & ModelReport)
  | ({ type: "review" } & ReviewState)
  | { type: "learned"; file: string; summary: string; curve: ErrorCurve; before?: ErrorCurve }
  | { type: "saved"; file: string; line?: number }
  | ({ type: "failure" } & Failure);

/** A response that ends in `more` is not the trial's last. */
export type Line = TrialEvent | { type: "more" };

/** What the HTML file holds: the server's page has no catalog, and asks for it. */
export interface PageData {
  catalog?: Catalog;
}
