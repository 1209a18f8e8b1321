// A schema's patterns run on RE2, in linear time. JavaScript's own engine can take hours over 40 letters.
import { RE2JS } from "re2js";
import { checkLimit } from "./limits.js";
import { translate } from "./pattern-syntax.js";

export interface Pattern {
  test(text: string): boolean;
  /** What it adds to the schema's limit. */
  size: number;
}

/** Escapes of other languages, which JavaScript without the flag `u` would read as plain letters. */
const FOREIGN_ESCAPE = /^\\[aeghijlmopqyzACE-RTUVX-Z]/;

const ESCAPE = /\\./gs;

/** Schemas repeat their patterns, as do the tools of one server. */
const compiled = new Map<string, Pattern>();
const MOST_KEPT = 100;

/** Throws the reason if the pattern cannot be run as its author meant it. */
export function compilePattern(source: string): Pattern {
  const known = compiled.get(source);
  if (known) return known;
  checkLimit("patterns", source.length + propertiesSize(source));
  if (!isJavaScript(source)) throw new Error("JavaScript cannot read it");
  const { text, size: expanded, isMirrored } = translate(source);
  const size = Math.max(source.length, expanded) + propertiesSize(text);
  checkLimit("patterns", size);
  const matcher = RE2JS.compile(text, RE2JS.LOOKBEHINDS);
  const test = (input: string): boolean => matcher.test(isMirrored ? [...input].reverse().join("") : input);
  if (compiled.size === MOST_KEPT) compiled.clear();
  compiled.set(source, { test, size });
  return { test, size };
}

/** A property such as `\p{L}` stands for hundreds of ranges. */
function propertiesSize(pattern: string): number {
  return 200 * (pattern.split(/\\p/i).length - 1);
}

function isJavaScript(source: string): boolean {
  if (parses(source.replace(ESCAPE, withoutNeedlessEscape), "u")) return true;
  // Many patterns in use, such as `[\w-.]`, are valid only without the flag.
  const isForeign = source.match(ESCAPE)?.some((escaped) => FOREIGN_ESCAPE.test(escaped)) || /\[:\w+:\]/.test(source);
  return !isForeign && parses(source, "");
}

function parses(source: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(source, flags));
  } catch {
    return false;
  }
}

/** Other engines let any punctuation be escaped. */
function withoutNeedlessEscape(escaped: string): string {
  return /^\\[ !"#%&',:;<=>@_`~-]$/.test(escaped) ? `\\x${escaped.charCodeAt(1).toString(16)}` : escaped;
}
