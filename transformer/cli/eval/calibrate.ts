// The worker's part of `declaim calibrate`.
import { assess, type CalibrateOptions, type Calibration } from "../../../src/entries/confidence.js";
import type { EvaluateOptions } from "../../../src/entries/evals.js";
import {
  type AnyFunction,
  assessorOf,
  calibrateWith,
  openCache,
  SetupError,
  type SourcedCase,
  stubOf,
} from "../../../src/entries/internal.js";
import { withDollars } from "../../runner/dollars.js";
import type { StubPlace } from "../../runner/modules.js";

export interface CalibrateTask {
  type: "calibrate";
  maxError: number;
  after: StubPlace[];
  samples?: number;
  isTuned?: boolean;
}

export interface Calibrated {
  calibration: Calibration;
  /** The stub was assessed already. */
  isAssessed: boolean;
  dollars?: number;
}

export async function calibrateStub(
  stub: AnyFunction,
  cases: SourcedCase[],
  options: EvaluateOptions & { after: AnyFunction[] },
  { maxError, samples }: CalibrateTask,
): Promise<Calibrated> {
  const assessor = assessorOf(stubOf(stub));
  if (assessor && samples !== undefined)
    throw new SetupError(`--samples is for a plain stub, and this one is assessed. Change its option samples.`);
  const assessed = assessor ? stub : assess(stub as () => Promise<unknown>, { samples });
  const [calibration, dollars] = await withDollars(() =>
    calibrateWith(assessed, cases, { ...options, maxError } as unknown as CalibrateOptions, openCache(options)),
  );
  return { calibration, isAssessed: assessor !== undefined, dollars };
}
