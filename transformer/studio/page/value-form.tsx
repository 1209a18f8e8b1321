import type { JSX } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Json } from "../../../src/entries/internal-browser.js";
import type { Form } from "../form-types.js";
import { type Draft, replaced } from "./draft.js";
import { asForm, asText, describeProblem, type Entered, type FormValue, shownOf } from "./entered.js";
import { Field } from "./fields.js";
import { Tabs } from "./widgets.js";

export type { FormValue };

interface EditorProps {
  form: Form;
  /** Starts the name of each control. Empty for a stub's arguments, which have names of their own. */
  name: string;
  entered: Entered;
  /** `isEdit` is false for a switch between the form and JSON. */
  onChange(entered: Entered, isEdit: boolean): void;
}

interface Editor {
  outcome: FormValue;
  tabs: JSX.Element;
  controls: JSX.Element;
}

/** A value of a type, entered in a form or as JSON. */
export function useEditor({ form, name, entered, onChange }: EditorProps): Editor {
  const prefix = useId();
  const shown = useMemo(() => shownOf(form, entered, name), [form, entered, name]);
  const { draft, text, problems, outcome } = shown;
  const [refusedText, setRefusedText] = useState<string>();
  // A file is read while other fields are edited.
  const latest = useRef(shown);
  latest.current = shown;
  const edit = (route: number[], next: Draft): void => {
    if (latest.current.text !== undefined) return;
    latest.current = { ...latest.current, draft: replaced(latest.current.draft, route, next) };
    onChange({ draft: latest.current.draft }, true);
  };
  const pick = (tab: string): void => {
    const next = tab === "JSON" ? asText(form, shown) : asForm(form, shown);
    setRefusedText(next ? undefined : text);
    if (next) onChange(next, false);
  };
  const controls =
    text === undefined ? (
      <Field editing={{ form, prefix, problems, edit }} index={0} draft={draft} route={[]} path={name} />
    ) : (
      <>
        <textarea
          class="mono"
          aria-label={`${name || "Arguments"} as JSON`}
          aria-invalid={problems.length > 0}
          spellcheck={false}
          value={text}
          onInput={(event) => onChange({ draft, text: event.currentTarget.value }, true)}
        />
        {problems.length > 0 && <p class="problem text">{problems.map(describeProblem).join("\n")}</p>}
        {refusedText === text && shown.needsText && (
          <p class="box warning" role="alert">
            The form cannot show this JSON. Fix it, or{" "}
            <button type="button" class="small" onClick={() => onChange({ draft }, true)}>
              Discard the edit
            </button>
          </p>
        )}
      </>
    );
  const current = text === undefined ? "Form" : "JSON";
  return {
    outcome,
    controls,
    tabs: <Tabs label="Enter as" names={["Form", "JSON"]} current={current} onPick={pick} />,
  };
}

interface ValueFormProps {
  form: Form;
  /** Wire JSON. It is read once. */
  initial?: Json;
  name?: string;
  /** Called at the start too. */
  onChange(outcome: FormValue): void;
}

/** A form that keeps its own state, such as one to correct an answer in. */
export function ValueForm({ form, initial, name = "answer", onChange }: ValueFormProps): JSX.Element {
  const [entered, setEntered] = useState<Entered>({ value: initial });
  const { outcome, tabs, controls } = useEditor({ form, name, entered, onChange: setEntered });
  useLayoutEffect(() => onChange(outcome), [outcome]);
  return (
    <div class="fields value-form">
      {tabs}
      {controls}
    </div>
  );
}
