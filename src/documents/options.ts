// The options of `chunked`, checked against a call's type before any request is made.
import { checkWholeNumber } from "../call/options.js";
import { fieldName, type Place } from "../codec/place.js";
import { SetupError } from "../core/errors.js";
import type { MergeRule } from "./merge.js";

export interface ChunkedOptions {
  /** The name of the long string parameter. */
  argument: string;
  /** The most characters in a chunk. Default: 8,000. */
  chunkSize?: number;
  /** The most characters that a chunk repeats of the one before. Default: 0, unless the result's items have positions. */
  overlap?: number;
  /** How many chunks run at once. Default: 4. */
  concurrency?: number;
  /** A rule for each path that needs one, such as `$.title` or `$.parties[*].role`. */
  merge?: Record<string, MergeRule>;
  /** Called after each chunk. `total` grows when one is split again. */
  onProgress?(progress: ChunkProgress): void;
}

export interface ChunkProgress {
  done: number;
  total: number;
}

export const DEFAULT_CHUNK_SIZE = 8000;
const DEFAULT_OVERLAP = 400;

export function checkOptions(options: ChunkedOptions): void {
  if (typeof options?.argument !== "string")
    throw new SetupError('chunked needs the name of the long parameter, as in { argument: "text" }.');
  const { chunkSize = DEFAULT_CHUNK_SIZE, overlap = 0, concurrency } = options;
  checkWholeNumber("chunkSize", chunkSize, 1);
  checkWholeNumber("overlap", overlap, 0);
  checkWholeNumber("concurrency", concurrency, 1);
  if (overlap >= chunkSize)
    throw new SetupError(`The option overlap must be less than chunkSize, which is ${chunkSize}.`);
}

/** The rules by `fieldName`. */
export function rulesFor(name: string, place: Place, { merge = {} }: ChunkedOptions): Map<string, MergeRule> {
  const rules = new Map<string, MergeRule>();
  // A rule for a list's items is not one for the list.
  const fieldOf = (path: string): string => fieldName(path) + (/\[\*?\]$/.test(path) ? "[]" : "");
  const keyed = Object.keys(merge).flatMap((path) => (typeof merge[path] === "object" ? fieldOf(path) : []));
  for (const [path, rule] of Object.entries(merge)) {
    const field = fieldOf(path);
    const key = (rule as { key?: unknown } | undefined)?.key;
    if (!place.hasField(field))
      throw new SetupError(
        `merge names "${path}", which ${name}'s result lacks. A field in a list is written as $.lines[*].price.`,
      );
    if (
      typeof key === "string"
        ? !place.hasField(`${field}[].${key}`)
        : !(rule === "first" || rule === "last" || typeof rule === "function")
    )
      throw new SetupError(
        `The rule for "${path}" must be "first", "last", a function or, for a list, { key } with a property of its items.`,
      );
    // Each `[]` but that of a Map's values.
    for (const { index } of field.matchAll(/\[\d*\](?!\.value\b)/g))
      if (!keyed.includes(field.slice(0, index)))
        throw new SetupError(
          `The rule for "${path}" would never apply. Items are merged only if their list has the rule { key }.`,
        );
    rules.set(field, rule);
  }
  if (rules.has("") || place.allows("object") || place.allows("array")) return rules;
  throw new SetupError(
    `${name} gives one value for each chunk. Say how to merge them, as in merge: { $: "first" }, or with a function.`,
  );
}

/** What is in an overlap is read twice. Only positions tell that for sure, and a function might add both readings up. */
export function defaultOverlap(place: Place, rules: Map<string, MergeRule>, chunkSize: number): number {
  const lists = listsIn(place, 4);
  const isSafe =
    lists.every((list) => hasPosition(list.item(0), 4)) &&
    ![...rules.values()].some((rule) => typeof rule === "function");
  return lists.length > 0 && isSafe ? Math.min(DEFAULT_OVERLAP, Math.floor(chunkSize / 4)) : 0;
}

/** Types may be recursive, so these two look only so deep. */
function listsIn(place: Place, depth: number): Place[] {
  if (place.allows("array")) return place.isTuple ? [] : [place];
  const keys = depth === 0 ? [] : place.takesOtherKeys ? [...place.keys, "*"] : place.keys;
  return keys.flatMap((key) => listsIn(place.property(key), depth - 1));
}

function hasPosition(item: Place, depth: number): boolean {
  return (
    item.isPassage ||
    (depth > 0 && item.keys.some((key) => item.requires(key) && hasPosition(item.property(key), depth - 1)))
  );
}
