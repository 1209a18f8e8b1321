// Turns a stub and its cases into small models, and finds how far to trust them.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { StubDefinition } from "../call/definition.js";
import { checkPace } from "../call/pacer.js";
import { stubOf } from "../call/stub.js";
import { assessorOf, type Measurement } from "../confidence/assessed.js";
import { digestOf } from "../confidence/calibration.js";
import { checkMaxError, fitCalibration, type ScoredCase } from "../confidence/fit.js";
import { throwIfAborted } from "../core/abort.js";
import { ParseError, SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import { noUsage } from "../core/usage.js";
import { adoptHabits, examplesOf, isHollow } from "../learned/examples.js";
import { checksumOf, LEARNED_HEADER, type LearnedFile, promptDigest, typeFacts } from "../learned/file.js";
import { checkCallsNoModel, type LearnedOptions, measurer } from "../learned/learned.js";
import { train } from "../learned/models/train.js";
import { type Embed, embedAll, PROBE } from "../learned/models/vectors.js";
import { Parts } from "../learned/parts.js";
import { answerJson, type SourcedCase } from "../scoring/cases.js";
import { scoringFor } from "../scoring/rules.js";
import { type AnsweredCase, buildReport } from "./build-report.js";
import { pathOf } from "./cache.js";
import { checkCases } from "./cases.js";
import { type LearnCase, type ReadCase, readCases, split } from "./learn-cases.js";
import { type LabelOptions, labelCases } from "./learn-labels.js";
import { describeLearning } from "./learn-summary.js";
import type { Report } from "./report.js";
import { checkReplaceable } from "./tuning-file.js";

export interface LearnOptions<Args = readonly unknown[], T = unknown> extends LabelOptions, LearnedOptions {
  /** With 95% confidence, at most this share of the sure answers is wrong. Default: 0.02. */
  maxError?: number;
  /** The JSON file to write. The stub's labels are then kept in `<out>.journal`, unless `journal` names another file. */
  out?: string | URL;
  /** Cases that were picked, as for being unsure. They are unlike the usual inputs, so they are never held out. */
  trainOnly?: readonly LearnCase<Args, T>[];
}

export interface LearnResult {
  learned: LearnedFile;
  /** On held-out cases, which the scored model did not see. */
  report: Report;
  /** The share of those that are sure, and so of the calls that a cascade saves. */
  sureShare: number;
  /** All that in a few lines, with what to do if nothing is sure. */
  summary: string;
}

/** Trains small models that answer as the cases do, for `learned`. */
export async function learn<Args extends unknown[], T>(
  stub: (...args: Args) => Promise<T>,
  cases: readonly LearnCase<Readonly<NoInfer<Args>>, NoInfer<T>>[],
  options: LearnOptions<Readonly<NoInfer<Args>>, NoInfer<T>> = {},
): Promise<LearnResult> {
  const whole = stubOf(stub as unknown as AnyFunction);
  const { definition } = whole;
  if (assessorOf(whole)) throw new SetupError(`This ${definition.name} gives a confidence. Learn the plain stub.`);
  const { maxError = 0.02, embed, out, trainOnly = [], ...labelling } = options;
  const parts = new Parts(definition);
  checkCallsNoModel(definition);
  checkMaxError(maxError);
  checkPace(labelling);
  if (out !== undefined) checkReplaceable(out, LEARNED_HEADER, "learn");
  const given = [...(await readCases(definition, cases, false)), ...(await readCases(definition, trainOnly, true))];
  if (split(given, maxError).distinct < LEAST_CASES)
    throw new SetupError(`To learn ${definition.name} takes ${LEAST_CASES} different cases or more.`);
  // A spreadsheet whose answer columns were left blank would teach that every answer is empty.
  if (given.every(({ json }) => json !== undefined && isHollow(json)))
    throw new SetupError(
      `Every case of ${definition.name} has an empty answer, so there is nothing to learn. For the model to label them, leave the answers, or their columns, out.`,
    );
  if (embed !== undefined) await checkEmbed(embed);

  labelling.journal ??= out === undefined ? undefined : `${pathOf(out)}.journal`;
  const { labelled, byModel, failed } = await labelCases(stub as AnyFunction, given, labelling);
  const { all, training, heldOut, distinct } = split(labelled, maxError);
  const trainOn = async (some: ReadCase[]): Promise<Pick<LearnedFile, "parts" | "models">> => {
    throwIfAborted(options.signal);
    adoptHabits(parts, some);
    return { parts: parts.root, models: await train(parts, examplesOf(parts, some), embed) };
  };

  let trained = await trainOn(training);
  const { report, scored } = await test(definition, measurer(definition, trained, embed), heldOut);
  const calibration = fitCalibration(scored, { stub: definition.name, setup: {}, maxError });
  if (calibration.cut === null) {
    // With no promise to keep, the held-out cases are of more use for training. The curve was of the other model.
    trained = await trainOn(all);
    calibration.curve = [];
  }
  const type = typeFacts(definition);
  calibration.setup = { type: digestOf(type), method: "learned", model: digestOf(trained) };
  const learned: LearnedFile = {
    ...LEARNED_HEADER,
    stub: definition.name,
    type,
    usesEmbed: embed !== undefined,
    ...(byModel > 0 && { labelledWith: { prompt: promptDigest(definition) } }),
    checksum: checksumOf({ ...trained, calibration }),
    calibration,
    ...trained,
  };
  if (byModel > 0) report.isAgreement = true;
  if (out !== undefined) write(pathOf(out), learned);
  const learnedFrom = calibration.cut === null ? all : training;
  const summary = describeLearning(learned, report, { parts, learnedFrom, distinct, failed });
  return { learned, report, sureShare: calibration.sureShare, summary };
}

/** One to train on, and one to score. */
const LEAST_CASES = 2;

async function checkEmbed(embed: Embed): Promise<void> {
  if (typeof embed !== "function") throw new SetupError("The option embed must be a function from texts to vectors.");
  await embedAll(embed, [PROBE]);
}

/** Scores each held-out case. For the promise, a case counts once with its copies. */
async function test(
  definition: StubDefinition,
  measure: (args: unknown[]) => Promise<Measurement>,
  heldOut: ReadCase[][],
): Promise<{ report: Report; scored: ScoredCase[] }> {
  const startedAt = performance.now();
  const cases = heldOut.flat();
  const checked = checkCases(definition, cases as SourcedCase[]);
  const [answered, scores]: [AnsweredCase[], (number | null)[]] = [[], []];
  for (const { args, output, summary } of checked) {
    try {
      const { value, score, canBeSure } = await measure([...args]);
      answered.push({ ...summary, type: output, runs: [{ actual: answerJson(output, value) }] });
      scores.push(canBeSure ? score : null);
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      answered.push({ ...summary, type: output, runs: [{ score: 0, error: error.message }] });
      scores.push(null);
    }
  }
  const scoring = scoringFor(definition, checked, {});
  const report = buildReport(definition.name, answered, scoring, noUsage(), performance.now() - startedAt);
  const scored = cases.flatMap(({ copyKey }, at) =>
    copyKey === cases[at - 1]?.copyKey ? [] : { score: scores[at] ?? null, isRight: report.cases[at]?.score === 1 },
  );
  return { report, scored };
}

/** A line for each entry, so that the file's start can be read. */
function write(path: string, learned: LearnedFile): void {
  const lines = Object.entries(learned).map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `{\n${lines.join(",\n")}\n}\n`);
}
