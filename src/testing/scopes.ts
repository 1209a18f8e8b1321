import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { toSettings } from "../call/options.js";
import { withSettings } from "../call/scope.js";
import type { Model } from "../core/model.js";
import { Recording } from "./recording.js";

/** Gives every call that `callback` makes to this model, whatever its options and tags say. */
export function withModel<T>(model: Model, callback: () => T): T {
  return withSettings({ ...toSettings({ model }), harness: { model: () => model } }, callback);
}

export interface RecordingOptions {
  /** Asks the model what the file lacks, and adds it. Default: whether `DECLAIM_RECORD` is `1` or `true`. */
  record?: boolean;
  /** Takes the place of every call's own model. */
  model?: Model;
}

/** Answers every call that `callback` makes from a file. Unless it is recording, no model is asked. */
export function withRecording<T>(file: string | URL, callback: () => T, options: RecordingOptions = {}): T {
  const { record = /^(1|true)$/i.test(process.env.DECLAIM_RECORD ?? "") } = options;
  const { model } = toSettings({ model: options.model });
  const recording = new Recording(typeof file === "string" ? resolve(file) : fileURLToPath(file));
  const advice = "To record it, run with DECLAIM_RECORD=1.";
  return withSettings({ harness: record ? recording.recorder(model) : recording.player(model, advice) }, callback);
}
