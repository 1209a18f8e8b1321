// JSON.parse, and what it loses without a word: a repeated key, a number's last digits, a backslash that was meant.
import type { Issue } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { sameValue } from "./equality.js";
import { type At, describe, formatPath } from "./walker.js";

export interface ParsedJson {
  json: unknown;
  /** The first place where the value may not be what the text means. */
  loss?: Issue;
}

export function parsed(text: string): ParsedJson | undefined {
  try {
    return { json: JSON.parse(text) };
  } catch {
    return undefined;
  }
}

export function readJson(text: string): ParsedJson | undefined {
  const result = parsed(text);
  return result && { json: result.json, loss: lossIn(text, result.json) };
}

/** Counts first, as that is cheap, and reads the text again only if something may be lost. */
export function lossIn(text: string, json: unknown, keysRead?: number): Issue | undefined {
  const written = countColons(text);
  const keepsAll = written === keysRead || written === countKeys(json, 0);
  return keepsAll && findUnclearEscape(text) < 0 ? undefined : findLoss(text);
}

/** `JSON.stringify`, but with no escape that `readJson` would doubt. */
export function writeJson(json: unknown): string {
  const text = JSON.stringify(json);
  return hasUnclearEscape(text) ? rewriteUnclearEscapes(text, () => true) : text;
}

/** Writes each unclear escape as `\u000c` or the like, if it is known to mean that character. */
export function rewriteUnclearEscapes(text: string, isMeant: (index: number, character: string) => boolean): string {
  return text.replace(/\\./g, (written, index) => {
    const character = isUnclearEscape(text, index) && JSON.parse(`"${written}"`);
    return character && isMeant(index, character) ? asUnicodeEscape(character) : written;
  });
}

export const hasUnclearEscape = (text: string): boolean => findUnclearEscape(text) >= 0;

/** How the issue about an unclear escape ends. */
export const DOUBTED_ESCAPE = ", which may mean either";

export function asUnicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/**
 * A valid escape that is likelier to be LaTeX, a regular expression or a Windows path with a backslash too few. It looks
 * hardly past the letters after the backslash, so that a stream can apply it.
 */
