// From a stub and its arguments to a job.

import { noUsage } from "../core/usage.js";
import { parseSettings } from "../function-schema/function-schema.js";
import { Prompt } from "../prompt/prompt.js";
import type { StubDefinition } from "./definition.js";
import { renderTurns } from "./examples.js";
import type { Job } from "./job.js";
import type { Settings } from "./options.js";
import { outputFor } from "./output.js";
import { inheritedFrom, resolveOptions } from "./resolve-options.js";
import { currentDefaults, workFor } from "./scope.js";
import { hasNoRequest, isStub, runNested, type Stub } from "./stub.js";
import { runnerOf } from "./tool-use.js";

/** Captures the arguments and the options as they are now. */
export function jobFor(stub: Stub, args: unknown[], fromCaller?: Settings): Job {
  if (stub.parts) throw hasNoRequest(stub, "streamed or previewed");
  const definition = boundTo(stub.definition, args);
  const { name, answer, calls } = definition;
  const { settings, inherited } = resolveOptions(stub.configured, definition, fromCaller);
  const prompt = new Prompt(parseSettings(undefined, { limits: settings.limits }));
  const own = definition.tools?.() ?? [];
  const runner = runnerOf(own.length > 0 ? own : settings.tools);
  const tools = runner.offer(definition, own, settings, settings.tools === currentDefaults()?.tools);
  let { examples } = settings;
  let pickerUsage: Job["pickerUsage"];
  if (typeof examples === "function") {
    pickerUsage = { usage: noUsage(), requests: [] };
    const [pick, forPicker] = [examples, inheritedFrom({ job: { tools, settings, inherited }, ...pickerUsage })];
    examples = (...given) => workFor(forPicker, () => pick(...given));
  }
  return {
    name,
    ...renderTurns(definition, args, prompt, examples),
    shownJson: prompt.shownJson,
    spliced: prompt.spliced,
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
