import type { TupleSteps } from "../codec/decode/tuples.js";
import type { At } from "../codec/decode/walker.js";
import { type Encoder, type Serializer, type Traits, Writer } from "../codec/encode/writer.js";
import type { WireForm } from "../core/dialect.js";
import { isObject, type JsonObject } from "../core/json.js";

/** What writing a value adds to a union's ranking. */
type Ranking = Record<"kept" | "coerced" | "converted", number>;

/**
 * What was written for a stream's earlier partial values. Under a branch, `source` is the step that wrote it. Under the
 * encoder of a list's items, it is the latest such list, and `ranking` leaves out its last item, which may still grow.
 */
export type Written = WeakMap<object, { source: unknown; json: unknown; ranking: Ranking }>;

/** Runs the generated encoders on a partial value: what has not come is left out. */
export class PartialWriter extends Writer {
  constructor(
    form: WireForm,
    maxDepth: number,
    /** With it, a branch that two values share is written once, and their JSON shares it too. */
    private readonly written?: Written,
  ) {
    super(form, maxDepth);
  }

  override fail(value: unknown, at: At, expected: string, received?: string): undefined {
    return value === undefined ? undefined : super.fail(value, at, expected, received);
  }

  override object(
    value: unknown,
    at: At,
    keys: readonly string[],
    fields: (value: JsonObject, w: Writer) => unknown,
  ): unknown {
    return this.once(value, fields, () => {
      const json = super.object(value, at, keys, fields);
      // A property whose type holds `undefined` is written as null, which would say that it has come.
      if (isObject(json)) for (const key of keys) if (!(key in (value as JsonObject))) delete json[key];
      return json;
    });
  }

  override array(value: unknown, at: At, item: Encoder): unknown {
    return this.once(value, item, () =>
      Array.isArray(value) ? this.list(value, at, item) : super.array(value, at, item),
    );
  }

  override record(value: unknown, at: At, key: Encoder, item: Encoder): unknown {
    return this.once(value, item, () => super.record(value, at, key, item));
  }

  override map(value: unknown, at: At, key: Encoder, item: Encoder): unknown {
    return this.once(value, item, () => super.map(value, at, key, item));
  }

  override setOf(value: unknown, at: At, item: Encoder): unknown {
    return this.once(value, item, () => super.setOf(value, at, item));
  }

  override json(value: unknown, at: At): unknown {
    return this.once(value, "json", () => super.json(value, at));
  }

  override date(value: unknown, at: At): unknown {
    return this.once(value, "date", () => super.date(value, at));
  }

  override tuple(value: unknown, at: At, steps: TupleSteps<Writer>): unknown {
    return super.tuple(value, at, steps.last ? steps : { ...steps, required: 0 });
  }

  override custom(value: unknown, at: At, wire: Encoder, serializer: Serializer, traits: Traits): unknown {
    return value === undefined
      ? undefined
      : this.once(value, wire, () => super.custom(value, at, wire, serializer, traits));
  }

  /** A list that has only grown since the last value is written from its old last item on. */
  private list(items: unknown[], at: At, item: Encoder): unknown {
    const last = this.written?.get(item);
    const start = last ? settledCount(last.source as unknown[], items) : 0;
    const [{ failures }, before, mark] = [this, this.rankingSince(), this.enter(at)];
    const json = last && start > 0 ? (last.json as unknown[]).concat(items.slice(start + 1)) : items.slice();
    if (last && start > 0) this.addRanking(last.ranking);
    let ranking = before;
    for (let index = start; index < items.length; index++) {
      if (index === items.length - 1) ranking = this.rankingSince(before);
      json[index] = item(items[index], this, index);
    }
    if (this.failures === failures) this.written?.set(item, { source: items, json, ranking });
    return this.leave(mark, json);
  }

  private once(value: unknown, step: unknown, write: () => unknown): unknown {
    if (!this.written || typeof value !== "object" || value === null) return write();
    const known = this.written.get(value);
    if (known && known.source === step) {
      this.addRanking(known.ranking);
      return known.json;
    }
    const [{ failures }, before] = [this, this.rankingSince()];
    const json = write();
    if (this.failures === failures) this.written.set(value, { source: step, json, ranking: this.rankingSince(before) });
    return json;
  }

  private rankingSince({ kept = 0, coerced = 0, converted = 0 }: Partial<Ranking> = {}): Ranking {
    return { kept: this.kept - kept, coerced: this.coerced - coerced, converted: this.converted - converted };
  }

  private addRanking({ kept, coerced, converted }: Ranking): void {
    this.kept += kept;
    this.coerced += coerced;
    this.converted += converted;
  }
}

/** How many items come before the last of `earlier`, if `items` begins with them all and is no shorter. Otherwise 0. */
function settledCount(earlier: unknown[], items: unknown[]): number {
  if (earlier.length === 0 || earlier.length > items.length) return 0;
  for (let index = 0; index < earlier.length - 1; index++) if (earlier[index] !== items[index]) return 0;
  return earlier.length - 1;
}
