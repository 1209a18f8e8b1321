// Keys that a type doesn't declare: which are another spelling, which may be a slip, and which are something else.
import { isObject, type JsonObject, setOwn } from "../../core/json.js";
import { editsBetween } from "../../core/spelling.js";
import { sameValue } from "./equality.js";
import { caseMatters } from "./literals.js";

/** How many keys an object has, or -1 if one of them is unknown. */
export function countIfAllKnown(input: JsonObject, keys: readonly string[]): number {
  let count = 0;
  let next = 0;
  for (const key in input) {
    // Keys mostly come in their declared order.
    while (next < keys.length && keys[next] !== key) next++;
    if (next === keys.length && !keys.includes(key)) return -1;
    count++;
  }
  return count;
}

export function hasUnknownKey(input: JsonObject, keys: readonly string[]): boolean {
  return countIfAllKnown(input, keys) < 0;
}

export function countKnown(input: JsonObject, keys: readonly string[]): number {
  let count = 0;
  for (const key of keys) if (Object.hasOwn(input, key)) count++;
  return count;
}

export function holdsAnyOf(json: unknown, keys: readonly string[]): boolean {
  const inner = Array.isArray(json) ? json[0] : json;
  return isObject(inner) && countKnown(inner, keys) > 0;
}

export const foldKey = (key: string): string => key.toLowerCase().replace(/(?<=[^\s_-])[\s_-](?=[^\s_-])/g, "");

/** Keys of the input that are a missing key in another case or spelling: `First_Name` for `firstName`. */
export function misspeltKeys(input: JsonObject, keys: readonly string[]): [given: string, meant: string[]][] {
  const unknown = Object.keys(input).filter((key) => !keys.includes(key));
  if (unknown.length === 0) return [];
  const missing = keys.filter((key) => !Object.hasOwn(input, key));
  const folded = missing.map(foldKey);
  return unknown.flatMap((given) => {
    const fold = foldKey(given);
    const meant = missing.filter((key, index) => folded[index] === fold && !caseMatters(given, key));
    return meant.length > 0 ? [[given, meant]] : [];
  });
}

/** The input with those keys put right, or `undefined` if one could be two, or two disagree. */
export function respell(input: JsonObject, misspelt: [string, string[]][]): JsonObject | undefined {
  const respelt = { ...input };
  for (const [given, [meant = "", another]] of misspelt) {
    if (another !== undefined || (Object.hasOwn(respelt, meant) && !sameValue(respelt[meant], input[given])))
      return undefined;
    setOwn(respelt, meant, input[given]);
    delete respelt[given];
  }
  return respelt;
}

/** The declared key whose value would be lost if this unknown key were left out. */
export function keyMeantBy(unknown: string, input: JsonObject, keys: readonly string[]): string | undefined {
  const value = input[unknown];
  const folded = foldKey(unknown);
  return keys.find((key) => {
    const declared = Object.hasOwn(input, key) ? input[key] : null;
    // In `name2`, a second value for `name`.
    if (foldKey(key) === folded || (value !== null && foldKey(key) === folded.replace(/[2-9]$/, "")))
      return !sameValue(declared, value);
    const isEmpty = declared === null || declared === "" || (Array.isArray(declared) && declared.length === 0);
    return isEmpty && value !== null && (resembles(unknown, key) || holdsAnyOf(value, [key]));
  });
}

/** A typo, a plural, an abbreviation, or the same words and more: `quanity`, `quantities`, `qty`, `itemQuantity`. */
function resembles(first: string, second: string): boolean {
  const [one, other] = [spellingOf(first), spellingOf(second)];
  const [short, long] = one.letters.length < other.letters.length ? [one, other] : [other, one];
  const [a, b] = [short.letters, long.letters];
  if (a === "" || b.length > 100) return false;
  if (short.words.every((word) => long.words.includes(word))) return true;
  // Its start, or its first letter and some of its consonants.
  if (a.length > 2 && a[0] === b[0] && (b.startsWith(a) || (!/.[aeiou]/.test(a) && isSubsequence(a, b)))) return true;
  if (a.length > 4 && b.endsWith(a)) return true;
  // Short words that rhyme, as `rate` and `date` do, are two words.
  const most = b.length > 7 ? 2 : b.length > (a[0] === b[0] || a.length < b.length ? 3 : 4) ? 1 : 0;
  return b.length - a.length <= most && editsBetween(a, b) <= most;
}

/** In lower case, and roughly in the singular. */
function spellingOf(key: string): { words: string[]; letters: string } {
  const written = key.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ").match(/[\p{L}\p{N}]+/gu) ?? [];
  const words = written.map((word) => word.toLowerCase().replace(/(?<=..)(ies|s)$/, (end) => (end === "s" ? "" : "y")));
  return { words, letters: words.join("") };
}

function isSubsequence(part: string, whole: string): boolean {
  let found = 0;
  for (const letter of whole) if (letter === part[found]) found++;
  return found === part.length;
}
