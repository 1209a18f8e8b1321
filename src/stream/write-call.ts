import { readArguments } from "../call/tool-calls.js";
import type { CallScope } from "../call/tool-use.js";
import { encodeValue, NEUTRAL } from "../codec/encode/encode.js";
import { resolveLimits } from "../core/limits.js";
import type { RequestedCall } from "../core/messages.js";
import type { Tool } from "../tools/tool.js";

/** A valid call as JSON, with its arguments by name. A `ToolCall`'s own `args` may hold the server's context. */
export function writeCall(
  call: RequestedCall,
  job: CallScope["job"],
): { id: string; name: string; arguments: unknown } {
  const { id, name } = call;
  const { input } = (job.tools.find((tool) => tool.name === name) as Tool)["declaim.tool"];
  const { maxDepth } = resolveLimits(job.settings.limits);
  return { id, name, arguments: encodeValue(input.encode, readArguments(call, { job }), { ...NEUTRAL, maxDepth }) };
}
