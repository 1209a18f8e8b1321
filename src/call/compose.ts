// A stub that is made of other stubs. It works wherever a stub does, except where one request is needed, as in a stream.
import { throwIfAborted } from "../core/abort.js";
import { SetupError, withTranscript } from "../core/errors.js";
import { sourcesOf } from "../core/sources.js";
import type { AnyFunction, Transcript } from "../core/types.js";
import { noUsage } from "../core/usage.js";
import { stubFunction } from "./configure.js";
import type { StubDefinition } from "./definition.js";
import type { RunResult } from "./job.js";
import { merge, type Settings } from "./options.js";
import { pauses } from "./pause.js";
import { inheritedFrom, resolveOptions } from "./resolve-options.js";
import { workFor } from "./scope.js";
import { type Caller, type Stub, stubOf, type Traits } from "./stub.js";

/** Executes a stub as a part of this call: one of `parts`, a changed copy of one, or any other. */
export type RunPart = (part: Stub, args: unknown[]) => Promise<RunResult<unknown>>;

export interface Composition {
  /** The first gives the name, the parameters and the type of the result, unless `define` gives others. */
  parts: readonly [AnyFunction, ...AnyFunction[]];
  define?(first: Stub): StubDefinition;
  traits?: Traits;
  /** No part can outlast the call, so it needs no signal of its own, which is slow to make. */
  runsInTurn?: boolean;
  /**
   * What it gives beside `value` reaches `run`. By default the sources are those of all parts, and the messages and model
   * those of the last to answer. `fromCaller` holds the settings that `run` gives each part. If the call `isResumed`,
   * only the last part may run.
   */
  execute(
    args: unknown[],
    parts: readonly Stub[],
    run: RunPart,
    fromCaller: Settings,
    isResumed: boolean,
  ): Promise<Partial<Transcript> & { value: unknown }>;
}

export function compose<F extends AnyFunction>(composition: Composition): F {
  let stub: Stub | undefined;
  return stubFunction(composition.parts[0]?.name, () => {
    stub ??= composedStub(composition);
    return stub;
  });
}

function composedStub(composition: Composition): Stub {
  const parts = composition.parts.map(stubOf);
  const other = parts.find(({ definition }) => definition.stream || definition.calls)?.definition.name;
  if (other)
    throw new SetupError(`Only stubs that return a promise of a value can be composed, and ${other} does not.`);
  const first = parts[0] as Stub;
  return {
    ...composition.traits,
    definition: composition.define?.(first) ?? first.definition,
    parts,
    execute(args, caller) {
      return executeParts(this, composition, args, caller);
    },
  };
}

async function executeParts(
  stub: Stub,
  { execute, runsInTurn }: Composition,
  args: unknown[],
  { settings: fromCaller, converse, resumes }: Caller = {},
): Promise<RunResult<unknown>> {
  const job = { ...resolveOptions(stub.configured, undefined, fromCaller), tools: [] };
  // Parts that are still running when the call ends are aborted.
  const ended = runsInTurn ? undefined : new AbortController();
  const signals = [...(job.settings.signals ?? []), ...(ended ? [ended.signal] : [])];
  const signal = signals.length > 0 ? AbortSignal.any(signals) : undefined;
  const usage = noUsage();
  const requests: Transcript["requests"] = [];
  const inherited = inheritedFrom({ job, usage, requests }, signal);
  const settings = merge(fromCaller, { signals: signal && [signal], callerUsages: inherited.callerUsages });
  let last: Omit<Transcript, "usage" | "requests"> = {
    messages: [],
    sources: [],
    provider: "declaim",
    model: stub.definition.name,
  };
  const run: RunPart = async (part, partArgs) => {
    const result = await part.execute(partArgs, { settings, converse, resumes });
    const sources = sourcesOf([last, result]);
    last = { messages: result.messages, sources, provider: result.provider, model: result.model };
    return result;
  };
  try {
    throwIfAborted(signal);
    const result = await workFor(inherited, () =>
      execute(args, stub.parts ?? [], run, settings, resumes !== undefined),
    );
    // It may have caught the error of a part that was aborted.
    throwIfAborted(signal);
    return { ...last, ...result, usage, requests };
  } catch (error) {
    const pause = pauses.get(error as object);
    // The part's pause becomes this stub's own.
    if (stub.resumesLastPart && pause && pause.depth === inherited.callerUsages?.length) pause.depth--;
    const { messages } = Object(error);
    throw withTranscript(error, { usage, messages: messages?.length > 0 ? messages : last.messages });
  } finally {
    ended?.abort();
  }
}

/** The generated stubs that a stub is made of: itself, unless it is composed. */
export function leavesOf(stub: Stub): Stub[] {
  return stub.parts?.flatMap(leavesOf) ?? [stub];
}

/** A copy of a stub with each of those changed. */
export function mapLeaves(stub: Stub, change: (leaf: Stub) => Stub): Stub {
  return stub.parts ? { ...stub, parts: stub.parts.map((part) => mapLeaves(part, change)) } : change(stub);
}
