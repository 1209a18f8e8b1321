import { ApprovalError, SetupError } from "../core/errors.js";
import { guardsOf, withApproval } from "../tools/guards.js";
import { combineTools } from "../tools/tool.js";
import { pauses, waitingCalls, withCalls } from "./pause.js";
import { append } from "./steps.js";
import { answerCalls, bindCheckedCall } from "./tool-calls.js";
import type { ToolRunner } from "./tool-use.js";

export const RUNNER: ToolRunner = {
  offer({ name, hasTypedCalls }, own, { tools: added, guards = [] }, isDefault) {
    if (added && isDefault) {
      // Tags win over defaults, so a default that replaces a guarded tool can add to its guard, and never loosen it.
      const guarded = new Set(guardsOf(own).map(({ name }) => name));
      guards = [...guards, ...guardsOf(added)];
      added = added.map((tool) =>
        guarded.has(tool?.name) && tool["declaim.tool"] ? withApproval(tool, undefined) : tool,
      );
    }
    const all = combineTools(own, added, guards);
    const extra = hasTypedCalls && all.find((tool) => !own.some(({ name }) => name === tool.name));
    if (!extra) return all;
    throw new SetupError(
      `The option tools adds ${extra.name}, which the ToolCall type of ${name} lacks. Name it there and in @tools.`,
    );
  },

  async run(calls, open, answering) {
    const waiting = await answerCalls(calls, open, answering);
    open.state = append(open.state, answering.results.splice(0).filter(Boolean));
    if (waiting.length === 0) return;
    const messages = withCalls(open.state.added, waiting);
    open.state = { ...open.state, added: messages };
    const error = new ApprovalError(waitingCalls(waiting));
    pauses.set(error, { depth: open.job.settings.callerUsages?.length ?? 0, messages });
    throw error;
  },

  bind: bindCheckedCall,
};
