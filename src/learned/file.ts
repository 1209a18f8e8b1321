// Version 1 of the file that `learn` writes. Users commit these, so every later release must read them.
import type { StubDefinition } from "../call/definition.js";
import type { Calibration } from "../confidence/calibration.js";
import { SetupError } from "../core/errors.js";
import { readFormat, refusal } from "../core/stored-format.js";

export const LEARNED_HEADER = { format: "declaim-learned", version: 1 };

/** How the cases write what the type lets them write in several ways. */
export interface Habits {
  /** By path, the usual label for no value: left out, `null` or an empty list. */
  empty: Record<string, string>;
  /** The paths of the lists that name a quote again if it occurs again. */
  repeats: string[];
}

/** Plain JSON, from `learn`. */
export interface LearnedFile {
  format: string;
  version: number;
  stub: string;
  /** The parameters and the result, in words. */
  type: string[];
  usesEmbed: boolean;
  /** Only if a model labelled cases: the prompt that it had. The promise is then of agreement with that model. */
  labelledWith?: { prompt: string };
  calibration: Calibration;
  habits: Habits;
  /** The weights, and words from the cases. */
  models: object;
}

export const refuseFile = (stub: string): ((why: string) => never) => refusal(`The learned file of ${stub}`);

/** `facts` describes the stub's type as it is now. */
export function readLearned(given: unknown, { name, promptHash }: StubDefinition, facts: string[]): LearnedFile {
  const file = readFormat(given, LEARNED_HEADER, refuseFile(name)) as unknown as LearnedFile;
  const { type, habits, labelledWith } = file;
  if (!Array.isArray(type) || !Array.isArray(habits?.repeats) || !habits.empty || !file.calibration)
    refuseFile(name)("it is damaged");
  const changes = [
    ...facts.filter((fact) => !type.includes(fact)).map((fact) => `now ${fact}`),
    ...type.filter((fact) => !facts.includes(fact)).map((fact) => `it was learned when ${fact}`),
    ...(labelledWith && labelledWith.prompt !== (promptHash ?? "") ? ["another prompt labelled its cases"] : []),
  ];
  if (changes.length === 0) return file;
  throw new SetupError(`${name} does not fit its learned file: ${changes.slice(0, 3).join("; ")}. Learn it again.`);
}
