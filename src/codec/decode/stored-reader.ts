// Reads what a call once accepted, under the rules of any release. No later rule may refuse it.
import { isObject, type JsonObject } from "../../core/json.js";
import { parsed } from "./json-text.js";
import { foldKey } from "./keys.js";
import { foldWords } from "./literals.js";
import type { Decoder, Fields, OtherKeys } from "./reader.js";
import { ReplyReader } from "./reply-reader.js";
import type { At } from "./walker.js";

export class StoredReader extends ReplyReader {
  override readonly allowsTimeInDay = true;
  /** Of a library's coercion, such as 0 for `null`. */
  readonly takesGuesses = true;

  /** A key may be in any case, even where that makes it another symbol. */
  override object(json: unknown, at: At, keys: readonly string[], fields: Fields, others?: OtherKeys): unknown {
    if (!this.lenient || !isObject(json) || others === "free") return super.object(json, at, keys, fields, others);
    const missing = keys.filter((key) => !Object.hasOwn(json, key));
    const meant = (given: string): string =>
      keys.includes(given) ? given : (missing.find((key) => foldKey(key) === foldKey(given)) ?? given);
    const isRespelt = Object.keys(json).some((key) => meant(key) !== key);
    const respelt = (): JsonObject => Object.fromEntries(Object.entries(json).map(([key, one]) => [meant(key), one]));
    return super.object(isRespelt ? this.coerce(respelt()) : json, at, keys, fields, others);
  }

  override literal(json: unknown, at: At, values: readonly unknown[]): unknown {
    const isSame = (value: unknown): boolean => foldWords(String(value)) === foldWords(String(json).trim());
    const [match, another] = typeof json === "string" && !values.includes(json) ? values.filter(isSame) : [];
    return (another === undefined ? this.coerce(match) : undefined) ?? super.literal(json, at, values);
  }

  /** Several words may stand for a list of one item. */
  override array(json: unknown, at: At, item: Decoder): unknown[] | undefined {
    const isItem = typeof json === "string" && typeof at === "string" && !/^\s*[[{]|[,;|\n]| and /.test(json);
    return super.array((isItem && !this.isMemberOnTrial && this.coerce([json])) || json, at, item);
  }

  protected override checkLeftOut(): void {}

  protected override keyAsText(key: unknown): unknown {
    return typeof key === "number" ? String(key) : key;
  }

  protected override decodeString(json: unknown, at: At): unknown {
    const isContainer = typeof json === "string" && /^\s*[[{]/.test(json);
    return super.decodeString(json, at) ?? (isContainer ? this.coerce(parsed(json)?.json) : undefined);
  }
}
