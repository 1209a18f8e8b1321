import { sameValue } from "../codec/decode/equality.js";
import type { Decoder, Fields, OtherKeys, Parser, Reader } from "../codec/decode/reader.js";
import { ReplyReader } from "../codec/decode/reply-reader.js";
import type { ReadSettings } from "../codec/decode/scalar-reader.js";
import { stepAt, type TupleSteps } from "../codec/decode/tuples.js";
import type { At, Step } from "../codec/decode/walker.js";
import type { Serializer } from "../codec/encode/writer.js";
import { isObject, type JsonObject, setOwn } from "../core/json.js";
import { GrowingList, GrowingObject } from "./growing.js";
import type { JsonTree } from "./json-tree.js";
import { containersOf } from "./kind-probe.js";

/** Stands for a member that has not come, or that was decoded before. Every decoder gives `undefined` for it. */
const SKIP = Symbol();

/**
 * Runs the generated decoders on a tree that is still being written. Of a container that it has seen open, it shows
 * them only what is new, so each closed branch is decoded once and keeps its identity. A failure is counted only for
 * a value that is whole.
 */
export class PartialReader extends ReplyReader {
  private readonly objects = new Map<unknown, GrowingObject>();
  private readonly lists = new Map<unknown, GrowingList>();
  private readonly customs = new Map<unknown, { data: unknown; value: unknown; written: unknown }>();
  private readonly containers = new Map<unknown, ReadonlySet<string>>();

  constructor(
    private readonly tree: JsonTree,
    settings: ReadSettings,
  ) {
    super(settings, true);
  }

  override fail(json: unknown, at: At, expected: string, received?: string): undefined {
    return this.tree.isOpen(json) ? undefined : super.fail(json, at, expected, received);
  }

  override isWhole(json: unknown, value: unknown): boolean {
    return value !== undefined && !this.tree.isOpen(json);
  }

  override string(json: unknown, at: At): string | undefined {
    if (typeof json !== "symbol") return super.string(json, at);
    return json === SKIP ? undefined : this.tree.growingString;
  }

  override literal(json: unknown, at: At, values: readonly unknown[]): unknown {
    return typeof json === "symbol" ? undefined : super.literal(json, at, values);
  }

  override oneOf(json: unknown, at: At, parameter: string): unknown {
    return typeof json === "symbol" ? undefined : super.oneOf(json, at, parameter);
  }

  override json(json: unknown, at: At): unknown {
    return this.tree.isOpen(json) ? undefined : super.json(json, at);
  }

  override setOf(json: unknown, at: At, item: Decoder): Set<unknown> | undefined {
    return this.tree.isOpen(json) ? undefined : super.setOf(json, at, item);
  }

  override map(json: unknown, at: At, key: Decoder, item: Decoder): Map<unknown, unknown> | undefined {
    return this.tree.isOpen(json) ? undefined : super.map(json, at, key, item);
  }

  override unwrap(json: unknown): unknown {
    return this.form.nullForAbsent && isObject(json) && this.tree.isOpen(json)
      ? this.inside(json.value)
      : super.unwrap(json);
  }

  override object(json: unknown, at: At, keys: readonly string[], fields: Fields, others?: OtherKeys): unknown {
    if (!this.grows(json)) return super.object(json, at, keys, fields, others);
    if (!isObject(json)) return undefined;
    const growing = this.growingObject(json);
    const isOpen = this.tree.isOpen(json);
    const readNew: Fields = (input) => {
      const view = growing.takeNew(input, this.tree);
      for (const key of keys)
        if (!Object.hasOwn(view, key) && (isOpen || Object.hasOwn(input, key))) setOwn(view, key, SKIP);
      return growing.merge(fields(view, this));
    };
    if (!isOpen) return super.object(json, at, keys, readNew, others);
    const mark = this.enter(at);
    return this.leave(mark, readNew(json, this));
  }

  override record(json: unknown, at: At, key: Decoder, item: Decoder): JsonObject | undefined {
    if (!this.grows(json)) return super.record(json, at, key, item);
    if (typeof json === "symbol") return undefined;
    const growing = this.growingObject(json);
    const view = Array.isArray(json)
      ? this.growingList(json)
          .takeNew(json, this.tree)
          .map((entry) => this.entrySoFar(entry))
      : growing.takeNew(json as JsonObject, this.tree);
    return growing.merge(super.record(view, at, key, item) ?? {});
  }

