import type { JSX } from "preact";
import type { EventOf } from "./trials.js";

export function Confidence({ value }: { value: number }): JSX.Element {
  // Rounded down, so that only certainty reads as 100%.
  const percent = Math.floor(value * 100 + 1e-9);
  return (
    <span class={`confidence ${value < 0.5 ? "error" : value < 0.9 ? "warning" : "good"}`} title="Confidence">
      <span class="gauge" style={{ backgroundSize: `${percent}%` }} />
      {percent}%
    </span>
  );
}

/** How far a whole answer can be trusted, if that is known. */
export function Sureness({ confidence, isSure }: { confidence?: number; isSure?: boolean }): JSX.Element | null {
  if (confidence === undefined) return null;
  return (
    <span class="row controls">
      <span class={`badge ${isSure ? "good" : "warning"}`}>{isSure ? "sure" : "not sure"}</span>
      <Confidence value={confidence} />
    </span>
  );
}

/** What a wrapper tells of its result. */
export function Origin({ assessment, stage }: EventOf<"result">): JSX.Element | null {
  if (!assessment && !stage) return null;
  return (
    <div class="row controls origin">
      {assessment && <span>The whole answer</span>}
      <Sureness {...assessment} />
      {stage && (
        <span>
          Answered by stub {stage.number} of {stage.of}: <code>{stage.stub}</code>,{" "}
          {stage.model ? <code>{stage.model}</code> : "learned"}
        </span>
      )}
    </div>
  );
}
