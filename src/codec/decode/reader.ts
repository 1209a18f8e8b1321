import { WIRE_FORMS } from "../../core/dialect.js";
import { messageOf } from "../../core/errors.js";
import { isObject, type JsonObject, setOwn } from "../../core/json.js";
import { fingerprint, sameValue } from "./equality.js";
import { countIfAllKnown, countKnown, hasUnknownKey, holdsAnyOf } from "./keys.js";
import { ScalarReader } from "./scalar-reader.js";
import { stepAt, type TupleSteps, travelsAsObject, wrongLength } from "./tuples.js";
import type { At, Step } from "./walker.js";

export type Decoder = Step<Reader>;

export type Fields = (input: JsonObject, reader: Reader) => JsonObject;

/**
 * What an object has beside required keys. With an optional key, success alone doesn't show that nothing was misspelt;
 * with free keys, nothing is.
 */
export type OtherKeys = "optional" | "free";

export interface Parser {
  parse(wire: unknown): unknown;
  partial?(wire: unknown): unknown;
}

/**
 * What generated decoders call. Its public methods are part of `CODE_FORMAT`. It reads JSON that a program wrote;
 * `ReplyReader` adds what a model's JSON needs.
 */
export class Reader extends ScalarReader {
  /** An object that stands where a list of them was expected. Only declared keys show that it is not the list's wrapper. */
  protected loneItem: unknown;

  kind(json: unknown): string {
    return json === null ? "null" : Array.isArray(json) ? "array" : typeof json;
  }

  object(json: unknown, at: At, keys: readonly string[], fields: Fields, others?: OtherKeys): unknown {
    let input = isObject(json) ? json : this.decodeString(json, at);
    if (!isObject(input)) return this.mismatch(json, at, "object");
    const known = others === "free" ? countKnown(input, keys) : countIfAllKnown(input, keys);
    const hasUnknown = known < 0;
    if (hasUnknown) input = this.vetKeys(input, at, keys, others);
    else if (this.lenient || this.trials > 0 || others === "free") this.kept += known;
    else this.keysRead += known;
    if (!isObject(input)) return undefined;
    const mark = this.enter(at);
    const value = fields(input, this);
    if (hasUnknown) this.checkLeftOut(input, keys, this.failures === mark);
    return this.leave(mark, value);
  }

  private vetKeys(input: JsonObject, at: At, keys: readonly string[], others?: OtherKeys): JsonObject | undefined {
    // With required keys alone, the strict pass fails anyway if one is misspelt.
    if (!this.lenient && this.trials === 0 && !others) return input;
    const respelt = this.respell(input, keys);
    const known = countKnown(respelt ?? input, keys);
    this.kept += known;
    // As to the compiler, an object with none of its keys is not a type's value just because all of them are optional.
    const isForeign = known === 0 && Object.values(input).some((inner) => others || holdsAnyOf(inner, keys));
    const losesKeys = at === 0 && input === this.loneItem && known < Object.keys(input).length;
    if (respelt && !isForeign && !losesKeys) return respelt;
    const given = Object.keys(input).slice(0, 20);
    return this.fail(input, at, `an object with the keys ${keys.join(", ")}`, `the keys ${given.join(", ")}`);
  }

  /** The input with each key in its declared spelling, or nothing if that cannot be done. */
  protected respell(input: JsonObject, _keys: readonly string[]): JsonObject | undefined {
    return input;
  }

  protected checkLeftOut(_input: JsonObject, _keys: readonly string[], _isValid: boolean): void {}

  /** Whether an optional property is present. */
  has(json: unknown): boolean {
    if (json !== null) return this.hasNullable(json);
    return !this.form.nullForAbsent && !this.coerce(true);
  }

  /** The same, where `null` is one of the property's values. */
  hasNullable(json: unknown): boolean {
    // Where the dialect has every key written, a member of a union that lacks none comes first.
    if (json === undefined && this.form.nullForAbsent) this.coerced++;
    return json === null ? !this.form.nullForAbsent : json !== undefined;
  }