  override array(json: unknown, at: At, item: Decoder): unknown[] | undefined {
    if (!this.grows(json)) return super.array(json, at, item);
    if (!Array.isArray(json)) return undefined;
    const growing = this.growingList(json);
    return growing.merge(this.each(growing.takeNew(json, this.tree), at, item) ?? []);
  }

  override tuple(json: unknown, at: At, steps: TupleSteps<Reader>): unknown[] | undefined {
    if (!this.grows(json)) return super.tuple(json, at, steps);
    // Which elements are the last ones is known only at the end.
    if (typeof json === "symbol" || steps.last) return undefined;
    const growing = this.growingList(json);
    const items = Array.isArray(json) ? json : this.tupleSoFar(json as JsonObject, steps);
    const start = growing.settled;
    const element: Decoder = (given, _, offset) => {
      const index = start + Number(offset);
      const present = steps.nullable?.includes(index) ? this.unwrap(given) : given;
      return stepAt(steps, index, index + 1)?.(present, this, index);
    };
    return growing.merge(this.each(growing.takeNew(items, this.tree), at, element) ?? []);
  }

  override custom(json: unknown, at: At, wire: Decoder, parser: Parser): unknown {
    if (!this.grows(json)) return super.custom(json, at, wire, parser);
    if (!this.tree.isOpen(json)) {
      // `parse` gets data that is validated in full, and that no partial value holds.
      const reader = new ReplyReader(this.settings, true);
      const value = reader.custom(json, at, wire, parser);
      this.failures += reader.failures;
      return value;
    }
    const data = parser.partial && wire(json, this, at);
    return data === undefined ? undefined : this.streamingForm(json, data, parser as Parser & Serializer);
  }

  /** An open value belongs to a member only if no other takes its kind of container. */
  override union(json: unknown, at: At, union: Step<this>, expected: string, members: Step<this>[]): unknown {
    if (!this.grows(json)) return super.union(json, at, union, expected, members);
    if (typeof json === "symbol") return undefined;
    const [first, second] = members.filter((member) => {
      const kinds = this.containers.get(member) ?? containersOf(member as Decoder, this.settings);
      this.containers.set(member, kinds);
      return kinds.has(this.kind(json));
    });
    return second ? undefined : first?.(json, this, at);
  }

  private streamingForm(json: unknown, data: unknown, codec: Parser & Serializer): unknown {
    const last = this.customs.get(json) ?? { data: undefined, value: undefined, written: undefined };
    this.customs.set(json, last);
    if (data === last.data) return last.value;
    last.data = data;
    try {
      const value = codec.partial?.(data);
      const written = value === undefined ? last.written : codec.serialize(value);
      if (!sameValue(written, last.written)) Object.assign(last, { value, written });
    } catch {
      // Data that is half written may well be beyond it. The last value stands, and `parse` has the last word.
    }
    return last.value;
  }

  /** Whether a value is open, or was when it was last read. */
  private grows(json: unknown): boolean {
    return this.tree.isOpen(json) || this.objects.has(json) || this.lists.has(json);
  }

  /** The content of an open wrapper. One that is new and whole waits for the wrapper, or it would be decoded twice. */
  private inside(json: unknown): unknown {
    return this.grows(json) ? json : SKIP;
  }

  private entrySoFar(entry: unknown): unknown {
    if (!this.tree.isOpen(entry)) return entry;
    const { key = SKIP, value } = isObject(entry) ? entry : ({} as JsonObject);
    return { key, value: this.inside(value) };
  }

  private tupleSoFar(json: JsonObject, { items, required }: TupleSteps<Reader>): unknown[] {
    const given = items.map((_, index) => json[index]);
    const isAbsent = (item: unknown, index: number): boolean =>
      !(index < required ? item !== undefined : this.has(item));
    const end = given.findIndex(isAbsent);
    return end >= 0 ? given.slice(0, end) : given.concat(Array.isArray(json.rest) ? json.rest : []);
  }

  private growingObject(json: unknown): GrowingObject {
    return this.objects.get(json) ?? (this.objects.set(json, new GrowingObject()).get(json) as GrowingObject);
  }

  private growingList(json: unknown): GrowingList {
    return this.lists.get(json) ?? (this.lists.set(json, new GrowingList()).get(json) as GrowingList);
  }
}
