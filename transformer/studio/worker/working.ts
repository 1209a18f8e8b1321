import { isStub, type Job, type Tool } from "../../../src/entries/internal.js";
import type { Emit } from "./attempt.js";

/** The job, which now tells the page which of its tools are running, and whether its check is. */
export function withWorkShown(job: Job, emit: Emit): Job {
  const running: string[] = [];
  const during = async <T>(what: string, work: () => T): Promise<Awaited<T>> => {
    running.push(what);
    emit({ type: "working", on: [...new Set(running)] });
    try {
      return await work();
    } finally {
      running.splice(running.indexOf(what), 1);
      emit({ type: "working", on: [...new Set(running)] });
    }
  };
  const shown = (tool: Tool): Tool => {
    const implementation = { ...tool["declaim.tool"] };
    const { fn, owner, needsApproval } = implementation;
    // A stub must stay one, and its requests show as steps.
    if (!isStub(fn)) implementation.fn = (...args) => during(`the tool ${tool.name}`, () => fn.apply(owner, args));
    if (typeof needsApproval === "function")
      implementation.needsApproval = (...args) => during(`needsApproval of ${tool.name}`, () => needsApproval(...args));
    return { ...tool, "declaim.tool": implementation };
  };
  const { tools, check } = job;
  return { ...job, tools: tools.map(shown), check: check && ((...args) => during("the check", () => check(...args))) };
}
