// Finds the passages of a text that a quote stands for.
import { Characters, WORD_BREAK } from "./characters.js";
import { SubstringIndex } from "./substring-index.js";

/** A string that is a passage of the stub's parameter `Name`: `string & Quote<"text">`. */
export interface Quote<Name extends string> {
  readonly "declaim.quote"?: Name;
}

/** Where a passage stands: `text.slice(start, end)`. */
export interface QuotePosition {
  start: number;
  end: number;
}

/** @remarks Words of the stub's parameter `Name`, with their place in it: `argument.slice(start, end)` is `text`. */
export interface Passage<Name extends string> {
  text: string;
  start: number;
  end: number;
  readonly "declaim.passage"?: Name;
}

/** A quote and its passage may differ in their spaces and hyphens, so the search leaves those out. */
function isSearched(plain: string): boolean {
  return plain !== " " && plain !== "-" && plain !== WORD_BREAK;
}

/** A text, prepared for finding passages in it. */
export class Passages {
  readonly characters: Characters;
  private readonly index: SubstringIndex;
  /** For each offset in the index, the character that it is a part of. */
  private readonly owners: Int32Array;

  constructor(readonly text: string) {
    this.characters = new Characters(text);
    const { plain } = this.characters;
    const searched = plain.filter(isSearched).join("");
    this.index = new SubstringIndex(searched);
    this.owners = new Int32Array(searched.length);
    let offset = 0;
    plain.forEach((character, index) => {
      if (isSearched(character)) for (let unit = 0; unit < character.length; unit++) this.owners[offset++] = index;
    });
  }

  /** With `allowsCuts`, a passage may start or end inside a word or a number. */
  *positions(quote: string, allowsCuts = false): Generator<QuotePosition> {
    const { characters } = this;
    const wanted = new Characters(quote);
    let last = -1;
    for (const first of this.candidates(wanted)) {
      if (first <= last || !(allowsCuts || characters.isBoundary(first))) continue;
      const end = this.endOfMatch(first, wanted);
      if (end < 0 || !(allowsCuts || characters.isBoundary(end))) continue;
      last = first;
      yield { start: characters.starts[first] as number, end: characters.ends[end - 1] as number };
    }
  }

  /** The text's own spelling of a quote: the quote's if it has that too, and otherwise the first. */
  find(quote: string, allowsCuts = false): string | undefined {
    const trimmed = quote.trim();
    let first: string | undefined;
    for (const { start, end } of this.positions(quote, allowsCuts)) {
      if (start + trimmed.length >= end && this.text.startsWith(trimmed, start)) return trimmed;
      first ??= this.text.slice(start, end);
    }
    return first;
  }

  /** The characters at which a quote may start. */
  private *candidates({ plain }: Characters): Generator<number> {
    if (plain.length === 0) return;
    const leading = plain.findIndex(isSearched);
    if (leading < 0) return yield* this.characters.plain.keys();
    for (const offset of this.index.offsetsOf(plain.filter(isSearched).join(""))) {
      const found = this.owners[offset] as number;
      if (leading === 0) yield found;
      // The text may have a space more or less after each of the quote's leading hyphens.
      for (let first = Math.max(found - 2 * leading, 0); first < found; first++) yield first;
    }
  }

  /** The index after a quote that starts at a character, or -1 if it doesn't stand there. */
  private endOfMatch(first: number, quote: Characters): number {
    const { characters } = this;
    let [at, quoteAt] = [first, 0];
    while (quoteAt < quote.plain.length) {
      const [ours, theirs] = [characters.plain[at], quote.plain[quoteAt]];
      if (ours === theirs) {
        at++;
        quoteAt++;
      } else if (ours && quote.spells(ours, quoteAt)) {
        at++;
        quoteAt += ours.length;
      } else if (theirs && characters.spells(theirs, at)) {
        at += theirs.length;
        quoteAt++;
      } else if (ours === WORD_BREAK && theirs === "-") {
        at++;
        quoteAt += quote.plain[quoteAt + 1] === " " ? 2 : 1;
      } else if (theirs === WORD_BREAK && ours === "-") {
        at += characters.plain[at + 1] === " " ? 2 : 1;
        quoteAt++;
      } else if (at > first && (ours === WORD_BREAK || characters.isLayout(at))) at++;
      else if (theirs === WORD_BREAK || quote.isLayout(quoteAt)) quoteAt++;
      else return -1;
    }
    return at;
  }
}

/** Callers look up many quotes in one text, in a loop. It is forgotten once their code has yielded. */
let latest: Passages | undefined;

/** Each place where a quote stands in a text, in order. It forgives what `Quote` does, and is empty for no passage. */
export function quotePositions(text: string, quote: string): QuotePosition[] {
  if (!latest) {
    void Promise.resolve().then(() => {
      latest = undefined;
    });
  }
  if (latest?.text !== text) latest = new Passages(text);
  return [...latest.positions(quote)];
}

/** What a model is asked for in place of a passage's position. */
export const CONTEXT_WORDS = {
  before: "If the text occurs more than once: a few words that come just before this one, copied exactly.",
  after: "Only if that does not tell which one is meant: a few words that come just after it.",
};
