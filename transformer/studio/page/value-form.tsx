import type { JSX } from "preact";
import { useId, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Json } from "../../../src/entries/internal-browser.js";
import type { Form } from "../form-types.js";
import { editorOf, type FormValue } from "./editor.js";
import type { Entered } from "./entered.js";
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

/** A value of a type, entered in a form or as JSON. */
export function useEditor(props: EditorProps): { outcome: FormValue; tabs: JSX.Element; controls: JSX.Element } {
  const { form, name, entered, onChange } = props;
  const id = useId();
  const { viewer, shown, outcome, switched } = useMemo(() => editorOf(form, entered, name), [form, entered, name]);
  const [refusedText, setRefusedText] = useState<string>();
  const { text } = entered;
  const current = text === undefined ? "Form" : "JSON";
  const pick = (tab: string): void => {
    const next = tab === current ? entered : switched();
    setRefusedText(next ? undefined : text);
    if (next) onChange(next, false);
  };
  const setText = (text?: string): void => onChange({ ...entered, text }, true);
  const controls =
    text === undefined ? (
      <Field viewer={viewer} shown={shown} id={id} path={name} set={(next) => onChange(next, true)} />
    ) : (
      <>
        <textarea
          class="mono"
          aria-label={`${name || "Arguments"} as JSON`}
          aria-invalid={outcome.failure !== undefined}
          spellcheck={false}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        {outcome.failure && <p class="problem text">{outcome.failure.message}</p>}
        {refusedText === text && (
          <p class="box warning" role="alert">
            The form cannot show this JSON. Fix it, or{" "}
            <button type="button" class="small" onClick={() => setText()}>
              Discard the edit
            </button>
          </p>
        )}
      </>
    );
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
