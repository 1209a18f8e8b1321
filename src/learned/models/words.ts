// Splits a text into words, and into the tokens that a span is made of.
import type { Characters } from "../../codec/characters.js";

/** In a script with no spaces, each character stands for a word. So does each symbol. */
const WORD =
  /(?:(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{N}]\p{M}*){1,40}|\S\p{M}*/gu;

export const fold = (text: string): string => text.normalize("NFKC").toLowerCase().replaceAll("’", "'");

export const wordsOf = (text: string): string[] => fold(text).match(WORD) ?? [];

/** What lies between two places at which a `Quote` may start or end. */
export interface Token {
  text: string;
  start: number;
  end: number;
  /** The word that it starts in. That is longer than the token in `7pm`, and in scripts with no capitals. */
  word: string;
}

export function tokensOf(characters: Characters): Token[] {
  const words = [...characters.text.matchAll(WORD)];
  const tokens: Token[] = [];
  let token: Token | undefined;
  let wordAt = 0;
  characters.plain.forEach((plain, at) => {
    const [start, end] = [characters.starts[at] as number, characters.ends[at] as number];
    if (characters.isBoundary(at)) token = undefined;
    if (plain === " ") return;
    if (!token) {
      while ((words[wordAt + 1]?.index ?? Infinity) <= start) wordAt++;
      token = { text: "", start, end, word: words[wordAt]?.[0] ?? "" };
      tokens.push(token);
    }
    token.text += plain.trim();
    token.end = end;
  });
  return tokens;
}
