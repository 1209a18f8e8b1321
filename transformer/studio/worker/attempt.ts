import { inspect } from "node:util";
import {
  decodeJson,
  findInJson,
  isRounded,
  type JsonObject,
  ParseError,
  parseSettings,
  SetupError,
} from "../../../src/entries/internal.js";
import type { CasesFile, LoadedStub } from "../../cases/read.js";
import type { StubPlace } from "../../runner/modules.js";
import type { Secrets } from "../../runner/secrets.js";
import type { Trial, TrialEvent } from "../protocol.js";
import type { Approvals } from "./approvals.js";

export type Emit = (event: TrialEvent) => void;

export interface ProjectCases extends CasesFile {
  /** The folder of `tsconfig.json`. */
  root: string;
}

/** A trial, with the files that the server found for it. */
export interface ResolvedTrial extends StubPlace {
  trial: Trial;
  /** For the actions that read or write cases. */
  source?: ProjectCases;
}

/** A trial in the worker. */
export interface Attempt extends ResolvedTrial {
  stub: LoadedStub;
  emit: Emit;
  signal: AbortSignal;
  approvals: Approvals;
  secrets: Secrets;
  /** Gives the exports of the `--setup` module, if there is one. */
  loadSetup(): Promise<object> | undefined;
}

/** JSON from the page, of which `what` is the plural name. */
export function jsonOf(text: string, what: string): unknown {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new SetupError(`The ${what} are not JSON: ${(error as Error).message}`);
  }
  const rounded = findInJson(text, (token) => isRounded(token) && token);
  if (rounded) throw new SetupError(`The ${what} hold ${rounded}, which has more digits than a number can keep.`);
  return json;
}

/** The form's JSON as the stub's arguments, with dates, classes and registered types built. */
export function argumentsOf({ form }: LoadedStub, text: string): unknown[] {
  const json = jsonOf(text, "arguments");
  const { value, issues } = decodeJson(form.input.decode, json, undefined, parseSettings(undefined, {}));
  if (issues.length > 0) {
    const message = "The arguments do not fit the parameters.";
    throw Object.assign(new ParseError(issues, text), { name: "Arguments:", message });
  }
  return form.toArguments(value as JsonObject, { context: undefined, signal: new AbortController().signal });
}

export function printed(value: unknown): string {
  return inspect(value, { depth: 8, maxArrayLength: 200 });
}
