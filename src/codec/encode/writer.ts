import { toBase64 } from "../../core/base64.js";
import { isBuiltIn, tagOf } from "../../core/built-ins.js";
import { messageOf } from "../../core/errors.js";
import { isObject, type JsonObject, setOwn } from "../../core/json.js";
import { isPlain } from "../decode/equality.js";
import { stepAt, type TupleSteps, travelsAsObject, wrongLength } from "../decode/tuples.js";
import { type At, type Step, Walker } from "../decode/walker.js";

export type Encoder = Step<Writer>;

export interface Serializer {
  serialize(value: unknown): unknown;
  is?(value: unknown): boolean;
}

/** How a registered type's values are known among the members of a union. */
export interface Traits {
  name: string;
  typeof: string;
  /** Its required properties; with a list, the values that one may have. */
  properties?: [name: string, values?: unknown[]][];
  isClass?: boolean;
}

// A union's members are ranked by the keys that they keep, then by the fewest coercions, then by their conversions.

/** What a `Map` or a `Set` keeps: more than `{ size: number }` does by matching the collection's own property. */
const COLLECTION_KEPT = 2;
/** As conversions: the value's very class or registration, and one that it only fits. */
const EXACT_MATCH = 2;
const LOOSE_MATCH = 1;

/** What generated encoders call. Its public methods are part of `CODE_FORMAT`. */
export class Writer extends Walker {
  /** Plain data is read back the same by whichever member wrote it. */
  protected override tieIsError(converted: number): boolean {
    return converted > 0;
  }

  /** A value may have more properties than its type. */
  protected override losesTag(): boolean {
    return false;
  }

  string(value: unknown, at: At): unknown {
    return typeof value === "string" ? value : this.mismatch(value, at, "string");
  }

  template(value: unknown, at: At, pattern: RegExp): unknown {
    return this.constrained(this.string(value, at), value, (text) => pattern.test(text as string));
  }

  /** Among the members of a union, one whose constraints the value meets comes first. */
  constrained(json: unknown, value: unknown, test: (value: unknown) => boolean): unknown {
    if (this.trials > 0 && json !== undefined && !test(value)) this.coerced++;
    return json;
  }

  number(value: unknown, at: At): unknown {
    return Number.isFinite(value) ? value : this.mismatch(value, at, "a finite number");
  }

  boolean(value: unknown, at: At): unknown {
    return typeof value === "boolean" ? value : this.mismatch(value, at, "boolean");
  }

  literal(value: unknown, at: At, values: readonly unknown[]): unknown {
    return values.includes(value) ? value : this.mismatchOfLiterals(value, at, values);
  }

  undefined(value: unknown, at: At): unknown {
    return value === undefined ? null : this.mismatch(value, at, "undefined");
  }

  bigint(value: unknown, at: At): unknown {
    return typeof value === "bigint" ? String(value) : this.mismatch(value, at, "bigint");
  }

  date(value: unknown, at: At): unknown {
    const text: string | null = tagOf(value) === "Date" ? (value as Date).toJSON() : null;
    return text && /^\d/.test(text) ? text : this.mismatch(value, at, "a valid Date in the years 0 to 9999");
  }

  url(value: unknown, at: At): unknown {
    return tagOf(value) === "URL" ? (value as URL).href.replaceAll(" ", "%20") : this.mismatch(value, at, "URL");
  }

  bytes(value: unknown, at: At): unknown {
    return isBuiltIn(value, Uint8Array) ? toBase64(value) : this.mismatch(value, at, "Uint8Array");
  }

  object(value: unknown, at: At, keys: readonly string[], fields: (value: JsonObject, w: Writer) => unknown): unknown {
    if (!isObject(value)) return this.mismatch(value, at, "object");
    if (this.trials > 0) {
      this.kept += keys.filter((key) => value[key] !== undefined).length;
      if (!isPlain(value)) this.coerced++;
    }
    const mark = this.enter(at);
    return this.leave(mark, fields(value, this));
  }

  optional(json: JsonObject, key: string, value: unknown, encode: Encoder, isNullable = false): void {
    if (value !== undefined) setOwn(json, key, this.present(encode(value, this, key), isNullable));
    else if (this.form.nullForAbsent) setOwn(json, key, null);
  }

  private present(json: unknown, isNullable: boolean | undefined): unknown {
    return isNullable && this.form.nullForAbsent ? { value: json } : json;
  }

  rest(value: JsonObject, named: readonly string[], key: Encoder, item: Encoder, json: JsonObject): void {
    for (const [name, entry] of Object.entries(value)) {
      if (named.includes(name) || entry === undefined) continue;
      this.kept++;
      setOwn(json, String(key(name, this, name) ?? name), item(entry, this, name));
    }
  }

  array(value: unknown, at: At, item: Encoder): unknown {
    return Array.isArray(value) ? this.each(value, at, item) : this.mismatch(value, at, "array");
  }

