import { Passages } from "../../../src/entries/internal-browser.js";
import type { QuotedText } from "../protocol.js";

/** Where the value at `path` stands in a text. */
export interface Span {
  path: string;
  start: number;
  end: number;
}

export interface Piece {
  text: string;
  start: number;
  /** Of the quotes that hold this piece. */
  paths: string[];
}

/** A `Passage` has one place. A `Quote` has each place where its words stand. */
export function spansOf({ text, quotes }: Omit<QuotedText, "parameter">): Span[] {
  let passages: Passages | undefined;
  return quotes.flatMap(({ path, quote, start }) => {
    // A redacted secret moves what follows it.
    if (start !== undefined && text.startsWith(quote, start)) return { path, start, end: start + quote.length };
    passages ??= new Passages(text);
    return [...passages.positions(quote)].map((position) => ({ path, ...position }));
  });
}

/** A text, or a range of it, cut wherever a span starts or ends. Spans may overlap. */
export function piecesOf(text: string, spans: Span[], from = 0, to = text.length): Piece[] {
  const edges = spans
    .filter(({ start, end }) => end > from && start < to)
    .flatMap(({ path, start, end }) => [
      { at: Math.max(start, from), path, change: 1 },
      { at: Math.min(end, to), path, change: -1 },
    ]);
  const pieces: Piece[] = [];
  const open = new Map<string, number>();
  let start = from;
  for (const { at, path, change } of edges.sort((a, b) => a.at - b.at)) {
    if (at > start) pieces.push({ text: text.slice(start, at), start, paths: [...open.keys()] });
    start = at;
    const count = (open.get(path) ?? 0) + change;
    if (count > 0) open.set(path, count);
    else open.delete(path);
  }
  return start < to ? [...pieces, { text: text.slice(start, to), start, paths: [] }] : pieces;
}
