import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { type Comparison, compare, comparisonNotes, describeChange } from "../../../src/entries/internal-browser.js";
import type { EvalRun } from "../protocol.js";
import { Notes } from "./widgets.js";

const TONES = { better: "good", worse: "error", unclear: "neutral", none: "neutral" };

export function Verdict({ before, after }: { before: EvalRun; after: EvalRun }): JSX.Element {
  const comparison = useMemo((): Comparison | string => {
    try {
      return compare(before.report, after.report);
    } catch (error) {
      return (error as Error).message;
    }
  }, [before, after]);
  if (typeof comparison === "string") return <Notes notes={[comparison]} />;
  const { verdict, reason } = comparison;
  const heads = {
    better: `Run ${after.number} is better than run ${before.number}:`,
    worse: `Run ${after.number} is worse than run ${before.number}:`,
    unclear: `No clear change from run ${before.number} to run ${after.number}:`,
    none: `No verdict on runs ${before.number} and ${after.number}.`,
  };
  return (
    <section class={`box ${TONES[verdict]}`} aria-label="Verdict">
      <strong>{heads[verdict]}</strong>{" "}
      {reason ?? [`${describeChange(comparison)}.`, ...comparisonNotes(comparison)].join(" ")}
    </section>
  );
}
