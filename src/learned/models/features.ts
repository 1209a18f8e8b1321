// What the models see of a text. A feature is a string with no tab, whose first characters tell its kind.
import { fold, type Token, wordsOf } from "./words.js";

/** Words, pairs of words and runs of letters. Each argument has features of its own. */
export function textFeatures(texts: readonly string[]): string[] {
  const features = new Set([""]);
  texts.forEach((text, argument) => {
    const words = wordsOf(text);
    words.forEach((word, at) => {
      features.add(`${argument}w${word}`).add(`${argument}p${words[at - 1] ?? ""} ${word}`);
      const padded = ` ${word} `;
      for (let end = 4; end <= padded.length; end++) features.add(`${argument}c${padded.slice(end - 4, end)}`);
    });
  });
  return [...features];
}

/** `Xx` for `Paris`, and `00` for `42`. */
function shapeOf(text: string): string {
  return text
    .replace(/\p{Ll}+/gu, "x")
    .replace(/\p{Lu}+/gu, "X")
    .replace(/\p{Lo}\p{M}*/gu, "o")
    .replace(/\p{N}/gu, "0");
}

/** For each token: itself, its neighbours, and their shapes. */
export function tokenFeatures(tokens: readonly Token[]): string[][] {
  const folded = tokens.map(({ text }) => fold(text));
  const shapes = tokens.map(({ text }) => shapeOf(text));
  return tokens.map((token, at) => {
    const word = (offset: number): string => folded[at + offset] ?? "";
    const shape = (offset: number): string => shapes[at + offset] ?? "";
    const own = word(0);
    return [
      "",
      `a${own}`,
      `b${word(-1)}`,
      `c${word(1)}`,
      `d${word(-2)}`,
      `e${word(2)}`,
      `f${word(-1)} ${own}`,
      `g${own} ${word(1)}`,
      `h${shape(0)}`,
      `i${shape(-1)} ${shape(0)}`,
      `j${shape(0)} ${shape(1)}`,
      `k${own.slice(0, 3)}`,
      `l${own.slice(-3)}`,
      `m${own.slice(-2)}`,
      `n${fold(token.word)}`,
    ];
  });
}
