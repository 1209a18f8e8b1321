import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Form } from "../form-types.js";
import type { StubEntry } from "../protocol.js";
import { useEvals } from "./api.js";
import { Button } from "./buttons.js";
import type { Entered } from "./entered.js";
import { type Progress, useTrial } from "./trials.js";
import { useEditor } from "./value-form.js";
import { FailureBox, Notes, Panel } from "./widgets.js";

/** Kept outside the component, so that a look at another view loses none. */
const corrections = new WeakMap<Progress, Entered>();

/** Saves a run's arguments, and the answer that it should have given. */
export function SaveCase(props: { stub: StubEntry; form: Form; run: Progress; onClose(): void }): JSX.Element {
  const { stub, form, run, onClose } = props;
  const saving = useTrial(stub.id, "saveCase");
  const evals = useEvals(stub.id);
  const [entered, setEntered] = useState<Entered>(corrections.get(run) ?? { value: run.last("result")?.value });
  corrections.set(run, entered);
  const { outcome, tabs, controls } = useEditor({ form, name: "answer", entered, onChange: setEntered });
  useEffect(() => {
    document.querySelector('[aria-label="Save as a case"]')?.scrollIntoView({ block: "nearest" });
  }, []);
  const { input } = run.fields;
  const expected = outcome.failure ? undefined : JSON.stringify(outcome.value);
  const { latest } = saving;
  const own = latest?.project === run && latest.fields.expected === expected ? latest : undefined;
  const isDisabled = expected === undefined || Boolean(evals?.problem) || own?.isBusy;
  return (
    <Panel
      title="Save as a case"
      tools={[
        <code key="file" class="muted">
          {evals?.file}
        </code>,
        tabs,
      ]}
    >
      <p class="muted">Correct the answer to what it should be. The case has the arguments of this run.</p>
      <Notes notes={evals?.problem ? [evals.problem] : []} />
      {controls}
      {own && <Saved progress={own} />}
      <div class="row">
        <Button class="primary" aria-disabled={isDisabled} onClick={() => saving.start({ input, expected }, run)}>
          Save the case
        </Button>
        <Button onClick={onClose}>Close</Button>
      </div>
    </Panel>
  );
}

/** Where something was saved, or why it was not. */
export function Saved({ progress }: { progress: Progress }): JSX.Element | null {
  const [saved, failure] = [progress.last("saved"), progress.last("failure")];
  if (!saved) return failure ? <FailureBox failure={{ ...failure, name: "Not saved." }} /> : null;
  return (
    <p class="box good" role="status">
      Saved in <code>{saved.file}</code>
      {saved.line && `, on line ${saved.line}`}.
    </p>
  );
}
