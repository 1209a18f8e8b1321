import { evaluate } from "../../../src/entries/evals.js";
import {
  type Case,
  leavesOf,
  type Middleware,
  messageOf,
  SetupError,
  stubOf,
  withSettings,
} from "../../../src/entries/internal.js";
import { readCases } from "../../cases/read.js";
import { withDollars, withStageDollars } from "../../runner/dollars.js";
import { nameOf } from "../../runner/models.js";
import type { Attempt } from "./attempt.js";
import { modelSettings, withModel } from "./models.js";

/** Scores the stub on its cases, as `declaim eval` does, with one model and then the other. */
export async function evaluateStub({ stub, trial, name, source, emit, signal }: Required<Attempt>): Promise<void> {
  const { model, otherModel, limit } = trial;
  let cases: Case<unknown[]>[];
  try {
    cases = readCases(source, stub, (text) => emit({ type: "note", text }));
  } catch (error) {
    throw new SetupError(messageOf(error));
  }
  if (limit > 0) cases = cases.slice(0, limit);

  const parts = leavesOf(stubOf(stub.fn)).map(({ definition }) => definition.name);
  // A mistake in either name shows before a call is paid for.
  const rounds = (otherModel ? [model, otherModel] : [model]).map((text) => {
    const asked = new Set<string>();
    const noteModel: Middleware = (request, next, call) => {
      if (parts.includes(call.stub)) asked.add(nameOf(call.model));
      return next(request);
    };
    return { asked, settings: modelSettings(text, { middleware: noteModel }) };
  });
  for (const [round, { asked, settings }] of rounds.entries()) {
    const place = { type: "progress", round, rounds: rounds.length, total: cases.length } as const;
    emit({ ...place, done: 0, failed: 0 });
    const [report, dollars] = await withDollars(() =>
      withSettings(settings, () =>
        evaluate(withModel(stub.fn, settings), cases, {
          signal,
          onProgress: ({ done, failed, secondsLeft }) => emit({ ...place, done, failed, secondsLeft }),
        }),
      ),
    );
    emit({
      type: "report",
      model: [...asked].join(", ") || "no model",
      report: { ...withStageDollars(report), stub: name, dollars },
    });
  }
}
