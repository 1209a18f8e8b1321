import type { Job } from "../call/job.js";
import { readAnswer } from "../call/written-answer.js";
import type { Source } from "../core/messages.js";
import type { Model } from "../core/model.js";
import { isOwnFailure, restoreError } from "./failures.js";
import type { CallEntry } from "./journal-format.js";
import { limitsOf, mayHideState } from "./key.js";

/** The result in a journal's entry, if that still holds. */
export async function reuse(
  entry: CallEntry,
  job: Job,
  model: Model,
  args: readonly unknown[],
): Promise<{ value: unknown; sources?: Source[] } | { error: unknown } | undefined> {
  if (entry.type === "failure" && entry.limits === limitsOf(job) && isOwnFailure(entry.error, Boolean(model.wire)))
    return { error: restoreError(entry.error, entry.usage) };
  if (entry.type !== "result" || (entry.prose && job.settings.prose !== "ignore")) return undefined;
  const { output, settings, check, inherited } = job;
  const read = (): unknown => (output ? readAnswer(output, entry.answer, settings.limits) : entry.answer.text);
  try {
    const value = output?.awaitChecks ? await output.awaitChecks(read) : read();
    // The key could not tell whether such an argument has changed, and the check may read it.
    if (check && mayHideState(args) && (await check(value, inherited)) === false) return undefined;
    if (job.measurement) job.measurement.result = entry.measured;
    return { value, sources: entry.sources };
  } catch {
    // It fails that check, or a registered type's `parse` has become stricter, so the model is asked again.
    return undefined;
  }
}
