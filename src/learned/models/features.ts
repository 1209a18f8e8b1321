// What the models see of a text. A feature is a string with no tab, whose first characters tell its kind.
import { fold, type Token, wordsOf } from "./words.js";

/** How many words apart two stems may be, and still make a pair. */
const REACH = 5;

/** Words, pairs of words, pairs of near stems in any order, and runs of letters. Each argument has its own. */
export function textFeatures(texts: readonly string[]): string[] {
  const features = new Set([""]);
  texts.forEach((text, argument) => {
    const words = wordsOf(text);
    const stems = words.map((word) => (word.length > 2 ? word.slice(0, 4) : ""));
    words.forEach((word, at) => {
      features.add(`${argument}w${word}`).add(`${argument}p${words[at - 1] ?? ""} ${word}`);
      const [padded, stem] = [` ${word} `, stems[at]];
      for (let start = 0; start < word.length; start++)
        features
          .add(`${argument}c${padded.slice(start, start + 3)}`)
          .add(`${argument}c${padded.slice(start, start + 4)}`);
      for (const other of stems.slice(Math.max(at - REACH, 0), at))
        if (stem && other) features.add(stem < other ? `${argument}s${stem} ${other}` : `${argument}s${other} ${stem}`);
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

/** For each token: itself, its neighbours, their shapes, and what is around a name of several words. */
export function tokenFeatures(tokens: readonly Token[]): string[][] {
  const folded = tokens.map(({ text }) => fold(text));
  const shapes = tokens.map(({ text }) => shapeOf(text));
  const isInName = (at: number): boolean => at > 0 && shapes[at]?.[0] === "X";
  let [first, last] = [0, -1];
  return tokens.map((token, at) => {
    if (at > last) for (first = last = at; isInName(at) && isInName(last + 1); ) last++;
    const word = (offset: number): string => folded[at + offset] ?? "";
    const shape = (offset: number): string => shapes[at + offset] ?? "";
    const own = word(0);
    const features = [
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
      `n${token.word === token.text ? own : fold(token.word)}`,
      `o${shape(-1)} ${shape(0)} ${shape(1)}`,
      `p${word(-1)} ${shape(0)}`,
      `q${shape(0)} ${word(1)}`,
      `r${shape(0)}${Math.min(own.length, 8)}`,
    ];
    if (shape(0)[0] === "X") {
      const place = `${Math.min(at - first, 3)} ${Math.min(last - at, 3)}`;
      features.push(`s${word(first - at - 1)}`, `t${word(last - at + 1)}`, `u${word(last - at)}`, `v${place}`);
    }
    return features;
  });
}
