// Asks each stub in turn, until one is sure.
import type { NotInferred } from "../call/case.js";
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
import { type Assessed, assessorOf, calibrationOf, passedOnBy, plainDefinition, plainValue } from "./assessed.js";
import { checkInputs, digestOf } from "./calibration.js";

export type AssessedStub<Args extends unknown[], T> = (...args: Args) => Promise<Assessed<T>>;

const cascades = new WeakSet<StubDefinition>();

/** By a call's list of `requests`, or by its error: the requests of each stage that it reached. */
export const stageRequests = /* @__PURE__ */ new WeakMap<object, RequestUsage[][]>();

/** Also true of `chunked` around one, which shares its definition. */
export function isCascade(stub: Stub): boolean {
  return cascades.has(stub.definition);
}

/** A stub that gives the first sure answer of the assessed stubs, or else the answer of the last stub. */
export function cascade<Args extends unknown[] = NotInferred, T = NotInferred>(
  ...stubs: [...assessed: AssessedStub<NoInfer<Args>, NoInfer<T>>[], last: (...args: Args) => Promise<T>]
): Wrapper<Args, T> {
  if (stubs.length < 2) throw new SetupError("cascade takes one assessed stub or more, and then a last stub.");
  const parts = stubs as unknown as [AnyFunction, ...AnyFunction[]];
  return compose({
    parts,
    define() {
      const definition = { ...plainDefinition(stubOf(parts.at(-1) as AnyFunction)) };
      cascades.add(definition);
      return definition;
    },
    runsInTurn: true,
    traits: { resumesLastPart: true },
    async execute(args, stages, run, fromCaller, isResumed) {
      const earlier = stages.slice(0, -1);
      checkOrder(earlier, passedOnBy.get(args));
      checkNoTools(earlier, fromCaller);
      // Calibrations are of whole answers, so no stage can be sure of a chunk's.
      const needsLast = isResumed || stages.flatMap(leavesOf).some(({ readsChunk }) => readsChunk);
      return executeStages(args, stages, run, fromCaller.callerUsages?.at(-1)?.requests ?? [], needsLast);
    },
  });
}

/** `requests` is the call's own list, to which the stages add. */
async function executeStages(
  args: unknown[],
  stages: readonly Stub[],
  run: RunPart,
  requests: RequestUsage[],
  needsLast: boolean,
): Promise<Pick<RunResult<unknown>, "value" | "answeredBy">> {
  const starts: number[] = [];
  const byStage = (): RequestUsage[][] => starts.map((start, at) => requests.slice(start, starts[at + 1]));
  try {
    for (let at = 0, given = args; ; at++) {
      const stage = stages[at] as Stub;
      starts.push(requests.length);
      const isLast = at === stages.length - 1;
      const answer = isLast ? await run(stage, given) : !needsLast && (await sureAnswer(stage, given, run));
      if (answer) {
        stageRequests.set(requests, byStage());
        return { value: plainValue(stage, answer.value), answeredBy: at };
      }
      given = passedOn(given, stage);
    }
  } catch (error) {
    stageRequests.set(Object(error), byStage());
    throw error;
  }
}

/** Gives nothing if the stage passes the input on, as one that fails does. */
export async function sureAnswer(
  stage: Stub,
  args: unknown[],
  run: RunPart,
  mustThrow?: (error: unknown) => boolean,
): Promise<{ value: unknown } | undefined> {
  try {
    const result = await run(stage, args);
    return (result.value as Assessed<unknown>).isSure ? result : undefined;
  } catch (error) {
    if (endsCall(error) || error instanceof AbortError || mustThrow?.(error)) throw error;
    return undefined;
  }
}

/** The arguments for the next stage, which may be in another cascade. */
export function passedOn(args: unknown[], stage: Stub): unknown[] {
  const next = [...args];
  passedOnBy.set(next, [...(passedOnBy.get(args) ?? []), ...marksOf(stage)]);
  return next;
}

/** A mark says what inputs a stage passes on. One that is never sure has none. */
function marksOf(stage: Stub): string[] {
  const { cut = null, setup = {} } = calibrationOf(stage) ?? {};
  return cut === null ? [] : [digestOf([cut, Object.entries(setup).sort()])];
}

/** Refuses a stage that was calibrated on other inputs than those that reach it. Gives the marks of all. */
export function checkOrder(stages: readonly Stub[], earlier: readonly string[] = []): string[] {
  const marks = [...earlier];
  for (const [at, stage] of stages.entries()) {
    const named = `Stage ${at + 1} of the cascade, ${stage.definition.name},`;
    if (!assessorOf(stage)) throw new SetupError(`${named} gives no confidence. Wrap it in assess or learned.`);
    const calibration = calibrationOf(stage);
    if (calibration) checkInputs(calibration, named, marks);
    marks.push(...marksOf(stage));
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
