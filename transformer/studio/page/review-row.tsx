import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Json } from "../../../src/entries/internal-browser.js";
import type { Form } from "../form-types.js";
import type { ReviewState } from "../review-types.js";
import { Button } from "./buttons.js";
import { Sureness } from "./confidence.js";
import type { Entered } from "./entered.js";
import { MarkedText, useQuoting } from "./quotes.js";
import { useStored } from "./stored.js";
import { MarkedValue } from "./value.js";
import { useEditor } from "./value-form.js";
import { Notes, Panel } from "./widgets.js";

const MOVES = "You reviewed this row for training, and this is your answer. Saving it moves it to the sample.";

interface RowProps {
  stub: string;
  state: ReviewState;
  form: Form;
  isBusy: boolean;
  save(expected: string): void;
  skip?(): void;
  undo?(): void;
  children: ComponentChildren;
}

/** One row's arguments and answer. It takes the keys while it has the focus. */
export function RowCard({ stub, state, form, isBusy, save, skip, undo, children }: RowProps): JSX.Element {
  const { row, trained, quotes } = state;
  const quoting = useQuoting(quotes);
  const initial = trained === undefined ? row?.answer : trained;
  // A correction outlasts a look at another view, but not its row.
  const [kept, keep] = useStored<{ key?: string; entered?: Entered }>(`correction ${stub}`, {});
  const correction = kept.key === row?.key ? kept.entered : undefined;
  const entered = useMemo(() => correction ?? { value: initial }, [correction, initial]);
  const correct = (next: Entered): void => keep({ key: row?.key, entered: next });
  const { outcome, tabs, controls } = useEditor({ form, name: "answer", entered, onChange: correct });
  const card = useRef<HTMLFieldSetElement>(null);
  const focus = (): void => card.current?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    if (!correction) keep({});
    // The arrow keys may be on their way through the views.
    if (!document.querySelector(".tabs :focus-visible")) focus();
    // The row before may have been long.
    if ((card.current?.getBoundingClientRect().top ?? 0) < 0) card.current?.scrollIntoView();
  }, []);

  // With no answer to accept, the form's blanks must not pass for one on a stray key.
  const isReady = row && !outcome.failure && (initial !== undefined || correction);
  const accept = isReady ? () => save(JSON.stringify(outcome.value)) : undefined;
  const edit = (): void => {
    correct(entered);
    card.current?.querySelector<HTMLElement>(".answer :is(textarea, select, input, button)")?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, ctrlKey, metaKey, altKey } = event;
    const isIn = (selector: string): boolean => (event.target as Element).matches(selector);
    const isPlain = !ctrlKey && !metaKey && !altKey;
    const letters: Record<string, (() => void) | undefined> = { e: edit, s: skip, u: undo };
    let action = isPlain && !isIn("textarea, select, input") ? letters[key.toLowerCase()] : undefined;
    if (key === "Enter" && !(isPlain && isIn("textarea, button"))) action = accept;
    if (key === "Escape") action = focus;
    if (!action) return;
    event.preventDefault();
    // A held key, or one pressed before the next row is shown, would accept what nobody has seen.
    if (!event.repeat && !isBusy) action();
  };
  const button = (label: string, key: string, action?: () => void, style?: string): JSX.Element => (
    <Button class={style} aria-label={label} aria-disabled={!action || isBusy} onClick={action}>
      {label} <kbd>{key}</kbd>
    </Button>
  );
  return (
    <fieldset ref={card} class="card" aria-label="Row" tabIndex={-1} onKeyDown={onKeyDown}>
      <Panel
        title={row ? `Line ${row.line}` : "No rows left"}
        tools={
          row && (
            <>
              <Sureness {...row} />
              {tabs}
            </>
          )
        }
      >
        {Object.entries(row?.args ?? {}).map(([name, value]) => {
          const source = quotes.find(({ parameter }) => parameter === name);
          return (
            <div key={name} class="message user argument">
              <span class="speaker">{name}</span>
              {source ? (
                <MarkedText source={source} quoting={quoting} />
              ) : (
                <MarkedValue value={value as Json} marks={{}} />
              )}
            </div>
          );
        })}
        <Notes notes={trained !== undefined ? [MOVES] : row?.error ? [`The call failed: ${row.error}`] : []} />
        {quotes.length > 0 && initial !== undefined && <MarkedValue value={initial} marks={{ quoting }} />}
        {row ? (
          <div class="fields answer">{controls}</div>
        ) : (
          <p class="muted">Each row in this order is reviewed or skipped.</p>
        )}
        <div class="row run">
          {children}
          {button(correction || initial === undefined ? "Save" : "Accept", "Enter", accept, "primary")}
          {button("Correct", "E", row && edit)}
          {button("Skip", "S", row && skip)}
          {button("Undo", "U", undo)}
        </div>
      </Panel>
    </fieldset>
  );
}
