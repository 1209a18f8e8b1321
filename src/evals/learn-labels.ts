// Has a stub label the cases that have no answer.
import { bulk } from "../bulk/bulk.js";
import type { BulkOptions } from "../bulk/types.js";
import { type Stub, stubOf } from "../call/stub.js";
import { assessorOf } from "../confidence/assessed.js";
import { DeclaimError, messageOf, SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import { hasTooManyOutages } from "../scoring/answers.js";
import { counted } from "./describe.js";
import { type ReadCase, readAnswer } from "./learn-cases.js";

export interface LabelOptions extends BulkOptions {
  /** Awaited before the first call, with the most that will be made. With none, that is printed to standard error. */
  onPlan?(plan: { calls: number }): unknown;
}

function hasLearnedStage(stub: Stub): boolean {
  return Boolean(assessorOf(stub)?.callsNoModel || stub.parts?.some(hasLearnedStage));
}

/** Equal arguments are labelled once, and not at all if a case gives their answer. Cases whose call failed are left out. */
export async function labelCases(
  stub: AnyFunction,
  cases: readonly ReadCase[],
  { onPlan, ...options }: LabelOptions,
): Promise<{ labelled: ReadCase[]; byModel: number; failed: number }> {
  const given = cases.filter(({ json }) => json !== undefined);
  // Sorted, so that of two answers to the same arguments, the same one always wins.
  given.sort((a, b) => (JSON.stringify(a.json) < JSON.stringify(b.json) ? -1 : 1));
  const answers = new Map(given.map(({ argsKey, expected, json }) => [argsKey, { expected, json }]));
  const inputs = new Map(cases.flatMap(({ argsKey, args }) => (answers.has(argsKey) ? [] : [[argsKey, args]])));
  const errors: unknown[] = [];
  if (inputs.size > 0) {
    if (hasLearnedStage(stubOf(stub)))
      throw new SetupError("A learned stub would give the labels, and agree with itself. Learn the plain stub.");
    const calls = counted(inputs.size, "call");
    const kept =
      options.journal === undefined ? "" : ` Answers are kept in ${options.journal}, and not paid for twice.`;
    const listed = [...inputs].map(([id, args]) => ({ id, args }));
    const job = bulk(stub as (...args: unknown[]) => Promise<unknown>, listed, options);
    if (onPlan) await onPlan({ calls: inputs.size });
    else console.error(`Labelling the cases with no answer takes up to ${calls}.${kept}`);
    for await (const result of job) {
      const args = inputs.get(result.id) as unknown[];
      if (result.ok) answers.set(result.id, await readAnswer(stubOf(stub).definition, args, result.value));
      else errors.push(result.error);
    }
    // The inputs that fail may be the hardest, so the rest would promise too much.
    if (hasTooManyOutages(errors.length, inputs.size)) {
      const problem = `Nothing was learned, as ${errors.length} of ${calls} failed.${kept}`;
      throw new DeclaimError(`${problem}\nThe first: ${messageOf(errors[0])}`, { cause: errors[0] });
    }
  }
  const withAnswers = cases.map((one) => (one.json === undefined ? { ...one, ...answers.get(one.argsKey) } : one));
  const labelled = withAnswers.filter(({ json }) => json !== undefined);
  return { labelled, byModel: inputs.size - errors.length, failed: errors.length };
}
