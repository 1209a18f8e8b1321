import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import {
  type ItemStream,
  type Job,
  type Json,
  jobFor,
  type PartialStream,
  partialStream,
  printRecording,
  stubOf,
  type TextStream,
  withSettings,
} from "../../../src/entries/internal.js";
import { type Attempt, argumentsOf, printed } from "./attempt.js";
import { modelSettings } from "./models.js";
import { Observer } from "./observe.js";
import { quotedTexts } from "./quotes.js";
import { throttled } from "./throttle.js";
import { withWorkShown } from "./working.js";

type AnyStream = ItemStream<unknown> | PartialStream<unknown> | TextStream;

export async function run(attempt: Attempt): Promise<void> {
  const { stub, trial, emit, signal, approvals } = attempt;
  const args = argumentsOf(stub, trial.input);
  const found = stubOf(stub.fn);
  const observer = new Observer(emit, trial.streams || found.definition.stream !== undefined);
  const models = modelSettings(trial.model, observer.middleware);
  // The module has loaded.
  emit({ type: "working", on: [] });
  try {
    await withSettings({ ...models, signals: [signal] }, async () => {
      let job: Job = { ...withWorkShown(jobFor(found, args), emit), onStep: (call) => observer.follow(call) };
      for (;;) {
        try {
          return await showCall(job, attempt, observer);
        } catch (error) {
          job = { ...job, resumes: await approvals.resolve(error, job, observer.opening) };
        }
      }
    });
  } finally {
    const { all } = observer.exchanges;
    if (all.length > 0) emit({ type: "recording", text: printRecording(all) });
  }
}

/** Makes the call, and sends its value as it grows. */
async function showCall(job: Job, { stub, trial, emit }: Attempt, observer: Observer): Promise<void> {
  const { answer, stream = partialStream } = stubOf(stub.fn).definition;
  let value: Json = null;
  const showPartial = throttled(() => emit({ type: "partial", value }));
  try {
    const call = stream(() => job) as AnyStream;
    for await (value of valuesOf(call, answer === "text")) showPartial.soon();
    // The response tells of a failure only in general words.
    await call.done;
    const shown = "result" in call ? printed(await call.result) : undefined;
    emit({ type: "result", value, printed: shown, at: observer.elapsed });
  } finally {
    showPartial.cancel();
  }
  const texts = quotedTexts(stub, JSON.parse(trial.input), value);
  if (texts.length > 0) emit({ type: "quotes", texts });
}

/** The result so far, as JSON: a stream's response is where its values meet their generated serializers. */
async function* valuesOf(call: AnyStream, itemsAreParts: boolean): AsyncIterable<Json> {
  if ("text" in call) {
    let text = "";
    yield text;
    for await (const more of call) {
      text += more;
      yield text;
    }
    return;
  }
  const items: Record<string, Json>[] = [];
  if (!("result" in call)) yield items;
  for await (const line of createInterface(Readable.fromWeb(call.toResponse().body as never))) {
    const { partial, item, ...rest } = JSON.parse(line);
    if (partial !== undefined) yield partial;
    if ("result" in rest) yield rest.result;
    if (item === undefined) continue;
    const last = items.at(-1);
    if (itemsAreParts && typeof last?.text === "string" && "text" in item) last.text += item.text;
    else items.push(item);
    yield items;
  }
}
