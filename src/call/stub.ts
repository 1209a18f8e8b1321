import { NEUTRAL } from "../encode/encode.js";
import { SetupError } from "../errors.js";
import { type BoundContract, notCompiled, withChoices } from "../function-schema.js";
import { resolveLimits } from "../limits.js";
import type { Usage } from "../model.js";
import { currentDefaults, currentScope, merge, type Options, type Settings, toSettings } from "../options.js";
import { Prompt } from "../prompt/prompt.js";
import { combineTools } from "../tools/tool.js";
import type { AnyFunction } from "../types.js";
import { converse, type RunResult } from "./converse.js";
import type { StubDefinition } from "./definition.js";
import type { Job } from "./job.js";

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
  definitions.set(define, definition);
  return definition;
}

/** Marks a generated function as a stub. Its definition is built at first use. */
export function attach(fn: AnyFunction, define: Define): Define {
  stubs.set(fn, () => ({ definition: definitionOf(define) }));
  return define;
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

async function start(stub: Stub, args: unknown[], inherited?: Settings): Promise<RunResult<unknown>> {
  return converse(jobFor(stub, args, inherited));
}

/** What a stub that is called as a tool takes over from its caller. */
export function inheritance(overrides: Settings, { context, intercept, traceContent }: Settings): Settings {
  return { model: overrides.model, context, intercept, traceContent };
}

/** Captures the arguments and the options as they are now. */
export function jobFor({ definition, configured }: Stub, args: unknown[], inherited?: Settings): Job {
  const { name, answer, calls, check } = definition;
  const overrides = merge(merge(currentScope(), inherited), configured);
  const tagged =
    definition.model && !overrides.model ? { ...definition.options, model: definition.model() } : definition.options;
  const settings = merge(merge(currentDefaults(), tagged), overrides);
  const prompt = new Prompt({ ...NEUTRAL, maxDepth: resolveLimits(settings.limits).maxDepth });
  return {
    name,
    turns: definition.messages(args, prompt),
    output: answer === "value" ? outputFor(definition, args) : undefined,
    allowsText: answer === "text",
    calls,
    tools: combineTools(definition.tools?.() ?? [], settings.tools),
    check: check && ((value) => check(value, args)),
    settings,
    inherited: inheritance(overrides, settings),
  };
}

export function outputFor({ name, output, choices }: StubDefinition, args: unknown[]): BoundContract {
  if (!choices) return output;
  const lists = Object.entries(choices(args)).map(([parameter, given]): [string, string[]] => {
    const values = Array.isArray(given) || given instanceof Set ? [...new Set<unknown>(given)] : [];
    if (values.length > 0 && values.every((value) => typeof value === "string")) return [parameter, values];
    throw new SetupError(`${name}: "${parameter}" gives the choices of a OneOf, so it must hold one string or more.`);
  });
  return withChoices(output, Object.fromEntries(lists));
}

/** Runs `fn` if it is a stub. */
export function runAsTool(
  fn: AnyFunction,
  args: unknown[],
  inherited: Settings,
  total: Usage,
): Promise<unknown> | undefined {
  if (!stubs.has(fn)) return undefined;
  return start(stubOf(fn), args, inherited).then(({ value, usage }) => {
    total.inputTokens += usage.inputTokens;
    total.outputTokens += usage.outputTokens;
    return value;
  });
}

/** A copy of a stub with these options, which win over all others. */
export function configure<F extends AnyFunction>(stub: F, options: Options): F {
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
