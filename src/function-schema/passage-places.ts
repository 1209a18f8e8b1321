// Tells the places of one quote apart, by the words beside them.
import type { QuotePosition } from "../codec/quoted-text.js";
import type { Source } from "./quotes.js";

type Context = { before?: unknown; after?: unknown };

const BLANK = /[\s\p{Cf}]/u;

/** The first offset, going one way, with something other than blank space beyond it. */
function skipBlanks(text: string, from: number, step: 1 | -1): number {
  let at = from;
  while (BLANK.test(text.charAt(step > 0 ? at : at - 1))) at += step;
  return at;
}

/** A reply may name each place of a common word. */
const knownPlaces = /* @__PURE__ */ new WeakMap<Source, Map<string, QuotePosition[]>>();

function allPlaces(source: Source, quote: string, allowsCuts: boolean): QuotePosition[] {
  const known = knownPlaces.get(source) ?? new Map<string, QuotePosition[]>();
  const key = `${allowsCuts} ${quote}`;
  if (!known.has(key)) knownPlaces.set(source, known.set(key, [...source.passages.positions(quote, allowsCuts)]));
  return known.get(key) as QuotePosition[];
}

/** The places that a quote may mean. An empty context says nothing, and nor does one that fits none of them. */
export function placesOf(
  source: Source,
  quote: string,
  { before, after }: Context,
  allowsCuts = false,
): QuotePosition[] {
  const whole = allPlaces(source, quote, false);
  const all = whole.length === 0 && allowsCuts ? allPlaces(source, quote, true) : whole;
  if (all.length < 2) return all;
  const touching = (places: QuotePosition[], words: unknown, step: 1 | -1): QuotePosition[] => {
    if (typeof words !== "string" || words.trim() === "") return places;
    const [theirs, ours] = step > 0 ? (["end", "start"] as const) : (["start", "end"] as const);
    const edges = new Set(allPlaces(source, words, true).map((one) => skipBlanks(source.text, one[theirs], step)));
    return places.filter((place) => edges.has(place[ours]));
  };
  const fitting = touching(touching(all, before, 1), after, -1);
  return fitting.length > 0 ? fitting : all;
}

/** Few words that tell a place from the others with its text. Those before it are tried first. */
export function contextOf(source: Source, { start, end }: QuotePosition): Context {
  const { text } = source;
  const quote = text.slice(start, end);
  if (placesOf(source, quote, {}).length < 2) return {};
  for (let reach = 16; ; reach *= 2) {
    // Without a word that the reach has cut, if there are others.
    const before = text
      .slice(Math.max(start - reach, 0), start)
      .replace(start > reach ? /^\S*\s(?=\s*\S)|^\p{Cs}/u : /^/, "")
      .trim();
    const after = text
      .slice(end, end + reach)
      .replace(end + reach < text.length ? /(?<=\S)\s+\S*$|\p{Cs}$/u : /^/, "")
      .trim();
    const contexts = [{ before }, { after }, { before, after }];
    const context = contexts.find((one) => placesOf(source, quote, one).length === 1);
    if (context || reach >= text.length) return context ?? {};
  }
}
