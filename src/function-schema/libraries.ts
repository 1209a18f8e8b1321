// A schema of zod, valibot or ArkType. The library validates, so its JSON Schema may leave out what it cannot say.
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { numberFrom } from "../codec/decode/coerce.js";
import type { Checker, Verdict } from "../codec/json-schema/codec.js";
import { FORMATS } from "../codec/json-schema/formats.js";
import { normalize } from "../codec/json-schema/normalize.js";
import type { Fault } from "../codec/json-schema/validator.js";
import { messageOf, SetupError } from "../core/errors.js";
import type { JsonObject, JsonSchema } from "../core/json.js";

export type Library = StandardSchemaV1.Props & StandardJSONSchemaV1.Props;

interface LibrarySchema extends Pick<Checker, "check"> {
  /** What a model writes. */
  input: JsonSchema;
  /** What the check gives, normalized. Where the library cannot describe a transform's output, that is any value. */
  output(): JsonSchema;
}

const target = "draft-2020-12";

export function readLibrary(library: Library): LibrarySchema {
  const { vendor, jsonSchema } = library;
  const zodParts: ZodPart[] = [];
  const override = (part: ZodPart): void => {
    zodParts.push(part);
    Object.assign(part.jsonSchema, ZOD_COERCED[definitionOf(part).type]);
  };
  const options: Record<string, [input: JsonObject, output: JsonObject]> = {
    zod: [{ unrepresentable: "any", override }, { unrepresentable: "any" }],
    valibot: [{ overrideAction: valibotInput }, { overrideAction: valibotOutput }],
    arktype: [{ fallback: { predicate: ({ base }: JsonObject) => base } }, {}],
  };
  const [forInput, forOutput] = options[vendor] ?? [];
  let input: JsonSchema;
  try {
    input = jsonSchema.input({ target, libraryOptions: forInput });
    refuseNonJson(zodParts);
  } catch (cause) {
    const message = `schemaFrom: ${vendor} cannot give this schema as JSON Schema: ${messageOf(cause)}`;
    throw new SetupError(message, { cause });
  }
  const output = (): JsonSchema => {
    try {
      return normalize(jsonSchema.output({ target, libraryOptions: forOutput }), "library").root;
    } catch {
      return {};
    }
  };
  const coerced = new Set(zodParts.map(definitionOf).flatMap(({ type, coerce }) => (coerce ? type : [])));
  return { input, output, check: (json) => checkByLibrary(library, json, coerced) };
}

interface ZodDefinition {
  type: string;
  coerce?: boolean;
  in?: ZodPart["zodSchema"];
}

interface ZodPart {
  zodSchema: { _zod: { def: ZodDefinition } };
  jsonSchema: JsonSchema;
  path: (string | number)[];
}

const definitionOf = ({ zodSchema }: Pick<ZodPart, "zodSchema">): ZodDefinition => zodSchema._zod.def;

const ZOD_COERCED: Record<string, JsonSchema> = {
  date: { type: "string", format: "date-time" },
  bigint: { type: "string", pattern: "^-?[0-9]+$" },
};

const ZOD_NON_JSON = ["date", "bigint", "symbol", "undefined", "void", "nan", "custom", "function", "map", "set"];

/** No reply could pass `z.date()`, unless `z.coerce` or `z.preprocess` makes a date of it first. */
function refuseNonJson(parts: ZodPart[]): void {
  const preprocessed = parts.filter((part) => definitionOf(part).in?._zod.def.type === "transform");
  for (const part of parts) {
    const { type, coerce } = definitionOf(part);
    if (!ZOD_NON_JSON.includes(type) || coerce) continue;
    if (preprocessed.some(({ path }) => path.every((step, index) => step === part.path[index]))) continue;
    const advice = type in ZOD_COERCED ? `Use z.coerce.${type}()` : "Make it from JSON with a transform";
    const name = type.replace(/^./, (first) => first.toUpperCase());
    throw new Error(`${name} at ${["#", ...part.path].join("/")} is not JSON. ${advice}.`);
  }
}

/** Where zod's coercion made a value up. It takes `null` for 0 or for 1970, "no" for true, and "May 1" for a day in 2001. */
function guesses(input: unknown, output: unknown, path: Fault["path"], coerced: Set<string>): Fault[] {
  if (input === output) return [];
  if (output instanceof Date) {
    const isGuess = coerced.has("date") && !isExactTime(input) && +output === +new Date(input as string);
    return isGuess ? [{ path, input, expected: "a string in the format date-time" }] : [];
  }
  if (coerced.has(typeof output) && isGuessedScalar(input, output)) return [{ path, input, expected: typeof output }];
  if (typeof input !== "object" || input === null) return [];
  return Object.entries(input).flatMap(([key, inner]) =>
    guesses(inner, Object(output)[key], [...path, Array.isArray(input) ? Number(key) : key], coerced),
  );
}

function isGuessedScalar(input: unknown, output: unknown): boolean {
  if (typeof output === "string") return typeof input === "object" && output === String(input);
  if (typeof output === "boolean") return output === Boolean(input) && ![0, 1, "1", "true"].includes(input as never);
  if (typeof input === "number" || Number(output) !== Number(input)) return false;
  return typeof input !== "string" || !(/^-?\d+$/.test(input) || numberFrom(input) !== undefined);
}

function isExactTime(json: unknown): boolean {
  // A smaller number is a year or a count of seconds, sooner than one of milliseconds.
  if (typeof json === "number") return Math.abs(json) > 1e11;
  return typeof json === "string" && ["date", "date-time"].some((name) => FORMATS.get(name)?.(json));
}

interface ValibotAction {
  valibotAction: { kind: string; type: string };
  jsonSchema: JsonSchema;
  errors?: string[];
}

/** Passes over an action such as `trim` or `check`. Without its flags, a pattern would shut out valid text. */
function valibotInput({ valibotAction, jsonSchema, errors }: ValibotAction): JsonSchema {
  return errors && valibotAction.type === "regex" ? { ...jsonSchema, pattern: undefined } : jsonSchema;
}

function valibotOutput({ valibotAction, jsonSchema }: ValibotAction): JsonSchema {
  return valibotAction.kind === "transformation" ? {} : jsonSchema;
}

function checkByLibrary(library: Library, json: unknown, coerced: Set<string>): Verdict | Promise<Verdict> {
  const faultOf = ({ message, path: given = [] }: StandardSchemaV1.Issue): Fault => {
    const keys = Array.from(given, (step) => (typeof step === "object" ? step.key : step));
    const path = keys.map((key) => (typeof key === "number" ? key : String(key)));
    const input = path.reduce((parent, key) => Object(parent)[key], json);
    return { path, input, expected: `a value that passes this check: ${message}` };
  };
  const toVerdict = (result: StandardSchemaV1.Result<unknown>): Verdict => {
    if (!result.issues) {
      const faults = coerced.size > 0 ? guesses(json, result.value, [], coerced) : [];
      return faults.length > 0 ? { faults, guess: result.value } : { value: result.value };
    }
    const issues = result.issues.length > 0 ? result.issues : [{ message: "it is not valid" }];
    return { faults: Array.from(issues, faultOf) };
  };
  // As with a registered type's `parse`, what is thrown goes back to the model.
  const fromError = (error: unknown): Verdict => ({ faults: [faultOf({ message: messageOf(error) })] });
  try {
    const result = library.validate(json);
    return "then" in result ? Promise.resolve(result).then(toVerdict, fromError) : toVerdict(result);
  } catch (error) {
    return fromError(error);
  }
}
