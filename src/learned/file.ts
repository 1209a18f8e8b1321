// Version 1 of the file that `learn` writes. Users commit these, so every later release must read them.
import type { StubDefinition } from "../call/definition.js";
import { formatPath } from "../codec/decode/walker.js";
import type { Calibration } from "../confidence/calibration.js";
import { SetupError } from "../core/errors.js";
import { isObject, type JsonSchema } from "../core/json.js";
import { readFormat, refusal } from "../core/stored-format.js";
import { alternatives, listedValues } from "../schema/keywords.js";
import { parameterNames } from "./inputs.js";

export const LEARNED_HEADER = { format: "declaim-learned", version: 1 };

/** Plain JSON, from `learn`. */
export interface LearnedFile {
  format: string;
  version: number;
  stub: string;
  /** The parameters and the result, in words. */
  type: string[];
  usesEmbed: boolean;
  /** Only if a model labelled cases: the prompt that it had. The promise is then of agreement with that model. */
  labelledWith?: { prompt?: string };
  calibration: Calibration;
  /** How an answer is put together. */
  parts: object;
  /** The weights, and words from the cases. */
  models: object;
}

/** What the models depend on, in no order. Files hold these, so the wording is part of the format. */
export function typeFacts(definition: StubDefinition): string[] {
  const { parameters: root, wrapped } = definition.output;
  const facts = new Set(parameterNames(definition).map((name) => `it takes ${name}`));
  const add = (schema: unknown, path: string, outer: JsonSchema[]): void => {
    for (const member of isObject(schema) ? alternatives(schema, root) : []) {
      const kind = /^\w+:\S+/.exec(String(member.$comment ?? ""))?.[0] ?? member.type;
      for (const one of listedValues(member)?.map((value) => JSON.stringify(value)) ?? [kind])
        facts.add(`${path} may be ${one}`);
      if (outer.includes(member)) continue;
      add(member.items, `${path}[]`, [...outer, member]);
      for (const [key, inner] of Object.entries(member.properties ?? {})) {
        const own = path + formatPath([key]).slice(1);
        if (!member.required?.includes(key)) facts.add(`${own} may be absent`);
        add(inner, own, [...outer, member]);
      }
    }
  };
  add(wrapped ? root.properties?.value : root, "$", []);
  return [...facts].sort();
}

export const refuseFile = (stub: string): ((why: string) => never) => refusal(`The learned file of ${stub}`);

export function readLearned(given: unknown, definition: StubDefinition): LearnedFile {
  const { name, promptHash } = definition;
  const file = readFormat(given, LEARNED_HEADER, refuseFile(name)) as unknown as LearnedFile;
  const { type, labelledWith } = file;
  if (!Array.isArray(type) || !file.parts || !file.calibration) refuseFile(name)("it is damaged");
  const facts = typeFacts(definition);
  const changes = [
    ...facts.filter((fact) => !type.includes(fact)).map((fact) => `now ${fact}`),
    ...type.filter((fact) => !facts.includes(fact)).map((fact) => `the file says that ${fact}`),
    ...(labelledWith && labelledWith.prompt !== promptHash ? ["another prompt labelled its cases"] : []),
  ];
  if (changes.length === 0) return file;
  throw new SetupError(`${name} does not fit its learned file: ${changes.slice(0, 3).join("; ")}. Learn it again.`);
}