  setOf(value: unknown, at: At, item: Encoder): unknown {
    return tagOf(value) === "Set"
      ? this.whole([...(value as Set<unknown>)], at, item)
      : this.mismatch(value, at, "Set");
  }

  map(value: unknown, at: At, key: Encoder, item: Encoder): unknown {
    if (tagOf(value) !== "Map") return this.mismatch(value, at, "Map");
    const entry: Encoder = (pair, _, index) => {
      const [name, content] = pair as [unknown, unknown];
      const mark = this.enter(index);
      return this.leave(mark, { key: key(name, this, "key"), value: item(content, this, "value") });
    };
    return this.whole([...(value as Map<unknown, unknown>)], at, entry);
  }

  private whole(items: unknown[], at: At, item: Encoder): unknown {
    this.kept += COLLECTION_KEPT;
    return this.each(items, at, item);
  }

  tuple(value: unknown, at: At, steps: TupleSteps<Writer>): unknown {
    if (!Array.isArray(value)) return this.mismatch(value, at, "array");
    const items = [...value];
    while (items.length > steps.required && items.length <= steps.items.length && items.at(-1) === undefined)
      items.pop();
    const expected = wrongLength(steps, items.length);
    if (expected) return this.mismatch(value, at, expected);
    const encoded = this.each(items, at, (item, _, index) =>
      stepAt(steps, Number(index), items.length)?.(item, this, index),
    );
    if (!encoded || !travelsAsObject(this.form, steps)) return encoded;
    const json: JsonObject = {};
    for (const index of steps.items.keys()) {
      if (index < encoded.length) json[index] = this.present(encoded[index], steps.nullable?.includes(index));
      else if (this.form.nullForAbsent) json[index] = null;
    }
    if (steps.rest) json.rest = encoded.slice(steps.items.length);
    return json;
  }

  record(value: unknown, at: At, key: Encoder, item: Encoder): unknown {
    if (!isObject(value) || tagOf(value) !== "Object") return this.mismatch(value, at, "object");
    if (!isPlain(value)) this.coerced++;
    const mark = this.enter(at);
    const json: JsonObject = {};
    this.rest(value, [], key, item, json);
    const entries = this.form.recordEntries && Object.entries(json).map(([key, value]) => ({ key, value }));
    return this.leave(mark, entries || json);
  }

  /** An instance of a class with no registration. A plain object of its shape is as good, as it is to the compiler. */
  instance(value: unknown, at: At, type: abstract new () => unknown, fields: Encoder): unknown {
    if (value instanceof type)
      this.converted += Object.getPrototypeOf(value) === type.prototype ? EXACT_MATCH : LOOSE_MATCH;
    return fields(value, this, at);
  }

  custom(value: unknown, at: At, wire: Encoder, serializer: Serializer, traits: Traits): unknown {
    // A lenient `serialize`, such as `String`, would write anything.
    const isNoInstance = traits.isClass && typeof value !== traits.typeof;
    if (isNoInstance || (this.trials > 0 && !(serializer.is?.(value) ?? hasTraits(value, traits)))) {
      return this.mismatch(value, at, traits.name);
    }
    let data: unknown;
    try {
      data = serializer.serialize(value);
    } catch (error) {
      return this.fail(value, at, `a value that ${traits.name} can serialize: ${messageOf(error)}`);
    }
    // Members of a union are compared by the value's properties, not the wire's.
    const { kept, coerced, converted } = this;
    const json = wire(data, this, at);
    const isSure = serializer.is !== undefined || (isObject(value) && value.constructor?.name === traits.name);
    const own = isSure && isObject(value) ? Object.keys(value).length : 0;
    this.kept = kept + Math.max(own, traits.properties?.length ?? 0);
    this.coerced = coerced;
    this.converted = converted + (isSure ? EXACT_MATCH : LOOSE_MATCH);
    return json;
  }

  /** `unknown`: any JSON, and whatever has `toJSON`. */
  json(given: unknown, at: At): unknown {
    const value = isObject(given) && typeof given.toJSON === "function" ? given.toJSON() : given;
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "number") return this.number(value, at);
    if (Array.isArray(value)) return this.each(value, at, (item, _, index) => this.json(item, index));
    if (!isObject(value) || !isPlain(value)) return this.mismatch(value, at, "a JSON value");
    const mark = this.enter(at);
    const json: JsonObject = {};
    const any: Encoder = (item, _, key) => this.json(item, key);
    this.rest(value, [], any, any, json);
    return this.leave(mark, json);
  }
}

function hasTraits(value: unknown, { typeof: kind, properties = [], isClass }: Traits): boolean {
  if (typeof value !== kind || value === null) return false;
  if (typeof value !== "object") return true;
  if (isClass && (isPlain(value) || (Array.isArray(value) && properties.length === 0))) return false;
  return properties.every(([name, values]) => name in value && (values?.includes((value as JsonObject)[name]) ?? true));
}
