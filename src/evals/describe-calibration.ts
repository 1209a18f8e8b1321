// A calibration, as text for a terminal.
import type { Calibration } from "../confidence/calibration.js";
import { counted, percent, table } from "./describe.js";

const ERROR_RATES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3];

export function describeCalibration(calibration: Calibration): string {
  const { stub, cases, after, estimates } = calibration;
  const passedOn = after.length > 0 ? " that the earlier stages pass on" : "";
  const rows = ERROR_RATES.flatMap((rate) => estimates.findLast(({ error }) => error <= rate) ?? []);
  const shown = [...new Set([...rows, ...estimates.slice(-1)])].map(({ share, error }) => [share, error].map(percent));
  return [
    `${stub}, on ${counted(cases, "distinct case")}${passedOn}: ${describePromise(calibration)}`,
    shown.length > 0 && `Estimates, which are not promised:\n${table([["Surest answers", "Wrong"], ...shown])}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function describePromise({ cut, sureShare, maxError, casesNeeded, cases, estimates }: Calibration): string {
  if (cases > 0 && estimates.length === 0)
    return "nothing is sure, as no call gave an answer that could be. Try declaim eval.";
  const most = percent(maxError);
  if (cut !== null)
    return `${percent(sureShare)} are sure. With 95% confidence, at most ${most} of sure answers are wrong.`;
  return casesNeeded === undefined
    ? `nothing is sure, as even the surest answers are not clearly under ${most} wrong. Improve the stub, or allow more errors.`
    : `nothing is sure. To promise at most ${most} wrong takes about ${counted(casesNeeded, "case")} or more.`;
}
