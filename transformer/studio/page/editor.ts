// A whole value, entered in the form or as JSON text.
import type { Json } from "../../../src/entries/internal-browser.js";
import type { Form } from "../form-types.js";
import type { Failure } from "../protocol.js";
import { type Entered, withValue } from "./entered.js";
import { readText, textOf } from "./leaves.js";
import { issuesOf, type Shown, Viewer } from "./shown.js";

export type FormValue = { value: Json; failure?: undefined } | { failure: Failure };

export interface Editor {
  viewer: Viewer;
  shown: Shown;
  outcome: FormValue;
  /** The state on the other tab. There is none while the JSON text doesn't parse. */
  switched(): Entered | undefined;
}

export function editorOf(form: Form, { text, ...entered }: Entered, name: string): Editor {
  const viewer = new Viewer(form);
  const shown = viewer.show(viewer.typeAt(0), entered);
  const printed = (): string => textOf("json", shown.value);
  if (text === undefined) {
    const outcome = outcomeOf(shown.value, issuesOf(shown, name));
    return { viewer, shown, outcome, switched: () => ({ ...entered, text: printed() }) };
  }
  const { value, expected } = readText("json", text);
  const issues = expected ? [`Expected ${expected}.`] : issuesOf(viewer.show(shown.type, { value }), name, true);
  const switched = (): Entered | undefined => {
    if (text === printed()) return entered;
    return expected ? undefined : withValue(entered, value);
  };
  return { viewer, shown, outcome: outcomeOf(value, issues), switched };
}

function outcomeOf(value: Json, issues: string[]): FormValue {
  return issues.length > 0 ? { failure: { name: "Not valid yet.", message: issues.join("\n") } } : { value };
}
