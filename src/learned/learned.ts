// A stub that answers from small models, and calls no language model.
import type { StubDefinition } from "../call/definition.js";
import { boundTo } from "../call/job-for.js";
import { isStub } from "../call/stub.js";
import type { Wrapper } from "../call/wrapper.js";
import type { Characters } from "../codec/characters.js";
import { type Decoded, decodeOnce } from "../codec/decode/decode.js";
import { type Assessed, assessedStub, type Measurement } from "../confidence/assessed.js";
import type { Setup } from "../confidence/calibration.js";
import { describeIssues, endsCall, messageOf, ParseError, SetupError } from "../core/errors.js";
import { parseSettings } from "../function-schema/function-schema.js";
import { answerOf } from "./answer.js";
import { type LearnedFile, readLearned } from "./file.js";
import { inputTexts, parameterNames } from "./inputs.js";
import { predictor } from "./models/predict.js";
import type { Models } from "./models/types.js";
import type { Embed } from "./models/vectors.js";
import type { Part } from "./parts.js";

export interface LearnedOptions {
  /** The function that `learn` had, if it had one. */
  embed?: Embed;
}

type Measure = (args: unknown[]) => Promise<Measurement>;

/** `stub`, as the file from `learn` answers it. Put it first in a `cascade`, which takes only its sure answers. */
export function learned<Args extends unknown[], T>(
  stub: (...args: Args) => Promise<T>,
  file: LearnedFile,
  { embed }: LearnedOptions = {},
): Wrapper<Args, Assessed<T>> {
  let measure: Measure | undefined;
  // Not when the stub is made, or a module with an outdated file could not be loaded to learn it again.
  const opened = (definition: StubDefinition): Measure => (measure ??= open(definition, file, embed));
  return assessedStub(stub, {
    calibration: file?.calibration,
    callsNoModel: true,
    setup({ definition }): Setup {
      opened(definition);
      // The file has its own check of the type, which lets a union change its order.
      return file.calibration.setup;
    },
    measure: (args, { definition }) => opened(definition)(args),
  });
}

function open(definition: StubDefinition, given: LearnedFile, embed: Embed | undefined): Measure {
  checkCallsNoModel(definition);
  const file = readLearned(given, definition);
  if (file.usesEmbed && typeof embed !== "function")
    throw new SetupError(`${definition.name} was learned with embed. Give learned the same function, as { embed }.`);
  return measurer(definition, file, embed);
}

export function checkCallsNoModel({ name, checkStub }: StubDefinition): void {
  if (checkStub && isStub(checkStub()))
    throw new SetupError(`${name} cannot be learned: its @check is a stub, which calls a language model.`);
}

/** Gives a function from a call's arguments to its answer. That throws a `ParseError` if it finds no valid one. */
export function measurer(
  definition: StubDefinition,
  { parts, models }: Pick<LearnedFile, "parts" | "models">,
  embed: Embed | undefined,
): Measure {
  const predict = predictor(models as Models, embed);
  const names = parameterNames(definition);
  return async (args) => {
    const invalid = (issues: Decoded["issues"], json?: unknown): ParseError => {
      const problem = `The learned ${definition.name} found no valid answer:\n${describeIssues(issues)}`;
      return new ParseError(issues, JSON.stringify(json) ?? "", problem);
    };
    const texts = inputTexts(definition, args);
    const bound = boundTo(definition, args);
    const charactersOf = (text: number): Characters =>
      bound.quoted?.get(names[text] as string)?.passages.characters as Characters;
    const { heads, tagged, isFamiliar } = await predict(texts, charactersOf);
    if (!tagged) throw invalid([{ path: "$", expected: "each required quote", received: "too few" }]);
    const { json, score, fields } = answerOf(parts as Part, texts, heads, tagged);
    const { value, issues } = await decodeAnswer(bound, json);
    if (issues.length > 0) throw invalid(issues, json);
    try {
      if ((await definition.check?.(value, args)) === false) throw new Error("the check returned false");
    } catch (cause) {
      if (endsCall(cause)) throw cause;
      const expected = `a value that passes this check: ${messageOf(cause)}`;
      throw Object.assign(invalid([{ path: "$", expected, received: "one that does not" }], json), { cause });
    }
    // The models' probabilities say nothing of an input unlike their cases.
    if (!isFamiliar) for (const path in fields) fields[path] = 0;
    return { value, score: isFamiliar ? score : 0, fields, canBeSure: isFamiliar, transcript: { model: "learned" } };
  };
}

/** By the generated decoder, of a definition that is bound to a call's arguments. */
export function decodeAnswer(
  { output }: StubDefinition,
  json: unknown,
  allowsCutQuotes = false,
): Decoded | Promise<Decoded> {
  const settings = { ...parseSettings(output, {}), allowsCutQuotes };
  const read = (): Decoded => decodeOnce(output.decode, json, undefined, settings, false);
  return output.awaitChecks ? output.awaitChecks(read) : read();
}
