// Which of a loaded module's exports are served.
import type { AnyFunction } from "../../../src/core/types.js";
import type { Tool } from "../../../src/tools/tool.js";
import { UsageError } from "../../support/usage-error.js";
import { DEFINITIONS, type Start } from "./start.js";

/** `tool`, as generated code calls it. */
export type MakeTool = (fn: AnyFunction, definition: unknown) => Tool;

export interface Served {
  tools: Tool[];
  skipped: Start["problems"];
}

export function servedExports(module: Record<string, unknown>, problems: Start["problems"], make: MakeTool): Served {
  const { [DEFINITIONS]: generated, ...exports } = module;
  const definitions = new Map(generated as [string, unknown][]);
  const written = [...new Set(Object.values(exports).flat().filter(isTool))];
  // An exported tool may need approval, which its bare function would get around.
  const wrapped = new Set<unknown>(written.map((tool) => tool["declaim.tool"].fn));
  const reasons = new Map(problems);
  const skipped: Served["skipped"] = [];
  const tools = new Map<string, Tool>();
  const add = (key: string, tool: Tool): void => {
    const namesake = tools.get(tool.name)?.["declaim.tool"];
    // The SDK keeps its tools in a plain object.
    if (tool.name in Object.prototype) skipped.push([key, "The SDK refuses a name that every object has."]);
    else if (tool["declaim.tool"].forProvider) skipped.push([key, "Only a model's provider can run it."]);
    else if (!namesake) tools.set(tool.name, tool);
    else if (namesake.fn !== tool["declaim.tool"].fn) skipped.push([key, "An exported tool has its name."]);
  };
  const repeated = written.find(({ name }, index) => written.findIndex((one) => one.name === name) !== index);
  // Which of them is served must not be left to chance, as only one may need approval.
  if (repeated) throw new UsageError(`Two exported tools are named ${repeated.name}.`);
  for (const tool of written) add(tool.name, tool);
  for (const [key, value] of Object.entries(exports)) {
    if ([value].flat().some(isTool) || wrapped.has(value)) continue;
    const definition = definitions.get(key);
    if (definition) add(key, make(value as AnyFunction, definition));
    else
      skipped.push([key, reasons.get(key) ?? (typeof value === "function" ? UNTYPED : "It is no function or tool.")]);
  }
  return { tools: [...tools.values()], skipped };
}

const UNTYPED = "It is a class, or TypeScript cannot find its type.";

function isTool(value: unknown): value is Tool {
  return Object.hasOwn(Object(value), "declaim.tool");
}
