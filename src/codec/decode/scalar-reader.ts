import { _isFormatDateTime } from "typia/lib/internal/_isFormatDateTime";
import { fromBase64 } from "../../core/base64.js";
import type { WireForm } from "../../core/dialect.js";
import { SetupError } from "../../core/errors.js";
import { booleanFrom, dateTimeFrom, numberFrom } from "./coerce.js";
import { indexOf, type LiteralIndex, literalFrom } from "./literals.js";
import { type At, describeValues, Walker } from "./walker.js";

/** The values of each `OneOf` parameter in one call. */
export type Choices = Readonly<Record<string, readonly string[]>>;

export interface ReadSettings {
  form: WireForm;
  maxDepth: number;
  choices?: Choices;
  /** For a tool's arguments: a key that the type doesn't declare is an issue, and is not left out. */
  refusesUnknownKeys?: boolean;
  /** For a case or a stored example, whose `Quote` may start or end inside a word or a number. */
  allowsCutQuotes?: boolean;
  /** The text that the JSON was read from, which alone shows how a number was written. */
  source?: string;
}

/** A `OneOf` may have thousands of choices, and a list as many items. */
const choiceIndexes = new WeakMap<readonly string[], LiteralIndex>();

/** Converting digits takes more than linear time. */
const BIGINT = /^-?(0|[1-9]\d{0,9999})$/;

/** The URL parser drops line breaks, and finds a scheme in "https:none", "Source:Wikipedia" and "example.com:443/a". */
const NO_URL = /\s|^(?:https?|[A-Z][a-z]+|HTTPS?):(?!\/\/)|^(?:localhost|[\w-]+\.[\w.-]+):\d/;

export const DATE_TIME = 'a date and time with its zone, such as "2026-01-31T09:30:00Z"';

export function needsArguments(what: string): SetupError {
  return new SetupError(`${what} needs the stub's arguments: use inspect(stub).outputFor(...args).`);
}

/** The reader's methods for values that hold no others. */
export class ScalarReader extends Walker {
  /**
   * At most as many keys as the JSON has, or NaN after a number that may have been rounded. Where the text has no more, none
   * was repeated. This rests on a decoder reading each object once, a union's trials aside.
   */
  keysRead = 0;
  /** Whether a `OneOf` or a `Quote` is held to the arguments of its call. */
  readonly checksArguments: boolean = true;
  /** Whether a `Date` that is a day may have a time, as it has in data from before the day was declared. */
  readonly allowsTimeInDay: boolean = false;

  constructor(
    readonly settings: ReadSettings,
    /** Whether to accept other spellings of a value. The first pass does not. */
    readonly lenient: boolean,
  ) {
    super(settings.form, settings.maxDepth);
  }

  /** Whether a value is there to be checked against its constraints. */
  isWhole(_json: unknown, value: unknown): boolean {
    return value !== undefined;
  }

  string(json: unknown, at: At): string | undefined {
    return typeof json === "string" ? json : this.mismatch(json, at, "string");
  }

  number(json: unknown, at: At): number | undefined {
    if (typeof json === "number" && Math.abs(json) <= Number.MAX_SAFE_INTEGER) return json;
    this.keysRead = Number.NaN;
    // JSON.parse reads 1e999 as Infinity.
    if (Number.isFinite(json)) return json as number;
    return this.coerce(numberFrom(json)) ?? this.mismatch(json, at, "number");
  }

  boolean(json: unknown, at: At): boolean | undefined {
    if (typeof json === "boolean") return json;
    return this.coerce(booleanFrom(json)) ?? this.mismatch(json, at, "boolean");
  }

  literal(json: unknown, at: At, values: readonly unknown[]): unknown {
    return values.includes(json) ? json : this.otherSpelling(json, at, values);
  }

  private otherSpelling(json: unknown, at: At, values: readonly unknown[], index?: LiteralIndex): unknown {
    // Not within a list, where it could be a row; nor in a union, where a list may be meant.
    const isListOfOne = Array.isArray(json) && json.length === 1 && typeof at !== "number" && !this.isMemberOnTrial;
    const given = isListOfOne && typeof json[0] === "string" && this.isWhole(json, json) ? json[0] : json;
    const meant = this.lenient ? literalFrom(given, index ?? indexOf(values)) : undefined;
    return this.coerce(meant) ?? this.mismatchOfLiterals(json, at, values);
  }

  /** `undefined` travels as `null`. */
  undefined(json: unknown, at: At): undefined {
    return json === null ? undefined : this.mismatch(json, at, "null");
  }

  oneOf(json: unknown, at: At, parameter: string): unknown {
    if (!this.checksArguments) return this.string(json, at);
    const choices = this.settings.choices?.[parameter];
    if (!choices) throw needsArguments(`OneOf<"${parameter}">`);
    const index = choiceIndexes.get(choices) ?? indexOf(choices);
    choiceIndexes.set(choices, index);
    return index.values.has(json) ? json : this.otherSpelling(json, at, choices, index);
  }

  /** What a union with a `OneOf` expects: the choices of these parameters, and then its other members. */
  choicesOr(parameters: readonly string[], others: string): string {
    const choices = parameters.flatMap((parameter) => this.settings.choices?.[parameter] ?? []);
    return [describeValues(choices), others].filter(Boolean).join(" | ") || "string";
  }

  template(json: unknown, at: At, pattern: RegExp, expected: string): string | undefined {
    return typeof json === "string" && pattern.test(json) ? json : this.mismatch(json, at, expected);
  }

  bigint(json: unknown, at: At): bigint | undefined {
    if (typeof json === "string" && BIGINT.test(json)) return this.convert(BigInt(json));
    // JSON.parse has already rounded a larger number.
    const exact = Number.isSafeInteger(json) ? BigInt(json as number) : undefined;
    return this.coerce(exact) ?? this.mismatch(json, at, 'an integer in a string, such as "42"');
  }

  date(json: unknown, at: At): Date | undefined {
    const text = typeof json !== "string" ? "" : this.lenient ? dateTimeFrom(json) : json;
    const date = _isFormatDateTime(text) ? new Date(text.toUpperCase()) : undefined;
    if (!date || Number.isNaN(date.getTime())) return this.mismatch(json, at, DATE_TIME);
    return text === json ? this.convert(date) : this.coerce(date);
  }

  url(json: unknown, at: At): URL | undefined {
    const isUrl = typeof json === "string" && !NO_URL.test(json) && URL.canParse(json);
    return isUrl ? this.convert(new URL(json)) : this.mismatch(json, at, "an absolute URL, with no spaces");
  }

  bytes(json: unknown, at: At): Uint8Array | undefined {
    const bytes = typeof json === "string" ? fromBase64(json) : undefined;
    return bytes ? this.convert(bytes) : this.mismatch(json, at, "bytes in base64");
  }

  protected coerce<T>(value: T | undefined): T | undefined {
    if (!this.lenient || value === undefined) return undefined;
    this.coerced++;
    return value;
  }

  protected convert<T>(value: T): T {
    this.converted++;
    return value;
  }
}