  /** A property that the type forbids, as in `phone?: never`. */
  absent(json: unknown, at: At): void {
    if (json !== undefined && json !== null) this.fail(json, at, "no such key");
  }

  unwrap(json: unknown): unknown {
    if (!this.form.nullForAbsent) return json;
    const isWrapped = isObject(json) && "value" in json && Object.keys(json).length === 1;
    if (isWrapped) this.kept++;
    else this.coerced++;
    return isWrapped ? json.value : json;
  }

  /** A property's default, which is written in the neutral form. */
  fallback(_input: JsonObject, json: unknown, at: At, decode: Decoder): unknown {
    const reader = new Reader({ ...this.settings, form: WIRE_FORMS.neutral }, true);
    const value = decode(json, reader, at);
    return reader.failures === 0 ? value : this.fail(undefined, at, "a value, as the declared default is not valid");
  }

  /** The keys of an object beyond its named ones. */
  rest(input: JsonObject, named: readonly string[], key: Decoder, item: Decoder, value: JsonObject): void {
    for (const name of Object.keys(input)) {
      if (named.includes(name)) continue;
      this.kept++;
      // A registered key may be spelt another way once it is parsed.
      const parsed = String(key(name, this, name) ?? name);
      if (Object.hasOwn(value, parsed)) {
        this.fail(name, name, "each key once", `a second spelling of ${JSON.stringify(parsed)}`);
      }
      setOwn(value, parsed, item(input[name], this, name));
    }
  }

  array(json: unknown, at: At, item: Decoder): unknown[] | undefined {
    const items = Array.isArray(json) ? json : this.decodeString(json, at);
    if (Array.isArray(items)) return this.each(items, at, item);
    return this.listOfOne(json, at, item) ?? this.mismatch(json, at, "array");
  }

  /** The list for a value that stands in its place. */
  protected listOfOne(_json: unknown, _at: At, _item: Decoder): unknown[] | undefined {
    return undefined;
  }

  setOf(json: unknown, at: At, item: Decoder): Set<unknown> | undefined {
    const items = this.array(json, at, item);
    if (!items) return undefined;
    const set = this.convert(new Set(items));
    return set.size === items.length ? set : (this.coerce(set) ?? this.fail(json, at, "no repeated items"));
  }

  tuple(json: unknown, at: At, steps: TupleSteps<Reader>): unknown[] | undefined {
    const asObject = travelsAsObject(this.form, steps);
    const input = this.inForm(json, at, asObject ? isObject : Array.isArray);
    const items = Array.isArray(input) ? [...input] : input && this.tupleItems(input, steps);
    if (!items) return this.mismatch(json, at, asObject ? 'an object with the keys "0", "1", …' : "array");
    const isOptional = (index: number): boolean => index >= steps.required && index < steps.items.length;
    const isAbsent = (index: number): boolean =>
      isOptional(index) && !this[steps.nullable?.includes(index) ? "hasNullable" : "has"](items[index]);
    while (isAbsent(items.length - 1)) items.pop();
    const expected = this.isWhole(input, items) && wrongLength(steps, items.length);
    if (expected) return this.mismatch(items, at, expected);
    const mark = this.enter(at);
    const values = items.map((item, index) => {
      if (isAbsent(index)) return this.fail(item, index, "a value, as later ones are given");
      return stepAt(steps, index, items.length)?.(
        steps.nullable?.includes(index) ? this.unwrap(item) : item,
        this,
        index,
      );
    });
    return this.leave(mark, values);
  }

  private tupleItems(input: JsonObject, steps: TupleSteps<Reader>): unknown[] | undefined {
    const keys = steps.items.map((_, index) => String(index));
    const rest = steps.rest ? (input.rest ?? (this.isWhole(input, input) ? undefined : [])) : [];
    // Any other key would be an item that is dropped.
    if (!Array.isArray(rest) || hasUnknownKey(input, steps.rest ? [...keys, "rest"] : keys)) return undefined;
    this.kept += Object.keys(input).length;
    return [...keys.map((key) => input[key]), ...rest];
  }

