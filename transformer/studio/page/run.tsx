import type { JSX } from "preact";
import { addUsage, noUsage, sourcesOf } from "../../../src/entries/internal-browser.js";
import type { Form } from "../form-types.js";
import { Approvals } from "./approvals.js";
import type { TrialProps } from "./arguments.js";
import { Button } from "./buttons.js";
import { Origin } from "./confidence.js";
import { costText, counted, duration, facts, isReported, tokensText } from "./figures.js";
import { Quotes, useQuoting } from "./quotes.js";
import { SaveCase } from "./save-case.js";
import { Sources } from "./sources.js";
import { Steps, usageOf } from "./steps.js";
import { useStored } from "./stored.js";
import type { Progress } from "./trials.js";
import { useValueView } from "./value.js";
import { FailureBox, Notes, Panel } from "./widgets.js";

export function RunView({ progress, ...props }: TrialProps & { progress: Progress }): JSX.Element {
  const { stub, details, catalog } = props;
  const { isBusy, isStopped } = progress;
  const [result, failure, quoted] = [progress.last("result"), progress.last("failure"), progress.last("quotes")];
  // What streamed in before a failure was never valid.
  const shown = result ?? (isBusy && !failure ? progress.last("partial") : undefined);
  const quoting = useQuoting(quoted?.texts);
  const { tabs, view } = useValueView(shown?.value, result?.printed, {
    quoting,
    confidences: result?.assessment?.fields,
  });
  const chunks = progress.last("chunks");
  const [savingRun, setSavingRun] = useStored(`saving ${stub.id}`, "");
  const isSaving = savingRun === progress.id;
  const waiting = isBusy ? progress.undecided() : [];
  const [state, tone] = isBusy
    ? waiting.length > 0
      ? ["needs approval", "warning"]
      : ["running", ""]
    : result
      ? ["valid", "good"]
      : isStopped
        ? ["stopped", ""]
        : ["failed", "error"];
  const canSave = !isBusy && details.resultForm && (result || progress.all("request").length > 0);
  return (
    <>
      <div class={quoted ? "columns quoting" : undefined}>
        <Panel
          title="Result"
          tools={
            <>
              <span role="status" class="muted">
                <span class={`badge ${tone}`}>{state}</span>{" "}
                {facts(
                  result && duration(result.at),
                  result && chunks && counted(chunks.total, "chunk"),
                  totalTokens(progress),
                )}
              </span>
              {tabs}
            </>
          }
        >
          {progress.project !== catalog && <p class="muted">This run is from before the last edit.</p>}
          <Notes notes={progress.notes()} />
          {result && <Origin {...result} />}
          {view}
          {failure && <FailureBox failure={failure} />}
          {isBusy && chunks && !failure && (
            <div class="row controls">
              <progress aria-label="Chunks" max={chunks.total} value={chunks.done} />
              <span class="muted">{`${chunks.done} of ${counted(chunks.total, "chunk")}`}</span>
            </div>
          )}
          <Approvals calls={waiting} progress={progress} />
          {isBusy && !failure && !result && waiting.length === 0 && <p class="muted">{activityOf(progress)}</p>}
          {isStopped && !result && <p class="muted">Stopped before it had an answer.</p>}
          {canSave && !isSaving && (
            <Button class="small" onClick={() => setSavingRun(progress.id)}>
              Save as a case…
            </Button>
          )}
        </Panel>
        {quoted && (
          <div class="stack">
            {quoted.texts.map((source) => (
              <Quotes key={source.parameter} source={source} quoting={quoting} />
            ))}
          </div>
        )}
      </div>
      {canSave && isSaving && (
        <SaveCase stub={stub} form={details.resultForm as Form} run={progress} onClose={() => setSavingRun("")} />
      )}
      <Sources sources={sourcesOf(progress.all("reply").map(({ message }) => message))} />
      <Steps progress={progress} stub={stub} />
    </>
  );
}

function totalTokens(progress: Progress): string | undefined {
  const usages = progress.all("reply").map(usageOf);
  if (usages.length === 0) return undefined;
  const total = usages.reduce(addUsage, noUsage());
  const silent = usages.filter((usage) => !isReported(usage)).length;
  return facts(
    tokensText(total) +
      (silent > 0 && isReported(total) ? `, and none reported for ${counted(silent, "request")}` : ""),
    costText(...progress.all("reply").map(({ dollars }) => dollars)),
  );
}

/** What a run is waiting for. */
function activityOf(progress: Progress): string {
  const requests = progress.all("request");
  const ended = new Set([...progress.all("reply"), ...progress.all("unanswered")].map(({ step }) => step));
  const open = requests.findLast(({ step }) => !ended.has(step));
  const working = progress.last("working")?.on ?? [];
  if (working.length > 0) return `Running ${working.join(" and ")}…`;
  if (open) {
    const tries = progress.all("retry").filter(({ step }) => step === open.step).length;
    return tries > 0 ? `Waiting for the model, on try ${tries + 1}…` : "Waiting for the model…";
  }
  const last = requests.at(-1);
  if (!last) return progress.last("working") ? "Preparing the request…" : "Loading the module…";
  // Only the run's own stub says which of its tools have ended.
  const calls = progress.all("reply").find(({ step }) => step === last.step)?.message.toolCalls ?? [];
  if (last.conversation === 1 || calls.length === 0) return `Running the code of ${last.stub}…`;
  return `Running the tool ${calls.map(({ name }) => name).join(" or ")}, for ${last.stub}…`;
}
