import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { Assessed } from "../../../src/entries/confidence.js";
import type { RunResult } from "../../../src/entries/index.js";
import {
  assessorOf,
  boundTo,
  converse,
  encodeValue,
  type ItemStream,
  type Job,
  type Json,
  jobFor,
  NEUTRAL,
  outputFor,
  type PartialStream,
  partialStream,
  plainDefinition,
  printRecording,
  type Stub,
  stubOf,
  type TextStream,
  withSettings,
} from "../../../src/entries/internal.js";
import type { Stage } from "../protocol.js";
import { type Attempt, argumentsOf, printed } from "./attempt.js";
import { modelSettings, withModel } from "./models.js";
import { Observer } from "./observe.js";
import { quotedTexts } from "./quotes.js";
import { throttled } from "./throttle.js";
import { withWorkShown } from "./working.js";

type AnyStream = ItemStream<unknown> | PartialStream<unknown> | TextStream;

export async function run(attempt: Attempt): Promise<void> {
  const { stub, trial, emit, signal, approvals } = attempt;
  const args = argumentsOf(stub, trial.input);
  const observer = new Observer(emit, trial.streams || stubOf(stub.fn).definition.stream !== undefined);
  const models = modelSettings(trial.model, {
    middleware: observer.middleware,
    onResult: observer.onResult,
    onChunks: (progress) => emit({ type: "chunks", ...progress }),
  });
  const found = stubOf(withModel(stub.fn, models));
  // The module has loaded.
  emit({ type: "working", on: [] });
  try {
    const value = await withSettings({ ...models, signals: [signal] }, () => {
      if (found.parts) return showComposed(found, args, attempt, observer);
      const job: Job = { ...withWorkShown(jobFor(found, args), emit), onStep: (call) => observer.follow(call) };
      return approvals.finish(job, (next) => showCall(next, attempt, observer));
    });
    const texts = quotedTexts(plainDefinition(found).output, JSON.parse(trial.input), value);
    if (texts.length > 0) emit({ type: "quotes", texts });
  } finally {
    const { all } = observer.exchanges;
    if (all.length > 0) emit({ type: "recording", text: printRecording(all) });
  }
}

/** Each part's requests show as steps, and the value comes whole. Gives it as JSON. */
async function showComposed(stub: Stub, args: unknown[], attempt: Attempt, observer: Observer): Promise<Json> {
  const { emit, approvals } = attempt;
  const result = await stub.execute(args, { converse: (job) => approvals.finish(withWorkShown(job, emit), converse) });
  const plain = plainDefinition(stub);
  const { value: answer, ...assessment } = (
    plain === stub.definition ? { value: result.value } : result.value
  ) as Assessed<unknown>;
  const value = encodeValue(outputFor(boundTo(plain, args), args).encode, answer, NEUTRAL) as Json;
  emit({
    type: "result",
    value,
    printed: printed(result.value),
    at: observer.elapsed,
    assessment: plain === stub.definition ? undefined : assessment,
    stage: stageOf(stub, result),
  });
  return value;
}

function stageOf({ parts = [] }: Stub, result: RunResult<unknown>): Stage | undefined {
  // A wrapper around a cascade passes its result on.
  if (parts.length === 1) return stageOf(parts[0] as Stub, result);
  const { answeredBy = -1, provider, model } = result;
  const stage = parts[answeredBy];
  if (!stage) return undefined;
  const asked = assessorOf(stage)?.callsNoModel ? undefined : `${provider}:${model}`;
  return { number: answeredBy + 1, of: parts.length, stub: stage.definition.name, model: asked };
}

/** Makes the call, and sends its value as it grows. Gives it as JSON. */
async function showCall(job: Job, { stub, emit }: Attempt, observer: Observer): Promise<Json> {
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
    return value;
  } finally {
    showPartial.cancel();
  }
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
