// Version 1 of a calibration, and how one is applied. Users commit these, so every later release must read them.
import { SetupError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { readFormat, refusal } from "../core/stored-format.js";
import { hash } from "../providers/shared/hash.js";

export const CALIBRATION_HEADER = { format: "declaim-calibration", version: 1 };

/** What scores depend on, by name: `model`, `prompt`, `type`, `method` and so on. A long one is given as its `digestOf`. */
export type Setup = Record<string, string>;

/** Plain JSON, from `calibrate`. */
export interface Calibration {
  format: string;
  version: number;
  stub: string;
  /** What it was made for. */
  setup: Setup;
  /** The exact models that answered, where the provider gave other names than that in `setup`. */
  versions?: string[];
  /** Marks of the earlier stages of a cascade that it was made behind. */
  after: string[];
  /** With 95% confidence, at most this share of the sure answers is wrong. */
  maxError: number;
  /** The lowest raw score that is sure, or `null` if nothing is. */
  cut: number | null;
  /** How many cases it is based on. Copies count once. */
  cases: number;
  /** The share of those cases that are sure. */
  sureShare: number;
  /** Only if nothing is sure: about how many cases it would take in all. Absent if the errors are too many for any number. */
  casesNeeded?: number;
  /** Raw scores, rising, with the share of right answers at each. */
  curve: { score: number; probability: number }[];
  /** The error among the surest answers, for a rising share of them. These are estimates, and not promised. */
  estimates: { share: number; error: number }[];
}

/** A short mark of any JSON data. It is the same on every machine. */
export function digestOf(data: unknown): string {
  return `#${hash(JSON.stringify(data) ?? "").toString(36)}`;
}

const isShare = (value: unknown): boolean => typeof value === "number" && value >= 0 && value <= 1;

export function readCalibration(given: unknown, stub: string): Calibration {
  const refuse = refusal(`The calibration of ${stub}`);
  const calibration = readFormat(given, CALIBRATION_HEADER, refuse) as unknown as Calibration;
  const { setup, versions = [], after, cut, curve } = calibration;
  const isPoint = (point: Calibration["curve"][number], at: number): boolean =>
    isShare(point?.score) && isShare(point.probability) && point.score > (curve[at - 1]?.score ?? -1);
  const isValid = {
    setup: isObject(setup) && typeof setup.type === "string",
    versions: Array.isArray(versions),
    after: Array.isArray(after),
    cut: cut === null || isShare(cut),
    curve: Array.isArray(curve) && curve.every(isPoint),
  };
  for (const [key, valid] of Object.entries(isValid)) if (!valid) refuse(`its "${key}" is damaged`);
  return calibration;
}

/** Names each entry of `current` that differs, as in `model (was a, is b)`. */
export function changesIn(earlier: Setup, current: Setup): string[] {
  return Object.entries(current)
    .filter(([key, value]) => earlier[key] !== value)
    .map(([key, value]) => (value[0] === "#" ? key : `${key} (was ${earlier[key] ?? "none"}, is ${value})`));
}

export function checkSetup({ setup }: Pick<Calibration, "setup">, stub: string, current: Setup): void {
  const changes = changesIn(setup, current).join(", ");
  if (changes) throw new SetupError(`${stub} has changed since it was calibrated: ${changes}. Calibrate it again.`);
}

/** The promise holds only for inputs like the cases. `marks` are of the stages that an input has to get past here. */
export function checkInputs({ cut, after }: Calibration, stub: string, marks: readonly string[] = []): void {
  if (cut === null || after.join() === marks.join()) return;
  const advice =
    marks.length > 0
      ? "Calibrate it with the stages before it as the option after."
      : "Put it behind its earlier stages in a cascade, or calibrate it with no option after.";
  throw new SetupError(`${stub} was calibrated on other inputs than reach it here. ${advice}`);
}

/** A model's name, without the folder of its file, which differs on each machine. */
export function portableName(model: string): string {
  return model.replace(/^.*[\\/](?=.*\.gguf$)/, "");
}

/** The exact model that answered, if its name says more than the one that was asked for. */
export function versionOf(setup: Setup, model: string | undefined): string | undefined {
  const name = model && portableName(model);
  return name && !setup.model?.endsWith(`:${name}`) ? name : undefined;
}

/** A provider can move a name to a newer model, and a server can load another file. */
export function checkVersion({ setup, versions = [] }: Calibration, stub: string, model: string | undefined): void {
  const version = versionOf(setup, model);
  if (version && versions.length > 0 && !versions.includes(version))
    checkSetup({ setup: { model: versions.join(" or ") } }, stub, { model: version });
}

export function isAboveCut({ cut }: Calibration, score: number): boolean {
  return cut !== null && score >= cut;
}

/** Along straight lines through the curve's points, from 0, and level after the last. With no points, the raw score. */
export function probabilityOf({ curve }: Calibration, score: number): number {
  const at = curve.findIndex((point) => point.score >= score);
  const high = curve[at];
  if (!high) return curve.at(-1)?.probability ?? score;
  if (high.score === score) return high.probability;
  const low = curve[at - 1] ?? { score: 0, probability: 0 };
  return low.probability + ((high.probability - low.probability) * (score - low.score)) / (high.score - low.score);
}
