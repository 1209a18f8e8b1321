import { checkCodeFormat } from "../codec/code-format.js";
import { NEUTRAL } from "../codec/encode/encode.js";
import { SetupError } from "../core/errors.js";
import { resolveLimits } from "../core/limits.js";
import type { AnyFunction } from "../core/types.js";
import { noUsage } from "../core/usage.js";
import { notCompiled } from "../function-schema/function-schema.js";
import { Prompt } from "../prompt/prompt.js";
import { guardsOf, withApproval } from "../tools/guards.js";
import { combineTools, type Tool } from "../tools/tool.js";
import { converse, type RunResult } from "./converse.js";
import type { StubDefinition } from "./definition.js";
import { renderTurns } from "./examples.js";
import type { OutputOf } from "./inspect.js";
import type { Job } from "./job.js";
import { currentDefaults, merge, type Options, type Settings, toSettings, workFor } from "./options.js";
import { outputFor } from "./output.js";
import { inheritedFrom, resolveOptions } from "./resolve-options.js";

type Define = () => StubDefinition;

export interface Stub {
  definition: StubDefinition;
  configured?: Settings;
}

const stubs = new WeakMap<AnyFunction, () => Stub>();
const definitions = new WeakMap<Define, StubDefinition>();

function definitionOf(define: Define): StubDefinition {
  const known = definitions.get(define);
  if (known) return known;
  const definition = define();
  checkCodeFormat(definition.output, definition.name);
  definitions.set(define, definition);
  return definition;
}

/** Marks a generated function as a stub. Its definition is built at first use. */
export function attach(fn: AnyFunction, define: Define): Define {
  stubs.set(fn, () => ({ definition: definitionOf(define) }));
  return define;
}

export function isStub(fn: AnyFunction): boolean {
  return stubs.has(fn);
}

export function stubOf(fn: AnyFunction): Stub {
  const stub = stubs.get(fn);
  if (stub) return stub();
  throw notCompiled(typeof fn === "function" ? `"${fn.name}" is no stub: it has no @prompt, or` : "The stub");
}

/** The body of every generated stub. */
export function call(define: Define, args: unknown[]): unknown {
  return invoke({ definition: definitionOf(define) }, args);
}

function invoke(stub: Stub, args: unknown[]): unknown {
  const { stream } = stub.definition;
  return stream ? stream(() => jobFor(stub, args)) : start(stub, args).then(({ value }) => value);
}

async function start(
  stub: Stub,
  args: unknown[],
  inherited?: Settings,
  resumes?: Job["resumes"],
): Promise<RunResult<unknown>> {
  const job = jobFor(stub, args, inherited);
  return converse(resumes ? { ...job, resumes } : job);
}

/** Captures the arguments and the options as they are now. */
export function jobFor(stub: Stub, args: unknown[], fromCaller?: Settings): Job {
  const definition = boundTo(stub.definition, args);
  const { name, answer, calls } = definition;
  const { settings, inherited } = resolveOptions(stub.configured, definition, fromCaller);
  const prompt = new Prompt({ ...NEUTRAL, maxDepth: resolveLimits(settings.limits).maxDepth });
  const tools = toolsFor(definition, settings);
  let { examples } = settings;
  let pickerUsage: Job["pickerUsage"];
  if (typeof examples === "function") {
    pickerUsage = noUsage();
    const [pick, forPicker] = [examples, inheritedFrom({ job: { tools, settings, inherited }, usage: pickerUsage })];
    examples = (...given) => workFor(forPicker, () => pick(...given));
  }
  return {
    name,
    ...renderTurns(definition, args, prompt, examples),
    output: answer === "value" ? outputFor(definition, args) : undefined,
    allowsText: answer === "text",
    calls,
    tools,
    pickerUsage,
    check: checkFor(definition, args),
    settings,
    inherited,
  };
}

/** The definition for one call, which differs only for a generic stub. */
export function boundTo(definition: StubDefinition, args: unknown[]): StubDefinition {
  return definition.bind?.(definition, args) ?? definition;
}

function checkFor({ check, checkStub }: StubDefinition, args: unknown[]): Job["check"] {
  if (!check) return undefined;
  return (value, inherited) => {
    const fn = checkStub?.();
    return fn && isStub(fn) ? runNested(fn, [value, ...args], inherited) : workFor(inherited, () => check(value, args));
  };
}

function toolsFor({ name, answer, tools, hasTypedCalls }: StubDefinition, settings: Settings): readonly Tool[] {
  const own = tools?.() ?? [];
  let { tools: added, guards = [] } = settings;
  if (added && added === currentDefaults()?.tools) {
    // Tags win over defaults, so a default that replaces a guarded tool can add to its guard, and never loosen it.
    const guarded = new Set(guardsOf(own).map(({ name }) => name));
    guards = [...guards, ...guardsOf(added)];
    added = added.map((tool) =>
      guarded.has(tool?.name) && tool["declaim.tool"] ? withApproval(tool, undefined) : tool,
    );
  }
  const all = combineTools(own, added, guards);
  if (answer === "none" && all.length === 0)
    throw new SetupError(`${name} returns tool calls, but has no tools. Give it @tools, or the option tools.`);
  const extra = hasTypedCalls && all.find((tool) => !own.some(({ name }) => name === tool.name));
  if (!extra) return all;
  throw new SetupError(
    `The option tools adds ${extra.name}, which the ToolCall type of ${name} lacks. Name it there and in @tools.`,
  );
}

/** Far more than any design needs: it is there to stop a stub that calls itself for ever. */
const MAX_NESTING = 16;

/** Calls a stub as a tool or a check of another call. */
export async function runNested(
  stub: AnyFunction,
  args: unknown[],
  inherited: Settings,
  resumes?: Job["resumes"],
): Promise<unknown> {
  if ((inherited.callerUsages?.length ?? 0) > MAX_NESTING) {
    throw new SetupError(`Stubs have called each other as tools ${MAX_NESTING} levels deep, down to ${stub.name}.`);
  }
  return (await start(stubOf(stub), args, inherited, resumes)).value;
}

/** A copy of a stub with these options, which win over all others. */
export function configure<F extends AnyFunction>(stub: F, options: Options<Parameters<F>, OutputOf<ReturnType<F>>>): F {
  const settings = toSettings(options);
  // Looked up at each use: in an import cycle, the stub's module may not have run yet.
  const current = (): Stub => {
    const { definition, configured } = stubOf(stub);
    return { definition, configured: merge(configured, settings) };
  };
  const copy = (...args: unknown[]): unknown => invoke(current(), args);
  stubs.set(copy, current);
  return Object.defineProperty(copy, "name", { value: stub?.name }) as unknown as F;
}

/** Calls a stub, and gives its token usage and messages beside the value. */
export async function run<Args extends unknown[], T>(
  stub: (...args: Args) => Promise<T>,
  ...args: Args
): Promise<RunResult<T>> {
  const found = stubOf(stub as unknown as AnyFunction);
  if (found.definition.stream)
    throw new SetupError(`${stub.name} returns a stream: its "done" has the usage and messages.`);
  return (await start(found, args)) as RunResult<T>;
}
