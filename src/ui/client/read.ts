import { RelayedReader } from "../../codec/decode/relayed-reader.js";
import type { ReadSettings } from "../../codec/decode/scalar-reader.js";
import { WIRE_FORMS } from "../../core/dialect.js";
import { AbortError, ParseError, SetupError } from "../../core/errors.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import type { ItemStream, PartialStream } from "../../core/types.js";
import { noUsage } from "../../core/usage.js";
import type { BoundContract } from "../../function-schema/function-schema.js";
import { Feed, markHandled, NOTHING, Queue } from "../../stream/feed.js";
import type { Patch } from "../../stream/patches.js";
import { Document } from "./document.js";
import { type Decoded, DraftReader } from "./draft-reader.js";
import { readLines, unexpected } from "./lines.js";
import { type AnySchema, contractFor } from "./schema.js";

// The server has applied the call's own limit on depth, which may be higher than the default.
const settingsOf = ({ choices }: BoundContract): ReadSettings => ({
  form: WIRE_FORMS.neutral,
  maxDepth: DEFAULT_LIMITS.maxDepth * 4,
  choices,
});

/** A value that is whole, validated in full. */
function decodeWhole(contract: BoundContract, json: unknown): unknown {
  const read = (): unknown => {
    const reader = new RelayedReader(settingsOf(contract), false);
    const value = contract.decode(json, reader, undefined);
    if (reader.failures > 0) throw new ParseError(reader.issues, JSON.stringify(json));
    return value;
  };
  return contract.awaitChecks ? contract.awaitChecks(read) : read();
}

/** Decodes only when it is asked for a value, so a slow page gets the latest one. */
class Partials extends Feed<unknown> {
  readonly document = new Document();
  private readonly decoded: Decoded = new WeakMap();
  private scalars = new Map<string, unknown>();
  private json: unknown;
  private result: { value: unknown } | undefined;

  constructor(private readonly contract: BoundContract) {
    super();
  }

  changed(result?: { value: unknown }): void {
    this.result = result;
    this.wake();
  }

  protected take(): unknown {
    const json = this.document.snapshot();
    if (json === this.json) return NOTHING;
    this.json = json;
    const last = this.scalars;
    this.scalars = new Map();
    const reader = new DraftReader(settingsOf(this.contract), this.decoded, [this.scalars, last]);
    const value = this.contract.decode(json, reader, undefined);
    if (reader.failures === 0 && value !== undefined) return value;
    this.json = this.result ? json : undefined;
    return this.result ? this.result.value : NOTHING;
  }
}

/** Reads at once, as a stream on the server does. */
function start<T>(
  feed: Feed<unknown>,
  read: (signal: AbortSignal) => Promise<T>,
): ItemStream<unknown> & { result: Promise<T> } {
  const controller = new AbortController();
  const result = read(controller.signal);
  result.then(
    () => feed.end(),
    (error) => (error instanceof AbortError ? feed.drop({ error }) : feed.end({ error })),
  );
  return {
    result,
    // A response tells nothing of the prompt, the model or the tokens.
    done: markHandled(
      result.then(() => ({ usage: noUsage(), requests: [], sources: [], messages: [], provider: "", model: "" })),
    ),
    [Symbol.asyncIterator]: () => feed.iterate(() => controller.abort()),
    toResponse() {
      throw new SetupError("Send the response that this stream reads.");
    },
  };
}

/** The partial values and the result of `stream(stub).toResponse()`, in the default format or as patches. */
export function readStream<T>(response: Response | Promise<Response>, schema: AnySchema<T>): PartialStream<T> {
  const contract = contractFor(schema);
  const partials = new Partials(contract);
  const { document } = partials;
  return start(partials, async (signal) => {
    let result: unknown;
    await readLines(response, signal, (line) => {
      if ("result" in line) {
        result = line.result;
        return true;
      }
      if ("partial" in line) document.replace(line.partial);
      else if (Array.isArray(line.patch)) for (const patch of line.patch as Patch[]) document.apply(patch);
      else throw unexpected("item" in line ? "it has items, which readItems reads" : "it has no partial values");
      partials.changed();
      return false;
    });
    const value = await decodeWhole(contract, result);
    document.replace(structuredClone(result));
    partials.changed({ value });
    return value;
  }) as PartialStream<T>;
}

/** The items of a stream's `toResponse()`, in the default format or as patches. `schema` is that of one item. */
export function readItems<Item>(response: Response | Promise<Response>, schema: AnySchema<Item>): ItemStream<Item> {
  const contract = contractFor(schema);
  const items = new Queue<unknown>();
  const { result: _, ...stream } = start(items, (signal) =>
    readLines(response, signal, async (line) => {
      if (line.end) return true;
      if (!("item" in line)) throw unexpected("it has no items");
      items.push(await decodeWhole(contract, line.item));
      return false;
    }),
  );
  return stream as ItemStream<Item>;
}
