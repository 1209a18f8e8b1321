import { type Issue, LimitError } from "../../core/errors.js";
import type { Decoder } from "./reader.js";
import { ReplyReader } from "./reply-reader.js";
import type { ReadSettings } from "./scalar-reader.js";
import type { At } from "./walker.js";

export interface Decoded {
  value: unknown;
  /** Empty if the value is valid. */
  issues: Issue[];
  /** How many of the JSON's keys the type knows. Only a lenient pass counts them all. */
  kept: number;
  /** See `ScalarReader.keysRead`. */
  keysRead?: number;
}

/** One pass of a generated decoder. */
export function decodeOnce(
  decode: Decoder,
  json: unknown,
  at: At,
  settings: ReadSettings,
  lenient: boolean,
  Kind = ReplyReader,
): Decoded {
  const reader = new Kind(settings, lenient);
  try {
    const value = decode(json, reader, at);
    return { value, issues: reader.issues, kept: reader.kept, keysRead: lenient ? undefined : reader.keysRead };
  } catch (error) {
    throw asLimitError(error, settings.maxDepth);
  }
}

/** Other spellings are considered only once the strict pass has failed. */
export function decodeJson(
  decode: Decoder,
  json: unknown,
  at: At,
  settings: ReadSettings,
  Kind = ReplyReader,
): Decoded {
  const strict = decodeOnce(decode, json, at, settings, false, Kind);
  return strict.issues.length === 0 ? strict : decodeOnce(decode, json, at, settings, true, Kind);
}

/** A `maxDepth` can be set higher than the stack goes. */
export function asLimitError(error: unknown, maxDepth: number): unknown {
  if (!(error instanceof RangeError && /call stack/i.test(error.message))) return error;
  const limit = new LimitError("maxDepth", maxDepth);
  limit.message = `The value is nested deeper than the stack allows, though limits.maxDepth is ${maxDepth}.`;
  return limit;
}
