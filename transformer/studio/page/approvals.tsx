import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { RequestedCall } from "../../../src/entries/internal-browser.js";
import { Button } from "./buttons.js";
import type { Progress } from "./trials.js";

/** The calls that wait for a decision. */
export function Approvals({ calls, progress }: { calls: RequestedCall[]; progress: Progress }): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  const hasDecided = useRef(false);
  // The focus goes to the next request, and not to its Approve, which a second Enter would press.
  useLayoutEffect(() => {
    const isLost = [document.body, list.current].includes(document.activeElement as HTMLElement);
    if (hasDecided.current && isLost) (list.current?.querySelector("fieldset") ?? list.current)?.focus();
  }, [calls.map(({ id }) => id).join()]);
  const decide = (id: string, isApproved: boolean): void => {
    hasDecided.current = true;
    progress.decide(id, isApproved);
  };
  return (
    <div ref={list} class="stack approvals" tabIndex={-1}>
      {calls.map(({ id, name, arguments: text }) => (
        <fieldset key={id} class="box warning approval" aria-label={`Approval of ${name}`} tabIndex={-1}>
          <p>
            <strong>{name}</strong> needs approval. If you approve, it really runs.
          </p>
          <pre>{text}</pre>
          <div class="row">
            <Button onClick={() => decide(id, true)}>Approve</Button>
            <Button onClick={() => decide(id, false)}>Deny</Button>
          </div>
        </fieldset>
      ))}
    </div>
  );
}
