// Cuts a text into chunks, at the largest kind of break that each has room for.

/** `text.slice(start, end)`. */
export interface Range {
  start: number;
  end: number;
}

/** The first or last offset in `(from, to]` where a piece of the text starts. `origin` is known to start one. */
type FindBreak = (text: string, origin: number, from: number, to: number, wantsLast: boolean) => number | undefined;

/** What follows an offset helps to say whether a piece ends there. */
const LOOKAHEAD = 256;

const after =
  (pattern: RegExp): FindBreak =>
  (text, origin, from, to, wantsLast) => {
    const ends = [...text.slice(origin, to + LOOKAHEAD).matchAll(pattern)].map((m) => origin + m.index + m[0].length);
    return ends.filter((end) => end > from && end <= to).at(wantsLast ? -1 : 0);
  };

function segments(granularity: Intl.SegmenterOptions["granularity"]): FindBreak {
  let segmenter: Intl.Segmenter | undefined;
  return (text, origin, from, to, wantsLast) => {
    // One locale, so that every machine makes the same chunks, and can use the same journal.
    segmenter ??= new Intl.Segmenter("en", { granularity });
    // A line break that could end a chunk has been tried already.
    const window = text.slice(origin, to + LOOKAHEAD);
    const flowing = granularity === "sentence" ? window.replace(/[\r\n]/g, " ") : window;
    // Only one segment is asked for: to go through them all takes quadratic time on Node 20.
    const found = segmenter.segment(flowing).containing((wantsLast ? to : from) - origin) as Intl.SegmentData;
    const offset = origin + found.index + (wantsLast ? 0 : found.segment.length);
    return offset > from && offset <= to ? offset : undefined;
  };
}

const PARAGRAPH = after(/\n(?:[ \t\r]*\n)+|[\f\u2029]/g);
/** Not inside a word that a hyphen continues on the next line. */
const LINE = after(/(?<!\p{L}[-\u00ad\u2010]\r?)(?:\n|\r(?!\n)|\u2028)/gu);
const SENTENCE = segments("sentence");
/** Not between the digits of `1 250`. */
const SPACE = after(/(?<!\d)[ \t](?![\s\p{M}\p{Cf}])|[ \t](?![\s\p{M}\p{Cf}\d])/gu);
const BREAKS = [PARAGRAPH, LINE, SENTENCE, SPACE, segments("word"), segments("grapheme")];

/** Chunks of at most `size`, unless one character is longer. Each repeats up to `overlap` of the one before it. */
export function split(text: string, range: Range, size: number, overlap: number): Range[] {
  const chunks: Range[] = [];
  for (let last = { start: range.start, end: range.start }; last.end < range.end; chunks.push(last)) {
    const from = (start: number): Range => ({
      start,
      end: start + size >= range.end ? range.end : Math.min(endOfChunk(text, start, last.end, start + size), range.end),
    });
    const next = from(chunks.length > 0 && overlap > 0 ? startOfOverlap(text, last, overlap) : last.end);
    last = next.end - next.start > size ? from(last.end) : next;
  }
  return chunks.filter(({ start, end }) => text.slice(start, end).trim() !== "");
}

function endOfChunk(text: string, start: number, earliest: number, latest: number): number {
  for (const find of BREAKS) {
    const end = find(text, start, earliest, latest, true);
    if (end !== undefined) return end;
  }
  return (BREAKS.at(-1) as FindBreak)(text, start, earliest, latest + LOOKAHEAD, false) ?? latest;
}

function startOfOverlap(text: string, { start, end }: Range, overlap: number): number {
  const from = Math.max(end - overlap - 1, start);
  for (const find of BREAKS.slice(1)) {
    // A sentence may seem to start after `Mr.`, so it must leave a useful overlap.
    const found = find(text, start, from, find === SENTENCE ? end - Math.ceil(overlap / 2) : end - 1, false);
    if (found !== undefined && text.slice(found, end).trim() !== "") return found;
  }
  return end;
}
