import type { JSX } from "preact";
import type { EvalRun } from "../protocol.js";
import { useEvals } from "./api.js";
import { RunsCode, type TrialProps } from "./arguments.js";
import { RunButtons, submitting } from "./buttons.js";
import { Verdict } from "./comparison.js";
import { counted, facts, fixed, timeLeft } from "./figures.js";
import { ModelBox, useModelList } from "./model-box.js";
import { FailedCases, Fields, Score } from "./report.js";
import { useStored } from "./stored.js";
import { type Progress, useTrial } from "./trials.js";
import { FailureBox, Notes, Panel } from "./widgets.js";

export function EvalView({ stub, details, catalog }: TrialProps): JSX.Element {
  const trial = useTrial(stub.id, "eval");
  const { latest } = trial;
  const evals = useEvals(stub.id, latest?.last("report"), latest?.isBusy);
  const [model, setModel] = useStored("model", "");
  const [otherModel, setOtherModel] = useStored("other model", "");
  const [limit, setLimit] = useStored(`limit ${stub.id}`, "");
  const { list, remember } = useModelList(catalog);
  const isRunning = latest?.isBusy === true;
  const isBadLimit = !/^\s*([1-9]\d*)?\s*$/.test(limit);
  const isDisabled = isBadLimit || Boolean(evals?.problem);
  const start = (): void => {
    if (isRunning || isDisabled) return;
    const fields = { model: model.trim(), otherModel: otherModel.trim(), limit: Number(limit) };
    remember(fields.model, fields.otherModel);
    trial.start(fields);
  };
  const problems = [evals?.problem, isBadLimit && "Cases takes a whole number above 0, or nothing for all."];
  return (
    <>
      <RunsCode stub={stub} doing="Scoring a stub" />
      <div class="stack">
        <form {...submitting(start)}>
          <Panel title="Eval" tools={evals?.hasCases && <code class="muted">{evals.file}</code>}>
            <Notes notes={problems.filter((text) => typeof text === "string")} />
            {evals?.file && !evals.hasCases && (
              <p class="muted">
                It has no cases yet. Save a run from Try, or write <code>{evals.file}</code>.
              </p>
            )}
            <div class="row controls">
              <ModelBox
                id="model"
                label="Model"
                value={model}
                placeholder={details.settings.model ?? catalog.defaultModel}
                onChange={setModel}
              />
              <ModelBox
                id="other-model"
                label="Second model"
                value={otherModel}
                placeholder="none"
                onChange={setOtherModel}
              />
              {list}
              <label for="limit">Cases</label>
              <input
                id="limit"
                inputMode="numeric"
                placeholder="all"
                value={limit}
                onInput={(event) => setLimit(event.currentTarget.value)}
              />
              <RunButtons label="Run the eval" isRunning={isRunning} isDisabled={isDisabled} onStop={trial.stop} />
            </div>
            {latest && <Status progress={latest} />}
          </Panel>
        </form>
        {evals && evals.runs.length > 0 && <Runs stub={stub.id} runs={evals.runs} revision={catalog.revision} />}
      </div>
    </>
  );
}

function Status({ progress }: { progress: Progress }): JSX.Element {
  const [now, failure] = [progress.last("progress"), progress.last("failure")];
  const count =
    now &&
    facts(
      now.rounds > 1 && `Model ${now.round + 1} of ${now.rounds}`,
      `${now.done} of ${counted(now.total, "case")}`,
      now.failed > 0 && `${now.failed} with no valid answer`,
    );
  return (
    <>
      <Notes notes={progress.notes()} />
      {progress.isBusy && (
        <div class="row controls" role="status">
          <progress aria-label="Progress" max={now?.total} value={now?.done ?? 0} />
          <span class="muted">
            {facts(count ?? "Loading the module…", !!now?.secondsLeft && timeLeft(now.secondsLeft))}
          </span>
        </div>
      )}
      {progress.isStopped && <p class="muted">{facts("Stopped, so this run has no report", count)}</p>}
      {failure && <FailureBox failure={failure} />}
    </>
  );
}

/** One run, or two side by side. Until the user picks, they are the latest and the one before it. */
function Runs({ stub, runs, revision }: { stub: string; runs: EvalRun[]; revision?: number }): JSX.Element {
  const newest = runs.at(-1) as EvalRun;
  const usual = { newest: newest.number, after: newest.number, before: runs.at(-2)?.number ?? 0 };
  const [stored, setPicked] = useStored(`eval runs ${stub}`, usual);
  const picked = stored.newest === usual.newest ? stored : usual;
  const after = runs.find(({ number }) => number === picked.after) ?? newest;
  const before = runs.find((run) => run.number === picked.before && run !== after);
  const shown = before ? [before, after] : [after];
  const options = (choices: EvalRun[]): JSX.Element[] =>
    choices.map(({ number, model, report }) => (
      <option key={number} value={number}>
        {facts(`Run ${number}`, model, fixed(report.score))}
      </option>
    ));
  return (
    <>
      {runs.length > 1 && (
        <div class="row controls">
          <label for="after">Show</label>
          <select
            id="after"
            value={after.number}
            onChange={(event) => setPicked({ ...picked, after: Number(event.currentTarget.value) })}
          >
            {options(runs)}
          </select>
          <label for="before">against</label>
          <select
            id="before"
            value={before?.number ?? 0}
            onChange={(event) => setPicked({ ...picked, before: Number(event.currentTarget.value) })}
          >
            <option value={0}>no other</option>
            {options(runs.filter((run) => run !== after))}
          </select>
        </div>
      )}
      {before && <Verdict before={before} after={after} />}
      <div class="sides">
        {shown.map((run) => (
          <Score key={run.number} run={run} isOld={run.revision !== revision} />
        ))}
        {!before && <Fields runs={shown} />}
      </div>
      {before && <Fields runs={shown} />}
      <FailedCases key={shown.map(({ number }) => number).join()} runs={shown} />
    </>
  );
}
