// What the models see of a text. A feature is a hash of its kind and its parts, as making strings would take most of a call.
import { fold, type Token, wordsOf } from "./words.js";

/** A hash of two numbers, in their order. It has 31 bits, which engines hold without an allocation. */
function mix(first: number, second: number): number {
  const bits = Math.imul(Math.imul(first, 0x9e3779b1) ^ second, 0x85ebca6b);
  return (bits ^ (bits >>> 15)) >> 1;
}

function hash(text: string, start = 0, end = text.length): number {
  let bits = 1;
  for (let at = Math.max(start, 0); at < end && at < text.length; at++) bits = mix(bits, text.charCodeAt(at));
  return bits;
}

/** How many words apart two stems may be, and still make a pair. */
const REACH = 5;

/** Words, pairs of words, pairs of near stems in any order, and runs of letters. Each argument has its own. */
export function textFeatures(texts: readonly string[]): number[] {
  const features = new Set([0]);
  texts.forEach((text, argument) => {
    const add = (kind: number, part: number): unknown => features.add(mix(4 * argument + kind, part));
    const stems: number[] = [];
    let before = 0;
    for (const word of wordsOf(text)) {
      const [own, padded, stem] = [hash(word), ` ${word} `, word.length > 2 ? hash(word, 0, 4) : 0];
      add(1, own);
      add(2, mix(before, own));
      for (let at = 0; at < word.length; at++) {
        add(3, hash(padded, at, at + 3));
        add(3, hash(padded, at, at + 4));
      }
      for (const other of stems) if (stem && other) add(4, mix(Math.min(stem, other), Math.max(stem, other)));
      if (stems.push(stem) > REACH) stems.shift();
      before = own;
    }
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
export function tokenFeatures(tokens: readonly Token[]): number[][] {
  const folded = tokens.map(({ text }) => fold(text));
  const outlines = tokens.map(({ text }) => shapeOf(text));
  const [words, shapes] = [folded.map((text) => hash(text)), outlines.map((text) => hash(text))];
  const hasCapital = (at: number): boolean => outlines[at]?.[0] === "X";
  let [first, last] = [0, -1];
  return tokens.map((token, at) => {
    // The text's first word has a capital anyway.
    if (at > last) for (first = last = at; at > 0 && hasCapital(at) && hasCapital(last + 1); ) last++;
    const word = (offset: number): number => words[at + offset] ?? 0;
    const shape = (offset: number): number => shapes[at + offset] ?? 0;
    const own = folded[at] as string;
    const parts = [
      0,
      word(0),
      word(-1),
      word(1),
      word(-2),
      word(2),
      mix(word(-1), word(0)),
      mix(word(0), word(1)),
      shape(0),
      mix(shape(-1), shape(0)),
      mix(shape(0), shape(1)),
      hash(own, 0, 3),
      hash(own, own.length - 3),
      hash(own, own.length - 2),
      token.word === token.text ? word(0) : hash(fold(token.word)),
      mix(mix(shape(-1), shape(0)), shape(1)),
      mix(word(-1), shape(0)),
      mix(shape(0), word(1)),
      mix(shape(0), Math.min(own.length, 8)),
    ];
    if (hasCapital(at)) {
      const place = 4 * Math.min(at - first, 3) + Math.min(last - at, 3);
      parts.push(word(first - at - 1), word(last - at + 1), word(last - at), place);
    }
    return parts.map((part, kind) => mix(kind, part));
  });
}
