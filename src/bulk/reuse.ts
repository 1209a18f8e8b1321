import type { Job } from "../call/job.js";
import { readAnswer } from "../call/written-answer.js";
import type { Model } from "../core/model.js";
import { isOwnFailure, restoreError } from "./failures.js";
import type { CallEntry } from "./journal-format.js";
import { ignoresProse, limitsOf, mayHideState } from "./key.js";
import type { BulkResult } from "./types.js";

/** The result in a journal's entry, if that still holds. */
export async function reuse(
  id: string,
  entry: CallEntry,
  job: Job,
  model: Model,
  args: readonly unknown[],
): Promise<BulkResult<unknown> | undefined> {
  const { usage } = entry;
  if (entry.type === "failure" && entry.limits === limitsOf(job) && isOwnFailure(entry.error, Boolean(model.wire)))
    return { id, ok: false, error: restoreError(entry.error, usage), usage, isReused: true };
  if (entry.type !== "result" || (entry.prose && !ignoresProse(job))) return undefined;
  const { output, settings, check, inherited } = job;
  const read = (): unknown => (output ? readAnswer(output, entry.answer, settings.limits) : entry.answer.text);
  try {
    const value = output?.awaitChecks ? await output.awaitChecks(read) : read();
    // The key could not tell whether such an argument has changed, and the check may read it.
    if (check && mayHideState(args) && (await check(value, inherited)) === false) return undefined;
    return { id, ok: true, value, usage, isReused: true };
  } catch {
    // It fails that check, or a registered type's `parse` has become stricter, so the model is asked again.
    return undefined;
  }
}
