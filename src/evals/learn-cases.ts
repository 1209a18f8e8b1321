// The cases of `learn`: checked before any call is paid for, labelled, and split.
import { digest, writeArgument } from "../bulk/key.js";
import type { StubDefinition } from "../call/definition.js";
import { boundTo } from "../call/job-for.js";
import { casesNeeded } from "../confidence/fit.js";
import { describeIssues, messageOf, SetupError } from "../core/errors.js";
import { groupBy } from "../core/group-by.js";
import type { Labelled } from "../learned/examples.js";
import { inputTexts } from "../learned/inputs.js";
import { decodeAnswer } from "../learned/learned.js";
import { answerJson, normalized, promptOf, type SourcedCase } from "../scoring/cases.js";

/** With no `expected`, the stub labels it. */
export type LearnCase<Args = readonly unknown[], T = unknown> = Omit<SourcedCase<Args, T>, "expected"> & {
  expected?: T;
};

export interface ReadCase extends LearnCase, Labelled {
  isTrainOnly: boolean;
  /** The same for the same arguments. */
  argsKey: string;
  /** The same for copies, which may differ in case, spacing and punctuation. */
  copyKey: string;
}

/** `json` is `undefined` for a case with no answer. */
export async function readCases(
  definition: StubDefinition,
  cases: readonly LearnCase[],
  isTrainOnly: boolean,
): Promise<ReadCase[]> {
  const what = isTrainOnly ? "trainOnly case" : "Case";
  if (!Array.isArray(cases)) throw new SetupError(`${isTrainOnly ? "trainOnly" : "The cases"} must be a list.`);
  const [read, ids]: [ReadCase[], Set<unknown>] = [[], new Set()];
  for (const [index, one] of (cases as LearnCase[]).entries()) {
    try {
      if (!Array.isArray(one?.args)) throw new Error("It must be { args, expected? }, with a list of arguments.");
      const { args, expected, id, source } = one;
      if (id !== undefined && ids.has(id)) throw new Error("An earlier case has that id.");
      ids.add(id);
      const { content } = promptOf(definition, args);
      if (typeof content !== "string" && content.some(({ type }) => type !== "text"))
        throw new Error("It has an image or a PDF, and only text can be learned.");
      const texts = inputTexts(definition, args);
      const argsKey = digest(JSON.stringify(args.map(writeArgument)));
      const copyKey = digest(JSON.stringify(texts.map(normalized)));
      const isLabelled = expected !== undefined || ("expected" in one && (await allowsUndefined(definition, args)));
      const answer = isLabelled ? await readAnswer(definition, args, expected) : { json: undefined };
      read.push({ args, id, source, texts, argsKey, copyKey, isTrainOnly, ...answer });
    } catch (cause) {
      const place = one?.source ?? `${what} ${index + 1}`;
      throw new SetupError(`${place} does not fit ${definition.name}. ${messageOf(cause)}`, { cause });
    }
  }
  return read;
}

async function allowsUndefined(definition: StubDefinition, args: readonly unknown[]): Promise<boolean> {
  const { value, issues } = await decodeAnswer(boundTo(definition, [...args]), null);
  return issues.length === 0 && value === undefined;
}

/** The decoder refuses a quote that is not in its text, and gives any other in the text's spelling. */
export async function readAnswer(
  definition: StubDefinition,
  args: readonly unknown[],
  given: unknown,
): Promise<{ expected: unknown; json: unknown }> {
  const bound = boundTo(definition, [...args]);
  const { value, issues } = await decodeAnswer(bound, answerJson(bound.output, given), true);
  if (issues.length > 0) throw new Error(`Its expected answer is not valid:\n${describeIssues(issues)}`);
  return { expected: value, json: answerJson(bound.output, value) };
}

/** Of this many distinct cases. It is 15%, or up to a third where the promise needs more, or a fifth for a score alone. */
export function heldOutCount(cases: number, maxError: number): number {
  const least = casesNeeded(maxError);
  return Math.ceil(cases / 3 < least ? cases / 5 : Math.min(cases / 3, Math.max(0.15 * cases, 4 * least)));
}

export interface Split {
  /** In an order that depends only on what the cases hold. */
  all: ReadCase[];
  training: ReadCase[];
  /** Each case with its copies. */
  heldOut: ReadCase[][];
  /** How many distinct cases could have been held out. */
  distinct: number;
}

export function split(cases: readonly ReadCase[], maxError: number): Split {
  const ordered = cases.map((one) => ({ one, key: one.copyKey + digest(JSON.stringify([one.texts, one.json])) }));
  const all = ordered.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ one }) => one);
  const usual = all.filter(({ isTrainOnly }) => !isTrainOnly);
  const groups = [...groupBy(usual, ({ copyKey }) => copyKey)];
  const held = new Map(groups.slice(0, heldOutCount(groups.length, maxError)));
  const training = all.filter(({ copyKey }) => !held.has(copyKey));
  return { all, training, heldOut: [...held.values()], distinct: groups.length };
}
