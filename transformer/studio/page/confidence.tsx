import type { JSX } from "preact";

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
