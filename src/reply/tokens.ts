import { LimitError } from "../core/errors.js";
import { CUT_OFF, isQuote, scanString } from "./strings.js";

export interface Token {
  kind: "{" | "}" | "[" | "]" | ":" | "," | "string" | "word";
  /** A string's content as JSON has it between quotes, or the token as it is written. */
  text: string;
  startsLine: boolean;
}

export interface Scanned {
  tokens: Token[];
  end: number;
  /** Why the text has no one reading. */
  problem?: string;
  /** The text ran out before the last bracket. */
  isCutOff: boolean;
  /** The first comment that is not blank. */
  comment?: string;
}

const SPACE = /[\s\u200b]+/y;
const WORD = /[^,:{}[\]\s\u200b][^,:{}[\]\s\u200b"/]*/y;
const LINE_COMMENT = /(?:\/\/|# ).*/y;

function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

function commentAt(text: string, index: number): string | undefined {
  if (!text.startsWith("/*", index)) return matchAt(LINE_COMMENT, text, index);
  const close = text.indexOf("*/", index + 2);
  return text.slice(index, close < 0 ? undefined : close + 2);
}

/** `TRUE`, `None`, `+1` and `.5` as JSON has them. */
function asJsonWord(word: string): string {
  if (/^(true|false|null)$/i.test(word)) return word.toLowerCase();
  return word === "None" ? "null" : word.replace(/^\+(?=[\d.])/, "").replace(/^(-?)\.(?=\d)/, (_, sign) => `${sign}0.`);
}

/** Reads JSON as models write it, from the bracket at `start` to its match. */
export function scanContainer(text: string, start: number, maxDepth: number): Scanned {
  const tokens: Token[] = [];
  const closers: string[] = [];
  let problem: string | undefined;
  let comment: string | undefined;
  let startsLine = false;
  let index = start;
  const add = (kind: Token["kind"], content: string, end: number): void => {
    tokens.push({ kind, text: content, startsLine });
    startsLine = false;
    index = end;
  };
  while (index < text.length) {
    const character = text.charAt(index);
    const skipped = matchAt(SPACE, text, index) ?? commentAt(text, index);
    if (skipped !== undefined) {
      if (/[^\s\u200b/*#]/.test(skipped)) comment ??= skipped;
      startsLine ||= /[\r\n]/.test(skipped);
      index += skipped.length;
    } else if (isQuote(character)) {
      const string = scanString(text, index);
      problem ??= string.problem;
      add("string", string.value ?? "", string.end);
      if (index === text.length) return { tokens, end: index, problem: string.problem ?? CUT_OFF, isCutOff: true };
    } else if ("{}[]:,".includes(character)) {
      add(character as Token["kind"], character, index + 1);
      // The wrapper of a root is no level of the value.
      if ("{[".includes(character) && closers.push(character === "{" ? "}" : "]") > maxDepth + 1) {
        throw new LimitError("maxDepth", maxDepth);
      }
      if ("}]".includes(character) && closers.pop() !== character) problem ??= "brackets that do not match";
      if (closers.length === 0) return { tokens, end: index, problem, isCutOff: false, comment };
    } else {
      const word = matchAt(WORD, text, index) ?? character;
      add("word", text[index + word.length] === ":" ? word : asJsonWord(word), index + word.length);
    }
  }
  return { tokens, end: text.length, problem: CUT_OFF, isCutOff: true };
}
