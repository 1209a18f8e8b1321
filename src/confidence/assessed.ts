// What `assess` and `learned` share: a stub that gives its value together with how far to trust it.
import { compose, type RunPart } from "../call/compose.js";
import type { StubDefinition } from "../call/definition.js";
import { boundTo } from "../call/job-for.js";
import type { Settings } from "../call/options.js";
import { outputFor } from "../call/output.js";
import type { Stub } from "../call/stub.js";
import type { AnyFunction, Transcript } from "../core/types.js";
import { assessedContract } from "./assessed-contract.js";
import {
  type Calibration,
  checkInputs,
  checkSetup,
  checkVersion,
  digestOf,
  isAboveCut,
  probabilityOf,
  readCalibration,
  type Setup,
} from "./calibration.js";

/** A value, and how far to trust it. */
export interface Assessed<T> {
  value: T;
  /** From 0 to 1, that the whole value is right. */
  confidence: number;
  /** The same for each path in the value, such as `$.lines[2].price`. */
  fields: Record<string, number>;
  /** Whether the calibration's promise covers it. Always false with no calibration. */
  isSure: boolean;
}

/** An answer with its raw scores, each from 0 to 1. */
export interface Measurement {
  value: unknown;
  score: number;
  fields: Record<string, number>;
  /** What only the call shows of how it was measured, such as `{ method: "probabilities" }`. */
  setup?: Setup;
  /** False if no calibration covers it, as with a fallback model's answer. It then keeps its raw scores. */
  canBeSure: boolean;
  /** For `run`, if not those of the last part to answer. */
  transcript?: Partial<Pick<Transcript, "messages" | "provider" | "model">>;
}

export interface Assessor {
  calibration?: Calibration;
  /** It never executes its part, so the tools of that part never run. */
  callsNoModel?: boolean;
  /** What the scores depend on, as far as that is known before a call. The type is added to it. */
  setup?(part: Stub, fromCaller: Settings): Setup | Promise<Setup>;
  measure(args: unknown[], part: Stub, run: RunPart, fromCaller: Settings): Promise<Measurement>;
}

const assessors = new WeakMap<StubDefinition, Assessor>();

/** The raw measurement behind each result, which is what `calibrate` reads. */
export const measurements = /* @__PURE__ */ new WeakMap<Assessed<unknown>, Measurement>();

/** By the arguments that a cascade gives a stage: the marks of the stages that passed them on. */
export const passedOnBy = /* @__PURE__ */ new WeakMap<unknown[], string[]>();

export function assessedStub<Args extends unknown[], T>(
  inner: (...args: Args) => Promise<T>,
  assessor: Assessor,
): (...args: Args) => Promise<Assessed<T>> {
  return compose({
    parts: [inner as unknown as AnyFunction],
    define(first) {
      const definition = assessedDefinition(first.definition);
      assessors.set(definition, assessor);
      return definition;
    },
    traits: { resumesLastPart: true },
    runsInTurn: assessor.callsNoModel,
    async execute(args, parts, run, fromCaller) {
      const part = parts[0] as Stub;
      const { name } = part.definition;
      const checked = checkedCalibration(assessor, name);
      if (checked) checkInputs(checked, name, passedOnBy.get(args));
      if (checked) checkSetup(checked, name, await setupOf(assessor, part, fromCaller));
      const measurement = await assessor.measure(args, part, run, fromCaller);
      const calibration = measurement.canBeSure ? checked : undefined;
      // One that was made from no answers knows no method.
      if (calibration?.curve.length) checkSetup(calibration, name, measurement.setup ?? {});
      if (calibration) checkVersion(calibration, name, measurement.transcript?.model);
      const value = toAssessed(measurement, calibration);
      measurements.set(value, measurement);
      return { ...measurement.transcript, value };
    },
  });
}

function assessedDefinition(inner: StubDefinition): StubDefinition {
  const around = (bound: StubDefinition, output = bound.output): StubDefinition => ({
    ...bound,
    output: assessedContract(output),
    answer: "value",
    choices: undefined,
  });
  const bind: StubDefinition["bind"] = (_, args) => {
    const bound = boundTo(inner, args);
    return around(bound, outputFor(bound, args));
  };
  return { ...around(inner), bind: (inner.bind || inner.choices) && bind };
}

function toAssessed({ value, score, fields }: Measurement, calibration: Calibration | undefined): Assessed<unknown> {
  if (!calibration) return { value, confidence: score, fields, isSure: false };
  return {
    value,
    confidence: probabilityOf(calibration, score),
    fields: Object.fromEntries(Object.entries(fields).map(([path, raw]) => [path, probabilityOf(calibration, raw)])),
    isSure: isAboveCut(calibration, score),
  };
}

const calibrations = new WeakMap<Assessor, Calibration>();

/** Read at first use. Otherwise a module that imports a damaged file could not be loaded to calibrate it again. */
function checkedCalibration(assessor: Assessor, name: string): Calibration | undefined {
  if (assessor.calibration !== undefined && !calibrations.has(assessor))
    calibrations.set(assessor, readCalibration(assessor.calibration, name));
  return calibrations.get(assessor);
}

export function calibrationOf(stub: Stub): Calibration | undefined {
  const assessor = assessorOf(stub);
  return assessor && checkedCalibration(assessor, stub.definition.name);
}

const typeDigests = new WeakMap<object, string>();

/** The part of a calibration's `setup` that is known before a call. */
export async function setupOf(assessor: Assessor, part: Stub, fromCaller: Settings = {}): Promise<Setup> {
  const { parameters } = part.definition.output;
  const type = typeDigests.get(parameters) ?? digestOf(parameters);
  typeDigests.set(parameters, type);
  return { type, ...(await assessor.setup?.(part, fromCaller)) };
}

/** Only of a stub that gives `Assessed<T>`. */
export function assessorOf(stub: Stub): Assessor | undefined {
  return assessors.get(stub.definition);
}

/** The definition whose output is the plain `T`, which is what cases hold. For most stubs, that is their own. */
export function plainDefinition(stub: Stub): StubDefinition {
  return ((assessorOf(stub) && stub.parts?.[0]) || stub).definition;
}

/** The plain `T` in what a stub gave. */
export function plainValue(stub: Stub, value: unknown): unknown {
  return assessorOf(stub) ? (value as Assessed<unknown>).value : value;
}
