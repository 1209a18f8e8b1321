// Asks each stub in turn, until one is sure.
import { compose, leavesOf, type RunPart } from "../call/compose.js";
import type { StubDefinition } from "../call/definition.js";
import type { RunResult } from "../call/job.js";
import type { Settings } from "../call/options.js";
import { resolveOptions } from "../call/resolve-options.js";
import { type Stub, stubOf } from "../call/stub.js";
import type { Wrapper } from "../call/wrapper.js";
import { AbortError, endsCall, SetupError } from "../core/errors.js";
import type { RequestUsage } from "../core/model.js";
import type { AnyFunction } from "../core/types.js";
import { type Assessed, assessorOf, calibrationOf, plainDefinition, plainValue } from "./assessed.js";
import { digestOf } from "./calibration.js";

export type AssessedStub<Args extends unknown[], T> = (...args: Args) => Promise<Assessed<T>>;

const cascades = new WeakSet<StubDefinition>();

/** By a call's list of `requests`, or by its error: the requests of each stage that it reached. */
export const stageRequests = /* @__PURE__ */ new WeakMap<object, RequestUsage[][]>();

export function isCascade(stub: Stub): boolean {
  return cascades.has(stub.definition);
}

/** A stub that gives the first sure answer of the assessed stubs, or else the answer of the last stub. */
export function cascade<Args extends unknown[], T>(
  ...stubs: [...assessed: AssessedStub<NoInfer<Args>, NoInfer<T>>[], last: (...args: Args) => Promise<T>]
): Wrapper<Args, T> {
  if (stubs.length < 2) throw new SetupError("cascade takes one assessed stub or more, and then a last stub.");
  const parts = stubs as unknown as [AnyFunction, ...AnyFunction[]];
  let isChecked = false;
  return compose({
    parts,
    define() {
      const definition = { ...plainDefinition(stubOf(parts.at(-1) as AnyFunction)) };
      cascades.add(definition);
      return definition;
    },
    async execute(args, stages, run, fromCaller) {
      if (!isChecked) checkOrder(stages.slice(0, -1));
      isChecked = true;
      checkNoTools(stages.slice(0, -1), fromCaller);
      return executeStages(args, stages, run, fromCaller.callerUsages?.at(-1)?.requests ?? []);
    },
  });
}

/** `requests` is the call's own list, to which the stages add. */
async function executeStages(
  args: unknown[],
  stages: readonly Stub[],
  run: RunPart,
  requests: RequestUsage[],
): Promise<Pick<RunResult<unknown>, "value" | "answeredBy">> {
  const starts: number[] = [];
  const byStage = (): RequestUsage[][] => starts.map((start, at) => requests.slice(start, starts[at + 1]));
  try {
    for (let at = 0; ; at++) {
      const stage = stages[at] as Stub;
      starts.push(requests.length);
      const answer = at < stages.length - 1 ? await sureAnswer(stage, args, run) : await run(stage, args);
      if (!answer) continue;
      stageRequests.set(requests, byStage());
      return { value: plainValue(stage, answer.value), answeredBy: at };
    }
  } catch (error) {
    stageRequests.set(Object(error), byStage());
    throw error;
  }
}

/** Gives nothing if the stage passes the input on, as one that fails does. */
export async function sureAnswer(stage: Stub, args: unknown[], run: RunPart): Promise<{ value: unknown } | undefined> {
  try {
    const result = await run(stage, args);
    return (result.value as Assessed<unknown>).isSure ? result : undefined;
  } catch (error) {
    if (endsCall(error) || error instanceof AbortError) throw error;
    return undefined;
  }
}

/**
 * Gives a mark for each stage that can be sure, which says what inputs it passes on. Refuses a stage that was calibrated
 * on other inputs than those that reach it.
 */
export function checkOrder(stages: readonly Stub[]): string[] {
  const marks: string[] = [];
  for (const [at, stage] of stages.entries()) {
    const named = `Stage ${at + 1} of the cascade, ${stage.definition.name},`;
    if (!assessorOf(stage)) throw new SetupError(`${named} gives no confidence. Wrap it in assess or learned.`);
    const { cut = null, setup = {}, after = [] } = calibrationOf(stage) ?? {};
    if (cut === null) continue;
    if (after.join() !== marks.join()) {
      const advice = marks.length > 0 ? "with the stages before it as the option after" : "with no option after";
      throw new SetupError(`${named} was calibrated on other inputs than reach it here. Calibrate it ${advice}.`);
    }
    marks.push(digestOf([cut, Object.entries(setup).sort()]));
  }
  return marks;
}

/** A later stage would run them again. */
export function checkNoTools(stages: readonly Stub[], fromCaller: Settings): void {
  for (const [at, stage] of stages.entries()) {
    if (assessorOf(stage)?.callsNoModel) continue;
    const hasTools = ({ configured, definition }: Stub): boolean =>
      Boolean(definition.tools?.().length || resolveOptions(configured, definition, fromCaller).settings.tools?.length);
    if (!leavesOf(stage).some(hasTools)) continue;
    throw new SetupError(
      `Stage ${at + 1} of the cascade, ${stage.definition.name}, has tools. Only the last stub may, so that no tool runs twice.`,
    );
  }
}
