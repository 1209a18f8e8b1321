// The calls that wait for a decision: a reply's own, and those inside the stubs that it called.

import { jobFor } from "../call/job-for.js";
import { unanswered } from "../call/pause.js";
import { inheritedFrom } from "../call/resolve-options.js";
import { type Stub, stubOf } from "../call/stub.js";
import { bindCall } from "../call/tool-calls.js";
import type { CallScope } from "../call/tool-use.js";
import { SetupError } from "../core/errors.js";
import type { RequestedCall } from "../core/messages.js";
import { noUsage } from "../core/usage.js";
import type { Tool } from "../tools/tool.js";

export interface PendingCall {
  /** As `waitingCalls` gives it. */
  id: string;
  call: RequestedCall;
  /** Of the chat or the stub that made the call. Found on use, as a call can be declined without its tools. */
  scope(): CallScope;
}

export function pendingIn(calls: readonly RequestedCall[], scope: () => CallScope): PendingCall[] {
  return calls.flatMap((call) => {
    if (!call.paused) return { id: call.id, call, scope };
    const inner = (): CallScope => {
      const outer = scope();
      let stub = stubOf(toolOf({ call, scope })["declaim.tool"].fn);
      while (stub.resumesLastPart) stub = stub.parts?.at(-1) as Stub;
      const job = jobFor(stub, bindCall(call, outer).args, inheritedFrom(outer));
      // What its tools use reaches the outer total through the job's `callerUsages`.
      return { job, usage: noUsage() };
    };
    return pendingIn(unanswered(call.paused), inner).map((one) => ({ ...one, id: `${call.id}/${one.id}` }));
  });
}

/** A tool that is missing here was left out by the program, which the model can do nothing about. */
export function toolOf({ call, scope }: Omit<PendingCall, "id">): Tool {
  const tool = scope().job.tools.find(({ name }) => name === call.name);
  if (tool) return tool;
  throw new SetupError(
    `A call of ${call.name} is pending, but the chat has no such tool. Tools are not saved: give them in its options.`,
  );
}
