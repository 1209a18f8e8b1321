// A stub for a text of any length.
import { compose, leavesOf, mapLeaves, type RunPart } from "../call/compose.js";
import { boundTo } from "../call/job-for.js";
import { merge } from "../call/options.js";
import { outputFor } from "../call/output.js";
import { isStub, type Stub, stubOf } from "../call/stub.js";
import { Place } from "../codec/place.js";
import { AbortError, endsCall, messageOf, ProviderError, SetupError } from "../core/errors.js";
import type { AnyFunction } from "../core/types.js";
import { Chunks, halved, needsSplitting } from "./chunks.js";
import { Merger } from "./merge.js";
import { MergeError } from "./merge-error.js";
import { type ChunkedOptions, checkOptions, DEFAULT_CHUNK_SIZE, defaultOverlap, rulesFor } from "./options.js";
import { wholeValue } from "./whole-value.js";

/** A stub with the same signature, which splits a long argument, calls `stub` on each chunk, and merges the answers. */
export function chunked<F extends (...args: never[]) => Promise<unknown>>(stub: F, options: ChunkedOptions): F {
  checkOptions(options);
  return compose({
    parts: [stub as AnyFunction],
    traits: { ownOptions: optionsAsData(options) },
    execute: (args, [part], run) => execute(part as Stub, args, options, run),
  });
}

/** A function's text changes with the bundler, so it is known only as a function. */
function optionsAsData({ argument, chunkSize = DEFAULT_CHUNK_SIZE, overlap, merge = {} }: ChunkedOptions): unknown {
  const rules = Object.entries(merge).map(([path, rule]) => [path, typeof rule === "function" ? "function" : rule]);
  return { argument, chunkSize, overlap, merge: Object.fromEntries(rules) };
}

async function execute(
  stub: Stub,
  args: unknown[],
  options: ChunkedOptions,
  run: RunPart,
): Promise<{ value: unknown }> {
  const { name, check, checkStub } = stub.definition;
  // Of a cascade, the last stub gives the type.
  const answering = leavesOf(stub).findLast(({ definition }) => definition.output === stub.definition.output);
  if (!answering)
    throw new SetupError(
      `chunked: the wrapper of ${name} changes its result. Put that wrapper around the chunked stub.`,
    );
  const chunks = new Chunks(stub, args, options, run);
  const output = outputFor(boundTo(stub.definition, args), args);
  const place = Place.of(output);
  const rules = rulesFor(name, place, options);
  let { chunkSize = DEFAULT_CHUNK_SIZE, overlap = defaultOverlap(place, rules, chunkSize) } = options;

  const all = { start: 0, end: chunks.text.length };
  if (all.end <= chunkSize) {
    try {
      const result = await run(stub, args);
      options.onProgress?.({ done: 1, total: 1 });
      return result;
    } catch (error) {
      if (!needsSplitting(error, all)) throw error;
      [chunkSize, overlap] = halved(all, overlap);
    }
  }

  // A stub that is a rule or a check takes the model that this one was configured with, as it would as a tool.
  const model = answering.configured?.model;
  const callStub = async (fn: AnyFunction, given: unknown[]): Promise<unknown> => {
    const withModel = mapLeaves(stubOf(fn), (leaf) => ({ ...leaf, configured: merge({ model }, leaf.configured) }));
    return (await run(withModel, given)).value;
  };
  for (const [field, rule] of rules)
    if (typeof rule === "function" && isStub(rule)) rules.set(field, (values) => callStub(rule, [values]));

  const merged = await new Merger(rules, chunks.answersIn).merge(await chunks.answers(chunkSize, overlap), place);
  const value = await wholeValue(output, merged);
  try {
    const fn = checkStub?.();
    const verdict = await (fn && isStub(fn) ? callStub(fn, [value, ...args]) : check?.(value, args));
    if (verdict === false) throw new Error("the check returned false");
  } catch (cause) {
    if (endsCall(cause) || cause instanceof ProviderError || cause instanceof AbortError) throw cause;
    const issue = { path: "$", expected: `a value that passes the check of ${name}`, received: "one that does not" };
    const message = `The merged value fails the check of ${name}: ${messageOf(cause)}`;
    throw Object.assign(new MergeError(message, [issue], [value]), { cause });
  }
  return { value };
}
