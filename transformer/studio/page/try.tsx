import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Failure } from "../protocol.js";
import { RunsCode, type TrialProps, useArguments } from "./arguments.js";
import { RunButtons, submitting } from "./buttons.js";
import { Messages } from "./messages.js";
import { ModelBox, useModelList } from "./model-box.js";
import { RunView } from "./run.js";
import { useStored } from "./stored.js";
import { type Progress, useRepeated, useTrial } from "./trials.js";
import { FailureBox, JsonCode, Notes, Panel, Tabs } from "./widgets.js";

export function TryView(props: TrialProps): JSX.Element {
  const { stub, details, catalog } = props;
  const [preview, run] = [useTrial(stub.id, "preview"), useTrial(stub.id, "run")];
  // Looking at a stub runs nothing: the preview waits until it has been tried.
  const [isTried, setTried] = useState(preview.latest !== undefined);
  const { input, tabs, form, failure } = useArguments(props, () => setTried(true));
  const [model, setModel] = useStored("model", "");
  const { list, remember } = useModelList(catalog);
  const [streams, setStreams] = useStored("streams", true);
  const fields = { input, model: model.trim(), streams };
  useRepeated(preview, isTried && !failure ? fields : undefined, catalog);

  const isRunning = run.latest?.isBusy === true;
  const start = (): void => {
    if (isRunning || failure) return;
    setTried(true);
    remember(fields.model);
    run.start(fields, catalog);
  };
  // Below a long form, the result would come out of sight.
  const wasRunning = useRef(isRunning);
  useEffect(() => {
    if (wasRunning.current !== isRunning)
      document.querySelector(".trial + .stack .panel")?.scrollIntoView({ block: "nearest" });
    wasRunning.current = isRunning;
  }, [isRunning]);
  // The module may have set a model of its own.
  const previewed = fields.model ? undefined : preview.finished?.last("preview")?.model;
  const usual = previewed ?? details.settings.model ?? catalog.defaultModel;
  return (
    <>
      <RunsCode stub={stub} doing="Trying a stub" />
      <div class="columns trial">
        <form {...submitting(start)}>
          <Panel title="Arguments" tools={tabs}>
            {form}
            <div class="row run">
              <ModelBox id="model" label="Model" value={model} placeholder={usual} onChange={setModel} />
              {list}
              <label>
                <input type="checkbox" checked={streams} onChange={() => setStreams(!streams)} /> Stream
              </label>
              <RunButtons label="Run" isRunning={isRunning} isDisabled={failure !== undefined} onStop={run.stop} />
            </div>
          </Panel>
        </form>
        <Preview
          progress={failure ? undefined : preview.finished}
          formFailure={failure}
          isTried={isTried}
          isBusy={preview.latest?.isBusy}
          onTry={() => setTried(true)}
        />
      </div>
      {run.latest && (
        <div class="stack">
          <RunView key={run.latest.id} {...props} progress={run.latest} />
        </div>
      )}
    </>
  );
}

interface PreviewProps {
  progress: Progress | undefined;
  /** Why the form has no value. */
  formFailure: Failure | undefined;
  isTried: boolean;
  isBusy: boolean | undefined;
  onTry(): void;
}

function Preview({ progress, formFailure, isTried, isBusy, onTry }: PreviewProps): JSX.Element {
  const [view, setView] = useStored<"Messages" | "Request">("preview", "Messages");
  const [rendered, request, failure] = [
    progress?.last("messages"),
    progress?.last("preview"),
    formFailure ?? progress?.last("failure"),
  ];
  const shown = view === "Messages" ? rendered : request;
  return (
    <Panel
      title="What is sent"
      tools={<Tabs label="Preview" names={["Messages", "Request"]} current={view} onPick={setView} />}
    >
      <div class="stack" aria-busy={isBusy}>
        {!isTried && !failure && (
          <p class="muted">
            Fill in the form to see the messages and the request. Nothing is sent until you press Run.{" "}
            <button type="button" class="small" onClick={onTry}>
              Show them now
            </button>
          </p>
        )}
        {isTried && !progress && !failure && <p class="muted">Loading the module…</p>}
        <Notes notes={progress?.notes() ?? []} />
        {view === "Messages" && rendered && <Messages messages={rendered.messages} />}
        {view === "Request" && request && (
          <>
            <p class="mono text">{request.url ? `POST ${request.url}` : request.model}</p>
            <Notes notes={request.caveat ? [request.caveat] : []} />
            <JsonCode value={request.body} />
          </>
        )}
        {failure && !shown && <FailureBox failure={failure} />}
      </div>
    </Panel>
  );
}
