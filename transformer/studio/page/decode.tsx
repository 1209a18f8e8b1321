import type { JSX } from "preact";
import { RunsCode, type TrialProps, useArguments } from "./arguments.js";
import { useStored } from "./stored.js";
import { useRepeated, useTrial } from "./trials.js";
import { useValueView } from "./value.js";
import { FailureBox, Notes, Panel, Tabs } from "./widgets.js";

export function DecodeView(props: TrialProps): JSX.Element {
  const { stub, details, catalog } = props;
  const trial = useTrial(stub.id, "decode");
  const [reply, setReply] = useStored(`reply ${stub.id}`, "");
  const [dialect, setDialect] = useStored("dialect", "neutral");
  const { input, failure: misfit, tabs: inputTabs, form } = useArguments(props);
  const { needsArguments } = details;
  const unready = needsArguments ? misfit : undefined;
  const isEmpty = reply.trim() === "";
  useRepeated(trial, !isEmpty && !unready ? { input, reply, dialect } : undefined, catalog);
  const progress = isEmpty || unready ? undefined : trial.finished;
  const [result, failure] = [progress?.last("result"), unready ?? progress?.last("failure")];
  const { tabs, view } = useValueView(result?.value, result?.printed);
  if (details.answer !== "value")
    return <p class="muted">This stub's answer has no schema, so there is nothing to decode.</p>;

  const names = details.dialects.map(({ name }) => name);
  const isSentAsItIs = !details.dialects.find(({ name }) => name === dialect)?.schemas[0]?.strict;
  return (
    <>
      <RunsCode stub={stub} doing="Decoding a stub's reply" />
      <div class="columns">
        <div class="stack">
          <Panel title="Reply" tools={<Tabs label="Dialect" names={names} current={dialect} onPick={setDialect} />}>
            <textarea
              class="mono tall"
              aria-label="A model's reply"
              placeholder="Paste what a model wrote. Code fences and prose around the JSON are fine."
              spellcheck={false}
              value={reply}
              onInput={(event) => setReply(event.currentTarget.value)}
            />
            {isSentAsItIs && dialect !== "neutral" && (
              <p class="muted">The schema is not strict in this dialect, so replies are neutral.</p>
            )}
          </Panel>
          {needsArguments && (
            <Panel title="Arguments, which the answer depends on" tools={inputTabs}>
              {form}
            </Panel>
          )}
        </div>
        <Panel title="Decoded" tools={tabs}>
          <div class="stack" aria-busy={trial.latest?.isBusy}>
            <Notes notes={progress?.notes() ?? []} />
            {view}
            {failure && <FailureBox failure={failure} />}
            {!progress && !failure && <p class="muted">The value shows here, or each issue at its path.</p>}
            {result && details.settings.check && <p class="muted">The @check is not run here.</p>}
          </div>
        </Panel>
      </div>
    </>
  );
}
