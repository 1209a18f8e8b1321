// What every stub has: its contracts, and one way to execute.
import { SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import { notCompiled } from "../function-schema/function-schema.js";
import type { StubDefinition } from "./definition.js";
import type { Job, RunResult } from "./job.js";
import type { Settings } from "./options.js";

export interface Stub extends Traits {
  definition: StubDefinition;
  configured?: Settings;
  /** Only of a composed stub: the stubs that it calls. */
  parts?: readonly Stub[];
  /** Of a copy that reads one chunk of a text, and may leave out what that lacks. */
  readsChunk?: true;
  /** A method, so that a changed copy of a stub executes as that copy. */
  execute(args: unknown[], caller?: Caller): Promise<RunResult<unknown>>;
}

/** What a composed stub says of itself. */
export interface Traits {
  /** Its own options that bear on its answers, as plain data. A calibration records them. */
  ownOptions?: unknown;
  /** Only its last part runs tools, and only once. So a call that paused for an approval can go on there. */
  resumesLastPart?: true;
}

/** What executes a stub, if not the program itself: another call, a bulk job or an eval. */
export interface Caller {
  /** They win over all options but those of `configure`. */
  settings?: Settings;
  resumes?: Job["resumes"];
  /** Runs each job of the stub, and of its parts, in place of `converse`. A journal stands here. */
  converse?(job: Job, args: unknown[]): Promise<RunResult<unknown>>;
}

const stubs = new WeakMap<AnyFunction, () => Stub>();

/** Marks a function as a stub. That is looked up at each use: in an import cycle, its module may not have run yet. */
export function markAsStub(fn: AnyFunction, current: () => Stub): void {
  stubs.set(fn, current);
}

export function isStub(fn: AnyFunction): boolean {
  return stubs.has(fn);
}

export function stubOf(fn: AnyFunction): Stub {
  const stub = stubs.get(fn);
  if (stub) return stub();
  throw notCompiled(typeof fn === "function" ? `"${fn.name}" is no stub: it has no @prompt, or` : "The stub");
}

export function hasNoRequest({ definition }: Stub, what: string): SetupError {
  return new SetupError(`${definition.name} is composed of other stubs, so it has no one request that can be ${what}.`);
}

/** Far more than any design needs: it is there to stop a stub that calls itself for ever. */
const MAX_NESTING = 16;

/** Calls a stub as a tool or a check of another call. */
export async function runNested(
  stub: AnyFunction,
  args: unknown[],
  settings: Settings,
  resumes?: Job["resumes"],
): Promise<unknown> {
  if ((settings.callerUsages?.length ?? 0) > MAX_NESTING) {
    throw new SetupError(`Stubs have called each other as tools ${MAX_NESTING} levels deep, down to ${stub.name}.`);
  }
  return (await stubOf(stub).execute(args, { settings, resumes })).value;
}

/** Calls a stub, and gives its token usage and messages beside the value. */
export async function run<Args extends unknown[], T>(
  stub: (...args: Args) => Promise<T>,
  ...args: Args
): Promise<RunResult<T>> {
  const found = stubOf(stub as unknown as AnyFunction);
  if (found.definition.stream)
    throw new SetupError(`${stub.name} returns a stream: its "done" has the usage and messages.`);
  return (await found.execute(args)) as RunResult<T>;
}
