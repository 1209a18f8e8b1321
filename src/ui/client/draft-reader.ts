import type { Decoder, Fields, Parser, Reader } from "../../codec/decode/reader.js";
import { RelayedReader } from "../../codec/decode/relayed-reader.js";
import type { ReadSettings } from "../../codec/decode/scalar-reader.js";
import type { TupleSteps } from "../../codec/decode/tuples.js";
import type { At } from "../../codec/decode/walker.js";
import { isObject, type JsonObject } from "../../core/json.js";

/** What each branch of JSON was decoded as, by which step, and what that added to a union's ranking. */
export type Decoded = WeakMap<object, Map<unknown, { value: unknown; kept: number; converted: number }>>;

/**
 * Runs the generated decoders on a partial value's JSON. What has not come is left out, no constraint applies, and a
 * branch that was decoded before gives the same value again.
 */
export class DraftReader extends RelayedReader {
  constructor(
    settings: ReadSettings,
    private readonly decoded: Decoded,
    /** The values that were made of the strings at hand and of those in the last draft, such as dates. */
    private readonly scalars: [now: Map<string, unknown>, last: Map<string, unknown>],
  ) {
    super(settings, false);
  }

  override fail(json: unknown, at: At, expected: string, received?: string): undefined {
    return json === undefined ? undefined : super.fail(json, at, expected, received);
  }

  protected override mismatch(...args: Parameters<Reader["mismatch"]>): undefined {
    return args[0] === undefined ? undefined : super.mismatch(...args);
  }

  /** In a union, constraints may be all that tells members apart. There a string that is cut short only delays a value. */
  override isWhole(_json: unknown, value: unknown): boolean {
    return this.trials > 0 && value !== undefined && typeof value !== "object";
  }

  override object(json: unknown, at: At, keys: readonly string[], fields: Fields): unknown {
    if (!isObject(json)) return this.mismatch(json, at, "object");
    return this.once(json, fields, () => {
      this.kept += keys.filter((key) => Object.hasOwn(json, key)).length;
      const mark = this.enter(at);
      const value = fields(json, this);
      for (const key of keys) if (!Object.hasOwn(json, key)) delete value[key];
      return this.leave(mark, value);
    });
  }

  override array(json: unknown, at: At, item: Decoder): unknown[] | undefined {
    return this.once(json, item, () => super.array(json, at, item));
  }

  override tuple(json: unknown, at: At, steps: TupleSteps<Reader>): unknown[] | undefined {
    return this.once(json, steps.items[0], () => super.tuple(json, at, steps));
  }

  override record(json: unknown, at: At, key: Decoder, item: Decoder): JsonObject | undefined {
    return this.once(json, item, () => super.record(json, at, key, item));
  }

  override map(json: unknown, at: At, key: Decoder, item: Decoder): Map<unknown, unknown> | undefined {
    return this.whole(json, item, (reader) => reader.map(json, at, key, item));
  }

  override setOf(json: unknown, at: At, item: Decoder): Set<unknown> | undefined {
    return this.whole(json, item, (reader) => reader.setOf(json, at, item));
  }

  override date(json: unknown, at: At): Date | undefined {
    return this.whole(json, "date", (reader) => reader.date(json, at));
  }

  override url(json: unknown, at: At): URL | undefined {
    return this.whole(json, "url", (reader) => reader.url(json, at));
  }

  override bytes(json: unknown, at: At): Uint8Array | undefined {
    return this.whole(json, "bytes", (reader) => reader.bytes(json, at));
  }

  /** The server wrote a value of the type, even of one that is still growing, so `parse` gets whole data. */
  override custom(json: unknown, at: At, wire: Decoder, parser: Parser): unknown {
    const value = this.whole(json, wire, (reader) => reader.custom(json, at, wire, parser), !!parser.partial);
    if (value != null || json === undefined || !parser.partial) return value;
    // One that grows may not meet its constraints yet.
    const data = wire(json, this, at);
    try {
      return data === undefined ? undefined : parser.partial(data);
    } catch {
      return undefined;
    }
  }

  /** A value that appears only when it is whole, and so is validated in full. */
  private whole<T>(json: unknown, step: unknown, read: (reader: Reader) => T, mayFail = false): T | undefined {
    if (json === undefined) return undefined;
    const decode = (): T | undefined => {
      const reader = new RelayedReader(this.settings, false);
      const value = read(reader);
      if (reader.failures === 0) return this.convert(value);
      return mayFail ? undefined : this.mismatch(json, undefined, "a whole value");
    };
    if (typeof json === "object") return this.once(json, step, decode);
    const [now, last] = this.scalars;
    const key = JSON.stringify(json);
    const known = (now.get(key) ?? last.get(key)) as [step: unknown, value: T] | undefined;
    const value = known && known[0] === step ? this.convert(known[1]) : decode();
    if (value !== undefined) now.set(key, [step, value]);
    return value;
  }

  private once<T>(json: unknown, step: unknown, read: () => T): T {
    if (typeof json !== "object" || json === null) return read();
    // Several members of a union may read one branch.
    const steps = this.decoded.get(json) ?? new Map();
    this.decoded.set(json, steps);
    const known = steps.get(step);
    if (known) {
      this.kept += known.kept;
      this.converted += known.converted;
      return known.value as T;
    }
    const { failures, kept, converted } = this;
    const value = read();
    if (this.failures === failures)
      steps.set(step, { value, kept: this.kept - kept, converted: this.converted - converted });
    return value;
  }
}
