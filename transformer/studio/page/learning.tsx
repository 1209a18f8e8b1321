// Learns a stub from its cases, as `declaim learn` does, and shows what came of it.
import type { JSX } from "preact";
import type { ReviewState } from "../review-types.js";
import type { TrialProps } from "./arguments.js";
import { RunButtons, submitting } from "./buttons.js";
import { ErrorChart } from "./error-chart.js";
import { counted } from "./figures.js";
import { useStored } from "./stored.js";
import { type EventOf, useTrial } from "./trials.js";
import { FailureBox, Notes, Panel } from "./widgets.js";

export function Learning({ stub, files }: TrialProps & Partial<Pick<ReviewState, "files">>): JSX.Element {
  const trial = useTrial(stub.id, "learn");
  const [percent, setPercent] = useStored(`most error ${stub.id}`, "");
  const [last, setLast] = useStored<EventOf<"learned"> | undefined>(`learned ${stub.id}`, undefined);
  const [model] = useStored("model", "");
  const { latest } = trial;
  const [isRunning, labelled, failure] = [latest?.isBusy === true, latest?.last("progress"), latest?.last("failure")];
  const maxError = Number(`${percent.trim() || 0}e-2`);
  const isBad = percent.trim() !== "" && !(maxError > 0 && maxError < 1);
  const start = async (): Promise<void> => {
    if (isRunning || isBad) return;
    const learned = (await trial.start({ maxError, model: model.trim() })).last("learned");
    if (learned) setLast(learned);
  };
  return (
    <form {...submitting(start)}>
      <Panel title="Learn" tools={last && <code class="muted">{last.file}</code>}>
        {files && (
          <table class="files">
            <tbody>
              <FileRow purpose="For training only" {...files.unsure} />
              <FileRow purpose="Random sample" {...files.random} />
            </tbody>
          </table>
        )}
        <div class="row controls">
          <label for="max-error">Max error, in %</label>
          <input
            id="max-error"
            inputMode="decimal"
            placeholder="as before"
            value={percent}
            onInput={(event) => setPercent(event.currentTarget.value)}
          />
          <RunButtons
            label={last ? "Learn again" : "Learn"}
            isRunning={isRunning}
            isDisabled={isBad}
            onStop={trial.stop}
          />
        </div>
        <Notes notes={isBad ? ["Max error takes a number above 0 and below 100."] : (latest?.notes() ?? [])} />
        {isRunning && (
          <p class="muted" role="status">
            {labelled && labelled.done < labelled.total
              ? `Labelled ${labelled.done} of ${labelled.total}…`
              : "Learning…"}
          </p>
        )}
        {failure && <FailureBox failure={failure} />}
        {last && <ErrorChart curve={last.curve} before={last.before} />}
        {last ? (
          <p class="text">{last.summary}</p>
        ) : (
          <p class="muted">Trains a small model on the cases, and shows how much it can answer at that error.</p>
        )}
      </Panel>
    </form>
  );
}

function FileRow({ purpose, name, cases }: { purpose: string; name: string; cases: number }): JSX.Element {
  return (
    <tr>
      <td>{purpose}</td>
      <td>
        <code class="muted text">{name}</code>
      </td>
      <td>{counted(cases, "case")}</td>
    </tr>
  );
}
