import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useEvals } from "./api.js";
import type { TrialProps } from "./arguments.js";
import { Button } from "./buttons.js";
import { type Progress, useTrial } from "./trials.js";
import { type FormValue, ValueForm } from "./value-form.js";
import { FailureBox, Notes, Panel } from "./widgets.js";

/** Saves a run's arguments, and the answer that it should have given. */
export function SaveCase(props: TrialProps & { run: Progress; onClose(): void }): JSX.Element | null {
  const { stub, details, catalog, run, onClose } = props;
  const saving = useTrial(stub.id, "saveCase");
  const evals = useEvals(stub.id, catalog);
  const [answer, setAnswer] = useState<FormValue>();
  useEffect(() => {
    document.querySelector('[aria-label="Save as a case"]')?.scrollIntoView({ block: "nearest" });
  }, []);
  if (!details.resultForm) return null;
  const { input } = run.fields;
  const expected = answer && !answer.failure ? JSON.stringify(answer.value) : undefined;
  const { latest } = saving;
  const own = latest?.project === run && latest.fields.expected === expected ? latest : undefined;
  const isDisabled = expected === undefined || Boolean(evals?.problem) || own?.isBusy;
  return (
    <Panel title="Save as a case" tools={evals?.file && <code class="muted">{evals.file}</code>}>
      <p class="muted">Correct the answer to what it should be. The case has the arguments of this run.</p>
      <Notes notes={evals?.problem ? [evals.problem] : []} />
      <ValueForm form={details.resultForm} initial={run.last("result")?.value} name="answer" onChange={setAnswer} />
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
