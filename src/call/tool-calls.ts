import { encodeValue } from "../codec/encode/encode.js";
import { throwIfAborted } from "../core/abort.js";
import { type DialectName, WIRE_FORMS } from "../core/dialect.js";
import { endsCall, messageOf, ParseError, SetupError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import type { RequestedCall, ToolMessage } from "../core/messages.js";
import type { ToolCall, ToolContext } from "../core/types.js";
import { parseSettings } from "../function-schema/function-schema.js";
import { parseReply } from "../reply/parse.js";
import { mustWait } from "../tools/guards.js";
import { writeResult } from "../tools/result.js";
import type { Tool } from "../tools/tool.js";
import { pauses } from "./pause.js";
import { inheritedFrom } from "./resolve-options.js";
import { workFor } from "./scope.js";
import { toolMessage } from "./steps.js";
import { isStub, runNested } from "./stub.js";
import { runOnce } from "./tool-runs.js";
import { type Answering, type CallScope, refusalOf, unknownTool } from "./tool-use.js";
import { traceTool } from "./tracing.js";

function toolFor(call: RequestedCall, { job: { tools } }: Pick<CallScope, "job">): Tool["declaim.tool"] {
  const tool = tools.find(({ name }) => name === call.name);
  if (tool) return tool["declaim.tool"];
  throw unknownTool(call, tools);
}

/** A call's arguments by name, validated and decoded; throws `ParseError`. */
export function readArguments(call: RequestedCall, scope: Pick<CallScope, "job" | "prose">): JsonObject {
  const { input } = toolFor(call, scope);
  const dialect = (call.dialect ?? "neutral") as DialectName;
  if (!Object.hasOwn(WIRE_FORMS, dialect))
    throw new SetupError(`The call ${call.id} is in an unknown dialect, "${dialect}".`);
  const settings = parseSettings(undefined, {
    dialect,
    limits: scope.job.settings.limits,
    prose: scope.prose ?? "ignore",
  });
  return parseReply(input, call.arguments.trim() || "{}", { ...settings, refusesUnknownKeys: true }) as JsonObject;
}

/** As `bindCall`, and also waits for the asynchronous checks of a run-time schema. */
export async function bindCheckedCall(call: RequestedCall, scope: CallScope, signal?: AbortSignal): Promise<ToolCall> {
  const bind = (): ToolCall => bindCall(call, scope, signal);
  const { awaitChecks } = toolFor(call, scope).input;
  return awaitChecks ? workFor(inheritedFrom(scope, signal), () => awaitChecks(bind)) : bind();
}

/** A call that is ready to run; throws `ParseError`. */
export function bindCall(call: RequestedCall, scope: CallScope, given?: AbortSignal): ToolCall {
  const { toArguments, needsContext, fn, owner } = toolFor(call, scope);
  const { settings } = scope.job;
  const { context } = settings;
  const signal = given ?? AbortSignal.any([...(settings.signals ?? [])]);
  const toolContext: ToolContext = { context, signal };
  const args = toArguments(readArguments(call, scope), toolContext);
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  const invoke = async (): Promise<unknown> => {
    const inherited = inheritedFrom(scope, signal);
    if (isStub(fn)) return runNested(fn, args, inherited, call.paused);
    return workFor(inherited, () => fn.apply(owner, args as never[]));
  };
  const run = async (): Promise<unknown> => {
    throwIfAborted(signal);
    if (needsContext && context === undefined) {
      throw new SetupError(`The tool ${call.name} needs a context. Give the option context, as with withOptions.`);
    }
    return runOnce(call, { fn, owner, context }, signal, () =>
      traceTool(call, settings, invoke, (value) => resultMessage(call, value, scope).content),
    );
  };
  return { id: call.id, name: call.name, args, run };
}

function resultMessage(call: RequestedCall, result: unknown, scope: CallScope): ToolMessage {
  const { encodeResult, hasAttachments, toMessage } = toolFor(call, scope);
  const settings = parseSettings(undefined, { limits: scope.job.settings.limits });
  const json = encodeResult && encodeValue(encodeResult, result, settings, call.name);
  return { ...toolMessage(call, ""), ...(toMessage?.(result, settings) ?? writeResult(json, hasAttachments)) };
}

/** Runs calls at once, and gives those that wait for approval. If one ends the call, the others are aborted. */
export async function answerCalls(
  calls: readonly RequestedCall[],
  scope: CallScope,
  { results, signal: outer, returnTool, isApproved, observer }: Answering,
): Promise<RequestedCall[]> {
  const siblings = new AbortController();
  const signal = outer ? AbortSignal.any([outer, siblings.signal]) : siblings.signal;
  const waiting = [...calls];

  // Whatever the model could do something about goes back to it as an error.
  const answer = async (call: RequestedCall, index: number): Promise<void> => {
    const tell = (problem: string): void => {
      results[index] = toolMessage(call, problem, true);
    };
    let ready: ToolCall;
    try {
      ready = await bindCheckedCall(call, scope, signal);
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      return tell(refusalOf(call, error, returnTool));
    }
    const { fn, needsApproval } = toolFor(call, scope);
    const isGuarded = needsApproval && !isApproved && !call.paused;
    if (isGuarded && (await workFor(inheritedFrom(scope, signal), () => mustWait(needsApproval, ready.args)))) return;
    let result: unknown;
    try {
      result = await ready.run();
    } catch (error) {
      throwIfAborted(signal);
      const pause = pauses.get(error as object);
      // A stub can go on from a pause. A plain function that called one cannot.
      if (isStub(fn) && pause && pause.depth === (scope.job.settings.callerUsages?.length ?? 0) + 1) {
        waiting[index] = { ...call, paused: pause.messages };
        return;
      }
      if (endsCall(error)) throw error;
      return tell(`The tool failed: ${messageOf(error)}`);
    }
    // This stands if the result cannot be written: told that it failed, the model would run the tool again.
    results[index] = toolMessage(call, "The tool ran, but its result cannot be shown.");
    results[index] = resultMessage(call, result, scope);
  };
  try {
    await Promise.all(
      calls.map(async (call, index) => {
        const work = answer(call, index);
        observer?.onAnswering?.(work);
        await work;
        if (!results[index]) return;
        observer?.onResult?.(results[index]);
        scope.job.settings.harness?.onResult?.(call, results[index]);
      }),
    );
  } catch (error) {
    siblings.abort(error);
    throw error;
  }
  return waiting.filter((_, index) => !results[index]);
}
