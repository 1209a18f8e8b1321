// Reviews the output of `declaim run`, one row at a time.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Json } from "../../../src/entries/internal-browser.js";
import type { Trial } from "../protocol.js";
import type { Order, ReviewState } from "../review-types.js";
import { post } from "./api.js";
import { RunsCode, type TrialProps } from "./arguments.js";
import { Button, submitting } from "./buttons.js";
import { counted } from "./figures.js";
import { Learning } from "./learning.js";
import { RowCard } from "./review-row.js";
import { useStored } from "./stored.js";
import { useTrial } from "./trials.js";
import { FailureBox, Notes, Panel, Tabs } from "./widgets.js";

const ORDERS = { unsure: "Least sure first", random: "Random sample" } as const;
const PURPOSES = {
  unsure: "These rows become cases for training only, as they are harder than the rest.",
  random: "These rows become the cases that measure the error. Leave none out, or the sample is not random.",
};

/** What can be undone. */
interface Step {
  row: string;
  order: Order;
  isSkip: boolean;
  /** Of a case that was moved to the sample: its answer in the file for training. */
  trained?: Json;
}

interface Sitting {
  file: string;
  folder: string;
  order: Order;
  steps: Step[];
}

export function ReviewView(props: TrialProps): JSX.Element {
  const { stub, details, catalog } = props;
  const trial = useTrial(stub.id, "review");
  const [sitting, setSitting] = useStored<Sitting | undefined>(`review ${stub.id}`, undefined);
  const [state, setState] = useState<ReviewState>();
  const isBusy = trial.latest?.isBusy === true;

  /** `next` is kept only if the step was taken. */
  async function go(next: Sitting, step: Partial<Trial> = {}, onceSaved = next): Promise<void> {
    const { file, folder, order, steps } = next;
    const skipped = steps.flatMap((one) => (one.isSkip && one.order === order ? one.row : [])).join(" ");
    const progress = await trial.start({ file, folder, order, skipped, ...step });
    const reached = progress.last("review");
    if (reached) setSitting({ ...(progress.last("saved") ? onceSaved : next), order: reached.order });
    if (reached || (!step.step && !progress.isStopped)) setState(reached);
  }
  useEffect(() => void (sitting && !isBusy && go(sitting)), [catalog]);

  const { row, trained, order = "unsure" } = state ?? {};
  const last = sitting?.steps.at(-1);
  const withStep = (from: Sitting, isSkip: boolean): Sitting => ({
    ...from,
    steps: [...from.steps, { row: row?.key ?? "", order, isSkip, trained }],
  });
  const failure = trial.finished?.last("failure");
  const isRefused = failure !== undefined && trial.finished?.fields.step === "save";
  const actions = sitting && {
    save: (expected: string) => go(sitting, { step: "save", row: row?.key, expected }, withStep(sitting, false)),
    skip: order === "unsure" || isRefused ? () => go(withStep(sitting, true)) : undefined,
    undo:
      last &&
      (() => {
        const step = last.isSkip ? {} : { step: "undo", row: last.row, expected: JSON.stringify(last.trained) };
        return go({ ...sitting, order: last.order, steps: sitting.steps.slice(0, -1) }, step);
      }),
  };
  const open = (file: string, folder: string): unknown =>
    isBusy || go({ order: "unsure", ...sitting, file, folder, steps: file === sitting?.file ? sitting.steps : [] });
  const pick = (name: string): unknown =>
    isBusy || (sitting && go({ ...sitting, order: name === ORDERS.random ? "random" : "unsure" }));
  const problems = (
    <>
      <Notes notes={trial.finished?.notes() ?? []} />
      {failure && <FailureBox failure={isRefused ? { ...failure, name: "Not saved." } : failure} />}
    </>
  );
  if (!details.resultForm) return <p class="muted">This stub gives no value that could be reviewed.</p>;
  return (
    <>
      {!state && <RunsCode stub={stub} doing="Reviewing a stub" />}
      <div class="columns review">
        <div class="stack">
          <Panel
            title="Review"
            tools={state && <Tabs label="Order" names={Object.values(ORDERS)} current={ORDERS[order]} onPick={pick} />}
          >
            <OutputPicker
              name={stub.name}
              opened={sitting}
              needsFolder={failure?.name === "Documents:"}
              onOpen={open}
            />
            {state && (
              <p class="muted" role="status">
                {state.reviewed.toLocaleString("en")} of {counted(state.total, "row")} reviewed. {PURPOSES[order]}
              </p>
            )}
            {!state && isBusy && <p class="muted">Reading the file…</p>}
            {!state && !isBusy && problems}
          </Panel>
          {state && actions && (
            <RowCard
              key={`${order} ${row?.key}`}
              stub={stub.id}
              state={state}
              form={details.resultForm}
              isBusy={isBusy}
              {...actions}
            >
              {problems}
            </RowCard>
          )}
        </div>
        <Learning {...props} files={state?.files} />
      </div>
    </>
  );
}

function OutputPicker(props: {
  name: string;
  opened: Sitting | undefined;
  needsFolder: boolean;
  onOpen(file: string, folder: string): void;
}): JSX.Element {
  const { name, opened, needsFolder, onOpen } = props;
  const [outputs, setOutputs] = useState<string[]>([]);
  useEffect(() => void post("/outputs", {}, {}, setOutputs).catch(() => {}), []);
  const [typed, setTyped] = useState(opened?.file);
  const [folder, setFolder] = useState(opened?.folder ?? "");
  const file = typed ?? outputs[0] ?? "";
  return (
    <form class="fields" {...submitting(() => onOpen(file.trim(), folder.trim()))}>
      <div class="row controls">
        <label for="output">Output</label>
        <input
          id="output"
          list="outputs"
          required
          value={file}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <datalist id="outputs">
          {outputs.map((path) => (
            <option key={path} value={path} />
          ))}
        </datalist>
        {(needsFolder || opened?.folder || folder) && (
          <>
            <label for="folder">Documents</label>
            <input id="folder" value={folder} onInput={(event) => setFolder(event.currentTarget.value)} />
          </>
        )}
        <Button type="submit" class={opened ? undefined : "primary"}>
          Open
        </Button>
      </div>
      {!opened && (
        <p class="muted">
          Open a file that <code>declaim run {name} INPUT --out FILE</code> wrote. Each answer that you accept or
          correct becomes a case.
        </p>
      )}
    </form>
  );
}
