import { answerCalls } from "../call/tool-calls.js";
import type { CallScope } from "../call/tool-use.js";
import { withSignal } from "../core/abort.js";
import type { Message, ToolMessage } from "../core/messages.js";
import type { PendingCall } from "../stream/pending-calls.js";

/** At each call's index: its result or, for a stub that has paused, its messages so far. */
export type CallResults = (ToolMessage | { id: string; paused: Message[] })[];

/** Runs calls at once. Each result is noted as it comes, so that a failure loses none. */
export function runPending(calls: readonly PendingCall[], { job }: CallScope, results: CallResults): Promise<unknown> {
  const siblings = new AbortController();
  const run = async ({ id, call, scope }: PendingCall, index: number, signal: AbortSignal): Promise<void> => {
    const own: ToolMessage[] = [];
    try {
      const [waiting] = await answerCalls([call], scope(), { results: own, signal, isApproved: true });
      if (waiting?.paused) results[index] = { id, paused: waiting.paused };
    } finally {
      if (own[0]) results[index] = { ...own[0], toolCallId: id };
    }
  };
  return withSignal(job.settings.signals ?? [], (outer) => {
    const signal = AbortSignal.any([outer, siblings.signal]);
    return Promise.all(calls.map((call, index) => run(call, index, signal))).catch((error) => {
      siblings.abort(error);
      throw error;
    });
  });
}
