// A guard is a tool's `needsApproval`. It holds for every tool of the same name or function that has none of its own.
import type { AnyFunction } from "../core/types.js";
import type { Tool, ToolOptions } from "./tool.js";

export interface Guard extends ToolOptions {
  /** Absent in a guard of an outer call, whose names mean nothing to the stubs that it calls. */
  name?: string;
  fn: AnyFunction;
  owner?: unknown;
}

export function guardsOf(tools: readonly Tool[] = []): Guard[] {
  return tools.flatMap((tool) => {
    // What is no tool is refused when a call is made.
    const { needsApproval, fn, owner } = tool?.["declaim.tool"] ?? {};
    return needsApproval ? { name: tool.name, needsApproval, fn, owner } : [];
  });
}

export function withApproval(tool: Tool, needsApproval: ToolOptions["needsApproval"]): Tool {
  return { ...tool, "declaim.tool": { ...tool["declaim.tool"], needsApproval } };
}

/** The tool, with every guard that holds for it. */
export function applyGuards(tool: Tool, guards: readonly Guard[]): Tool {
  const { needsApproval, fn, owner } = tool["declaim.tool"];
  if (needsApproval || needsApproval === false) return tool;
  const held = guards.filter((guard) => guard.name === tool.name || (guard.fn === fn && guard.owner === owner));
  if (held.length === 0) return tool;
  // A predicate cannot judge the arguments of another function.
  const rules = new Set(held.map((guard) => guard.fn !== fn || guard.needsApproval));
  return withApproval(tool, async (...args) => {
    for (const rule of rules) if (await mustWait(rule, args)) return true;
    return false;
  });
}

/** Only a plain "no" lets a call run: a predicate that forgets to return must not. */
export async function mustWait(rule: ToolOptions["needsApproval"], args: unknown[]): Promise<boolean> {
  return typeof rule === "function" ? (await rule(...(args as never[]))) !== false : Boolean(rule);
}
