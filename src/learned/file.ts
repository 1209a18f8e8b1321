// Version 1 of the file that `learn` writes. Users commit these, so every later release must read them.
import type { StubDefinition } from "../call/definition.js";
import { formatPath } from "../codec/decode/walker.js";
import { type Calibration, digestOf } from "../confidence/calibration.js";
import { SetupError } from "../core/errors.js";
import { isObject, type Json, type JsonSchema } from "../core/json.js";
import { readFormat, refusal } from "../core/stored-format.js";
import { alternatives, listedValues } from "../schema/keywords.js";
import { parameterNames, textOf } from "./inputs.js";

export const LEARNED_HEADER = { format: "declaim-learned", version: 1 };

/** Plain JSON, from `learn`. */
export interface LearnedFile {
  format: string;
  version: number;
  stub: string;
  /** The parameters and the result, in words. */
  type: string[];
  usesEmbed: boolean;
  /** Only if a model labelled cases: a digest of what it was told. The promise is then of agreement with that model. */
  labelledWith?: { prompt: string };
  /** Of `parts`, `models` and the cut, as the promise holds only for those together. */
  checksum: string;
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
      for (const one of listedValues(member)?.map((value) => labelOf(value, member)) ?? [kind])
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

/** A number comes with its name in an enum, as moving a member gives its number to another. */
function labelOf(value: Json, { description = "" }: JsonSchema): string {
  const lines = typeof value === "number" ? description.split("\n") : [];
  const meaning = lines.reverse().find((line) => line.startsWith(`${value}: `));
  return meaning?.split(". ")[0] ?? JSON.stringify(value);
}

/** The template, the values that it shows, and the type's doc comments in any order. */
export function promptDigest({ promptHash, promptValues, output }: StubDefinition): string {
  const comments: string[] = [];
  JSON.stringify([output.parameters, { description: output.description }], (key, value) => {
    if (key === "description" && typeof value === "string") comments.push(...value.split("\n"));
    return value;
  });
  return digestOf([promptHash, textOf(promptValues?.(), "").replaceAll("\r", ""), comments.sort()]);
}

/** A formatter that sorts keys leaves it as it is. */
export function checksumOf({
  parts,
  models,
  calibration,
}: Pick<LearnedFile, "parts" | "models" | "calibration">): string {
  const sorted = (_: string, value: unknown): unknown =>
    isObject(value)
      ? Object.keys(value)
          .sort()
          .flatMap((key) => (value[key] === undefined ? [] : [key, value[key]]))
      : value;
  return digestOf(JSON.stringify([parts, models, calibration.cut], sorted));
}

export function readLearned(given: unknown, definition: StubDefinition): LearnedFile {
  const { name } = definition;
  const refuse = refusal(`The learned file of ${name}`);
  if (typeof given === "string") refuse("it is a string, and not parsed JSON");
  const file = readFormat(given, LEARNED_HEADER, refuse) as unknown as LearnedFile;
  const { type, labelledWith, checksum } = file;
  if (!Array.isArray(type) || !file.calibration || checksum !== checksumOf(file))
    refuse("it is damaged. Restore it, or learn it again");
  const facts = typeFacts(definition);
  const changes = [
    ...facts.filter((fact) => !type.includes(fact)).map((fact) => `now ${fact}`),
    ...type.filter((fact) => !facts.includes(fact)).map((fact) => `the file says that ${fact}`),
    ...(labelledWith && labelledWith.prompt !== promptDigest(definition) ? ["another prompt labelled its cases"] : []),
  ];
  if (changes.length === 0) return file;
  throw new SetupError(`${name} does not fit its learned file: ${changes.slice(0, 3).join("; ")}. Learn it again.`);
}
