// A value as it is being entered, in the form or as JSON text.
import type { Json } from "../../../src/entries/internal-browser.js";
import type { Form } from "../form-types.js";
import type { Failure } from "../protocol.js";
import { type Draft, withoutFiles } from "./draft.js";
import { fitted } from "./draft-fit.js";
import { readText } from "./draft-leaves.js";
import { draftOf } from "./draft-of.js";
import { type Problem, pathTo, readDraft } from "./draft-read.js";

export interface Entered {
  /** What the form starts from, until it has a draft. */
  value?: Json;
  draft?: Draft;
  /** Present while it is entered as JSON. The draft is then the form as it was left. */
  text?: string;
}

export type FormValue = { value: Json; failure?: undefined } | { failure: Failure };

/** All that the page draws, and what it sends. */
export interface Shown {
  draft: Draft;
  text?: string;
  problems: Problem[];
  outcome: FormValue;
  /** The text has a syntax error, or a part that no control can show. */
  needsText: boolean;
}

export function shownOf(form: Form, entered: Entered, name: string): Shown {
  const start = entered.value === undefined ? undefined : draftOf(form, 0, entered.value);
  const draft = fitted(form, 0, entered.draft ?? start?.draft);
  const text = entered.text ?? (start?.misfits.some(({ isLost }) => isLost) ? printed(entered.value) : undefined);
  const read = text === undefined ? readDraft(form, draft, name) : readAsJson(form, text, name);
  const { value, problems } = read;
  const message = problems.map(describeProblem).join("\n");
  const outcome = problems.length > 0 ? { failure: { name: "Not valid yet.", message } } : { value };
  return { draft, text, problems, outcome, needsText: "needsText" in read && read.needsText === true };
}

function readAsJson(form: Form, text: string, name: string): { value: Json; problems: Problem[]; needsText: boolean } {
  const { value, expected } = readText("json", text);
  if (expected) return { value, problems: [{ path: name, expected }], needsText: true };
  const { misfits } = draftOf(form, 0, value);
  const problems = misfits.map(({ steps, expected }) => ({ path: steps.reduce<string>(pathTo, name), expected }));
  return { value, problems, needsText: misfits.some(({ isLost }) => isLost) };
}

export function describeProblem({ path, expected }: Problem): string {
  return path ? `${path}: expected ${expected}.` : `Expected ${expected}.`;
}

export function asText(form: Form, { draft, text }: Shown): Entered {
  return { draft, text: text ?? printed(readDraft(form, draft, "").value) };
}

/** Gives nothing if the form would lose a part of the text. */
export function asForm(form: Form, { draft, text, needsText }: Shown): Entered | undefined {
  // Text that was only looked at doesn't say which member of a union was picked, or what a file is called.
  if (text === undefined || text === printed(readDraft(form, draft, "").value)) return { draft };
  return needsText ? undefined : { draft: fitted(form, 0, draftOf(form, 0, JSON.parse(text)).draft) };
}

export function withoutItsFiles(entered: Entered): Entered {
  return { ...entered, draft: entered.draft && withoutFiles(entered.draft) };
}

function printed(value: Json | undefined): string {
  return JSON.stringify(value, undefined, 2);
}
