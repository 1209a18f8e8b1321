// Version 1 of the format "patches": what changed from one partial value's JSON to the next.
import { isObject, type JsonObject } from "../core/json.js";

/** The first line. */
export const PATCHES_START = { format: "declaim-patches", version: 1 };

export type Path = (string | number)[];

/** `=` sets the value at a path, and `+` adds text to the string there. */
export interface Change {
  path: Path;
  operation: "=" | "+";
  value: unknown;
}

/** A change, whose path begins with `keep` steps of the one before. A string alone is more text at the same path. */
export type Patch = string | [keep: number, path: Path, operation: Change["operation"], value: unknown];

/** Branches that are shared cost nothing. A container that has lost a member is set whole. */
export function changesBetween(before: unknown, after: unknown, path: Path = [], changes: Change[] = []): Change[] {
  if (before === after) return changes;
  if (typeof before === "string" && typeof after === "string" && after.startsWith(before)) {
    changes.push({ path, operation: "+", value: after.slice(before.length) });
  } else if (Array.isArray(before) && Array.isArray(after) && before.length <= after.length) {
    for (let index = 0; index < after.length; index++)
      if (before[index] !== after[index]) changesBetween(before[index], after[index], [...path, index], changes);
  } else if (isObject(before) && isObject(after) && keepsKeys(before, after)) {
    // Old keys first, in the order in which their text came.
    const keys = Object.keys(after).filter((key) => memberOf(before, key) !== after[key]);
    for (const isNew of [false, true])
      for (const key of keys)
        if ((memberOf(before, key) === undefined) === isNew)
          changesBetween(memberOf(before, key), after[key], [...path, key], changes);
  } else {
    changes.push({ path, operation: "=", value: after });
  }
  return changes;
}

export const memberOf = (json: JsonObject, key: string): unknown => (Object.hasOwn(json, key) ? json[key] : undefined);

export function keepsKeys(before: JsonObject, after: JsonObject): boolean {
  return Object.keys(before).every((key) => before[key] === undefined || memberOf(after, key) !== undefined);
}

export function sharedSteps(first: Path, second: Path): number {
  let count = 0;
  while (count < first.length && first[count] === second[count]) count++;
  return count;
}

/** Gives the patches that lead to each value from the one before. */
export function patchWriter(): (json: unknown) => Patch[] {
  let [last, cursor]: [unknown, Path] = [undefined, []];
  return (json) => {
    const changes = changesBetween(last, json);
    last = json;
    return changes.map(({ path, operation, value }) => {
      const keep = sharedSteps(cursor, path);
      const isSamePath = keep === path.length && keep === cursor.length;
      cursor = path;
      return operation === "+" && isSamePath ? (value as string) : [keep, path.slice(keep), operation, value];
    });
  };
}
