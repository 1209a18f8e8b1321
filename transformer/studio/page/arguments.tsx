import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Catalog, Failure, StubDetails, StubEntry } from "../protocol.js";
import { type Entered, fromStored, type StoredForm, withoutFiles } from "./entered.js";
import { useStored } from "./stored.js";
import { useEditor } from "./value-form.js";
import { Notes } from "./widgets.js";

export interface TrialProps {
  stub: StubEntry;
  details: StubDetails;
  catalog: Catalog;
}

interface Arguments {
  /** As JSON text. Empty if there is a `failure`. */
  input: string;
  /** Why what was entered has no value. */
  failure?: Failure;
  tabs: JSX.Element;
  form: JSX.Element;
}

const UNTOUCHED: Entered = {};

/** A stub's arguments, entered in a form or as JSON. */
export function useArguments({ stub, details: { form, formNotes } }: TrialProps, onEdit?: () => void): Arguments {
  const [stored, store] = useStored<StoredForm>(`arguments ${stub.id}`, UNTOUCHED, withoutFiles);
  const entered = useMemo(() => fromStored(stored), [stored]);
  const onChange = (next: Entered, isEdit: boolean): void => {
    store({ ...next, version: 3 });
    if (isEdit) onEdit?.();
  };
  const takesNone = form[0]?.kind === "object" && form[0].fields.length === 0;
  const { outcome, tabs, controls } = useEditor({ form, name: "", entered: takesNone ? UNTOUCHED : entered, onChange });
  return {
    input: outcome.failure ? "" : JSON.stringify(outcome.value),
    failure: outcome.failure,
    tabs,
    form: (
      <>
        {takesNone ? <p class="muted">It takes no arguments.</p> : controls}
        <Notes notes={formNotes} />
      </>
    ),
  };
}

export function RunsCode({ stub, doing }: { stub: StubEntry; doing: string }): JSX.Element {
  return (
    <p class="muted notice">
      {doing} runs its module, <code>{stub.file}</code>, and all that it imports. Prompt, Schema and Code run nothing.
    </p>
  );
}