  record(json: unknown, at: At, key: Decoder, item: Decoder): JsonObject | undefined {
    const input = this.inForm(json, at, this.form.recordEntries ? Array.isArray : isObject);
    if (!input || input === this.loneItem)
      return this.mismatch(json, at, this.form.recordEntries ? "an array of { key, value }" : "object");
    const mark = this.enter(at);
    const value: JsonObject = {};
    if (Array.isArray(input)) {
      const textKey: Decoder = (name, _, at) => key(this.keyAsText(name), this, at);
      for (const [name, entry] of this.entries(input, textKey, item)) setOwn(value, String(name), entry);
    } else {
      this.rest(input, [], key, item, value);
    }
    return this.leave(mark, value);
  }

  protected keyAsText(key: unknown): unknown {
    return typeof key === "number" ? String(key) : key;
  }

  map(json: unknown, at: At, key: Decoder, item: Decoder): Map<unknown, unknown> | undefined {
    const input = this.inForm(json, at, Array.isArray);
    if (!input) return this.mismatch(json, at, "an array of { key, value }");
    const mark = this.enter(at);
    const entries = Array.isArray(input) ? input : Object.entries(input);
    return this.leave(mark, this.convert(new Map(this.entries(entries, key, item))));
  }

  private entries(list: unknown[], key: Decoder, item: Decoder): [unknown, unknown][] {
    const seen = new Map<string, unknown>();
    const pairs: [unknown, unknown][] = [];
    for (const [index, given] of list.entries()) {
      const isPair = Array.isArray(given) && given.length === 2 && this.coerce(true);
      const entry = isPair ? { key: given[0], value: given[1] } : given;
      if (!isObject(entry)) {
        this.fail(given, index, "{ key, value }");
        continue;
      }
      this.kept += Number("key" in entry) + Number("value" in entry);
      const mark = this.enter(index);
      const name = key(entry.key, this, "key");
      const hasName = this.failures === mark && this.isWhole(entry.key, true);
      const value = item(entry.value, this, "value");
      this.depth--;
      if (!hasName) continue;
      const id = fingerprint(name);
      if (!seen.has(id)) pairs.push([name, value]);
      else if (!sameValue(seen.get(id), entry.value))
        this.fail(entry.key, index, "each key once", "a second value for a key");
      seen.set(id, entry.value);
    }
    return pairs;
  }

  /** A registered type or a class: `parser` gets the wire value only if that is valid. */
  custom(json: unknown, at: At, wire: Decoder, parser: Parser): unknown {
    const mark = this.failures;
    const data = wire(json, this, at);
    if (this.failures > mark) return undefined;
    try {
      return this.convert(parser.parse(data));
    } catch (error) {
      return this.fail(json, at, `a value that passes this check: ${messageOf(error)}`);
    }
  }

  /** `unknown`: any JSON. */
  json(json: unknown, at: At): unknown {
    if (typeof json === "number") return this.number(json, at);
    if (typeof json !== "object") return json === undefined ? this.mismatch(json, at, "a value") : json;
    if (json === null) return null;
    if (json === this.loneItem) return this.mismatch(json, at, "array");
    const mark = this.enter(at);
    if (Array.isArray(json)) {
      for (const [index, item] of json.entries()) this.json(item, index);
    } else {
      for (const [key, item] of Object.entries(json)) {
        this.kept++;
        this.json(item, key);
      }
    }
    return this.leave(mark, json);
  }

  /** The container in the form that the dialect has or, leniently, in the other. */
  private inForm(json: unknown, at: At, isInForm: (json: unknown) => boolean): JsonObject | unknown[] | undefined {
    const input = this.decodeString(json, at) ?? json;
    if (typeof input !== "object" || input === null) return undefined;
    if (isInForm(input)) return input as JsonObject | unknown[];
    // It may be one entry that lacks its list, or two.
    const isEntry = Object.keys(input).sort().join() === "key,value";
    return (isEntry ? undefined : this.coerce(input)) as JsonObject | unknown[] | undefined;
  }

  /** The object or array that is written inside a string. */
  protected decodeString(_json: unknown, _at: At): unknown {
    return undefined;
  }
}
