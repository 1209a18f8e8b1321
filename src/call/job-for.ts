// From a stub and its arguments to a job.
import { NEUTRAL } from "../codec/encode/encode.js";
import { SetupError } from "../core/errors.js";
import { resolveLimits } from "../core/limits.js";
import { noUsage } from "../core/usage.js";
import { Prompt } from "../prompt/prompt.js";
import { guardsOf, withApproval } from "../tools/guards.js";
import { combineTools, type Tool } from "../tools/tool.js";
import type { StubDefinition } from "./definition.js";
import { renderTurns } from "./examples.js";
import type { Job } from "./job.js";
import type { Settings } from "./options.js";
import { outputFor } from "./output.js";
import { inheritedFrom, resolveOptions } from "./resolve-options.js";
import { currentDefaults, workFor } from "./scope.js";
import { hasNoRequest, isStub, runNested, type Stub } from "./stub.js";

/** Captures the arguments and the options as they are now. */
export function jobFor(stub: Stub, args: unknown[], fromCaller?: Settings): Job {
  if (stub.parts) throw hasNoRequest(stub, "streamed or previewed");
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
