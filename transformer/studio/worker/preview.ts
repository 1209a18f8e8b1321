// The messages and the request of a call, without making it.
import {
  assessorOf,
  chooseModel,
  inspect,
  jobFor,
  prepare,
  stubOf,
  withPendingTurns,
  withSettings,
} from "../../../src/entries/internal.js";
import { nameOf } from "../../runner/models.js";
import { type Attempt, argumentsOf } from "./attempt.js";
import { shownBody } from "./http.js";
import { modelSettings, withModel } from "./models.js";

export async function preview({ stub, trial, emit }: Attempt): Promise<void> {
  const args = argumentsOf(stub, trial.input);
  const { parts, definition } = stubOf(stub.fn);
  if (assessorOf(stubOf(stub.fn))?.callsNoModel) {
    emit({ type: "note", text: "Nothing is sent: a learned stub calls no language model." });
    return;
  }
  if (parts)
    emit({
      type: "note",
      text: `This is a plain call of ${definition.name}. After a run, Steps has what the wrapper sent.`,
    });
  emit({ type: "messages", messages: inspect(stub.fn).render(...args) });

  const settings = modelSettings(trial.model);
  const found = stubOf(withModel(stub.fn, settings));
  const job = await withPendingTurns(withSettings(settings, () => jobFor(found, args)));
  const model = await chooseModel(job);
  const request = prepare(job, model).request([], undefined);
  emit({ type: "messages", messages: [...request.messages] });

  const { wire } = model;
  const body = wire?.body(request, trial.streams || definition.stream !== undefined) ?? request;
  const caveat = wire
    ? job.settings.middleware?.length
      ? "This is the request before the program's middleware sees it."
      : undefined
    : "This model is not one of declaim's HTTP providers, so this is the request that declaim hands it.";
  emit({ type: "preview", model: nameOf(model), url: wire?.url?.(), body: shownBody(JSON.stringify(body)), caveat });
}