const UNCLEAR_ESCAPE =
  /\\(?:f[a-z]|b(?:[a-zA-Z([]|\\\\)|r(?:ight|ho|angle|ceil|floor|[vV]ert|ef\{|brace|enewcommand)|t(?:imes|heta|ext(?:bf|it|rm|tt|sc|sf)|(?:ext[a-z]*|ag|itle)(?=\{)|oprule|ilde|frac|riangleq?|herefore|au)(?![a-z])|n(?:abla|[lg]?eq|exists|otin|onumber|ewline|ewpage|ewcommand|oindent)(?![a-z]))|(?<=[ "$({=^_])\\(?:to|tanh?|top|nu|ne|neg|not|rm)(?![a-z.])|(?<=[\w)+])(?<!\\[nt])\\(?:b"|to )|(?<=[ "][C-Hcd]:)\\[tr][a-z]|(?<="[C-Hcd]:)\\n[a-z]/y;

/**
 * The same right after a folder of a path whose other backslashes are doubled, as in `C:\\Users\new`. The path starts its
 * string, or has a drive and ends the string or a sentence.
 */
const ESCAPE_IN_PATH =
  /(?=\\[nrt][a-z])(?<=\\\\[\w-]{1,40})(?:(?<="(?:[\w.%]{1,20}:?|\\\\)(?:\\\\[^\\":]{1,40}){1,9})|(?=.[a-z]+[."])(?<= [A-Z]:(?:\\\\[^\\":]{1,40}){1,9}))/y;

export function isUnclearEscape(text: string, index: number): boolean {
  UNCLEAR_ESCAPE.lastIndex = ESCAPE_IN_PATH.lastIndex = index;
  return UNCLEAR_ESCAPE.test(text) || ESCAPE_IN_PATH.test(text);
}

function findUnclearEscape(text: string): number {
  let index = text.indexOf("\\");
  // Every escape of a control character has a letter from `b` on.
  while (index >= 0 && !(text.charCodeAt(index + 1) > 97 && isUnclearEscape(text, index))) {
    index = text.indexOf("\\", index + 2);
  }
  return index;
}

/** Whether a number is so large that some of the digits which were written are lost. */
export function isRounded(written: string): boolean {
  const value = Math.abs(Number(written));
  if (!(value > Number.MAX_SAFE_INTEGER)) return false;
  const digitsOf = (text: string): string => /[1-9](\d*[1-9])?/.exec(text.replace(/\.|e.*/gi, ""))?.[0] ?? "";
  const digits = digitsOf(written);
  return digits !== digitsOf(String(value)) && digits !== digitsOf(value.toPrecision(Math.min(digits.length, 100)));
}

/** At least as many as the keys that were written. */
function countColons(text: string): number {
  let count = 0;
  for (let index = text.indexOf(":"); index >= 0; index = text.indexOf(":", index + 1)) {
    const before = text.charCodeAt(index - 1);
    // A quote, or white space.
    if (before === 34 || before <= 32) count++;
  }
  return count;
}

/** NaN if a number may have been rounded, or the value is too deep to count on the stack. */
function countKeys(json: unknown, depth: number): number {
  if (typeof json !== "object") return typeof json === "number" && Math.abs(json) > 2 ** 53 - 1 ? Number.NaN : 0;
  return depth > 500 ? Number.NaN : countKeysIn(json as JsonObject, depth + 1);
}

/** Apart from `countKeys`, so that the engine inlines that, and a scalar costs no call. */
function countKeysIn(json: JsonObject | null, depth: number): number {
  let count = 0;
  if (Array.isArray(json)) for (let index = 0; index < json.length; index++) count += countKeys(json[index], depth);
  else for (const key in json) count += 1 + countKeys(json[key], depth);
  return count;
}

/** Calls `visit` with each string, number, bracket, comma and colon of valid JSON, until it returns something. */
export function findInJson<T>(text: string, visit: (token: string, index: number) => T | undefined): T | undefined {
  const marks = /["{}[\],:]|-?\d[\d.e+-]*/gi;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    let end = marks.lastIndex;
    if (mark[0] === '"') {
      // A pattern for the whole string would run out of stack on a long one.
      while (end < text.length && text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
      marks.lastIndex = ++end;
    }
    const found = visit(text.slice(mark.index, end), mark.index);
    if (found) return found;
  }
  return undefined;
}

/** An open container: the key or index at hand, where its value starts, and the text of an object's earlier values. */
interface Level {
  at: At;
  start: number;
  values?: Map<At, string>;
}

/** `text` is valid JSON. */
function findLoss(text: string): Issue | undefined {
  const levels: Level[] = [];
  const issue = (expected: string, received: string): Issue => ({
    path: formatPath(levels.map(({ at }) => at)),
    expected,
    received,
  });
  const unclear = findUnclearEscape(text);
  let string = "";
  return findInJson(text, (token, index) => {
    const level = levels.at(-1) as Level;
    if (token[0] === '"') {
      if (unclear > index && unclear < index + token.length) {
        const written = text.slice(unclear, unclear + 2);
        const control = asUnicodeEscape(JSON.parse(`"${written}"`));
        return issue(
          `\\${written} for a backslash and a letter, or ${control} for the control character`,
          `${/^..[a-z]{0,20}/i.exec(text.slice(unclear))}${DOUBTED_ESCAPE}`,
        );
      }
      string = token;
    } else if (token === "{" || token === "[") {
      levels.push(token === "{" ? { at: undefined, start: 0, values: new Map() } : { at: 0, start: 0 });
    } else if (token === ":") {
      level.at = JSON.parse(string);
      level.start = index + 1;
    } else if ("}],".includes(token)) {
      const [earlier, value] = [level.values?.get(level.at), text.slice(level.start, index)];
      if (earlier && !sameValue(JSON.parse(earlier), JSON.parse(value))) {
        return issue("each key once", `the key ${describe(level.at)} twice in one object, with different values`);
      }
      level.values?.set(level.at, value);
      if (token === ",") level.at = level.values ? undefined : Number(level.at) + 1;
      else levels.pop();
    } else if (isRounded(token)) {
      return issue(
        "a number of at most 15 significant digits, or these digits in a string if the schema allows one",
        `${token.slice(0, 80)}, which would be rounded`,
      );
    }
    return undefined;
  });
}
